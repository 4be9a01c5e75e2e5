"""INT8, calibrated on the user's images by ONNX Runtime's quantiser. Both back ends read its graph."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from mine_mm.console import without_logged_warnings
from mine_mm.data.images import read_image
from mine_mm.data.index import DataIndex
from mine_mm.imaging.fusion import Fusion
from mine_mm.runtime.description import Description

CALIBRATION_IMAGES = 64
FLOAT_PARTS = ('/enhancer/', '/plem/', '/plp/', '/attention/', '/blocks/blocks.', '/image_pool/')


def sample_pictures(index: DataIndex, fusion: Fusion | None, count: int) -> Iterator[np.ndarray]:
    """Up to `count` training images, evenly spaced, as the model takes them."""
    records = index.splits.get('train') or [record for split in index.splits.values() for record in split]
    for position in np.unique(np.linspace(0, len(records) - 1, count).astype(int)):
        image = records[position].image
        if fusion and index.sequences and not index.sequences.fused:
            yield fusion.fuse([read_image(frame) for frame in index.sequences.window(image, fusion)])
        else:
            yield read_image(image)


def _reaching(nodes: list[Any], targets: list[Any]) -> set[str]:
    """The names of the nodes whose outputs reach the inputs of `targets`. `nodes` are in topological order."""
    wanted, names = {name for node in targets for name in node.input}, set()
    for node in reversed(nodes):
        if not wanted.isdisjoint(node.output):
            wanted.update(node.input)
            names.add(node.name)
    return names


def float_nodes(graph: onnx.GraphProto) -> list[str]:
    """What stays in floating point.

    That is all up to the backbone's first convolution, since a dark picture fills few of 256 steps; the last
    convolutions and all after them, which place boxes; and attention and gates, whose ranges are wide.
    """
    nodes = list(graph.node)
    convolutions = [node for node in nodes if node.op_type == 'Conv']
    first = next(node for node in convolutions if '/enhancer/' not in node.name)
    inner = _reaching(nodes, convolutions) - _reaching(nodes, [first]) - {first.name}
    return [
        node.name
        for node in nodes
        if node.name not in inner
        or node.op_type in ('MatMul', 'Gemm')
        or any(part in node.name for part in FLOAT_PARTS)
    ]


class _Batches(CalibrationDataReader):
    def __init__(self, batches: Iterator[np.ndarray]) -> None:
        self.batches = batches

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(({'input': batch} for batch in self.batches), None)


def quantise(file: Path, about: Description, index: DataIndex) -> None:
    """Rewrite the ONNX `file` with its convolutions in INT8."""
    assert about.preprocessing
    pictures = sample_pictures(index, about.fusion, CALIBRATION_IMAGES)
    batches = (about.preprocessing(about.prefilter(each))[0] for each in pictures)
    # ONNX Runtime has only convolutions that give 8 bits too. OpenVINO's give floats, which is more exact.
    float_outputs = ['Conv'] if about.backend == 'openvino' else []
    with without_logged_warnings():  # advice on preparing a graph, which folding the norms has done
        quantize_static(
            file,
            file,
            _Batches(batches),
            op_types_to_quantize=['Conv'],
            nodes_to_exclude=float_nodes(onnx.load(file).graph),
            per_channel=True,
            reduce_range=True,  # 7-bit weights, or the sums overflow on processors without VNNI
            activation_type=QuantType.QUInt8,
            extra_options=dict(OpTypesToExcludeOutputQuantization=float_outputs),
        )
