from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.formula.translate import Translator

from xlgmm.sheet.address import Area
from xlgmm.sheet.references import filled_down, relative_form, shift


@pytest.mark.parametrize(
    ("text", "moved"),
    [
        ("A1+$A1+A$1+$A$1", "B3+$A3+B$1+$A$1"),
        ("SUM(A:B,$A:$A,1:2,$1:$1,Z9:AA10)", "SUM(B:C,$A:$A,3:4,$1:$1,AA11:AB12)"),
        ("LOG10(a1)+ATAN2(A1,1E5)+1.E5", "LOG10(B3)+ATAN2(B3,1E5)+1.E5"),
        ('\'A1 it\'\'s\'!A1&"A1 ""B2"""&Q1!A1', '\'A1 it\'\'s\'!B3&"A1 ""B2"""&Q1!B3'),
        ("T[[#This Row],[A1]]+T[x']A1]+[1]S!A1", "T[[#This Row],[A1]]+T[x']A1]+[1]S!B3"),
        ("mu_1+ZZZ1+A1.x+_xlpm.a1+SUM({1,2})", "mu_1+ZZZ1+A1.x+_xlpm.a1+SUM({1,2})"),
        ("A1:INDEX(A:A,2)", "B3:INDEX(B:B,2)"),
        ("A1048576+SUM(A1:XFD1)+A1", "#REF!+SUM(#REF!)+B3"),
    ],
)
def test_shift(text, moved):
    assert shift(text, 2, 1) == moved
    assert list(islice(filled_down(text), 3)) == [shift(text, down, 0) for down in range(3)]


cells = st.builds(
    lambda row, column, fixed: Area.at(row, column).a1(*fixed),
    st.integers(0, 2000),
    st.integers(0, 800),
    st.tuples(st.booleans(), st.booleans()),
)
formulas = st.builds("SUM({}:{})*'My sheet'!{}".format, cells, cells, cells)


@given(formulas, st.integers(0, 50), st.integers(0, 50))
def test_a_fill_agrees_with_openpyxl_and_keeps_the_relative_form(text, rows, columns):
    moved = shift(text, rows, columns)
    assert f"={moved}" == Translator(f"={text}", "A1").translate_formula(None, rows, columns)
    assert relative_form(moved, 3 + rows, 4 + columns) == relative_form(text, 3, 4)


def test_relative_form_tells_a_copy_from_a_fill():
    assert relative_form("A1", 0, 1) != relative_form("A1", 1, 1)
    assert relative_form("A1", 0, 1) != relative_form("A$1", 0, 1)
