"""Hooks, optimisers, schedulers and the runner. Importing it registers all that the toolboxes share with mmengine."""

from mine_mm.checkpoints import hub
from mine_mm.config import placeholders
from mine_mm.datasets import transforms
from mine_mm.models import enhancers, wrappers
from mine_mm.models.losses import ssim_loss, tonenet_losses, zero_reference_loss

from . import hooks, optimizers
from .runner import timed_loop
from .schedulers import warm_up as schedulers
