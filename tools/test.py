"""The same as `mine-mm test`."""

import sys

from mine_mm.cli.main import main

if __name__ == '__main__':
    sys.exit(main(['test', *sys.argv[1:]]))
