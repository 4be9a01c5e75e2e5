"""Choosing a validation split for data that has none."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping
from pathlib import Path

from mine_mm.data.listing import Listing
from mine_mm.data.records import Progress
from mine_mm.data.splits.similarity import in_natural_order, recordings_of, scenes_of

VALIDATION_SHARE = 0.2

Choice = Callable[[set[Path], Mapping[Path, Hashable]], set[Path]]
"""Picks validation images from training images, given a key that only copies share."""


def relative_name(image: Path, root: Path) -> str:
    return os.path.relpath(image, root).replace(os.sep, '/')


def stills_choice(
    listing: Listing,
    seed: int,
    progress: Progress,
    *,
    references: Mapping[Path, Path] | None = None,
    with_boxes: Collection[Path] = (),
) -> Choice:
    """For images that do not say whether they are frames. Their looks tell, or those of their `references`."""

    def choose(images: set[Path], contents: Mapping[Path, Hashable]) -> set[Path]:
        shown = {image: (references or {}).get(image, image) for image in images}
        scenes = scenes_of(set(shown.values()), progress)
        origins = {image: _origin(shown[image], listing.root) for image in images}
        keys = ({image: key[shown[image]] for image in images} for key in (scenes, recordings_of(scenes)))
        families = _families(origins, contents, *keys)
        chosen = _choose_whole(families, seed)
        eventful = {name: family for name, family in families.items() if any(i in with_boxes for i in family)}
        marked = {image for family in eventful.values() for image in family}
        pool = images
        if sum(image in with_boxes for image in images) > 1 and (marked.isdisjoint(chosen) or marked <= chosen):
            # Both sides need boxes.
            clear = {name: family for name, family in families.items() if name not in eventful}
            chosen, pool = _choose_whole(eventful, seed) | _choose_whole(clear, seed), marked
            families = eventful
        if 2 * len(chosen & pool) < _wanted(pool):
            longest = max(families.values(), key=len)
            parts = _families({image: origins[image] for image in longest}, contents)
            end = _end_of(parts, _wanted(pool) - len(chosen & pool), with_boxes)
            listing.report.note(
                end, 'Most images show one scene, which flatters a model: add other scenes. Its end is for validation'
            )
            chosen |= end
        return chosen

    return choose


def choose_validation(
    scenes: Mapping[Path, Path], root: Path, seed: int, images: set[Path], contents: Mapping[Path, Hashable]
) -> set[Path]:
    """About a fifth, in whole `scenes`."""
    return _choose_whole(_families({image: _origin(scenes[image], root) for image in images}, contents), seed)


def _origin(image: Path, root: Path) -> str:
    """A name that Roboflow's variants of one picture share."""
    return relative_name(image, root).partition('.rf.')[0]


def _wanted(images: Collection[Path]) -> int:
    return max(1, round(len(images) * VALIDATION_SHARE))


def _families(names: Mapping[Path, str], *keys: Mapping[Path, Hashable]) -> dict[str, list[Path]]:
    """The images that a name or any of the `keys` joins, under the least of their names."""
    leaders = {name: name for name in names.values()}

    def leader(name: str) -> str:
        while leaders[name] != name:
            leaders[name] = leaders[leaders[name]]
            name = leaders[name]
        return name

    for key in keys:
        seen: dict[Hashable, str] = {}
        for image, name in names.items():
            first, second = sorted(map(leader, (name, seen.setdefault(key[image], name))))
            leaders[second] = first
    families = defaultdict(list)
    for image in sorted(names, key=str):
        families[leader(names[image])].append(image)
    return families


def _choose_whole(families: Mapping[str, list[Path]], seed: int) -> set[Path]:
    """By a hash of the names. A family that overshoots the fifth by far is taken only for want of others."""
    images = [image for family in families.values() for image in family]
    names = sorted(families, key=lambda name: hashlib.sha256(os.fsencode(f'{seed}/{name}')).digest())
    wanted, half = _wanted(images), len(images) / 2
    chosen: set[Path] = set()
    for enough, most in ((wanted, min(1.5 * wanted, half)), (wanted / 2, half)):
        for name in names:
            if len(chosen) < enough and len(chosen) + len(families[name]) <= most:
                chosen.update(families[name])
    return chosen


def _end_of(families: Mapping[str, list[Path]], count: int, with_boxes: Collection[Path]) -> set[Path]:
    """The last `count` images or so, in whole families. If the boxes stop before those, the end of the boxes."""
    by_first = {family[0]: family for family in families.values()}
    ordered = [by_first[first] for first in in_natural_order(by_first)]
    boxed = [place for place, family in enumerate(ordered) if any(image in with_boxes for image in family)]
    if len(boxed) > 1:
        ordered = ordered[boxed[0] : boxed[-1] + 1]
        count = min(count, max(sum(map(len, ordered)) // 3, 1))
    end: set[Path] = set()
    while len(ordered) > 1 and len(end) < count:
        end.update(ordered.pop())
    return end
