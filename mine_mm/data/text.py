"""Label files, lists and settings as bytes, lines or JSON, within a limit on their size."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mine_mm.data.records import BadFile

MEGABYTE = 1 << 20
MAX_SETTINGS_BYTES = MEGABYTE  # data.yaml, classes.txt
MAX_LABEL_BYTES = 8 * MEGABYTE  # one image's YOLO or VOC file
MAX_LIST_BYTES = 128 * MEGABYTE  # a split list; a LabelMe file, which may embed its image
MAX_COCO_BYTES = 1024 * MEGABYTE
NOT_UTF8 = 'is not UTF-8 text (it may be GBK or UTF-16). Save it as UTF-8.'


def read_bytes(file: Path, limit: int) -> bytes:
    try:
        if file.stat().st_size > limit:
            raise BadFile(file, None, f'is over the limit of {limit // MEGABYTE} MB for such a file. Make it smaller.')
        return file.read_bytes()
    except OSError as error:
        raise BadFile(file, None, f'cannot be read ({error.strerror}). Check the path and its permissions.') from None


def read_lines(file: Path, limit: int, errors: str = 'strict') -> list[str]:
    """The lines without surrounding blanks. Empty ones are kept, so that positions are line numbers."""
    try:
        return [line.strip() for line in read_bytes(file, limit).decode('utf-8-sig', errors).splitlines()]
    except UnicodeDecodeError as error:
        raise _not_utf8(file, error) from None


def read_json(file: Path, limit: int, object_hook: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    try:
        return json.loads(read_bytes(file, limit), object_hook=object_hook)
    except UnicodeDecodeError as error:
        raise _not_utf8(file, error) from None
    except ValueError as error:
        raise BadFile(file, getattr(error, 'lineno', None), f'is not valid JSON ({error}). Export it again.') from None
    except RecursionError:
        raise BadFile(file, None, 'is nested too deeply to be labels. Export it again.') from None


def _not_utf8(file: Path, error: UnicodeDecodeError) -> BadFile:
    line = error.object.count(b'\n', 0, error.start) + 1
    return BadFile(file, line, NOT_UTF8)
