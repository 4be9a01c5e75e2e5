import sys

import mmcv.ops
import pytest
import torch
from mmengine.utils.dl_utils import mmcv_full_available

from mine_mm.compat.mmcv_ext import MODULE, is_compiled, repair
from mine_mm.errors import UserError

bridged_only = pytest.mark.skipif(is_compiled(), reason='mmcv is compiled')


def test_mmengine_is_not_misled():
    assert mmcv_full_available() == is_compiled()


def test_an_extension_that_mmcv_has_is_not_bridged(monkeypatch, tmp_path):
    (tmp_path / '_ext.py').touch()
    monkeypatch.setattr(mmcv, '__path__', [str(tmp_path)])
    monkeypatch.delitem(sys.modules, MODULE)
    repair()
    assert MODULE not in sys.modules and is_compiled()


@bridged_only
def test_another_operator_is_named_with_the_fix():
    with pytest.raises(UserError, match=r'softnms.*compiled mmcv'):
        mmcv.ops.soft_nms(torch.tensor([[0.0, 0, 1, 1]]), torch.ones(1))


@bridged_only
def test_max_pooling_is_refused_rather_than_averaged():
    with pytest.raises(UserError, match="pool_mode='max'"):
        mmcv.ops.RoIAlign(2, pool_mode='max')(torch.ones(1, 1, 4, 4), torch.tensor([[0.0, 0, 0, 2, 2]]))
