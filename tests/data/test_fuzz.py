"""Damage to any file that we parse gives sound records or a message, and never another exception."""

import json
import math
import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mine_mm.data.images import write_image, write_mask
from mine_mm.data.summary import read_any_data, summarise
from mine_mm.errors import UserError
from mine_mm.monitor.settings import read_site

COCO = dict(
    images=[dict(id=1, file_name='1.png', width=32, height=24), dict(id=2, file_name='2.png')],
    annotations=[
        dict(id=1, image_id=1, category_id=3, bbox=[1, 2, 9, 8], iscrowd=0, segmentation=[[1, 2, 9, 2, 9, 8]])
    ],
    categories=[dict(id=3, name='a', supercategory='b')],
)
SHAPES = [
    dict(label='a', shape_type=kind, points=points, group_id=1)
    for kind, points in dict(
        rectangle=[[1, 2], [9, 8]], circle=[[9, 9], [9, 12]], polygon=[[1, 1], [9, 1], [5, 9]]
    ).items()
]
LABELME = json.dumps(dict(shapes=SHAPES, imagePath='1.png', imageWidth=32, imageHeight=24))
VOC = (
    '<?xml version="1.0" encoding="utf-8"?><annotation><filename>1.png</filename><size><width>32</width>'
    '<height>24</height></size><object><name>a</name><difficult>0</difficult><bndbox><xmin>1</xmin><ymin>2</ymin>'
    '<xmax>9</xmax><ymax>8</ymax></bndbox></object></annotation>'
)
YOLO = {'1.txt': '0 0.5 0.5 0.2 0.2\n1 0.1 0.1 0.5 0.1 0.5 0.5\n', 'classes.txt': 'a\nb\n'}
FOLDERS = {  # the first file is the one that is damaged
    'voc': {'1.xml': VOC},
    'yolo': YOLO,
    'class list': dict(reversed(YOLO.items())),
    'data.yaml': {'data.yaml': 'path: .\ntrain: [.]\nnc: 2\nkpt_shape: null\nnames: {0: a, 1: b}\n', **YOLO},
    'coco': {'labels.json': json.dumps(COCO)},
    'coco masks': {'labels.json': json.dumps(COCO)},
    'labelme': {'1.json': LABELME},
    'labelme masks': {'1.json': LABELME, '2.json': LABELME},
    'labelmap masks': {'labelmap.txt': '# label:color_rgb\nbackground:0,0,0::\ncoal:128,0,0::\n'},
    'table masks': {'_classes.csv': 'Pixel Value, Class\n0, background\n1, coal\n'},
    'split list': {'train.txt': '1.png\n./2\n', **YOLO},
    'frames.csv': {'frames.csv': 'file,seconds\n1.png,0.0\n2.png,0.5\n', **YOLO},
    'fusion.json': {'fusion.json': '{"method": "sum", "num_frames": 5, "seconds": 0.5, "max_side": 64}', **YOLO},
}
SITE = (
    'out: events\nwebhook: "http://127.0.0.1:9/x"\ncameras:\n  a: {source: "rtsp://u:p@127.0.0.1:9/s",'
    ' models: [workers],'
    ' rate: 5, rules: [zone], zones: {z: [[0, 0], [1, 0], [1, 1]]}, ignore: [], classes: {person: [b]}}\n'
)
ODD = st.sampled_from(
    [
        *(
            '',
            '-1',
            '0',
            '1.5',
            '1e999',
            '1e300',
            'NaN',
            '9' * 30,
            '9' * 5000,
            'null',
            'true',
            '[]',
            '{}',
            '[[]]',
            '""',
        ),
        *(
            '[1]',
            '{"a": 1}',
            '"x"',
            '"../.."',
            '\x00',
            '"\\u0000"',
            '"\\ud800"',
            '井',
            '²',
            '\n',
            ',',
            '<a/>',
            '*a',
            '~x',
        ),
    ]
)
TOKEN = r'"[^"]*"|\[[^][]*\]|[\w.]+'
EDITS = st.lists(st.tuples(st.integers(0, 200), ODD), min_size=1, max_size=2)
QUICK = settings(max_examples=150, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))


def damaged(text, edits):
    for place, replacement in edits:
        tokens = list(re.finditer(TOKEN, text))
        start, end = tokens[place % len(tokens)].span() if tokens else (0, 0)
        text = text[:start] + replacement + text[end:]
    return text.encode()


@pytest.mark.parametrize('kind', FOLDERS)
@given(edits=EDITS)
@QUICK
def test_a_data_folder(tmp_path, kind, edits):
    for number in (1, 2):
        write_image(tmp_path / f'{number}.png', np.full((24, 32, 3), number, np.uint8))
        if kind in ('labelmap masks', 'table masks'):
            write_mask(tmp_path / f'masks/{number}.png', np.tri(24, 32, dtype=np.uint8))
    for place, (name, text) in enumerate(FOLDERS[kind].items()):
        (tmp_path / name).write_bytes(damaged(text, [] if place else edits))
    with suppress(UserError):
        index = read_any_data(tmp_path, masks=kind.endswith('masks'))
        json.dumps(summarise(index, lambda items, _: items), allow_nan=False)
        for record in (record for split in index.splits.values() for record in split):
            for label, x1, y1, x2, y2, *_ in getattr(record, 'boxes', ()):
                assert label in index.classes and 0 <= x1 < x2 <= 32 and 0 <= y1 < y2 <= 24


@given(edits=EDITS)
@QUICK
def test_a_sites_file(tmp_path, edits):
    (tmp_path / 'site.yaml').write_bytes(damaged(SITE, edits))
    with suppress(UserError):
        (camera,) = read_site(tmp_path / 'site.yaml', {}).cameras
        assert math.isfinite(camera.rate) and all(np.isfinite(zone).all() for zone in camera.zones.values())


def test_a_tilde_that_names_no_user_is_part_of_the_name(tmp_path):
    (tmp_path / 'site.yaml').write_text(SITE.replace('out: events', 'out: ~no-such-user'), encoding='utf-8')
    assert read_site(tmp_path / 'site.yaml', {}).out == tmp_path / '~no-such-user'
