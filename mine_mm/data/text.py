"""Label files, lists and settings as bytes, text or JSON, within a limit on their size."""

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
NOT_UTF8 = 'is not UTF-8 text (on Chinese Windows, "ANSI" saves GBK). Save it as UTF-8.'


def read_bytes(file: Path, limit: int) -> bytes:
    try:
        if file.stat().st_size > limit:
            raise BadFile(file, None, f'is over the limit of {limit // MEGABYTE} MB for such a file. Make it smaller.')
        return file.read_bytes()
    except OSError as error:
        raise BadFile(file, None, f'cannot be read ({error.strerror}). Check the path and its permissions.') from None


def read_text(file: Path, limit: int, errors: str = 'strict') -> str:
    """UTF-8, or the UTF-16 or UTF-32 that a byte-order mark declares."""
    data = read_bytes(file, limit)
    try:
        return data.decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError as error:
        raise BadFile(file, error.object.count(b'\n', 0, error.start) + 1, NOT_UTF8) from None


def read_lines(file: Path, limit: int, errors: str = 'strict') -> list[str]:
    """The lines without surrounding blanks. Empty ones are kept, so that positions are line numbers."""
    return [line.strip() for line in read_text(file, limit, errors).splitlines()]


def read_json(file: Path, limit: int, object_hook: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    try:
        return json.loads(read_text(file, limit), object_hook=object_hook)
    except ValueError as error:
        raise BadFile(file, getattr(error, 'lineno', None), f'is not valid JSON ({error}). Export it again.') from None
    except RecursionError:
        raise BadFile(file, None, 'is nested too deeply to be labels. Export it again.') from None
