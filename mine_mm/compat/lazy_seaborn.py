"""mmdet imports seaborn, and with it pandas and SciPy's statistics, only for the colours of a tracker's drawings."""

import sys
from importlib import import_module
from types import ModuleType


def repair() -> None:
    """Import the two modules that want it with a stand-in, which imports seaborn when its palette is asked for."""
    stand_in = ModuleType('seaborn')
    vars(stand_in).update(color_palette=lambda: import_module('seaborn').color_palette())
    sys.modules.setdefault('seaborn', stand_in)
    try:
        import_module('mmdet.utils.mot_error_visualize')
        import_module('mmdet.visualization.local_visualizer')
    finally:
        if sys.modules['seaborn'] is stand_in:
            del sys.modules['seaborn']
