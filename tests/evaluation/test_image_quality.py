import cv2
import numpy as np
import pytest

from mine_mm.compat.brisque_features import has_brisque
from mine_mm.evaluation.image_quality import blind_scores


@pytest.mark.skipif(not has_brisque(), reason='the extra `brisque` is not installed')
def test_brisque_rises_with_blur_and_with_noise_and_is_left_out_on_a_flat_picture(photo):
    noisy = (photo + np.random.default_rng(0).normal(0, 25, photo.shape)).clip(0, 255).astype(np.uint8)
    clean, *spoilt = (blind_scores(each)['BRISQUE'] for each in (photo, cv2.GaussianBlur(photo, (0, 0), 3), noisy))
    assert clean + 15 < min(spoilt)
    assert blind_scores(np.zeros((200, 200, 3), np.uint8)) == blind_scores(np.zeros((1, 1, 3), np.uint8)) == {}
