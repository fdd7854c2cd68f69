"""A column's cells as numbers. Nothing is dropped or converted without a word."""

import re
from array import array
from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import partial
from itertools import islice
from typing import cast

import numpy as np

from xlgmm.advice import advise, choice
from xlgmm.tables import cells
from xlgmm.tables.cells import Cell, as_text, counted, decimal_marks, kind_of, quoted, read_number
from xlgmm.tables.ranges import read_range
from xlgmm.tables.table import Floats, Table

_VOTES = 25  # so that one slip does not settle the decimal mark
_THREE_DIGITS = re.compile(r"\D*\d{3}\D*")


class Numbers:
    """`values` is NaN where a cell is missing; `gaps` counts those cells by what they held.

    `ranges` has the ends of each limit and bin by its row, whose value is one of those ends.
    """

    def __init__(
        self, table: Table, name: str, missing: Sequence[str], may_be_infinite: bool = False
    ) -> None:
        self._table, self._name, self._error = table, name, partial(table.error_at, name)
        self._markers = cells.NA_MARKERS | {marker.strip().lower() for marker in missing}
        self.gaps: Counter[str] = Counter()
        self.notes: list[str] = []
        self.ranges: dict[int, tuple[float, float]] = {}
        column = table.column(name)
        if not isinstance(column, list):
            self.values = np.asarray(column, np.float64)
            self.gaps += Counter(NaN=int(np.isnan(self.values).sum()))
        elif table.grid.delimiter is not None:
            self.values = self._from_text(cast(list[str], column), range(len(column)))
        else:
            self.values = self._from_cells(column)
        for marker in missing:
            code = cells.any_number(marker)
            if code and (coded := self.values == code.value).any():
                self.values = np.where(coded, np.nan, self.values)
                self.gaps[marker.strip()] += int(coded.sum())
        if not may_be_infinite and (infinite := np.isinf(self.values)).any():
            raise self._error(int(infinite.argmax()), "which is not finite; correct or clear it")

    def _from_cells(self, column: list[Cell]) -> Floats:
        texts = {}
        for index, cell in enumerate(column):
            if isinstance(cell, date) and as_text(cell) not in self._markers:
                advice = "if it was typed as a number, format the column as numbers and retype it"
                raise self._error(index, f"which is a date; {advice}")
            if not (type(cell) is float or (type(cell) is int and abs(cell) < 1e308)):
                texts[index], column[index] = as_text(cell), None
        values = np.array(column, np.float64)
        parsed = values[list(texts)] = self._from_text(list(texts.values()), list(texts))
        if count := np.count_nonzero(~np.isnan(parsed)) - len(self.ranges):
            self._note(f"has {counted(int(count), 'number')} stored as text, read as numbers")
        return values

    def _from_text(self, texts: list[str], indices: Sequence[int]) -> Floats:
        decimal = self._table.grid.stated_decimal or self._decimal_mark(texts, indices)
        values, units, grouped = _floats(texts, decimal), {}, None
        known: dict[str, tuple[float, float]] = {}
        for at in np.flatnonzero(~np.isfinite(values)).tolist():
            text = texts[at].strip()
            if text.lower() in self._markers:
                self.gaps[text] += 1
                values[at] = np.nan
            elif text in known:
                self.ranges[indices[at]], values[at] = known[text], min(known[text], key=abs)
            elif number := read_number(text, decimal):
                values[at] = number.value
                grouped = grouped or (number.grouped and (text, number.value))
                if number.unit:
                    units[indices[at]] = number.unit
            elif ends := read_range(text, decimal):
                self.ranges[indices[at]] = known[text] = ends
                values[at] = min(ends, key=abs)
            elif not np.isinf(values[at]):
                raise self._error(indices[at], self._complaint(indices[at], text, decimal))
        if grouped:
            self._note(f"has thousands separators: {quoted(grouped[0])} is {grouped[1]:.15g}")
        if units:
            bare = np.nan_to_num(values[~np.isin(indices, list(units))])
            self._check_units(units, bool(bare.any()) or len(texts) < self._table.rows)
        return values

    def _check_units(self, units: dict[int, str], has_bare_numbers: bool) -> None:
        first, unit = next(iter(units.items()))
        if others := [index for index, other in units.items() if other != unit]:
            raise self._error(others[0], f"but rows above are in {unit}; put all in one unit")
        if unit == "%" and has_bare_numbers:
            raise self._error(first, "but other rows have no percent sign; write all in one way")
        self._note("is in percent: 50% is read as 50" if unit == "%" else f"is in {unit}")

    def _decimal_mark(self, texts: list[str], indices: Sequence[int]) -> str:
        """The mark that the first few telling values show, such as 2,5 and not 2,500."""
        marked = (at for at, text in enumerate(texts) if "," in text or "." in text)
        telling = (marks for at in marked if len(marks := _marks_of(texts[at])) == 1)
        if votes := list(islice(telling, _VOTES)):
            if (decimal := max(votes, key=votes.count)) == ",":
                self._note("has decimal commas")
            return decimal
        doubtful = (at for at, t in enumerate(texts) if ("," in t or "." in t) and decimal_marks(t))
        return next((self._settle(texts, at, indices[at]) for at in doubtful), self._table.decimal)

    def _settle(self, texts: list[str], at: int, index: int) -> str:
        """The decimal mark of a column in which every separator has three digits after it."""
        mark, word, other = (",", "comma", "point") if "," in texts[at] else (".", "point", "comma")
        thousands = choice(f"The {word} marks thousands", decimal=other)
        evident, delimiter = self._table.evident_decimal, self._table.grid.delimiter
        usual = "," if delimiter == ";" else "."
        bare = [text for text in texts[:5000] if mark not in text and decimal_marks(text)]
        # 987 beside 1.234 is what grouping looks like; 2 beside 1.234 is not.
        looks_grouped = 2 * sum(bool(_THREE_DIGITS.fullmatch(text)) for text in bare) > len(bare)
        number = read_number(texts[at], mark)
        looks_grouped |= number is not None and number.unit not in ("", "%")  # money has 2 places
        if evident == mark or (mark == usual and not evident and not looks_grouped):
            if not evident and (mark == "," or delimiter != ","):
                advice = advise(
                    f"pass --decimal {other} if it marks thousands",
                    "say so if it marks thousands",
                    thousands,
                )
                self._note(f"has {quoted(texts[at])}, read with a decimal {word}; {advice}")
            return mark
        if mark != usual and (evident or (looks_grouped and delimiter in (",", ";"))):
            return usual
        advice = advise(
            f"pass --decimal {word} for decimals or --decimal {other} for thousands",
            "say which",
            choice(f"The {word} marks decimals", decimal=word),
            thousands,
        )
        raise self._error(index, f"where the {word} could mark decimals or thousands; {advice}")

    def _complaint(self, index: int, text: str, decimal: str) -> str:
        table = self._table
        skip = choice(f"Skip rows with {quoted(text)}", missing=[text])
        advice = "correct or clear it, or " + advise(
            f"skip such rows with --missing {quoted(text)}", "skip such rows", skip
        )
        if text == cells.UNCALCULATED:
            return "a formula with no stored result; recalculate and save the file in a spreadsheet"
        if decimal_marks(text):
            other = "point" if decimal == "," else "comma"
            setting = choice(f"The {other} marks decimals", decimal=other)
            advice = advise("or set --decimal", "or choose the other", setting)
            return f'but "{decimal}" marks decimals; use the same mark throughout, {advice}'
        if re.match("[<>≤≥]", text):
            advice = "write the limit as a number, as in <0.5"
        elif kind_of(text) >= cells.CODE and not table.in_memory and index + 1 < table.rows:
            # Skipping a header would pool two tables, so that reading is offered first.
            above, row = table.only(slice(index)), table.row_number(index)
            below = choice(
                f"Read the table below row {row}", header=row, data_rows=None, column=None
            )
            naming = advise(
                f"pass --header {row}"
                + f" for the table below it, or {above.rows_advice()}" * (index > 0),
                "choose the table to read",
                below,
                *[choice(f"Read the rows above row {row}", data_rows=above.spans())] * (index > 0),
            )
            advice = f"if it is a column's name, {naming}; if not, {advice}"
        return f"which is not a number; {advice}"

    def _note(self, predicate: str) -> None:
        self.notes.append(f"Column {quoted(self._name)} {predicate}.")


def _marks_of(text: str) -> str:
    """The decimal marks with which the text is a number, a limit or a bin."""
    return decimal_marks(text) or "".join(mark for mark in ".," if read_range(text, mark))


def _floats(texts: list[str], decimal: str) -> Floats:
    """NaN where float() refuses, with no Python code run between the refusals."""
    if decimal == "," or "_" in "".join(texts):  # float() takes 1_0 for 10
        swaps = str.maketrans("_.,", "!!." if decimal == "," else "!.,")
        plain = "\0".join(texts).translate(swaps).split("\0")
        texts = plain if len(plain) == len(texts) else [text.translate(swaps) for text in texts]
    values, remaining = array("d"), map(float, texts)
    while len(values) < len(texts):
        try:
            values.extend(remaining)
        except ValueError:
            values.append(np.nan)
    return np.asarray(values)
