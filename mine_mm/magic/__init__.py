"""The mmagic side. Importing it registers everything that an enhancer's config needs."""

from mine_mm import compat

compat.apply_mmagic()

from mine_mm import engine  # noqa: E402, F401

from . import dataset, metric, model, pictures  # noqa: E402, F401
