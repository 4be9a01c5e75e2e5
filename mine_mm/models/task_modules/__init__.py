"""Assigning objects to a detector's predictions."""

from .yolov8_assigner import YOLOv8Assigner

__all__ = ['YOLOv8Assigner']
