"""The Data sheet: the user's rows, each with its probabilities and cluster."""

from dataclasses import dataclass

import numpy as np

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.result_columns import ResultColumns
from xlgmm.layouts.page import Cells, Formula
from xlgmm.layouts.user_columns import add_user_column, header_width


@dataclass(frozen=True)
class Data:
    values: Cells
    counts: Cells | None
    results: ResultColumns

    @property
    def inputs(self) -> list[Cells]:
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

    def add_inputs(names: list[str], given: np.ndarray) -> Cells:
        cells = table.add(*names, width=max(map(header_width, names)))
        spare = np.full((plan.spare_rows, len(names)), np.nan)
        cells.put(np.vstack([given.reshape(-1, len(names)), spare]), theme.typed())
        unusable = f"AND(NOT(ISBLANK({cells.each})),NOT(ISNUMBER({cells.each})))"
        return cells.highlight(unusable, theme.BAD)

    values = add_inputs(rows.names, rows.values)
    counts = None if rows.counts is None else add_inputs([rows.counts_name], rows.counts)
    pages.publish(gmm_data=values, gmm_columns=values[0].moved(-1))
    if counts:
        pages.publish(gmm_counts=counts)
    pages.freeze_above(values)
    return Data(values, counts, ResultColumns(plan, table))
