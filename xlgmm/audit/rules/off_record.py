"""A formula in one of xlgmm's own workbooks that is not the one on its record."""

from xlgmm.audit.calculate.cells import Cells
from xlgmm.audit.changes import Change
from xlgmm.audit.claims import Claim, Rule
from xlgmm.audit.rules.pasted_value import PastedValue
from xlgmm.audit.trace import Trace
from xlgmm.sheet.record import Departure, departures


class OffRecord(Rule):
    kind, rank = "mismatch", 0
    message = "This is not the formula that xlgmm wrote here."

    def claims(self, trace: Trace) -> list[Claim]:
        return self.among(trace.cells, departures(trace.cells.book))

    def among(self, cells: Cells, found: list[Departure]) -> list[Claim]:
        changes = [
            Change(one.sheet, one.area, one.written.removeprefix("="), one.array) for one in found
        ]
        return [
            Claim(
                self if one.found or cells.actual.value(change.corner) is None else PastedValue(),
                change.places,
                changes=[change],
            )
            for one, change in zip(found, changes, strict=True)
        ]
