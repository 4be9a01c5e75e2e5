"""What to watch and what to do about it, from flags or from a YAML file."""

import dataclasses
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from mine_mm.errors import UserError
from mine_mm.paths import user_path
from mine_mm.runtime.named import SHIPPED

from .addresses import Address
from .checks import checked, checked_name, expect, line, meant, names, polygon
from .delivery.settings import BotSettings, read_bots, read_broker
from .rule_settings import RULES, RuleSettings, read_alarm
from .site_yaml import Plain, read_yaml
from .sources import Source

ROLES = {
    'person': ('person', 'people', 'worker', 'miner', '人', '人员', '工人', '矿工'),
    'helmet': ('helmet', 'hardhat', 'safety helmet', 'with helmet', '安全帽'),
    'head': ('head', 'bare head', 'no helmet', 'no hardhat', 'without helmet', '头', '人头', '未戴安全帽', '无安全帽'),
    'smoke': ('smoke', '烟', '烟雾'),
}
MOST_CAMERAS = 256


@dataclasses.dataclass
class Camera:
    """Polygons are (K, xy) and sizes are in shares of the frame, so that they hold when its size changes."""

    name: str
    source: Source
    models: Sequence[str]
    configs: Mapping[str, str] = dataclasses.field(default_factory=dict)
    rules: Sequence[str] | None = None
    zones: Mapping[str, np.ndarray] = dataclasses.field(default_factory=dict)
    lines: Mapping[str, np.ndarray] = dataclasses.field(default_factory=dict)
    alarms: Sequence[RuleSettings] = ()
    ignore: Sequence[np.ndarray] = ()
    min_person_height: float = 0.1
    rate: float = 5
    score_thr: float | None = None
    skip_still: bool = True
    frozen_seconds: float = 30
    classes: Mapping[str, Sequence[str]] = dataclasses.field(default_factory=lambda: ROLES)

    @property
    def forbidden_zones(self) -> list[str]:
        return _unnamed(self.zones, self.alarms)

    def without_ignored(self, picture: np.ndarray) -> np.ndarray:
        picture = picture.copy() if self.ignore else picture
        for corners in self.ignore:
            cv2.fillPoly(picture, [(corners * picture.shape[1::-1]).round().astype(np.int32)], (0, 0, 0))
        return picture


@dataclasses.dataclass
class Site:
    cameras: Sequence[Camera]
    out: Path = Path('work_dirs', 'watch')
    webhook: Address | None = None
    mqtt: Address | None = None
    bots: Sequence[BotSettings] = ()
    snapshot_megabytes: float = 1000
    device: str | None = None
    file: Path | None = None  # that it was read from


def _keys(kind: type) -> list[str]:
    return [field.name for field in dataclasses.fields(kind) if field.name not in ('name', 'file')]


def watched_things(settings: Mapping[str, Any], where: str) -> dict[str, Any]:
    """A camera's `zones`, `lines`, `alarms` and `rules`, which can change while it is watched."""
    given: dict[str, Any] = {
        key: {} if settings.get(key) is None else settings[key] for key in ('zones', 'lines', 'alarms')
    }
    for key, wanted in dict(zones='a polygon', lines='two ends', alarms='its settings').items():
        expect(isinstance(given[key], dict), f'{key} of {where}', f'names, each with {wanted}')
    zones = {str(key): polygon(points, f'A zone of {where}') for key, points in given['zones'].items()}
    lines = {str(key): line(points, f'A line of {where}') for key, points in given['lines'].items()}
    alarms = [read_alarm(name, each, zones, lines, where) for name, each in given['alarms'].items()]
    if (rules := settings.get('rules')) not in (None, []):
        expect(
            set(rules := names(rules, f'rules of {where}')) <= set(RULES),
            f'rules of {where}',
            f'among {", ".join(RULES)}',
        )
    expect(
        rules is None or bool(_unnamed(zones, alarms)) == ('zone' in rules),
        f'The rule zone of {where}',
        'named when there are zones that no alarm names, and only then',
    )
    return dict(zones=zones, lines=lines, alarms=alarms, rules=rules)


def _unnamed(zones: Iterable[str], alarms: Sequence[RuleSettings]) -> list[str]:
    return [zone for zone in zones if all(alarm.zone != zone for alarm in alarms)]


def _camera(name: str, settings: Any, folder: Path) -> Camera:
    name = checked_name(name, "A camera's name")
    settings = checked(settings, _keys(Camera), where := f'the camera {name}')
    expect(type(settings.get('source')) in (str, int, Plain), f'source of {where}', 'a URL, a device or a video')
    try:
        settings['source'] = Source.parse(str(settings['source']), folder)
    except UserError as error:
        raise UserError(f'The source of {where}: {error}') from None
    models = names(settings.get('models'), f'models of {where}')
    is_url = any(re.search(r'://|:.*@', model) and not (folder / model).exists() for model in models)
    expect(not is_url, f'The model of {where}', 'a name or a path, and not a URL')
    settings['models'] = [model if model in SHIPPED else str(folder / user_path(model)) for model in models]
    configs, paths = settings.get('configs', {}), dict(zip(models, settings['models'], strict=True))
    is_right = isinstance(configs, dict) and all(key in paths and isinstance(configs[key], str) for key in configs)
    expect(is_right, f'configs of {where}', "some of its models, each with a config's file")
    files = {paths[model]: (str(name), folder / user_path(name)) for model, name in configs.items()}
    settings['configs'] = {model: str(file) if file.is_file() else name for model, (name, file) in files.items()}
    ignore, classes = settings.get('ignore', []), settings.get('classes', {})
    expect(isinstance(ignore, list), f'ignore of {where}', 'a list of polygons')
    expect(
        isinstance(classes, dict) and set(classes) <= set(ROLES),
        f'classes of {where}',
        f'names under {", ".join(ROLES)}',
    )
    settings['skip_still'] = meant(settings.get('skip_still', True))
    expect(isinstance(settings['skip_still'], bool), f'skip_still of {where}', 'true or false')
    settings |= watched_things(settings, where)
    settings['ignore'] = [polygon(points, f'Each region that {where} ignores') for points in ignore]
    settings['classes'] = ROLES | {role: names(each, f'classes of {where}') for role, each in classes.items()}
    return Camera(name, **settings)


def make_site(settings: Any, flags: Mapping[str, Any], folder: Path) -> Site:
    """Paths in `settings` are from `folder`. `flags` outrank them, a camera's for every camera."""
    own = {field.name for field in dataclasses.fields(Site)}
    settings = checked(settings, _keys(Site), 'the site')
    settings |= checked({key: value for key, value in flags.items() if key in own}, _keys(Site), 'the command')
    cameras = settings.pop('cameras', None)
    expect(
        isinstance(cameras, dict) and 0 < len(cameras) <= MOST_CAMERAS,
        'cameras',
        f'1 to {MOST_CAMERAS} names, each with its settings',
    )
    for_all = {key: value for key, value in flags.items() if key not in own and value is not None}
    if 'out' in settings:
        expect(isinstance(settings['out'], str | Path), 'out', 'a folder')
        settings['out'] = folder / user_path(settings['out'])
    if 'webhook' in settings:
        settings['webhook'] = Address.parse(str(settings['webhook']), ('http', 'https'))
    for key, read in dict(mqtt=read_broker, bots=read_bots).items():
        if key in settings:
            settings[key] = read(settings[key])
    made = [
        _camera(str(name), each | for_all if isinstance(each, dict) else each, folder) for name, each in cameras.items()
    ]
    return Site(made, **settings)


def site_of_sources(model: str, sources: Sequence[str], flags: Mapping[str, Any]) -> Site:
    """Each camera is named after its host or its file."""
    cameras: dict[str, Any] = {}
    for number, source in enumerate(sources, 1):
        name = re.sub('[@?=]', '_', Source.parse(source, Path()).name)[:70]
        while name in cameras:
            name = f'{name} {number}'
        cameras[name] = dict(source=source, models=model)
    return make_site(dict(cameras=cameras), flags, Path())


def read_site(file: Path, flags: Mapping[str, Any]) -> Site:
    settings = read_yaml(file)
    try:
        return dataclasses.replace(make_site(settings, flags, file.absolute().parent), file=file.absolute())
    except UserError as error:
        raise UserError(f'{file}: {error}') from None
