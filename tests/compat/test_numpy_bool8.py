import numpy as np


def test_mmagic_imports_and_knows_the_range_of_booleans():
    from mmagic.utils.trans_utils import dtype_range

    assert dtype_range[np.bool_] == (False, True)
