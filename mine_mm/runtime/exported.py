"""An exported folder as a model."""

from functools import partial
from pathlib import Path

import numpy as np

from mine_mm.errors import UserError

from .backends import GRAPH_FILES, Network, open_file
from .description import DESCRIPTION_FILE, Description
from .devices import graph_device
from .graph_model import GraphModel


class ExportedModel(GraphModel):
    """What `mine-mm export` wrote.

    Args:
        image_size: Another longer side for a dynamic graph's input.
        device: `cpu`, the default; `cuda:N` or `tensorrt:N` for an ONNX graph; or OpenVINO's, as `openvino:GPU`.
        exact: Whether to stay in float32 where there is bfloat16, and to pad a dynamic YOLOv8's input to its square.
        network: Stands in for the folder's graph.
    """

    def __init__(
        self,
        folder: str | Path,
        *,
        image_size: int | None = None,
        device: str | None = None,
        exact: bool = False,
        network: Network | None = None,
    ) -> None:
        about = Description.read(Path(folder))
        preprocessing = about.preprocessing
        assert preprocessing and about.backend
        if image_size and image_size != max(preprocessing.size or [0]):
            if not (about.dynamic and preprocessing.size):
                raise UserError(f'The input size of {folder} cannot be set. For a detector, export with --dynamic.')
            preprocessing = preprocessing.at_size(image_size)
        if about.dynamic and about.task == 'detection' and about.allows_bfloat16 and not exact:  # a YOLOv8
            preprocessing = preprocessing.with_least_padding()
        where, exact = graph_device(device), exact or not about.allows_bfloat16
        network = network or open_file(Path(folder, GRAPH_FILES[about.backend]), about.backend, where, exact=exact)
        super().__init__(about, preprocessing, partial(_run_as_described, network, about, Path(folder)), str(where))


def _run_as_described(network: Network, about: Description, folder: Path, batch: np.ndarray) -> list[np.ndarray]:
    """A description that is sound in itself may still be another graph's."""

    def misfit(cause: str) -> UserError:
        return UserError(f'{folder / DESCRIPTION_FILE} does not fit its graph: {cause}. Mend it, or export again.')

    try:
        outputs = network(batch)
    except MemoryError:
        raise
    except Exception as error:  # each back end raises types of its own
        cause = ' '.join(str(error).split())[-300:]
        raise misfit(f'that failed on a {batch.shape[3]}x{batch.shape[2]} input ({cause})') from error
    if (outputs[0].ndim == 3) != (about.task == 'detection') or (
        about.task == 'enhancement' and outputs[0].shape[1] != 3
    ):
        raise misfit(f'that is not for {about.task}')
    named = len(about.classes)
    if about.task == 'detection' and (count := outputs[1].max(initial=0) + 1) > named:
        raise misfit(f'that has {count} classes or more, and {named} are named')
    if about.task == 'segmentation' and (count := max(outputs[0].shape[1], 2)) != max(named, 2):
        raise misfit(f'that has {count} classes, and {named} are named')
    return outputs
