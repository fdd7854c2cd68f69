"""Live numbers inside sentences. FIXED is used because TEXT's patterns differ by country."""

from dataclasses import replace

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.page import Formula, Page, Region, either, words

INTERVAL = replace(theme.ASIDE, size=10)
_MOST_ZEROS = 8  # past this, a number is written with a power of ten


class Digits:
    """Spells numbers to three digits of a typical deviation, which it works out on `page`."""

    def __init__(self, plan: Plan, page: Page, typical_sd: str) -> None:
        self._scale = plan.scale
        self.typical_sd = sd = page.line("Typical deviation")
        sd.fill(typical_sd, theme.working(plan.fitted_style()))
        self._power = page.line("Its power of ten").fill(f"INT(LOG10({sd}))", theme.ASIDE)
        if plan.scale.may_be_on:
            self._digits = page.line("Digits after the first")
            self._digits.fill(f"MAX(1,MIN(14,2-INT(LOG10(3*{sd}))))", theme.ASIDE)

    def fitted(self, value: str | Region) -> Formula:
        """A value on the scale of the fit."""
        return _spelled(value, str(self._power), "2")

    def in_units(self, value: str | Region) -> Formula:
        """A value in the data's units. On a log scale, its own size sets its digits."""
        if not self._scale.may_be_on:
            return self.fitted(value)
        spelled = _spelled(value, f"INT(LOG10({value}))", str(self._digits))
        return Formula(self._scale.formula(f'IF({value}>0,{spelled},"0")', self.fitted(value)))


def _spelled(value: str | Region, power: str, digits: str) -> Formula:
    plain = f"FIXED({value},MAX(0,MIN(15,{digits}-{power})))"
    scaled = f'FIXED({value}/10^{power},{digits})&"E"&{power}'
    return Formula(f"IF(ABS({power})<={_MOST_ZEROS},{plain},{scaled})")


def whole(value: str | Region) -> Formula:
    return Formula(f"FIXED({value},0)")


def percent(value: str | Region) -> Formula:
    return Formula(f'FIXED(100*{value},1)&"%"')


def percent_span(ends: Region) -> Formula:
    """For a formula filled down beside two columns of ends."""
    low, high = (percent(end.down) for end in ends.columns)
    return either(f"COUNT({ends.down})=2", words(low, " to ", high), "none")
