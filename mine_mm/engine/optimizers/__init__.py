"""Optimisers that mmengine lacks."""

from .muon import ConvMuon

__all__ = ['ConvMuon']
