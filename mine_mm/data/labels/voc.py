"""Pascal VOC, as labelImg writes it: an XML file for each image, with corners in pixels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lxml import etree

from mine_mm.data.labels.base import Corners, ImageLabels, LabelSet, bounds, numbers, stated_size
from mine_mm.data.labels.matching import match_images
from mine_mm.data.listing import Listing
from mine_mm.data.records import BadFile, Progress
from mine_mm.data.text import MAX_LABEL_BYTES, read_bytes

_PARSER = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)


def is_voc_file(file: Path) -> bool:
    """Whether an XML file that has no image of its name may be labels. One that cannot be read is, to be reported."""
    try:
        return _tag(_parse(file, read_bytes(file, MAX_LABEL_BYTES))) == 'annotation'
    except BadFile:
        return True


def read_voc(files: Sequence[Path], listing: Listing, progress: Progress) -> LabelSet:
    return match_images('voc', [_read_file(file) for file in progress(files, 'Reading labels')], listing)


def _read_file(file: Path) -> ImageLabels:
    labels = ImageLabels(file)
    with labels.reading():
        text = read_bytes(file, MAX_LABEL_BYTES)
        if not text.strip():
            return ImageLabels(file, is_blank=True)
        root = _parse(file, text)
        if _tag(root) != 'annotation':
            raise BadFile(file, None, f'starts with <{_tag(root)}>, not <annotation>. Export it as Pascal VOC.')
        fields = _children(root)
        size = _children(fields.get('size'))
        labels.stated_name = _text(fields, 'filename')
        labels.stated_size = stated_size(_text(size, 'width'), _text(size, 'height'))
        for element in root.iter('{*}object'):
            line: Any = element.sourceline
            with labels.reading(line):
                fields = _children(element)
                difficult = (_text(fields, 'difficult') or '').lower() in ('1', 'true')
                labels.add(line, _text(fields, 'name'), _corners(fields), crowd=difficult)
    return labels


def _parse(file: Path, text: bytes) -> Any:
    try:
        return etree.fromstring(text, _PARSER)
    except etree.XMLSyntaxError as error:
        raise BadFile(file, error.lineno, f'is not valid XML ({error.msg}). Correct it, or save it as UTF-8.') from None


def _corners(fields: dict[str, Any]) -> Corners:
    if 'bndbox' in fields:
        box = _children(fields['bndbox'])
        x1, y1, x2, y2 = numbers([_text(box, key) for key in ('xmin', 'ymin', 'xmax', 'ymax')], 'the four corners')
        return x1, y1, x2, y2
    if 'polygon' in fields:  # <x1>, <y1>, <x2>, ... or <pt><x>, <y></pt>, ...
        points = [node.text for node in fields['polygon'].iter('*') if _tag(node).rstrip('0123456789') in ('x', 'y')]
        return bounds(numbers(points, 'the points'))
    raise ValueError('the object has no <bndbox> or <polygon>. Draw its box, or remove it.')


def _tag(element: Any) -> str:
    return element.tag.rpartition('}')[2]


def _children(element: Any) -> dict[str, Any]:
    return {} if element is None else {_tag(child): child for child in element.iterchildren('*')}


def _text(fields: dict[str, Any], tag: str) -> str | None:
    """The text of a field, unless it is absent or holds more than text, such as an entity that was not expanded."""
    element = fields.get(tag)
    return None if element is None or len(element) else (element.text or '').strip()
