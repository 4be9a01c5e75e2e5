"""Packaging. A wheel carries configs, tools and the model index in ``mine_mm/.mim``, as OpenMMLab's packages do."""

import runpy
import shutil
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).parent


class BuildWithConfigs(build_py):
    """Copies configs and tools into the built package. An editable install reads the checkout's own."""

    def run(self) -> None:
        super().run()
        mim = Path(self.build_lib, 'mine_mm', '.mim')
        shutil.rmtree(mim, ignore_errors=True)
        for folder in ('configs', 'tools'):
            shutil.copytree(ROOT / folder, mim / folder, ignore=shutil.ignore_patterns('__pycache__'))
        shutil.copy(ROOT / 'model-index.yml', mim)


setup(
    name='mine_mm',
    version=runpy.run_path(str(ROOT / 'mine_mm' / '__init__.py'))['__version__'],
    description='Computer vision for underground coal mines, as an OpenMMLab extension',
    long_description=(ROOT / 'README.md').read_text(encoding='utf-8'),
    long_description_content_type='text/markdown',
    license='Apache-2.0',
    python_requires='>=3.10',
    packages=find_packages(include=['mine_mm', 'mine_mm.*']),
    package_data={'mine_mm': ['weights/*', 'benchmark/*.html']},
    install_requires=(ROOT / 'requirements-runtime.txt').read_text(encoding='utf-8'),
    extras_require={'lite': ['mmcv-lite==2.1.0'], 'brisque': ['brisque==0.2.*']},
    entry_points={'console_scripts': ['mine-mm = mine_mm.cli.main:main']},
    cmdclass={'build_py': BuildWithConfigs},
)
