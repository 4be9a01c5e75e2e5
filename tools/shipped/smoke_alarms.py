"""The share of frames that a smoke model flags, in `smoke-cctv` and in each of `smoke-clips`, as they are and dark."""

import argparse
import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from mine_mm.apis import Inferencer
from mine_mm.benchmark.cases import Condition, read_data
from mine_mm.config.data_source import DataSource
from mine_mm.data.video.files import Video
from mine_mm.datasets.transforms import LowLightSynthesis

DARK = dict(type='LowLightSynthesis', model='physical')


def main(model: str, cctv: Path, clips: Path, split: str, thresholds: Sequence[float], every: float | None) -> None:
    inferencer = Inferencer(model, fused=True, score_thr=0)
    fusion, cuts = inferencer.description.fusion, thresholds or [inferencer.description.threshold or 0]
    assert fusion

    def report(title: str, pictures: Iterable[np.ndarray]) -> None:
        best = np.array([result.scores.max(initial=0) for result in inferencer.stream(pictures)])  # type: ignore[attr-defined]
        print(f'{title:36}', *(f'{(best >= cut).sum():4} of {len(best):3} at {cut:g}' for cut in cuts), flush=True)

    data = read_data(DataSource(str(cctv.absolute()), ('smoke',), sequences=True), 'detection')
    rows = csv.DictReader((clips / 'clips.tsv').read_text('utf-8').splitlines(), delimiter='\t')
    videos = [Video(clips / row['file']) for row in rows if row['split'] == split]
    for light, degradation in (('', None), (', dark', DARK)):
        condition = Condition('', data, data.index.splits[split], degradation)
        for kind, has_smoke in (('smoke', True), ('clear', False)):
            records = [record for record in condition.records if bool(record.boxes) == has_smoke]
            report(f'cctv, {kind}{light}', (condition.pictures(record, fusion)[1] for record in records))
        for video in videos:
            frames: Iterable[np.ndarray] = (frame.image for frame in video.frames(every))
            if degradation:
                darken, moment = LowLightSynthesis('physical').degrade, np.random.default_rng(1)
                frames = (darken(frame, np.random.default_rng(0), moment) for frame in frames)
            report(f'{video.path.stem}{light}', fusion.stream(frames, fusion.spacing_at(every or video.interval)))


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('model')
    parser.add_argument('cctv', type=Path)
    parser.add_argument('clips', type=Path)
    parser.add_argument('--split', choices=['train', 'val'], default='val')
    parser.add_argument('--thresholds', type=float, nargs='+', default=[], help="by default, the model's own")
    parser.add_argument('--every', type=float, metavar='SECONDS', help="score only some of a clip's frames")
    main(**vars(parser.parse_args()))
