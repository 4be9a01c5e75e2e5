"""`'$name'` in a config stands for the final value of the setting `name`.

A plain variable would not do: mmengine evaluates it in the base file, before a child or a flag can change it.
"""

import copy
import re
from typing import Any

from mmengine.registry import RUNNERS

from mine_mm.errors import UserError

PLACEHOLDER = re.compile(r'\$([a-z_]+(?:\.[a-z_]+)*)')


def fill_placeholders(settings: dict) -> tuple[dict, set[str]]:
    """The settings with every placeholder replaced, and the top-level names that placeholders referred to."""
    used = set()

    def look_up(name: str) -> Any:
        value: Any = settings
        for key in name.split('.'):
            if not isinstance(value, dict) or key not in value:
                raise UserError(f"The config refers to '${name}' but does not set {name}. Set it, or mend the name.")
            value = value[key]
        used.add(name.split('.')[0])
        return value

    def fill(value: Any, trail: tuple[str, ...]) -> Any:
        if isinstance(value, dict):
            return {key: item if key in ('data', 'metainfo') else fill(item, trail) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(fill(item, trail) for item in value)
        if isinstance(value, str) and (match := PLACEHOLDER.fullmatch(value)):
            if match[1] in trail:
                raise UserError(f'The setting {match[1]} refers to itself. Give it a value.')
            return fill(look_up(match[1]), (*trail, match[1]))
        return copy.deepcopy(value)

    return fill(settings, ()), used


@RUNNERS.register_module()
class UnresolvedConfig:
    """The `runner_type` of a config with placeholders. It stops a stock script, and resolving removes it."""

    @classmethod
    def from_cfg(cls, cfg: Any) -> None:
        raise SystemExit(
            f'{cfg.filename} is not resolved, so a stock script cannot run it. '
            'Start the script with `mine-mm run`, or pass it what `mine-mm config` writes.'
        )
