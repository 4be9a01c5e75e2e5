"""The `data` setting of a config, and reading the folder that it names."""

import dataclasses
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from mine_mm.data.records import DataIndex, list_problems
from mine_mm.errors import UserError

from .console import track


@dataclasses.dataclass(frozen=True)
class DataSource:
    """Where the data is and how to read it."""

    root: str
    classes: tuple[str, ...] | None = None
    train_list: str | None = None
    val_list: str | None = None
    test_list: str | None = None
    skip_bad: bool = False
    sequences: bool = False

    @classmethod
    def from_setting(cls, setting: Mapping[str, Any]) -> DataSource:
        known = [field.name for field in dataclasses.fields(cls)]
        if unknown := set(setting) - set(known):
            raise UserError(f'The setting data has no key {", ".join(sorted(unknown))}. It takes {", ".join(known)}.')
        if not setting.get('root'):
            raise UserError('No data is named. Add --data PATH, or set data.root in the config.')
        values = {key: value for key, value in setting.items() if value is not None}
        for key in values.keys() - {'classes', 'skip_bad', 'sequences'}:
            values[key] = str(Path(str(values[key])).expanduser().absolute())
        if 'classes' in values:
            names = values['classes']
            values['classes'] = tuple(map(str, names if isinstance(names, list | tuple) else [names]))
        return cls(**values)

    def to_setting(self) -> dict[str, Any]:
        return {key: value for key, value in dataclasses.asdict(self).items() if value}

    @property
    def split_lists(self) -> dict[str, Path]:
        return {split: Path(file) for split in ('train', 'val', 'test') if (file := getattr(self, f'{split}_list'))}


# The data sets of a run share one reading of their folder. Resolving a config starts afresh.
indexes: dict[tuple[Callable, DataSource], DataIndex] = {}


def read_source(reader: Callable[..., DataIndex], source: DataSource) -> DataIndex:
    """Index the data. Problems stop the run, unless `skip_bad` is set."""
    if (reader, source) in indexes:
        return indexes[reader, source]
    options = {key: value for key in ('classes', 'sequences') if (value := getattr(source, key))}
    index = reader(Path(source.root), split_lists=source.split_lists or None, progress=track, **options)
    if index.problems and not source.skip_bad:
        listing = list_problems(source.root, index.problems)
        raise UserError(f'{listing}\nMend these files, or add --skip-bad to go on without them.')
    indexes[reader, source] = index
    return index
