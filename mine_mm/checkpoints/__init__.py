"""The format of a checkpoint, and weights from elsewhere."""

from mine_mm import compat

compat.apply()
