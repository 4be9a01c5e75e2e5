"""`fusion`, `degradation`, `classical` and `clahe`: short ways to put a step right after the loading of an image."""

from collections.abc import Iterator, Mapping
from typing import Any

from mmengine.config import Config

from mine_mm.errors import UserError
from mine_mm.imaging.classical import classical_enhancer
from mine_mm.imaging.fusion import Fusion

from .toolboxes import is_ours
from .walking import LOOPS, datasets_in, dicts_in, kind, test_pipeline_of

FUSION = 'EntropyFrameFusion'
# Those that prediction repeats, in the order in which they run. A degradation comes before the second.
TYPES = dict(fusion=FUSION, classical='ClassicalEnhancer', clahe='LuminanceCLAHE')


def step_of(key: str, value: Any) -> dict | None:
    """The step that a setting stands for, spelt out."""
    if not value or key == 'degradation':
        return dict(value) if value else None
    if key == 'fusion':
        return dict(type=FUSION, **Fusion.from_setting(value).to_setting())
    if key == 'classical':
        classical_enhancer(value)
        return dict(type=TYPES[key], method=str(value))
    return dict(type=TYPES[key], clip_limit=2.0, tiles=8) | (dict(value) if isinstance(value, dict) else {})


def prefilter_steps(classical: str | None, clahe: Mapping[str, Any] | None) -> list[dict]:
    return [step for step in (step_of('classical', classical), step_of('clahe', clahe)) if step]


def setting_in(settings: Any, key: str) -> Any:
    """One of `TYPES` as a test applies it, whether the setting names it or its step was placed by hand."""
    placed: dict = next((step for step in test_pipeline_of(settings) if kind(step) == TYPES[key]), {})
    step = step_of(key, settings.get(key) or (placed.get('method') if key == 'classical' else placed))
    return step and (step['method'] if key == 'classical' else {k: v for k, v in step.items() if k != 'type'})


def pipelines_in(value: Any) -> Iterator[list[dict]]:
    """Those that start from a file. A wrapper's goes on from its data set's."""
    for part in dicts_in(value):
        named = (steps for key, steps in part.items() if 'pipeline' in str(key) and isinstance(steps, list))
        yield from (steps for steps in named if steps and 'dataset' not in part)


def pipelines_of(config: Config, loop: str) -> list[list[dict]]:
    others = dict(train=['train_pipeline', 'custom_hooks'], val=[], test=['test_pipeline', 'tta_pipeline'])[loop]
    return list(pipelines_in({key: config.get(key) for key in (f'{loop}_dataloader', *others)}))


def placed_fusions(config: Config, loop: str) -> list[dict]:
    return [step for steps in pipelines_of(config, loop) for step in steps if kind(step) == FUSION]


def insert_step(steps: list[dict], key: str, step: dict) -> None:
    """A step of that type which is there already stays where it is."""
    for placed in (each for each in steps if kind(each) == kind(step)):
        if step_of(key, placed.get('method') if key == 'classical' else placed) != step:
            raise UserError(f'The setting {key} stands for {step}, and a pipeline has {dict(placed)}. Drop one.')
        return
    earlier = [*dict(degradation=[FUSION], classical=[FUSION], clahe=[FUSION, TYPES['classical']]).get(key, [])]
    steps.insert(1 + max((place for place, each in enumerate(steps) if kind(each) in earlier), default=0), step)


def expand_step_settings(config: Config) -> None:
    """Our data sets take a fusion and a degradation as arguments, once the data is known. Others' get the step."""
    steps = {key: step_of(key, config.get(key)) for key in ('fusion', 'clahe', 'classical', 'degradation')}
    if steps['fusion'] and config.get('default_scope') == 'mmagic':
        raise UserError('An enhancer takes no fused frames. Drop the fusion setting.')
    if steps['fusion'] and steps['fusion']['method'] != 'none' and steps['degradation']:
        raise UserError('A degradation would treat each frame differently, and cannot go with fusion. Drop one.')
    if steps['clahe']:
        config.clahe = setting_in(config, 'clahe')
    for loop in LOOPS:
        is_stock = not all(map(is_ours, datasets_in(config, loop)))
        wanted = dict(fusion=is_stock or placed_fusions(config, loop), degradation=is_stock and loop == 'train')
        for pipeline in pipelines_of(config, loop):
            for key, step in steps.items():
                if step and wanted.get(key, True):
                    insert_step(pipeline, key, dict(step))
            _check_fusion_place([kind(step) for step in pipeline])
    if steps['degradation']:
        config.default_hooks.setdefault('degraded', dict(type='DegradedScoresHook'))


def _check_fusion_place(kinds: list[str]) -> None:
    place = kinds.index(FUSION) if FUSION in kinds else None
    if place is not None and not (
        all(each.startswith('Load') for each in kinds[:place]) and not any('Image' in each for each in kinds[place:])
    ):
        raise UserError(
            f'{FUSION} makes the picture anew, and the pipeline is {kinds}. Put it right after the loading.'
        )


def remove_outdated_steps(settings: dict, resolved: dict) -> None:
    """Take out what resolving put in for settings that have changed since."""
    for key in (*TYPES, 'degradation'):
        if (old := step_of(key, resolved.get(key))) != step_of(key, settings.get(key)):
            for steps in pipelines_in(settings):
                steps[:] = [step for step in steps if step != old]
    for dataset in (part for part in dicts_in(settings) if 'split' in part):
        for key in ('fusion', 'degradation'):
            dataset.pop(key, None)
