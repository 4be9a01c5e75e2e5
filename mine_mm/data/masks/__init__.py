"""Segmentation labels: mask images in any of the ways that people save them, and polygons."""
