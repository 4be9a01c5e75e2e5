"""Necks for mmdet's detectors."""

from .hfe import HFE, WithHFE
from .yolov8_pafpn import YOLOv8PAFPN

__all__ = ['HFE', 'WithHFE', 'YOLOv8PAFPN']
