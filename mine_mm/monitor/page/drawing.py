"""Zones and lines from the page: checked, saved into the site's file, and put in force."""

import copy
import dataclasses
import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

import yaml

from mine_mm.data.text import MAX_SETTINGS_BYTES, read_bytes
from mine_mm.errors import UserError

from ..assigning import assign
from ..checks import checked_name, expect, expect_among, meant
from ..settings import watched_things
from ..site_yaml import parse_yaml
from ..watcher import Watcher
from .splicing import spliced

KEYS = 'zones', 'lines', 'alarms', 'rules'


def _comparable(value: Any) -> Any:
    """A key that is empty is as good as none."""
    if isinstance(value, dict):
        pairs = ((key, _comparable(each)) for key, each in value.items())
        return {key: each for key, each in pairs if each not in (None, {})}
    return list(map(_comparable, value)) if isinstance(value, list) else meant(value)


def _changed(camera: dict[str, Any], change: dict[str, Any], where: str) -> tuple[dict[str, Any], list[list[str]]]:
    """The camera's settings after the change, and the paths at which they differ."""
    expect_among(kind := change.get('kind', ''), KEYS[:2], 'kind')
    expect(isinstance(name := change.get('name', ''), str) and name.isprintable(), 'The name', 'text on one line')
    watched_things(camera, where)
    camera = camera | {key: dict(camera.get(key) or {}) for key in KEYS[:3]}
    shapes, alarms, paths = camera[kind], camera['alarms'], [[kind, name]]
    if change.get('alarm') is not None:
        expect(isinstance(change['alarm'], dict), 'alarm', 'its settings')
        expect(checked_name(name, 'The name') not in shapes | alarms, 'The name', 'one that is not in use')
        shapes[name], alarms[name] = change.get('points'), change['alarm'] | {kind[:-1]: name}
        return camera, [*paths, ['alarms', name]]
    expect(name in shapes, 'The name', "one that the site's file still has")
    if change.get('points') is not None:
        shapes[name] = change['points']
        return camera, paths
    del shapes[name]
    for alarm in [alarm for alarm, each in alarms.items() if each.get(kind[:-1]) == name]:
        del alarms[alarm]
        paths.append(['alarms', alarm])
    rules = [rules] if isinstance(rules := camera.get('rules'), str) else rules or []
    if 'zone' in rules and camera['zones'].keys() <= {each.get('zone') for each in alarms.values()}:
        camera['rules'] = [rule for rule in rules if rule != 'zone']
        paths.append(['rules'])
    return camera, paths


def edited(text: str, file: Path, name: str, change: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The file's new text, and that camera's settings in it. It is read back, and must differ in nothing else."""
    wanted = copy.copy(parse_yaml(text, file))
    cameras = wanted.get('cameras') if isinstance(wanted, dict) else None
    if not (isinstance(cameras, dict) and name in cameras and all(isinstance(each, dict) for each in cameras.values())):
        raise UserError(f'The cameras in {file} have changed. Restart the command.')
    camera, paths = _changed(cameras[name], change, f'the camera {name}')
    watched_things(camera, f'the camera {name}')
    cameras = wanted['cameras'] = cameras | {name: camera}
    try:
        for path in paths:
            text = spliced(text, ['cameras', name, *path], wanted)
        now = parse_yaml(text, file)
        for other in cameras:  # one that shares an anchor with it keeps what it had
            for key in KEYS:
                if _comparable({key: now['cameras'][other].get(key)}) != _comparable({key: cameras[other].get(key)}):
                    text = spliced(text, ['cameras', other, key], wanted)
        is_right = _comparable(now := parse_yaml(text, file)) == _comparable(wanted)
        watched_things(now['cameras'][name], name)
    except yaml.YAMLError, UserError:
        is_right = False
    if not is_right:
        raise UserError(f'{file} shares this part through an anchor, and it cannot be changed alone. Edit it by hand.')
    return text, camera


def apply(file: Path, watcher: Watcher, change: dict[str, Any]) -> None:
    """`change` has a `kind` and a `name`. With `points` and an `alarm` it adds, with `points` moves, else deletes."""
    data = read_bytes(file := file.resolve(), MAX_SETTINGS_BYTES)
    parse_yaml(data, file)
    encoding = json.detect_encoding(data)
    text, settings = edited(data.decode(encoding), file, watcher.camera.name, change)
    camera = dataclasses.replace(watcher.camera, **watched_things(settings, f'the camera {watcher.camera.name}'))
    assigned = assign(camera, watcher.models, may_draw=True)
    expect(len(data := text.encode(encoding)) <= MAX_SETTINGS_BYTES, "The site's file", 'under 1 MB')
    with tempfile.NamedTemporaryFile(dir=file.parent, prefix='.site-', delete_on_close=False) as part:
        part.write(data)
        part.flush()
        os.fsync(part.fileno())
        part.close()
        shutil.copymode(file, part.name)
        os.replace(part.name, file)
    watcher.change_rules(camera, assigned)
    watcher.status.tell('rules_changed', 'notice', **{change['kind'][:-1]: change['name']})
