"""Scores on a degraded copy of the images, beside those on the images as they are."""

import copy
import json
from pathlib import Path
from typing import Any

import torch
from mmengine.dist import is_main_process
from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.runner import Runner

from mine_mm.config.step_settings import insert_step
from mine_mm.config.toolboxes import is_ours
from mine_mm.config.walking import datasets_in, dicts_in
from mine_mm.console import say, track
from mine_mm.evaluation.result_files import DEGRADED
from mine_mm.visualization.tables import literal


@HOOKS.register_module()
class DegradedScoresHook(Hook):
    """Repeats each validation and test behind the config's `degradation`, and adds the metrics as `degraded/NAME`.

    A test's second report goes to the folder `degraded`, and its figures to the end of the first.
    """

    priority = 'HIGHEST'  # the averaged weights are still in place, and no other hook has seen the metrics

    def after_val_epoch(self, runner: Runner, metrics: Any = None) -> None:
        if runner.cfg.get('degradation'):
            metrics.update(_named(_score(runner, 'val')))

    def after_test_epoch(self, runner: Runner, metrics: Any = None) -> None:
        if not runner.cfg.get('degradation'):
            return
        setting = runner.cfg.to_dict()['degradation']
        say(title := f'The same images, degraded by {setting["type"]}. These figures are synthetic:')
        metrics.update(_named(scores := _score(runner, 'test')))
        for metric in dicts_in(runner.cfg.test_evaluator) if is_main_process() else ():
            if metric.get('out_dir'):
                _add_to_report(
                    Path(metric['out_dir']), title, dict(degradation=dict(sorted(setting.items())), metrics=scores)
                )


def _named(scores: dict[str, float]) -> dict[str, float]:
    return {f'{DEGRADED}/{name}': value for name, value in scores.items() if 'loss' not in name}


def _writing_beside(setting: Any) -> Any:
    for part in dicts_in(setting := copy.deepcopy(setting)):
        if part.get('out_dir'):
            (folder := Path(part['out_dir'], DEGRADED)).mkdir(parents=True, exist_ok=True)
            part['out_dir'] = str(folder)
    return setting


@torch.no_grad()
@torch.random.fork_rng(devices=[])  # a loader draws a seed, which would change the training
def _score(runner: Runner, loop: str) -> dict[str, float]:
    setting = copy.deepcopy(runner.cfg[f'{loop}_dataloader'])
    for dataset in datasets_in({f'{loop}_dataloader': setting}, loop):
        if is_ours(dataset):
            dataset['degradation'] = runner.cfg.degradation
        else:
            insert_step(dataset['pipeline'], 'degradation', dict(runner.cfg.degradation, fixed=True))
    loader = runner.build_dataloader(setting, seed=runner.seed)
    evaluator = runner.build_evaluator(_writing_beside(runner.cfg[f'{loop}_evaluator']))
    evaluator.dataset_meta = loader.dataset.metainfo
    drawing = runner.cfg.default_hooks.get('pictures') if loop == 'test' else None
    pictures = drawing and HOOKS.build(dict(_writing_beside(drawing), sheet=f'{DEGRADED}/before_after.jpg'))
    if pictures:
        pictures.before_test(runner)
    for number, batch in enumerate(track(loader, 'Scoring the degraded copy')):
        outputs = runner.model.test_step(batch)
        evaluator.process(data_samples=outputs, data_batch=batch)
        if pictures:
            pictures.after_test_iter(runner, number, batch, outputs)
    if pictures:
        pictures.after_test(runner)
    return evaluator.evaluate(len(loader.dataset))


def _add_to_report(folder: Path, title: str, figures: dict[str, Any]) -> None:
    if (file := folder / 'metrics.json').is_file():
        document = json.loads(file.read_bytes()) | {DEGRADED: figures}
        file.write_text(json.dumps(document, indent=2, ensure_ascii=False, default=repr), encoding='utf-8')
    if (table := folder / DEGRADED / 'table.md').is_file():
        table.write_text(text := f'{literal(title)}\n\n{table.read_text("utf-8")}', encoding='utf-8')
        with (folder / 'table.md').open('a', encoding='utf-8') as first:
            first.write(f'\n{text}')
