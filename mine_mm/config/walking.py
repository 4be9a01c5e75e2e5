"""Finding a config's parts, however they are nested or wrapped."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mmengine.config import Config

LOOPS = ('train', 'val', 'test')


def dicts_in(value: Any) -> Iterator[dict]:
    """Every dict in a setting, at any depth."""
    if isinstance(value, dict):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ():
        yield from dicts_in(item)


def kind(part: Any) -> str:
    """A setting's type, without its scope."""
    return str(part.get('type')).rpartition('.')[2]


def datasets_in(settings: Any, loop: str) -> list[Any]:
    """A loop's data sets, from inside any wrappers such as `RepeatDataset`."""

    def inside(part: Any) -> list:
        inner = part.get('datasets') or ([part['dataset']] if part.get('dataset') else [])
        return [dataset for each in inner for dataset in inside(each)] if inner else [part]

    loader = settings.get(f'{loop}_dataloader')
    return inside(loader['dataset']) if loader and loader.get('dataset') else []


def place_of(dataset: Any) -> Path:
    """The labels' file of a toolbox's own data set, or else its folder."""
    return Path(dataset.get('data_root') or '', dataset.get('ann_file') or '')


def test_pipeline_of(settings: Any) -> list[dict]:
    named = (dataset['pipeline'] for dataset in datasets_in(settings, 'test') if dataset.get('pipeline'))
    return next(named, settings.get('test_pipeline') or [])


def set_num_classes(config: Config, count: int) -> None:
    for part in dicts_in(config.model):
        if 'num_classes' in part:
            part['num_classes'] = count


def value_at(settings: Any, dotted: str) -> Any:
    for key in dotted.split('.'):
        settings = (settings or {}).get(key)
    return settings
