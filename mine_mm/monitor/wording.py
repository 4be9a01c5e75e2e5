"""Events in English and in Chinese. The page reads the same file of words."""

import json
from datetime import datetime
from pathlib import Path

from mine_mm.data.records import printable

from .events import Event

WORDS = json.loads((Path(__file__).parent / 'page/static/words.json').read_bytes())


def sentence(event: Event, language: str) -> str:
    """On one line, in this machine's time."""
    words = WORDS[language]
    what = words['events'][event['event']] + (words['ended'] if event['state'] == 'end' else '')
    parts = [
        f'{datetime.fromisoformat(event["time"]).astimezone():%m-%d %H:%M:%S %z}',
        event['camera'],
        words['stopped'] if (event['event'], event['state']) == ('watch', 'end') else what,
        *map(event.get, ('rule', 'zone', 'line', 'receiver')),
        words['directions'].get(event.get('direction')),
        event.get('count'),
        f'{event["share"]:.1%}' if 'share' in event else None,
        event.get('detail'),
    ]
    return ''.join(filter(str.isprintable, printable(' | '.join(str(part) for part in parts if part is not None))))
