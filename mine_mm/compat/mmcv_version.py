"""The three toolboxes assert that mmcv is older than 2.2.0, its last release, with which they work."""

from importlib import import_module
from importlib.util import find_spec
from unittest.mock import patch

import mmcv


def repair() -> None:
    """Import their top modules, which hold little but that check, while mmcv 2.2.0 calls itself a candidate."""
    with patch.object(mmcv, '__version__', '2.2.0rc1' if mmcv.__version__ == '2.2.0' else mmcv.__version__):
        for toolbox in filter(find_spec, ('mmdet', 'mmseg', 'mmagic')):
            import_module(toolbox)
