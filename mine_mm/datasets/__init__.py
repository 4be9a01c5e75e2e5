"""A data set for each toolbox. Each module imports only its own toolbox, so none is imported here."""

from mine_mm import compat

compat.apply()
