"""How a user's data goes into each toolbox's config. It names components and imports none."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from mmengine.config import Config

from mine_mm.data.detection import read_detection_data
from mine_mm.data.index import DataIndex
from mine_mm.data.pairs import read_image_data
from mine_mm.data.segmentation import read_segmentation_data
from mine_mm.errors import UserError
from mine_mm.imaging.draw import class_colour

from .walking import LOOPS, datasets_in, dicts_in, kind

NEED_REFERENCES = ('ReferenceEnhancer', 'MatchedExposureEnhancer')


def is_ours(dataset: Any) -> bool:
    """Whether a data set's setting is for one that reads what `--data` names."""
    return any(kind(dataset) == toolbox.dataset for toolbox in TOOLBOXES.values())


def _finish_detection(config: Config, index: DataIndex, split: str, loop: str) -> None:
    """Without a file of its own, `CocoMetric` takes the true boxes from each sample's `instances`."""
    if 'CocoMetric' in map(kind, dicts_in(config.get(f'{loop}_evaluator'))):
        for step in dicts_in([config[f'{loop}_dataloader'], config.get('tta_pipeline')]):
            if kind(step) == 'PackDetInputs':
                named = step.get('meta_keys', ('img_id', 'img_path', 'ori_shape', 'img_shape', 'scale_factor'))
                step['meta_keys'] = tuple(dict.fromkeys([*named, 'instances']))


def loading_references(pipeline: Sequence[dict]) -> list[dict]:
    """An enhancer's test pipeline, with the step that it lost if it was resolved for images without references."""
    if pipeline[0].get('key') != 'img' or any(step.get('key') == 'gt' for step in pipeline):
        return list(pipeline)
    return [*pipeline[:-1], dict(pipeline[0], key='gt'), pipeline[-1]]


def _finish_enhancement(config: Config, index: DataIndex, split: str, loop: str) -> None:
    has_references = all(record.reference for record in index.splits[split])
    if not (has_references or config.get('degradation')) and config.model.type in NEED_REFERENCES and loop != 'test':
        raise UserError(
            f'{config.filename} learns from references, and {index.root} has no pairs. Name a folder of pairs, or make '
            'them from clean images with --cfg-options degradation.type=DustMistSynthesis.'
        )
    if loop == 'train':
        return
    # mmagic's loops take only its own evaluator, and its timer and log processor only those loops.
    if kind(next(dicts_in(config.get(f'{loop}_evaluator')))) != 'Evaluator':
        config[f'{loop}_cfg'] = dict(type=f'{loop.title()}Loop')
        config.default_hooks['timer'] = dict(type='mmengine.IterTimerHook')
        config.setdefault('log_processor', {})['type'] = 'mmengine.LogProcessor'
    for dataset in datasets_in(config, loop):
        without = [step for step in dataset.pipeline if step.get('key') != 'gt']
        dataset.pipeline = loading_references(dataset.pipeline) if has_references else without


def _finish_segmentation(config: Config, index: DataIndex, split: str, loop: str) -> None:
    classes = config.metainfo.classes
    objects = [name for name in classes if name != 'background']
    contact = tuple(map(str, config.get('contact') or (objects if len(objects) == 2 else ())))
    if contact and (len(set(contact)) != 2 or not set(contact) <= set(classes)):
        raise UserError(f'The setting contact is {list(contact)}. Name two of the classes {list(classes)}.')
    assert index.legend
    palette = [list(class_colour(label)[::-1]) for label in range(len(classes))]
    config.metainfo.update(palette=palette, contact=contact, aliases=list(index.legend.aliases.items()))
    for part in dicts_in(loader := config[f'{loop}_dataloader']):
        if 'metainfo' in part:
            part['metainfo'] = config.metainfo
    if loop == 'train':  # a last batch of one would stop the batch norm behind a pooled map
        from mmengine.dist import get_world_size  # torch, which reading a config does without

        count = -(-len(index.splits[split]) // get_world_size())
        loader.drop_last = count >= loader.get('batch_size', 1)
        if count == 1 and loader.sampler.type != 'InfiniteSampler':
            raise UserError(f'{index.root} has one training image for each process, and a batch needs two. Add more.')


class Toolbox(NamedTuple):
    """`finish` fits one of a config's loops to its split."""

    task: str
    module: str
    reader: Callable[..., DataIndex]
    dataset: str
    metric: str
    pictures_hook: str
    finish: Callable[[Config, DataIndex, str, str], None]


TOOLBOXES = {
    'mmdet': Toolbox(
        'detection',
        'mine_mm.det',
        read_detection_data,
        'LabelledImages',
        'DetectionMetric',
        'DetectionPicturesHook',
        _finish_detection,
    ),
    'mmseg': Toolbox(
        'segmentation',
        'mine_mm.seg',
        read_segmentation_data,
        'MaskedImages',
        'SegmentationMetric',
        'SegmentationPicturesHook',
        _finish_segmentation,
    ),
    'mmagic': Toolbox(
        'enhancement',
        'mine_mm.magic',
        read_image_data,
        'ImagePairs',
        'EnhancementMetric',
        'EnhancementPicturesHook',
        _finish_enhancement,
    ),
}


def toolbox_of(config: Config) -> Toolbox:
    scope = config.get('default_scope')
    if scope not in TOOLBOXES:
        raise UserError(
            f'--data works with configs whose default_scope is one of {", ".join(TOOLBOXES)}, and that of '
            f'{config.filename} is {scope}. Leave it out, and name the data set in the config.'
        )
    return TOOLBOXES[scope]


def names_data(config: Config, loops: Sequence[str] = LOOPS) -> bool:
    """Whether any of these loops takes its data from the `data` setting, and not from a data set spelt out."""
    has_root = bool((config.get('data') or {}).get('root'))
    return any(
        is_ours(each) and (has_root or 'data' not in each) for loop in loops for each in datasets_in(config, loop)
    )
