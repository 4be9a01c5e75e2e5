"""Testing an exported folder with the loops and evaluators that test a checkpoint."""

import json
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config
from mmengine.model import BaseModel
from mmengine.registry import MODELS
from mmengine.structures import BaseDataElement, InstanceData, PixelData

from mine_mm.checkpoints.format import stamp, stamp_of
from mine_mm.config.step_settings import FUSION, setting_in
from mine_mm.config.toolboxes import TOOLBOXES
from mine_mm.config.walking import datasets_in, kind
from mine_mm.console import say
from mine_mm.errors import UserError
from mine_mm.runtime import Detections, ExportedModel, Segmentation
from mine_mm.runtime.description import Description

TRAINING_FILE = 'training.json'
SEEN = ('trained_on', 'picked_on')


def write_training_facts(checkpoint: dict, folder: Path) -> None:
    """What only a test needs: the fingerprints of the images seen, and what the masks' classes were called."""
    facts: dict[str, Any] = {key: stamp_of(checkpoint)[key].tolist() for key in SEEN if key in stamp_of(checkpoint)}
    facts['aliases'] = dict(checkpoint['meta'].get('dataset_meta', {}).get('aliases', ()))
    (folder / TRAINING_FILE).write_text(json.dumps(facts), encoding='utf-8')


def as_checkpoint(folder: Path) -> dict:
    """What a test reads from a checkpoint, but for the weights."""
    about = Description.read(folder)
    try:
        facts = json.loads((folder / TRAINING_FILE).read_bytes())
        aliases = dict(facts['aliases'])
        seen = {key: torch.tensor(facts[key], dtype=torch.int64).view(len(facts[key])) for key in SEEN if key in facts}
    except ValueError, LookupError, TypeError, RuntimeError:
        raise UserError(f'{folder / TRAINING_FILE} is damaged. Export the model again.') from None
    scope = next(scope for scope, toolbox in TOOLBOXES.items() if toolbox.task == about.task)
    config = dict(default_scope=scope, fusion=about.fusion and about.fusion.to_setting(), contact=about.contact)
    config.update(classical=about.classical, clahe=about.clahe)
    dataset_meta = dict(classes=about.classes, aliases=aliases, contact=about.contact)
    return dict(meta=dict(mine_mm=stamp(config=config, threshold=about.threshold, **seen), dataset_meta=dataset_meta))


def use_exported_model(config: Config, folder: Path, image_size: int | None) -> None:
    """Swap the model for the folder's, which does its own preprocessing, and drop the hooks that expect weights."""
    about = Description.read(folder)
    for key in ('classical', 'clahe'):
        if (named := setting_in(config, key)) != getattr(about, key):
            raise UserError(f'{folder} runs with {key} = {getattr(about, key)}, not {named}. Use its config.py.')
    if file := (config.model.get('enhancer') or {}).get('checkpoint'):
        say(f'{folder} runs as it is, with no enhancer from {file}.')
    config.update(dict(load_from=None, custom_hooks=[], data_preprocessor=None))
    config.model = dict(type='ExportedHost', folder=str(folder), image_size=image_size, _scope_='mmengine')
    for dataset in datasets_in(config, 'test'):
        *steps, pack = [step for step in dataset.pipeline if kind(step).startswith(('Load', 'Pack', FUSION))]
        dataset.pipeline = [*steps, {key: value for key, value in pack.items() if key != 'meta_keys'}]


@MODELS.register_module()
class ExportedHost(BaseModel):
    """Runs whole BGR images through `mine_mm.runtime`, and answers as the toolbox's model would."""

    def __init__(self, folder: str, image_size: int | None = None) -> None:
        super().__init__()
        self.exported = ExportedModel(folder, image_size=image_size, exact=True)
        self.anchor = torch.nn.Parameter(torch.zeros(()))  # several processes cannot wrap a model without weights

    def forward(self, inputs: list[torch.Tensor], data_samples: list[Any], mode: str = 'predict') -> list[Any]:
        for image, sample in zip(inputs, data_samples, strict=True):
            result: Any = self.exported(image.permute(1, 2, 0).cpu().numpy(), score_thr=0)
            sample.set_metainfo(dict(scale_factor=(1.0, 1.0), ori_shape=tuple(image.shape[1:])))
            if isinstance(result, Detections):
                for truth in (sample.gt_instances, sample.ignored_instances):  # as mmdet's data preprocessor does
                    truth.bboxes = getattr(truth.bboxes, 'tensor', truth.bboxes)
                found = dict(bboxes=result.boxes, scores=result.scores, labels=result.labels)
                sample.pred_instances = InstanceData(**{key: torch.from_numpy(value) for key, value in found.items()})
            elif isinstance(result, Segmentation):
                sample.pred_sem_seg = PixelData(data=torch.from_numpy(result.mask)[None])
            else:
                enhanced = torch.from_numpy(result.enhanced).permute(2, 0, 1).float()
                sample.set_data(dict(input=image, output=BaseDataElement(pred_img=enhanced)))
        return data_samples
