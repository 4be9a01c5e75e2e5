"""Our side of each comparison, through the interfaces that users call."""

import itertools
import json
from pathlib import Path
from typing import Any

from contender import repeat, tick

from mine_mm.apis import Inferencer
from mine_mm.cli.main import main
from mine_mm.data.images import read_image


def command(*words: str) -> None:
    if code := main(words):
        raise SystemExit(code)


def train_steps(*words: str) -> None:
    from mmengine.hooks import Hook
    from mmengine.registry import HOOKS

    HOOKS.register_module('TickHook', module=type('TickHook', (Hook,), dict(after_train_iter=lambda *_, **__: tick())))
    command('train', *words, '--cfg-options', 'default_hooks.tick.type=TickHook')


def save_untrained(name: str, overrides: dict[str, Any], out: str, num_classes: int = 80) -> None:
    """By default with COCO's number of classes, as an untrained peer has."""
    from timing import build_model

    from mine_mm.checkpoints.format import stamp, write_checkpoint
    from mine_mm.config.components import resolve_components
    from mine_mm.config.loading import load_config

    resolve_components(config := load_config(name, overrides))
    overrides = overrides | {'model.bbox_head.num_classes': num_classes}
    meta = dict(dataset_meta=dict(classes=list(map(str, range(num_classes)))), mine_mm=stamp(config=config.to_dict()))
    write_checkpoint(dict(state_dict=build_model(name, overrides).state_dict(), meta=meta), out)


def predict(model: str, files: list[str]) -> None:
    inferencer, pictures = Inferencer(model, score_thr=0.25), itertools.cycle(map(read_image, files))
    repeat(lambda: inferencer(next(pictures)))


def predict_folder(model: str, folder: str) -> None:
    inferencer = Inferencer(model, score_thr=0.25)
    repeat(lambda: sum(1 for _ in inferencer.stream(folder)))


def write_detections(model: str, files: list[str], exact: bool = False) -> None:
    """As the peers' function of this name."""
    results: list[Any] = list(Inferencer(model, score_thr=0.001, exact=exact).stream(files))
    rows = [
        [[*box, score, int(label)] for (_, score, box), label in zip(found, found.labels, strict=True)]
        for found in results
    ]
    Path('detections.json').write_text(json.dumps([results[0].classes, rows]), encoding='utf-8')


def stream(model: str, inputs: str) -> int:
    return sum(1 for _ in Inferencer(model).stream(inputs))


def find_smoke(model: str, video: str) -> None:
    inferencer = Inferencer(model)
    while True:
        for _ in inferencer.stream(video):
            tick()
