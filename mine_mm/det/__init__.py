"""The mmdet side. Importing it registers everything that a detection config needs."""

from mine_mm import compat

compat.apply_mmdet()

from mine_mm import engine  # noqa: E402, F401

from . import dataset, hfe, hpc, loops, metric, mosaic, pictures, yolov8  # noqa: E402, F401
