"""Pure functions on BGR uint8 arrays."""
