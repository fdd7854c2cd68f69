"""The result of a fit, and what its reader must be told about it."""

from dataclasses import dataclass, field, replace

import numpy as np

from xlgmm.mixture.arrays import Floats
from xlgmm.mixture.doubt import Doubt
from xlgmm.mixture.model.mixture import Mixture
from xlgmm.mixture.model.population import Population
from xlgmm.mixture.search.survey import Survey

# Differences in BIC that Kass and Raftery (1995) rate as negligible and as strong.
NEGLIGIBLE_BIC, STRONG_BIC = 2, 6
_UNLIKE_SCALES = 5  # times; the wider column then all but decides a spherical fit
_SAME_CLUSTER = 1e-3  # deviations apart; no sample could tell two such clusters from one


@dataclass(frozen=True)
class Candidate:
    """One size and shape that was tried. It is not usable if its score rests on a spike.

    `icl` is BIC less twice the log probability of every row's likeliest cluster, so it also
    charges for overlap (Biernacki, Celeux and Govaert 2000).
    """

    k: int
    covariance: str
    log_likelihood: float
    bic: float
    aic: float
    icl: float
    usable: bool
    log: bool = False

    @property
    def parameter_count(self) -> int:
        return round(self.aic / 2 + self.log_likelihood)

    def shifted(self, change: float) -> "Candidate":
        """With that much more log-likelihood."""
        criteria = {name: getattr(self, name) - 2 * change for name in ("bic", "aic", "icl")}
        return replace(self, log_likelihood=self.log_likelihood + change, **criteria)


@dataclass(frozen=True, eq=False)
class Solution:
    """A fitted mixture in the data's units, its clusters in order of rising first mean.

    `start` is where the last run of EM began, `floors` (d,) are the least deviations that it
    allowed, and `collapsed` holds the indexes of the clusters that ended at them. `spikes` are
    those that chance or rounding could have made.
    """

    model: Mixture
    log_likelihood: float
    bic: float
    aic: float
    icl: float
    converged: bool
    iterations: int
    floors: Floats
    start: Mixture
    parameter_count: int
    survey: Survey
    hard: bool = False
    collapsed: tuple[int, ...] = ()
    spikes: tuple[int, ...] = ()
    candidates: list[Candidate] = field(default_factory=list)


def faults(solution: Solution, population: Population | None = None) -> list[Doubt]:
    """A sentence or two each, with the population's numbers for the clusters, and its units."""
    model, survey = solution.model, solution.survey
    population = population or Population(model)
    names = [population.cluster_name(j, capital=True) for j in population.curve_places]
    sizes = model.of_all_rows(survey.sample).weights * survey.sample.total
    warnings = []
    for j, size in enumerate(sizes):
        if size < 0.5:
            warnings.append(
                Doubt(
                    "empty-cluster",
                    f"{names[j]} holds less than one row. Try a smaller k.",
                )
            )
        elif j in solution.collapsed:
            warnings.append(Doubt("no-spread", _collapse(population, j, size)))
        elif j in solution.spikes:
            warnings.append(
                Doubt(
                    "narrow-cluster",
                    f"{names[j]} is a narrow group of about {size:,.0f} rows that "
                    "chance or rounding could have made. Try a smaller k.",
                )
            )
    for first, second in np.argwhere(np.triu(model.batch.separations()[0] < _SAME_CLUSTER, 1))[:1]:
        warnings.append(
            Doubt(
                "same-cluster",
                f"{names[first]} and {population.cluster_name(population.curve_places[second])} "
                "are the same cluster twice. Try a smaller k.",
            )
        )
    if not solution.converged:
        warnings.append(
            Doubt(
                "not-converged",
                f"The fit had not converged after {solution.iterations:,} EM steps, "
                "so more steps would still change its figures.",
            )
        )
    sds = survey.whole.sds[0, 0]
    unscaled = model.covariance == "spherical" and model.scales is None
    if unscaled and sds.max() > _UNLIKE_SCALES * sds.min():
        wide, narrow = (survey.sample.column_name(int(i)) for i in (sds.argmax(), sds.argmin()))
        warnings.append(
            Doubt(
                "unlike-scales",
                f"Spherical clusters depend on the columns' units, and the scale of {wide} is "
                f"{sds.max() / sds.min():,.0f} times that of {narrow}. "
                "Standardize the columns, or use another covariance.",
            )
        )
    return warnings


def _collapse(population: Population, j: int, size: float) -> str:
    # The mean is only nearly the tied value, so it is rounded to what its deviation can tell.
    mean, sd = population.curves.means[j, 0], population.curves.sds[j, 0]
    value = population.scale.to_units(mean if abs(mean) > 1e-3 * sd else 0.0)
    if size < 1.5:
        at = f" ({value:g})" if population.d == 1 else ""
        cause = f"it is a single row{at}, which may be an outlier"
    elif population.d == 1:
        cause = f"its {size:,.0f} rows are tied at {value:g}"
    else:
        cause = f"its {size:,.0f} rows do not vary in every direction"
    name = population.cluster_name(population.curve_places[j], capital=True)
    return (
        f"{name} has no spread of its own: {cause}. Its deviation is a lower limit that was "
        "imposed, so do not rely on the log-likelihood or on a cutoff next to it."
    )
