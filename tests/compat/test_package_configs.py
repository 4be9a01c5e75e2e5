import pytest
from mmengine import Config

from mine_mm.compat import config_root
from mine_mm.errors import UserError


def child_of(base, folder):
    path = folder / 'child.py'
    path.write_text(f'_base_ = {base!r}\nmodel = dict(test_cfg=dict(max_per_img=7))\n')
    return Config.fromfile(path)


def test_a_config_anywhere_inherits_from_ours(tmp_path):
    expected = Config.fromfile(config_root() / '_base_/models/yolov8.py').model
    expected.test_cfg.max_per_img = 7
    assert child_of('mine_mm::_base_/models/yolov8.py', tmp_path).model == expected


def test_an_unknown_base_is_named(tmp_path):
    with pytest.raises(UserError, match=r'child\.py.*mine_mm::yolov8/none\.py does not exist'):
        child_of('mine_mm::yolov8/none.py', tmp_path)


def test_the_toolboxes_bases_still_resolve(tmp_path):
    model = child_of('mmdet::_base_/models/retinanet_r50_fpn.py', tmp_path).model
    assert (model.type, model._scope_) == ('RetinaNet', 'mmdet')
