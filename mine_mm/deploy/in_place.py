"""A graph that reads its weights where they lie in a checkpoint, so that a shipped model stores them once.

torch's archive is not compressed, and ONNX's external data is a file's name with an offset and a length.
"""

import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from mine_mm.apis.checkpoint_model import CheckpointModel
from mine_mm.runtime.shipped import open_shipped, write_description

from .checking import check_export, checked_pictures, traced_picture
from .exporting import deploy_config, described
from .graphs import ONNX_FILE, write_onnx

ALIGNMENT = 64  # of each tensor in torch's archive
LEAST_BYTES = 128  # a smaller tensor is shorter than its address


def write_graph_beside(checkpoint: Path) -> str:
    """Write its `.onnx` and `.json`, and say how far they agree with it."""
    model = CheckpointModel(checkpoint, device='cpu')
    about = described(model, 'onnxruntime', dynamic=True)
    assert about.preprocessing
    deploy = deploy_config(about)
    deploy.onnx_config.do_constant_folding = False  # which would fold each norm into its convolution's weights
    with tempfile.TemporaryDirectory() as scratch:
        write_onnx(model, deploy, Path(scratch), about.preprocessing(traced_picture())[0])
        graph = onnx.load(Path(scratch, ONNX_FILE))
    _point_at(checkpoint, graph.graph)
    checkpoint.with_suffix('.onnx').write_bytes(graph.SerializeToString())
    write_description(checkpoint, about)
    return check_graph_beside(model, checkpoint)


def check_graph_beside(model: CheckpointModel, checkpoint: Path) -> str:
    """As an export is checked: in float32, and padded as the checkpoint's own pipeline pads."""
    shipped = open_shipped(checkpoint, exact=True)
    return check_export(model, shipped, checked_pictures(model.description.fusion))


def _point_at(checkpoint: Path, graph: onnx.GraphProto) -> None:
    stored, casts = checkpoint.read_bytes(), []
    for tensor in graph.initializer:
        values = numpy_helper.to_array(tensor)
        with np.errstate(over='ignore'):
            halves = values.astype(np.float16)
        is_half = values.dtype == np.float32 and values.ndim > 1 and np.array_equal(halves, values)
        raw = (halves if is_half else values).tobytes()
        if len(raw) < LEAST_BYTES or (offset := _offset_of(raw, stored)) < 0:
            continue
        if is_half:
            casts.append(helper.make_node('Cast', [half := f'{tensor.name}.half'], [tensor.name], to=TensorProto.FLOAT))
            tensor.name, tensor.data_type = half, TensorProto.FLOAT16
        tensor.ClearField('raw_data')
        tensor.data_location = TensorProto.EXTERNAL
        for key, value in dict(location=checkpoint.name, offset=offset, length=len(raw)).items():
            tensor.external_data.add(key=key, value=str(value))
    nodes = [*casts, *graph.node]
    graph.ClearField('node')
    graph.node.extend(nodes)


def _offset_of(raw: bytes, stored: bytes) -> int:
    offset = stored.find(raw)
    while offset > 0 and offset % ALIGNMENT:
        offset = stored.find(raw, offset + 1)
    return offset
