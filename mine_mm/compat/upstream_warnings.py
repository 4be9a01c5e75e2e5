"""The toolboxes and what they depend on use names that torch deprecates, and warn of it in every run."""

import warnings

MESSAGES = (
    r'`?torch\.utils\._pytree\._register_pytree_node`? is deprecated',  # transformers and diffusers
    r'torch\.meshgrid: in an upcoming release',  # mmdet's prior generators
)


def repair() -> None:
    """Hide those warnings, which no user can act on."""
    for message in MESSAGES:
        warnings.filterwarnings('ignore', message)
