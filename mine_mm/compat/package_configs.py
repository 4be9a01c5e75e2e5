"""mmengine resolves ``package::path`` in ``_base_`` only for a hard-coded list of packages."""

from pathlib import Path

from mine_mm.errors import UserError

PREFIX = 'mine_mm::'
# Release 0.1.0's documented names, which its users' commands and child configs hold.
RENAMED = {
    'yolov8_m_smoke_200e': 'yolov8_m_200e_entropy-fusion',
    'yolov8-psa_m_smoke_200e': 'yolov8-psa_m_200e_entropy-fusion',
    'yolov8-psa-uib_m_smoke_200e': 'yolov8-psa-uib_m_200e_entropy-fusion',
    'yolov8-psa-hat_m_smoke_200e': 'yolov8-psa-slimhat_m_200e_entropy-fusion',
    'yolov8-hpc_m_smoke_200e': 'yolov8-hpc-slim_m_200e_entropy-fusion',
    'yolov8_n_smoke_cpu': 'yolov8_n_40e_relative-motion',
    'yolov8-hpc_n_smoke_cpu': 'yolov8-hpc-slim_n_40e_relative-motion',
    'yolov8_n_smoke-sum_cpu': 'yolov8_n_40e_entropy-fusion',
    'yolov8_n_smoke-raw_cpu': 'yolov8_n_40e_single-frame',
}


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
        is_ours = cfg_path.startswith(PREFIX)
        path = config_root() / cfg_path.removeprefix(PREFIX) if is_ours else Path(filename).parent / cfg_path
        if path.stem in RENAMED and not path.is_file():
            path = path.with_stem(RENAMED[path.stem])
        elif not is_ours:
            return stock_path(cfg_path, filename)
        if not path.is_file():
            raise UserError(f'{filename}: its base {cfg_path} does not exist. Name a file under {config_root()}.')
        # No scope: our parts live in the toolboxes' registries, so `_scope_='mine_mm'` would find nothing.
        return str(path), None

    Config._get_cfg_path = staticmethod(get_cfg_path)
