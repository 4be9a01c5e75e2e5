"""An index of the events on the disk, so that the page can search them without holding them."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

from mine_mm.data.records import printable

from ..background import Background
from ..events import EVENTS_FILE, Event
from ..rule_settings import ALARMS

INDEX_FILE = 'events.sqlite'
MOST_KEPT = 1_000_000
PAGE_LENGTH = 40
SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS events (id TEXT UNIQUE, time TEXT, camera TEXT, kind TEXT, line TEXT, is_false DEFAULT 0);
CREATE INDEX IF NOT EXISTS by_time ON events (time, id, camera, kind);
CREATE TABLE IF NOT EXISTS progress (first_line BLOB PRIMARY KEY, position);
"""


def _utc(time: str) -> str:
    return datetime.fromisoformat(time).astimezone(UTC).isoformat(timespec='milliseconds')


class History:
    """Listens to the log, and at its start takes in what the file of events has gained. `serial` counts changes."""

    def __init__(self, out: Path) -> None:
        self.serial = 0
        self._file = out / INDEX_FILE
        try:
            self._open()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise OSError(0, str(error), str(self._file)) from None
            self._writing.close()
            self._file.replace(self._file.with_suffix('.damaged'))
            self._open()
        self._writer = Background('history')
        self._writer.do(lambda: self._catch_up(out / EVENTS_FILE))

    def _open(self) -> None:
        self._writing = sqlite3.connect(self._file, check_same_thread=False)
        self._writing.executescript(SCHEMA)

    def __call__(self, event: Event) -> None:
        self._writer.do(lambda: self._add([event]))

    def wait(self) -> None:
        self._writer.wait()

    def close(self) -> None:
        self.wait()
        self._writing.close()

    def _catch_up(self, file: Path) -> None:
        with file.open('rb') as lines:
            first = lines.readline()
            known = self._writing.execute('SELECT position FROM progress WHERE first_line = ?', [first]).fetchone()
            lines.seek(known[0] if known else 0)
            if self._add(filter(None, map(_parsed, lines))):
                with self._writing:
                    self._writing.execute('REPLACE INTO progress VALUES (?, ?)', [first, lines.tell()])

    def _add(self, events: Iterable[Event]) -> bool:
        """What a full disk refuses is taken from the file at the next start."""
        with suppress(sqlite3.OperationalError):
            with self._writing as index:
                for event in events:
                    camera = event['camera'] and printable(event['camera'])
                    row = event['id'], event['time'], camera, event['event'], json.dumps(event)
                    index.execute('INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?, 0)', row)
                    if event['event'] in ('false_alarm', 'true_alarm'):
                        mark = event['event'] == 'false_alarm', str(event.get('of'))
                        index.execute('UPDATE events SET is_false = ? WHERE id = ?', mark)
                index.execute('DELETE FROM events WHERE rowid <= (SELECT max(rowid) FROM events) - ?', [MOST_KEPT])
            self.serial += 1
            return True
        return False

    def search(self, query: Mapping[str, str]) -> list[Event]:
        """Newest first, by `id`, `camera`, `kind`, `since`, `until`, and `before` an event's id.

        The kind `alarms` is any alarm but its end. A time that cannot be read is a ValueError.
        """
        tests = dict(
            id='id = :id',
            camera='camera = :camera',
            kind='kind = :kind',
            since='time >= :since',
            until='time <= :until',
            before='(time, id) < (SELECT time, id FROM events WHERE id = :before)',
        )
        if query.get('kind') == 'alarms':
            tests['kind'] = f"kind IN {ALARMS} AND json_extract(line, '$.state') != 'end'"
        given: dict[str, Any] = {key: printable(query[key]) for key in tests if query.get(key)}
        given |= {key: _utc(given[key]) for key in given.keys() & {'since', 'until'}}
        where = ' AND '.join(map(tests.__getitem__, given)) or 'true'
        with closing(sqlite3.connect(self._file)) as index:
            rows = index.execute(
                f'SELECT line, is_false FROM events WHERE {where} ORDER BY time DESC, id DESC LIMIT {PAGE_LENGTH}',
                given,
            )
            return [json.loads(line) | dict(is_false=bool(is_false)) for line, is_false in rows]


def _parsed(line: bytes) -> Event | None:
    """None for a torn line. One without an id is known by its text."""
    try:
        event = json.loads(line)
        words = {key: event[key] and str(event[key]) for key in ('camera', 'event')}
        return event | words | dict(time=_utc(event['time']), id=str(event.get('id') or sha256(line).hexdigest()[:32]))
    except ValueError, LookupError, TypeError, OverflowError:
        return None
