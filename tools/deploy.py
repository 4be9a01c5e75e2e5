"""The same as `mine-mm export`."""

import sys

from mine_mm.cli.main import main

if __name__ == '__main__':
    sys.exit(main(['export', *sys.argv[1:]]))
