"""Prediction from Python. With an exported folder it imports no torch."""

from mine_mm.runtime import Detection, Detections, Enhancement, Result, Segmentation

from .inferencer import Inferencer

__all__ = ['Detection', 'Detections', 'Enhancement', 'Inferencer', 'Result', 'Segmentation']
