"""Generated scenes for `make demo`. They are drawings, and not mine data."""
