"""The fit that a file and some options stand for."""

import xlgmm
from xlgmm.api.options import RESAMPLES, Settings
from xlgmm.api.recutting import recut
from xlgmm.api.results import Result
from xlgmm.browser.messages import Json
from xlgmm.browser.remembering import remembered

_AFTER_THE_SEARCH = ("cutoff", "grey")


def fitted(file: str, options: Json, with_intervals: bool = False) -> Result:
    """A new rule or grey zone reuses the search."""
    return _with_intervals(file, options) if with_intervals else _recut(file, options, 0)


@remembered(1)
def _with_intervals(file: str, options: Json) -> Result:
    return _recut(file, options, RESAMPLES)


def _recut(file: str, options: Json, resamples: int) -> Result:
    settings = Settings.of(options, bootstrap=resamples)
    searched = {name: value for name, value in options.items() if name not in _AFTER_THE_SEARCH}
    return recut(_searched(file, searched), settings)


@remembered(1)
def _searched(file: str, options: Json) -> Result:
    return xlgmm.fit(file, **options, bootstrap=0)
