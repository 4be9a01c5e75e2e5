"""YOLOv8 as mmdet components, for a `SingleStageDetector`."""

from .assigner import YOLOv8Assigner
from .backbone import YOLOv8Backbone
from .head import YOLOv8Head
from .neck import YOLOv8PAFPN

__all__ = ['YOLOv8Assigner', 'YOLOv8Backbone', 'YOLOv8Head', 'YOLOv8PAFPN']
