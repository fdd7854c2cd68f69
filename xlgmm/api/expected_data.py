"""The data that were set, read as `fit` reads them."""

from typing import Any

import numpy as np

from xlgmm.advice import advise
from xlgmm.api.options import Settings
from xlgmm.api.reading import selection_of
from xlgmm.audit.expected import Expected
from xlgmm.errors import XlgmmError

_MOST_VALUES = 10_000_000


def read_expected(data: Any, options: dict[str, Any]) -> Expected:
    selection = selection_of(data, Settings.of(options))
    source, values = selection.table.source_name, selection.values[selection.used]
    if selection.bounds is not None and np.diff(selection.bounds[selection.used]).any():
        advice = advise("give --expect the numbers", "give the numbers")
        raise XlgmmError(f"{source} has limits or bins; {advice} that the sheet should hold.")
    if selection.counts is not None:
        counts = selection.counts[selection.used]
        if selection.has_shares or counts.sum() > _MOST_VALUES:
            raise XlgmmError(
                f"With --expect, --counts takes whole numbers that add up to {_MOST_VALUES:,} or "
                "less; leave it out to compare the values alone."
            )
        values = values.repeat(counts.astype(np.intp), axis=0)
    return Expected(source, dict(zip(selection.columns, values.T, strict=True)))
