"""Fusing a 1080p stream beside the equations in plain NumPy, and both YOLOv8m-HPC heads beside YOLOv8m at 640x640."""

import argparse
import itertools
from collections import deque
from functools import partial

import numpy as np
import torch
from timing import build_model, compare_times

from mine_mm.engine.runner.processes import keep_freed_memory
from mine_mm.imaging.fusion import Fusion

NUM_FRAMES = 60


def fuse_plainly(frames: list[np.ndarray]) -> None:
    for position in range(len(frames)):
        window = [frames[i].astype(np.int16) for i in Fusion().window_of(position, range(len(frames)), 1)]
        total = window[2].copy()
        for earlier, later in itertools.combinations(window, 2):
            total += np.abs(later - earlier)
        total.clip(0, 255).astype(np.uint8)


def fuse(fusion: Fusion, frames: list[np.ndarray]) -> None:
    deque(fusion.stream(frames), maxlen=0)


@torch.no_grad()
def main(rounds: int) -> None:
    frames = list(np.random.default_rng(0).integers(0, 256, (NUM_FRAMES, 1080, 1920, 3), np.uint8))
    fusions = {
        "The paper's fusion": Fusion(),
        'With a noise floor': Fusion(noise_floor=5),
        'Relative motion': Fusion('relative_motion'),
    }
    jobs = {name: partial(fuse, fusion, frames) for name, fusion in fusions.items()}
    compare_times({'Plain NumPy, int16': partial(fuse_plainly, frames), **jobs}, max(rounds // 5, 1), items=NUM_FRAMES)

    keep_freed_memory()
    image = torch.rand(1, 3, 640, 640)
    models = {
        name: build_model(f'{name}_m_200e_entropy-fusion', {'model.bbox_head.num_classes': 1})
        for name in ('yolov8', 'yolov8-hpc', 'yolov8-hpc-slim')
    }
    compare_times({f'{name}, m': partial(model, image) for name, model in models.items()}, rounds)


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--rounds', type=int, default=15)
    main(parser.parse_args().rounds)
