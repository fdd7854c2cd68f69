"""`example`: the eight points of Real Statistics' "GMM Example", beside the article's figures."""

from dataclasses import replace
from typing import Any

import numpy as np

from xlgmm.api.options import OUTPUT_FOLDER, FilePath, Settings, Target
from xlgmm.api.reading import selection_of
from xlgmm.api.result_tables import TextTable
from xlgmm.api.results import Fit
from xlgmm.api.stepwise import walkthrough_of
from xlgmm.mixture import Rule, cutoffs

POINTS = (6.0, 2.3, 4.2, 7.3, 1.9, 3.2, 6.8, 2.8)
NEW_POINT = 5.0
_ARTICLE_CUTOFF = 5.118825
_REMARK = "The eight points are reconstructed from the figures in Real Statistics' GMM Example. "


class Example(Fit):
    def tables(self) -> list[TextTable]:
        rows = [[row["figure"], row["article"], row["computed"]] for row in self._comparison()]
        headers = ["figure", "article", "computed"]
        return [*super().tables(), TextTable("Beside the article", headers, rows)]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"article": self._comparison(), "notes": self._differences()}

    def _unweighted(self, x: float) -> np.ndarray:
        """The article's probabilities, which leave out the weights."""
        return replace(self.model.mixture, weights=np.full(2, 0.5)).probabilities([x])[0]

    def _cutoff(self, rule: str) -> float | None:
        return cutoffs(self.model.population, Rule(rule))[0].value

    def _comparison(self) -> list[dict[str, str]]:
        mixture = self.model.mixture
        densities = (
            mixture.probabilities([6.0])[0] * np.exp(mixture.log_density([6.0])) / mixture.weights
        )
        rows = [
            ("Mean of cluster 1", "2.88", f"{self.means[0]:.6f}"),
            ("Deviation of cluster 1", "0.794", f"{self.sds[0]:.6f}"),
            ("Mean of cluster 2", "6.70", f"{self.means[1]:.6f}"),
            ("Deviation of cluster 2", "0.535", f"{self.sds[1]:.6f}"),
            ("Density 1 at 6.0", "0.000227", f"{densities[0]:.8f}"),
            ("Density 2 at 6.0", "0.31684", f"{densities[1]:.8f}"),
            ("P(cluster 2) at 6.0, no weights", "99.9283%", f"{self._unweighted(6.0)[1]:.5%}"),
            ("Points in each cluster", "5 and 3", "{} and {}".format(*self.counts)),
            ("P(cluster 1) at 5.0, no weights", "75.9%", f"{self._unweighted(NEW_POINT)[0]:.3%}"),
            ("P(cluster 1) at 5.0, Bayes' rule", "-", f"{self.predict_proba(NEW_POINT)[0, 0]:.3%}"),
            (
                "Cutoff, equal density",
                f"{_ARTICLE_CUTOFF}",
                f"{self._cutoff('equal-density'):.6f}",
            ),
            ("Cutoff, Bayes' rule", "-", f"{self._cutoff('bayes'):.6f}"),
        ]
        return [dict(zip(("figure", "article", "computed"), row, strict=True)) for row in rows]

    def _differences(self) -> list[str]:
        return [
            "The article shows its data only in a picture. These eight points are reconstructed "
            "from its printed figures.",
            "Its text spaces the starting means by (max-min)/(k-1), but only (max-min)/k settles "
            "in the rows that it reports, so the workbook uses that. It also truncates 0.7948 to "
            "0.794.",
            "Its probabilities and its cutoff leave out the clusters' weights. Bayes' rule "
            "includes them. The workbook shows both.",
            "Its 75.9% is a misprint: its own rounded parameters give 74.8%.",
            f"Goal Seek stopped early: at {_ARTICLE_CUTOFF} the probability is "
            f"{self._unweighted(_ARTICLE_CUTOFF)[0]:.5f}, within its tolerance of 0.001 from 0.5.",
        ]


def example(output: FilePath | None = None, *, force: bool = False) -> Fit:
    """Write the eight-point walkthrough, by default as output/eight-point.xlsx."""
    target = Target.of(output or OUTPUT_FOLDER / "eight-point.xlsx", [".xlsx"], force)
    fit, content = worked_example(POINTS)
    return Example(fit.model, fit.analysis, fit.doubts, output=target.write(content))


def worked_example(points: tuple[float, ...]) -> tuple[Fit, bytes]:
    """The example's fit and workbook, for its own points or for others."""
    settings = Settings(k=2)
    selection = selection_of({"Data": points}, settings)
    if points == POINTS:
        return walkthrough_of(selection, settings, NEW_POINT, _REMARK)
    return walkthrough_of(selection, settings)
