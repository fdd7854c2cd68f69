"""A first look at a file: its columns, each with a small histogram or a few of its labels."""

from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from xlgmm.advice import advise
from xlgmm.api import reading
from xlgmm.api.options import ReadOptions, Settings, as_list
from xlgmm.api.result_tables import TextTable
from xlgmm.browser import limits, messages
from xlgmm.browser.messages import Json
from xlgmm.browser.remembering import remembered
from xlgmm.errors import XlgmmError
from xlgmm.tables import Table, any_number, as_text, counted, name_key, quoted, read_range
from xlgmm.tables.delimiters import other_delimiters
from xlgmm.tables.numbers import Numbers
from xlgmm.tables.selection import COUNT_NAMES, is_numeric
from xlgmm.tables.spreadsheets import visible_sheets

_BARS, _MOST_DRAWN, _LABELS_SHOWN = 20, 1000, 3
_ROWS_SHOWN, _COLUMNS_SHOWN = 6, 40
_ROWS_SAMPLED = 2000


def reading_options(options: Json) -> Json:
    """Those that say where a table is and how it is spelled."""
    names = ReadOptions.__optional_keys__ - {"column"}
    return {name: value for name, value in options.items() if name in names}


def overview(file: str, options: Json) -> Json:
    return _overview(file, reading_options(options))


@remembered(2)
def _overview(file: str, options: Json) -> Json:
    settings = Settings.of(options)
    table = reading.table_of(file, settings, [])
    size = limits.Size(table.rows, table.rows * len(table.names))
    limits.check_table(size, table.source_name)
    hidden, missing = table.grid.hidden_columns or (), as_list(settings.missing)
    names = [name for name, at in table.positions.items() if at not in hidden]
    columns = [_column(table, name, missing, j < _MOST_DRAWN) for j, name in enumerate(names)]
    if not any(column["is_numeric"] for column in columns):
        raise _without_numbers(table)
    first, shown = table.only(slice(_ROWS_SHOWN)), names[:_COLUMNS_SHOWN]
    rows = list(map(list, zip(*map(first.text, shown), strict=True)))
    return {
        "extent": size,
        "size": f"{counted(table.rows, 'row')}, {counted(len(names), 'column')}",
        "columns": columns,
        "sheets": visible_sheets(Path(file).read_bytes()),
        "notes": table.notes,
        "first_rows": messages.table(TextTable("The first rows", shown, rows)),
    }


def _without_numbers(table: Table) -> XlgmmError:
    grid = table.grid
    choices = [] if grid.delimiter is None else other_delimiters(grid.delimiter)
    advice = "check the file" + ", or say what parts its columns" * bool(choices)
    said = f"{table.source_name} has no column of numbers; {advice}."
    return XlgmmError(advise(said, None, *choices, rows=lambda: grid.excerpt(table.grid_rows[:3])))


def _column(table: Table, name: str, missing: list[str], is_drawn: bool) -> Json:
    numeric = is_numeric(table, name) or _holds_bins(table, name)
    column = {"name": name, "is_numeric": numeric, "bars": [], "summary": ""}
    column["is_count"] = numeric and name_key(name) in COUNT_NAMES
    if not is_drawn:
        return column
    return column | (_numbers(table, name, missing) if numeric else _labels(table, name))


def _holds_bins(table: Table, name: str) -> bool:
    texts = list(filter(None, map(as_text, table.sample(name))))
    return 2 * sum(bool(read_range(text, table.decimal)) for text in texts) > len(texts)


def _numbers(table: Table, name: str, missing: list[str]) -> Json:
    summary = ""
    try:
        numbers = Numbers(table, name, missing, may_be_infinite=True)
        values, ranges = numbers.values, np.reshape([*numbers.ranges.values()], (-1, 2))
        if np.isfinite(ranges).all(axis=1).sum() > len(values) / 2:
            summary = "Bins"
    except XlgmmError:  # a click on the column will say what is wrong
        found = (any_number(as_text(cell)) for cell in table.sample(name, _ROWS_SAMPLED))
        values, summary = np.array([one.value for one in found if one]), "Some cells need a look"
    if not len(values := values[np.isfinite(values)]):
        return {"summary": summary}
    # A few wild values would squeeze all the others into one bar.
    low, high = np.quantile(values, [0.005, 0.995], method="nearest")
    places = (values.clip(low, high) / 2 - low / 2) / (high / 2 - low / 2 or 1)
    counts = np.histogram(places, _BARS, (0, 1))[0]
    return {
        "is_whole": bool((values >= 0).all() and not (values % 1).any()),
        "is_steps": summary == "Bins" or _goes_in_steps(values),
        "bars": (counts / counts.max()).round(3).tolist(),
        "summary": summary or f"{values.min():.6g} to {values.max():.6g}",
    }


def _goes_in_steps(values: NDArray[np.float64]) -> bool:
    """As the first column of a table of frequencies does, which may leave out a few."""
    gaps = np.diff(values)
    is_rising = len(gaps) > 1 and gaps.min() > 0
    return bool(is_rising and np.isclose(gaps, gaps.min(), atol=0).mean() > 0.5)


def _labels(table: Table, name: str) -> Json:
    uses = Counter(filter(None, map(str.strip, table.text(name))))
    shown = ", ".join(quoted(label)[1:-1] for label, _ in uses.most_common(_LABELS_SHOWN))
    return {"summary": shown + ", …" * (len(uses) > _LABELS_SHOWN) or "empty"}
