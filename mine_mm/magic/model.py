"""Enhancers as mmagic models."""

from typing import Any

from mmagic.models import BaseEditModel
from mmagic.registry import MODELS
from mmagic.structures import DataSample
from torch import Tensor

from mine_mm.enhancers import LIENet

MODELS.register_module(module=LIENet)


@MODELS.register_module()
class ZeroReferenceEnhancer(BaseEditModel):
    """An enhancer that learns from its inputs alone: `pixel_loss` takes the generator and the image, and no reference.

    Predictions are whole grey levels, so that they score as a saved picture would.
    """

    def forward_train(self, inputs: Tensor, data_samples: Any = None, **_: Any) -> dict[str, Tensor]:
        return self.pixel_loss(self.generator, inputs)[1]

    def forward_inference(self, inputs: Tensor, data_samples: Any = None, **settings: Any) -> DataSample:
        predictions = super().forward_inference(inputs, data_samples, **settings)
        predictions.pred_img = predictions.pred_img.round()
        return predictions
