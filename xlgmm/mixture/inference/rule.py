"""The ways to place a cutoff."""

import math
import re
from dataclasses import dataclass

import numpy as np

from xlgmm.advice import advise
from xlgmm.errors import XlgmmError

_DEFAULT_LEVELS = {
    "bayes": None,
    "equal-density": None,
    "mean+sd": 3.0,
    "specificity": 0.99,
    "posterior": 0.9,
    "fixed": None,
}
_NUMBER = r"((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)"


@dataclass(frozen=True)
class Rule:
    """A way to place a cutoff. `level` is its number of deviations or its probability, or for
    a fixed cutoff the value itself, in the data's units."""

    name: str = "bayes"
    level: float | None = None

    def __post_init__(self) -> None:
        if self.name not in _DEFAULT_LEVELS:
            raise XlgmmError(
                f"There is no cutoff rule {self.name!r}. "
                "Use bayes, equal-density, mean+3sd, specificity:0.99, posterior:0.9 or a number."
            )
        if self.name == "fixed":
            if self.level is None or not math.isfinite(self.level):
                example = advise("as in --cutoff 24", "such as 24")
                raise XlgmmError(f"Give a fixed cutoff as a finite number, {example}.")
        elif self.level is None:
            object.__setattr__(self, "level", _DEFAULT_LEVELS[self.name])
        elif self.name == "mean+sd":
            if not 0 <= self.level < math.inf:
                raise XlgmmError(
                    advise(
                        "Give mean+sd a finite number of deviations, as in mean+3sd.",
                        "Give a number of deviations from 0 up, such as 3.",
                    )
                )
        elif not 0 < self.level < 1:
            raise XlgmmError(
                advise(
                    f"Give {self.name} a probability between 0 and 1, as in {self.name}:0.95.",
                    "Give the rule a probability between 0 and 1, such as 0.95.",
                )
            )

    @classmethod
    def parse(cls, text: str | float) -> "Rule":
        tidy = "".join(str(text).lower().split())
        if match := re.fullmatch(rf"(?:fixed:)?([-+]?{_NUMBER})", tidy):
            return cls("fixed", float(match[1]))
        if match := re.fullmatch(rf"mean\+{_NUMBER}sd", tidy):
            return cls("mean+sd", float(match[1]))
        if match := re.fullmatch(rf"(specificity|posterior):{_NUMBER}", tidy):
            return cls(match[1], float(match[2]))
        return cls(tidy)

    def __str__(self) -> str:
        if self.level is None:
            return self.name
        level = np.format_float_positional(self.level, trim="-")
        return f"mean+{level}sd" if self.name == "mean+sd" else f"{self.name}:{level}"
