"""The same as `mine-mm train`."""

import sys

from mine_mm.cli.main import main

if __name__ == '__main__':
    sys.exit(main(['train', *sys.argv[1:]]))
