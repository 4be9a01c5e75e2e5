"""What each demo draws and trains."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from .coal_face import write_coal_face_data
from .roadway import write_roadway_data
from .smoke import write_smoke_data


class Task(NamedTuple):
    """`write` draws `counts` scenes into a folder, on which the configs of `quick` train. `full` is for a user's data.

    Where there are two configs, the first is the second's enhancer.
    """

    scenes: str
    write: Callable[[Path, dict[str, int]], None]
    counts: dict[str, int]
    quick: tuple[str, ...]
    full: tuple[str, ...]


TASKS = {
    'workers': Task(
        'dark roadway scenes',
        write_roadway_data,
        dict(train=320, val=32, test=64),
        ('demo_lienet', 'demo_workers'),
        ('workers_finetune',),
    ),
    'coal-rock': Task(
        'coal faces',
        write_coal_face_data,
        dict(train=160, val=16, test=32),
        ('demo_pfvnet', 'demo_coal-rock'),
        ('pfvnet-fast_dust_cpu', 'pfvnet-fast_deeplabv3plus_r18_cpu'),
    ),
    'smoke': Task(
        'short sequences, with smoke and moving workers,',
        write_smoke_data,
        dict(train=56, val=8, test=16),
        ('demo_smoke',),
        ('yolov8-hpc-slim_n_40e_relative-motion',),
    ),
}
