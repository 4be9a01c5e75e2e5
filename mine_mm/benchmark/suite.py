"""A suite: a short config that lists a table's rows."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mine_mm.compat import config_root
from mine_mm.compat.package_configs import RENAMED
from mine_mm.config.files import packaged_configs, read_config
from mine_mm.errors import UserError
from mine_mm.imaging.classical import CLASSICAL
from mine_mm.paths import user_path
from mine_mm.runtime.description import DESCRIPTION_FILE, TASKS
from mine_mm.runtime.named import SHIPPED


@dataclasses.dataclass(frozen=True)
class Row:
    """One of `config`, `model` and `outputs`, or none for the input as it is.

    Args:
        config: Is trained, with the dotted settings in `options`. Beside a `model`, it only describes that checkpoint.
        model: What `mine-mm predict` takes, or another row's name. So are `enhancer` and `weights`.
        outputs: Another program's enhanced images or detections. `classes` names the ids in those.
        enhancer: Goes before the model. A `config` trains behind it.
        weights: What a `config` starts from.
        pretrains: Whether a `config` learns from `--pretrain-data`, and not from the data that is scored.
    """

    config: str | None = None
    model: str | None = None
    outputs: str | None = None
    enhancer: str | None = None
    weights: str | None = None
    options: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    classes: Any = None
    pretrains: bool = False

    @property
    def is_trained(self) -> bool:
        return bool(self.config and not self.model)


@dataclasses.dataclass
class Suite:
    """`parts` are rows that others name, and that the table leaves out.

    Args:
        task: By default, what the data is labelled for.
        metrics: The columns of accuracy. By default, the task's usual ones.
        host: A part that every row, being an enhancer, goes before.
        conditions: The degradation of the test images, or None, under each name.
        sequences: Whether the images are frames, as fusing models need.
        minutes: How long each row trains, whatever its speed. The parts keep their own schedules.
    """

    name: str
    title: str = ''
    task: str | None = None
    rows: dict[str, Row] = dataclasses.field(default_factory=dict)
    parts: dict[str, Row] = dataclasses.field(default_factory=dict)
    metrics: Sequence[str] = ()
    host: str | None = None
    conditions: Mapping[str, dict | None] = dataclasses.field(default_factory=lambda: {'': None})
    sequences: bool = False
    minutes: float | None = None
    timed: Sequence[str] = dataclasses.field(default=(), init=False)  # the rows, with those that `--rows` left out


def packaged_suites() -> dict[str, Path]:
    return {path.stem: path for path in sorted((config_root() / 'benchmarks').glob('*.py'))}


def _build(kind: type, settings: Any, where: str, **given: Any) -> Any:
    known = [field.name for field in dataclasses.fields(kind) if field.init and field.name not in given]
    if not isinstance(settings, dict) or settings.keys() - set(known):
        raise UserError(f'{where} is {str(settings)[:200]}. Make it a dict with some of {", ".join(known)}.')
    return kind(**settings, **given)


def _row(name: str, settings: Any, file: Path) -> Row:
    row = _build(Row, settings, f'The row {name} of {file}')
    has_recipe = row.options or row.weights or row.pretrains
    if (row.outputs and (row.config or row.model)) or (has_recipe and not row.is_trained):
        raise UserError(
            f'The row {name} of {file} mixes its kinds. Give a config with its options, a model, or outputs.'
        )
    return row


def row_of(source: str, config: str | None = None) -> Row:
    """The row that `--add` means: the outputs in a folder or a JSON file, a config, or else a model with `config`."""
    path = user_path(source)
    is_folder = path.is_dir() and source not in (*SHIPPED, *CLASSICAL)
    if path.suffix.lower() == '.json' or (is_folder and not (path / DESCRIPTION_FILE).is_file()):
        return Row(outputs=source)
    if path.suffix == '.py' or source in (*packaged_configs(), *RENAMED):
        return Row(config=source)
    return Row(model=source, config=config if path.is_file() else None)


def load_suite(name: str, added: Mapping[str, Row], only: Sequence[str] = ()) -> Suite:
    """`added` replace the rows and parts of their names, or else go last. `only` keeps some of the others."""
    file = Path(name) if Path(name).is_file() else packaged_suites().get(name)
    if file is None:
        raise UserError(f"{name} is neither a suite's file nor one of {', '.join(packaged_suites())}.")
    suite = _build(Suite, read_config(file).to_dict(), f'The suite {file}', name=file.stem)
    if suite.task not in (None, *TASKS):
        raise UserError(f'The task of {file} is {suite.task!r}. Make it one of {", ".join(TASKS)}.')
    for key in ('rows', 'parts'):
        if not isinstance(rows := getattr(suite, key), dict):
            raise UserError(f"The {key} of {file} are not a dict. Write {key} = {{'A name': dict(config='...')}}.")
        setattr(suite, key, {str(title): _row(title, row, file) for title, row in rows.items() if row is not None})
    new = [title for title in added if title not in {*suite.rows, *suite.parts}]
    for title, row in added.items():
        (suite.parts if title in suite.parts else suite.rows)[title] = row
    if unknown := [title for title in only if title not in suite.rows]:
        raise UserError(f'{file} has no row {unknown[0]!r}. It has {", ".join(map(repr, suite.rows))}.')
    suite.parts |= suite.rows
    suite.timed = list(suite.rows)
    suite.rows = {title: suite.rows[title] for title in ([*only, *new] if only else suite.rows)}
    if not suite.rows:
        raise UserError(f'{file} has no rows. Name a model with --add, such as --add run/best.pth.')
    return suite
