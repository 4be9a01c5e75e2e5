"""Digests of the code that a result came from. Nothing is imported to make them."""

import ast
import pkgutil
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

from mine_mm.config.walking import dicts_in

from .digests import digest, digest_files

STACK = (
    *('mine_mm', 'mmengine', 'mmcv', 'mmdet', 'mmseg', 'mmagic', 'timm'),
    *('torch', 'torchvision', 'numpy', 'cv2', 'onnxruntime', 'openvino'),
)


def imports_of(settings: Mapping[str, Any]) -> tuple[str, ...]:
    """The modules that a config names: in `custom_imports`, or as a type's full path."""
    named = (settings.get('custom_imports') or {}).get('imports') or ()
    types = (part['type'] for part in dicts_in(settings) if isinstance(part.get('type'), str))
    paths = sorted({name.rpartition('.')[0] for name in types if name.partition('.')[0] not in STACK} - {''})
    return (*([named] if isinstance(named, str) else named), *filter(_find, paths))


def _find(name: str) -> ModuleSpec | None:
    parent, _, last = name.rpartition('.')
    if not parent:
        return find_spec(name) if name.isidentifier() and name != '__main__' else None
    places = (spec := _find(parent)) and spec.submodule_search_locations
    return PathFinder.find_spec(last, list(places)) if places else None


def _digest_library(name: str) -> str | None:
    if not (spec := _find(name)):
        return None
    folders = spec.submodule_search_locations
    files = [file for folder in folders for file in Path(folder).rglob('*.py')] if folders else [Path(str(spec.origin))]
    return digest_files(sorted(filter(Path.is_file, files)))


@cache
def digest_stack() -> str:
    """Of this package and the libraries under it, as this process first found them."""
    return digest(*map(_digest_library, STACK))


def _imported_by(file: Path, package: str) -> Iterator[str]:
    """Anywhere in it, and so also what a function imports only when it runs."""
    with suppress(SyntaxError, ValueError):  # importing it says what is wrong
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                with suppress(ImportError):
                    module = resolve_name('.' * node.level + (node.module or ''), package)
                    yield from (module, *(f'{module}.{alias.name}' for alias in node.names))


def _is_installed(file: Path) -> bool:
    return any(file.is_relative_to(sysconfig.get_path(kind)) for kind in ('purelib', 'platlib'))


def digest_modules(names: Iterable[str]) -> str:
    """Of these modules, their packages, and all that they import in turn. Another library counts whole."""
    waiting = list(names)
    named = {name.partition('.')[0] for name in waiting}
    found: dict[str, str | None] = {}
    while waiting:
        name = waiting.pop()
        top, parent = name.partition('.')[0], name.rpartition('.')[0]
        if name in found or top in STACK or top in sys.stdlib_module_names:
            continue
        found[name] = None
        waiting += [parent] * bool(parent)
        if not (spec := _find(name)) or not spec.has_location:
            continue
        if _is_installed(file := Path(str(spec.origin))) and top not in named:
            found[name] = None if parent else _digest_library(name)
            continue
        found[name] = digest_files([file])
        waiting += _imported_by(file, name if spec.submodule_search_locations else parent)
        waiting += (f'{name}.{each.name}' for each in pkgutil.iter_modules(spec.submodule_search_locations or []))
    return digest(sorted(found.items()))
