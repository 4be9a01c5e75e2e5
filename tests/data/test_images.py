import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from mine_mm.data.images import inspect_image, read_image, write_image
from mine_mm.errors import UserError

SUFFIXES = ['.jpg', '.png', '.bmp', '.tif', '.webp']


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    return tags


@pytest.mark.parametrize('suffix', SUFFIXES)
def test_ordinary_files_decode_as_in_opencv(folder, suffix):
    file = folder.image(f'工人{suffix}')
    assert np.array_equal(read_image(file), cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_COLOR))
    assert inspect_image(file)[:3] == (100, 50, False)


@pytest.mark.parametrize('orientation', range(1, 9))
@pytest.mark.parametrize('suffix', ['.jpg', '.png', '.tif', '.webp'])
def test_exif_rotation_agrees_with_pillow(folder, suffix, orientation):
    file = folder.image(f'a{suffix}', exif=exif(orientation), subsampling=0, lossless=True)
    with Image.open(file) as stored:
        upright = np.asarray(ImageOps.exif_transpose(stored))[..., ::-1]
    assert upright.shape[:2] == ((100, 50) if orientation >= 5 else (50, 100))
    assert np.abs(read_image(file).astype(int) - upright).mean() < 1
    assert inspect_image(file)[:2] == upright.shape[1::-1]


def test_broken_exif_leaves_the_image_as_stored(folder):
    assert read_image(folder.image('a.jpg', exif=b'Exif\0\0nonsense')).shape == (50, 100, 3)


@pytest.mark.parametrize(
    ('mode', 'colour', 'suffix', 'bgr'),
    [
        ('L', 90, '.jpg', (90, 90, 90)),
        ('1', 1, '.png', (255, 255, 255)),
        ('LA', (90, 10), '.png', (90, 90, 90)),
        ('I;16', 90 * 257, '.png', (90, 90, 90)),
        ('I;16', 90 * 257, '.tif', (90, 90, 90)),
        ('RGBA', (200, 100, 50, 10), '.png', (50, 100, 200)),
        ('P', (200, 100, 50), '.png', (50, 100, 200)),
        ('CMYK', (55, 155, 205, 0), '.jpg', (50, 100, 200)),
        ('CMYK', (55, 155, 205, 0), '.tif', (50, 100, 200)),
    ],
)
def test_every_mode_becomes_bgr(folder, mode, colour, suffix, bgr):
    Image.new(mode, (16, 8), colour).save(folder.path(f'a{suffix}'))
    image = read_image(folder.path(f'a{suffix}'))
    assert (image.shape, image.dtype) == ((8, 16, 3), np.uint8)
    assert np.abs(image.astype(int) - bgr).max() <= 2


@pytest.mark.parametrize('read', [read_image, inspect_image])
@pytest.mark.parametrize('share', [0, 0.002, 0.02, 0.6])
@pytest.mark.parametrize('suffix', SUFFIXES)
def test_a_truncated_file_is_refused_by_name(folder, suffix, share, read):
    whole = folder.image(f'a{suffix}').read_bytes()
    with pytest.raises(UserError, match=rf'cut\{suffix}: is (empty|truncated|damaged)'):
        read(folder.write(f'cut{suffix}', whole[: int(len(whole) * share)]))


def test_a_thumbnail_or_a_tail_of_zeros_does_not_hide_truncation(folder):
    thumbnail = folder.image('small.jpg', (8, 8)).read_bytes()
    whole = folder.image('a.jpg', comment=thumbnail).read_bytes()
    with pytest.raises(UserError, match='truncated'):
        inspect_image(folder.write('cut.jpg', whole[:-500] + bytes(500)))


def test_what_a_camera_appends_is_not_damage(folder):
    file = folder.image('a.jpg')
    longer = folder.write('b.jpg', file.read_bytes() + b'maker notes' * 1000)
    assert np.array_equal(read_image(longer), read_image(file))
    assert inspect_image(longer)[:2] == (100, 50)


def test_a_missing_file_names_the_cause(folder):
    with pytest.raises(UserError, match=r'a\.jpg: cannot be read \(No such file'):
        read_image(folder.path('a.jpg'))


def test_writing_and_reading_back(folder):
    image = read_image(folder.image('a.png'))
    write_image(folder.root / '新' / '图.PNG', image)
    assert np.array_equal(read_image(folder.root / '新' / '图.PNG'), image)
    with pytest.raises(UserError, match=r'Use \.png'):
        write_image(folder.root / 'a.txt', image)
    with pytest.raises(UserError, match='cannot be written'):
        write_image(folder.root / 'a.png' / 'b.png', image)
