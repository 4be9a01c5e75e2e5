"""Importing this registers everything that a detection config needs with mmdet."""

from mine_mm import compat

compat.apply_mmdet()

from mine_mm import engine
from mine_mm.datasets import labelled_images
from mine_mm.datasets.transforms import miners, mosaic
from mine_mm.engine.hooks import close_mosaic, det_visualization
from mine_mm.engine.runner import graphed_loop, val_loop
from mine_mm.evaluation import detection_metric
from mine_mm.models import backbones, data_preprocessors, dense_heads, layers, necks, task_modules
from mine_mm.models.losses import ciou_loss
