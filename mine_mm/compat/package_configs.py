"""mmengine resolves ``package::path`` in ``_base_`` only for a hard-coded list of packages."""

from pathlib import Path

from mine_mm.errors import UserError

PREFIX = 'mine_mm::'


def config_root() -> Path:
    """Return the packaged configs' folder: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    in_wheel = package / '.mim' / 'configs'
    return in_wheel if in_wheel.is_dir() else package.parent / 'configs'


def repair() -> None:
    """Let ``_base_`` name ``mine_mm::folder/config.py``."""
    from mmengine.config import Config

    stock_path = Config._get_cfg_path

    def get_cfg_path(cfg_path: str, filename: str) -> tuple[str, str | None]:
        if not cfg_path.startswith(PREFIX):
            return stock_path(cfg_path, filename)
        path = config_root() / cfg_path.removeprefix(PREFIX)
        if not path.is_file():
            raise UserError(f'{filename}: its base {cfg_path} does not exist. Name a file under {config_root()}.')
        # No scope: our parts live in the toolboxes' registries, so `_scope_='mine_mm'` would find nothing.
        return str(path), None

    Config._get_cfg_path = staticmethod(get_cfg_path)
