"""Telling a folder's masks from its photos."""

import re
from collections import Counter
from pathlib import Path

from mine_mm.data.listing import Listing
from mine_mm.data.naming import IMAGE_WORDS, MASK_WORDS, PREVIEW_WORDS, fold, words

_TAG = re.compile(r'[ _.-](masks?|labels?|seg|labelids|labeltrainids)$')
_LABELME_MASK = 'label.png'  # LabelMe exports it beside img.png and a preview, in a folder for each image
_LOSSY = ('.jpg', '.jpeg', '.jpe', '.jfif')


def untagged(mask: Path) -> str:
    """The stem of the photo that `0001_mask.png` or `0001_GT.png` belongs to."""
    if mask.name == _LABELME_MASK:
        return 'img'
    return _TAG.sub('', re.sub(r'[ _.-]gt$', '', fold(mask.stem)))


def split_masks(listing: Listing) -> tuple[list[Path], list[Path]]:
    """The photos, and the masks: those in a folder such as `masks`, tagged `_mask`, or a PNG beside a JPEG namesake."""
    roles = {folder: _role(folder, listing.root) for folder in {image.parent for image in listing.images}}
    lossy = {(image.parent, fold(image.stem)) for image in listing.images if image.suffix.lower() in _LOSSY}
    twins = {i for i in listing.images if i.suffix.lower() == '.png' and (i.parent, fold(i.stem)) in lossy}
    num_lossy, num_twins = Counter(folder for folder, _ in lossy), Counter(twin.parent for twin in twins)
    exported = {i.parent for i in listing.images if i.name == _LABELME_MASK and i.with_name('img.png').exists()}
    photos: list[Path] = []
    masks = list(listing.files['mask'])
    for image in listing.images:
        beside = image in twins and 2 * num_twins[image.parent] >= num_lossy[image.parent]  # not a stray copy
        if image.parent in exported:
            (masks if image.name == _LABELME_MASK else photos if image.name == 'img.png' else []).append(image)
        elif roles[image.parent] != 'preview':
            is_mask = roles[image.parent] == 'mask' or beside or _TAG.search(fold(image.stem))
            (masks if is_mask else photos).append(image)
    return (photos, masks) if photos else (list(listing.images), [])


def _role(folder: Path, root: Path) -> str | None:
    """What the innermost telling folder says."""
    for part in reversed(folder.parts[len(root.parts) :]):
        for role, telling in (('preview', PREVIEW_WORDS), ('mask', MASK_WORDS), ('photo', IMAGE_WORDS)):
            if not telling.isdisjoint(words(part)):
                return role
    return None
