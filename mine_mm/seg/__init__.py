"""Importing this registers everything that a segmentation config needs with mmsegmentation."""

from mine_mm import engine
from mine_mm.datasets import masked_images
from mine_mm.engine.hooks import seg_visualization
from mine_mm.evaluation import segmentation_metric
