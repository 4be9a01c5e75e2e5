"""Export: what `tools/deploy.py` and `mine-mm export` do."""

import copy
import dataclasses
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
from mmengine.config import Config

from mine_mm.apis import testing
from mine_mm.apis.checkpoint_model import CheckpointModel
from mine_mm.apis.export_testing import write_training_facts
from mine_mm.apis.fast_models import is_yolov8
from mine_mm.apis.shapes import fix_shape, has_one_shape, preprocessing_of
from mine_mm.compat import config_root
from mine_mm.config.data_source import DataSource, read_source
from mine_mm.console import console, say, track
from mine_mm.data.images import read_image
from mine_mm.data.index import DataIndex
from mine_mm.data.summary import read_any_data
from mine_mm.errors import UserError
from mine_mm.runtime import ExportedModel
from mine_mm.runtime.description import Description

from .checking import check_export, checked_pictures, traced_picture
from .graphs import ONNX_FILE, convert, require_backend, write_configs, write_onnx
from .quantising import quantise, sample_pictures

REPORTED = ('mAP50', 'mAP50-95', 'mIoU')


def export(
    model: CheckpointModel,
    out: Path,
    backend: str,
    *,
    dynamic: bool = False,
    shape: tuple[int, int] | None = None,
    int8: Mapping[str, Any] | None = None,
    samples: Sequence[Path] = (),
) -> None:
    """Write a folder that has passed its check, or nothing. `int8` is a `data` setting to calibrate and score on.

    The graph has one input shape if `shape` or the test pipeline fixes one, unless `dynamic`.
    """
    require_backend(backend)
    task, fusion = model.description.task, model.description.fusion
    if int8 and task == 'enhancement':
        raise UserError('--int8 is for a detector or a segmentor. Leave it out.')
    index = _read_data(int8, model.description) if int8 else None
    about = described(model, backend, dynamic=dynamic, shape=shape)
    preprocessing, dynamic, deploy = about.preprocessing, about.dynamic, deploy_config(about)
    assert preprocessing
    inputs = preprocessing(traced_picture())[0]
    pictures = [
        *checked_pictures(fusion),
        *map(read_image, samples),
        *(sample_pictures(index, fusion, 4) if index else ()),
    ]
    if task == 'enhancement' and shape:
        pictures = [cv2.resize(picture, shape) for picture in pictures]

    with _whole_or_nothing(out) as folder:
        size = 'dynamic' if dynamic else f'{inputs.shape[3]}x{inputs.shape[2]}'
        say(f'Exporting for {backend}, with a {size} input.')
        write_onnx(model, deploy, folder, inputs)
        about.write(folder)
        write_training_facts(model.checkpoint, folder)
        write_configs(model, deploy, folder)
        convert(backend, folder)
        exported = ExportedModel(folder, exact=True)
        say(f'Checked: {check_export(model, exported, pictures)}.')
        if dynamic and preprocessing.canvas:  # or the graph would have met only the traced shape
            steps, side = copy.deepcopy(model.steps), max(preprocessing.canvas)
            exported.preprocessing = preprocessing.at_size(2 * side)
            model.use_steps(model.steps, 2 * side)
            check_export(model, exported, pictures[:2])
            model.use_steps(steps)
        if int8 and index:
            _quantise_and_report(folder, about, index, int8)
        if backend != 'onnxruntime':
            (folder / ONNX_FILE).unlink()
    say(f'Wrote {out}')


def described(
    model: CheckpointModel, backend: str, *, dynamic: bool, shape: tuple[int, int] | None = None
) -> Description:
    """Of the model's export. A `shape` is set on the model too."""
    if shape:
        fix_shape(model, shape)
    preprocessing = preprocessing_of(model, shape)
    return dataclasses.replace(
        model.description,
        preprocessing=preprocessing,
        backend=backend,
        precision='fp32',
        dynamic=dynamic or not has_one_shape(preprocessing),
        # Other detectors may place boxes in mid-graph.
        allows_bfloat16=model.description.task == 'segmentation' or is_yolov8(model),
    )


def deploy_config(about: Description) -> Config:
    name = f'{about.task}_{about.backend}_{"dynamic" if about.dynamic else "static"}.py'
    return Config.fromfile(config_root() / 'deploy' / name)


def _read_data(setting: Mapping[str, Any], about: Description) -> DataIndex:
    source = DataSource.from_setting({**setting, 'sequences': bool(about.fusion)})
    if not (index := read_source(read_any_data, source)).splits:
        raise UserError(f'{source.root} has no usable image to calibrate on. See `mine-mm check`.')
    return index


def _quantise_and_report(folder: Path, about: Description, index: DataIndex, data: Mapping[str, Any]) -> None:
    def score() -> dict[str, float]:
        if not index.classes:
            return {}
        overrides = {f'data.{key}': value for key, value in data.items()} | dict(degradation=None)
        with tempfile.TemporaryDirectory() as scratch, console.capture():
            return testing.test(str(folder / 'config.py'), folder, overrides, work_dir=Path(scratch))

    scores = []
    for precision in track(('fp32', 'int8'), 'Calibrating and scoring'):
        if precision == 'int8':
            quantise(folder / ONNX_FILE, about, index)
            convert(str(about.backend), folder)
            dataclasses.replace(about, precision=precision).write(folder)
            ExportedModel(folder)(traced_picture())  # without labels, nothing else would open it
        scores.append(score())
    before, after = scores
    changes = [f'{name} {before[name]:.4g} before, {after[name]:.4g} after' for name in REPORTED if name in before]
    say(f'INT8: {"; ".join(changes) or "the data has no labels, so its accuracy was not measured"}.')


@contextmanager
def _whole_or_nothing(out: Path) -> Iterator[Path]:
    if out.is_file() or (out.is_dir() and any(out.iterdir())):
        raise UserError(f'{out} is not empty. Name a new folder with --out.')
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix='.mine-mm-export-', dir=out.parent) as scratch:
        (folder := Path(scratch, 'model')).mkdir()
        yield folder
        if out.exists():
            out.rmdir()
        shutil.move(folder, out)
