"""What each demo draws and trains."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from .coal_face import write_coal_face_data
from .roadway import write_roadway_data
from .smoke import write_smoke_data


class Stage(NamedTuple):
    """A training. `config` is for a user's data, and `quick_config` for the drawings."""

    config: str
    quick_config: str


class Task(NamedTuple):
    """`write` draws `counts` scenes into a folder. The enhancer, if there is one, is trained first."""

    scenes: str
    write: Callable[[Path, dict[str, int]], None]
    counts: dict[str, int]
    enhancer: Stage | None
    model: Stage


TASKS = {
    'workers': Task(
        'dark roadway scenes',
        write_roadway_data,
        dict(train=320, val=32, test=64),
        Stage('lienet_cpu', 'demo_lienet'),
        Stage('lienet_yolov8-hfe_n_cpu', 'demo_workers'),
    ),
    'coal-rock': Task(
        'coal faces',
        write_coal_face_data,
        dict(train=160, val=16, test=32),
        Stage('pfvnet-fast_dust_cpu', 'demo_pfvnet'),
        Stage('pfvnet-fast_deeplabv3plus_r18_cpu', 'demo_coal-rock'),
    ),
    'smoke': Task(
        'short sequences, with smoke and moving workers,',
        write_smoke_data,
        dict(train=56, val=8, test=16),
        None,
        Stage('yolov8-hpc_n_smoke_cpu', 'demo_smoke'),
    ),
}
