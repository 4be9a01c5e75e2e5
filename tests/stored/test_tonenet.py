"""The `lowlight` that commit 18f442f shipped gives the result that it gave there, which `tonenet.png` holds."""

from pathlib import Path

import numpy as np

from mine_mm.apis import Inferencer
from mine_mm.data.images import read_image


def test_it_opens_and_gives_the_same_picture():
    given, wanted = np.split(read_image(Path(__file__).with_name('tonenet.png')), 2)
    found = Inferencer(Path(__file__).with_name('tonenet.pth'), exact=True)(given)[0].enhanced
    np.testing.assert_allclose(found, wanted, atol=1)
