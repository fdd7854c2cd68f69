"""The Data sheet: the user's rows, each with its probabilities and cluster."""

from dataclasses import dataclass

import numpy as np

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.scoring import ScoredRows
from xlgmm.layouts.page import Cells, Formula
from xlgmm.layouts.user_columns import add_user_column, header_width


@dataclass(frozen=True)
class Data:
    headers: Cells
    inputs: Cells
    """The values, and the counts beside them if there are any."""
    scored: ScoredRows

    @property
    def names(self) -> list[Formula]:
        return [Formula(f'{header}&""') for header in self.headers.columns]


def lay_out(plan: Plan, pages: Pages) -> Data:
    # The header is row 1 and nothing else is on the sheet, so that any program can read it.
    page = pages.add("Data", theme.INPUT_TAB)
    rows = plan.rows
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
    scored = ScoredRows(plan, table, values, counts)
    headers = values[0].moved(-1)

    pages.define(pages.x, scored.x)
    pages.define(pages.times, scored.times)
    pages.publish(gmm_data=values, gmm_columns=headers)
    if counts:
        pages.publish(gmm_counts=counts)
    page.look.frozen = (1, 0)
    page.look.landscape = table.body.width > 12
    page.look.pages_wide = 1 + table.body.width // 20
    return Data(headers, values.to(counts) if counts else values, scored)
