"""Enhancers as mmagic models."""

from typing import Any

import torch
from mmagic.models import BaseEditModel
from mmagic.registry import MODELS
from mmagic.structures import DataSample
from mmengine.structures import BaseDataElement
from torch import Tensor

from mine_mm.models.enhancers import ENHANCERS

for enhancer in ENHANCERS.values():
    MODELS.register_module(module=enhancer)


@MODELS.register_module()
class ReferenceEnhancer(BaseEditModel):
    """An enhancer that learns from references. Predictions are whole grey levels, as a saved picture's are."""

    needs_references = True

    def forward_inference(self, inputs: Tensor, data_samples: Any = None, **settings: Any) -> DataSample:
        predictions = super().forward_inference(inputs, data_samples, **settings)
        predictions.pred_img = predictions.pred_img.round()
        return predictions

    def val_step(self, data: dict) -> list:
        """The predictions, and after them the loss, which mmengine's validation loop takes from there."""
        batch = self.data_preprocessor(data, False)
        outputs = self(**batch, mode='predict')
        if self.needs_references and 'gt_img' not in outputs[0]:
            return outputs
        return [*outputs, BaseDataElement(loss=dict(loss_pixels=self.validation_loss(batch['inputs'], outputs)))]

    def validation_loss(self, inputs: Tensor, outputs: list[DataSample]) -> Tensor:
        enhanced = torch.stack([output.output.pred_img for output in outputs])
        return self.pixel_loss(enhanced / 255, torch.stack([output.gt_img for output in outputs]).to(enhanced) / 255)


@MODELS.register_module()
class ZeroReferenceEnhancer(ReferenceEnhancer):
    """One that learns from its inputs alone: `pixel_loss` takes the generator and the image."""

    needs_references = False

    def forward_train(self, inputs: Tensor, data_samples: Any = None, **_: Any) -> dict[str, Tensor]:
        return self.pixel_loss(self.generator, inputs)[1]

    def validation_loss(self, inputs: Tensor, outputs: list[DataSample]) -> Tensor:
        return torch.stack(list(self.forward_train(inputs).values())).sum()


@MODELS.register_module()
class MatchedExposureEnhancer(ReferenceEnhancer):
    """One whose `pixel_loss` takes the generator, the image and its reference."""

    def forward_train(self, inputs: Tensor, data_samples: Any = None, **_: Any) -> dict[str, Tensor]:
        return dict(loss=self.pixel_loss(self.generator, inputs, data_samples.gt_img))

    def validation_loss(self, inputs: Tensor, outputs: list[DataSample]) -> Tensor:
        references = torch.stack([output.gt_img.flip(0) for output in outputs]).to(inputs) / 255
        return self.pixel_loss(self.generator, inputs, references)
