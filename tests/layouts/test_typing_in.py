"""One edit in an open workbook must reach every cell that a full recalculation would change."""

import pandas as pd
import pytest

import xlgmm
from tests.workbooks import Book, assert_same_cells
from xlgmm.audit.places import closure
from xlgmm.layouts import delivery, theme
from xlgmm.sheet.graph import no_owners
from xlgmm.sheet.schedule import Piece, whole

EDITS = {
    "value": ("one", [("type_in", "gmm_data", 2, 0, 60)]),
    "text": ("one", [("type_in", "gmm_data", 2, 0, "n.d.")]),
    "limit": ("one", [("type_in", "gmm_data", 2, 0, "<50")]),
    "rule": ("one", [("type_in", "gmm_rule", 0, 0, "Mean + m SD")]),
    "grey zone": ("one", [("type_in", "gmm_grey", 0, 0, 0.999)]),
    "start": ("one", [("type_in", "gmm_start", 0, 0, "Typed")]),
    "new value": ("one", [("type_in", "gmm_new", 3, 0, 68)]),
    "step": ("one", [("paste", "One step", 2, 1, [[4]])]),
    "deleted rows": ("one", [("delete", "Data", [1, 0, 2, 0], "ROWS")]),
    "paste": ("template", [("paste", "Data", 1, 1, [[1], [2], [3], [11], [12], [13]])]),
    "two columns": ("two", [("type_in", "gmm_data", 2, 1, 60)]),
    "two columns, start": ("two", [("type_in", "gmm_start", 0, 0, "Typed")]),
    "two columns, new value": ("two", [("paste", "New values", 6, 1, [[3, 70]])]),
    "chart": ("two", [("paste", "Summary", 11, 1, [["waiting"]])]),
    "typed fit": ("typed", [("type_in", "gmm_data", 2, 0, 60)]),
}


@pytest.fixture(scope="module")
def outcomes(data_folder, tmp_path_factory, office, recalculate):
    folder = tmp_path_factory.mktemp("typing")
    data = pd.read_csv(data_folder / "faithful.csv")[:120]
    sources = {
        "one": xlgmm.build(data.waiting, folder / "one.xlsx", k=2, bootstrap=23).output,
        "two": xlgmm.build(data, folder / "two.xlsx", k=2, bootstrap=23).output,
        "typed": xlgmm.build(
            [*data.waiting, 1e6], folder / "far.xlsx", k=3, bootstrap=0, plain=True
        ).output,
        "template": xlgmm.template(2, folder / "template.xlsx", rows=50),
    }
    typed = [folder / f"{number}.xlsx" for number in range(len(EDITS))]
    for target, (kind, edits) in zip(typed, EDITS.values(), strict=True):
        office.open(sources[kind])
        for action, *arguments in edits:
            getattr(office, action)(*arguments)
        office.save(target)
    return dict(zip(EDITS, zip(typed, recalculate(typed), strict=True), strict=True))


@pytest.mark.parametrize("name", EDITS)
def test_nothing_is_left_stale(outcomes, name):
    typed, recalculated = map(Book, outcomes[name])
    assert_same_cells(typed, recalculated)
    assert typed.errors() == []
    assert typed["gmm_ok"] is (name not in ("text", "typed fit"))
    if name == "chart":
        assert typed.beside("Chart data", "Axis titles").value == "waiting"


def readers_of(blocks, stores):
    owners, readers = no_owners(stores), {block: set() for block in blocks}
    for number, block in enumerate(blocks):
        owners.cells(*whole(block).place)[...] = number
    for block in blocks:
        for place in whole(block).awaited():
            for number in set(owners.cells(*place).ravel().tolist()) - {-1}:
                readers[blocks[number]].add(block)
    return readers


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"log": True, "counts": "n", "k": 3},
        {"column": ["eruptions", "waiting"], "covariance": "spherical", "standardize": True},
        {"column": "wild", "k": 3, "plain": True},
        {"column": "wild", "log": True, "below": 50},
        {"column": "piled", "k": 3},
        {"by": "n"},
        {"by": "n", "shared": True, "known": "status"},
    ],
)
def test_no_formula_hears_of_an_edit_only_through_array_formulas(
    options, data_folder, tmp_path, monkeypatch
):
    """LibreOffice passes no change on through an array formula that it has not yet calculated."""
    table = pd.read_csv(data_folder / "faithful.csv")[:60].assign(n=[1, 2] * 30)
    table["wild"] = [*table.waiting[1:], 1e9]
    table["piled"] = [*table.waiting[15:], *[0] * 15]
    table["status"] = ["short" if minutes < 53 else "" for minutes in table.waiting]
    books, write = [], delivery.workbook_bytes
    monkeypatch.setattr(
        delivery, "workbook_bytes", lambda *given: books.append(given) or write(*given)
    )
    xlgmm.build(table, tmp_path / "f.xlsx", **{"column": "waiting", "k": 2} | options)
    ((book, values),) = books
    blocks = list(dict.fromkeys(piece.filled for piece in values.order))
    readers = readers_of(blocks, values.stores)

    def reads(block, sheet, area):
        spans = (
            Piece(block, block.block.area).reach(r) for r in block.references if r.sheet == sheet
        )
        return any(
            s.top <= area.bottom
            and area.top <= s.bottom
            and s.left <= area.right
            and area.left <= s.right
            for s in spans
        )

    for sheet in book.sheets:
        for typed in (
            b for b in sheet.blocks if b.style.fill == theme.typed().fill or sheet.name == "Data"
        ):
            first = [block for block in blocks if reads(block, sheet.name, typed.area)]
            told = closure(first, lambda block: () if block.block.array else readers[block])
            missed = closure(first, readers.get) - told
            places = sorted(f"{block.sheet}!{block.block.area.a1()}" for block in missed)
            assert places == [], f"after an edit to {sheet.name}!{typed.area.a1()}"
