"""What a user could assemble instead, on Ultralytics. It runs in the peer's environment, with all the cores."""

import itertools
import json
import os
import shutil
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from contender import repeat, tick
from torch import nn
from ultralytics import YOLO
from ultralytics.nn.tasks import DetectionModel
from ultralytics.utils import torch_utils

torch_utils.NUM_THREADS = int(os.environ['OMP_NUM_THREADS'])


def train(name: str, data: str) -> None:
    """The protocol's recipe: its defaults, with images cached and a step for each batch."""
    settings = dict(imgsz=320, batch=16, nbs=16, epochs=30, cache=True, pretrained=False, val=False, plots=False)
    model = YOLO(f'{name}.yaml')
    model.train(data=data, project=str(Path('runs').absolute()), name=name, exist_ok=True, **settings)
    shutil.copy(f'runs/{name}/weights/last.pt', f'{name}.pt')


def train_steps(name: str, data: str) -> None:
    """Its defaults at 640, with images cached and a step for each batch of 16."""
    model = YOLO(f'{name}.yaml')
    model.add_callback('on_train_batch_end', lambda _: tick())
    settings = dict(imgsz=640, batch=16, nbs=16, epochs=1000, cache=True, pretrained=False, val=False, plots=False)
    model.train(data=data, project=str(Path('runs').absolute()), name=f'{name}-steps', exist_ok=True, **settings)


def save_untrained(name: str, out: str, num_classes: int = 80) -> None:
    model = YOLO(f'{name}.yaml')
    model.model = DetectionModel(f'{name}.yaml', nc=num_classes, verbose=False)
    model.save(out)


def export(weights: str, backend: str, size: list[int], data: str | None, out: str) -> None:
    """Its own export for OpenVINO needs `torch.jit.trace`, which is gone, so that is made from its ONNX one."""
    file = YOLO(weights).export(format='onnx', imgsz=size)
    if backend == 'onnx':
        shutil.move(file, out)
        return
    import onnx
    import openvino

    graph = openvino.convert_model(file)
    if data:
        import nncf

        files = sorted(Path(data).with_name('images').glob('train/*'))[:64]
        batches = [cv2.dnn.blobFromImage(cv2.imread(each), 1 / 255, size[::-1], swapRB=True) for each in files]  # type: ignore[arg-type]
        head = len(YOLO(weights).model.model) - 1
        decoding = nncf.IgnoredScope(patterns=[rf'/model\.{head}/(Add|Sub|Mul|Div|Sigmoid|dfl).*'])
        graph = nncf.quantize(
            graph, nncf.Dataset(batches), preset=nncf.QuantizationPreset.MIXED, ignored_scope=decoding
        )
    openvino.save_model(graph, Path(out, 'model.xml'), compress_to_fp16=False)
    facts = {each.key: each.value for each in onnx.load(file).metadata_props}
    Path(out, 'metadata.yaml').write_text(json.dumps(facts), encoding='utf-8')


def _detector(model: str, size: int | list[int], **settings: Any) -> Callable[[np.ndarray], Any]:
    detector = YOLO(model, task='detect')
    return lambda picture: detector(picture, imgsz=size, verbose=False, **settings)[0].boxes.data.cpu()


def predict(model: str, size: int | list[int], files: list[str]) -> None:
    detect, pictures = _detector(model, size), itertools.cycle(map(cv2.imread, files))
    repeat(lambda: detect(next(pictures)))  # type: ignore[arg-type]


def predict_folder(model: str, folder: str, batch: int) -> None:
    detector = YOLO(model)
    repeat(lambda: [each.boxes.data.cpu() for each in detector(folder, stream=True, batch=batch, verbose=False)])


def write_detections(model: str, size: int, files: list[str]) -> None:
    """To `detections.json`: the model's classes, and for each file, rows of a box, its score and its label."""
    detect = _detector(model, size, conf=0.001)
    rows = [detect(cv2.imread(file)).tolist() for file in files]  # type: ignore[arg-type]
    classes = list(YOLO(model, task='detect').names.values())
    Path('detections.json').write_text(json.dumps([classes, rows]), encoding='utf-8')


class ZeroDCE(nn.Module):
    """As its paper describes it: seven convolutions at the picture's size, and eight passes of the curve."""

    def __init__(self) -> None:
        super().__init__()
        widths = [(3, 32), (32, 32), (32, 32), (32, 32), (64, 32), (64, 32), (64, 24)]
        self.layers = nn.ModuleList(nn.Conv2d(*pair, 3, padding=1) for pair in widths)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        maps = [image]
        for number, layer in enumerate(self.layers):
            x = layer(maps[-1] if number < 4 else torch.cat([maps[7 - number], maps[-1]], 1))
            maps.append(x.relu() if number < 6 else x.tanh())
        for strength in maps[-1].split(3, 1):
            image = image + strength * image * (1 - image)
        return image


@torch.no_grad()
def enhance_and_predict(model: str, size: list[int], file: str, precision: str | None) -> None:
    """Zero-DCE works at the detector's input size: on torch, or with a `precision` on OpenVINO."""
    detect, frame, enhancer = _detector(model, size), cv2.imread(file), ZeroDCE().eval()
    device = 'cuda' if torch.cuda.is_available() and not precision else 'cpu'
    enhancer.to(device)

    def prepared() -> np.ndarray:
        return cv2.dnn.blobFromImage(frame, 1 / 255, size[::-1], swapRB=True)  # type: ignore[arg-type]

    def enhance(batch: np.ndarray) -> np.ndarray:
        return compiled(batch)[0] if precision else enhancer(torch.from_numpy(batch).to(device)).cpu().numpy()

    if precision:
        import nncf
        import openvino

        torch.onnx.export(enhancer, (torch.from_numpy(prepared()),), 'zero-dce.onnx', dynamo=False)
        graph = openvino.convert_model('zero-dce.onnx')
        compiled = openvino.compile_model(
            nncf.quantize(graph, nncf.Dataset([prepared()])) if precision == 'int8' else graph, 'CPU'
        )
    repeat(lambda: detect(cv2.merge([cv2.convertScaleAbs(plane, alpha=255) for plane in enhance(prepared())[0, ::-1]])))


def _frames(video: str) -> Iterator[np.ndarray]:
    while capture := cv2.VideoCapture(video):
        while (frame := capture.read()[1]) is not None:
            yield frame


def find_smoke(model: str, video: str) -> None:
    """The paper's fusion in NumPy, then the detector."""
    detect, window = _detector(model, 640), deque(maxlen=5)  # type: ignore[var-annotated]
    for frame in _frames(video):
        window.append(frame.astype(np.int16))
        if len(window) == 5:
            total = window[2].copy()
            for earlier, later in itertools.combinations(window, 2):
                total += np.abs(later - earlier)
            detect(total.clip(0, 255).astype(np.uint8))
            tick()
