"""A config as a toolbox's own script needs it: resolved, and bound to the data."""

import hashlib
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmengine.config import Config

from .config_files import find_config, load_config
from .resolve import names_data, resolve_for_training, source_of


def config_for_script(overrides: Mapping[str, Any], filename: str | Path, *args: Any, **kwargs: Any) -> Config:
    """Stands for `Config.fromfile`. A plain config stays as it is, unless `overrides` name data."""
    config = Config.fromfile(path := find_config(str(filename)), *args, **kwargs)
    model = config.get('model') or {}
    has_short_settings = config.get('runner_type') == 'UnresolvedConfig' or (
        model.get('enhancer') and model.get('type') != 'WithEnhancer'
    )
    if model and (has_short_settings or 'data.root' in overrides):
        config = load_config(str(path), overrides)
        source = source_of(config).to_setting() if names_data(config) else None
        splits = Path('work_dirs', 'splits', hashlib.sha256(repr(source).encode()).hexdigest()[:12])
        resolve_for_training(config, splits.absolute())
    if config.get('visualizer'):  # a script builds it without the runner that names it, and one name is one instance
        config.visualizer.setdefault('name', uuid.uuid4().hex)
    return config
