import pkgutil
from importlib.machinery import SourceFileLoader


def test_a_module_has_its_loader_and_an_absent_one_has_none():
    loader = pkgutil.find_loader('mmcv.version')
    assert isinstance(loader, SourceFileLoader) and loader.name == 'mmcv.version'
    assert pkgutil.find_loader('mmcv.absent') is None
