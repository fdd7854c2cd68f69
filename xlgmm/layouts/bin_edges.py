"""The bins of a histogram, for a picture. analyst/bins.py explains the rule, and is its twin in
formulas; a test keeps the two the same."""

import numpy as np
from numpy.typing import NDArray

FEWEST_BINS, MOST_BINS, BINS_FOR_A_CUBE_ROOT = 10, 60, 3.5
UNEVEN_STEPS = 1.2  # how much wider the lowest gap is, on a log scale, if values go up evenly

Floats = NDArray[np.float64]


def bin_edges(x: Floats, total: float, means: Floats, log: bool) -> tuple[Floats, float]:
    """The edges on the scale of the fit, and the width that the bars' heights are scaled to."""
    values = np.unique(x)
    smallest, span = values[0], np.ptp(values)
    above = np.searchsorted(values, [smallest, *means], side="right")
    padded = np.r_[smallest - span, values, values[-1] + span]
    lower, upper = padded[above], padded[above + 1]
    grain = min((upper - lower).min(), span / 4)
    wanted = np.clip(BINS_FOR_A_CUBE_ROOT * total ** (1 / 3), FEWEST_BINS, MOST_BINS)
    width = grain * max(1, np.floor(span / wanted / grain + 0.5 + 1e-9))
    edges = smallest - grain / 2 + width * np.arange(int(span / width) + 3)
    if log and upper[0] - lower[0] > UNEVEN_STEPS * grain:
        step, first = (np.exp(upper) - np.exp(lower)).min(), np.exp(smallest)
        moved = first + step * (np.ceil((np.exp(edges) - first) / step - 1e-9) - 0.5)
        edges = np.unique(np.log(np.maximum(moved, first / 2)))
    return edges[: np.searchsorted(edges, values[-1], side="right") + 1], width
