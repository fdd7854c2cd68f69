"""Script-made imitations of how different people lay out a mixture fit, with model-labelled slips.

Each batch was written from descriptions of people, without a look at the checker.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

BATCHES = (
    *("campus", "industry", "fieldwork", "clinic", "coursework", "office", "laboratory", "agency"),
    *("evening_class", "seminar", "workshop", "practice", "institute", "county", "college"),
    *("harbour", "factory", "estate", "infirmary", "borough", "university", "high_street"),
    *("national_park", "airport", "summer_school", "ministry", "railway", "polytechnic"),
)


@dataclass(frozen=True)
class Layout:
    """`build(None)` gives the correct Draft, and `build(name)` the same with one of the `slips`."""

    build: Callable
    slips: dict

    @property
    def name(self):
        return self.build.__name__

    def changed_by(self, slip):
        clean, faulty = self.build(None), self.build(slip)
        keys = clean.cells.keys() | faulty.cells.keys()
        return {key for key in keys if clean.cells.get(key) != faulty.cells.get(key)}


def layout(**slips):
    return lambda build: Layout(build, slips)


def batch(name):
    found = vars(import_module(f"{__name__}.{name}")).values()
    return [one for one in found if isinstance(one, Layout)]
