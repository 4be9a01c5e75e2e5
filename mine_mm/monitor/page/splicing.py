"""Changing one value in a YAML text, with every other character left as it was typed."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import yaml

from ..site_yaml import Plain


class _Node(NamedTuple):
    """`entries` are a written-out mapping's keys and values. `scalars` are the spans in which `#` starts no comment."""

    event: Any
    end: int
    scalars: list[tuple[int, int]]
    entries: list[tuple[_Node, _Node]] | None = None

    @property
    def start(self) -> int:
        return self.event.start_mark.index


def _read(event: Any, events: Iterator[Any]) -> _Node:
    if not isinstance(event, yaml.CollectionStartEvent):
        return _Node(event, event.end_mark.index, [(event.start_mark.index, event.end_mark.index)])
    children = []
    while not isinstance(last := next(events), yaml.CollectionEndEvent):
        children.append(_read(last, events))
    entries = list(zip(children[::2], children[1::2], strict=True)) if isinstance(last, yaml.MappingEndEvent) else None
    end = last.end_mark.index if event.flow_style and last.end_mark else children[-1].end
    return _Node(event, end, [span for child in children for span in child.scalars], entries)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(
    Plain, lambda dumper, text: dumper.represent_scalar(dumper.represent_data(text.meant).tag, str(text))
)


def _entry(key: str, value: Any) -> str:
    settings: dict[str, Any] = dict(default_flow_style=True, allow_unicode=True, sort_keys=False, width=math.inf)
    return yaml.dump({key: value}, Dumper=_Dumper, **settings).strip()[1:-1]


def _name(key: Any) -> str | None:
    """None for the key that merges another mapping in."""
    return key.value if isinstance(key, yaml.ScalarEvent) and (key.style or key.value != '<<') else None


def _replaced(text: str, key: _Node, value: _Node, end: int, entry: str, newline: str) -> str:
    """The comments among the old value's lines move above it. A line that is left empty goes."""
    edges = [key.end, *(edge for span in value.scalars for edge in span), end]
    comments = [
        each
        for gap in zip(edges[::2], edges[1::2], strict=True)
        for each in re.findall(r'#[^\r\n]*', text[slice(*gap)])
    ]
    start = text.rfind('\n', 0, key.start) + 1
    rest = text[start : key.start] + entry + text[end:]
    indent = ' ' * key.event.start_mark.column
    return text[:start] + ''.join(indent + each + newline for each in comments) + re.sub(r'\A[ \t]*\r?\n', '', rest)


def spliced(text: str, path: Sequence[str], wanted: Any) -> str:
    """`text` with what the document `wanted` has at `path`, or without that key if it has none.

    A mapping on the way that is an alias, or that is merged in, is written out in full.
    """
    events, newline = yaml.parse(text, yaml.SafeLoader), '\r\n' if '\r\n' in text else '\n'
    node = _read(next(event for event in events if isinstance(event, yaml.NodeEvent)), events)
    for depth, name in enumerate(path, 1):
        entries, is_flow, wanted = node.entries or [], node.event.flow_style, wanted.get(name)
        entry, is_last = _entry(name, wanted), depth == len(path)
        keys = {_name(key.event): (key, value) for key, value in entries}
        if name not in keys:
            end = entries[-1][1].end if entries else node.end - 1
            if is_flow:
                return text[:end] + ', ' * bool(entries) + entry + text[end:]
            end = end - 1 + len(re.split(r'[\r\n]', text[end - 1 :], maxsplit=1)[0])
            return text[:end] + newline + ' ' * entries[0][0].event.start_mark.column + entry + text[end:]
        key, node = keys[name]
        if is_last and wanted is None and None not in keys:
            comma = re.match(r'\s*, *', text[node.end :]) if is_flow else None
            return _replaced(text, key, node, node.end + (comma.end() if comma else 0), '', newline)
        if is_last or node.entries is None:
            if node.event.anchor and not isinstance(node.event, yaml.AliasEvent):
                cut = len(_entry(name, 0)) - 1
                entry = f'{entry[:cut]}&{node.event.anchor} {entry[cut:]}'
            return _replaced(text, key, node, node.end, entry, newline)
    return text
