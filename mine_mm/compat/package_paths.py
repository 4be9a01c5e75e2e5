"""mmengine finds installed packages through ``pkg_resources``, which setuptools no longer has."""

import sys
from importlib.metadata import PackageNotFoundError, packages_distributions
from importlib.util import find_spec
from pathlib import Path


def _folder_of(package: str) -> str | None:
    """`package` is a module's name, or a distribution's, as ``mmsegmentation`` is."""
    spec = find_spec(package)
    if not (spec and spec.origin):
        modules = (module for module, owners in packages_distributions().items() if package in owners)
        spec = next(filter(None, map(find_spec, modules)), None)
    return str(Path(spec.origin).parent) if spec and spec.origin else None


def is_installed(package: str) -> bool:
    return _folder_of(package) is not None


def get_installed_path(package: str) -> str:
    if (folder := _folder_of(package)) is None:
        raise PackageNotFoundError(package)
    return folder


def repair() -> None:
    """Replace both functions in every module of mmengine that has imported them."""
    import mmengine.config  # noqa: F401

    for name, module in list(sys.modules.items()):
        for function in (is_installed, get_installed_path):
            if name.startswith('mmengine') and function.__name__ in vars(module):
                setattr(module, function.__name__, function)
