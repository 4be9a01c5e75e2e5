"""Writing one image's boxes. Both writers take its label file, name, (width, height) and boxes, and the classes."""

import math
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from mine_mm.data.records import Box, printable


def write_classes(folder: Path, classes: Sequence[str]) -> None:
    (folder / 'classes.txt').write_text(''.join(f'{" ".join(name.split())}\n' for name in classes), encoding='utf-8')


def write_yolo(file: Path, image_name: str, size: Sequence[int], boxes: Sequence[Box], classes: Sequence[str]) -> None:
    width, height = size
    rows = [
        f'{classes.index(label)} {(x1 + x2) / 2 / width:.6f} {(y1 + y2) / 2 / height:.6f} '
        f'{max((x2 - x1) / width, 1e-4):.6f} {max((y2 - y1) / height, 1e-4):.6f}\n'
        for label, x1, y1, x2, y2, _ in boxes
    ]
    file.write_text(''.join(rows), encoding='utf-8')


def write_voc(
    file: Path, image_name: str, size: Sequence[int], boxes: Sequence[Box], classes: Sequence[str], *, credit: str = ''
) -> None:
    """In whole pixels, which is all that labelImg takes."""

    def add(parent: ElementTree.Element, **values: object) -> ElementTree.Element:
        for tag, value in values.items():
            ElementTree.SubElement(parent, tag).text = printable(value)
        return parent

    root = add(ElementTree.Element('annotation'), filename=image_name)
    if credit:
        add(ElementTree.SubElement(root, 'source'), annotation=credit)
    add(ElementTree.SubElement(root, 'size'), width=size[0], height=size[1], depth=3)
    for label, x1, y1, x2, y2, _ in boxes:
        element = add(ElementTree.SubElement(root, 'object'), name=label, difficult=0)
        corners = dict(xmin=math.floor(x1), ymin=math.floor(y1), xmax=math.ceil(x2), ymax=math.ceil(y2))
        add(ElementTree.SubElement(element, 'bndbox'), **corners)
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(file, encoding='utf-8')
