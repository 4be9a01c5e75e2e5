"""Running a suite: what `mine-mm benchmark` does."""

import dataclasses
import glob
import json
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from mine_mm.compat.brisque_features import has_brisque
from mine_mm.config.data_source import DataSource
from mine_mm.console import say, track
from mine_mm.data.images import write_image
from mine_mm.data.output_folders import holding
from mine_mm.data.own_files import OwnFiles
from mine_mm.engine.runner.work_dirs import keep_out_of_data
from mine_mm.errors import UserError
from mine_mm.visualization.tables import print_table

from .cases import Condition, Data, read_data
from .cost import machine, measure_cost
from .digests import digest
from .formats import write_csv, write_latex, write_markdown
from .methods import Method
from .page import write_page
from .scoring import BLIND, WITH_REFERENCE, score_method, write_json
from .suite import Suite
from .table import Outcome, lay_out
from .training import NoPretrainData, Trainer
from .worker import Worker

TABLES = (
    'table.md',
    'table.csv',
    'table.tex',
    'report.html',
    'robustness.png',
    'pr_curves.png',
    'accuracy_latency.png',
)
METRICS = {
    'detection': ('mAP50', 'mAP75', 'mAP50-95', 'precision', 'recall', 'F1', 'true_alarm_rate', 'false_alarm_rate'),
    'segmentation': ('mIoU', 'accuracy', 'mPA'),
    'enhancement': ('PSNR', 'SSIM', 'NIQE', 'BRISQUE'),
}


@dataclasses.dataclass
class Benchmark:
    """`folder` keeps the trainings and scores of every suite, and has a folder of tables for each.

    Args:
        overrides: Dotted settings for every training.
        also: Other data, each scored whole in columns of its own.
        pretrain_data: What the parts that pre-train learn from. Without it, the rows that need them are left out.
        retime: Whether to measure latency and memory again.
        save_inputs: Whether to write the scored pictures, for other programs to take.
    """

    suite: Suite
    source: DataSource
    folder: Path
    overrides: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    also: Sequence[Path] = ()
    pretrain_data: Path | None = None
    seeds: Sequence[int] = (0,)
    from_scratch: bool = False
    retime: bool = False
    save_inputs: bool = False

    def run(self) -> list[Outcome]:
        keep_out_of_data(self.folder, Path(self.source.root), '--out')
        if self.pretrain_data:
            if not any(row.pretrains for row in self.suite.parts.values()):
                raise UserError(f'No part of {self.suite.name} pre-trains. Leave out --pretrain-data.')
            keep_out_of_data(self.folder, self.pretrain_data, '--out')
        data = read_data(
            dataclasses.replace(self.source, sequences=self.source.sequences or self.suite.sequences), self.suite.task
        )
        self.metrics = list(self.suite.metrics or METRICS[data.task][: 3 if data.task == 'detection' else None])
        if unknown := set(self.metrics) - {*METRICS[data.task], *BLIND, *WITH_REFERENCE}:
            raise UserError(f'{data.task} has no metric {min(unknown)}. Name some of {", ".join(METRICS[data.task])}.')
        self.conditions, about = self._conditions(data)
        say(about)
        with holding(out := self.folder / self.suite.name), closing(Worker()) as worker:
            (tables := OwnFiles('benchmark', out, TABLES, '--out')).check()
            if self.save_inputs:
                self._save_inputs(out / 'inputs')
            trainer = Trainer(
                self.suite, data, self.folder, self.overrides, self.from_scratch, worker, self.pretrain_data
            )
            outcomes, methods = [Outcome(name) for name in self.suite.rows], {}
            for outcome in [*outcomes]:
                try:
                    methods[outcome.name] = self._score(outcome, trainer)
                except NoPretrainData as error:
                    outcomes.remove(outcome)
                    if not outcomes:
                        raise
                    about += f' {outcome.name!r} is left out. {error}'
                except (UserError, OSError) as error:
                    self._fail(outcome, error)
            worker.close()  # so that the timings have the machine to themselves
            for outcome in outcomes:
                try:
                    outcome.cost = {} if outcome.failure else self._cost(outcome.name, methods[outcome.name])
                except UserError as error:
                    self._fail(outcome, error)
            with tables.writing():
                self._report(out, outcomes, about)
        return outcomes

    def _conditions(self, data: Data) -> tuple[list[Condition], str]:
        split = 'test' if data.index.splits.get('test') else 'val'
        if not (records := data.index.splits.get(split)):
            raise UserError(f'{data.source.root} has no test or val images. Name some with --test-list.')
        if self.source.test_list and split != 'test':
            raise UserError(f'{self.source.test_list} names no usable image. Mend it.')
        conditions = [Condition(str(name), data, records, step) for name, step in self.suite.conditions.items()]
        about = f'Scored on the {split} split of {data.index.root.name}: {len(records)} images.'
        for path in self.also:
            setting = dict(
                root=path, classes=self.source.classes, skip_bad=self.source.skip_bad, sequences=data.source.sequences
            )
            other = read_data(DataSource.from_setting(setting), data.task)
            records = [record for some in other.index.splits.values() for record in some]
            if (name := other.index.root.name) in (each.name for each in conditions):
                raise UserError(f'Two columns would be called {name}. Rename {path}.')
            conditions.append(Condition(name, other, sorted(records, key=lambda record: record.image)))
            about += f' {name}: all {len(records)}.'
        if not conditions:
            raise UserError('The suite has no conditions. Leave that setting out, or name some.')
        return conditions, about

    def _save_inputs(self, folder: Path) -> None:
        for condition in self.conditions:
            depth = len(condition.data.index.root.parts)
            places = [Path(*record.image.parts[depth:]).with_suffix('.png') for record in condition.records]
            names = [glob.escape(place.as_posix()) for place in places]
            with OwnFiles('benchmark', folder / condition.name, names, '--out').writing():
                for record, place in track(list(zip(condition.records, places, strict=True)), 'Writing the inputs'):
                    write_image(folder / condition.name / place, condition.pictures(record)[0])
        say(f'The inputs are in {folder}')

    def _score(self, outcome: Outcome, trainer: Trainer) -> Method:
        """Fill in the scores, and give the first seed's method."""
        methods = {(method := trainer.method_of(outcome.name, seed)).digest(): method for seed in self.seeds}
        kinds = [bool(set(self.metrics) & kind) for kind in (BLIND, WITH_REFERENCE)] + [has_brisque()]
        for key, method in methods.items():
            has_outputs = any(stage.is_outputs for stage in method.stages)  # the first condition's lie apart
            files = {
                self.folder / 'scores' / f'{digest(key, c.digest, c.name, kinds, has_outputs and not place)}.json': c
                for place, c in enumerate(self.conditions)
            }
            if missing := {file: condition for file, condition in files.items() if not file.exists()}:
                say(f'Scoring {outcome.name}.')
                trainer.worker.run(score_method, method, missing, self.metrics, self.conditions[0].name)
            for file, condition in files.items():
                outcome.scores.setdefault(condition.name, []).append(json.loads(file.read_bytes()))
        return next(iter(methods.values()))

    def _cost(self, name: str, method: Method) -> dict[str, float]:
        if not method.stages or any(stage.is_outputs for stage in method.stages):
            return {}
        condition = self.conditions[0]
        file = self.folder / 'scores' / f'{digest(method.digest(), condition.digest, machine())}.json'
        if self.retime or not file.exists():
            say(f'Timing {name}.')
            with closing(Worker()) as fresh:
                write_json(file, fresh.run(measure_cost, method, condition.pictures(condition.records[0])[0]))
        return json.loads(file.read_bytes())

    @staticmethod
    def _fail(outcome: Outcome, error: Exception) -> None:
        outcome.failure, outcome.scores = str(error), {}
        say(f'{outcome.name} failed: {error}')

    def _report(self, out: Path, outcomes: list[Outcome], about: str) -> None:
        notes, names = [about], [condition.name for condition in self.conditions]
        if degraded := [each for each in self.conditions if each.degradation]:
            steps = ', '.join(dict.fromkeys(str((each.degradation or {}).get('type')) for each in degraded))
            which = ', '.join(dict.fromkeys(each.name.rstrip('0123456789').strip() for each in degraded))
            notes.append(f'Synthetic, on images degraded by {steps}: {which or "the columns without a name"}.')
        if self.suite.minutes:
            notes.append(f'Each trained row had {self.suite.minutes:g} minutes of training.')
        if len(self.seeds) > 1:
            notes.append(f'Trained rows give the mean and the sample deviation of {len(self.seeds)} seeds.')
        if {'precision', 'recall', 'F1', 'true_alarm_rate', 'false_alarm_rate'} & set(self.metrics):
            notes.append("Precision, recall and alarms are at each row's threshold with the best F1 on these images.")
        if 'BRISQUE' in self.metrics and not has_brisque():
            notes.append('For BRISQUE, run `pip install brisque`, which needs a C++ compiler.')
        table = lay_out(self.suite.title or self.suite.name, outcomes, names, self.metrics, notes)
        write_markdown(out / 'table.md', table)
        write_csv(out / 'table.csv', table)
        write_latex(out / 'table.tex', table)
        write_page(out / 'report.html', table, outcomes, names, self.metrics[0])
        print_table(table.header, table.text, '\n'.join(table.notes))
        say(f'The tables and report.html are in {out}')
