"""Time and peak memory of indexing generated data sets: python tools/speed/index_data.py [--counts 10000 100000].

Each set is read in a fresh process, just after it was written, so its files are usually in the page cache.
"""

import argparse
import json
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from mine_mm.data.detection import read_detection_data

WIDTH, HEIGHT, BOXES = 640, 480, 7
CLASSES = ('person', 'helmet', 'bolt')
FORMATS = ('yolo', 'voc', 'coco', 'labelme')


def write_data(root: Path, format: str, count: int) -> None:
    """Different JPEG files with `BOXES` boxes each, 1,000 to a folder under the same names, and no split."""
    rng = np.random.default_rng(0)
    (root / 'classes.txt').write_text('\n'.join(CLASSES))
    scene = cv2.resize(rng.integers(0, 60, (3, 4, 3), np.uint8), (WIDTH, HEIGHT))
    jpeg = cv2.imencode('.jpg', scene, [cv2.IMWRITE_JPEG_QUALITY, 50])[1].tobytes()
    coco: dict[str, list[Any]] = {'images': [], 'annotations': []}
    for number in range(count):
        name = f'camera{number // 1000}/{number % 1000:04}'
        image, label = root / 'images' / f'{name}.jpg', root / 'labels' / name
        for folder in (image.parent, label.parent):
            folder.mkdir(parents=True, exist_ok=True)
        comment = b'\xff\xfe\x00\x0a' + b'%08d' % number
        image.write_bytes(jpeg[:-2] + comment + jpeg[-2:])
        boxes = rng.integers([0, 0, 0, 8, 8], [len(CLASSES), 400, 240, 240, 240], (BOXES, 5)).tolist()
        if format == 'coco':
            coco['images'].append({'id': number, 'file_name': f'{name}.jpg', 'width': WIDTH, 'height': HEIGHT})
            coco['annotations'] += [{'image_id': number, 'category_id': box[0], 'bbox': box[1:]} for box in boxes]
        else:
            suffix, text = label_file(format, boxes)
            label.with_suffix(suffix).write_text(text)
    if format == 'coco':
        coco['categories'] = [{'id': number, 'name': name} for number, name in enumerate(CLASSES)]
        (root / 'labels.json').write_text(json.dumps(coco))


def label_file(format: str, boxes: list[list[int]]) -> tuple[str, str]:
    if format == 'yolo':
        return '.txt', ''.join(
            f'{kind} {(x + w / 2) / WIDTH:.6f} {(y + h / 2) / HEIGHT:.6f} {w / WIDTH:.6f} {h / HEIGHT:.6f}\n'
            for kind, x, y, w, h in boxes
        )
    if format == 'voc':
        objects = ''.join(
            f'<object><name>{CLASSES[kind]}</name><difficult>0</difficult><bndbox><xmin>{x}</xmin><ymin>{y}</ymin>'
            f'<xmax>{x + w}</xmax><ymax>{y + h}</ymax></bndbox></object>\n'
            for kind, x, y, w, h in boxes
        )
        return '.xml', f'<annotation>{objects}</annotation>'
    shapes = [
        {'label': CLASSES[kind], 'shape_type': 'rectangle', 'points': [[x, y], [x + w, y + h]]}
        for kind, x, y, w, h in boxes
    ]
    return '.json', json.dumps({'shapes': shapes})


def measure(root: Path, count: int) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of processor time, and the peak resident megabytes of this process."""
    start, start_busy = time.perf_counter(), time.process_time()
    index = read_detection_data(root)
    seconds, busy = time.perf_counter() - start, time.process_time() - start_busy
    boxes = sum(len(record.boxes) for records in index.splits.values() for record in records)
    if index.problems or boxes != count * BOXES:
        raise RuntimeError(f'Read {boxes} of {count * BOXES} boxes, with the problems {index.problems[:3]}')
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, busy, peak / (1 << 20 if sys.platform == 'darwin' else 1 << 10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--counts', type=int, nargs='+', default=[10_000, 100_000])
    parser.add_argument('--formats', nargs='+', choices=FORMATS, default=FORMATS)
    args = parser.parse_args()
    print('| format | images | seconds | processor seconds | ms an image | peak MB |\n|---|---|---|---|---|---|')
    for format in args.formats:
        for count in args.counts:
            # A child inherits its parent's peak memory, so writing has a process of its own too.
            with tempfile.TemporaryDirectory() as folder:
                in_fresh_process(write_data, Path(folder), format, count)
                seconds, busy, peak = in_fresh_process(measure, Path(folder), count)
            each = 1000 * seconds / count
            print(f'| {format} | {count:,} | {seconds:.1f} | {busy:.1f} | {each:.2f} | {peak:.0f} |', flush=True)


def in_fresh_process(function: Any, *arguments: object) -> Any:
    with ProcessPoolExecutor(1, get_context('spawn')) as pool:
        return pool.submit(function, *arguments).result()


if __name__ == '__main__':
    main()
