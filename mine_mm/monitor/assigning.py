"""Which of a camera's models judges which rule."""

from collections.abc import Mapping
from typing import NamedTuple

from mine_mm.errors import UserError
from mine_mm.runtime.description import Description

from .rule_settings import CONDITIONS, RuleSettings
from .rules import wanted_by
from .scene import are_called
from .settings import Camera

NO_HEAD_CLASS = (
    'The rule no_helmet alarms on a bare head, and no model of this camera has such a class. Use `workers`, exported '
    'anew if need be, or train with a class `head`; or list the other rules under `rules`.'
)
NO_RULE = 'No rule is set for this model. Draw a zone or a line.'


class Assignment(NamedTuple):
    """`rules` are by the model's name. `lacks_heads` is no reason to leave the camera's other rules unwatched."""

    rules: dict[str, list[RuleSettings]]
    lacks_heads: bool


def _can_judge(about: Description, rule: RuleSettings, camera: Camera) -> bool:
    has_classes = all(are_called(about.classes, camera, name).any() for name in rule.classes)
    return has_classes and about.task == CONDITIONS[rule.when].task


def _knows_only_helmets(about: Description, camera: Camera) -> bool:
    """Whoever names such a model expects the helmet rule, which it cannot judge."""
    helmets, heads = (are_called(about.classes, camera, role).any() for role in ('helmet', 'head'))
    return bool(helmets and not heads)


def assign(camera: Camera, models: Mapping[str, Description], *, may_draw: bool = False) -> Assignment:
    """Each rule goes to the first model that can judge it. A model may wait for its rule if one `may_draw` it."""
    rules: dict[str, list[RuleSettings]] = {name: [] for name in models}
    left: list[RuleSettings] = []
    for rule in wanted_by(camera):
        judges = (rules[name] for name, about in models.items() if _can_judge(about, rule, camera))
        next(judges, left).append(rule)
    for rule in left:
        if rule.event == 'no_helmet' and camera.rules:
            raise UserError(f'The camera {camera.name}: {NO_HEAD_CLASS}')
        if rule.event not in ('smoke', 'no_helmet') or camera.rules:
            kind = 'a segmentor' if CONDITIONS[rule.when].task == 'segmentation' else 'a detector'
            known = '; '.join(', '.join(about.classes) for about in models.values())
            raise UserError(
                f'The rule {rule.title} of the camera {camera.name} needs a model of {" and ".join(rule.classes)}, '
                f"{kind}. Its models' classes are: {known}."
            )
    only_helmets = [name for name, about in models.items() if _knows_only_helmets(about, camera)]
    for name, about in models.items():
        if not (rules[name] or name in only_helmets or (may_draw and about.classes)):
            raise UserError(
                f'{name} gives the camera {camera.name} no rule to judge. Name a detector of bare heads, of people in '
                f'zones or of smoke, or write alarms for its classes, {list(about.classes)}.'
            )
    if not (may_draw or any(rules.values())):
        raise UserError(f'The camera {camera.name}: {NO_HEAD_CLASS}')
    return Assignment(rules, bool(only_helmets) and any(rule.event == 'no_helmet' for rule in left))
