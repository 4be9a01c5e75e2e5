"""Networks and their parts, in the folders where mmdet has them. Importing a folder registers its parts."""

from mine_mm import compat

compat.apply()
