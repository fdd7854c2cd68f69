"""Users' files and arrays as numeric columns, with a record of what was skipped."""

from xlgmm.tables.cells import name_key
from xlgmm.tables.objects import aligned, with_column
from xlgmm.tables.output import csv_text
from xlgmm.tables.reading import read_table
from xlgmm.tables.selection import Selection, select
from xlgmm.tables.table import Table

__all__ = [
    "Selection",
    "Table",
    "aligned",
    "csv_text",
    "name_key",
    "read_table",
    "select",
    "with_column",
]
