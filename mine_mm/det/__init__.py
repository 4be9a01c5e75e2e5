"""The mmdet side. Importing it registers everything that a detection config needs."""

from mine_mm import compat

compat.apply_mmdet()

from mine_mm import engine  # noqa: E402, F401

from . import dataset, ema, graphed_loop, hfe, hpc, loops, metric, miner_transforms, mosaic, pictures, yolov8  # noqa: E402, F401
