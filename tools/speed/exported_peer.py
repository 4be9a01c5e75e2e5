"""The peer of `exported.py`, in an environment of its own: Zero-DCE, then Ultralytics' YOLOv8s, on OpenVINO.

It takes a folder with `zero-dce.onnx`, `frame.png` and `data/data.yaml`. For each line on its input, which names a
precision, it answers with the seconds that one frame took.
"""

import contextlib
import os
import sys
import time
from collections.abc import Callable
from typing import Any

os.environ['YOLO_OFFLINE'] = '1'
sys.modules['openvino_telemetry'] = None  # type: ignore[assignment]

import cv2
import nncf
import numpy as np
import openvino
from ultralytics import YOLO

WIDTH, HEIGHT = 640, 384


def prepare(frame: np.ndarray) -> np.ndarray:
    return cv2.dnn.blobFromImage(frame, 1 / 255, (WIDTH, HEIGHT), swapRB=True)


def pipeline(frame: np.ndarray, *, int8: bool) -> Callable[[], Any]:
    """Without INT8, both graphs run at OpenVINO's default precision, which is bfloat16 where the processor has it."""
    graph = openvino.Core().read_model('zero-dce.onnx')
    enhancer = openvino.compile_model(nncf.quantize(graph, nncf.Dataset([prepare(frame)])) if int8 else graph, 'CPU')
    options = dict(int8=True, data='data/data.yaml', fraction=0.1) if int8 else {}
    folder = YOLO('yolov8s.yaml').export(format='openvino', imgsz=(HEIGHT, WIDTH), **options)
    detector = YOLO(folder, task='detect')

    def run() -> Any:
        enhanced = cv2.merge([cv2.convertScaleAbs(plane, alpha=255) for plane in enhancer(prepare(frame))[0][0, ::-1]])
        return detector(enhanced, imgsz=(HEIGHT, WIDTH), verbose=False)

    run()
    return run


if __name__ == '__main__':
    os.chdir(sys.argv[1])
    answers = os.fdopen(os.dup(1), 'w', buffering=1)
    os.dup2(2, 1)  # the libraries' own printing
    picture = cv2.imread('frame.png')
    assert picture is not None
    with contextlib.redirect_stdout(sys.stderr):
        pipelines = {'float': pipeline(picture, int8=False), 'int8': pipeline(picture, int8=True)}
    print('ready', file=answers)
    for line in sys.stdin:
        start = time.perf_counter()
        pipelines[line.strip()]()
        print(time.perf_counter() - start, file=answers)
