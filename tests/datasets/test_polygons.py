import json

import numpy as np
import pytest

from mine_mm.checkpoints.format import classes_of, open_checkpoint
from mine_mm.data.images import write_image


def test_a_segmentor_trained_on_yolos_polygons_is_scored_on_cocos(mine_mm, tiny, tmp_path):
    rng, names = np.random.default_rng(0), [f'{number}.png' for number in range(6)]
    for name in names:
        for folder in ('yolo', 'coco/test'):
            write_image(tmp_path / folder / name, rng.integers(0, 256, (64, 80, 3), np.uint8))
        (tmp_path / 'yolo' / name).with_suffix('.txt').write_text('0 0 0 0.25 0 0.25 1 0 1')
    (tmp_path / 'yolo/classes.txt').write_text('coal')
    document = dict(
        categories=[dict(id=7, name='coal')],
        images=[dict(id=name, file_name=name) for name in names],
        annotations=[dict(image_id=name, category_id=7, segmentation=[[0, 0, 60, 0, 60, 64, 0, 64]]) for name in names],
    )
    (tmp_path / 'coco/test/_annotations.coco.json').write_text(json.dumps(document))
    config, run = 'deeplabv3plus_r18_cpu', tmp_path / 'run'
    small = ['--cfg-options', 'model.pretrained=None', 'crop_size=48']
    assert mine_mm('train', config, '--data', tmp_path / 'yolo', '--work-dir', run, *tiny, *small) == 0
    assert classes_of(open_checkpoint(run / 'last.pth')) == ('background', 'coal')
    assert mine_mm('test', config, run / 'last.pth', '--data', tmp_path / 'coco', '--work-dir', tmp_path / 'a') == 0
    report = json.loads((tmp_path / 'a/metrics.json').read_text(encoding='utf-8'))
    assert report['classes']['coal']['true share'] == pytest.approx(75)
