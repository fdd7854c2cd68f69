"""The results beside the user's values. They only show what the scoring columns work out.

Every row of a column has the same formula, with no reference that moves. So a result that the user
shifts, sorts or copies to another row becomes that row's result.
"""

from collections.abc import Callable
from dataclasses import replace

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.pages import ClassNames
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.scoring import DIGITS, Scoring
from xlgmm.layouts.page import PageTable, Region, are_numbers, own_row, words
from xlgmm.sheet.address import MAX_ROWS, Area

_OUTLIER = "outlier"
_NOTE = replace(theme.WORDS, wrap=False)


class ResultColumns:
    """Takes its columns at once. They are filled in later, when the scoring has a place."""

    def __init__(self, plan: Plan, names: ClassNames, table: PageTable) -> None:
        rows = plan.rows
        labels = [column.name for column in (rows.groups, rows.known) if column]
        taken = {name.casefold() for name in (*rows.names, *rows.others, rows.counts_name, *labels)}
        population, self.names, self.noun = plan.population, names, plan.noun
        longest = max(map(len, population.names), default=0)

        def add(header: str, width: float = 12, align: str = "right", live: str = "") -> Region:
            """A `live` header stands for the plain one, unless the user has a column so named."""
            is_taken = header.casefold() in taken
            return table.add(
                f"{header} (xlgmm)" if is_taken else live or header, width=width, align=align
            )

        def add_probabilities(
            count: int, name: Callable[[int], str], title: Callable[[int], str]
        ) -> Region:
            width = max(12, min(longest + 5, 30))
            own = [
                add(f"P({name(j)})", width, live=words("P(", title(j), ")")) for j in range(count)
            ]
            return own[0].to(own[-1])

        width = max(12, min(longest + 2, 30))
        self.call = add("Call by cutoff", width) if plan.has_cutoffs else None
        self.cluster = add("Cluster", width if names.are_clusters else 9)
        self.grey = add("Grey zone", 11)
        self.classes = None
        if plan.joins_clusters and plan.has_cutoffs:
            self.classes = add_probabilities(len(population.classes), population.name, names.title)
        self.probabilities = add_probabilities(
            population.k, population.cluster_name, names.cluster_title
        )
        self.log_density = add("Log density")
        has_notes = plan.has_cutoffs or population.reaches is not None
        self.note = (
            add("Note", width=24 if plan.has_cutoffs else 10, align="left") if has_notes else None
        )

    def own(self, column: Region) -> str:
        """For a formula in one of these rows, that row's cell in a scoring column."""
        if column.page is self.cluster.page:
            return column.beside(self.cluster)
        return f"INDEX({column},{own_row(-self.cluster.area.top)})"

    def fill(self, scoring: Scoring) -> None:
        own = self.own
        scored, density = (
            f"IF({scoring.guard},ISNUMBER({own(scoring.cluster)}))",
            own(scoring.log_density),
        )
        if self.call and scoring.call:
            self.call.fill(self.names.label_of(own(scoring.call)), when=scored)
        cluster = own(scoring.cluster)
        self.cluster.fill(
            self.names.label_of(cluster) if self.names.are_clusters else cluster, when=scored
        )
        self.grey.fill(f'IF({own(scoring.grey)}=1,"grey","")', when=scored)
        self.grey.highlight(f'{self.grey.each}="grey"', theme.CAUTION)
        for column, scores in zip(self.probabilities.columns, scoring.scores.columns, strict=True):
            column.fill(f"EXP({own(scores)}-{density})", theme.SHARE, when=scored, digits=DIGITS)
        self.log_density.fill(density, theme.LIKELIHOOD, when=scored, digits=DIGITS + 1)
        if self.classes and scoring.classes:
            for column, source in zip(self.classes.columns, scoring.classes.columns, strict=True):
                column.fill(own(source), theme.SHARE, when=scored, digits=DIGITS)
        if self.note:
            said = '""'
            if scoring.call:
                differs = f"{own(scoring.call)}<>{own(scoring.likeliest)}"
                said = f'IF({differs},"not its likeliest {self.noun}","")'
            self.note.fill(f'IF({own(scoring.kept)}=0,"{_OUTLIER}",{said})', _NOTE, when=scored)
            self.note.highlight(f'{self.note.each}="{_OUTLIER}"', theme.BAD)

    def gaps(self, scoring: Scoring) -> dict[str, list[str]]:
        """For each column's header, two formulas that are 0 while it shows the scoring's results.

        One compares the count of results, and where the header stands. The other, which needs
        array entry, compares a checksum in which each row has its own weight.
        """
        used = f"({scoring.clean.given}>0)"
        offset = self.cluster.area.top - scoring.cluster.area.top

        def gap(column: Region, right: str, text: str = "") -> list[str]:
            # From the header to well past the end, so that rows can come and go inside it.
            top, left, bottom, _ = column.area
            end = min(2 * bottom + 100, MAX_ROWS - 1)
            reach, whole = Region(column.page, Area(top - 1, left, end, left)), column.whole_column
            shown = f'--({reach}="{text}")' if text else str(reach)
            if column is self.log_density:  # an outlier's would drown all the others
                shown, right = (
                    f"IF({are_numbers(reach)},LN(1+ABS({reach})),0)",
                    f"LN(1+ABS({right}))",
                )
            count = f"COUNT({whole})" + f"-COUNT({scoring.cluster})" * (not text)
            if column is self.call or (column is self.cluster and self.names.are_clusters):
                shown = f"MMULT(--({reach}=TRANSPOSE({self.names.labels})),{self.names.numbers})"
                count += f'+SUMPRODUCT(--({reach}>""))-1'
            found = f"SUMPRODUCT({shown},2+SIN(ROW({reach})))"
            wanted = f"SUMPRODUCT({right},2+SIN(ROW({scoring.cluster}){offset:+}))"
            header = f"COLUMN({reach[0]})-COLUMN({whole})"
            return [f"ABS({count})+ABS({header})", f"ABS({found}-{wanted})"]

        found = {}
        if self.call and scoring.call:
            found["Call by cutoff"] = gap(self.call, str(scoring.call))
        found["Cluster"] = gap(self.cluster, str(scoring.cluster))
        found["Grey zone"] = gap(self.grey, str(scoring.grey), "grey")
        pairs = zip(self.probabilities.columns, scoring.scores.columns, strict=True)
        for j, (column, scores) in enumerate(pairs, 1):
            found[f"P(cluster {j})"] = gap(column, f"{used}*EXP({scores}-{scoring.log_density})")
        found["Log density"] = gap(self.log_density, f"{used}*{scoring.log_density}")
        if self.classes and scoring.classes:
            pairs = zip(self.classes.columns, scoring.classes.columns, strict=True)
            found |= {
                f"P(class {j})": gap(ours, str(own)) for j, (ours, own) in enumerate(pairs, 1)
            }
        if self.note:
            found["Note"] = gap(self.note, f"{used}*({scoring.kept}=0)", _OUTLIER)
        return found
