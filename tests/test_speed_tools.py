"""The scoring in `tools/speed`, which gives the accuracy beside each timing."""

from skimage import data

from mine_mm.apis import Inferencer
from mine_mm.data.images import write_image


def test_detections_are_scored_by_their_class_names(repository, tmp_path, monkeypatch):
    """The data has fewer classes than `workers`, and in another order."""
    monkeypatch.syspath_prepend(repository / 'tools/speed')
    monkeypatch.chdir(tmp_path)
    import evaluators
    import ours

    write_image(photo := tmp_path / 'data/images/val/a.png', data.astronaut()[..., ::-1].copy())
    x1, y1, x2, y2 = next(box for name, _, box in Inferencer('workers')(photo)[0] if name == 'person')
    (tmp_path / 'data/labels/val').mkdir(parents=True)
    shares = (value / 512 for value in ((x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, y2 - y1))
    (tmp_path / 'data/labels/val/a.txt').write_text(' '.join(map(str, (1, *shares))))
    (tmp_path / 'data/classes.txt').write_text('helmet\nperson\n')

    ours.write_detections('workers', [str(photo)])
    assert evaluators.accuracy('data') == 'mAP50 1.000, mAP50-95 1.000'
