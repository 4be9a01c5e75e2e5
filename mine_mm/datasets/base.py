"""The part of a data set that does not depend on the toolbox."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from mmengine.dataset import BaseDataset

from mine_mm.config.data_source import DataSource, read_source
from mine_mm.data.index import DataIndex
from mine_mm.errors import UserError


def layers_of(dataset: Any) -> Iterator[Any]:
    """A data set and, if it is a wrapper such as `RepeatDataset`, all those inside it."""
    yield dataset
    for inner in getattr(dataset, 'datasets', [dataset.dataset] if hasattr(dataset, 'dataset') else []):
        yield from layers_of(inner)


class FolderDataset(BaseDataset):
    """One split of a user's folder, read as it lies. It touches no disk under `lazy_init`.

    Args:
        data: The config's `data` setting.
        degradation: A transform, such as `LowLightSynthesis`, to run right after the pipeline's first step, which
            loads the image. It is kept out of `pipeline` because prediction borrows that list.
    """

    reader: Callable[..., DataIndex]

    def __init__(
        self, data: dict, split: str, *, pipeline: Sequence[Any] = (), degradation: dict | None = None, **settings: Any
    ) -> None:
        self.source = DataSource.from_setting(data)
        self.split = split
        self.degraded = degradation is not None
        steps = [*pipeline[:1], *([degradation] if degradation else []), *pipeline[1:]]
        super().__init__(pipeline=steps, **settings)

    @property
    def index(self) -> DataIndex:
        return read_source(type(self).reader, self.source)

    def describe(self, record: Any) -> dict:
        """A record as the toolbox's transforms expect it."""
        raise NotImplementedError

    def load_data_list(self) -> list[dict]:
        records = self.index.splits.get(self.split)
        if not records:
            raise UserError(
                f'{self.source.root} has no usable {self.split} images. Name some with --{self.split}-list.'
            )
        return [
            dict(self.describe(record), img_id=number, test_mode=self.test_mode)
            for number, record in enumerate(records)
        ]
