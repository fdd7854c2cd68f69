"""The cutoffs that can be dragged along the histogram, with what each place would give.

Every place is worked out beforehand, so that dragging waits for nothing.
"""

from xlgmm.api.cutoff_fields import RATES
from xlgmm.api.figures import in_units, quoted_rate
from xlgmm.api.report.vega import Spec
from xlgmm.api.results import Fit
from xlgmm.api.trial_cutoffs import round_values, trial_cutoffs
from xlgmm.browser.messages import Json


def handles_of(fit: Fit, figure: Spec) -> list[Json]:
    if not fit.cutoffs:
        return []
    low, high = figure["layer"][0]["encoding"]["x"]["scale"]["domain"]
    handles, names = [], fit.model.names
    for pair, (own, *others) in trial_cutoffs(fit, round_values(low, high, fit.log)).items():
        is_fixed = fit.cutoffs[pair].rule.startswith("fixed")
        label = f"{own.value:.10g}" if is_fixed else in_units(fit.to_dict(), own.value)
        handles.append(
            {
                "below": names[pair] + " or lower" * (pair > 0),
                "above": names[pair + 1] + " or higher" * (pair + 2 < len(names)),
                "own": _stop(own, label),
                "stops": [_stop(one, f"{one.value:.14g}") for one in others],
            }
        )
    return handles


def _stop(trial: Json, label: str) -> Json:
    rates = {rate: quoted_rate(trial, rate) for rate in RATES}
    counts = {
        side: None if trial[side] is None else f"{trial[side]:,}" for side in ("below", "above")
    }
    return {"value": trial["value"], "label": label} | rates | counts
