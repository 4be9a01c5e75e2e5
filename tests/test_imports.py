"""What an import brings with it, and the paths that the manual shows."""

import pkgutil
import subprocess
import sys

import pytest

SCRIPT = """
import sys
from mine_mm.apis import Inferencer
assert not {'torch', 'mmengine'} & set(sys.modules)
import mine_mm.det
assert not {'mmseg.models', 'mmagic.models', 'seaborn', 'pandas'} & set(sys.modules)
from mmdet.visualization.local_visualizer import sns
palette = sns.color_palette()
import seaborn
assert palette == seaborn.color_palette() and seaborn.lineplot
"""


def test_prediction_needs_no_torch_and_detection_nothing_that_it_does_not_use():
    result = subprocess.run([sys.executable, '-c', SCRIPT], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, '')


@pytest.mark.parametrize(
    ('documented', 'home'),
    [
        ('det.yolov8.blocks:C2f', 'models.layers:C2f'),
        ('enhancers:register_enhancer', 'models.enhancers:register_enhancer'),
        ('transforms.degradation:Degradation', 'datasets.transforms.degradation:Degradation'),
        ('apis:load_config', 'config.loading:load_config'),
        ('apis:train', 'apis.training:train'),
        ('apis:test', 'apis.testing:test'),
    ],
)
def test_a_documented_path_gives_the_real_thing(documented, home):
    assert pkgutil.resolve_name(f'mine_mm.{documented}') is pkgutil.resolve_name(f'mine_mm.{home}')
