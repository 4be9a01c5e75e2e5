import pytest
import torch
from mmengine.registry import DefaultScope

from mine_mm import compat
from mine_mm.errors import UserError


@pytest.fixture(autouse=True)
def repaired():
    compat.apply_mmagic()


def test_mmagics_other_models_build_and_run():
    from mmagic.registry import MODELS

    with DefaultScope.overwrite_default_scope('mmagic'):
        network = MODELS.build(dict(type='SRCNNNet', upscale_factor=2))
    assert network(torch.rand(1, 3, 8, 8)).shape == (1, 3, 16, 16)


def test_a_model_that_is_left_out_says_why():
    from mmagic.models.editors import AnimateDiff

    with pytest.raises(UserError, match='AnimateDiff needs libraries'):
        AnimateDiff()
