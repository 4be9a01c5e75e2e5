import io
import pickle
import tarfile
import zipfile
from collections import Counter

import numpy as np
import pytest
import safetensors.torch
import torch
from mmengine import ConfigDict
from mmengine.logging import HistoryBuffer

from mine_mm.compat.checkpoints import LEGACY_START, read_checkpoint
from mine_mm.errors import UserError


@pytest.fixture(params=[True, False], ids=['zip', 'legacy'])
def save(request, tmp_path):
    def save(content):
        torch.save(content, tmp_path / 'model.pth', _use_new_zipfile_serialization=request.param)
        return tmp_path / 'model.pth'

    return save


class Call:
    """Pickles as a call, with a state to set on the result."""

    def __init__(self, function, *args, state=None):
        self.reduced = function, args, state

    def __reduce__(self):
        return self.reduced


def test_weights_come_back_with_their_types_and_versions(save):
    weights = torch.nn.BatchNorm2d(3).state_dict()
    weights.update(half=torch.rand(2).half(), brain=torch.rand(2, 3).bfloat16().T, p=torch.nn.Parameter(torch.ones(1)))
    loaded = read_checkpoint(save(dict(state_dict=weights)))['state_dict']
    torch.testing.assert_close(loaded, weights, atol=0, rtol=0)
    assert loaded._metadata == weights._metadata


def test_what_the_toolboxes_keep_beside_the_weights_comes_back(save):
    meta = dict(
        arrays=[np.arange(6, dtype='>i4').reshape(2, 3).T, np.array(['矿工']), np.zeros(0), np.array([True])],
        scalars=[np.float32(0.5), np.int64(3), np.bool_(True), np.str_('帽')],
        plain=[
            Counter([8, 11]),
            {1},
            frozenset({2}),
            b'',
            b'\xff',
            torch.Size([2]),
            torch.float16,
            torch.device('cpu'),
        ],
        settings=ConfigDict(a=dict(b=1)),
    )
    loaded = read_checkpoint(save(dict(meta=meta, loss=HistoryBuffer([1.0, 5.0], [1, 2]))))
    np.testing.assert_equal(loaded['meta'], meta)
    assert loaded['loss'].statistics('mean') == 2


def test_safetensors(tmp_path):
    safetensors.torch.save_file(dict(weight=torch.ones(2)), tmp_path / 'model.safetensors')
    assert read_checkpoint(tmp_path / 'model.safetensors')['weight'].tolist() == [1, 1]


def test_code_is_refused_and_not_run(save, payload):
    path = save(dict(meta=payload))
    with pytest.raises(UserError, match=r'model\.pth.*mkdir, which could run code'):
        read_checkpoint(path)
    assert not payload.marker.exists()
    torch.load(path, weights_only=False)
    assert payload.marker.exists()


def test_a_nested_checkpoint_is_refused(save, payload):
    inner = io.BytesIO()
    torch.save(payload, inner)
    with pytest.raises(UserError, match='_load_from_bytes'):
        read_checkpoint(save(dict(meta=Call(torch.storage._load_from_bytes, inner.getvalue()))))
    assert not payload.marker.exists()


@pytest.mark.parametrize(
    'content',
    [
        Call(getattr, torch._utils._rebuild_tensor_v2, '__globals__'),
        Call(getattr, 'text', '__class__'),
        np.array([{}], dtype=object),
        Call(set, state=dict(x=1)),
        torch.nn.ReLU(),
    ],
    ids=['globals', 'class', 'object array', 'state', 'module'],
)
def test_ways_to_reach_other_objects_are_refused(save, content):
    with pytest.raises(UserError, match='could run code'):
        read_checkpoint(save(dict(meta=content)))


def test_a_log_cannot_change_the_statistics_of_other_logs(save):
    state = dict(vars(HistoryBuffer([1.0], [1])), statistics_methods=dict(mean=set, extra=set))
    read_checkpoint(save(dict(log=Call(HistoryBuffer, state=state))))
    assert set(HistoryBuffer._statistics_methods) == {'min', 'max', 'mean', 'current'}


def test_an_allowed_function_cannot_be_changed(tmp_path):
    set_attribute = b'ctorch._utils\n_rebuild_tensor_v2\n}Vmarked\nK\x01sb.'
    (tmp_path / 'model.pth').write_bytes(LEGACY_START + set_attribute)
    with pytest.raises(UserError, match='a change to a function'):
        read_checkpoint(tmp_path / 'model.pth')
    assert not hasattr(torch._utils._rebuild_tensor_v2, 'marked')


def test_the_header_of_the_legacy_format_is_restricted_too(tmp_path, payload):
    (tmp_path / 'model.pth').write_bytes(LEGACY_START + pickle.dumps(payload))
    with pytest.raises(UserError, match='could run code'):
        read_checkpoint(tmp_path / 'model.pth')
    assert not payload.marker.exists()


def test_the_tar_format_is_refused(tmp_path, payload):
    (tmp_path / 'storages').write_bytes(pickle.dumps(payload))
    with tarfile.open(tmp_path / 'model.pth', 'w') as archive:
        archive.add(tmp_path / 'storages', 'storages')
    with pytest.raises(UserError, match='tar format'):
        read_checkpoint(tmp_path / 'model.pth')
    assert not payload.marker.exists()


@pytest.mark.filterwarnings('ignore:.*torch.jit')
def test_torchscript_is_refused(tmp_path):
    torch.jit._trace.trace(torch.nn.Linear(1, 1), torch.ones(1)).save(str(tmp_path / 'model.pth'))
    with pytest.raises(UserError, match=r'__torch__.*could run code'):
        read_checkpoint(tmp_path / 'model.pth')


@pytest.mark.parametrize('share', [0.01, 0.5, 0.99])
def test_a_truncated_file(save, share):
    path = save(dict(weight=torch.ones(1000)))
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(UserError, match=r'model\.pth is truncated or damaged\. Copy'):
        read_checkpoint(path)


def test_a_tensor_that_is_longer_than_its_bytes(tmp_path):
    torch.save(dict(weight=torch.ones(100)), tmp_path / 'whole.pth')
    with zipfile.ZipFile(tmp_path / 'whole.pth') as whole, zipfile.ZipFile(tmp_path / 'model.pth', 'w') as short:
        for name in whole.namelist():
            short.writestr(name, b'1234' if name.endswith('data/0') else whole.read(name))
    with pytest.raises(UserError, match='truncated or damaged'):
        read_checkpoint(tmp_path / 'model.pth')


@pytest.mark.parametrize('content', [b'', b'<html>Not found</html>', pickle.dumps({})])
def test_another_kind_of_file(tmp_path, content):
    (tmp_path / 'model.pth').write_bytes(content)
    with pytest.raises(UserError, match=r'model\.pth is not a checkpoint'):
        read_checkpoint(tmp_path / 'model.pth')


def test_a_bare_tensor(save):
    with pytest.raises(UserError, match='is not a checkpoint'):
        read_checkpoint(save(torch.ones(1)))


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(UserError, match=r'none\.pth does not exist'):
        read_checkpoint(tmp_path / 'none.pth')
    with pytest.raises(UserError, match='is a folder'):
        read_checkpoint(tmp_path)
