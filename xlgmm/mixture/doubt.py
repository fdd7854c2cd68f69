"""A warning about a fit."""

from typing import Literal, Self

DoubtKind = Literal[
    "empty-cluster",
    "no-spread",
    "narrow-cluster",
    "same-cluster",
    "not-converged",
    "unlike-scales",
    "overlap",
    "one-cluster",
    "log-scale",
    "no-gap",
    "outliers",
    "beyond-limit",
    "typed-limit",
    "misfit",
    "too-few-clusters",
    "cutoff",
    "unknown-n",
    "known-samples",
    "small-groups",
    "class-count",
]


class Doubt(str):
    """The sentence for a reader, with a `kind` for a program."""

    kind: DoubtKind

    def __new__(cls, kind: DoubtKind, sentence: str) -> Self:
        doubt = super().__new__(cls, sentence)
        doubt.kind = kind
        return doubt

    def __getnewargs__(self) -> tuple[DoubtKind, str]:  # type: ignore[override]
        return self.kind, str(self)
