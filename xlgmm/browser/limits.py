"""How much a browser can bear. docs/page.md has the measurements behind these."""

from xlgmm.errors import XlgmmError

MAX_FILE_MEGABYTES = 50
MAX_ROWS, MAX_CELLS = 1_000_000, 5_000_000
MAX_WORKBOOK_ROWS = 100_000


def check(count: int, limit: int, what: str, source: str) -> None:
    if count > limit:
        raise XlgmmError(
            f"{source} has {count:,} {what}, and a browser can bear {limit:,}. Use part of the "
            "data, or the xlgmm command, which takes more."
        )
