"""A site's YAML file, with its names as they were typed. YAML itself reads `1.1` and `1.10` as one number."""

from pathlib import Path
from typing import Any

from mine_mm.data.text import MAX_SETTINGS_BYTES, read_bytes
from mine_mm.errors import UserError

_TAG = 'tag:yaml.org,2002:'


class Plain(str):
    """Text that YAML takes for the number or truth value `meant`."""

    meant: Any


def read_yaml(file: Path) -> Any:
    return parse_yaml(read_bytes(file, MAX_SETTINGS_BYTES), file)


def parse_yaml(contents: bytes | str, file: Path) -> Any:
    import yaml

    class Loader(yaml.SafeLoader):
        def compose_mapping_node(self, anchor: Any) -> Any:
            """YAML lets the second of two cameras with one name replace the first, which would go unwatched."""
            node, names = super().compose_mapping_node(anchor), set()
            for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
                if key.value in names:
                    raise UserError(f'{file}:{key.start_mark.line + 1}: this name is used twice. Rename or remove one.')
                names.add(key.value)
                key.tag = key.tag if key.tag == f'{_TAG}merge' else f'{_TAG}str'
            return node

    def plain(loader: Any, node: Any) -> Plain:
        text = Plain(loader.construct_scalar(node))
        text.meant = yaml.SafeLoader.yaml_constructors[node.tag](loader, node)
        return text

    for kind in ('int', 'float', 'bool'):
        Loader.add_constructor(_TAG + kind, plain)
    Loader.add_constructor(f'{_TAG}timestamp', Loader.yaml_constructors[f'{_TAG}str'])
    try:
        return yaml.load(contents, Loader)
    except (yaml.YAMLError, ValueError, LookupError, RecursionError) as error:  # its message quotes the line
        line = f':{mark.line + 1}' if (mark := getattr(error, 'problem_mark', None)) else ''
        raise UserError(f'{file}{line} is not UTF-8 YAML. Check the indentation, and put each URL in quotes.') from None
