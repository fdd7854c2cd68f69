"""Gaussian mixtures as live Excel workbooks, and a checker for hand-built ones."""

__version__ = "0.1.0"
