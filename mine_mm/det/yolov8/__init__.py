"""The path of `mine_mm.models.layers` in release 0.1.0."""
