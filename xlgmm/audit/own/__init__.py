"""Workbooks that xlgmm wrote, which are read through their defined names."""
