"""From an error's text to the command that mends it."""

import re

FULL_INSTALL = 'In a clone, run `pip install ".[lite]"`; beside a compiled mmcv, `pip install .`.'
ADD_MMDEPLOY = 'Run `pip install --no-deps mmdeploy==1.3.1`.'
FIXES = {  # the first pattern that a probe's error matches
    r'libGL|libglib|libgthread|libxcb|\bcv2\b': (
        'Run `pip install --force-reinstall --no-deps opencv-contrib-python-headless`.'
    ),
    r"named 'mmdeploy'": ADD_MMDEPLOY,
    r"named '(av|filelock|PIL|rich|yaml)'": 'Run `pip install av filelock Pillow rich PyYAML`.',
    r"named '(scipy|aiohttp|prometheus_client|paho)\b": 'Run `pip install scipy aiohttp prometheus-client paho-mqtt`.',
    r'torchvision::|torchvision\.ops': 'torch and torchvision are of different builds. Install both in one command.',
    r'mmcv[/\\.]_ext|undefined symbol': (
        'mmcv was compiled for another torch. Build it again, or run `pip uninstall mmcv`, then '
        '`pip install mmcv-lite==2.2.0`.'
    ),
    r'mmcv|MMCV': 'Run `pip uninstall mmcv mmcv-lite`, then `pip install mmcv-lite==2.2.0`; or build mmcv 2.2.0.',
    r'': FULL_INSTALL,
}


def fix_for(error: str) -> str:
    return next(fix for pattern, fix in FIXES.items() if re.search(pattern, error))
