import json

import pytest


@pytest.fixture
def child(tmp_path):
    """Write a config that inherits from a file, or from a name with `::`."""

    def write(base, text=''):
        file = tmp_path / f'child_{len(list(tmp_path.glob("child_*")))}.py'
        file.write_text(f'_base_ = {str(base)!r}\n{text}\n', encoding='utf-8')
        return str(file)

    return write


@pytest.fixture(scope='session')
def coco_of(tmp_path_factory):
    """The setting of a stock `CocoDataset` of the first images in a folder, each with one box of each class."""

    def make(folder, count, classes=('cart', 'door')):
        from PIL import Image

        files = sorted(folder.rglob('*.jpg'))[:count]
        sizes = [dict(zip(('width', 'height'), Image.open(file).size, strict=True)) for file in files]
        images = [dict(id=n, file_name=str(file.relative_to(folder)), **sizes[n]) for n, file in enumerate(files)]
        boxes = [
            dict(image_id=n, category_id=label + 1, bbox=[10 + 50 * label, 10, 40, 60], area=2400, iscrowd=0)
            for n in range(len(files))
            for label in range(len(classes))
        ]
        labels = dict(
            images=images,
            annotations=[dict(box, id=n + 1) for n, box in enumerate(boxes)],
            categories=[dict(id=label + 1, name=name) for label, name in enumerate(classes)],
        )
        (file := tmp_path_factory.mktemp('coco') / 'labels.json').write_text(json.dumps(labels))
        return dict(type='CocoDataset', data_root=str(folder), ann_file=str(file), data_prefix=dict(img=''))

    return make
