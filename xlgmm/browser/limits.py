"""How much a browser can bear. docs/page.md has the measurements behind these."""

from typing import NamedTuple

from xlgmm.errors import XlgmmError


class Size(NamedTuple):
    rows: int
    cells: int

    def exceeds(self, limit: "Size") -> bool:
        return self.rows > limit.rows or self.cells > limit.cells

    def __str__(self) -> str:
        return f"{self.rows:,} rows and {self.cells:,} cells"


FILE_MEGABYTES = 50
TABLE = Size(1_000_000, 5_000_000)
WORKBOOK = Size(100_000, 1_000_000)
"""Of the data from which an Excel file is made."""


def check_table(size: Size, name: str) -> None:
    if size.exceeds(TABLE):
        raise XlgmmError(
            f"{name} has {size}, and a browser can bear {TABLE}. Save part of it, or use the xlgmm "
            "command, which takes more."
        )


def check_workbook(size: Size) -> None:
    if size.exceeds(WORKBOOK):
        raise XlgmmError(
            f"A browser can make an Excel file from up to {WORKBOOK}, and these data have {size}. "
            "The other downloads take them all, and so does the xlgmm command."
        )
