"""Augmentation of whole batches, for a data preprocessor's `batch_augments`."""

from .camera_effects import BatchCameraEffects

__all__ = ['BatchCameraEffects']
