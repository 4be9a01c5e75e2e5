"""From a config file and its flags to a config that is ready to run."""

from mine_mm import compat

compat.apply_to_configs()
