"""A mask image as colours. A colour is 0xRRGGBB, and a class index counts as that grey."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageOps

from mine_mm.data.images import inspect_image, opened
from mine_mm.data.records import BadFile

GREY = 0x010101
WHITE = 255 * GREY
INDEXED = 1 << 24  # added to a palette's index, to tell it from any colour
IGNORED = 255
MAX_COLOURS = 100  # in one mask


class MaskFacts(NamedTuple):
    """`areas` has each colour's share. `solid` colours fill some 3x3 pixels. `palette` is of the indices in use."""

    size: tuple[int, int]
    areas: dict[int, float]
    solid: set[int]
    palette: dict[int, int]


def spell(colour: int) -> str:
    return (
        str(colour & 255)
        if is_grey(colour) or colour >= INDEXED
        else f'({colour >> 16}, {colour >> 8 & 255}, {colour & 255})'
    )


def is_grey(colour: int) -> bool:
    return colour == (colour & 255) * GREY


def _packed(rgb: np.ndarray) -> np.ndarray:
    wide = rgb.astype(np.int32)
    return wide[..., 0] << 16 | wide[..., 1] << 8 | wide[..., 2]


def read_codes(file: Path) -> tuple[np.ndarray, np.ndarray, bool]:
    """Upright uint8 codes (H, W), the colour of each code, and whether the codes are a palette's indices."""
    inspect_image(file)
    with opened(file) as stream:
        image = ImageOps.exif_transpose(Image.open(stream))
        assert image is not None
    if image.mode == 'P':
        palette = _packed(np.reshape(image.getpalette() or [], (-1, 3)))
        return np.asarray(image), np.pad(palette, (0, 256 - len(palette))), True
    if image.mode.startswith('I') or image.mode == 'F':
        values = np.asarray(image)
        values = np.where(values % 257 == 0, values // 257, values) if values.max() > 255 else values
        if not np.array_equal(values, values.astype(np.uint8)):
            raise BadFile(file, None, 'holds values that are not whole numbers from 0 to 255. Save class indices.')
        image = Image.fromarray(values.astype(np.uint8))
    if image.mode in ('1', 'L'):
        return np.asarray(image.convert('L')), np.arange(256) * GREY, False
    rgba = np.asarray(image.convert('RGBA'))
    colours = _packed(rgba)
    if (clear := rgba[..., 3] == 0).any():  # a layer on which the classes were painted, perhaps in black
        colours = np.where(clear, 0, np.where(colours == 0, WHITE, colours))
    changes = np.append(colours[0], colours[1:][colours[1:] != colours[:-1]])  # far fewer to sort
    if len(table := np.unique(changes)) > MAX_COLOURS:
        raise _too_many(file, len(table))
    return np.searchsorted(table, colours).astype(np.uint8), table, False


def inspect_mask(file: Path) -> MaskFacts:
    codes, colours, has_palette = read_codes(file)
    counts = np.bincount(codes.ravel())
    if len(used := np.flatnonzero(counts)) > MAX_COLOURS:
        raise _too_many(file, len(used))
    flat = cv2.morphologyEx(codes, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) == 0
    areas: dict[int, float] = {}
    for code in used:
        areas[int(colours[code])] = areas.get(int(colours[code]), 0) + counts[code] / codes.size
    solid = {int(colour) for colour in colours[np.flatnonzero(np.bincount(codes[flat]))]}
    palette = {int(code): int(colours[code]) for code in used} if has_palette else {}
    return MaskFacts((codes.shape[1], codes.shape[0]), areas, solid, palette)


def _too_many(file: Path, count: int) -> BadFile:
    return BadFile(
        file,
        None,
        f'has {count:,} colours, so most are stray: it is a photo, or was smoothed or saved as JPEG. '
        'Save the mask as PNG, with hard edges.',
    )
