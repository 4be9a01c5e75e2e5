"""A training step with its loading, as `mine-mm train` takes it and as the toolbox's own config and runner do.

Both sides load in the training process, start from random weights, and get the same size and batch.
"""

import json
from pathlib import Path
from typing import Any

from contender import tick

import mine_mm.engine  # noqa: F401  (the stock side needs the bridged operators too)

# isort: split
from mmengine.config import Config
from mmengine.hooks import Hook
from mmengine.hub import get_config
from mmengine.registry import HOOKS
from mmengine.runner import Runner

from mine_mm.apis.training import train
from mine_mm.config.walking import set_num_classes
from mine_mm.data.detection import read_detection_data

SIZE, BATCH = 320, 4
SHARED: dict[str, Any] = {
    'train_dataloader.batch_size': BATCH,
    'train_dataloader.num_workers': 0,
    'train_dataloader.persistent_workers': False,
    'default_hooks.tick.type': 'TickHook',
}


@HOOKS.register_module()
class TickHook(Hook):
    def after_train_iter(self, *_: Any, **__: Any) -> None:
        tick()


def _from_scratch(is_segmentor: bool) -> dict[str, None]:
    return {'model.pretrained' if is_segmentor else 'model.backbone.init_cfg': None}


def ours(name: str, data: str, dtype: str | None) -> None:
    is_segmentor = name.startswith('deeplab')
    sizes = dict(image_size=2 * SIZE, crop_size=SIZE) if is_segmentor else dict(image_size=SIZE)
    train(name, SHARED | _from_scratch(is_segmentor) | sizes | {'data.root': data, 'optim_wrapper.dtype': dtype})


def _as_coco(config: Config, data: str) -> None:
    index = read_detection_data(Path(data))
    images, boxes = [], []  # type: ignore[var-annotated]
    for number, record in enumerate(index.splits['train']):
        images.append(dict(id=number, file_name=str(record.image), width=record.width, height=record.height))
        for label, x1, y1, x2, y2, *_ in record.boxes:
            box = dict(bbox=[x1, y1, x2 - x1, y2 - y1], area=(x2 - x1) * (y2 - y1))
            boxes.append(dict(box, id=len(boxes), image_id=number, category_id=index.classes.index(label)))
    categories = [dict(id=number, name=name) for number, name in enumerate(index.classes)]
    Path('coco.json').write_text(json.dumps(dict(images=images, annotations=boxes, categories=categories)), 'utf-8')
    dataset = config.train_dataloader.dataset
    dataset.update(data_root='', ann_file='coco.json', metainfo=dict(classes=index.classes))
    dataset.pipeline[2].update(scale=(SIZE, SIZE), keep_ratio=False)
    set_num_classes(config, len(index.classes))


def _as_masks(config: Config, data: str) -> None:
    classes = Path(data, 'classes.txt').read_text('utf-8').split()
    dataset = config.train_dataloader.dataset
    dataset.update(type='BaseSegDataset', data_root=data, img_suffix='.png', metainfo=dict(classes=classes))
    dataset.data_prefix = dict(img_path='images/train', seg_map_path='masks/train')
    dataset.pipeline[1].reduce_zero_label, dataset.pipeline[2].scale = False, (2 * SIZE, 2 * SIZE)
    dataset.pipeline[3].crop_size = config.model.data_preprocessor.size = (SIZE, SIZE)
    set_num_classes(config, len(classes))


def stock(name: str, data: str) -> None:
    config, is_segmentor = get_config(name), name.startswith('mmseg')
    (_as_masks if is_segmentor else _as_coco)(config, data)
    config.merge_from_dict(SHARED | _from_scratch(is_segmentor))
    config.update(work_dir='stock', val_cfg=None, val_dataloader=None, val_evaluator=None)
    Runner.from_cfg(config).train()
