"""An exported folder as a model."""

from pathlib import Path

from mine_mm.errors import UserError

from .backends import Network, open_network
from .description import Description
from .graph_model import GraphModel


class ExportedModel(GraphModel):
    """What `mine-mm export` wrote.

    Args:
        image_size: Another longer side for a dynamic graph's input.
        exact: Whether OpenVINO stays in float32 on a processor that has bfloat16.
        network: Stands in for the folder's graph.
    """

    def __init__(
        self, folder: str | Path, *, image_size: int | None = None, exact: bool = False, network: Network | None = None
    ) -> None:
        about = Description.read(Path(folder))
        preprocessing = about.preprocessing
        assert preprocessing
        if image_size and image_size != max(preprocessing.size or [0]):
            if not (about.dynamic and preprocessing.size):
                raise UserError(f'The input size of {folder} cannot be set. For a detector, export with --dynamic.')
            preprocessing = preprocessing.at_size(image_size)
        exact = exact or not about.allows_bfloat16
        super().__init__(about, preprocessing, network or open_network(Path(folder), about.backend, exact=exact))
