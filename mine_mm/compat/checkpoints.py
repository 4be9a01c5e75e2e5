"""Reading a checkpoint as data, the same way on every torch.

``torch.load`` either runs any code that a file names, or refuses mmengine's logs and NumPy's arrays.
"""

import io
import os
import pickle
from types import SimpleNamespace
from typing import Any, BinaryIO

import safetensors.torch
import torch

from mine_mm.compat.unpickler import ForbiddenContentError, RestrictedUnpickler
from mine_mm.errors import UserError
from mine_mm.paths import user_path

ZIP_START = b'PK\x03\x04'
LEGACY_START = pickle.dumps(torch.serialization.MAGIC_NUMBER, protocol=2)


class _Archive(torch._C.PyTorchFileReader):
    """Not every torch checks the size that a pickle claims for a tensor, which could reach past its bytes."""

    def get_storage_from_record(self, name: str, size: int, kind: Any) -> Any:
        if not 0 <= size <= len(self.get_record(name)):
            raise ValueError(f'{name} is shorter than its tensor')
        return super().get_storage_from_record(name, size, kind)


def read_checkpoint(
    path: str | os.PathLike[str],
    map_location: Any = 'cpu',
    *,
    unpickler: type[RestrictedUnpickler] = RestrictedUnpickler,
) -> dict[str, Any]:
    """Read a file written by ``torch.save``, or a ``.safetensors`` file, without running anything in it.

    Config text in the result is the file's own: never hand it to ``Config.fromstring``, which executes it.

    Raises:
        UserError: The file is missing, damaged, not a checkpoint, or holds more than data.
    """
    path = user_path(path)
    if not path.is_file():
        cause = 'is a folder' if path.is_dir() else 'does not exist'
        raise UserError(f'The checkpoint {path} {cause}. Give the path of a .pth file that training wrote.')
    try:
        with path.open('rb') as file:
            return read_stream(file, str(path), map_location, unpickler=unpickler)
    except OSError as error:
        raise UserError(f'The checkpoint {path} cannot be read: {error.strerror}. Check its permissions.') from error


def read_stream(
    file: BinaryIO, name: str, map_location: Any = 'cpu', *, unpickler: type[RestrictedUnpickler] = RestrictedUnpickler
) -> dict[str, Any]:
    """Do the work of ``read_checkpoint`` on an open file, which messages call ``name``."""
    try:
        checkpoint = _load(file, name, map_location, unpickler)
    except ForbiddenContentError as error:
        raise UserError(f'{name} was not opened: it holds {error}, which could run code. {_fix(str(error))}') from error
    except Exception as error:  # Damaged bytes can raise anything in a parser.
        raise UserError(
            f'The checkpoint {name} is truncated or damaged. Copy or download it again, or use an earlier one. '
            f'({type(error).__name__}: {str(error).partition(". ")[0]})'
        ) from error
    if not isinstance(checkpoint, dict):
        raise UserError(
            f'{name} is not a checkpoint: it is not a dictionary saved by torch.save, or is in the tar format of '
            'torch 0.1. Give the path of a .pth file that training wrote.'
        )
    return checkpoint


def _load(file: BinaryIO, name: str, map_location: Any, unpickler: type[RestrictedUnpickler]) -> object:
    """Call torch's two readers directly, since ``torch.load`` hands a TorchScript archive to ``torch.jit.load``."""
    if name.endswith('.safetensors'):
        return safetensors.torch.load(file.read())
    start = file.read(len(LEGACY_START))
    file.seek(0)
    pickle_module = SimpleNamespace(Unpickler=unpickler, load=lambda file, **kwargs: unpickler(file, **kwargs).load())
    if start.startswith(ZIP_START):
        return torch.serialization._load(_Archive(file), map_location, pickle_module, encoding='utf-8')
    if start == LEGACY_START:
        # From memory, because torch first tries to unpack a file on disk as a tar archive.
        return torch.serialization._legacy_load(io.BytesIO(file.read()), map_location, pickle_module, encoding='utf-8')
    return None


def _fix(content: str) -> str:
    if content.startswith('ultralytics.'):
        return 'It is an Ultralytics model: convert it first, with `mine-mm convert FILE.pt --out FILE.pth`.'
    return "If you trust it, save its weights alone where it was made: torch.save({'state_dict': weights}, FILE)."
