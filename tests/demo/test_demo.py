import json
import subprocess
import sys
import threading

import numpy as np
import pytest

from mine_mm.data.detection import read_detection_data
from mine_mm.demo import cameras
from mine_mm.demo.roadway import CLASSES, draw_scene
from mine_mm.monitor.monitor import Monitor
from mine_mm.monitor.settings import read_site
from mine_mm.runtime.description import Description
from mine_mm.runtime.model import Model


def test_scenes_are_dark_and_their_labels_read_back(scenes):
    index = read_detection_data(scenes)
    assert (index.classes, index.problems) == (CLASSES, [])
    rng = np.random.default_rng(0)
    for record in index.splits['train']:
        image, boxes = draw_scene(rng)
        assert image.mean() < 0.15 * 255
        assert [box.label for box in record.boxes] == [box.label for box in boxes]
        np.testing.assert_allclose([box[1:5] for box in record.boxes], [box[1:5] for box in boxes], atol=0.02)


@pytest.mark.slow
def test_the_demo_on_a_users_folder_says_first_how_long_it_takes(repository, scenes, tmp_path):
    command = [sys.executable, repository / 'tools/demo.py', '--data', scenes, '--epochs', '1', '--out', tmp_path]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert said.startswith('This will take about')
    assert 'epoch 1/1' in said
    results = tmp_path / 'demo/results'
    assert tuple(json.loads((results / 'metrics.json').read_text(encoding='utf-8'))['classes']) == CLASSES
    assert (results / 'table.md').exists() and (results / 'before_after.jpg').exists()


def test_the_demos_site_watches_its_cameras(tmp_path, monkeypatch):
    class WorkerAtTheFeed(Model):
        description = Description('detection', CLASSES, 0.5)

        def detect(self, bgr, score_thr):
            return np.array([[230.0, 120, 290, 270]]), np.ones(1), np.zeros(1)

    def on_tick():
        if ('crusher', 'zone') in told and all(watcher.lanes[0].judged_at for watcher in monitor.watchers):
            monitor.stop.set()

    monkeypatch.setattr('mine_mm.monitor.monitor.open_model', lambda _, **settings: WorkerAtTheFeed())
    (tmp_path / 'site.yaml').write_text(cameras.SITE)
    with cameras.playing() as url:
        monkeypatch.setenv('DEMO_CAMERAS', url)
        monitor, told = Monitor(read_site(tmp_path / 'site.yaml', {})), []
        monitor.log.listeners.append(lambda event: told.append((event['camera'], event['event'])))
        (timer := threading.Timer(30, monitor.stop.set)).start()
        monitor.run(on_tick)
        timer.cancel()
    assert {kind for _, kind in told} - {'absent'} == {'watch', 'connected', 'zone'}
    assert [watcher.size for watcher in monitor.watchers] == [(384, 288)] * 4
