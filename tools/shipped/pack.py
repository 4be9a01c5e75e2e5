"""Put a checkpoint into the package under a shipped model's name, with the graph that predicts without torch.

The weights are kept in half precision, and no path is kept. Given only a name, it makes that model's graph anew, as a
change to its network's code needs.
"""

import argparse
from pathlib import Path

from mine_mm.checkpoints.format import open_checkpoint, stamp, stamp_of, write_checkpoint
from mine_mm.config.walking import test_pipeline_of
from mine_mm.deploy.in_place import write_graph_beside
from mine_mm.runtime.named import SHIPPED, SHIPPED_FOLDER

KEPT_SETTINGS = ('default_scope', 'model', 'fusion', 'classical', 'clahe', 'resolved_with')


def pack(path: Path, file: Path, threshold: float | None) -> None:
    checkpoint = open_checkpoint(path)
    facts = stamp_of(checkpoint)
    config = {key: value for key, value in facts['config'].items() if key in KEPT_SETTINGS}
    config['test_pipeline'] = test_pipeline_of(facts['config'])
    weights = {
        key: (value.half() if value.ndim > 1 else value).contiguous().clone()  # as the graph reads them
        for key, value in checkpoint['state_dict'].items()
    }
    meta = dict(
        mine_mm=stamp(config=config, threshold=threshold, trained_on=facts['trained_on']),
        dataset_meta=checkpoint['meta'].get('dataset_meta', {}),
    )
    write_checkpoint(dict(meta=meta, state_dict=weights), file)


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('checkpoint', type=Path, nargs='?')
    parser.add_argument('name', choices=SHIPPED)
    parser.add_argument('--threshold', type=float, help="a detector's default cut")
    args = parser.parse_args()
    file = SHIPPED_FOLDER / f'{args.name}.pth'
    if args.checkpoint:
        pack(args.checkpoint, file, args.threshold)
    print(f'Checked: {write_graph_beside(file)}.')
    for each in sorted(SHIPPED_FOLDER.glob(f'{args.name}.*')):
        print(f'{each}: {each.stat().st_size / 1e6:.2f} MB')
