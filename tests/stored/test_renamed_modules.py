"""`HATHead` and `PFVnet` now mean the papers' forms. What was stored in format 1 keeps the form that it had."""

import pytest
import torch
import torch.nn.functional as F
from mmengine.config import Config
from mmengine.runner.checkpoint import load_state_dict

from mine_mm.apis.checkpoint_model import CheckpointModel
from mine_mm.config.checkpoint_settings import adopt_start
from mine_mm.config.loading import load_config
from mine_mm.config.script_configs import config_for_script
from mine_mm.errors import UserError
from mine_mm.models.dense_heads import HATHead, SlimHATHead
from mine_mm.models.enhancers import PFVnet

SMALL = dict(channels=4, groups=2, pmc_depths=[1, 0, 0], pmac_depths=[0, 0], forward_depths=[1, 0, 0, 0, 0])


@pytest.fixture
def old_network():
    return PFVnet(**SMALL, forward_block='inverted_bottleneck').eval()


@pytest.fixture
def old_checkpoint(old_network, tmp_path):
    config = dict(default_scope='mmagic', model=dict(generator=dict(type='PFVnet', **SMALL)))
    weights = old_network.state_dict(prefix='generator.')
    torch.save(dict(meta=dict(mine_mm=dict(format_version=1, config=config)), state_dict=weights), tmp_path / 'old.pth')
    return tmp_path / 'old.pth'


@torch.no_grad()
def test_the_inverted_block_is_that_of_format_1(old_network):
    block, x = old_network.body.decoder[0][-1], torch.randn(1, 4, 5, 7)
    pair = {n: (block.state_dict()[f'layers.{n}.weight'], block.state_dict()[f'layers.{n}.bias']) for n in (0, 1, 3, 4)}
    wide = F.group_norm(F.gelu(F.conv2d(F.conv2d(x, *pair[0]), *pair[1], padding=1, groups=24)), 2, *pair[3])
    torch.testing.assert_close(block(x), x + block.layers[5](F.conv2d(wide, *pair[4])))


@pytest.mark.parametrize('config', [None, 'pfvnet_haze_100k'])
@torch.no_grad()
def test_an_old_pfvnet_gives_the_same_picture(old_network, old_checkpoint, config):
    image = torch.rand(1, 3, 20, 24)
    network = CheckpointModel(old_checkpoint, config=config, device='cpu').network
    torch.testing.assert_close(network(image), old_network(image))


def test_a_training_that_starts_from_an_old_pfvnet_takes_its_form(old_checkpoint):
    adopt_start(tuned := load_config('pfvnet_finetune_100k', {'load_from': str(old_checkpoint)}))
    adopt_start(host := load_config('deeplabv3plus_r18_cpu', {'model.enhancer.checkpoint': str(old_checkpoint)}))
    assert tuned.model.generator.forward_block == host.model.enhancer.forward_block == 'inverted_bottleneck'


@pytest.mark.parametrize('is_old', [True, False])
def test_a_runs_config_means_the_head_that_it_meant(tmp_path, is_old):
    settings = load_config('yolov8-hpc_n_40e_relative-motion', {}).to_dict()
    if is_old:
        del settings['format_version']
    Config(settings).dump(file := tmp_path / 'config.py')
    heads = {config.model.bbox_head.type for config in (load_config(str(file), {}), config_for_script({}, file))}
    assert heads == {'SlimHATHead' if is_old else 'HATHead'}
    assert load_config(str(file), {'model.bbox_head.type': 'HATHead'}).model.bbox_head.type == 'HATHead'


def test_a_toolboxs_own_loader_stops_at_old_weights_and_names_the_setting(old_network):
    with pytest.raises(UserError, match='inverted_bottleneck'):
        load_state_dict(PFVnet(**SMALL), old_network.state_dict())
    with pytest.raises(UserError, match='SlimHATHead'):
        load_state_dict(HATHead('t', 1), SlimHATHead('t', 1).state_dict())
