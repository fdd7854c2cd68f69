"""A result under another cutoff rule, which needs no new search."""

from dataclasses import replace

from xlgmm.api.fitting import intervals_of
from xlgmm.api.options import Settings, as_list
from xlgmm.api.results import Fit, Result
from xlgmm.api.several_results import ColumnFits, GroupFits, SharedFit


def recut(result: Result, settings: Settings) -> Result:
    """What `fit` would have returned, had its `cutoff`, `grey` and `bootstrap` been these."""
    if not isinstance(result, ColumnFits):
        assert isinstance(result, Fit | GroupFits)
        return _of_one_column_set(result, settings)
    rules = as_list(settings.cutoff)
    return ColumnFits(
        {
            name: _of_one_column_set(one, replace(settings, cutoff=rules[j % len(rules)]))
            for j, (name, one) in enumerate(result.columns.items())
        }
    )


def _of_one_column_set(result: Fit | GroupFits, settings: Settings) -> Fit | GroupFits:
    if isinstance(result, Fit):
        return _of_fit(result, settings)
    if isinstance(result, SharedFit):
        return SharedFit.of(result.by, _of_fit(result.overall, settings))
    groups = {label: _of_fit(fit, settings) for label, fit in result.groups.items()}
    return replace(result, groups=groups)


def _of_fit(fit: Fit, settings: Settings) -> Fit:
    model = replace(fit.model, rule=settings.rule, grey=settings.grey)
    intervals = None if fit.has_shares else intervals_of(fit.analysis, [model.rule], settings)
    return replace(fit, model=model, bootstrap=intervals)
