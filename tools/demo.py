"""Train and test a pipeline, on generated scenes or on a labelled folder. `watch` then shows the control room."""

import argparse
import os
import shlex
import subprocess
import sys
from pathlib import Path

from mine_mm.cli.main import guarded, main
from mine_mm.cli.options import positive
from mine_mm.data.own_files import numbered
from mine_mm.demo.cameras import SITE, playing
from mine_mm.demo.tasks import TASKS, Task
from mine_mm.errors import UserError

TOOLS = Path(__file__).parent


def run_tool(name: str, *arguments: object) -> None:
    words = [str(word) for word in arguments]
    print(f'\n$ python tools/{name}.py {shlex.join(words)}', flush=True)
    if code := subprocess.call([sys.executable, TOOLS / f'{name}.py', *words]):
        sys.exit(code)


def announce_duration(stages: dict[str, dict[str, object]], data: Path) -> None:
    from mine_mm.console import spell_duration
    from mine_mm.demo.duration import estimate_seconds

    seconds = sum(estimate_seconds(config, {'data.root': str(data), **changes}) for config, changes in stages.items())
    print(f'This will take about {spell_duration(seconds)} on this machine. Fewer EPOCHS= shorten it.', flush=True)


def plan(task: Task, epochs: int | None, *, quick: bool) -> dict[str, dict[str, object]]:
    """The configs to train, in order, each with the settings that change."""
    *enhancers, model = task.quick if quick else task.full
    stages: dict[str, dict[str, object]] = {config: {'val_dataloader': None} for config in enhancers}
    for config in enhancers if epochs else ():
        from mine_mm.config.loading import load_config

        stages[config]['train_cfg.max_epochs'] = min(epochs or 1, load_config(config, {}).train_cfg.max_epochs)
    stages[model] = {'train_cfg.max_epochs': epochs} if epochs else {}
    return stages


def show_control_room(folder: Path) -> int:
    """With the model that was trained into `folder`, until Ctrl-C."""
    run_tool('deploy', folder / 'model' / 'best.pth', '--out', folder / 'exported')
    (site := folder / 'site.yaml').write_text(SITE, encoding='utf-8')
    with playing() as url:
        os.environ['DEMO_CAMERAS'] = url
        words = ['watch', str(site), '--serve', '0']
        print(f'\n$ mine-mm {shlex.join(words)}\nOpen the page in a browser. Ctrl-C ends the demo.', flush=True)
        return main(words)


def demo(name: str, data: Path | None, epochs: int | None, parent: Path) -> int:
    if data and name == 'watch':
        raise UserError('This demo watches generated footage. Leave DATA out, or run `mine-mm watch` on your cameras.')
    task = TASKS['workers' if name == 'watch' else name]
    folder = next(each for each in numbered(parent / 'demo') if not each.resolve().exists())
    stages = plan(task, epochs, quick=not data)
    if data:
        announce_duration(stages, data)
    else:
        data = folder / 'data'
        print(f'Drawing {sum(task.counts.values())} {task.scenes} into {data}', flush=True)
        task.write(data, task.counts)

    earlier: list[object] = []
    for (config, changes), stage in zip(stages.items(), ['enhancer', 'model'][-len(stages) :], strict=True):
        options = ['--cfg-options', *(f'{key}={value}' for key, value in changes.items())] if changes else []
        run_tool('train', config, '--data', data, '--work-dir', folder / stage, *earlier, *options)
        earlier = ['--enhancer', folder / stage / 'last.pth']
    if name == 'watch':
        return show_control_room(folder)
    results = folder / 'results'
    run_tool('test', config, folder / 'model' / 'best.pth', '--data', data, '--work-dir', results)
    print(f'\nThe table is {results / "table.md"}, and the pictures are {results / "before_after.jpg"}')
    return 0


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--task', choices=[*TASKS, 'watch'], default='workers')
    parser.add_argument('--data', type=Path, metavar='PATH', help='your labelled folder, in place of generated scenes')
    parser.add_argument(
        '--epochs', type=positive, metavar='N', help="the last stage's epochs, and the most for the first"
    )
    parser.add_argument('--out', type=Path, default=Path('work_dirs'), metavar='DIR', help="the results' parent folder")
    args = parser.parse_args()
    sys.exit(guarded(lambda: demo(args.task, args.data, args.epochs, args.out)))
