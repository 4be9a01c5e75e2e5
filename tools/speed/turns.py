"""Running contenders in turn, and setting their times against each other."""

import dataclasses
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

LOG = 'contenders.log'
PAUSE = 0.1  # for the other side's threads to stop spinning
WARM_UP_UNITS = 6


@dataclasses.dataclass
class Contender:
    """`function` is in this folder, and `python` of the environment to run it in."""

    function: str
    arguments: tuple[Any, ...] = ()
    python: str = sys.executable

    @contextmanager
    def started(self) -> Iterator[subprocess.Popen]:
        command = [
            self.python,
            str(Path(__file__).with_name('contender.py')),
            self.function,
            json.dumps(self.arguments),
        ]
        pipes: dict[str, Any] = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding='utf-8', bufsize=1)
        with open(LOG, 'ab') as log, subprocess.Popen(command, stderr=log, **pipes) as process:
            yield process

    def once(self) -> dict[str, Any]:
        """Of a function that returns: its `result`, and the whole process's `seconds` and peak `megabytes`."""
        start = time.perf_counter()
        with self.started() as process:
            answer = _ask(process)
        return answer | dict(seconds=time.perf_counter() - start)


def _ask(process: Any, units: int = 0) -> dict[str, Any]:
    if units:
        time.sleep(PAUSE)
        print(units, file=process.stdin)
    if not (line := process.stdout.readline()):
        raise SystemExit(f'{process.args[2]} failed. See {Path(LOG).absolute()}')
    return json.loads(line)


def take_turns(contenders: Mapping[str, Contender], *, units: int, rounds: int) -> dict[str, list[dict[str, Any]]]:
    """For each contender and round, the `seconds` of a unit and the peak `megabytes` so far, after warming up."""
    with ExitStack() as stack:
        processes: dict[str, subprocess.Popen] = {}
        for name, contender in contenders.items():
            _ask(process := processes.setdefault(name, stack.enter_context(contender.started())))
            _ask(process, max(units, WARM_UP_UNITS * (units > 1)))
        turns = [{name: _ask(process, units) for name, process in processes.items()} for _ in range(rounds)]
    return {name: [turn[name] | dict(seconds=turn[name]['seconds'] / units) for turn in turns] for name in contenders}


def report(title: str, turns: Mapping[str, list[dict[str, Any]]], notes: Mapping[str, str] | None = None) -> None:
    """Those called `ours...` are set against the fastest of the others: the median ratio of a round, and its range."""
    medians = {name: statistics.median(turn['seconds'] for turn in own) for name, own in turns.items()}
    peer = min((name for name in turns if not name.startswith('ours')), key=medians.__getitem__)
    print(f'\n{title}')
    for name, own in turns.items():
        ratios = [theirs['seconds'] / turn['seconds'] for turn, theirs in zip(own, turns[peer], strict=True)]
        ratio = f'{statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})' * name.startswith('ours')
        spent = f'{medians[name]:8.1f} s ' if medians[name] >= 10 else f'{1000 * medians[name]:8.1f} ms'
        note = (notes or {}).get(name, '')
        print(f'  {name:22} {spent} {own[-1]["megabytes"]:6.0f} MB  {ratio:24} {note}'.rstrip(), flush=True)
