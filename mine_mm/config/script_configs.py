"""A config as a toolbox's own script needs it: resolved, and bound to the data."""

import hashlib
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmengine.config import Config

from .components import resolve_components
from .files import find_config, own_files
from .loading import SHORTHANDS, load_config
from .migrations import migrate, upgrade_resolved
from .resolve import finds_data, resolve_for_training, source_of
from .step_settings import TYPES
from .toolboxes import names_data


def _has_short_settings(config: Config, path: Path, overrides: Mapping[str, Any]) -> bool:
    """Whether the file or the flags say something that only resolving carries out."""
    steps, flagged = {*TYPES, 'degradation'}, {key.partition('.')[0] for key in overrides}
    if config.get('runner_type') == 'UnresolvedConfig' or flagged & {*steps, *SHORTHANDS}:
        return True
    if 'resolved_with' in config:  # a run's config.py, which a child may have changed
        return len(list(own_files(path))) > 1
    has_enhancer = config.model.get('enhancer') and config.model.type != 'WithEnhancer'
    return bool(has_enhancer or steps & {*config} or isinstance(config.get('image_size'), int))


def config_for_script(overrides: Mapping[str, Any], filename: str | Path, *args: Any, **kwargs: Any) -> Config:
    """Stands for `Config.fromfile`. A plain config stays as it is, unless `overrides` name data."""
    config = Config.fromfile(path := find_config(str(filename)), *args, **kwargs)
    model = config.get('model') or {}
    if model and ('data.root' in overrides or _has_short_settings(config, path, overrides)):
        config = load_config(str(path), overrides)
        source = source_of(config).to_setting() if names_data(config) else None
        splits = Path('work_dirs', 'splits', hashlib.sha256(repr(source).encode()).hexdigest()[:12])
        if source or finds_data(config):
            resolve_for_training(config, splits.absolute())
        else:
            resolve_components(config)
    elif model:
        if 'resolved_with' in config:
            upgrade_resolved(config)
        migrate(model)
    if config.get('visualizer'):  # a script builds it without the runner that names it, and one name is one instance
        config.visualizer.setdefault('name', uuid.uuid4().hex)
    return config
