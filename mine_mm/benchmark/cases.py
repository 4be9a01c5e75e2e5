"""The data that every row gets, and the pictures that it is scored on."""

import copy
import dataclasses
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from mmengine.registry import TRANSFORMS

from mine_mm.config.data_source import DataSource, read_source
from mine_mm.config.toolboxes import TOOLBOXES
from mine_mm.data.images import read_image
from mine_mm.data.index import DataIndex
from mine_mm.data.records import LabelledImage, MaskedImage
from mine_mm.data.summary import read_any_data
from mine_mm.datasets.transforms.degradation import Degradation
from mine_mm.errors import UserError
from mine_mm.imaging.fusion import Fusion

from .digests import digest, digest_files


@dataclasses.dataclass
class Data:
    """A folder as read. `digest` changes with any image, label or split, and not with the folder's place."""

    source: DataSource
    index: DataIndex
    task: str
    digest: str


def read_data(source: DataSource, task: str | None) -> Data:
    if task == 'enhancement' and source.classes:
        raise UserError('An enhancer has no classes. Leave out --classes.')
    readers = {toolbox.task: toolbox.reader for toolbox in TOOLBOXES.values()}
    index = read_source(readers[task] if task else read_any_data, source)
    if not (records := [record for split in index.splits.values() for record in split]):
        raise UserError(f'{source.root} has no usable image. See `mine-mm check`.')
    files = [field for record in records for field in record if isinstance(field, Path)]
    files += [frame for run in (index.sequences.runs if index.sequences else ()) for frame in run.frames]
    labels = {
        split: [[field.name if isinstance(field, Path) else field for field in each] for each in some]
        for split, some in index.splits.items()
    }
    frames = index.sequences and (
        index.sequences.fused,
        [(len(run.frames), run.seconds, run.interval) for run in index.sequences.runs],
    )
    legend = index.legend and (index.legend.colours.items(), index.legend.aliases)
    kinds = {LabelledImage: 'detection', MaskedImage: 'segmentation'}
    facts = digest(index.classes, labels, frames, legend, digest_files(dict.fromkeys(files)))
    return Data(source, index, kinds.get(type(records[0]), 'enhancement'), facts)


@dataclasses.dataclass
class Condition:
    """Some records of the data, and a degradation. Each picture's draw follows from its own pixels."""

    name: str
    data: Data
    records: list[Any]
    degradation: dict | None = None

    def __post_init__(self) -> None:
        try:
            self._step = self.degradation and TRANSFORMS.build(self.degradation)
        except (KeyError, TypeError) as error:
            raise UserError(f'The condition {self.name!r} cannot be built: {error}') from None
        if self._step and not isinstance(self._step, Degradation):
            raise UserError(f'The condition {self.name!r} is not one of our degradations, such as LowLightSynthesis.')

    @property
    def digest(self) -> str:
        return digest(self.data.digest, len(self.records), self.degradation)

    def reference(self, record: Any) -> np.ndarray | None:
        """The picture that an enhancer should give."""
        path = getattr(record, 'reference', None) or (record.image if self.degradation else None)
        return read_image(path) if path else None

    def pictures(self, record: Any, fusion: Fusion | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The degraded picture, and what a model with this fusion takes."""
        sequences = self.data.index.sequences
        if fusion and not sequences:
            raise UserError('The model fuses frames, and the data was read as stills. Add --sequences.')
        if sequences and sequences.fused and fusion and sequences.fused.recipe != fusion.recipe:
            raise UserError(f'The data is fused already, and not as {fusion.recipe}. Name its raw frames.')
        fusing = bool(fusion and sequences and not sequences.fused)
        start = (self.degradation and getattr(record, 'reference', None)) or record.image
        frames = list(map(read_image, sequences.window(record.image, fusion) if fusing else [start]))  # type: ignore
        if self._step:
            moment = np.random.default_rng(zlib.crc32(frames[len(frames) // 2].data))
            scenes = [copy.deepcopy(moment) for _ in frames] if fusing else [moment]
            frames = [self._step.degrade(frame, scene, moment) for frame, scene in zip(frames, scenes, strict=True)]
        return frames[len(frames) // 2], fusion.fuse(frames) if fusion and fusing else frames[0]
