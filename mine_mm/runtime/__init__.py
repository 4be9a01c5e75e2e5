"""Running an exported folder, with NumPy, OpenCV and the back end alone."""

from .exported import ExportedModel
from .results import Detection, Detections, Enhancement, Result, Segmentation

__all__ = ['Detection', 'Detections', 'Enhancement', 'ExportedModel', 'Result', 'Segmentation']
