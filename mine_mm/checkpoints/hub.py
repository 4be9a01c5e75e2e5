"""`hf://OWNER/NAME` as a checkpoint's name: that model's `model.safetensors` on Hugging Face, less its classifier."""

from typing import Any

from mmengine.runner.checkpoint import CheckpointLoader

from mine_mm.compat.checkpoints import read_checkpoint
from mine_mm.errors import UserError

PREFIX = 'hf://'


@CheckpointLoader.register_scheme(prefixes=PREFIX)
def load_from_hugging_face(filename: str, map_location: Any = None) -> dict[str, Any]:
    from huggingface_hub import hf_hub_download

    try:
        path = hf_hub_download(filename.removeprefix(PREFIX), 'model.safetensors')
    except (OSError, ValueError) as error:
        raise UserError(
            f'Cannot download {filename} ({type(error).__name__}). Fetch its model.safetensors elsewhere and put that '
            'path in the config, as with --cfg-options model.pretrained=FILE.'
        ) from error
    return {key: value for key, value in read_checkpoint(path, map_location).items() if not key.startswith('fc.')}
