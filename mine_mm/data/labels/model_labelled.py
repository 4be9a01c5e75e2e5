"""The record of which label files a model wrote, by which a corrected file is told from an untouched one."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mine_mm.data.listing import Listing
from mine_mm.data.records import BadFile
from mine_mm.data.text import MAX_COCO_BYTES, MAX_LIST_BYTES, read_bytes, read_lines

RECORD_FILE = 'model-labelled.jsonl'
_NEEDED = ('image', 'labels', 'sha256', 'format', 'source')


def digest(file: Path) -> str:
    return hashlib.sha256(read_bytes(file, MAX_COCO_BYTES)).hexdigest()


def add_entries(folder: Path, entries: Iterable[dict[str, Any]]) -> None:
    with (folder / RECORD_FILE).open('a', encoding='ascii') as record:
        record.writelines(f'{json.dumps(entry)}\n' for entry in entries)


def read_entries(file: Path) -> list[dict[str, Any]]:
    """One for each image."""
    entries = []
    for number, line in enumerate(read_lines(file, MAX_LIST_BYTES), 1):
        if not line:
            continue
        try:
            entry = json.loads(line)
        except ValueError, RecursionError:
            entry = None
        if not isinstance(entry, dict) or not all(isinstance(entry.get(key), str) for key in _NEEDED):
            raise BadFile(file, number, 'is not as `mine-mm label` wrote it. Remove the line.')
        entries.append(entry)
    return entries


def note_uncorrected(listing: Listing) -> None:
    untouched = []
    for record in (file for file in listing.files['jsonl'] if file.name == RECORD_FILE):
        try:
            entries = read_entries(record)
            files = {record.parent / entry['labels'] for entry in entries}
            digests = {file: digest(file) for file in files if file.is_file()}
        except BadFile as error:
            listing.report.notes.append(f'Not used: {error}')
            continue
        untouched += [e['image'] for e in entries if digests.get(record.parent / e['labels']) == e['sha256']]
    listing.report.note(untouched, 'Images are model-labelled, and their label files have not been changed since')
