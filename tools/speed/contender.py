"""One side of a comparison, in a process of its own: contender.py MODULE.FUNCTION JSON_ARGUMENTS.

It needs only Python's own library, so it runs in a peer's environment too. A function that is to be timed calls `tick`
after each unit of work. The process then works only in its turns: a line on its input says for how many units, and it
answers with their seconds and its peak memory.
"""

import importlib
import json
import os
import resource
import sys
import time
from collections.abc import Callable
from typing import Any

_answers = os.fdopen(os.dup(1), 'w', buffering=1)
_left, _start = 1, time.perf_counter()


def _answer(result: Any = None) -> None:
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == 'darwin' else 1e3)
    print(json.dumps(dict(seconds=time.perf_counter() - _start, megabytes=megabytes, result=result)), file=_answers)


def tick() -> None:
    global _left, _start
    if _left := _left - 1:
        return
    _answer()
    if not (line := sys.stdin.readline()):
        os._exit(0)
    _left, _start = int(line), time.perf_counter()


def repeat(job: Callable[[], Any]) -> None:
    while True:
        job()
        tick()


if __name__ == '__main__':
    sys.modules['contender'] = sys.modules['__main__']
    sys.modules['openvino_telemetry'] = None  # type: ignore[assignment]
    os.environ.update(YOLO_OFFLINE='1', YOLO_AUTOINSTALL='false')
    os.environ.setdefault('OMP_NUM_THREADS', str(os.cpu_count()))  # Ultralytics would take one
    os.dup2(2, 1)  # the libraries' own printing
    module, _, function = sys.argv[1].partition('.')
    _answer(getattr(importlib.import_module(module), function)(*json.loads(sys.argv[2])))
