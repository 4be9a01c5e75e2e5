import subprocess
import sys

from mmengine.runner import IterBasedTrainLoop

from mine_mm import compat

SCRIPT = """
import sys
from mine_mm import compat
assert (compat.config_root() / '_base_').is_dir()
assert not {'torch', 'mmengine', 'numpy'} & set(sys.modules)
compat.apply()
assert not {'mmdet.models', 'mmseg.models', 'mmagic.models', 'mmdeploy'} & set(sys.modules)
"""


def test_a_new_process_imports_no_models_and_sees_no_warning():
    result = subprocess.run([sys.executable, '-c', SCRIPT], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, '')


def test_a_second_call_changes_nothing():
    run = IterBasedTrainLoop.run
    compat.apply()
    assert IterBasedTrainLoop.run is run
