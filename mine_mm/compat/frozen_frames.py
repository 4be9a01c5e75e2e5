"""Importing ``mmdeploy.apis`` takes seconds, because each of its pipelines calls ``inspect.stack()``.

For every frame of Python's own import code, which has no file, ``inspect`` searches all loaded modules for the owner.
"""

import inspect


def repair() -> None:
    """Enter the owners in the table that ``inspect`` reads before it searches."""
    for name in ('importlib._bootstrap', 'importlib._bootstrap_external', 'runpy'):
        inspect.modulesbyfile[f'<frozen {name}>'] = name
