"""Necks for mmdet's detectors."""

from .hfe import HFE
from .yolov8_pafpn import YOLOv8PAFPN

__all__ = ['HFE', 'YOLOv8PAFPN']
