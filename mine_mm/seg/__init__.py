"""The mmsegmentation side. Importing it registers everything that a segmentation config needs."""

from mine_mm import engine  # noqa: F401  (first: it makes mmseg.models importable)

from . import dataset, metric, pictures  # noqa: F401
