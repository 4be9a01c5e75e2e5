"""Write clips in which a generated lamp lights a video's first frame, for `watch_clips.py`."""

import argparse
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from mine_mm.data.video.files import Video, writing_video

RATE, SECONDS = 6, 15


def lit(scenes: Iterable[np.ndarray], rng: np.random.Generator, *, pulse: bool) -> Iterator[np.ndarray]:
    """A beam lights what it falls on, and in half of the clips adds some glare of its own."""
    ambient, gain, radius = rng.uniform(0.1, 0.6), rng.uniform(0.4, 1.2), rng.uniform(0.06, 0.2)
    period, glare, hardness = rng.uniform(2, 10), rng.choice([0, rng.uniform(20, 80)]), rng.choice([1, 1, 3])
    place = rng.uniform(0, 20) if pulse else 0
    for number, scene in zip(range(RATE * SECONDS), scenes, strict=False):
        height, width = scene.shape[:2]
        rows, columns = np.ogrid[:height, :width]
        angle = place + 2 * np.pi * number / RATE / period
        way, strength = (place, (1 + np.sin(angle)) / 2) if pulse else (angle, 1)
        x, y = width * (0.5 + 0.35 * np.sin(way)), height * (0.5 + 0.15 * np.sin(0.7 * way))
        away = ((columns - x) ** 2 + (rows - y) ** 2) / (2 * (radius * width) ** 2)
        beam = (strength * np.exp(-(away**hardness))).astype('f4')[..., None]
        noise = 2 * rng.standard_normal((height, width, 1), np.float32)
        yield (scene * (ambient + gain * beam) + glare * beam + noise).clip(0, 255).astype(np.uint8)


def scenes_of(video: Video, scene: str) -> Iterable[np.ndarray]:
    if scene == 'playing':
        return (frame.image for frame in video.frames(1 / RATE))
    first = next(video.frames()).image
    if scene == 'bare':
        first = cv2.resize(cv2.resize(first, (2, 2), interpolation=cv2.INTER_AREA), first.shape[1::-1])
    return itertools.repeat(first)


def main(videos: list[Path], out: Path, each: int, seed: int, scene: str, pulse: bool) -> None:
    out.mkdir(parents=True)
    rng = np.random.default_rng(seed)
    for video, take in itertools.product(videos, range(each)):
        with writing_video(out / f'{video.stem}-{take}.mp4', 1 / RATE) as add:
            for number, frame in enumerate(lit(scenes_of(Video(video), scene), rng, pulse=pulse)):
                add(frame, number / RATE)


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('videos', nargs='+', type=Path)
    parser.add_argument('--out', type=Path, required=True)
    parser.add_argument('--each', type=int, default=8, help='clips of each video')
    parser.add_argument('--seed', type=int, default=0)
    parser.add_argument(
        '--scene',
        choices=['still', 'bare', 'playing'],
        default='still',
        help="the first frame, a wall without texture in that frame's colours, or the video as it plays",
    )
    parser.add_argument('--pulse', action='store_true', help='the lamp stays in place, and brightens and fades')
    main(**vars(parser.parse_args()))
