import pytest
import torch

from mine_mm.compat.checkpoints import read_checkpoint


def names(folder):
    return {path.name for path in folder.glob('best_*')}


@pytest.mark.parametrize('best', ['toy/accuracy', ['toy/accuracy', 'toy/top']])
def test_a_resumed_run_replaces_its_own_best_and_not_another_runs(make_runner, tmp_path, best):
    make_runner(1, best=best).train()
    first, last = names(tmp_path / 'run'), str(tmp_path / 'run/iter_1.pth')
    make_runner(2, best=best, folder='other', resume=True, load_from=last).train()
    assert first and names(tmp_path / 'run') == first
    make_runner(2, best=best, resume=True, load_from=last).train()
    assert names(tmp_path / 'run') == {name.replace('iter_1', 'iter_2') for name in first}


def test_a_checkpoint_cannot_have_a_folder_deleted(make_runner, tmp_path):
    make_runner(1, best='toy/accuracy').train()
    (tmp_path / 'photos').mkdir()
    checkpoint = read_checkpoint(tmp_path / 'run/iter_1.pth')
    checkpoint['message_hub']['runtime_info']['best_ckpt'] = str(tmp_path / 'photos')
    torch.save(checkpoint, tmp_path / 'edited.pth')
    make_runner(2, best='toy/accuracy', resume=True, load_from=str(tmp_path / 'edited.pth')).train()
    assert (tmp_path / 'photos').is_dir()
