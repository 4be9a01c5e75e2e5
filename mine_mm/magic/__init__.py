"""The mmagic side. Importing it registers everything that an enhancer's config needs."""

from mine_mm import engine  # noqa: F401  (first: it makes mmagic importable)

from . import dataset, metric, model, pictures  # noqa: F401
