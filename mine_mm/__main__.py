"""`python -m mine_mm` is `mine-mm`."""

import sys

from mine_mm.cli.main import main

sys.exit(main())
