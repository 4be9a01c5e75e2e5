"""Necks for mmdet's detectors."""

from .hfe import HFE
from .hfe_branches import PLEM, PLP
from .yolov8_pafpn import YOLOv8PAFPN

__all__ = ['HFE', 'PLEM', 'PLP', 'YOLOv8PAFPN']
