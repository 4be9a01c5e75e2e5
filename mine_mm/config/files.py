"""Finding, reading and writing a config file, and telling what in it the user wrote."""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path

from mmengine.config import Config

from mine_mm.compat import apply, config_root
from mine_mm.compat.package_configs import RENAMED
from mine_mm.data.replacing import replacing
from mine_mm.errors import UserError


def packaged_configs() -> dict[str, Path]:
    others = ('_base_', 'benchmarks', 'deploy')
    return {path.stem: path for path in sorted(config_root().glob('*/*.py')) if path.parent.name not in others}


def find_config(name: str) -> Path:
    """A file's path, or the bare name of a packaged config."""
    if Path(name).is_file():
        return Path(name)
    packaged, stem = packaged_configs(), RENAMED.get(Path(name).stem, name.removesuffix('.py'))
    if stem in packaged:
        return packaged[stem]
    close = difflib.get_close_matches(Path(name).stem, packaged, n=3)
    hint = f'Did you mean {" or ".join(close)}?' if close else f'The packaged ones are {", ".join(sorted(packaged))}.'
    raise UserError(f'{name} is neither a config file nor the name of a packaged config. {hint}')


def read_config(path: Path, *, with_imports: bool = True) -> Config:
    if with_imports:
        apply()
    try:
        return Config.fromfile(path, import_custom_modules=with_imports)
    except Exception as error:  # a config is a program, and can raise anything
        cause = error.__cause__ or error
        if str(cause).startswith('Failed to import'):  # all that mmengine says of one of `custom_imports`
            cause = cause.__context__ or cause
        is_missing = isinstance(cause, ModuleNotFoundError)
        fix = 'Install it, or put its folder on PYTHONPATH' if is_missing else 'Mend it'
        raise UserError(f'{path} is not a config that loads: {type(cause).__name__}: {cause}. {fix}.') from error


def _is_packaged(path: Path) -> bool:
    """A clone's `configs/` may hold the user's files too. Ours are those in a `metafile.yml`, and their parts."""
    if not path.is_relative_to(config_root()):
        return False
    listing = path.with_name('metafile.yml')
    is_listed = listing.is_file() and f'/{path.name}' in listing.read_text(encoding='utf-8')
    return is_listed or path.stem in RENAMED or path.relative_to(config_root()).parts[0] in ('_base_', 'demo')


def own_files(path: Path) -> Iterator[Path]:
    """The file and its bases, which come after it, as far as no package supplies them."""
    if not _is_packaged(path.resolve()):
        yield path
        for base in Config._get_base_files(str(path)):
            yield from () if '::' in base else own_files(path.parent / base)


def _code_in(path: Path) -> str:
    return re.sub('#.*', '', path.read_text(encoding='utf-8'))


def keys_in(path: Path) -> set[str]:
    """The keys that a file sets, at any depth."""
    return set(re.findall(r'(\w+)[\'"]?\s*[=:]', _code_in(path)))


def reads_variable(path: Path, name: str) -> bool:
    """Whether a file uses a name as a plain variable, and so has put its value where it is meant to go."""
    return bool(re.search(rf'(?<![$\w]){name}\b(?![\'"]?\s*[=:])', _code_in(path)))


def write_config(config: Config, path: Path) -> None:
    with replacing(path) as partial:
        partial.write_text(config.pretty_text, encoding='utf-8')
