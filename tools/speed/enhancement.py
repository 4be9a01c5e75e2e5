"""What an enhancer costs beside YOLOv8s at 640x640, and what estimating its map at reduced size changes."""

import argparse
from pathlib import Path
from typing import Any

import cv2
import torch
from timing import build_model, compare_times

from mine_mm.data.images import IMAGE_SUFFIXES, read_image
from mine_mm.engine.runner.processes import keep_freed_memory

SIZE = 640


def build_pipeline(checkpoint: Path) -> Any:
    overrides = {'model.enhancer.checkpoint': str(checkpoint), 'model.enhancer.map_stride': 8}
    model = build_model('lienet_yolov8_s_300e', overrides)
    model.load_enhancer()
    return model.to(memory_format=torch.channels_last)


def at_full_size(enhancer: Any, image: torch.Tensor) -> torch.Tensor:
    reduced, enhancer.map_stride = enhancer.map_stride, 1
    enhanced = enhancer(image)
    enhancer.map_stride = reduced
    return enhanced


@torch.no_grad()
def main(checkpoint: Path, folder: Path, count: int, rounds: int) -> None:
    keep_freed_memory()
    model = build_pipeline(checkpoint)
    files = sorted(file for file in folder.iterdir() if file.suffix.lower() in IMAGE_SUFFIXES)[:count]
    pictures = [cv2.resize(read_image(file), (SIZE, SIZE))[..., ::-1].copy() for file in files]
    images = [torch.from_numpy(picture).permute(2, 0, 1)[None].contiguous() / 255 for picture in pictures]

    errors = torch.stack([(model.enhancer(x) - at_full_size(model.enhancer, x)).square().mean() for x in images])
    ratios = -10 * errors.log10()
    spread = torch.stack([model.enhancer.estimate_map(x).std() for x in images]).mean()
    print(f'PSNR against full size, {len(images)} images: mean {ratios.mean():.1f} dB, least {ratios.min():.1f} dB')
    print(f"The map's standard deviation within an image: {spread:.3f}")
    image = images[0]
    jobs = {
        'YOLOv8s, fp32': lambda: model.bbox_head(model.neck(model.backbone(image))),
        'LIENet, map at 1/8': lambda: model.enhancer(image),
        'The same, with padding handled': lambda: model.enhance(image),
        'LIENet, full size': lambda: at_full_size(model.enhancer, image),
    }
    compare_times(jobs, rounds)


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('checkpoint', type=Path, help="LIENet's weights")
    parser.add_argument('images', type=Path, help='a folder of dark images')
    parser.add_argument('--count', type=int, default=20, help='images to compare')
    parser.add_argument('--rounds', type=int, default=15)
    args = parser.parse_args()
    main(args.checkpoint, args.images, args.count, args.rounds)
