"""A shipped model without torch.

Beside `NAME.pth` lie `NAME.onnx`, a graph whose weights are ranges of that checkpoint's bytes, and `NAME.json`, which
holds the model's description and the checkpoint's digest. `tools/shipped/pack.py` writes all three.
"""

import hashlib
import json
from importlib.util import find_spec
from pathlib import Path

from mine_mm.errors import UserError

from .backends import open_file
from .description import Description
from .devices import CPU, graph_device, has_bfloat16
from .graph_model import GraphModel


def digest_of(checkpoint: Path) -> str:
    return hashlib.sha256(checkpoint.read_bytes()).hexdigest()


def write_description(checkpoint: Path, about: Description) -> None:
    document = dict(checkpoint_sha256=digest_of(checkpoint), model=about.to_document())
    checkpoint.with_suffix('.json').write_text(json.dumps(document, indent=2) + '\n', encoding='utf-8')


def _backend(exact: bool) -> str:
    """ONNX Runtime opens a graph in a third of OpenVINO's time, and is about as fast unless that can use bfloat16."""
    if find_spec('openvino') and not find_spec('onnxruntime'):
        return 'openvino'
    return 'openvino' if not exact and has_bfloat16() else 'onnxruntime'


def open_shipped(
    checkpoint: Path, *, image_size: int | None = None, device: str | None = None, exact: bool = False
) -> GraphModel:
    """If `exact`, it stays in float32, and is padded as its config says."""
    document = json.loads(checkpoint.with_suffix('.json').read_bytes())
    if digest_of(checkpoint) != document['checkpoint_sha256']:
        raise UserError(
            f'{checkpoint} is not the file that its graph was made from. Install mine_mm again, and name weights of '
            'your own by their path.'
        )
    about = Description.from_document(document['model'])
    steps = about.preprocessing
    assert steps
    if image_size and not steps.size:
        raise UserError(f'{checkpoint.stem} is an enhancer, which takes any size. Leave the image size out.')
    steps = steps.at_size(image_size) if image_size else steps
    where, is_float32 = graph_device(device), exact or not about.allows_bfloat16
    backend = _backend(is_float32) if where == CPU else 'onnxruntime'
    network = open_file(checkpoint.with_suffix('.onnx'), backend, where, exact=is_float32, is_whole=False)
    return GraphModel(about, steps if exact else steps.with_least_padding(), network, str(where))
