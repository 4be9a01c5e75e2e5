"""Test-time augmentation, for `--tta`."""

from mmengine.config import Config

from mine_mm.errors import UserError

from .walking import datasets_in


def with_test_time_augmentation(config: Config) -> Config:
    """Use the config's `tta_model` and `tta_pipeline`, as mmdet does."""
    if not (config.get('tta_model') and config.get('tta_pipeline')):
        raise UserError(f'--tta needs tta_model and tta_pipeline, and {config.filename} lacks them. Set both.')
    config.model = dict(**config.tta_model, module=config.model)
    for dataset in datasets_in(config, 'test'):
        dataset.pipeline = config.tta_pipeline
    return config
