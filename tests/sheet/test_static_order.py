"""Calculated references, lookups in loops, iteration and lambdas, as pieces that can be re-run."""

import copy

import numpy as np
import pytest

from tests.sheet.test_calculator import book_of, result
from xlgmm.sheet.address import Area
from xlgmm.sheet.binding import Binder
from xlgmm.sheet.calculator import Values, calculate
from xlgmm.sheet.evaluator import Evaluator
from xlgmm.sheet.formula import Call, walk
from xlgmm.sheet.model import Formulas, Sheet, SheetTable, Workbook
from xlgmm.sheet.references import shift
from xlgmm.sheet.resolution import trial


def column(values, address, sheet="S"):
    return values.grid(sheet, Area.parse(address)).ravel().tolist()


def blocks_in(values, letter):
    blocks = {piece.filled for piece in values.order if piece.area.a1().startswith(letter)}
    return sorted(blocks, key=lambda filled: filled.block.area)


def reads(filled):
    return [reference.area.a1() for reference in filled.references]


def rerun(values, cell, number):
    stores = copy.deepcopy(values.stores)
    stores["S"].bits[stores["S"].window(Area.parse(cell))] = np.float64(number).view(np.int64)
    evaluator = Evaluator(stores)
    for piece in values.order:
        evaluator.fill(piece)
    return Values(stores, values.order, values.binder)


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("OFFSET(A1,B1,0,2)", "A3:A4"),
        ('INDIRECT("s!A"&B1&":A4")', "A2:A4"),
        ('INDIRECT("R[1]C1:R3C[-3]",FALSE)', "A2:A3"),
        ('INDIRECT("plain")', "A1:A2"),
        ("dynamic", "A1:A4"),
        ("A1:INDEX(A:A,B1)", "A1:A2"),
        ("INDEX(A:A,4):INDEX(A:A,B1)", "A2:A4"),
        ("OFFSET(A1,1,0):OFFSET(A1,B1,0)", "A2:A3"),
        ("A1:IF(B1=2,A3,A4)", "A1:A3"),
        ("XLOOKUP(B1,A1:A4,A1:A4):A4", "A2:A4"),
        ("LET(n,B1+1,last,INDEX(A:A,n),A1:last)", "A1:A3"),
        ("OFFSET(A1,OFFSET(A1,B1-2,0),0)", "A2"),
    ],
)
def test_a_calculated_reference_becomes_a_plain_one(text, cells):
    names = {"plain": "S!$A$1:$A$2", "dynamic": "OFFSET(S!$A$1,0,0,COUNT(S!$A:$A))"}
    book = book_of(
        {"A1:A4": [1.0, 2.0, 4.0, 8.0], "B1": "1+1", "C1": f"SUM({cells})", "D1": f"SUM({text})"},
        names,
    )
    values = calculate(book)
    assert column(values, "D1") == column(values, "C1")
    assert cells in reads(*blocks_in(values, "D"))
    changed = rerun(values, "A1:A4", 3)
    assert column(changed, "D1") == [3 * Area.parse(cells).size]


def test_targets_that_move_like_a_fill_keep_their_block():
    values = calculate(
        book_of({"A1": [1.0], "A2:A5": "OFFSET(A2,-1,0)*2", "B1:B5": "SUM(A$1:INDEX(A:A,ROW()*1))"})
    )
    assert column(values, "B1:B5") == [1, 3, 7, 15, 31]
    assert [reads(filled) for filled in blocks_in(values, "A") + blocks_in(values, "B")] == [
        ["A1"],
        ["A1"],
    ]


def test_other_targets_split_it_into_tiles_with_their_own_text():
    values = calculate(
        book_of({"A1:A11": "ROW()", "B9:B11": "A9+OFFSET($A$1,11-A9,0)"}), strict=False
    )
    assert column(values, "B9:B11") == [12, 12, 12]
    last = blocks_in(values, "B")[-1]
    assert (last.block.area.a1(), reads(last)) == ("B11", ["A11", "A1"])
    assert [last.block.text[slice(*one.span)] for one in last.references] == [
        "A11",
        "OFFSET($A$1,11-A11,0)",
    ]
    assert [one.area.a1() for one in last.steering] == ["A11"]


def test_each_target_may_steer_the_next():
    cells = {"A1:A4": [2.0, 3.0, 1.0, 0.0], "B1": [0.0], "B2:B5": "OFFSET($A$1,B1,0)"}
    assert result(cells, "B2:B5") == [2, 1, 3, 0]


LOOKUPS = [
    "INDEX(B:B,MATCH(A2-1,A:A,0))",
    "VLOOKUP(A2-1,$A$1:$B$5,2,FALSE)",
    "XLOOKUP(A2-1,A:A,B:B)",
    "SUMIF(A:A,A2-1,B:B)",
    "LAMBDA(table,INDEX(table,A2-1))($B$1:$B$5)",
    "HLOOKUP(0,$D$1:$D$5,A2,FALSE)",
    "LOOKUP(A2-1,$A$1:$B$5)",
    'AVERAGEIFS($B$1:$B$5,$A$1:$A$5,"<"&A2,$A$1:$A$5,">"&A2-2)',
]


@pytest.mark.parametrize("lookup", LOOKUPS)
def test_a_lookup_into_its_own_history_is_no_cycle(lookup):
    cells = {
        "A1:A5": "ROW()",
        "B1": [1.0],
        "B2:B5": "C2*2",
        "C2:C5": lookup,
        "D1": [0.0],
        "D2:D5": "B1",
    }
    values = calculate(book_of(cells | {"E2": lookup}))
    assert column(values, "B2:B5") == [2, 4, 8, 16]
    assert column(rerun(values, "B1", 3), "B5") == [48]
    (inside,), (outside,) = blocks_in(values, "C"), blocks_in(values, "E")
    assert max(one.area.size for one in inside.references) == 1
    assert max(one.area.size for one in outside.references) > 1


@pytest.mark.parametrize("lookup", LOOKUPS[:3])
def test_the_keys_of_a_history_may_depend_on_it_too(lookup):
    cells = {"A1:B1": [1.0, 1.0], "A2:A5": 'IF(B1>0,A1+1,"")', "B2:B5": f"2*{lookup}"}
    assert result(cells, "B2:B5") == [2, 4, 8, 16]


def test_a_lookup_that_finds_itself_is_still_circular():
    values = calculate(book_of({"A1:A2": [1.0, 2.0], "B2": "SUMIF(A:A,2,B:B)"}), strict=False)
    assert [refusal.piece.circular for refusal in values.refusals] == [True]


@pytest.mark.parametrize(("narrow", "cells"), [(False, ["A1:A3", "B1"]), (True, ["A2"])])
def test_a_trial_resolves_another_formula(narrow, cells):
    book = book_of({"A1:A3": [5.0, 6.0, 7.0], "B1": "2", "C1": "0"})
    other = Formulas(Area.parse("C1"), 'INDEX(INDIRECT("A1:A3"),B1)')
    (filled,) = trial(Binder(book), calculate(book).stores, book.sheets[0], other, narrow)
    assert reads(filled) == cells


def iterated(cells, stored=()):
    book = book_of(cells)
    book.iterates = True
    for block in book.sheets[0].blocks:
        if block.area.a1() in stored:
            block.stored = np.full(block.area.shape, stored[block.area.a1()])
    return calculate(book)


def test_iteration_goes_on_from_the_stored_results():
    values = iterated(
        {"A1": [1.0], "B1": "B1+A1", "C1": "B1*2", "D1": "OFFSET(A1,0,B1-12)"}, {"B1": 10.0}
    )
    assert [column(values, "B1", sheet)[0] for sheet in (*values.passes, "S")] == [
        10,
        11,
        12,
        13,
        14,
    ]
    assert set(values.passes.values()) == {"S"}
    assert column(values, "C1:D1") == [28, 28]
    assert len(blocks_in(values, "C")) == 1
    assert column(rerun(values, "A1", 2), "C1") == [36]


def test_a_loop_is_cut_once_however_it_is_laid_out():
    values = iterated({"A1": "A2", "A2": "A3", "A3": "A1+1"})
    assert column(values, "A1:A3") == [3, 4, 4]


def test_a_range_that_is_partly_in_the_loop_follows_its_other_cells():
    values = iterated({"A1:A2": [6.0, None], "A3": "B1", "B1": "SUM(A1:A3)/COUNT(A1:A3)"})
    assert column(values, "B1") == [5.625]
    assert column(rerun(values, "A1", 12), "B1") == [11.25]


def test_a_named_lambda_may_call_itself_to_a_depth_for_each_cell():
    names = {"total": "_xlfn.LAMBDA(_xlpm.n,IF(_xlpm.n=0,0,_xlpm.n+total(_xlpm.n-1)))"}
    values = calculate(book_of({"A1:A3": [0.0, 3.0, 500.0], "B1:B3": "total(A1)"}, names))
    assert column(values, "B1:B3") == [0, 6, 125250]
    tree = blocks_in(values, "B")[0].tree
    assert sum(isinstance(node, Call) and node.name == "LAMBDA" for node in walk(tree)) == 1


def test_a_lambda_is_applied_once_for_all_items_and_a_variable_once_for_all_uses():
    applied = []

    class Observer(Evaluator):
        def _apply(self, name, *arguments):
            applied.append(name)
            return super()._apply(name, *arguments)

    text = "LET(y,MAP($A$1:$A$50,LAMBDA(x,EXP(x-A1))),SUM(y,y))"
    values = calculate(book_of({"A1:A50": [1.0] * 50, "B1:B9": text}))
    Observer(values.stores).fill(*values.order)
    assert applied == ["-", "EXP", "SUM"]
    assert column(values, "B1:B9") == [100] * 9


@pytest.mark.parametrize(
    "text",
    [
        "A8*SUM($A$10:A8)+A9",
        "INDEX($A$1:$A$11,row()-1)",
        "above+own_row",
        "SUMIF($A$10:A8,1,B8)",
        "T[[#This Row],[x]]",
    ],
)
def test_a_recurring_formula_is_bound_as_it_would_be_alone(text):
    sheet = Sheet("S", tables=[SheetTable("T", Area.parse("A2:A20"), ("x",))])
    names = {"above": "S!A1048567", "own_row": "INDEX(S!$A$1:$A$11,ROW())"}
    binder = Binder(Workbook([sheet], names))
    for down in range(8):
        copy = Formulas(Area.at(7 + down, 2), shift(text, down, 0))
        assert repr(binder.bind_by_form(sheet, copy)) == repr(binder.bind(sheet, copy))
