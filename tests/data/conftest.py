import json
import zlib
from xml.sax.saxutils import escape

import numpy as np
import pytest
from PIL import Image


class Folder:
    """Writes a data folder. Boxes are (class, x1, y1, x2, y2) in pixels; images are 100x50 unless told."""

    def __init__(self, root):
        self.root = root

    def path(self, name):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        return self.root / name

    def write(self, name, content):
        content = json.dumps(content, ensure_ascii=False) if isinstance(content, dict) else content
        self.path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self.root / name

    def image(self, name, size=(100, 50), like=None, **options):
        """Noise that depends on the name, or on `like` to make a copy."""
        rng = np.random.default_rng(zlib.crc32((like or name).encode()))
        Image.fromarray(rng.integers(0, 256, (size[1], size[0], 3), np.uint8)).save(self.path(name), **options)
        return self.root / name

    def images(self, *names):
        return [self.image(name) for name in names]

    @staticmethod
    def voc(boxes, size=(100, 50), filename='stale.jpg'):
        """The first object is on line 3."""
        objects = ''.join(
            f'<object><name>{escape(name)}</name><bndbox><xmin>{x1}</xmin><ymin>{y1}</ymin>'
            f'<xmax>{x2}</xmax><ymax>{y2}</ymax></bndbox></object>\n'
            for name, x1, y1, x2, y2 in boxes
        )
        head = f'<filename>{filename}</filename><size><width>{size[0]}</width><height>{size[1]}</height></size>'
        return f'<annotation>\n{head}\n{objects}</annotation>\n'

    @staticmethod
    def coco(boxes_by_image, ids, size=(100, 50)):
        return {
            'categories': [{'id': key, 'name': name} for name, key in ids.items()],
            'images': [
                {'id': number, 'file_name': name, 'width': size[0], 'height': size[1]}
                for number, name in enumerate(boxes_by_image)
            ],
            'annotations': [
                {'image_id': number, 'category_id': ids[name], 'bbox': [x1, y1, x2 - x1, y2 - y1]}
                for number, boxes in enumerate(boxes_by_image.values())
                for name, x1, y1, x2, y2 in boxes
            ],
        }

    def yolo(self, *names, row='0 0.5 0.5 0.2 0.4\n'):
        """Images under `images/` with the box (40, 15, 60, 35) of class `person` under `labels/`."""
        self.write('classes.txt', 'person\nhelmet\n')
        for name in names:
            self.image(f'images/{name}.png')
            self.write(f'labels/{name}.txt', row)

    @staticmethod
    def names(index):
        return {split: [record.image.stem for record in records] for split, records in index.splits.items()}

    @staticmethod
    def boxes(index):
        return {
            record.image.relative_to(index.root).as_posix(): [box[:5] for box in record.boxes]
            for records in index.splits.values()
            for record in records
        }

    @staticmethod
    def problems(index):
        return {(problem.file.name, problem.line): problem.message for problem in index.problems}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / '矿井 data (1)').mkdir()
    return Folder(tmp_path / '矿井 data (1)')


@pytest.fixture(scope='session')
def new_folder(tmp_path_factory):
    return lambda: Folder(tmp_path_factory.mktemp('folder'))
