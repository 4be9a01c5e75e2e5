"""What to watch and what to do about it, from flags or from a YAML file."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from mine_mm.errors import UserError
from mine_mm.runtime.named import SHIPPED

from .addresses import Address
from .site_yaml import Plain, read_yaml
from .sources import Source

RULES = ('smoke', 'no_helmet', 'zone')
ROLES = {
    'person': ('person', 'people', 'worker', 'miner', '人', '人员', '工人', '矿工'),
    'helmet': ('helmet', 'hardhat', 'safety helmet', 'with helmet', '安全帽'),
    'head': ('head', 'bare head', 'no helmet', 'no hardhat', 'without helmet', '头', '人头', '未戴安全帽', '无安全帽'),
    'smoke': ('smoke', '烟', '烟雾'),
}
LIMITS = dict(
    rate=(0.1, 60),
    score_thr=(0, 1),
    min_person_height=(0, 1),
    frozen_seconds=(1, 1e6),
    snapshot_megabytes=(0, 1e7),
)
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
    ignore: Sequence[np.ndarray] = ()
    min_person_height: float = 0.1
    rate: float = 5
    score_thr: float | None = None
    skip_still: bool = True
    frozen_seconds: float = 30
    classes: Mapping[str, Sequence[str]] = dataclasses.field(default_factory=lambda: ROLES)

    def without_ignored(self, picture: np.ndarray) -> np.ndarray:
        picture = picture.copy() if self.ignore else picture
        for polygon in self.ignore:
            cv2.fillPoly(picture, [(polygon * picture.shape[1::-1]).round().astype(np.int32)], (0, 0, 0))
        return picture


@dataclasses.dataclass
class Site:
    cameras: Sequence[Camera]
    out: Path = Path('work_dirs', 'watch')
    webhook: Address | None = None
    snapshot_megabytes: float = 1000


def _expect(is_right: bool, what: str, wanted: str) -> None:
    """The value is never shown, since a slip of the pen can put a password anywhere."""
    if not is_right:
        raise UserError(f'{what} should be {wanted}. Mend it.')


def _meant(value: Any) -> Any:
    """Where a number or a truth value belongs."""
    return value.meant if isinstance(value, Plain) else value


def _checked(settings: Any, kind: type, where: str) -> dict[str, Any]:
    known = [field.name for field in dataclasses.fields(kind) if field.name != 'name']
    _expect(isinstance(settings, dict), where, f'settings among {", ".join(known)}')
    for key in settings.keys() - set(known):
        name = f'the setting {key}' if re.fullmatch(r'[a-z_ -]{1,30}', str(key), re.IGNORECASE) else 'a setting'
        raise UserError(f'{where} has {name}, which is not one of {", ".join(known)}. Mend it.')
    settings = {key: value for key, value in settings.items() if value is not None}
    for key in settings.keys() & LIMITS:
        least, most = LIMITS[key]
        value = settings[key] = _meant(settings[key])
        is_right = type(value) in (int, float) and least <= value <= most
        _expect(is_right, f'{key} of {where}', f'a number from {least:,} to {most:,.0f}, without quotes')
    return settings


def _names(value: Any, what: str) -> list[str]:
    names = value if isinstance(value, list) else [value]
    _expect(bool(names) and all(isinstance(name, str) for name in names), what, 'a name or a list of names')
    return list(dict.fromkeys(map(str, names)))


def _polygon(points: Any, what: str) -> np.ndarray:
    def is_point(point: Any) -> bool:
        shares = list(map(_meant, point)) if isinstance(point, list) else []
        return len(shares) == 2 and all(type(v) in (int, float) and 0 <= v <= 1 for v in shares)

    is_right = isinstance(points, list) and all(map(is_point, points)) and len(points) > 2
    corners = np.array([list(map(_meant, point)) for point in points] if is_right else [], np.float32)
    _expect(
        is_right and cv2.contourArea(corners) > 0,
        what,
        'three or more corners [x, y], in turn, as shares of the frame from 0 to 1',
    )
    return corners


def _camera(name: str, settings: Any, folder: Path) -> Camera:
    _expect(bool(re.fullmatch(r'[^@?=]{1,80}', name)), "A camera's name", 'up to 80 characters, without @, ? or =')
    settings = _checked(settings, Camera, where := f'the camera {name}')
    _expect(type(settings.get('source')) in (str, int, Plain), f'source of {where}', 'a URL, a device or a video')
    try:
        settings['source'] = Source.parse(str(settings['source']), folder)
    except UserError as error:
        raise UserError(f'The source of {where}: {error}') from None
    models = _names(settings.get('models'), f'models of {where}')
    is_url = any(re.search(r'://|:.*@', model) and not (folder / model).exists() for model in models)
    _expect(not is_url, f'The model of {where}', 'a name or a path, and not a URL')
    settings['models'] = [model if model in SHIPPED else str(folder / Path(model).expanduser()) for model in models]
    configs, paths = settings.get('configs', {}), dict(zip(models, settings['models'], strict=True))
    is_right = isinstance(configs, dict) and all(key in paths and isinstance(configs[key], str) for key in configs)
    _expect(is_right, f'configs of {where}', "some of its models, each with a config's file")
    files = {paths[model]: (str(name), folder / Path(name).expanduser()) for model, name in configs.items()}
    settings['configs'] = {model: str(file) if file.is_file() else name for model, (name, file) in files.items()}
    if 'rules' in settings:
        settings['rules'] = _names(settings['rules'], f'rules of {where}')
        _expect(set(settings['rules']) <= set(RULES), f'rules of {where}', f'among {", ".join(RULES)}')
    zones, ignore, classes = settings.get('zones', {}), settings.get('ignore', []), settings.get('classes', {})
    _expect(isinstance(zones, dict), f'zones of {where}', 'names, each with a polygon')
    _expect(isinstance(ignore, list), f'ignore of {where}', 'a list of polygons')
    _expect(
        isinstance(classes, dict) and set(classes) <= set(ROLES),
        f'classes of {where}',
        f'names under {", ".join(ROLES)}',
    )
    settings['skip_still'] = _meant(settings.get('skip_still', True))
    _expect(isinstance(settings['skip_still'], bool), f'skip_still of {where}', 'true or false')
    _expect(
        bool(zones) == ('zone' in settings.get('rules', ['zone'] * bool(zones))),
        f'The rule zone of {where}',
        'named when there are zones, and only then',
    )
    settings['zones'] = {str(key): _polygon(points, f'A zone of {where}') for key, points in zones.items()}
    settings['ignore'] = [_polygon(points, f'Each region that {where} ignores') for points in ignore]
    settings['classes'] = ROLES | {role: _names(names, f'classes of {where}') for role, names in classes.items()}
    return Camera(name, **settings)


def make_site(settings: Any, flags: Mapping[str, Any], folder: Path) -> Site:
    """Paths in `settings` are from `folder`. `flags` outrank them, a camera's for every camera."""
    own = {field.name for field in dataclasses.fields(Site)}
    settings = _checked(settings, Site, 'the site')
    settings |= _checked({key: value for key, value in flags.items() if key in own}, Site, 'the command')
    cameras = settings.pop('cameras', None)
    _expect(
        isinstance(cameras, dict) and 0 < len(cameras) <= MOST_CAMERAS,
        'cameras',
        f'1 to {MOST_CAMERAS} names, each with its settings',
    )
    for_all = {key: value for key, value in flags.items() if key not in own and value is not None}
    if 'out' in settings:
        _expect(isinstance(settings['out'], str | Path), 'out', 'a folder')
        settings['out'] = folder / Path(settings['out']).expanduser()
    if 'webhook' in settings:
        settings['webhook'] = Address.parse(str(settings['webhook']), ('http', 'https'))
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
        return make_site(settings, flags, file.absolute().parent)
    except UserError as error:
        raise UserError(f'{file}: {error}') from None
