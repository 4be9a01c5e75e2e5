"""The three changes that make YOLOv8 into YOLOv8-HPC.

They are from "A Fusion of Entropy-Enhanced Image Processing and Improved YOLOv8 for Smoke Recognition in Mine Fires",
which names the blocks and gives no sizes.
"""

from .hat import HATHead
from .psa import PSA
from .uib import C2f_UIB

__all__ = ['PSA', 'C2f_UIB', 'HATHead']
