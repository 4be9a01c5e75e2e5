"""Finding and reading the config that the user named."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmengine.config import Config

from mine_mm.compat import config_root
from mine_mm.errors import UserError
from mine_mm.runtime.named import SHIPPED, weights_setting

from .data_source import LISTS, absolute_paths
from .placeholders import fill_placeholders

SHORTHANDS = ('image_size', 'model_scale')


def packaged_configs() -> dict[str, Path]:
    others = ('_base_', 'benchmarks', 'deploy')
    return {path.stem: path for path in sorted(config_root().glob('*/*.py')) if path.parent.name not in others}


def find_config(name: str) -> Path:
    """A file's path, or the bare name of a packaged config."""
    if Path(name).is_file():
        return Path(name)
    packaged = packaged_configs()
    if name.removesuffix('.py') in packaged:
        return packaged[name.removesuffix('.py')]
    close = difflib.get_close_matches(Path(name).stem, packaged, n=3)
    hint = f'Did you mean {" or ".join(close)}?' if close else f'The packaged ones are {", ".join(sorted(packaged))}.'
    raise UserError(f'{name} is neither a config file nor the name of a packaged config. {hint}')


def read_config(path: Path) -> Config:
    try:
        return Config.fromfile(path)
    except Exception as error:  # a config is a program, and can raise anything
        cause = error.__cause__ or error
        raise UserError(f'{path} is not a config that loads: {type(cause).__name__}: {cause}. Mend it.') from error


def load_config(name: str, overrides: Mapping[str, Any], *, image_size: int | None = None) -> Config:
    """The config with `overrides`, whose keys are dotted, merged in and then its placeholders filled.

    `image_size` is the size that a checkpoint was trained at. It outranks the config's, and not `overrides`.
    """
    path = find_config(name)
    if 'model' not in (config := read_config(path)):
        raise UserError(f'{path} sets no model. Inherit from a whole config, with _base_.')

    settings = config.to_dict()
    _, shorthands = fill_placeholders(settings)
    for key in overrides.keys() & set(SHORTHANDS) - shorthands:
        raise UserError(f'{path} does not follow {key}: it is resolved, or written without it. Start from its source.')
    named = (settings.get('data') or {}).get('root')
    if named and absolute_paths(overrides.get('data.root', named)) != absolute_paths(named):
        config.data = {key: value for key, value in config.data.items() if key not in (*LISTS, 'weights')}  # not theirs
    if image_size and 'image_size' in shorthands:
        config.image_size = image_size
    try:
        # A key inside a placeholder, such as a step of the loader's pipeline, exists only once that is filled.
        config.merge_from_dict({key: value for key, value in overrides.items() if '.pipeline.' not in key})
        settings, used = fill_placeholders(config.to_dict())
        settings.pop('templates', None)  # only placeholders read them
        if filled := {key: settings.pop(key) for key in SHORTHANDS if key in used}:
            settings['resolved_with'] = filled  # a record: under their own names they would look live
        config = Config(settings, filename=str(path))
        config.merge_from_dict({key: value for key, value in overrides.items() if '.pipeline.' in key})
    except (KeyError, TypeError) as error:
        raise UserError(f'--cfg-options does not fit {path}: {error}') from error
    if config.get('load_from') in SHIPPED:
        config.load_from = weights_setting(config.load_from)
    if config.get('runner_type') == 'UnresolvedConfig':
        config.pop('runner_type')
    return config
