"""Score the checker on a layout and its slips."""

from typing import NamedTuple

from tests.audit.mutations import blame
from xlgmm.audit.audit import audit
from xlgmm.audit.findings import Report
from xlgmm.sheet.address import Area


class Score(NamedTuple):
    report: Report
    is_right: bool
    innocent: int


def score(layout, slip):
    """A correct sheet must pass with its own n, and k if it has one fit. A slip must be located."""
    draft = layout.build(slip)
    report = audit(draft.book())
    if slip is None:
        has_size = report.n == draft.n and (report.k == draft.k or report.fits > 1)
        return Score(report, report.verdict == "pass" and has_size, 0)
    guilty = {
        (key[0], *cell)
        for key in layout.changed_by(slip)
        for cell in draft.arrays.get(key, Area.at(*key[1:])).cells()
    }
    return Score(report, *blame(report, guilty))
