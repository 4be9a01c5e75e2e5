"""mmengine's ``torch.load`` ends in "Weights only load failed" or runs a file's code, as its config text does."""

import io
from types import ModuleType
from typing import Any

import torch
from mmengine.runner import checkpoint as mmengine_checkpoint

from mine_mm.compat.checkpoints import read_checkpoint, read_stream
from mine_mm.compat.downloads import downloaded


def load_from_local(filename: str, map_location: Any = None) -> dict[str, Any]:
    """Read a local file. mmengine logs the end of this function's name."""
    return read_checkpoint(filename, map_location)


def _load_url(
    url: str, model_dir: str | None = None, map_location: Any = None, progress: bool = True
) -> dict[str, Any]:
    return read_checkpoint(downloaded(url, model_dir, progress=progress), map_location)


class _TorchWithRestrictedLoad(ModuleType):
    """``torch`` as mmengine's other loaders (S3, PAVI, the model zoo's local files) see it."""

    def __getattr__(self, name: str) -> Any:
        return getattr(torch, name)

    @staticmethod
    def load(source: str | io.BytesIO, map_location: Any = None) -> dict[str, Any]:
        if isinstance(source, io.BytesIO):
            return read_stream(source, 'the downloaded file', map_location)
        return read_checkpoint(source, map_location)


def _drop_config_text(checkpoint: dict[str, Any]) -> None:
    """Remove what ``Runner.resume`` and ``BaseInferencer`` would execute."""
    for *parents, key in (('meta', 'config'), ('meta', 'cfg'), ('message_hub', 'runtime_info', 'cfg')):
        holder: Any = checkpoint
        for parent in parents:
            holder = holder.get(parent) if isinstance(holder, dict) else None
        if isinstance(holder, dict):
            holder.pop(key, None)


def repair() -> None:
    """Send all of mmengine's loaders through the restricted unpickler, and keep config text from mmengine."""
    loader = mmengine_checkpoint.CheckpointLoader
    stock_load = loader.load_checkpoint

    def load_checkpoint(filename: str, map_location: Any = None, logger: Any = 'current') -> dict[str, Any]:
        checkpoint = stock_load(filename, map_location, logger)
        _drop_config_text(checkpoint)
        return checkpoint

    loader.register_scheme('', load_from_local, force=True)
    loader.load_checkpoint = staticmethod(load_checkpoint)
    mmengine_checkpoint.load_url = _load_url
    mmengine_checkpoint.torch = _TorchWithRestrictedLoad('torch')
