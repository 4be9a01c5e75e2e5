"""Repairs to upstream faults, one file each. This is the only place that patches another package.

Every function here may be called any number of times.

- ``apply_to_configs()`` is enough to read a config without its ``custom_imports``. It imports no torch.
- ``apply()`` comes before any import of a toolbox. It imports their top modules, and no models.
- ``apply_mmdet()`` is ``apply()`` plus the repairs inside mmdet. It imports ``mmdet.models``.
- ``apply_mmagic()`` is ``apply()`` plus the repairs inside mmagic. It imports ``mmagic.models``.
- ``apply_mmdeploy()`` is ``apply()`` plus the repairs inside MMDeploy. It imports ``mmdeploy``.

Importing this package, and ``config_root()``, need neither torch nor mmengine.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from mine_mm.compat import find_loader, lazy_seaborn, package_configs, package_paths, telemetry, upstream_warnings
from mine_mm.compat.package_configs import config_root

__all__ = ['apply', 'apply_mmagic', 'apply_mmdeploy', 'apply_mmdet', 'apply_to_configs', 'config_root']


@contextmanager
def _importing() -> Iterator[None]:
    """The collector would walk the toolboxes' million objects many times as they load, and free none."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # the two calls make them old, without a walk
            gc.freeze()
            gc.unfreeze()
        if was_on:
            gc.enable()


@cache
def apply_to_configs() -> None:
    """Repair mmengine's reading of config files."""
    upstream_warnings.repair()
    find_loader.repair()
    package_paths.repair()
    package_configs.repair()


@cache
@_importing()
def apply() -> None:
    """Repair NumPy, mmcv and mmengine."""
    apply_to_configs()
    from mine_mm.compat import (
        best_checkpoint,
        checkpoint_loader,
        cpu_amp,
        deep_images,
        mmcv_ext,
        mmcv_version,
        numpy_bool8,
        resume_skip,
        spawned_loaders,
    )

    numpy_bool8.repair()
    mmcv_ext.repair()
    mmcv_version.repair()
    checkpoint_loader.repair()
    best_checkpoint.repair()
    resume_skip.repair()
    cpu_amp.repair()
    deep_images.repair()
    spawned_loaders.repair()


@cache
@_importing()
def apply_mmdet() -> None:
    """Repair mmdet, and all that it stands on."""
    apply()
    lazy_seaborn.repair()
    from mine_mm.compat import ssd_head

    ssd_head.repair()


@cache
@_importing()
def apply_mmagic() -> None:
    """Repair mmagic, and all that it stands on."""
    apply()
    from mine_mm.compat import mmagic_diffusion

    mmagic_diffusion.repair()


@cache
@_importing()
def apply_mmdeploy() -> None:
    """Repair MMDeploy, and all that it stands on."""
    apply()
    telemetry.repair()
    from mine_mm.compat import frozen_frames, mmdeploy_rewrites, onnx_attention, onnx_cast_long, onnx_export

    frozen_frames.repair()
    mmdeploy_rewrites.repair()
    onnx_export.repair()
    onnx_cast_long.repair()
    onnx_attention.repair()
