"""Sending events to the systems that a mine has."""
