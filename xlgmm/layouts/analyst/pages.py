"""The sheets and defined names of one fit.

A fit is laid out in sections. Alone in a workbook, each section has a sheet. In a workbook of
groups, a group's sections share three sheets, one below another.
"""

from dataclasses import dataclass

from xlgmm.layouts import theme
from xlgmm.layouts.page import Formula, Page, Region, either, words
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import Formulas

OVERVIEW = "Overview"
FRONT, DATA, WORKINGS = "", " data", " workings"
"""The endings of a group's three tab names."""

# In the order of the tabs: each section's tab colour, and which of a group's sheets it is on.
SECTIONS = {
    "Summary": (theme.RESULT_TAB, FRONT),
    "Data": (theme.INPUT_TAB, DATA),
    "Cutoffs": (theme.INPUT_TAB, FRONT),
    "Settings": (theme.INPUT_TAB, WORKINGS),
    "Model check": (theme.RESULT_TAB, WORKINGS),
    "New values": (theme.INPUT_TAB, WORKINGS),
    "Start": (theme.INPUT_TAB, WORKINGS),
    "Fit": (theme.WORKING_TAB, WORKINGS),
    "Steps": (theme.WORKING_TAB, WORKINGS),
    "One step": (theme.WORKING_TAB, WORKINGS),
    "Choice of k": (theme.WORKING_TAB, FRONT),
    "Checks": (theme.WORKING_TAB, FRONT),
    "As built": (theme.WORKING_TAB, FRONT),
    "Method": (theme.WORKING_TAB, WORKINGS),
    "Limits": (theme.WORKING_TAB, WORKINGS),
    "Search": (theme.WORKING_TAB, WORKINGS),
    "Goal Seek": (theme.WORKING_TAB, WORKINGS),
    "Scoring": (theme.WORKING_TAB, WORKINGS),
    "Chart data": (theme.WORKING_TAB, WORKINGS),
}


@dataclass(frozen=True)
class Group:
    """`tab` is the label as a sheet's name, and `number` ends the group's defined names."""

    label: str
    tab: str
    number: int


@dataclass(frozen=True)
class ClassNames:
    """A row for each class: its name, or else for `labels` its number, for `titles` such words as
    "cluster 2", and for `headings` those with a capital. `lookup` names a table of the labels."""

    numbers: Region
    labels: Region
    titles: Region
    headings: Region
    lookup: str
    are_clusters: bool

    def title(self, j: int) -> Formula:
        return Formula(self.titles[j])

    def heading(self, j: int) -> Formula:
        return Formula(self.headings[j])

    def cluster_title(self, j: int) -> str:
        return self.title(j) if self.are_clusters else f"cluster {j + 1}"

    def cluster_heading(self, j: int) -> str:
        return self.heading(j) if self.are_clusters else f"Cluster {j + 1}"

    def between(self, lower: int) -> Formula:
        return words(self.labels[lower], " and ", self.labels[lower + 1])

    def pair(self, lower: int, nouns: str) -> Formula:
        """For a sentence: "negative and positive", or without names "clusters 1 and 2"."""
        numbered = words(f"{nouns} ", self.between(lower))
        named = words(self.titles[lower], " and ", self.titles[lower + 1])
        return either(f"COUNT({self.labels[lower : lower + 2]})=2", numbered, named)

    def label_of(self, number: str) -> str:
        return f"VLOOKUP({number},{self.lookup},3,FALSE)"


class Pages:
    names: ClassNames

    def __init__(self, group: Group | None = None) -> None:
        self.group = group
        self.tops: dict[str, Region] = {}
        """The first cell of each section."""
        self.printed_columns: dict[str, int] = {}
        """For a section with workings at its right, how many columns come before them."""
        self.shared: dict[str, Page] = {}
        if group:
            self.shared = {
                FRONT: Page(group.tab, theme.RESULT_TAB, [33, 14, *[18] * 5, 12]),
                DATA: Page(group.tab + DATA, theme.INPUT_TAB),
                WORKINGS: Page(group.tab + WORKINGS, theme.WORKING_TAB, [30, *[14] * 8]),
            }
        self.named: dict[str, Region] = {}
        self.cut_short: dict[str, str] = {}
        """Names for the rows in use of some columns, and their formulas."""
        self.stratum = self.name("its_stratum")
        self.x = self.name("x")
        self.times = self.name("times")
        self.given, self.pile = self.name("times_given"), self.name("its_pile")
        self.exact = self.name("exact_times")
        self.range_low, self.range_high, self.range_side, self.range_times = (
            self.name(f"range_{ending}") for ending in ("low", "high", "side", "times")
        )
        self.powers = self.name("powers")
        self.scores = self.name("scores")
        self.log_density = self.name("log_density")
        self.n = self.name("n_values")
        self.skipped = self.name("rows_skipped")
        self.n_given = self.name("n_given")
        self.n_outliers = self.name("gmm_outliers")
        self.least_positive = self.name("gmm_least_positive")
        self.has_rows = self.name("has_rows")
        self.has_ranges = self.name("has_ranges")
        self.has_data = self.name("has_data")
        self.has_fit = self.name("has_fit")
        self.has_calls = self.name("has_calls")
        self.as_built = self.name("as_built")
        self.curves_stand = self.name("curves_stand")
        self.cautions = self.name("cautions")
        self.verdict = self.name("verdict")
        self.grey = self.name("gmm_grey")
        self.ok = self.name("gmm_ok")

    def name(self, name: str) -> Formula:
        return Formula(f"{name}_{self.group.number}" if self.group else name)

    def column_of_x(self, column: int, d: int) -> str:
        return self.x if d == 1 else f"INDEX({self.x},0,{column + 1})"

    def define(self, name: str, cells: Region) -> Region:
        """Give the cells a name that `name` has spelled."""
        self.named[name] = cells
        return cells

    def cells(self, name: str) -> Region:
        """Those that were published under the name."""
        return self.named[self.name(name)]

    def in_use(self, name: str) -> str:
        """A column of the Scoring sheet, in a template only as far down as its last value."""
        return f"{name}_in_use" if "gmm_log_scale" in self.named else name

    def publish(self, **named: Region) -> None:
        for name, cells in named.items():
            self.define(self.name(name), cells)

    def add(self, title: str, *widths: float, landscape: bool = False) -> Page:
        """Begin a section. The widths and the orientation apply if it has a sheet to itself."""
        colour, home = SECTIONS[title]
        if self.group:
            page = self.shared[home]
            page.row += 2 * bool(page.row)
        else:
            page = Page(title, colour, widths)
            page.look.landscape = landscape
        page.guard = self.has_fit
        self.tops[title] = page.at(page.row, 0)
        return page

    def freeze_above(self, body: Region) -> None:
        if not self.group or body.page is self.shared[DATA]:
            body.page.look.frozen = (body.area.top, 0)

    def where(self, title: str) -> str:
        """A section of the workings, as a sentence names it."""
        return f"the workings sheet under {title}" if self.group else f"the {title} sheet"

    def formulas_in(self, title: str, below: int = 0) -> Region | None:
        """The rectangle around a section's formulas, from row `below` of its sheet on."""
        page, top = self.tops[title].page, self.tops[title].area.top
        others = (cell.area.top for cell in self.tops.values() if cell.page is page)
        end = min((row for row in others if row > top), default=float("inf"))
        areas = [
            block.area
            for block in page.sheet.blocks
            if isinstance(block, Formulas) and max(top, below) <= block.area.top < end
        ]
        if not areas:
            return None
        tops, lefts, bottoms, rights = zip(*areas, strict=True)
        return Region(page, Area(min(tops), min(lefts), max(bottoms), max(rights)))
