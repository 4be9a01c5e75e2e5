"""A resumed ``CheckpointHook`` deletes whatever file or folder the checkpoint names as its earlier best."""

from pathlib import Path

from mmengine.hooks import CheckpointHook
from mmengine.runner import Runner


def _is_own_best(path: object, folder: str) -> bool:
    return (
        isinstance(path, str)
        and Path(path).name.startswith('best_')
        and Path(path).resolve().parent == Path(folder).resolve()
    )


def repair() -> None:
    """Let the hook replace only a best checkpoint in its own folder."""
    stock_before_train = CheckpointHook.before_train

    def before_train(hook: CheckpointHook, runner: Runner) -> None:
        stock_before_train(hook, runner)
        if hasattr(hook, 'best_ckpt_path') and not _is_own_best(hook.best_ckpt_path, hook.out_dir):
            hook.best_ckpt_path = None
        for metric, path in getattr(hook, 'best_ckpt_path_dict', {}).items():
            if not _is_own_best(path, hook.out_dir):
                hook.best_ckpt_path_dict[metric] = None

    CheckpointHook.before_train = before_train
