"""Image files, under one policy: upright as EXIF says, BGR, 8 bits, no alpha."""

import io
import mmap
import os
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError
from PIL.TiffImagePlugin import BITSPERSAMPLE, TiffImageFile

from mine_mm.data.depth import to_8_bits
from mine_mm.data.records import BadFile, Progress, Report
from mine_mm.imaging.draw import class_colour

IMAGE_SUFFIXES = frozenset({'.jpg', '.jpeg', '.jpe', '.jfif', '.png', '.bmp', '.tif', '.tiff', '.webp'})
MAX_PIXELS = 80_000_000
MAX_IMAGE_BYTES = 1 << 30

_FORMATS = ('JPEG', 'PNG', 'BMP', 'TIFF', 'WEBP')
_END_MARKS = {'JPEG': b'\xff\xd9', 'MPO': b'\xff\xd9', 'PNG': b'IEND\xaeB`\x82'}
_ORIENTATION_TAG = 0x0112
_PNG_DEPTH_AT = 24
_DEEP_STARTS = (b'\x89P', b'II', b'MM')  # PNG and TIFF
_DAMAGED = 'is truncated or damaged. Copy it again, or remove it with its labels.'
_TOO_LARGE = f'is over the limit of {MAX_PIXELS:,} pixels or 1 GB. Reduce it or cut it into tiles.'


class ImageFacts(NamedTuple):
    """The upright size, and whether EXIF swapped its sides. Files whose `fingerprint` differs are not copies."""

    width: int
    height: int
    turned: bool
    fingerprint: tuple[int, int]


class _Header(NamedTuple):
    size: tuple[int, int]
    end_mark: bytes | None
    orientation: int
    is_deep: bool  # over 8 bits a channel


def read_image(path: str | Path, *, rough: bool = False) -> np.ndarray:
    """Decode a file to an upright H x W x 3 array of BGR uint8. Raises `UserError` if it is broken or too large.

    With `rough`, a large JPEG comes at an eighth of its size, which is several times faster.
    """
    with opened(Path(path)) as stream:
        data = stream.read()
        header = _read_header(Path(path), io.BytesIO(data), data)
        bgr = _decode(data, header, reduced=rough and header.end_mark == _END_MARKS['JPEG'] and min(header.size) > 200)
    if bgr is None:
        raise BadFile(Path(path), None, _DAMAGED)
    return bgr


def decode_if_deep(data: bytes) -> np.ndarray | None:
    """A file's content as `read_image` gives it, if it is a sound image of over 8 bits a channel."""
    with suppress(BadFile, OSError, ValueError, Image.DecompressionBombError):
        if bytes(data[:2]) in _DEEP_STARTS and (header := _read_header(Path(), io.BytesIO(data), bytes(data))).is_deep:
            return _decode(data, header)
    return None


def _decode(data: bytes, header: _Header, *, reduced: bool = False) -> np.ndarray | None:
    # OpenCV turns a grey TIFF of floats into no colour image.
    flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR if header.is_deep else cv2.IMREAD_COLOR
    flags |= cv2.IMREAD_REDUCED_COLOR_8 if reduced else 0
    # Where `inspect_image` does not decode, both must take the orientation from the same place.
    flags |= cv2.IMREAD_IGNORE_ORIENTATION if header.end_mark else 0
    if (pixels := cv2.imdecode(np.frombuffer(data, np.uint8), flags)) is None:
        return None
    bgr = to_8_bits(pixels)
    if bgr.ndim == 2:
        bgr = cv2.cvtColor(bgr, cv2.COLOR_GRAY2BGR)
    if header.orientation >= 5:
        bgr = cv2.transpose(bgr)
    flip = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}.get(header.orientation)
    return bgr if flip is None else cv2.flip(bgr, flip)


def inspect_image(path: Path) -> ImageFacts:
    """Measure a file and see that it is whole. A JPEG or PNG is not decoded: its header and end mark are enough."""
    with opened(path) as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        header = _read_header(path, stream, data)
        fingerprint = len(data), zlib.crc32(data[-4096:])
    width, height = header.size
    if header.end_mark is None:
        height, width = read_image(path).shape[:2]
    elif header.orientation >= 5:
        width, height = height, width
    return ImageFacts(width, height, (width, height) != header.size, fingerprint)


def is_plain(path: Path) -> bool:
    """Whether every program shows the file as `read_image` does: a JPEG or PNG of 8 bits that is stored upright."""
    with opened(path) as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        header = _read_header(path, stream, data)
    return header.end_mark is not None and header.orientation == 1 and not header.is_deep


def write_image(path: str | Path, bgr: np.ndarray) -> None:
    """Encode as the suffix says, making the folder if needed."""
    path = Path(path)
    suffix = '.jpg' if path.suffix.lower() == '.jfif' else path.suffix
    if not cv2.haveImageWriter(f'image{suffix}'):
        raise BadFile(path, None, 'does not end as an image file does. Use .png or .jpg.')
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(cv2.imencode(suffix, bgr)[1].tobytes())
    except OSError as error:
        raise BadFile(path, None, f'cannot be written ({error.strerror}). Choose another place.') from None


def write_mask(path: Path, labels: np.ndarray) -> None:
    """Class indices as a palette PNG, in the colours that they are drawn in."""
    image = Image.fromarray(labels)
    image.putpalette([value for label in range(int(labels.max()) + 1) for value in class_colour(label)[::-1]])
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, compress_level=1)


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """The open file; whatever a decoder raises meanwhile becomes a `BadFile`."""
    try:
        with path.open('rb') as stream:
            size = os.fstat(stream.fileno()).st_size
            if not 0 < size <= MAX_IMAGE_BYTES:
                raise BadFile(path, None, _TOO_LARGE if size else 'is empty. Copy it again, or remove it.')
            yield stream
    except UnidentifiedImageError:
        raise BadFile(path, None, 'is damaged, or not a JPEG, PNG, BMP, TIFF or WebP image. Save it as one.') from None
    except Image.DecompressionBombError, Image.DecompressionBombWarning:
        raise BadFile(path, None, _TOO_LARGE) from None
    except (OSError, ValueError, cv2.error) as error:
        cause = getattr(error, 'strerror', None)
        message = f'cannot be read ({cause}). Check the path and its permissions.' if cause else _DAMAGED
        raise BadFile(path, None, message) from None


def _read_header(path: Path, stream: BinaryIO, data: bytes | mmap.mmap) -> _Header:
    image = Image.open(stream, formats=_FORMATS)
    if image.width * image.height > MAX_PIXELS:
        raise BadFile(path, None, _TOO_LARGE)
    end_mark = _END_MARKS.get(image.format or '')
    if image.format == 'PNG':  # Pillow's mode does not tell 16-bit colour from 8-bit
        is_deep = data[_PNG_DEPTH_AT] > 8
    else:
        is_deep = isinstance(image, TiffImageFile) and np.max(image.tag_v2.get(BITSPERSAMPLE, 1)) > 8
    if end_mark is None:
        return _Header(image.size, None, 1, is_deep)
    # The search stops at the header, where a JPEG's thumbnail has an end mark of its own.
    if data.rfind(end_mark, image.tile[0][2] or stream.tell()) < 0:
        raise BadFile(path, None, _DAMAGED)
    return _Header(image.size, end_mark, _orientation(image.info.get('exif')), is_deep)


def _orientation(exif_bytes: bytes | None) -> int:
    if not exif_bytes:
        return 1
    exif = Image.Exif()
    try:
        exif.load(exif_bytes)
        orientation = exif.get(_ORIENTATION_TAG)
    except SyntaxError, struct.error:  # viewers and labelling tools show such a file as it is stored
        return 1
    return orientation if isinstance(orientation, int) and 1 <= orientation <= 8 else 1


def inspect_images(images: Iterable[Path], report: Report, progress: Progress) -> dict[Path, ImageFacts]:
    """The facts of the images that are whole; the others are reported."""
    facts = {}
    for image in progress(sorted(images, key=str), 'Checking images'):
        try:
            facts[image] = inspect_image(image)
        except BadFile as error:
            report.problems.append(error.problem)
    return facts
