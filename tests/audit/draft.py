"""A workbook written cell by cell, as a person would type it."""

from dataclasses import dataclass, field

import numpy as np
import xlsxwriter

from xlgmm.sheet.address import Area
from xlgmm.sheet.blocks import BlockBuilder
from xlgmm.sheet.model import Sheet, Workbook
from xlgmm.sheet.references import shift


@dataclass
class Draft:
    """Cells by (sheet, row, column). Array formulas are in braces, with their areas in `arrays`.

    `results` are the final parameters, and `starts` the cells that any value may stand in.
    `stored` has the results that a file would keep, where they cannot be calculated afresh.
    """

    n: int
    k: int
    cells: dict = field(default_factory=dict)
    arrays: dict = field(default_factory=dict)
    names: dict = field(default_factory=dict)
    tables: dict = field(default_factory=dict)
    results: list = field(default_factory=list)
    starts: set = field(default_factory=set)
    sheet: str = "Sheet1"
    stored: dict = field(default_factory=dict)
    iterates: bool = False

    def keys(self, address):
        sheet, _, cells = address.rpartition("!")
        return [(sheet or self.sheet, *cell) for cell in Area.parse(cells).cells()]

    def put(self, address, content, start=False):
        """Fill a formula over the cells, or type a value or a list of values into them."""
        keys = self.keys(address)
        self.starts.update(keys if start else ())
        if isinstance(content, str) and content.startswith("{"):
            self.cells[keys[0]], self.arrays[keys[0]] = (
                content[1:-1],
                Area.parse(address.rpartition("!")[2]),
            )
        elif isinstance(content, str) and content.startswith("="):
            for key in keys:
                self.cells[key] = "=" + shift(content[1:], key[1] - keys[0][1], key[2] - keys[0][2])
        else:
            values = list(content) if isinstance(content, list | np.ndarray) else [content]
            values = [value if isinstance(value, str) else float(value) for value in values]
            self.cells.update(zip(keys, values, strict=True))

    def book(self):
        builders = {}
        for key in sorted(self.cells, key=lambda key: key[1:]):
            builder, value = builders.setdefault(key[0], BlockBuilder()), self.cells[key]
            if key in self.arrays and isinstance(value, str):
                builder.add_array(self.arrays[key], value[1:])
            elif isinstance(value, str) and value.startswith("="):
                builder.add_formula(*key[1:], value[1:], self.stored.get(key))
            else:
                builder.add_value(*key[1:], value)
        names = dict.fromkeys(key[0] for key in self.cells)
        sheets = [Sheet(n, builders[n].blocks(), tables=self.tables.get(n, [])) for n in names]
        return Workbook(sheets, self.names, iterates=self.iterates)

    def save(self, path):
        with xlsxwriter.Workbook(path) as book:
            sheets = {
                name: book.add_worksheet(name) for name in dict.fromkeys(k[0] for k in self.cells)
            }
            for name, text in self.names.items():
                book.define_name(name, "=" + text)
            for name, tables in self.tables.items():
                for table in tables:
                    columns = [{"header": header} for header in table.columns]
                    area = table.body._replace(top=table.body.top - 1)
                    sheets[name].add_table(*area, {"name": table.name, "columns": columns})
            for key, value in self.cells.items():
                if key in self.arrays:
                    sheets[key[0]].write_array_formula(*self.arrays[key], "{" + value + "}")
                elif str(value).startswith("="):
                    sheets[key[0]].write_formula(*key[1:], value, None, self.stored.get(key, ""))
                else:
                    sheets[key[0]].write(*key[1:], value)
        return path
