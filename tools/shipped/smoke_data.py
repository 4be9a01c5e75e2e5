"""Write the fused training set of the shipped `smoke` model.

Its windows are real smoke, generated and filmed plumes pasted over smoke-free footage, photos and drawn rooms,
and those without them. Any may get passers-by, lamps, changes of exposure, shake and darkness.
No val image or clip is used.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from mine_mm.data.detection import read_detection_data
from mine_mm.data.images import read_image, write_image
from mine_mm.data.labels.writers import write_classes, write_yolo
from mine_mm.data.records import Box
from mine_mm.data.video.files import Video
from mine_mm.data.video.sequences import write_fusion_file
from mine_mm.imaging.draw import resize_within
from mine_mm.imaging.fusion import Fusion
from mine_mm.imaging.low_light import lamp_light
from mine_mm.imaging.plumes import GRID, plume

FUSION = Fusion('relative_motion', seconds=0.5, max_side=400)
COUNT, SAVED_SIDE = FUSION.num_frames, 256
CLEAR_CLIPS, PLUME_CLIP = ('clear-people-room', 'clear-cars'), 'smoke-on-black'

Frames = list[np.ndarray]


class Material:
    def __init__(self, cctv: Path, clips: Path, photos: Path) -> None:
        index = read_detection_data(cctv, classes=['smoke'], sequences=True)
        assert index.sequences
        windows = [(index.sequences.window(each.image, FUSION), each.boxes) for each in index.splits['train']]
        pictures = {file: resize_within(read_image(file), 400, 400) for files, _ in windows for file in files}
        self.smoky = [([pictures[file] for file in files], boxes) for files, boxes in windows if boxes]
        self.smoky_side = index.splits['train'][0].width
        self.clear = [[pictures[file] for file in files] for files, boxes in windows if not boxes]
        self.clips = [self._clip(clips / f'{name}.mp4') for name in CLEAR_CLIPS]
        self.mattes = [cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in self._clip(clips / f'{PLUME_CLIP}.mp4')]
        records = read_detection_data(photos, classes=['person']).splits['train']
        self.photos = [read_image(record.image) for record in records]
        self.people = [
            photo[int(box.y1) : int(box.y2), int(box.x1) : int(box.x2)]
            for photo, record in zip(self.photos, records, strict=True)
            for box in record.boxes
            if box.y2 - box.y1 > 60 and box.x2 - box.x1 > 20
        ]

    @staticmethod
    def _clip(file: Path) -> Frames:
        return [resize_within(frame.image, 400, 400) for frame in Video(file).frames(1 / 6)]


def _pick(rng: np.random.Generator, items: list) -> Any:
    return items[rng.integers(len(items))]


def _window_of(rng: np.random.Generator, clip: Frames) -> Frames:
    step = rng.integers(1, 7)
    return clip[rng.integers(len(clip) - COUNT * step) :: step][:COUNT]


def _over(frame: np.ndarray, layer: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    share = opacity.astype(np.float32)
    return cv2.blendLinear(frame, layer, 1 - share, share)


def _filmed_plume(rng: np.random.Generator, material: Material) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    height, width = material.mattes[0].shape
    warp = cv2.getRotationMatrix2D((width / 5, height / 2), rng.normal(0, 30), rng.uniform(0.2, 0.8))
    warp[:, 2] += rng.uniform(0.25, 0.75, 2) * GRID - (width / 5, height / 2)
    fade = np.outer(np.hanning(height) ** 0.5, np.minimum(np.arange(width) / 30, 1)) * rng.uniform(0.6, 2) / 255
    for matte in _window_of(rng, material.mattes):
        opacity = cv2.warpAffine((matte * fade).astype(np.float32), warp, (GRID, GRID)).clip(0, 0.95)
        yield opacity, opacity


def with_smoke(rng: np.random.Generator, material: Material, frames: Frames) -> tuple[Frames, list[Box]]:
    """A plume too faint to be seen is not pasted."""
    height, width = frames[0].shape[:2]
    side = max(height, width)

    def fitted(square: np.ndarray) -> np.ndarray:
        return cv2.resize(square, (side, side))[(side - height) // 2 :, (side - width) // 2 :][:height, :width]

    grey, relief = rng.uniform(140, 255) if rng.uniform() < 0.8 else rng.uniform(15, 140), rng.uniform(2, 22)
    moments = list(_filmed_plume(rng, material) if rng.uniform() < 0.25 else plume(rng, COUNT))
    smoky = []
    for frame, (opacity, shading) in zip(frames, moments, strict=True):
        layer = cv2.cvtColor(fitted((grey + relief * shading).clip(0, 255).astype(np.uint8)), cv2.COLOR_GRAY2BGR)
        smoky.append(_over(frame, layer, fitted(opacity)))
    inside = fitted(moments[COUNT // 2][0]) > 0.1
    if inside.mean() < 0.004 or cv2.absdiff(smoky[COUNT // 2], frames[COUNT // 2])[inside].mean() < 10:
        return frames, []
    x, y, width, height = cv2.boundingRect(inside.astype(np.uint8))
    return smoky, [Box('smoke', x, y, x + width, y + height)]


def with_passer_by(rng: np.random.Generator, material: Material, frames: Frames) -> Frames:
    """A person's photo or a plain coat, cut to a figure with swinging limbs. It may cast a shadow and carry a lamp."""
    size = np.array(frames[0].shape[1::-1])
    tall = int(size[1] * np.exp(rng.uniform(np.log(0.15), np.log(1.3))))
    wide = max(int(tall * rng.uniform(0.35, 0.8)), 4)
    skin = cv2.resize(_pick(rng, material.people), (wide, tall))
    skin = cv2.addWeighted(skin, share := float(rng.choice([1, 1, 1, 0.2])), skin, 0, (1 - share) * rng.uniform(0, 255))
    place, pace = rng.uniform(0.1, 0.9, 2) * size, rng.normal(0, (0.25, 0.05)) * tall * rng.choice([0.05, 0.3, 1])
    swing, shadow, has_lamp = rng.uniform(0.02, 0.15), rng.choice([0, 0.25, 0.45]), rng.uniform() < 0.2
    lean, result = rng.uniform(-1.5, 1.5), []
    for time, frame in enumerate(frames):
        figure = np.zeros((tall, wide), np.uint8)
        for *ends, thickness in (
            (0.5, 0.09, 0.5, 0.1, 0.3),
            (0.5, 0.3, 0.5, 0.5, 0.5),
            *((0.5 + side, 0.5, 0.5 + side + rng.normal(0, swing), 0.93, 0.24) for side in (-0.13, 0.13)),
            *((0.5 + side, 0.25, 0.5 + 1.3 * side + rng.normal(0, swing), 0.55, 0.15) for side in (-0.27, 0.27)),
        ):
            start, end = (np.reshape(ends, (2, 2)) * (wide, tall)).astype(int).tolist()
            cv2.line(figure, start, end, 255, max(int(thickness * wide), 1), cv2.LINE_AA)
        x, y = place + pace * (time - COUNT // 2) - (wide / 2, tall / 2)
        upright, fallen = (
            np.array([[1, 0, x], [0, 1, y]]),
            np.array([[1, lean, x - lean * tall], [0, 0.6, y + 0.4 * tall]]),
        )
        cover, shade = (
            cv2.warpAffine(figure, warp, size.tolist()).astype(np.float32) / 255 for warp in (upright, fallen)
        )
        frame = _over(frame, np.zeros_like(frame), shadow * cv2.blur(shade, (wide // 6 + 1,) * 2))
        frame = _over(frame, cv2.warpAffine(skin, upright, size.tolist()), cover)
        if has_lamp:
            head = np.array([x + wide / 2, y + tall / 12]) / size
            beam = lamp_light(frame.shape, tuple(head + rng.normal(0, 0.12, 2)), rng.uniform(0.08, 0.2), 0)
            glow = lamp_light(frame.shape, tuple(head), rng.uniform(0.01, 0.05), 0)
            frame = (frame * (1 + beam) + 400 * glow).clip(0, 255).astype(np.uint8)
        result.append(frame)
    return result


def plain_room(rng: np.random.Generator, material: Material) -> np.ndarray:
    """Bare walls, with a few things before them. A model that meets none takes any smooth surface for fog."""
    size = np.array([400, rng.choice([225, 300, 400])])
    room = np.full((size[1], size[0], 3), rng.uniform(60, 240), np.float32)
    for _ in range(rng.integers(1, 6)):
        x, y = np.sort(rng.uniform(-0.2, 1.2, (2, 2)) * size, axis=0).T
        corners = np.array([x[[0, 1, 1, 0]], y[[0, 0, 1, 1]]]).T + rng.normal(0, 8, (4, 2))
        cv2.fillPoly(room, [corners.astype(np.int32)], (rng.uniform(20, 240),) * 3)
    for _ in range(rng.integers(4)):
        extent = (size * rng.uniform(0.05, 0.45, 2)).astype(int)
        left, top = rng.integers(size - extent)
        room[top : top + extent[1], left : left + extent[0]] = cv2.resize(_pick(rng, material.people), extent.tolist())
    light = lamp_light(room.shape, tuple(rng.uniform(0, 1, 2)), rng.uniform(0.5, 1.5), rng.uniform(0.4, 1))
    return (cv2.GaussianBlur(room, (0, 0), 0.7) * light).astype(np.uint8)


def _unrest(rng: np.random.Generator, size: tuple[int, int]) -> Iterator[np.ndarray]:
    """What a video adds to a still scene, in grey levels: a codec's blotches, and the wavering of the light."""
    blotch, waver, block = rng.uniform(0, 1.3), rng.choice([0, 0.7, 2]), rng.integers(4, 16)
    smoothing = rng.choice([cv2.INTER_NEAREST, cv2.INTER_CUBIC])
    while True:
        fine = blotch * rng.standard_normal((size[1] // block, size[0] // block), np.float32)
        broad = cv2.resize(waver * rng.standard_normal(rng.integers(2, 6, 2)), size, interpolation=cv2.INTER_CUBIC)
        unrest = (cv2.resize(fine, size, interpolation=int(smoothing)) + broad).astype(np.float32)
        yield from [unrest[..., None]] * rng.integers(1, 4)  # a codec keeps its error until the next key frame


def through_camera(rng: np.random.Generator, frames: Frames) -> Frames:
    """With a gain that may swing, shake, noise, compression and a burnt-in clock."""
    gain, swing = np.exp(rng.uniform(-2.3, 0)) if rng.uniform() < 0.3 else 1, rng.choice([0, 0, 0.02, 0.12])
    shake, noise, quality = (
        rng.choice([0, 0, 0, 0.2, 0.6, 2.5]),
        rng.choice([0, 0.5, 1.5, 3]),
        int(rng.integers(60, 130)),
    )
    grain = rng.standard_normal((frames[0].shape[0] + 64, *frames[0].shape[1:]), np.float32)
    has_clock, size, result = rng.uniform() < 0.25, frames[0].shape[1::-1], []
    for time, (frame, unrest) in enumerate(zip(frames, _unrest(rng, size), strict=False)):
        warp = np.column_stack([np.eye(2), rng.normal(0, shake, 2)])
        frame = cv2.warpAffine(frame, warp, size, borderMode=cv2.BORDER_REPLICATE)
        added = noise * grain[13 * time :][: len(frame)] + unrest
        frame = cv2.addWeighted(frame, gain * np.exp(rng.normal(0, swing)), added, 1, 0, dtype=cv2.CV_8U)
        if has_clock:
            cv2.putText(frame, f'12:{quality // 3}:{time + quality // 4}', (8, 22), 0, 0.6, (255, 255, 255), 2)
        jpeg = cv2.imencode('.jpg', frame, [cv2.IMWRITE_JPEG_QUALITY, quality])[1] if quality < 100 else None
        result.append(frame if jpeg is None else np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR)))
    return result


def make_window(rng: np.random.Generator, material: Material) -> tuple[Frames, list[Box]]:
    kind = rng.choice(['smoky', 'clear', 'clip', 'photo', 'room'], p=[0.12, 0.06, 0.2, 0.37, 0.25])
    if kind == 'smoky':
        frames, boxes = _pick(rng, material.smoky)
        scale = frames[0].shape[1] / material.smoky_side
        return through_camera(rng, frames), [Box('smoke', *(scale * np.array(box[1:5]))) for box in boxes]
    if kind == 'photo':
        side = int(rng.integers(SAVED_SIDE, 400))
        frames = [resize_within(_pick(rng, material.photos), side, side)] * COUNT
    elif kind == 'room':
        frames = [plain_room(rng, material)] * COUNT
    else:
        frames = list(_pick(rng, material.clear)) if kind == 'clear' else _window_of(rng, _pick(rng, material.clips))
    for _ in range(rng.choice([0, 1, 1, 2, 3]) if kind in ('photo', 'room') else rng.uniform() < 0.2):
        frames = with_passer_by(rng, material, frames)
    frames, boxes = with_smoke(rng, material, frames) if rng.uniform() < 0.45 else (frames, [])
    is_as_filmed = kind in ('clear', 'clip') and rng.uniform() < 0.6
    return frames if is_as_filmed else through_camera(rng, frames), boxes


def main(material: Material, out: Path, count: int) -> None:
    rng = np.random.default_rng(0)
    for split, total in dict(train=count, val=max(count // 20, 1)).items():
        (folder := out / split).mkdir(parents=True)
        write_fusion_file(folder, FUSION)
        for number in range(total):
            frames, boxes = make_window(rng, material)
            write_image(
                file := folder / f'{number:05d}.png', resize_within(FUSION.fuse(frames), SAVED_SIDE, SAVED_SIDE)
            )
            write_yolo(file.with_suffix('.txt'), file.name, frames[0].shape[1::-1], boxes, ['smoke'])
    write_classes(out, ['smoke'])


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ('cctv', 'clips', 'photos', 'out'):
        parser.add_argument(name, type=Path)
    parser.add_argument('--count', type=int, default=4000)
    args = parser.parse_args()
    main(Material(args.cctv, args.clips, args.photos), args.out, args.count)
