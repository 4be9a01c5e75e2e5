import json
import subprocess
import sys

import numpy as np

from mine_mm.data.detection import read_detection_data
from mine_mm.demo.roadway import CLASSES, draw_scene


def test_scenes_are_dark_and_their_labels_read_back(scenes):
    index = read_detection_data(scenes)
    assert (index.classes, index.problems) == (CLASSES, [])
    rng = np.random.default_rng(0)
    for record in index.splits['train']:
        image, boxes = draw_scene(rng)
        assert image.mean() < 0.15 * 255
        assert [box.label for box in record.boxes] == [box.label for box in boxes]
        np.testing.assert_allclose([box[1:5] for box in record.boxes], [box[1:5] for box in boxes], atol=0.02)


def test_the_demo_on_a_users_folder_says_first_how_long_it_takes(repository, scenes, tmp_path):
    command = [sys.executable, repository / 'tools/demo.py', '--data', scenes, '--epochs', '1', '--out', tmp_path]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert said.startswith('This will take about')
    assert 'epoch 1/1' in said
    results = tmp_path / 'demo/results'
    assert tuple(json.loads((results / 'metrics.json').read_text(encoding='utf-8'))['classes']) == CLASSES
    assert (results / 'table.md').exists() and (results / 'before_after.jpg').exists()
