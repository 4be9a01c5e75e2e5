"""mmengine and mmcv call ``pkgutil.find_loader``, which Python 3.14 removed."""

import pkgutil
from importlib.abc import Loader
from importlib.util import find_spec


def _find_loader(name: str) -> Loader | None:
    return spec.loader if (spec := find_spec(name)) else None


def repair() -> None:
    vars(pkgutil).setdefault('find_loader', _find_loader)
