"""`mine-mm cam`."""

import argparse
import re
from pathlib import Path
from typing import Any, NoReturn

from mine_mm.errors import UserError

from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        'model', type=options.checkpoint, metavar='MODEL', help='a checkpoint, or a name such as workers'
    )
    parser.add_argument('inputs', nargs='+', type=Path, metavar='INPUT', help='images, videos, or folders of them')
    parser.add_argument('--out', type=Path, required=True, metavar='DIR', help='a new folder')
    parser.add_argument('--classes', nargs='+', metavar='NAME', help='by default, each class that is found')
    parser.add_argument('--layer', metavar='NAME', help='such as backbone.sppf (default: the maps that the head gets)')
    parser.add_argument('--score-thr', type=float, metavar='S', help='the cut for detections (default: from training)')
    options.add_model_options(parser)


def _refuse(problem: Any) -> NoReturn:
    raise UserError(str(problem))


def run(args: argparse.Namespace) -> int:
    options.check_paths(args.config, data=args.inputs, models=[args.model, args.enhancer])

    import cv2

    from mine_mm.apis import Inferencer
    from mine_mm.apis.checkpoint_model import CheckpointModel
    from mine_mm.apis.grad_cam import grad_cam
    from mine_mm.apis.inputs import expand, pictures_of
    from mine_mm.data.images import write_image
    from mine_mm.data.output_folders import new_folder

    from .bars import counting

    settings = {key: getattr(args, key) for key in ('score_thr', 'image_size', 'config', 'enhancer')}
    model = Inferencer(args.model, exact=True, **settings).model
    if not isinstance(model, CheckpointModel) or not (classes := model.description.classes):
        raise UserError(f'Grad-CAM needs the checkpoint of a detector or a segmentor, and {args.model} is not one.')
    for name in set(args.classes or ()) - set(classes):
        raise UserError(f'{args.model} has no class {name}. Name some of {", ".join(classes)}.')
    cut = (model.description.threshold or 0) if args.score_thr is None else args.score_thr

    files, count = list(expand(args.inputs, _refuse)), 0
    with new_folder(args.out, args.inputs[0]), counting('Drawing') as (_, tick):
        for number, picture in enumerate(pictures_of(files, model.description.fusion, _refuse)):
            for label, name in enumerate(classes):
                if name not in (args.classes or classes):
                    continue
                if (heat := grad_cam(model, picture.seen, label, score_thr=cut, layer=args.layer)) is not None:
                    colours = cv2.applyColorMap((heat * 255).astype('uint8'), cv2.COLORMAP_JET)
                    folder = args.out / f'{label}_{re.sub(r"\W", "-", name)[:60]}'
                    file = folder / f'{number:04}_{Path(picture.source or "").stem[:60]}.jpg'
                    write_image(file, cv2.addWeighted(picture.image, 0.5, colours, 0.5, 0))
                    count += 1
            tick(None)
    print(
        f'Wrote {count:,} picture(s) to {args.out}' if count else 'Nothing was found to draw. Try a lower --score-thr.'
    )
    return 0
