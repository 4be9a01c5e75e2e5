"""Telling which images a checkpoint has seen, wherever the folder lies now, without storing their names."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch

from .base import FolderDataset, layers_of

BYTES_HASHED = 4096


def fingerprint(image: str | Path) -> int:
    """63 bits from the file's length and the bytes at its middle."""
    with open(image, 'rb') as file:
        length = file.seek(0, 2)
        file.seek(max(length - BYTES_HASHED, 0) // 2)
        digest = hashlib.blake2b(file.read(BYTES_HASHED), digest_size=8, salt=length.to_bytes(8, 'little'))
    return int.from_bytes(digest.digest(), 'little') >> 1


def fingerprints_of(dataset: Any) -> torch.Tensor:
    """Those of a data set's images. Other toolboxes' data sets, whose images need not be files, give none."""
    ours = [each for each in layers_of(dataset) if isinstance(each, FolderDataset)]
    images = [each.get_data_info(i)['img_path'] for each in ours for i in range(len(each))]
    return torch.tensor(list(map(fingerprint, images)), dtype=torch.int64)


def among(images: Iterable[Path], fingerprints: torch.Tensor | None) -> list[bool]:
    known = set() if fingerprints is None else set(fingerprints.tolist())
    return [bool(known) and fingerprint(image) in known for image in images]
