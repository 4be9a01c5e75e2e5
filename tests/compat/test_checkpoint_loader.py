import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pytest
import torch
from mmengine.runner import CheckpointLoader

from mine_mm.checkpoints.format import stamp
from mine_mm.compat.checkpoints import read_checkpoint
from mine_mm.config.checkpoint_settings import adopt_start
from mine_mm.config.loading import load_config
from mine_mm.errors import UserError


@pytest.fixture
def url(tmp_path, monkeypatch):
    """The address at which this test's folder is served."""
    monkeypatch.setenv('TORCH_HOME', str(tmp_path / 'cache'))
    monkeypatch.setenv('no_proxy', '127.0.0.1')
    with HTTPServer(('127.0.0.1', 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f'http://127.0.0.1:{server.server_port}'
        server.shutdown()


@pytest.fixture(params=['local', 'http', 's3'])
def place(request, tmp_path, monkeypatch):
    """This test's folder, as each kind of loader names it."""
    if request.param == 's3':
        bucket = SimpleNamespace(get=lambda name: (tmp_path / name.rpartition('/')[2]).read_bytes())
        monkeypatch.setattr('mmengine.runner.checkpoint.get_file_backend', lambda *args, **kwargs: bucket)
        return 's3://bucket'
    return request.getfixturevalue('url') if request.param == 'http' else tmp_path


def test_mmengine_loads_data_and_refuses_code(place, tmp_path, payload):
    torch.save(dict(weight=torch.ones(1)), tmp_path / 'good.pth')
    torch.save(dict(weight=payload), tmp_path / 'bad.pth')
    assert CheckpointLoader.load_checkpoint(f'{place}/good.pth') == dict(weight=1)
    with pytest.raises(UserError, match='could run code'):
        CheckpointLoader.load_checkpoint(f'{place}/bad.pth')
    assert not payload.marker.exists()


def test_two_addresses_with_one_file_name_keep_their_own_weights(url, tmp_path):
    for run in 'ab':
        (tmp_path / run).mkdir()
        torch.save(dict(run=run), tmp_path / run / 'best.pth')
    for _ in ('downloaded', 'cached'):
        assert [CheckpointLoader.load_checkpoint(f'{url}/{run}/best.pth')['run'] for run in 'ab'] == ['a', 'b']
        (tmp_path / 'a/best.pth').unlink(missing_ok=True)


def test_a_start_from_an_address_brings_its_settings_as_a_file_does(url, tmp_path):
    meta = dict(mine_mm=stamp(config={}, threshold=0.42))
    torch.save(dict(meta=meta, state_dict=dict(weight=torch.ones(1))), tmp_path / 'start.pth')
    adopt_start(config := load_config('yolov8_n_cpu', dict(load_from=f'{url}/start.pth')))
    assert config.default_hooks.checkpoint.threshold == 0.42


def test_a_failed_download_says_where_to_put_the_file(url, tmp_path):
    with pytest.raises(UserError, match=r'404.*save it as .*checkpoints.none\.pth'):
        CheckpointLoader.load_checkpoint(f'{url}/none.pth')
    torch.save(dict(weight=1), tmp_path / 'cache/hub/checkpoints/none.pth')
    assert CheckpointLoader.load_checkpoint(f'{url}/none.pth') == dict(weight=1)


@pytest.mark.parametrize(
    'scheduler',
    [
        dict(type='MultiStepLR', milestones=[1, 3]),
        dict(type='OneCycleLR', eta_max=0.01, total_steps=8),
        dict(type='PolyLR', power=0.9, end=6),
        dict(type='CosineRestartLR', periods=[3, 3], restart_weights=[1, 0.5], eta_min=0),
    ],
    ids=lambda scheduler: scheduler['type'],
)
def test_a_resumed_run_ends_as_the_whole_one(make_runner, tmp_path, scheduler):
    settings = dict(param_scheduler=[dict(scheduler, by_epoch=False)], custom_hooks=[dict(type='EMAHook')])
    whole = make_runner(5, **settings).train()
    resumed = make_runner(5, resume=True, load_from=str(tmp_path / 'run/iter_2.pth'), **settings).train()
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), atol=0, rtol=0)


def test_config_text_never_reaches_mmengine(make_runner, tmp_path, payload):
    make_runner(1).train()
    text = f'open({str(payload.marker)!r}, "w").close()'
    checkpoint = read_checkpoint(tmp_path / 'run/iter_1.pth')
    checkpoint['meta'].update(config=text, cfg=text)
    checkpoint['message_hub']['runtime_info']['cfg'] = text
    torch.save(checkpoint, path := str(tmp_path / 'edited.pth'))

    assert len(make_runner(2, resume=True, load_from=path).train().batches) == 1
    assert not payload.marker.exists()
    assert 'marker' not in repr(CheckpointLoader.load_checkpoint(path))
    assert read_checkpoint(path)['meta']['cfg'] == text
