"""The transformers and diffusers that mmagic needs use a name that torch deprecates, and warn of it on every start."""

import warnings


def repair() -> None:
    """Hide that one warning, which no user can act on."""
    warnings.filterwarnings('ignore', r'`?torch\.utils\._pytree\._register_pytree_node`? is deprecated')
