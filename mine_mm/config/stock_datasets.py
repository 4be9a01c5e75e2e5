"""Filling in what a toolbox's own data set, such as `CocoDataset`, leaves open."""

import json
from typing import Any

from mmengine.config import Config

from mine_mm.errors import UserError

from .toolboxes import is_ours
from .walking import LOOPS, datasets_in, kind, place_of, set_num_classes

MOSAICS = ('MosaicAffine', 'ObjectMosaic')


def _labelled_classes(dataset: Any) -> tuple[str, ...]:
    """A `CocoDataset` would look for COCO's own, and come out empty."""
    if kind(dataset) != 'CocoDataset':
        return ()
    file = place_of(dataset)
    try:
        return tuple(each['name'] for each in json.loads(file.read_bytes())['categories'])
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise UserError(
            f'{file} is not a COCO file that opens: {error!r}. Mend ann_file, or add --data PATH.'
        ) from None


def fit_stock_datasets(config: Config, learnt: tuple[str, ...] = ()) -> None:
    """Give each its classes, and the model their number. They are matched by position, so must be those `learnt`."""
    named = (config.get('data') or {}).get('classes') or (config.get('metainfo') or {}).get('classes')
    datasets = [dataset for loop in LOOPS for dataset in datasets_in(config, loop) if not is_ours(dataset)]
    stated = (own for dataset in datasets if (own := (dataset.get('metainfo') or {}).get('classes')))
    classes = tuple(next(stated, ()) or named or learnt or (_labelled_classes(datasets[0]) if datasets else ()))
    if not (datasets and classes):
        return
    if (wanted := learnt or tuple((config.get('data') or {}).get('classes') or ())) and classes != wanted:
        source = 'The checkpoint learnt' if learnt else 'The classes named are'
        raise UserError(f'{source} {list(wanted)}, and metainfo has {list(classes)}. Make them agree.')
    config.metainfo = dict(config.get('metainfo') or {}, classes=classes)
    set_num_classes(config, len(classes))
    for dataset in datasets:
        dataset.metainfo = {'classes': classes, **(dataset.get('metainfo') or {})}
        steps = dataset.get('pipeline') or []
        for place in [place for place, step in enumerate(steps) if kind(step) in MOSAICS][:1]:
            inner = dict(dataset, pipeline=steps[:place])  # only mmdet's wrapper hands a step other samples
            dataset.clear()
            dataset.update(type='MultiImageMixDataset', dataset=inner, pipeline=steps[place:])
