"""Put a checkpoint into the package under a shipped model's name: in half precision, and with no path in it."""

import argparse
from pathlib import Path

import torch

from mine_mm.checkpoints.format import open_checkpoint, stamp, stamp_of
from mine_mm.config.walking import test_pipeline_of
from mine_mm.runtime.named import SHIPPED, SHIPPED_FOLDER

KEPT_SETTINGS = ('default_scope', 'model', 'fusion', 'classical', 'clahe', 'resolved_with')


def pack(path: Path, name: str, threshold: float | None) -> None:
    checkpoint = open_checkpoint(path)
    facts = stamp_of(checkpoint)
    config = {key: value for key, value in facts['config'].items() if key in KEPT_SETTINGS}
    config['test_pipeline'] = test_pipeline_of(facts['config'])
    weights = {key: value.half() if value.ndim > 1 else value for key, value in checkpoint['state_dict'].items()}
    meta = dict(
        mine_mm=stamp(config=config, threshold=threshold, trained_on=facts['trained_on']),
        dataset_meta=checkpoint['meta'].get('dataset_meta', {}),
    )
    torch.save(dict(meta=meta, state_dict=weights), file := SHIPPED_FOLDER / f'{name}.pth')
    print(f'Wrote {file}: {file.stat().st_size / 1e6:.1f} MB')


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('checkpoint', type=Path)
    parser.add_argument('name', choices=SHIPPED)
    parser.add_argument('--threshold', type=float, help="a detector's default cut")
    args = parser.parse_args()
    pack(args.checkpoint, args.name, args.threshold)
