"""The columns of a table that a fit needs, checked, with a record of what was skipped."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from xlgmm.advice import advise, choice
from xlgmm.errors import XlgmmError
from xlgmm.tables import cells
from xlgmm.tables.cells import NA_MARKERS, as_text, counted, kind_of, listed, name_key, quoted
from xlgmm.tables.numbers import Numbers
from xlgmm.tables.ranges import RangeOptions, closed_up, rounding_gap
from xlgmm.tables.summaries import declared_summaries, refuse_doubtful
from xlgmm.tables.table import SAMPLE_ROWS, Floats, Mask, Table, as_list

COUNT_NAMES = ("count", "counts", "freq", "frequency")
_NOT_MEASUREMENTS = ("id", *COUNT_NAMES)
_NOT_A_COUNT = "which is not a count; use counts or shares from 0 up"
_ONLY_ALONE = "a limit or a bin, which several columns cannot take; fit this column on its own"
_UNKNOWN = (NA_MARKERS - {"none"}) | {"unknown", "?"}
_CODE = re.compile(r"\s*(?:0\d+|\d{16,})\s*")


class Selection:
    """Arrays have a row for each of the table's. `values` is (rows, d), and NaN where missing.

    With no `columns`, it takes the only numeric one. `missing` lists more markers to skip. `used`
    leaves out the `skipped` rows, in which something is missing, and rows counted 0 times, which
    are `empty`.
    `carried` names the columns that may be written out, these among them. If one column has
    limits or bins, `bounds` (rows, 2) has every row's two ends. With `log`, a value of 0 or less
    is refused, unless `zeros` allows them in one column. `labels` has each row's text in the
    `known` column, or "" for an unknown row. A row `stands_for_limit` if its plain number is at or
    beyond a limit that was given.
    """

    def __init__(
        self,
        table: Table,
        columns: Sequence[str] = (),
        *,
        counts: str | None = None,
        by: str | None = None,
        known: str | None = None,
        shared: bool = False,
        needs_group: bool = True,
        log: bool = False,
        zeros: bool = False,
        ranges: RangeOptions | None = None,
        missing: Sequence[str] = (),
        keep: Sequence[str] | None = None,
    ) -> None:
        if not table.rows or not table.names:
            raise XlgmmError(f"There are no rows of values in {table.source_name}; check the data.")
        self.table, self.notes, self.used = table, list(table.notes), np.ones(table.rows, bool)
        self.counts_column = counts = None if counts is None else table.find(counts)
        self.by_column = by = None if by is None else table.find(by)
        self.known_column = known = None if known is None else table.find(known)
        roles = [name for name in (counts, by, known) if name is not None]
        self.columns = list(map(table.find, columns)) or [_only_numeric(table, roles)]
        if twice := [name for name, uses in Counter(self.columns + roles).items() if uses > 1]:
            raise XlgmmError(f"Column {quoted(twice[0])} is named twice; give each one role.")

        self.bounds: Floats | None = None
        self.stands_for_limit = np.zeros(table.rows, bool)
        if len(self.columns) == 1:
            arrays = [self._values(self.columns[0], missing, ranges or RangeOptions())]
        elif ranges:
            options = advise("--below, --above and --bins", "Limits and bins")
            raise XlgmmError(f"{options} take one column; fit each on its own.")
        else:
            arrays = [self._numbers(name, missing, _ONLY_ALONE) for name in self.columns]
        self.counts = None if counts is None else self._numbers(counts, missing, _NOT_A_COUNT)
        self._skip(summaries := declared_summaries(table, missing), "the label of a summary")
        refuse_doubtful(table, arrays[0], self.used)
        self.labels = None if known is None else self._labels(known, missing)
        # Groups that share a model share their controls too, so these need no group.
        needing = self.used & needs_group
        if shared and self.labels:
            needing &= np.array(self.labels, dtype=object) == ""
        self.groups = None if by is None else self._groups(by, missing, needing, shared)
        self.empty = np.zeros(table.rows, bool)
        self.skipped = int(np.count_nonzero(~self.used))
        if counts is not None and self.counts is not None:
            self._refuse(counts, (self.counts < 0) | (self.counts > 2**53), _NOT_A_COUNT)
            self.empty = self.used & (self.counts == 0)
            self.used &= self.counts > 0
        if not self.used.any():
            names = listed(list(map(quoted, self.columns + roles)))
            raise XlgmmError(f"No row of {table.source_name} has a usable value in {names}.")

        self.values = arrays[0][:, None] if len(arrays) == 1 else np.column_stack(arrays)
        unusable = summaries
        if log and not (zeros and len(arrays) == 1):
            tops = arrays if self.bounds is None else [self.bounds[:, 1]]
            as_measured = choice("Use the values as measured", log=False)
            advice = advise("leave out --log", "do without the log scale", as_measured)
            for name, values in zip(self.columns, tops, strict=True):
                self._refuse(
                    name, values <= 0, f"which has no logarithm; correct or clear it, or {advice}"
                )
                unusable = unusable | (values <= 0)
        if unusable.any():
            self.empty &= ~unusable
            self.values = np.where(unusable[:, None], np.nan, self.values)
        if (unseen := self.used & np.isin(table.row_array, [*table.grid.hidden_rows])).any():
            self.notes.append(f"Hidden or filtered rows are used too: {table.row_list(unseen)}.")
        self.carried = self._carried([*self.columns, *roles], keep)

    @property
    def has_shares(self) -> bool:
        """Whether the counts are only proportions, which leave the number of values unknown."""
        return self.counts is not None and bool((self.counts[self.used] % 1).any())

    def _values(self, name: str, missing: Sequence[str], options: RangeOptions) -> Floats:
        numbers = self._read(name, Numbers(self.table, name, missing, bool(options.bins)))
        if not (numbers.ranges or options):
            return numbers.values
        bounds = numbers.values[:, None].repeat(2, axis=1)
        bounds[list(numbers.ranges)] = np.reshape([*numbers.ranges.values()], (-1, 2))
        is_bin = np.isfinite(bounds).all(axis=1) & (bounds[:, 0] < bounds[:, 1])
        if self.counts_column is None and (bounds[:, 0] == bounds[:, 1]).sum() > is_bin.sum():
            advice = advise(
                "give a table of bins with --counts", "choose the column of the bins' counts"
            )
            self._refuse(
                name, is_bin, f"a bin among plain numbers; correct or clear it, or {advice}"
            )
        if is_bin.any() and (gap := rounding_gap(bounds)):
            bounds = closed_up(bounds, gap)
            self.notes.append(
                f"The bins of {quoted(name)} are {gap:g} apart, so they are taken to hold rounded "
                "values, and to meet halfway."
            )
        self.bounds = options.applied(bounds)
        self._refuse(
            name, np.asarray(np.isinf(self.bounds).all(axis=1)), "which is not finite; correct it"
        )
        is_number = bounds[:, 0] == bounds[:, 1]
        self.stands_for_limit = (
            is_number & (options.bins is None) & np.isinf(self.bounds).any(axis=1)
        )
        ends = np.where(np.isinf(self.bounds[:, 0]), self.bounds[:, 1], self.bounds[:, 0])
        return np.where(self.stands_for_limit, numbers.values, ends)

    def _numbers(self, name: str, missing: Sequence[str], if_range: str) -> Floats:
        numbers = self._read(name, Numbers(self.table, name, missing))
        if numbers.ranges:
            raise self.table.error_at(name, min(numbers.ranges), if_range)
        return numbers.values

    def _read(self, name: str, numbers: Numbers) -> Numbers:
        self.notes += numbers.notes
        gaps = [f"{n:,} {quoted(t) if t else 'blank'}" for t, n in numbers.gaps.most_common()]
        self._skip(np.isnan(numbers.values), f"no {quoted(name)} ({listed(gaps, 5)})")
        return numbers

    def _labels(self, name: str, missing: Sequence[str]) -> list[str]:
        texts, unknown = self.table.text(name), _UNKNOWN | set(map(name_key, missing))
        labels = {t: "" if name_key(t) in unknown else own for t, own in _spellings(texts).items()}
        return [labels[text] for text in texts]

    def _groups(self, name: str, missing: Sequence[str], needing: Mask, shared: bool) -> list[str]:
        """Each row's label. Rows `needing` one are skipped without."""
        texts = self.table.text(name)
        labels = _spellings(texts) if shared else {text: _tidy(text) for text in set(texts)}
        groups = [labels[text] for text in texts]
        blank = np.fromiter((not group for group in groups), bool) & needing
        if 2 * blank.sum() >= needing.sum():
            self._refuse(name, blank, "like most rows; unmerge that column and fill in every row")
        unlabelled = np.fromiter(map({"", *missing}.__contains__, groups), bool)
        self._skip(unlabelled & needing, f"no {quoted(name)}")
        seen: dict[str, str] = {}
        for label in sorted(set(labels.values())):
            if (alike := seen.setdefault(name_key(label), label)) != label:
                self.notes.append(
                    f"{quoted(alike)} and {quoted(label)} are fitted as separate groups."
                )
        return groups

    def _carried(self, named: list[str], keep: Sequence[str] | None) -> list[str]:
        table, hidden = self.table, self.table.grid.hidden_columns
        named += map(table.find, keep or ())
        if keep is None and hidden is not None:
            named += [name for name, column in table.positions.items() if column not in hidden]
        if keep is None and (count := len(table.names) - len(set(named))):
            what = counted(count, "hidden column" if hidden else "possibly hidden column")
            advice = advise(
                "; --keep names the columns to carry along",
                " from the files that are written",
                choice("Carry every column along", keep=table.names),
            )
            self.notes.append(f"Left out {what}{advice}.")
        return [name for name in table.names if name in named]

    def _skip(self, rows: Mask, what: str) -> None:
        if count := int(np.count_nonzero(rows)):
            self.used &= ~rows
            where = self.table.row_list(rows)
            self.notes.append(f"Skipped {counted(count, 'row')} with {what}: {where}.")

    def _refuse(self, name: str, wrong: Mask, complaint: str) -> None:
        if (wrong := wrong & self.used).any():
            raise self.table.error_at(name, int(wrong.argmax()), complaint)


def _spellings(texts: list[str]) -> dict[str, str]:
    """Labels that differ only in case or spaces are one, in its commonest spelling."""
    by_key: dict[str, str] = {}
    return {
        text: by_key.setdefault(name_key(text), _tidy(text))
        for text, _ in Counter(texts).most_common()
    }


def _tidy(label: str) -> str:
    return unicodedata.normalize("NFC", " ".join(label.split()))


def _only_numeric(table: Table, taken: list[str]) -> str:
    hidden = table.grid.hidden_columns or ()
    free = [name for name, at in table.positions.items() if name not in taken and at not in hidden]
    if len(free) == 1:
        return free[0]
    numeric = [name for name in free if is_numeric(table, name)]
    # The row numbers that pandas and R write under an empty name are never the data.
    numeric = [name for name in numeric if name != "column 1" or not _is_row_counter(table, name)]
    is_clear = len(numeric) == 1 and name_key(numeric[0]) not in _NOT_MEASUREMENTS
    if is_clear and (taken or not _is_row_counter(table, numeric[0])):
        return numeric[0]
    where = table.source_name
    if table.rows == 1 and len(numeric) > 3:
        raise XlgmmError(f"The values in {where} run along one row; put them down a column.")
    which = "several numeric columns" if len(numeric) > 1 else "no column of measurements"
    names = numeric if len(numeric) > 1 else table.names
    advice = advise(
        f"choose with --column from {listed(list(map(quoted, names)))}",
        "choose one",
        *(choice(name, column=[name]) for name in names),
        rows=lambda: table.grid.excerpt(table.grid_rows[:3]),
    )
    raise XlgmmError(f"Found {which} in {where}; {advice}.")


def is_numeric(table: Table, name: str) -> bool:
    """Generous, so that a column with faults is reported and not passed over for another."""
    sample = table.sample(name)
    if all(kind_of(cell) <= cells.MISSING for cell in sample):
        sample = list(dict.fromkeys(as_list(table.column(name))))[:SAMPLE_ROWS]
    kinds = list(map(kind_of, sample))
    codes = sum(isinstance(cell, str) and bool(_CODE.fullmatch(cell)) for cell in sample)
    values = kinds.count(cells.NUMBER) + kinds.count(cells.RESULT)
    has_digits = bool(re.search(r"[\d#]", "".join(map(as_text, sample))))  # and not only dashes
    return has_digits and 3 * values > sum(k >= cells.CODE for k in kinds) and 2 * codes < values


def _is_row_counter(table: Table, name: str) -> bool:
    texts = list(filter(None, (as_text(cell).strip() for cell in table.sample(name)[:50])))
    counts = list(map(str, range(len(texts) + 1)))
    return len(texts) > 1 and texts in (counts[:-1], counts[1:])
