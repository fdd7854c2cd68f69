import codecs
import csv
import io

import numpy as np
import openpyxl
import pytest

from xlgmm.tables import TextColumn, csv_text, read_table


@pytest.fixture
def table_of(tmp_path):
    def run(text):
        (tmp_path / "data.csv").write_bytes(text.encode())
        return read_table(tmp_path / "data.csv")

    return run


@pytest.mark.parametrize("code", ["007", "1E5", "1-2", "12345678901234567890", "+44", "5%"])
def test_a_column_of_codes_stays_text(table_of, code):
    assert table_of(f"id,x\n12,1\n{code},2\n").cells("id") == ["12", code]


def test_plain_numbers_become_numbers(table_of):
    table = table_of("id;x\n1,1;2,5\n1,10;NA\n1,2;\n1,3;-3\n1,4;1,5e-05\n")
    assert table.cells("x") == [2.5, "NA", None, -3, 1.5e-5]
    assert table.cells("id")[:2] == ["1,1", "1,10"]


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("id,x\n007,2.50\nB,-1\n", "id,x,p\n007,2.50,0.25\nB,-1,\n"),
        ('id;x\n"a;b";2,5\nB;-1,5\n', 'id;x;p\n"a;b";2,5;0,25\nB;-1,5;\n'),
        ("x\n2,5\n3\n", "x;p\n2,5;0,25\n3;\n"),
        ("id\tx\nA\t2.5\nB\t3\n", "id\tx\tp\nA\t2.5\t0.25\nB\t3\t\n"),
        ("ID,x\nA,1\nB,3\n", '"ID","x","p"\nA,1,0.25\nB,3,\n'),
        ("µg\n1\n3\n", "\ufeffµg,p\n1,0.25\n3,\n"),
    ],
)
def test_output_is_spelled_like_the_input(table_of, given, written):
    table = table_of(given)
    columns = [*map(table.text, table.names), np.array([0.25, np.nan])]
    assert csv_text([*table.names, "p"], columns, table) == written.replace("\n", "\r\n").encode()


def test_kinds_of_cell():
    columns = [np.array([1, 2]), np.array([True, False]), np.array([1e-320, 1 / 3]), [None, 0.1]]
    assert csv_text(list("abcd"), columns, None).split() == [
        b"a,b,c,d",
        b"1,TRUE,0,",
        b"2,FALSE,0.333333333333333,0.1",
    ]


def test_text_that_another_locale_would_split_into_a_formula_is_quoted():
    assert csv_text(["a"], [["ok;=1+1"]], None) == b'a\r\n"ok;=1+1"\r\n'


def test_text_never_runs_as_a_formula(tmp_path, recalculate):
    texts = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1+1", "-2+3", "-", "-2.5", "+/-"]
    content = csv_text(["=name"], [texts], None)
    assert (
        content.decode().split("\r\n")[:-1] == [f"'{t}" for t in ["=name", *texts[:6]]] + texts[6:]
    )
    (tmp_path / "out.csv").write_bytes(content)
    sheet = openpyxl.load_workbook(recalculate([tmp_path / "out.csv"])[0]).active
    assert [cell.data_type for cell in sheet["A"]] == ["s"] * 8 + ["n", "s"]


@pytest.mark.parametrize("odd", ["plain", "a,b", 'a"b', "a\nb", "a\rb", "é", ""])
def test_a_long_table_reads_back_whatever_its_last_cell_holds(odd):
    texts = [f"S{row}" for row in range(12_000)] + [odd]
    table = read_table({"id": texts})
    for columns in ([TextColumn(table, "id")], [TextColumn(table, "id"), texts]):
        content = csv_text(["a", "b"][: len(columns)], columns)
        assert content.startswith(codecs.BOM_UTF8) == (odd == "é")
        rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
        assert rows[1:] == [[text] * len(columns) for text in texts]


def test_minus_infinity_does_not_start_a_formula():
    assert csv_text(["a"], [np.array([-np.inf, -1])]).split() == [b"a", b"'-inf", b"-1"]
