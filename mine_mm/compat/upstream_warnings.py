"""The toolboxes and what they depend on use deprecated names, and warn of it in every run."""

import warnings

MESSAGES = (
    r'torch\.meshgrid: in an upcoming release',  # mmdet's prior generators
    r'DeprecationWarning: pretrained is a deprecated',  # mmsegmentation's own configs cause these four.
    r'``build_loss`` would be deprecated',
    r'Default ``avg_non_ignore`` is False',
    r'For binary segmentation, we suggest',
    r'Importing from timm\.models\.\w+ is deprecated',  # mmagic's models
    r'Glyph \d+ .* missing from',  # matplotlib, for each character of a name; `mine-mm check` names the font.
)


def repair() -> None:
    """Hide those warnings, which no user can act on."""
    warnings.filterwarnings('ignore', category=SyntaxWarning)  # the toolboxes' escapes, as they are first compiled
    for message in MESSAGES:
        warnings.filterwarnings('ignore', message)
