"""IronCalc is a second outside calculator, which shares no code with LibreOffice or with us."""

import ironcalc
import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import xlgmm
from tests.workbooks import Book, Reference

# What IronCalc 0.9 gets wrong, with Excel's answer. The workbooks do without these forms.
KNOWN_FAULTS = {
    "SUM(--ISNUMBER(A1:A2))": 2,  # it tests a range as one value; ISERROR and the like too
    "SUM(NORMDIST(A1:A2,1.5,1,TRUE))": 1,
    "SUM(INDEX(A1:A9,1):INDEX(A1:A9,2))": 3,
    "SUM(INDEX(A1:A9,3))": 0,  # where A3 is text
}


@pytest.mark.parametrize(("formula", "right"), KNOWN_FAULTS.items())
def test_the_list_of_known_faults_is_current(formula, right, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "form.xlsx") as file:
        sheet = file.add_worksheet()
        sheet.write_column("A1", [1, 2, "text"])
        sheet.write_array_formula("C1:C1", formula)
    model = ironcalc.load_from_xlsx(str(path), "en", "UTC")
    model.evaluate()
    assert model.get_cell_value(0, 1, 3) != pytest.approx(right), "mended: take it off the list"


@pytest.mark.parametrize(
    "options",
    [
        {"column": "waiting"},
        {"column": "waiting", "covariance": "tied", "log": True, "counts": "n"},
        {"column": ["eruptions", "waiting"]},
    ],
    ids=["plain", "tied, log and counts", "two columns"],
)
def test_after_an_edit_ironcalc_finds_the_fit_that_numpy_finds(options, data_folder, tmp_path):
    table = pd.read_csv(data_folder / "faithful.csv")[:100].assign(n=1 + np.arange(100) % 3)
    path = xlgmm.build(table, tmp_path / "f.xlsx", k=2, bootstrap=0, **options).output
    book, model = Book(path), ironcalc.load_from_xlsx(str(path), "en", "UTC")

    def place(cell):
        return book.file.sheetnames.index(cell.parent.title), cell.row, cell.column

    def read(name):
        return [[model.get_cell_value(*place(cell)) for cell in row] for row in book.cells(name)]

    # The edit makes every stored result wrong, so what agrees has been calculated.
    model.update_cell_with_number(*place(book.cells("gmm_data")[0][-1]), 101)
    model.evaluate()

    table.loc[0, "waiting"] = 101
    x = table[np.atleast_1d(options["column"])].to_numpy(float)
    x = np.log(x) if "log" in options else x
    times = table.n.to_numpy() if "counts" in options else np.ones(100)
    shape = options.get("covariance", "full")
    right = Reference.evenly_spaced(x, 2, shape).after(300, x, shape, times)
    shown = Reference.of_names(read, x.shape[1])
    for part in ("weights", "means", "covariances"):
        assert getattr(shown, part) == pytest.approx(getattr(right, part), rel=1e-8)
    assert read("gmm_loglik") == [[pytest.approx(times @ right.log_density(x), rel=1e-9)]]
    sheet, _, column = place(book.beside("Data", "P(cluster 2)", 0))
    found = [model.get_cell_value(sheet, row, column) for row in range(2, 102)]
    assert found == pytest.approx(right.probabilities(x)[:, 1], abs=1e-8)
    assert read("gmm_ok") == [[True]], read("verdict")
