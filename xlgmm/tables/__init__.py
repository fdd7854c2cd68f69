"""Users' files and arrays as numeric columns, with a record of what was skipped."""

from xlgmm.tables.cells import any_number as any_number
from xlgmm.tables.cells import as_text as as_text
from xlgmm.tables.cells import counted as counted
from xlgmm.tables.cells import listed as listed
from xlgmm.tables.cells import name_key as name_key
from xlgmm.tables.cells import quoted as quoted
from xlgmm.tables.objects import aligned as aligned
from xlgmm.tables.objects import with_column as with_column
from xlgmm.tables.output import TextColumn as TextColumn
from xlgmm.tables.output import csv_text as csv_text
from xlgmm.tables.ranges import RangeOptions as RangeOptions
from xlgmm.tables.ranges import read_range as read_range
from xlgmm.tables.reading import read_table as read_table
from xlgmm.tables.selection import Selection as Selection
from xlgmm.tables.table import Table as Table
