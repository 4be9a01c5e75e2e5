"""Write clips in which a generated lamp sweeps over a video's first frame, for `watch_clips.py`. None has smoke."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mine_mm.data.video.files import Video, writing_video

RATE, SECONDS = 6, 15


def swept(scene: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """A beam lights what it falls on, and in half of the clips adds some glare of its own."""
    height, width = scene.shape[:2]
    ambient, gain, radius = rng.uniform(0.1, 0.6), rng.uniform(0.4, 1.2), rng.uniform(0.06, 0.2) * width
    period, glare, hardness = rng.uniform(2, 10), rng.choice([0, rng.uniform(20, 80)]), rng.choice([1, 1, 3])
    rows, columns = np.ogrid[:height, :width]
    for number in range(RATE * SECONDS):
        angle = 2 * np.pi * number / RATE / period
        x, y = width * (0.5 + 0.35 * np.sin(angle)), height * (0.5 + 0.15 * np.sin(0.7 * angle))
        beam = np.exp(-((((columns - x) ** 2 + (rows - y) ** 2) / (2 * radius**2)) ** hardness)).astype('f4')[..., None]
        noise = 2 * rng.standard_normal((height, width, 1), np.float32)
        yield (scene * (ambient + gain * beam) + glare * beam + noise).clip(0, 255).astype(np.uint8)


def main(videos: list[Path], out: Path, each: int, seed: int) -> None:
    out.mkdir(parents=True)
    rng = np.random.default_rng(seed)
    for video in videos:
        scene = next(Video(video).frames()).image
        for take in range(each):
            with writing_video(out / f'{video.stem}-{take}.mp4', 1 / RATE) as add:
                for number, frame in enumerate(swept(scene, rng)):
                    add(frame, number / RATE)


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('videos', nargs='+', type=Path)
    parser.add_argument('--out', type=Path, required=True)
    parser.add_argument('--each', type=int, default=8, help='clips of each video')
    parser.add_argument('--seed', type=int, default=0)
    main(**vars(parser.parse_args()))
