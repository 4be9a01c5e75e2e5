"""Boxes and masks with their names on pictures, and sheets of pictures."""

import colorsys
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

CELL_WIDTH = 400  # of a picture in a contact sheet
# Pillow looks for these in the system's font folders: faces that have Chinese, then those that have accents.
FONT_FILES = (
    *('NotoSansCJK-Regular.ttc', 'NotoSansCJKsc-Regular.otf', 'SourceHanSansSC-Regular.otf', 'wqy-microhei.ttc'),
    *('wqy-zenhei.ttc', 'DroidSansFallbackFull.ttf', 'msyh.ttc', 'simhei.ttf', 'PingFang.ttc', 'Hiragino Sans GB.ttc'),
    *('DejaVuSans.ttf', 'arial.ttf'),
)
_GOLDEN_RATIO = 0.618034
_SHEET_GREY = 40
_GAP = 4
_CAPTION_SIZE = 14


def class_colour(colour_id: int) -> tuple[int, int, int]:
    """A light BGR colour, far in hue from those of nearby ids, that shows on a dark picture and under black text."""
    red, green, blue = colorsys.hsv_to_rgb((0.14 + colour_id * _GOLDEN_RATIO) % 1, 0.65, 1)
    return round(blue * 255), round(green * 255), round(red * 255)


def draw_boxes(bgr: np.ndarray, boxes: ArrayLike, texts: Sequence[str], colour_ids: Sequence[int]) -> np.ndarray:
    """A copy of `bgr` with N x 4 boxes (x1, y1, x2, y2 in pixels), each with a tag, clear of the others if possible."""
    height, width = bgr.shape[:2]
    pixels = cv2.cvtColor(bgr, cv2.COLOR_BGR2BGRA)  # Pillow draws in this array, in the order of the colours given
    (canvas := Image.frombuffer('RGBX', (width, height), pixels, 'raw', 'RGBX', 0, 1)).readonly = 0
    pen = ImageDraw.Draw(canvas)
    font = _font(max(11, max(height, width) // 45))
    corners = np.nan_to_num(np.asarray(boxes, float)).reshape(-1, 2, 2)
    corners = np.sort(corners.clip(0, [width - 1, height - 1]), axis=1).round().astype(int).reshape(-1, 4).tolist()
    colours = [class_colour(int(colour_id)) for colour_id in colour_ids]
    for box, colour in zip(corners, colours, strict=True):
        pen.rectangle(box, outline=colour, width=1 + max(height, width) // 400)
    covered = np.zeros((height, width), bool)
    for (x, upper, _, lower), text, colour in zip(corners, texts, colours, strict=True):
        if text := ' '.join(text.split()):
            left, top, right, bottom = (int(edge) for edge in font.getbbox(text))
            tag_width, tag_height = right - left + 4, bottom - top + 4
            x = max(0, min(x, width - tag_width))
            rows = [max(0, min(y, height - tag_height)) for y in (upper - tag_height, lower + 1, lower - tag_height)]
            y = rows[int(np.argmin([covered[y : y + tag_height, x : x + tag_width].sum() for y in rows]))]
            covered[y : y + tag_height, x : x + tag_width] = True
            pen.rectangle((x, y, x + tag_width - 1, y + tag_height - 1), fill=colour)
            pen.text((x + 2 - left, y + 2 - top), text, fill=(0, 0, 0), font=font)
    return cv2.cvtColor(pixels, cv2.COLOR_BGRA2BGR)


def draw_mask(bgr: np.ndarray, mask: np.ndarray, names: Sequence[str], lines: Sequence[np.ndarray]) -> np.ndarray:
    """A copy of `bgr`, tinted by a uint8 mask of any size, with the classes' shares and the mask's polylines."""
    height, width = bgr.shape[:2]
    labels: np.ndarray = cv2.resize(mask, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    colours = np.array([class_colour(label) for label in range(256)], np.uint8)
    tinted = cv2.addWeighted(bgr, 0.75, colours[labels], 0.25, 0)
    is_tinted = np.array([label < len(names) and names[label] != 'background' for label in range(256)])
    picture = np.where(is_tinted[labels, None], tinted, bgr)
    scale = np.array([width / mask.shape[1], height / mask.shape[0]])
    points = [(line * scale).round().astype(np.int32) for line in lines]
    cv2.polylines(picture, points, False, (255, 255, 255), 1 + max(height, width) // 600, cv2.LINE_AA)

    canvas, size = Image.fromarray(picture), max(11, max(height, width) // 35)
    shares = np.bincount(mask.ravel(), minlength=256) / mask.size
    for row, label in enumerate(np.flatnonzero(is_tinted & (shares > 0)).tolist()):
        text = f'{" ".join(names[label].split())} {shares[label]:.1%}'
        pen, place = ImageDraw.Draw(canvas), (4, 2 + row * (size + 4))
        left, top, right, bottom = pen.textbbox(place, text, _font(size))
        pen.rectangle((left - 2, top - 2, right + 1, bottom + 1), class_colour(label))
        pen.text(place, text, (0, 0, 0), _font(size))
    return np.array(canvas)


def resize_within(bgr: np.ndarray, width: int, height: int) -> np.ndarray:
    """The picture at the largest size within `width` x `height` that keeps its shape."""
    scale = min(width / bgr.shape[1], height / bgr.shape[0])
    size = max(1, round(bgr.shape[1] * scale)), max(1, round(bgr.shape[0] * scale))
    return cv2.resize(bgr, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)


def contact_sheet(
    images: Sequence[np.ndarray], columns: int, cell_width: int = CELL_WIDTH, captions: Sequence[str] | None = None
) -> np.ndarray:
    """The pictures in rows, each `cell_width` wide unless it is over 1.5 times as tall, with a caption beneath."""
    if not images or columns < 1:
        raise ValueError('A contact sheet needs at least one picture and one column.')
    cells = [resize_within(image, cell_width, cell_width * 3 // 2) for image in images]
    columns = min(columns, len(cells))
    rows = []
    for start in range(0, len(cells), columns):
        row = cells[start : start + columns]
        height = max(cell.shape[0] for cell in row)
        size = _GAP + columns * (cell_width + _GAP), _GAP + height + (_CAPTION_SIZE + 2 * _GAP if captions else 0)
        strip = Image.new('RGB', size, (_SHEET_GREY,) * 3)
        for column, cell in enumerate(row):
            x = _GAP + column * (cell_width + _GAP)
            strip.paste(Image.fromarray(cell), (x + (cell_width - cell.shape[1]) // 2, _GAP + height - cell.shape[0]))
            if captions:
                strip.paste(_caption(captions[start + column], cell_width), (x, _GAP + height))
        rows.append(np.asarray(strip))
    return np.concatenate([*rows, np.full((_GAP, rows[0].shape[1], 3), _SHEET_GREY, np.uint8)])


def _caption(text: str, width: int) -> Image.Image:
    strip = Image.new('RGB', (width, _CAPTION_SIZE + 2 * _GAP), (_SHEET_GREY,) * 3)
    ImageDraw.Draw(strip).text((0, 2), ' '.join(text.split()), fill=(235, 235, 235), font=_font(_CAPTION_SIZE))
    return strip


def can_draw(text: str) -> bool:
    """Whether the font has every character of `text`."""
    blank = bytes(_font(_CAPTION_SIZE).getmask('\U0010ffff'))
    return all(character.isspace() or bytes(_font(_CAPTION_SIZE).getmask(character)) != blank for character in text)


def literal_text() -> dict:
    """matplotlib's settings under which a name is drawn as it is spelt, in Chinese too where a font has it."""
    from matplotlib import font_manager

    installed = {Path(font.fname).name: font.name for font in font_manager.fontManager.ttflist}
    return {'text.parse_math': False, 'font.family': [installed[file] for file in FONT_FILES if file in installed]}


@lru_cache(maxsize=32)
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in FONT_FILES:
        try:
            return ImageFont.truetype(name, size)
        except OSError:
            continue
    return ImageFont.load_default(size)
