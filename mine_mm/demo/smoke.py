"""Labelled drawings of smoke in a dim roadway, as short sequences in which workers and their lamps move too."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from mine_mm.data.images import write_image
from mine_mm.data.labels.writers import write_classes, write_yolo
from mine_mm.data.records import Box
from mine_mm.data.video.frame_times import writing_times

from .roadway import HEIGHT, WIDTH, draw_lamp, draw_roadway, draw_worker

CLASSES = ('smoke',)
NUM_FRAMES = 6
SECONDS_APART = 0.5
VISIBLE = 0.12  # the opacity from which smoke is labelled


def plume(rng: np.random.Generator) -> Iterator[np.ndarray]:
    """The opacity, (H, W), of puffs that leave one point, drift with the air and spread."""
    source = rng.uniform((0.2, 0.5), (0.8, 0.9)) * (WIDTH, HEIGHT)
    drift, lifetime = rng.uniform((-12, -14), (12, -6)), rng.uniform(5, 10)
    births = np.arange(-lifetime, NUM_FRAMES, 0.4)
    speeds, weights = drift + rng.normal(0, 2.5, (len(births), 2)), rng.uniform(0.05, 0.45, len(births))
    for time in range(NUM_FRAMES):
        alive = (births <= time) & (births > time - lifetime)
        ages = (time - births[alive])[:, None]
        centres, radii = source + speeds[alive] * ages, 4 + 1.3 * ages
        across, down = (
            np.exp(-0.5 * ((np.arange(size) - centres[:, [axis]]) / radii) ** 2)
            for axis, size in enumerate((WIDTH, HEIGHT))
        )
        yield 1 - np.exp(-(down * weights[alive, None]).T @ across)


def draw_sequence(rng: np.random.Generator, *, with_smoke: bool) -> Iterator[tuple[np.ndarray, list[Box]]]:
    """Noisy BGR frames from a fixed camera, each with its boxes."""
    roadway, exposure, smoke_grey = draw_roadway(rng), rng.uniform(0.25, 0.6), rng.uniform(150, 210)
    walkers = [
        (rng.integers(2**31), rng.uniform(0.1, 0.9) * WIDTH, rng.uniform(-14, 14), rng.uniform(7, 13))
        for _ in range(rng.integers(0 if with_smoke else 1, 3))
    ]
    for time, opacity in enumerate(plume(rng)):
        image, boxes = roadway.copy(), []
        for seed, start, pace, unit in walkers:
            draw_worker(image, np.random.default_rng(seed), start + pace * time, HEIGHT * (0.55 + unit / 32), unit)
        if with_smoke:
            image = image + (smoke_grey - image) * opacity[..., None]
            x, y, width, height = cv2.boundingRect((opacity > VISIBLE).astype(np.uint8))
            boxes.append(Box('smoke', x, y, x + width, y + height))
        noise = 2 * rng.standard_normal(image.shape, np.float32)
        frame = (image * exposure * rng.uniform(0.97, 1.03) + noise).clip(0, 255).astype(np.uint8)
        for _, start, pace, unit in walkers[:1]:
            draw_lamp(
                frame, start + pace * time, HEIGHT * (0.55 + unit / 32) - 9.2 * unit, unit * rng.uniform(0.5, 0.8)
            )
        yield frame, boxes


def write_smoke_data(folder: Path, counts: dict[str, int], *, seed: int = 0) -> None:
    """Write `counts[split]` sequences in each split, with YOLO labels. Every fourth is clear, and has none."""
    rng = np.random.default_rng(seed)
    for split, count in counts.items():
        for number in range(count):
            (sequence := folder / split / f'camera_{number:03d}').mkdir(parents=True)
            with writing_times(sequence) as times:
                for time, (frame, boxes) in enumerate(draw_sequence(rng, with_smoke=number % 4 != 1)):
                    write_image(file := sequence / f'{sequence.name}_{time}.jpg', frame)
                    times.writerow([file.name, time * SECONDS_APART])
                    if boxes:
                        write_yolo(file.with_suffix('.txt'), file.name, (WIDTH, HEIGHT), boxes, CLASSES)
    write_classes(folder, CLASSES)
