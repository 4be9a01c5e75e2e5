"""The share of pictures in which a detector finds a person, among images and videos that show none."""

import argparse
from pathlib import Path

from mine_mm.apis import Detections, Inferencer


def main(model: str, inputs: list[Path], score_thr: float | None) -> None:
    inferencer, flagged, total = Inferencer(model, score_thr=score_thr), 0, 0
    for path in inputs:
        found = [
            any(each.label == 'person' for each in result)
            for result in inferencer.stream(path)
            if isinstance(result, Detections)
        ]
        print(f'{path.name}: {sum(found)} of {len(found)}', flush=True)
        flagged, total = flagged + sum(found), total + len(found)
    print(f'In all: {flagged} of {total}, or {flagged / total:.2%}')


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('model')
    parser.add_argument('inputs', nargs='+', type=Path)
    parser.add_argument('--score-thr', type=float)
    main(**vars(parser.parse_args()))
