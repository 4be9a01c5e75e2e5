"""mmdet's `analyze_logs` knows a validation only by a `/` in its names, and takes any other for a training step."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from mine_mm.errors import UserError


def load_json_logs(paths: Sequence[str]) -> list[dict[int, dict[str, list]]]:
    """For each log, each epoch's values by name. A metric such as `coco/bbox_mAP` also goes by its last word."""
    return [_read(Path(path)) for path in paths]


def _read(path: Path) -> dict[int, dict[str, list]]:
    epochs: dict[int, dict[str, list]] = defaultdict(lambda: defaultdict(list))
    for line in path.read_text(encoding='utf-8').splitlines():
        try:
            values = dict(json.loads(line))
            if 'iter' in values:
                epoch = values.get('epoch', 1)
            else:
                epoch = values['step']
                values = {name.rpartition('/')[2]: value for name, value in values.items()} | values
                values = {name: value for name, value in values.items() if name not in ('step', 'time', 'data_time')}
        except (ValueError, TypeError, KeyError) as error:
            raise UserError(f"{path} has a line that no training wrote. Name a run's vis_data/scalars.json.") from error
        for name, value in values.items():
            epochs[epoch][name].append(value)
    names = {name for values in epochs.values() for name in values}  # the script looks for each in the first epoch
    return {epoch: defaultdict(list, {name: values[name] for name in names}) for epoch, values in epochs.items()}
