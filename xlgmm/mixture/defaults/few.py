"""How many rows are only a few."""

SHARE = 0.05
AT_LEAST = 3


def few(total: float) -> float:
    """Up to this many rows can be outliers or stray zeros. More are a part of the data."""
    return min(max(AT_LEAST, SHARE * total), total / 4)
