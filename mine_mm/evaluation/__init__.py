"""A metric for each toolbox, and the scoring under it. Each imports only its own toolbox."""

from mine_mm import compat

compat.apply()
