"""Rows that share the curves but not the weights.

A stratum is one group of unknown rows, or the known samples that bear one label.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlgmm.mixture.arrays import Flags, Floats, Indexes


@dataclass(frozen=True, eq=False)
class Strata:
    """`codes` (n,) count through the `groups`, and then through the `labels`."""

    codes: Indexes
    groups: tuple[str, ...] = ("",)
    labels: tuple[str, ...] = ()

    @property
    def count(self) -> int:
        return len(self.groups) + len(self.labels)

    @property
    def is_known(self) -> Flags:
        return self.codes >= len(self.groups)

    def only(self, rows: Flags | Indexes | slice) -> "Strata":
        return replace(self, codes=self.codes[rows])

    def totals(self, masses: Floats) -> Floats:
        """The sum (strata,) of a figure (n,) over each stratum's rows."""
        return np.bincount(self.codes, masses, self.count).astype(float)


@dataclass(frozen=True, eq=False)
class Freedom:
    """How the strata's weights may differ. Each stratum may take the curves that it is `allowed`
    (k, strata). Curves with one number in `classes` (k,) keep the same proportions in them all."""

    allowed: Flags
    classes: Floats

    @cached_property
    def kin(self) -> Floats:
        """1 for each two curves (k, k) of one class."""
        return (self.classes[:, None] == self.classes).astype(float)

    def weight_count(self, is_present: Flags) -> int:
        """The free weights, for the strata (strata,) that have rows."""
        firsts = np.unique(self.classes, return_index=True)[1]
        return (
            int((self.allowed[firsts].sum(axis=0) - 1) @ is_present)
            + len(self.classes)
            - len(firsts)
        )
