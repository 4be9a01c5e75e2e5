from importlib.metadata import PackageNotFoundError

import mmseg
import pytest
from mmengine import Config
from mmengine.utils import get_installed_path, is_installed


@pytest.mark.parametrize('name', ['mmseg', 'mmsegmentation'])
def test_a_package_is_found_by_its_module_or_its_distribution(name):
    assert is_installed(name) and [get_installed_path(name)] == mmseg.__path__


def test_an_absent_package_is_not():
    assert not is_installed('absent_toolbox')
    with pytest.raises(PackageNotFoundError, match='absent_toolbox'):
        get_installed_path('absent_toolbox')


def test_a_config_inherits_from_a_toolbox_whose_two_names_differ(tmp_path):
    (tmp_path / 'child.py').write_text("_base_ = 'mmseg::_base_/models/deeplabv3plus_r50-d8.py'")
    assert Config.fromfile(tmp_path / 'child.py').model.backbone.depth == 50
