import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from mine_mm.data.depth import to_8_bits
from mine_mm.data.images import inspect_image, read_image

RAMP = np.tile(np.arange(256).repeat(2), (8, 1))


@pytest.mark.parametrize('suffix', ['.png', '.tif'])
@pytest.mark.parametrize('channels', [1, 3, 4])
@pytest.mark.parametrize(('bits', 'shift'), [(8, 0), (10, 0), (12, 0), (14, 0), (12, 4), (16, 0)])
def test_a_picture_of_any_depth_looks_as_its_8_bit_copy(tmp_path, suffix, channels, bits, shift):
    values = (np.round(RAMP * (2**bits - 1) / 255).astype(np.uint16) << shift)[..., None].repeat(channels, 2)
    cv2.imwrite(file := tmp_path / f'a{suffix}', values)
    image = read_image(file)
    assert (image.shape, image.dtype, inspect_image(file)[:2]) == ((8, 512, 3), np.uint8, (512, 8))
    assert np.abs(image - RAMP[..., None]).max() <= 1


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(300, 60_000), st.integers(60, 2000), st.integers(4, 40), st.sampled_from(['u2', 'i4', 'f4']))
def test_a_warm_body_of_any_size_stands_out_despite_dead_pixels(level, warmth, side, kind):
    counts = np.random.default_rng(0).integers(level, level + 20, (120, 160)).astype(kind)
    counts[50 : 50 + side, 60 : 60 + side] += warmth
    counts[5, 5], counts[9, 9] = 0, 65535
    image = to_8_bits(counts).astype(int)
    assert np.median(image[50 : 50 + side, 60 : 60 + side]) - np.median(image) > 150


def test_a_hazy_16_bit_photo_keeps_its_haze():
    values = (40_001 + RAMP * 40).astype(np.uint16)
    assert np.array_equal(to_8_bits(values), values >> 8)


@pytest.mark.parametrize('values', [RAMP / 255, RAMP / 10 - 5])
def test_a_tiff_of_floats(tmp_path, values):
    Image.fromarray(values.astype(np.float32)).save(tmp_path / 'a.tif')
    assert np.abs(read_image(tmp_path / 'a.tif') - RAMP[..., None]).max() <= 1


def test_the_toolboxes_loader_sees_what_prediction_does(tmp_path):
    from mine_mm import compat

    compat.apply()
    import mmcv
    from mmcv.transforms import LoadImageFromFile

    cv2.imwrite(file := tmp_path / 'a.png', counts := (7690 + RAMP).astype(np.uint16))
    assert np.abs(LoadImageFromFile()(dict(img_path=str(file)))['img'] - RAMP[..., None]).max() <= 1
    assert np.array_equal(mmcv.imread(file, 'unchanged'), counts)
