import contextlib
import random
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from xlgmm.errors import XlgmmError
from xlgmm.sheet.address import Area
from xlgmm.sheet.calculator import calculate
from xlgmm.sheet.deadline import OutOfTimeError
from xlgmm.sheet.formula import FormulaError
from xlgmm.sheet.functions import FUNCTIONS
from xlgmm.sheet.model import CellError, Constants, Formulas, Sheet, SheetTable, Workbook


def book_of(cells, names=None, tables=()):
    """Text is a formula, a tuple is an array formula with its tile, and a list is constants."""
    blocks = []
    for address, content in cells.items():
        area = Area.parse(address)
        if isinstance(content, list):
            blocks.append(Constants(area, np.array(content, object).reshape(area.shape)))
        else:
            blocks.append(Formulas(area, *([content] if isinstance(content, str) else content)))
    return Workbook([Sheet("S", blocks, tables=list(tables))], names or {})


def result(cells, address, **extras):
    return calculate(book_of(cells, **extras)).grid("S", Area.parse(address)).ravel().tolist()


def test_a_filled_block_keeps_blanks_text_and_errors_apart():
    cells = {"A1:A4": [2.0, None, "x", 0.0], "B1:B4": 'IF(ISNUMBER(A1),1/A1,A1&"")'}
    assert result(cells, "B1:B4") == [0.5, "", "x", CellError("#DIV/0!")]


def test_blocks_that_feed_each_other_row_by_row():
    cells = {"A1:B1": [1.0, 1.0], "A2:A3000": "B1+1", "B2:B3000": "A2+1"}
    assert result(cells, "A3000:B3000") == [5998, 5999]


def test_blocks_that_feed_each_other_column_by_column():
    cells = {"A1:A3": [1.0, 2.0, 3.0], "B1:E3": "A1+A$4", "A4:E4": "SUM(A1:A3)"}
    assert result(cells, "A4:E4") == [6, 24, 96, 384, 1536]


def test_a_block_that_feeds_itself_both_ways():
    cells = {"A1:D1": "1", "A2:A4": "1", "B2:D4": "A2+B1"}
    assert result(cells, "D4") == [20]


def test_ranges_that_grow_or_slide():
    cells = {"A1:A4": "ROW()", "B1:B4": "SUM(A$1:A1)", "C1:C4": "SUM(A1:A2)*ROWS(C$1:C1)"}
    assert result(cells, "B1:C4") == [1, 3, 3, 10, 6, 21, 10, 16]


def test_sumif_gives_its_last_range_the_shape_of_a_growing_first():
    cells = {"A1:A3": "ROW()", "B1:B3": 'SUMIF(A$1:A1,">0",A$2:A$99)'}
    assert result(cells, "B1:B3") == [2, 5, 5]


def test_array_tiles_move_their_references():
    cells = {"A1:B4": [1.0, 2, 3, 4, 2, 0, 0, 4], "D1:E4": ("MINVERSE(A1:B2)", (2, 2))}
    assert result(cells, "D1:E4") == pytest.approx([-2, 1, 1.5, -0.5, 0.5, 0, 0, 0.25])


def test_names_tables_and_spills():
    cells = {
        "A2:B3": [1.0, 2.0, 3.0, 4.0],
        "C2:C3": "T[[#This Row],[a]]*rate+SUM(T[b c])+column",
        "E1:E2": ("T[a]*2", (2, 1)),
        "F1": "SUM(_xlfn.ANCHORARRAY(E1))+beside",
    }
    names = {"rate": "S!$B$2*5", "column": "S!$B$2:$B$3", "beside": "S!XFD1"}
    extras = {"names": names, "tables": [SheetTable("T", Area.parse("A2:B3"), ("a", "b c"))]}
    assert result(cells, "C2:C3", **extras) == [18, 40]
    assert result(cells, "F1", **extras) == [10]


def test_a_sum_across_sheets():
    sheets = [
        Sheet(name, [Formulas(Area.parse("A1"), n)]) for name, n in zip("ABC", "124", strict=True)
    ]
    book = Workbook([*sheets, *book_of({"A1": "SUM(A:B!A1)*10+COUNT('C:A'!A1:A2)"}).sheets])
    assert calculate(book).numbers("S", Area.parse("A1")).item() == 33


def test_a_refused_formula_keeps_its_stored_result_and_names_its_cells():
    cells = {"A1": [1.0], "B1": "RAND()*A1+far+C1", "C1": "B1*2", "D1": "RAND()", "E1": "E1+1"}
    book = book_of(cells, {"far": "NOSUCH(S!$Z$9)"})
    for block in book.sheets[0].blocks[1::3]:
        block.stored = np.array([[0.25]])
    values = calculate(book, strict=False)
    unknown = CellError("#UNKNOWN!")
    assert values.grid("S", Area.parse("B1:E1")).tolist() == [[0.25, 0.5, unknown, unknown]]
    refusals = {refusal.piece.area.a1(): refusal for refusal in values.refusals}
    assert {cell: one.is_stored for cell, one in refusals.items()} == {
        "B1": True,
        "D1": False,
        "E1": False,
    }
    assert {one.area.a1() for one in refusals["B1"].piece.filled.references} == {"A1", "C1", "Z9"}


@pytest.mark.parametrize(
    "cells",
    [
        {"A1": "REDUCE(0,SEQUENCE(5000000),LAMBDA(a,b,a))"},
        {"A2:Z20000": "A1+B2+SUM($A$2:$Z$3)"},
    ],
    ids=["lambda", "scheduling"],
)
def test_a_deadline_ends_the_calculation(cells):
    start = time.monotonic()
    with pytest.raises(OutOfTimeError):
        calculate(book_of(cells), strict=False, deadline=start + 0.1)
    assert time.monotonic() - start < 3


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("SUMIF(A:A,A1,B:B)", 2),
        ('COUNTIFS(A:A,"<"&A1,B:B,2)', 4999),
        ("COUNTIF(C:C,C1)", 1),
        ("VLOOKUP(A1,$A$1:$B$5000,2,0)", 2),
        ("MATCH(C1,C:C,0)", 5000),
        ("MATCH(A1+0.5,A:A)", 5000),
        ("XLOOKUP(A1-0.5,A:A,A:A,,1)", 5000),
        ("RANK(A1,A:A,1)", 5000),
        ("SUM($B$1:B1)", 10000),
    ],
)
def test_lookups_and_totals_down_thousands_of_rows_are_quick(text, last):
    cells = {"A1:A5000": "ROW()", "B1:B5000": "2", "C1:C5000": '"id"&A1', "D1:D5000": text}
    start = time.process_time()
    assert result(cells, "D5000") == [last]
    assert time.process_time() - start < 2


def test_strings_are_freed_only_when_no_calculation_is_alive():
    script = """
from tests.sheet.test_calculator import Area, book_of, calculate, result
from xlgmm.sheet import strings
first = calculate(book_of({"A1:A500": '"x"&ROW()'}))
assert result({"A1": '"y"'}, "A1") == ["y"]
assert first.grid("S", Area.parse("A500")).item() == "x500"
del first
assert result({"A1": 'IFNA(NA(),"z")'}, "A1") == ["z"]
print(strings.index_of("next"))
"""
    root = Path(__file__).parents[2]
    assert int(subprocess.check_output([sys.executable, "-c", script], cwd=root)) < 20


def test_far_cells_and_whole_columns_take_no_room():
    cells = {"A1:A2": [1.0, 2.0], "XFD1048576": [4.0], "C1": "SUM(A:A,$D$1:$XFD$1048576)"}
    values = calculate(book_of(cells))
    assert values.numbers("S", Area.parse("C1")).item() == 7
    assert values.stores["S"].bits.size < 20


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("RAND()", "RAND is not supported"),
        ("OFFSET(A1,B1,0)", "circular"),
        ("SUM(OFFSET(A1,{1,2},0))", "array of references"),
        ("MAP({1,2},LAMBDA(i,OFFSET(A1,i,0)))", "LAMBDA's argument"),
        ("LAMBDA(f,f(f))(LAMBDA(f,f(f)))", "calls itself"),
        ('INDIRECT("[Book1]S!A1")', "another workbook"),
        ('VALUE("2/3/2023")', "region"),
        ("B1+1", "circular"),
        ("[1]Other!A1", "another workbook"),
        ("'[1]Other one'!A1", "another workbook"),
        ("nothing", "nothing is not defined"),
        ("loop", "refers to itself"),
        ("SQRT(1,2)", "cannot take 2"),
        ("1+", "ends too early"),
        ('TEXT(1,"yyyy")', "yyyy"),
        ("ABS(" * 65 + "1" + ")" * 65, "64 levels"),
        ("-" * 4000 + "1", "64 levels"),
        ("1+" * 4096 + "1", "8,192"),
        ("SUMPRODUCT(C1:XFD99999*1)", "20,000,000"),
        ("twice20", "expand"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_name_the_cell_and_the_cause(text, reason):
    names = {f"twice{n + 1}": f"twice{n}+twice{n}" for n in range(20)}
    book = book_of({"B1": text}, names | {"twice0": "1", "loop": "loop+1"})
    with pytest.raises(FormulaError, match=f"S!B1 .*{reason}"):
        calculate(book)
    assert len(calculate(book, strict=False).refusals) == 1


def test_formulas_at_excels_limits_work():
    assert result({"A1": "1+" * 4000 + "1"}, "A1") == [4001]
    assert result({"A1": "ABS(1+1*" * 64 + "1" + ")" * 64}, "A1") == [65]


def random_formula(rng, depth):
    leaves = ["A1", "$A$1:$B$3", "A1:A3", "B:B", "$A1:B$2", "0", "2", "-1", "1E300", '"a"', '""']
    leaves += ["TRUE", "#N/A", "{1,2;3,4}", '">1"', "Z9", "0.5", "$A$3:$B$3", "LAMBDA(x,x*A1)"]
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(leaves)
    name = rng.choice(list(FUNCTIONS))
    function = FUNCTIONS[name]
    count = rng.randint(function.least, min(function.most, function.least + 2))
    arguments = [random_formula(rng, depth - 1) for _ in range(count)]
    return f"{name}({','.join(arguments)})" if name[0].isalpha() else f"({name.join(arguments)})"


def fuzzed(text, array=None, area="D5:E6"):
    inputs = [1.0, "t", None, True, 2.5, CellError("#NUM!")]
    with contextlib.suppress(XlgmmError):
        return result({"A1:B3": inputs, "H9": [1.0], area: (text, array)}, area)


def test_any_text_gives_a_result_or_our_own_error():
    rng, results = random.Random(1), 0
    for _ in range(3000):
        text = list(random_formula(rng, 3))
        for _ in range(rng.choice([0, 0, 1, 3])):
            text.insert(rng.randrange(len(text)), rng.choice("()[]{}'\"!:,;$#%. é@\\1A-"))
        results += fuzzed("".join(text), rng.choice([None, (1, 1), (2, 2)])) is not None
    assert 800 < results < 3000


def test_a_block_gives_what_its_first_cell_gives_alone():
    rng = random.Random(2)
    for _ in range(1500):
        text, array = random_formula(rng, 2), rng.choice([None, (1, 1)])
        block, alone = fuzzed(text, array), fuzzed(text, array, "D5")
        assert block is None or block[:1] == pytest.approx(alone), text
