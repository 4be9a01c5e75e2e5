"""Packaging. A wheel carries configs, tools and the model index in ``mine_mm/.mim``, as OpenMMLab's packages do."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).parent


class BuildWithConfigs(build_py):
    """Copies configs and tools into the built package. An editable install reads the checkout's own.

    tools/speed stays out: it needs a clone, and other environments beside it.
    """

    def run(self) -> None:
        super().run()
        mim = Path(self.build_lib, 'mine_mm', '.mim')
        shutil.rmtree(mim, ignore_errors=True)
        for folder in ('configs', 'tools'):
            shutil.copytree(ROOT / folder, mim / folder, ignore=shutil.ignore_patterns('__pycache__', 'speed'))
        shutil.copy(ROOT / 'model-index.yml', mim)


setup(cmdclass={'build_py': BuildWithConfigs})
