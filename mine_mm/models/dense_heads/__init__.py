"""Heads for mmdet's single-stage detectors."""

from .hat_head import HATHead, SlimHATHead
from .swift_head import SwiftHead
from .yolov8_head import YOLOv8Head

__all__ = ['HATHead', 'SlimHATHead', 'SwiftHead', 'YOLOv8Head']
