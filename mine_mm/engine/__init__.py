"""What the toolboxes share. Importing it repairs the upstream faults and fills mmengine's root registries."""

from mine_mm import compat

compat.apply()

from mine_mm import enhancers, transforms  # noqa: E402, F401

from . import attachment, exported, hooks, hub, muon, placeholders, preflight, schedulers  # noqa: E402, F401
