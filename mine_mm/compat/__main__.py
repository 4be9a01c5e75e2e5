"""`python -m mine_mm.compat SCRIPT ...` runs a script behind the repairs. `mine-mm run` also resolves its config."""

import sys
from pathlib import Path

from mine_mm.compat.scripts import run_script

if __name__ == '__main__':
    if len(sys.argv) < 2 or not Path(sys.argv[1]).is_file():
        sys.exit('Name a script: python -m mine_mm.compat SCRIPT [ARGUMENT ...]')
    run_script(Path(sys.argv[1]), sys.argv[2:])
