"""What the names of folders and files say about a data set."""

import re
import unicodedata
from functools import lru_cache
from pathlib import Path

SPLITS = ('train', 'val', 'test')

_SPLIT_WORDS = {
    **dict.fromkeys(['train', 'training', 'trainset', '训练', '训练集'], 'train'),
    **dict.fromkeys(['val', 'valid', 'validation', 'valset', '验证', '验证集'], 'val'),
    **dict.fromkeys(['test', 'testing', 'testset', '测试', '测试集'], 'test'),
}
_LOL_FOLDERS = {'our485': 'train', 'eval15': 'test'}
IMAGE_WORDS = frozenset({'images', 'image', 'imgs', 'img', 'jpegimages', 'jpg', '图片', '图像'})
LABEL_WORDS = frozenset(
    {'labels', 'label', 'annotations', 'annotation', 'anns', 'ann', 'xml', 'xmls', 'json', 'txt', '标签', '标注'}
)
MASK_WORDS = frozenset(
    {
        'masks',
        'mask',
        'labels',
        'label',
        'annotations',
        'annotation',
        'anns',
        'ann',
        'seg',
        'segs',
        'segmentation',
        'gt',
    }
    | {'segmentationclass', 'segmentationclasspng', '掩码', '掩膜', '标签', '标注'}
)
PREVIEW_WORDS = frozenset({'vis', 'viz', 'visualization', 'visualisation', 'segmentationclassvisualization'})
DEGRADED_WORDS = frozenset({'low', 'dark', 'hazy', 'haze', 'foggy', 'dusty', 'input', 'inputs', 'degraded', 'lq'})
CLEAN_WORDS = frozenset({'high', 'normal', 'clear', 'clean', 'gt', 'target', 'targets', 'reference', 'ref', 'hq'})
_FILLERS = IMAGE_WORDS | LABEL_WORDS | MASK_WORDS | DEGRADED_WORDS | CLEAN_WORDS | {'set', 'data', 'list', 'obj'}


def fold(name: str) -> str:
    """A name as Windows and macOS compare it."""
    return unicodedata.normalize('NFC', name).casefold()


def words(name: str) -> list[str]:
    return re.findall(r'[^\W\d_]+', fold(name))


def split_named(name: str, *, among_other_words: bool = False) -> str | None:
    """The split that `val`, `valid2017` or `val_images` stands for. `test_site` is none, unless other words may."""
    telling = [word for word in words(name) if word in _SPLIT_WORDS or not (among_other_words or word in _FILLERS)]
    return _SPLIT_WORDS.get(telling[0]) if len(telling) == 1 else _LOL_FOLDERS.get(fold(name))


@lru_cache(maxsize=4096)
def split_of_folder(folder: Path, root: Path) -> str | None:
    """The split that the innermost telling folder under `root` names."""
    parts = folder.relative_to(root).parts if folder.is_relative_to(root) else ()
    return next(filter(None, map(split_named, reversed(parts))), None)


@lru_cache(maxsize=4096)
def without_words(folder: Path, dropped: frozenset[str]) -> tuple[str, ...]:
    """A key that `images/train` shares with `labels/train`, or `train_low` with `train_high`."""
    parts = (
        '_'.join(word for word in re.split(r'[\s_-]+', fold(part)) if word not in dropped) for part in folder.parts
    )
    return tuple(filter(None, parts))


def list_split(file: Path) -> str | None:
    """The split that a text file of this name lists."""
    return 'trainval' if fold(file.stem) == 'trainval' else split_named(file.stem)
