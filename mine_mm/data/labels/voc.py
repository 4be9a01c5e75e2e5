"""Pascal VOC, as labelImg writes it: an XML file for each image, with corners in pixels."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lxml import etree

from mine_mm.data.labels.base import (
    Corners,
    ImageLabels,
    LabelSet,
    bounds,
    is_set,
    numbers,
    says_skip,
    stated_size,
    turned,
    with_attributes,
)
from mine_mm.data.labels.matching import match_images
from mine_mm.data.listing import Listing
from mine_mm.data.records import BadFile, Progress
from mine_mm.data.text import MAX_LABEL_BYTES, NOT_UTF8, read_bytes

_INVALID_ENCODING = etree.ErrorTypes.ERR_INVALID_ENCODING
_BLANKS = b' \t\r\n\xef\xbb\xbf'  # with the byte-order mark
_OPTIONS: dict[str, Any] = dict(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
_AS_DECLARED, _AS_UTF8 = etree.XMLParser(**_OPTIONS), etree.XMLParser(encoding='utf-8', **_OPTIONS)
_DECLARES_CHINESE = re.compile(rb'<\?xml[^>]*encoding\s*=\s*.(gb|cp936|big5)', re.IGNORECASE)


def is_voc_file(file: Path) -> bool:
    """Whether an XML file that has no image of its name may be labels. One that cannot be read is, to be reported."""
    try:
        return _tag(_parse(file, read_bytes(file, MAX_LABEL_BYTES))) == 'annotation'
    except BadFile:
        return True


def read_voc(files: Sequence[Path], listing: Listing, progress: Progress, outlines: bool) -> LabelSet:
    return match_images('voc', [_read_file(file, outlines) for file in progress(files, 'Reading labels')], listing)


def _read_file(file: Path, outlines: bool) -> ImageLabels:
    labels = ImageLabels(file)
    with labels.reading():
        text = read_bytes(file, MAX_LABEL_BYTES)
        if not text.strip(_BLANKS):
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
                if is_set(_text(fields, 'deleted')):  # the LabelMe website keeps what was erased
                    continue
                attributes = _attributes(fields)
                skip = says_skip({'difficult': _text(fields, 'difficult')}, attributes)
                is_outlined = 'polygon' in fields and _text(fields, 'type') != 'bounding_box'
                outline = [_polygon(fields)] if outlines and is_outlined and not skip else None
                labels.add(line, _text(fields, 'name'), _corners(fields, attributes), crowd=skip, outline=outline)
    return labels


def _is_utf8(text: bytes) -> bool:
    """Whatever it declares, as after an editor's "save as". GBK passes for UTF-8 by chance only in two-byte letters."""
    try:
        return not text.isascii() and max(text.decode()) > ('\u07ff' if _DECLARES_CHINESE.match(text) else '\x7f')
    except UnicodeDecodeError:
        return False


def _parse(file: Path, text: bytes) -> Any:
    try:
        return etree.fromstring(text, _AS_UTF8 if _is_utf8(text) else _AS_DECLARED)
    except etree.XMLSyntaxError as error:
        message = f'is not valid XML ({error.msg}). Correct it, or save it as UTF-8.'
        raise BadFile(file, error.lineno, NOT_UTF8 if error.code == _INVALID_ENCODING else message) from None


def _corners(fields: dict[str, Any], attributes: dict[str, Any]) -> Corners:
    if 'bndbox' in fields:
        box = _children(fields['bndbox'])
        x1, y1, x2, y2 = numbers([_text(box, key) for key in ('xmin', 'ymin', 'xmax', 'ymax')], 'the four corners')
        return with_attributes((x1, y1, x2, y2), attributes) if attributes else (x1, y1, x2, y2)
    if 'robndbox' in fields:  # roLabelImg's
        box = _children(fields['robndbox'])
        x, y, w, h, angle = numbers([_text(box, key) for key in ('cx', 'cy', 'w', 'h', 'angle')], 'cx, cy, w, h, angle')
        return turned((x - w / 2, y - h / 2, x + w / 2, y + h / 2), angle)
    if 'polygon' in fields:
        return with_attributes(bounds(_polygon(fields)), attributes if _text(fields, 'type') == 'bounding_box' else {})
    raise ValueError('the object has no <bndbox> or <polygon>. Draw its box, or remove it.')


def _polygon(fields: dict[str, Any]) -> list[float]:
    """From <x1>, <y1>, <x2>, ... or <pt><x>, <y></pt>, ..."""
    points = [node.text for node in fields['polygon'].iter('*') if _tag(node).rstrip('0123456789') in ('x', 'y')]
    return numbers(points, 'the points')


def _attributes(fields: dict[str, Any]) -> dict[str, Any]:
    """CVAT's: each a <name> and a <value>, or in its LabelMe export `rotation=30.0, difficult=True`."""
    if listed := _text(fields, 'attributes'):
        return dict(re.findall(r'(?:^|,)\s?(\w+)=([^,]*)', listed))
    pairs = map(_children, fields['attributes'].iterchildren('*')) if 'attributes' in fields else ()
    return {_text(pair, 'name') or '': _text(pair, 'value') for pair in pairs}


def _tag(element: Any) -> str:
    return element.tag.rpartition('}')[2]


def _children(element: Any) -> dict[str, Any]:
    return {} if element is None else {_tag(child): child for child in element.iterchildren('*')}


def _text(fields: dict[str, Any], tag: str) -> str | None:
    """The text of a field, unless it is absent or holds more than text, such as an entity that was not expanded."""
    element = fields.get(tag)
    return None if element is None or len(element) else (element.text or '').strip()
