"""Training the rows that need it, each in a folder named after all that decides its result."""

import dataclasses
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmengine.config import Config

from mine_mm.apis.training import train
from mine_mm.config.data_source import DataSource
from mine_mm.config.loading import load_config
from mine_mm.config.toolboxes import toolbox_of
from mine_mm.console import say
from mine_mm.data.index import write_split_lists
from mine_mm.errors import UserError
from mine_mm.runtime.named import enhancer_overrides

from .cases import Data, read_data
from .code import STACK, digest_modules, digest_stack, imports_of
from .cost import machine
from .digests import digest, digest_named_files
from .methods import Method, Stage
from .suite import Row, Suite
from .worker import Worker

FINISHED = 'finished'


def _without_pretraining(model: Mapping[str, Any]) -> dict[str, None]:
    keys = ['model.pretrained'] * bool(model.get('pretrained'))
    return dict.fromkeys(keys + ['model.backbone.init_cfg'] * bool(model.get('backbone', {}).get('init_cfg')))


class NoPretrainData(UserError):
    """A row needs `--pretrain-data`, which was not given."""


@dataclasses.dataclass
class Trainer:
    """Turns rows into methods. `overrides` go to every training, and a row's own options outrank them."""

    suite: Suite
    data: Data
    folder: Path
    overrides: Mapping[str, Any]
    from_scratch: bool
    worker: Worker
    pretrain_data: Path | None = None
    _failures: dict[Path, UserError] = dataclasses.field(default_factory=dict)

    def method_of(self, name: str, seed: int) -> Method:
        row = self.suite.parts[name]
        stage = self._stage_of(name, seed, ())
        if self.suite.host or self.data.task == 'enhancement':
            if row.enhancer and not row.is_trained:
                raise UserError('The rows of this suite are enhancers, and take no other. Name it as the model.')
            return Method(stage, self._named(self.suite.host, seed, ()))
        if not stage:
            raise UserError(f'It names no config, model or outputs, and the task is {self.data.task}. Give it one.')
        enhancer = self._named(row.enhancer, seed, (name,))
        return Method(model=stage, held=enhancer) if row.is_trained else Method(enhancer, stage)

    def _named(self, name: str | None, seed: int, trail: tuple[str, ...]) -> Stage | None:
        if name in self.suite.parts and name not in trail[-1:]:  # a row may be called as its model is
            return self._stage_of(name, seed, trail)
        return Stage(str(name)) if name else None

    def _stage_of(self, name: str, seed: int, trail: tuple[str, ...]) -> Stage | None:
        if name in trail:
            raise UserError(f'The rows {" and ".join(trail)} need each other. Mend the suite.')
        row, trail = self.suite.parts[name], (*trail, name)
        if row.config and row.model:
            return Stage(row.model, config=row.config)
        if row.config:
            return self._train(name, row, seed, trail)
        return Stage(str(row.outputs), True, row.classes) if row.outputs else self._named(row.model, seed, trail)

    def _train(self, name: str, row: Row, seed: int, trail: tuple[str, ...]) -> Stage:
        enhancer, weights = (self._named(each, seed, trail) for each in (row.enhancer, row.weights))
        config_name = str(row.config)
        config = load_config(config_name, row.options)
        data = self._pretraining(name, config) if row.pretrains else self.data
        budget = {'train_cfg.minutes': self.suite.minutes} if self.suite.minutes and name in self.suite.timed else {}
        overrides = {**self.overrides, **budget, **row.options, 'randomness.seed': seed}
        overrides |= _without_pretraining(config.model) if self.from_scratch else {}
        settings = load_config(config_name, overrides).to_dict() | dict(data=None)
        imports = imports_of(settings)
        starts = [digest_named_files(settings), *(stage and stage.digest() for stage in (enhancer, weights))]
        starts += machine() if budget else []  # which decides how far a timed training gets
        key = digest(settings, data.digest, starts, digest_stack(), digest_modules(imports))
        folder = self.folder / 'runs' / f'{re.sub(r"[^A-Za-z0-9_-]", "_", Path(config_name).stem)}_{key}'
        if folder in self._failures:
            raise UserError(f'It needs {name}, which failed: {self._failures[folder]}')
        if not ((folder / FINISHED).exists() and (folder / 'last.pth').exists()):
            say(f'Training {name}, with seed {seed}.')
            overrides |= enhancer_overrides(enhancer.source) if enhancer else {}
            overrides |= dict(load_from=str(weights.path)) if weights else {}
            overrides |= self._data_overrides(config, data)
            resume = 'auto' if (folder / 'last.pth').exists() else None
            try:
                self.worker.run(train, config_name, overrides, work_dir=folder, resume=resume)
            except UserError as error:
                self._failures[folder] = error
                raise
            (folder / FINISHED).touch()
        has_own_code = any(module.partition('.')[0] not in STACK for module in imports)
        return Stage(str(folder / 'last.pth'), config=str(folder / 'config.py') if has_own_code else None)

    def _pretraining(self, name: str, config: Config) -> Data:
        if not self.pretrain_data:
            raise NoPretrainData(f'Its part {name!r} learns from other data, which --pretrain-data names.')
        return read_data(DataSource.from_setting(dict(root=str(self.pretrain_data))), toolbox_of(config).task)

    def _data_overrides(self, config: Config, data: Data) -> dict[str, Any]:
        lists = write_split_lists(data.index, self.folder / 'splits' / data.digest)
        setting = dataclasses.asdict(data.source) | {f'{split}_list': str(file) for split, file in lists.items()}
        if config.get('default_scope') == 'mmagic':
            setting |= dict(classes=None, sequences=False)
        return {f'data.{key}': value for key, value in setting.items()}
