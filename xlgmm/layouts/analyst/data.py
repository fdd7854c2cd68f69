"""The Data sheet: the user's rows, each with its probabilities and cluster."""

from dataclasses import dataclass, replace

import numpy as np

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Labels, Plan
from xlgmm.layouts.page import Formula, PageTable, Region
from xlgmm.layouts.user_columns import add_user_column, header_width


@dataclass(frozen=True)
class Data:
    values: Region
    counts: Region | None
    table: PageTable
    """The results go into its next columns."""
    groups: Region | None = None
    known: Region | None = None

    @property
    def labels(self) -> list[Region]:
        return [column for column in (self.groups, self.known) if column]

    @property
    def inputs(self) -> list[Region]:
        return [*self.values.columns, *([self.counts] if self.counts else [])]

    @property
    def names(self) -> list[Formula]:
        return [Formula(f'INDEX({column.whole_column},1)&""') for column in self.values.columns]

    @property
    def is_empty(self) -> str:
        """A formula: whether there is nothing but the headers."""
        columns = [column.whole_column for column in self.inputs]
        # ROWS turns a deleted column into an error, which COUNTA would count as one header.
        each = ",".join(f"COUNTA({c})=1,COUNT({c})=0,ROWS({c})>0" for c in columns)
        return f"IFERROR(AND({each}),FALSE)"


def lay_out(plan: Plan, pages: Pages) -> Data:
    # The header is row 1 and nothing else is on the sheet, so that any program can read it.
    rows = plan.rows
    page = pages.add("Data", landscape=len(rows.others) + plan.d + plan.k > 7)
    table = page.table(len(rows.values) + plan.spare_rows, header_lines=2)
    for name, cells in rows.others.items():
        add_user_column(table, name, cells)

    def add_inputs(names: list[str], given: np.ndarray, labels: dict[int, str] | None) -> Region:
        """With `labels`, even none, the column may hold limits and bins."""
        widths = [*map(header_width, names), *(len(text) + 2 for text in (labels or {}).values())]
        cells = table.add(*names, width=max(widths))
        spare = np.full((plan.spare_rows, len(names)), np.nan)
        grid = np.vstack([given.reshape(-1, len(names)), spare])
        if labels:
            grid = np.where(np.isnan(grid), np.array(None), grid)
            grid[list(labels), 0] = list(labels.values())
        cells.put(grid, theme.typed())
        tests = [f"NOT(ISBLANK({cells.each}))", f"NOT(ISNUMBER({cells.each}))"]
        if labels is not None:
            tests.append(f"ISERROR(MATCH({cells.each},{pages.name('ranges_read')},0))")
        return cells.highlight(f"AND({','.join(tests)})", theme.BAD)

    def add_labels(column: Labels | None, choices: str) -> Region | None:
        if not column:
            return None
        longest = max((len(str(cell)) for cell in column.cells if cell is not None), default=0)
        cells = table.add(column.name, width=min(40, max(longest + 3, header_width(column.name))))
        # As text, or Excel would take a group such as 1-4 for a date.
        is_text = any(isinstance(cell, str) for cell in column.cells)
        style = theme.typed(replace(theme.CELL, number_format="@" * is_text))
        return cells.put(column.cells + [None] * plan.spare_rows, style).allow(pages.name(choices))

    groups = add_labels(rows.groups, "gmm_group_labels")
    known = add_labels(rows.known, "gmm_known_labels")
    values = add_inputs(rows.names, rows.values, rows.labels if plan.d == 1 else None)
    counts = None if rows.counts is None else add_inputs([rows.counts_name], rows.counts, None)
    pages.publish(gmm_data=values, gmm_columns=values[0].moved(-1))
    if counts:
        pages.publish(gmm_counts=counts)
    pages.publish(
        **{name: own for name, own in (("gmm_group", groups), ("gmm_known", known)) if own}
    )
    pages.freeze_above(values)
    return Data(values, counts, table, groups, known)
