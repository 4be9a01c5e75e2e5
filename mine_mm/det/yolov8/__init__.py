"""YOLOv8 as mmdet components, for a `SingleStageDetector`."""

from .assigner import YOLOv8Assigner
from .backbone import YOLOv8Backbone
from .head import YOLOv8Head
from .losses import YOLOv8CIoULoss
from .neck import YOLOv8PAFPN
from .swift import SwiftBackbone, SwiftHead
from .timm_backbone import YOLOv8TimmBackbone

__all__ = [
    'SwiftBackbone',
    'SwiftHead',
    'YOLOv8Assigner',
    'YOLOv8Backbone',
    'YOLOv8CIoULoss',
    'YOLOv8Head',
    'YOLOv8PAFPN',
    'YOLOv8TimmBackbone',
]
