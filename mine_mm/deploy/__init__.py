"""Export through MMDeploy. Importing it registers our rewriters, which is what `codebase_config.module` asks for."""

from mine_mm import compat

compat.apply_mmdet()
compat.apply_mmdeploy()

from mine_mm import det, seg  # noqa: E402, F401

from . import rewriters  # noqa: E402, F401
