"""Backbones for mmdet's detectors."""

from .swift_backbone import SwiftBackbone
from .timm_backbone import YOLOv8TimmBackbone
from .yolov8_backbone import YOLOv8Backbone

__all__ = ['SwiftBackbone', 'YOLOv8Backbone', 'YOLOv8TimmBackbone']
