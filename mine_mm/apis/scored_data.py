"""Choosing the images and classes that a test scores, given what its checkpoint has learnt and seen."""

import dataclasses
from pathlib import Path

from mmengine.config import Config

from mine_mm.checkpoints.format import classes_of, stamp_of
from mine_mm.config.resolve import bind_loop, index_data, record_split, source_of
from mine_mm.console import say
from mine_mm.data.index import DataIndex
from mine_mm.data.joined import JoinedIndex
from mine_mm.data.masks.polygons import BACKGROUND
from mine_mm.datasets.provenance import among
from mine_mm.errors import UserError


def bind_test_data(config: Config, checkpoint: dict, folder: Path) -> None:
    facts, learnt = stamp_of(checkpoint), classes_of(checkpoint)
    given = (config.get('data') or {}).get('classes')
    source = source_of(config)
    is_narrowed = bool(given) and config.default_scope == 'mmdet' and set(source.classes or ()) < set(learnt)
    if given and learnt and not is_narrowed and set(source.classes or ()) | {BACKGROUND} != {*learnt, BACKGROUND}:
        raise UserError(f'The checkpoint learnt {list(learnt)}, and the classes named are {given}. Leave those out.')
    if learnt and not is_narrowed:
        source = dataclasses.replace(source, classes=None)
    index = index_data(config, source)
    if learnt and index.legend:
        index = _with_learnt_names(index, checkpoint)
        config.setdefault('contact', checkpoint['meta'].get('dataset_meta', {}).get('contact'))
    if learnt and index.classes:
        if not set(learnt) & set(index.classes) - {BACKGROUND}:
            raise UserError(
                f'The checkpoint learnt {list(learnt)}, and {source.root} labels {list(index.classes)}. '
                'No name is in both. Name the right data, or rename its classes.'
            )
        if others := [name for name in index.classes if name not in learnt]:
            say(f'Not scored, since the checkpoint did not learn them: {", ".join(others)}.')

    if index.splits.get('test') or (index.splits.get('val') and not index.split_was_made):
        split = 'test' if index.splits.get('test') else 'val'
    else:
        split, index = 'test', _not_trained_on(index, facts)
        source = record_split(config, source, index, folder / 'tested')
    _tell_what_was_seen(index, split, facts)
    bind_loop(config, source, index, 'test', split, learnt or index.classes)


def _with_learnt_names(index: DataIndex, checkpoint: dict) -> DataIndex:
    """Masks that name no classes take the names that training gave to their indices and colours."""
    assert index.legend
    learnt = classes_of(checkpoint)
    aliases = dict(checkpoint['meta'].get('dataset_meta', {}).get('aliases', ()))
    aliases = aliases or {BACKGROUND: learnt[0], **{f'class_{label}': name for label, name in enumerate(learnt)}}
    aliases = index.legend.aliases | {name: alias for name, alias in aliases.items() if name not in learnt}
    classes = tuple(dict.fromkeys(aliases.get(name, name) for name in index.classes))
    return dataclasses.replace(index, classes=classes, legend=dataclasses.replace(index.legend, aliases=aliases))


def _not_trained_on(index: DataIndex, facts: dict) -> DataIndex:
    """For data with no split to score: a test split of every image that the checkpoint did not train on."""
    if isinstance(index, JoinedIndex):
        raise UserError('Folders that are tested together each need a val or test split. Test them one at a time.')
    records = [record for split in index.splits.values() for record in split]
    seen = among((record.image for record in records), facts.get('trained_on'))
    unseen = [record for record, known in zip(records, seen, strict=True) if not known]
    if not unseen:
        raise UserError(f'The checkpoint trained on every usable image of {index.root}. Name others with --test-list.')
    say(f'The data has no test split, so the test takes all of it but {sum(seen)} images known from training.')
    return dataclasses.replace(index, splits={'test': unseen})


def _tell_what_was_seen(index: DataIndex, split: str, facts: dict) -> None:
    images = [record.image for record in index.splits[split]]
    say(f'Testing on the {split} split: {len(images)} images.')
    if trained := sum(among(images, facts.get('trained_on'))):
        say(f'Warning: the checkpoint trained on {trained} of them, so the scores are too high.')
    if picked := sum(among(images, facts.get('picked_on'))):
        say(
            f'Note: {picked} of them are the validation images on which training picked its best checkpoint and its '
            'threshold. A separate test split (--test-list) gives a fairer score.'
        )
