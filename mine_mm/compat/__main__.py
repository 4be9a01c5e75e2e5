"""`python -m mine_mm.compat SCRIPT ...` runs a script that imports the toolboxes, such as their own `train.py`."""

import runpy
import sys
from pathlib import Path

from mine_mm import compat

if __name__ == '__main__':
    del sys.argv[0]
    if not sys.argv or not Path(sys.argv[0]).is_file():
        sys.exit('Name a script: python -m mine_mm.compat SCRIPT [ARGUMENT ...]')
    sys.path.insert(0, str(Path(sys.argv[0]).resolve().parent))
    compat.apply_mmdet()
    compat.apply_mmagic()
    runpy.run_path(sys.argv[0], run_name='__main__')
