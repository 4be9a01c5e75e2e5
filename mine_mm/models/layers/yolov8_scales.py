"""The sizes that YOLOv8 comes in."""

import math
from typing import NamedTuple

from mine_mm.errors import UserError


class Scale(NamedTuple):
    """Multipliers on the full-size network, and the cap on its channels."""

    depth: float
    width: float
    max_channels: int

    def channels(self, full: int) -> int:
        return math.ceil(min(full, self.max_channels) * self.width / 8) * 8

    def blocks(self, full: int) -> int:
        return max(round(full * self.depth), 1)

    @property
    def stage_channels(self) -> list[int]:
        """Channels at strides 2, 4, 8, 16 and 32."""
        return [self.channels(full) for full in (64, 128, 256, 512, 1024)]

    @property
    def level_channels(self) -> list[int]:
        """Channels at strides 8, 16 and 32."""
        return self.stage_channels[2:]


SCALES = {
    't': Scale(0.33, 0.1875, 768),
    'n': Scale(0.33, 0.25, 1024),
    's': Scale(0.33, 0.5, 1024),
    'm': Scale(0.67, 0.75, 768),
}


def get_scale(name: str) -> Scale:
    if name.startswith('$'):
        raise UserError('This config is not resolved. Run `mine-mm config CONFIG --data PATH` and use what it writes.')
    if name not in SCALES:
        raise UserError(f'YOLOv8 has no scale {name!r}. Set model_scale to one of {", ".join(SCALES)}.')
    return SCALES[name]
