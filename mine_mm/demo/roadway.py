"""Labelled drawings of a dark roadway, with workers, helmets, anchor bolts and lamps."""

from pathlib import Path

import cv2
import numpy as np

from mine_mm.data.images import write_image
from mine_mm.data.labels.writers import write_classes, write_yolo
from mine_mm.data.records import Box
from mine_mm.imaging.low_light import darken_by_exposure, lamp_light

CLASSES = ('worker', 'helmet', 'anchor bolt', 'lamp')
WIDTH, HEIGHT = 384, 288
SUITS = ((30, 110, 235), (170, 90, 40), (60, 70, 190), (90, 140, 70))  # BGR
HELMETS = ((30, 215, 245), (235, 235, 235), (45, 45, 225))
STEEL, REFLECTIVE, SKIN = (195, 190, 185), (215, 245, 235), (125, 160, 205)


def _pixel(x: float, y: float) -> tuple[int, int]:
    return round(x), round(y)


def _rock(rng: np.random.Generator) -> np.ndarray:
    """Noise at several scales, (H, W, 1), about 1."""
    grains = (rng.normal(0, 0.07, (HEIGHT // size, WIDTH // size)) for size in (48, 16, 6, 2))
    return (
        1
        + np.sum([cv2.resize(grain, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC) for grain in grains], 0)[..., None]
    )


def draw_roadway(rng: np.random.Generator) -> np.ndarray:
    """Steel arches that recede to a vanishing point, over a floor with rails."""
    far_x, far_y = WIDTH * rng.uniform(0.35, 0.65), HEIGHT * rng.uniform(0.42, 0.52)
    image = np.empty((HEIGHT, WIDTH, 3), np.uint8)
    rock = rng.uniform(95, 130) * rng.uniform(0.9, 1.1, 3)
    image[:] = rock
    for depth in range(12):
        radius, shade = 0.75 * WIDTH * 0.76**depth, 0.9**depth
        arch = _pixel(far_x, far_y + 0.3 * radius), _pixel(radius, 0.95 * radius), 0, 0, 360
        cv2.ellipse(image, *arch, (rock * shade).tolist(), -1)
        cv2.ellipse(image, *arch, (rock * shade * 0.6).tolist(), max(round(radius / 30), 1), cv2.LINE_AA)
    floor = np.array([(far_x, far_y), (far_x + WIDTH, HEIGHT), (far_x - WIDTH, HEIGHT)], np.int32)
    cv2.fillConvexPoly(image, floor, (rock * 0.7).tolist(), cv2.LINE_AA)
    for side in (-1, 1):
        cv2.line(image, _pixel(far_x, far_y), _pixel(far_x + side * 60, HEIGHT), (140, 140, 145), 2, cv2.LINE_AA)
    return (image * _rock(rng)).clip(0, 255).astype(np.uint8)


def draw_bolt(image: np.ndarray, x: float, y: float, size: float) -> Box:
    """A square bearing plate with a nut."""
    cv2.rectangle(image, _pixel(x - size, y - size), _pixel(x + size, y + size), STEEL, -1)
    cv2.rectangle(image, _pixel(x - size, y - size), _pixel(x + size, y + size), (55, 60, 70), 1)
    cv2.circle(image, _pixel(x, y), round(0.5 * size), (45, 55, 75), -1, cv2.LINE_AA)
    cv2.circle(image, _pixel(x, y), round(0.2 * size), STEEL, -1, cv2.LINE_AA)
    return Box('anchor bolt', x - size, y - size, x + size, y + size)


def draw_worker(image: np.ndarray, rng: np.random.Generator, x: float, feet: float, unit: float) -> list[Box]:
    """A figure ten units tall, most often in a helmet."""

    def at(across: float, up: float) -> tuple[int, int]:
        return _pixel(x + across * unit, feet - up * unit)

    suit = (np.array(SUITS[rng.integers(len(SUITS))]) * rng.uniform(0.75, 1.05)).tolist()
    reach = rng.uniform(1.6, 2.1)
    for side in (-1, 1):
        cv2.line(image, at(0.55 * side, 4), at(side * rng.uniform(0.6, 1.3), 0.5), suit, round(unit), cv2.LINE_AA)
        cv2.line(image, at(1.2 * side, 7), at(reach * side, rng.uniform(4, 5.5)), suit, round(0.7 * unit), cv2.LINE_AA)
    cv2.rectangle(image, at(-1.2, 7.4), at(1.2, 3.8), suit, -1)
    for up in (5, 6.2):
        cv2.line(image, at(-1.1, up), at(1.1, up), REFLECTIVE, max(round(0.25 * unit), 1))
    cv2.circle(image, at(0, 8.3), round(unit), SKIN, -1, cv2.LINE_AA)
    top, boxes = 9.3, []
    if rng.uniform() < 0.85:
        colour, top = HELMETS[rng.integers(len(HELMETS))], 10
        cv2.ellipse(image, at(0, 8.5), _pixel(1.15 * unit, 1.5 * unit), 0, 180, 360, colour, -1, cv2.LINE_AA)
        cv2.rectangle(image, at(-1.4, 8.6), at(1.4, 8.35), colour, -1)
        boxes.append(Box('helmet', *at(-1.4, 10), *at(1.4, 8.3)))
    return [Box('worker', *at(-reach - 0.35, top), *at(reach + 0.35, 0)), *boxes]


def draw_lamp(image: np.ndarray, x: float, y: float, size: float) -> Box:
    """A lit lamp with its glare, drawn on the darkened picture."""
    glare = 110 * lamp_light(image.shape, (x / WIDTH, y / HEIGHT), reach=1.5 * size / WIDTH, ambient=0)
    image[:] = (image + glare * (0.8, 0.95, 1)).clip(0, 255)
    cv2.ellipse(image, _pixel(x, y), _pixel(size, 0.6 * size), 0, 0, 360, (230, 250, 255), -1, cv2.LINE_AA)
    return Box('lamp', x - size, y - 0.6 * size, x + size, y + 0.6 * size)


def draw_scene(rng: np.random.Generator) -> tuple[np.ndarray, list[Box]]:
    """A dark BGR picture and its boxes. Objects stand in separate lanes, so that none hides another."""
    image, boxes = draw_roadway(rng), []
    for lane in rng.choice(7, rng.integers(1, 5), replace=False):
        x, y = (lane + rng.uniform(0.35, 0.65)) * WIDTH / 7, rng.uniform(0.22, 0.3) * HEIGHT
        boxes.append(draw_bolt(image, x, y, rng.uniform(10, 16)))
    for lane in rng.choice(4, rng.integers(0, 4), replace=False):
        x, unit = (lane + rng.uniform(0.42, 0.58)) * WIDTH / 4, rng.uniform(11, 16)
        boxes += draw_worker(image, rng, x, HEIGHT * rng.uniform(0.92, 0.99) - 3 * (16 - unit), unit)

    lanes = rng.choice(3, rng.integers(1, 3), replace=False)
    lamps = [((lane + rng.uniform(0.2, 0.8)) * WIDTH / 3, rng.uniform(0.05, 0.11) * HEIGHT) for lane in lanes]
    light = np.max([lamp_light(image.shape, (x / WIDTH, y / HEIGHT), 0.45, ambient=0.15) for x, y in lamps], axis=0)
    image = darken_by_exposure(image, rng, exposure=light * 2 ** -rng.uniform(3.5, 6), full_well=20000, read_noise=2)
    return image, boxes + [draw_lamp(image, x, y, rng.uniform(12, 18)) for x, y in lamps]


def write_roadway_data(folder: Path, counts: dict[str, int], *, seed: int = 0) -> None:
    """Write a YOLO data set with `counts[split]` scenes in each split."""
    rng = np.random.default_rng(seed)
    for split, count in counts.items():
        for kind in ('images', 'labels'):
            (folder / kind / split).mkdir(parents=True)
        for number in range(count):
            image, boxes = draw_scene(rng)
            write_image(folder / 'images' / split / f'{split}_{number:04d}.jpg', image)
            write_yolo(folder / 'labels' / split / f'{split}_{number:04d}.txt', '', (WIDTH, HEIGHT), boxes, CLASSES)
    write_classes(folder, CLASSES)
