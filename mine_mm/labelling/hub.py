"""A detector from huggingface.co, through transformers."""

import os
from importlib.util import find_spec

import cv2
import numpy as np

from mine_mm.errors import UserError
from mine_mm.runtime.description import Description
from mine_mm.runtime.model import Model

PREFIX = 'hf:'
THRESHOLD = 0.5
_UNUSED_ID = 'N/A'


class HubDetector(Model):
    """`name` is a repository or a folder that transformers saved. Only safetensors are loaded, and no code is run."""

    def __init__(self, name: str, *, image_size: int | None = None, device: str | None = None) -> None:
        if not find_spec('transformers'):
            raise UserError(f'{PREFIX}{name} needs transformers. In a clone, run `pip install ".[label]"`.')
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        place = os.path.expanduser(name)
        try:
            self._processor = transformers.AutoImageProcessor.from_pretrained(place, trust_remote_code=False)
            network, loading = transformers.AutoModelForObjectDetection.from_pretrained(
                place, trust_remote_code=False, use_safetensors=True, output_loading_info=True
            )
        except (OSError, ValueError) as error:
            raise UserError(
                f'{PREFIX}{name} cannot be loaded: {str(error).partition("\n")[0]} '
                f'Name an object detector with safetensors weights, such as {PREFIX}facebook/detr-resnet-50.'
            ) from None
        if missing := loading['missing_keys']:
            raise UserError(f'{PREFIX}{name} has no weights for {min(missing)}. Name a trained object detector.')
        try:
            self._network = network.eval().to(device or ('cuda' if torch.cuda.is_available() else 'cpu'))
        except (RuntimeError, AssertionError) as error:
            raise UserError(f'The device {device} cannot be used ({error}). Name one such as cpu or cuda:0.') from None
        self._sizing = {}
        if image_size:
            keys = (
                ('shortest_edge', 'longest_edge') if self._processor.size.get('shortest_edge') else ('height', 'width')
            )
            self._sizing = dict(size=dict.fromkeys(keys, image_size))
        names = {number: name for number, name in sorted(network.config.id2label.items()) if name != _UNUSED_ID}
        classes = tuple(dict.fromkeys(names.values()))
        self._labels = {number: classes.index(name) for number, name in names.items()}
        self.description = Description('detection', classes, THRESHOLD)

    def detect(self, bgr: np.ndarray, score_thr: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        import torch

        rgb = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
        inputs = self._processor(images=rgb, input_data_format='channels_last', return_tensors='pt', **self._sizing)
        with torch.inference_mode():
            outputs = self._network(**inputs.to(device=self._network.device, dtype=self._network.dtype))
            (found,) = self._processor.post_process_object_detection(
                outputs, threshold=score_thr, target_sizes=[bgr.shape[:2]]
            )
        labels = np.array([self._labels.get(number, -1) for number in found['labels'].tolist()], int)
        boxes, scores = (found[key].float().cpu().numpy()[labels >= 0] for key in ('boxes', 'scores'))
        return boxes, scores, labels[labels >= 0]
