import subprocess
import sys

import mmcv


def test_the_toolboxes_import_and_mmcv_keeps_its_version():
    assert {'mmdet', 'mmseg', 'mmagic'} <= sys.modules.keys()
    assert mmcv.__version__ == mmcv.version.__version__


def test_a_later_mmcv_is_still_refused():
    code = 'import mmcv; mmcv.__version__ = "2.3.0"; from mine_mm.compat import mmcv_version; mmcv_version.repair()'
    assert 'MMCV==2.3.0 is used' in subprocess.run([sys.executable, '-c', code], capture_output=True, text=True).stderr
