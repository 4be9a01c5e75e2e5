"""The `data` setting of a config, and reading the folder that it names."""

import dataclasses
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from mine_mm.console import track
from mine_mm.data.index import DataIndex
from mine_mm.data.joined import join_indexes
from mine_mm.data.records import list_problems
from mine_mm.errors import UserError
from mine_mm.paths import user_path

LISTS = ('train_list', 'val_list', 'test_list')


def _as_tuple(value: Any) -> tuple:
    return tuple(value) if isinstance(value, list | tuple) else (value,)


def absolute_paths(setting: Any) -> tuple[str | None, ...]:
    """Those of a setting that names one path or several."""
    return tuple(None if path is None else str(user_path(str(path)).absolute()) for path in _as_tuple(setting))


@dataclasses.dataclass(frozen=True)
class DataSource:
    """Where the data is and how to read it. With several folders, `root` and each list has an entry for each."""

    root: Any
    classes: tuple[str, ...] | None = None
    train_list: Any = None
    val_list: Any = None
    test_list: Any = None
    skip_bad: bool = False
    sequences: bool = False
    weights: tuple[float, ...] | None = None

    @classmethod
    def from_setting(cls, setting: Mapping[str, Any]) -> DataSource:
        known = [field.name for field in dataclasses.fields(cls)]
        if unknown := set(setting) - set(known):
            raise UserError(f'The setting data has no key {", ".join(sorted(unknown))}. It takes {", ".join(known)}.')
        if not setting.get('root'):
            raise UserError('No data is named. Add --data PATH, or set data.root in the config.')
        values = {key: value for key, value in setting.items() if value is not None}
        roots = absolute_paths(values['root'])
        for key in values.keys() & {'root', *LISTS}:
            if len(paths := absolute_paths(values[key])) != len(roots):
                raise UserError(f'data.{key} needs an entry for each of {len(roots)} folder(s), in their order.')
            values[key] = paths if len(roots) > 1 else paths[0]
        if len(set(roots)) < len(roots):
            raise UserError(f'A folder is named twice among {list(roots)}. To show it more often, set data.weights.')
        if 'weights' in values:
            weights = values['weights'] = _as_tuple(values['weights'])
            if len(weights) != len(roots) or not all(isinstance(w, int | float) and 0 < w < math.inf for w in weights):
                raise UserError(
                    f'data.weights is {list(weights)}. Give a number above 0 for each of {len(roots)} folder(s).'
                )
        if 'classes' in values:
            values['classes'] = tuple(map(str, _as_tuple(values['classes'])))
        return cls(**values)

    def to_setting(self) -> dict[str, Any]:
        return {key: value for key, value in dataclasses.asdict(self).items() if value}

    @property
    def parts(self) -> list[DataSource]:
        """A source for each folder. Of several, each is read with all of its classes."""
        if isinstance(self.root, str):
            return [self]
        named = {key: paths for key in ('root', *LISTS) if (paths := getattr(self, key))}
        return [
            dataclasses.replace(self, classes=None, weights=None, **dict(zip(named, paths, strict=True)))
            for paths in zip(*named.values(), strict=True)
        ]

    @property
    def split_lists(self) -> dict[str, Path]:
        return {split: Path(file) for split in ('train', 'val', 'test') if (file := getattr(self, f'{split}_list'))}


# The data sets of a run share one reading of their folder. Resolving a config starts afresh.
indexes: dict[tuple[Callable, DataSource], DataIndex] = {}


def read_source(reader: Callable[..., DataIndex], source: DataSource) -> DataIndex:
    """Index the data. Problems stop the run, unless `skip_bad` is set."""
    if (reader, source) in indexes:
        return indexes[reader, source]
    if len(source.parts) > 1:
        parts = [read_source(reader, part) for part in source.parts]
        indexes[reader, source] = join_indexes(parts, source.weights or [1] * len(parts), source.classes)
        return indexes[reader, source]
    options = {key: value for key in ('classes', 'sequences') if (value := getattr(source, key))}
    index = reader(Path(source.root), split_lists=source.split_lists or None, progress=track, **options)
    if index.problems and not source.skip_bad:
        listing = list_problems(source.root, index.problems)
        raise UserError(f'{listing}\nMend these files, or add --skip-bad to go on without them.')
    indexes[reader, source] = index
    return index
