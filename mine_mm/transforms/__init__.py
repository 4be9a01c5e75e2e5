"""The path of `mine_mm.datasets.transforms` in release 0.1.0."""
