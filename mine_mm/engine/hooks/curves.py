"""Loss and metric curves."""

from pathlib import Path

import numpy as np
from mmengine.dist import master_only
from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.runner import Runner

from mine_mm.evaluation.result_files import DEGRADED

POINTS_ON_LOSS_CURVE = 200


@HOOKS.register_module()
class CurvesHook(Hook):
    """Redraws `curves.png` after each validation. Its history lives in the message hub, and so survives a resume."""

    priority = 'LOW'

    def after_val_epoch(self, runner: Runner, metrics: dict[str, float] | None = None) -> None:
        scores = {name: float(value) for name, value in (metrics or {}).items()}
        history = runner.message_hub.get_info('validations', [])
        runner.message_hub.update_info('validations', [*history, (runner.iter, scores)])
        self._draw(runner)

    def after_train(self, runner: Runner) -> None:
        if runner.val_loop is None:
            self._draw(runner)

    @master_only
    def _draw(self, runner: Runner) -> None:
        from matplotlib.figure import Figure  # slow to import, and prediction does without it

        losses = runner.message_hub.get_scalar('train/loss').data[0]
        steps = np.arange(runner.iter - len(losses), runner.iter) + 1
        parts = np.array_split(np.arange(len(losses)), min(len(losses), POINTS_ON_LOSS_CURVE))
        history = runner.message_hub.get_info('validations', [])
        names = list(history[-1][1]) if history else []
        metrics = list(dict.fromkeys(name.removeprefix(f'{DEGRADED}/') for name in names if 'loss' not in name))

        figure = Figure(figsize=(3.2 * (1 + len(metrics)), 3), layout='constrained')
        loss_axes, *metric_axes = figure.subplots(1, 1 + len(metrics), squeeze=False)[0]
        loss_axes.plot([steps[part].mean() for part in parts], [losses[part].mean() for part in parts], label='train')
        for axes, name in zip([loss_axes, *metric_axes], ['val_loss', *metrics], strict=True):
            for key, colour, label in ((name, 'C1', 'val'), (f'{DEGRADED}/{name}', 'C2', f'val, {DEGRADED}')):
                if points := [(step, scores[key]) for step, scores in history if key in scores]:
                    axes.plot(*zip(*points, strict=True), '.-', color=colour, label=label)
            if f'{DEGRADED}/{name}' in names:
                axes.legend()
            axes.set(title=name.removeprefix('val_'), xlabel='step')
            axes.grid(alpha=0.3)
        loss_axes.legend()
        figure.savefig(Path(runner.work_dir, 'curves.png'), dpi=90)
