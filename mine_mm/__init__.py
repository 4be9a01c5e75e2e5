"""Vision in underground mines, as an OpenMMLab extension.

Import `mine_mm.det`, `mine_mm.seg` or `mine_mm.magic` to register that toolbox's components.
"""

__version__ = '0.1.0'
