"""The closed form of a cutoff, as formulas.

With u = x - lower mean, the log of the upper density over the lower is a*u^2 + b*u + c.
"""


def coefficients(low_mean: str, low_sd: str, high_mean: str, high_sd: str) -> dict[str, str]:
    gap = f"({high_mean}-{low_mean})"
    return {
        "a": f"(1/{low_sd}^2-1/{high_sd}^2)/2",
        "b": f"{gap}/{high_sd}^2",
        "c": f"LN({low_sd}/{high_sd})-({gap}/{high_sd})^2/2",
    }


def rising_root(low_mean: str, a: str, b: str, c: str) -> str:
    """Where the upper cluster takes over. This form of the root also holds when a is 0."""
    return f'IFERROR({low_mean}-2*{c}/({b}+SQRT({b}^2-4*{a}*{c})),"none")'
