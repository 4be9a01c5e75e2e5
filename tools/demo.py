"""Train and test the two-stage pipeline, on generated scenes or on a labelled folder."""

import argparse
import itertools
import shlex
import subprocess
import sys
from pathlib import Path

from mine_mm.cli.main import guarded
from mine_mm.cli.options import positive
from mine_mm.demo.roadway import write_roadway_data

TOOLS = Path(__file__).parent
SCENES = dict(train=320, val=32, test=64)


def run_tool(name: str, *arguments: object) -> None:
    words = [str(word) for word in arguments]
    print(f'\n$ python tools/{name}.py {shlex.join(words)}', flush=True)
    if code := subprocess.call([sys.executable, TOOLS / f'{name}.py', *words]):
        sys.exit(code)


def announce_duration(config: str, data: Path, epochs: int | None, enhancer_epochs: int) -> None:
    from mine_mm.demo.duration import estimate_seconds
    from mine_mm.engine.console import spell_duration

    overrides = {'data.root': str(data)} | ({'train_cfg.max_epochs': epochs} if epochs else {})
    seconds = estimate_seconds(config, overrides, enhancer_epochs=enhancer_epochs)
    print(f'This will take about {spell_duration(seconds)} on this machine. Fewer EPOCHS= shorten it.', flush=True)


def demo(data: Path | None, epochs: int | None, parent: Path) -> int:
    names = itertools.chain(['demo'], (f'demo_{number}' for number in itertools.count(2)))
    folder = next(parent / name for name in names if not (parent / name).exists())
    if data:
        config, enhancer_epochs, size = 'lienet_yolov8-hfe_n_cpu', min(5, epochs or 5), []
        announce_duration(config, data, epochs, enhancer_epochs)
    else:
        config, enhancer_epochs, size, data = 'demo_workers', 2, ['--image-size', 160], folder / 'data'
        print(f'Drawing {sum(SCENES.values())} dark roadway scenes into {data}', flush=True)
        write_roadway_data(data, SCENES)

    enhancer, detector, results = folder / 'enhancer', folder / 'detector', folder / 'results'
    stage_one = ['--epochs', enhancer_epochs, *size, '--cfg-options', 'val_dataloader=None']
    stage_two = ['--enhancer', enhancer / 'last.pth', *(['--epochs', epochs] if epochs else [])]
    run_tool('train', 'lienet_cpu', '--data', data, '--work-dir', enhancer, *stage_one)
    run_tool('train', config, '--data', data, '--work-dir', detector, *stage_two)
    run_tool('test', config, detector / 'best.pth', '--data', data, '--work-dir', results)
    print(f'\nThe table is {results / "table.md"}, and the pictures are {results / "before_after.jpg"}')
    return 0


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--data', type=Path, metavar='PATH', help='your labelled folder, in place of generated scenes')
    parser.add_argument('--epochs', type=positive, metavar='N', help="the detector's epochs")
    parser.add_argument('--out', type=Path, default=Path('work_dirs'), metavar='DIR', help="the results' parent folder")
    args = parser.parse_args()
    sys.exit(guarded(lambda: demo(args.data, args.epochs, args.out)))
