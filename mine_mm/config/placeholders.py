"""`'$name'` in a config stands for the final value of the setting `name`.

A plain variable would not do: mmengine evaluates it in the base file, before a child or a flag can change it.
"""

import copy
import re
from collections.abc import Iterable
from typing import Any

from mmengine.config import Config
from mmengine.registry import RUNNERS

from mine_mm.errors import UserError

from .data_source import LISTS, absolute_paths

PLACEHOLDER = re.compile(r'\$([a-z_]+(?:\.[a-z_]+)*)')
# The keys under which each of our plain variables stands.
KEYS_OF = dict(
    image_size=('size', 'scale', 'crop_size'), model_scale=('scale',), crop_size=('crop_size',), max_side=('max_side',)
)


def _look_up(settings: dict, name: str) -> Any:
    value: Any = settings
    for key in name.split('.'):
        if not isinstance(value, dict) or key not in value:
            raise UserError(f"The config refers to '${name}' but does not set {name}. Set it, or mend the name.")
        value = value[key]
    return value


def fill_placeholders(settings: dict, keys: Iterable[str] | None = None) -> tuple[dict, set[str]]:
    """The settings, or those of `keys`, with every placeholder replaced, and the top-level names referred to."""
    used = set()

    def fill(value: Any, trail: tuple[str, ...]) -> Any:
        if isinstance(value, dict):
            return {key: item if key in ('data', 'metainfo') else fill(item, trail) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(fill(item, trail) for item in value)
        if isinstance(value, str) and (match := PLACEHOLDER.fullmatch(value)):
            if match[1] in trail:
                raise UserError(f'The setting {match[1]} refers to itself. Give it a value.')
            used.add(match[1].split('.')[0])
            return fill(_look_up(settings, match[1]), (*trail, match[1]))
        return copy.deepcopy(value)

    return fill(settings if keys is None else {key: settings.get(key) for key in keys}, ()), used


def assign(settings: dict, dotted: str, value: Any) -> None:
    """Set a key as `--cfg-options` names it. A placeholder on the way becomes a copy, which alone is changed."""
    keys = dotted.split('.')
    if '[' in dotted:
        raise UserError(f'--cfg-options cannot set {dotted}. Write {dotted.replace("[", ".").replace("]", "")}.')
    named = dotted == 'data.root' and (settings.get('data') or {}).get('root')
    if named and absolute_paths(value) != absolute_paths(named):  # the lists and weights are the other folders'
        settings['data'] = {key: item for key, item in settings['data'].items() if key not in (*LISTS, 'weights')}
    holder: Any = settings
    for depth, name in enumerate(keys):
        key: Any = name
        if isinstance(holder, list) and name.removeprefix('-').isdecimal() and -len(holder) <= int(name) < len(holder):
            key = int(name)
        elif not isinstance(holder, dict):
            what = f'a list of {len(holder)}, numbered from 0' if isinstance(holder, list) else repr(holder)
            raise UserError(f'--cfg-options cannot set {dotted}: {".".join(keys[:depth])} is {what}. Mend the key.')
        inner = holder[key] if isinstance(holder, list) else holder.get(key)
        if (is_last := depth == len(keys) - 1) and not isinstance(value, dict):
            holder[key] = copy.deepcopy(value)
            return
        while isinstance(inner, str) and (match := PLACEHOLDER.fullmatch(inner)):
            fill_placeholders(settings)  # which refuses a circle
            inner = copy.deepcopy(_look_up(settings, match[1]))
        if is_last:  # a dict is merged, as by a child config
            base = {name: inner} if isinstance(inner, dict) else {}
            holder[key] = Config._merge_a_into_b({name: copy.deepcopy(value)}, base)[name]
            holder[key].pop('_delete_', None)
            return
        if isinstance(inner, dict | None) and keys[depth + 1].isdecimal() and keys[depth + 1] not in (inner or ()):
            raise UserError(f'--cfg-options cannot set {dotted}: there is no list {name}. Mend the key.')
        holder[key] = {} if inner is None else list(inner) if isinstance(inner, tuple) else inner
        holder = holder[key]


def restore_placeholders(settings: dict, resolved: dict) -> None:
    """Let each variable that has changed since `resolved` reach the places that still have its old value."""
    before = resolved | ({} if resolved['resolved_with'].get('stock') else resolved['resolved_with'])
    changed = {
        name: old
        for name, old in before.items()
        if name in settings and name not in ('data', 'metainfo', 'fusion', 'degradation', 'resolved_with')
        if name in KEYS_OF or (settings[name] != old and old and isinstance(old, dict | list))
    }
    if changed.get('crop_size') == settings.get('crop_size'):
        changed.pop('crop_size', None)

    def restore(value: Any, key: str, inside: str) -> Any:
        for name, old in changed.items():
            if name not in KEYS_OF and name != inside and value == old and key != inside:
                return f'${name}'
            if key in KEYS_OF.get(name, ()) and name != inside and value in (old, (old, old)):
                return f'${name}' if value == old else (f'${name}', f'${name}')
        if isinstance(value, dict):
            return {k: item if k in ('data', 'metainfo') else restore(item, k, inside) for k, item in value.items()}
        return [restore(item, '', inside) for item in value] if isinstance(value, list) else value

    settings.update({key: restore(value, key, key) for key, value in settings.items() if key != 'data'})


@RUNNERS.register_module()
class UnresolvedConfig:
    """The `runner_type` of a config with placeholders. It stops a stock script, and resolving removes it."""

    @classmethod
    def from_cfg(cls, cfg: Any) -> None:
        raise SystemExit(
            f'{cfg.filename} is not resolved, so a stock script cannot run it. '
            'Start the script with `mine-mm run`, or pass it what `mine-mm config` writes.'
        )
