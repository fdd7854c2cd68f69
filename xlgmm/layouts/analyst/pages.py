"""The sheets and defined names of one fit. A workbook of groups has a set for each group."""

from xlgmm.layouts.page import Cells, Formula, Page


class Pages:
    def __init__(self, label: str = "", tab_label: str = "", suffix: str = "") -> None:
        self.label = label
        self.tab_label = tab_label
        self.suffix = suffix
        self.by_title: dict[str, Page] = {}
        self.names: dict[str, str] = {}
        self.x = self.name("x")
        self.times = self.name("times")
        self.n = self.name("n_values")
        self.has_data = self.name("has_data")
        self.has_fit = self.name("has_fit")
        self.as_built = self.name("as_built")
        self.misfit = self.name("misfit")
        self.grey = self.name("gmm_grey")
        self.ok = self.name("gmm_ok")

    def name(self, name: str) -> Formula:
        return Formula(name + self.suffix)

    def define(self, name: str, cells: Cells) -> Cells:
        """Give the cells a name that `name` has spelled."""
        self.names[name] = str(cells)
        return cells

    def publish(self, **named: Cells) -> None:
        for name, cells in named.items():
            self.define(self.name(name), cells)

    def add(self, title: str, tab_colour: str, *widths: float) -> Page:
        page = Page(f"{self.tab_label} {title}".strip(), tab_colour, widths)
        page.guard = self.has_fit
        self.by_title[title] = page
        return page
