"""Importing this registers everything that an enhancer's config needs with mmagic."""

from mine_mm import compat

compat.apply_mmagic()

from mine_mm import engine
from mine_mm.datasets import image_pairs
from mine_mm.engine.hooks import enhancement_visualization
from mine_mm.evaluation import enhancement_metric
from mine_mm.models import editors
