"""Losses. Those of the enhancers need no mmdet, so each is imported from its own module."""
