"""MMDeploy silently skips every rewrite: it runs ``exec('import …')`` and expects a local, which PEP 667 ended."""

import sys

from mmdeploy.core.rewriters import function_rewriter, rewriter_utils


def _exec_keeping_imports(source: str) -> None:
    """An import binds its name among the caller's globals, where the statements that follow find it."""
    caller = sys._getframe(1)
    exec(source, caller.f_globals, None if source.startswith('import ') else caller.f_locals)


def repair() -> None:
    for module in (function_rewriter, rewriter_utils):
        vars(module)['exec'] = _exec_keeping_imports
