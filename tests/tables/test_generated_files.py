import csv
import io
import random
from contextlib import suppress

import openpyxl

from xlgmm.errors import XlgmmError
from xlgmm.tables import Selection, csv_text, read_table

PIECES = [
    *',,,;;\t  \n\n\n\r"".-%$|\0é',
    *["1", "2.5", "3,5", "1,234", "1e999", "x", "id", "NA", "<1", "Total", "sep=;", "9" * 30, "²"],
]


def use_fully(path, rng):
    table = read_table(
        path, header=rng.choice([None, None, None, 0, 2]), wanted=rng.choice([[], ["x"]])
    )
    for name in table.names:
        assert len(table.cells(name)) == table.rows
    csv_text(table.names, [table.text(name) for name in table.names], table)
    column, other = (rng.choice([None, None, *table.names]) for _ in range(2))
    role = rng.choice(["by", "counts"])
    return Selection(table, [column] if column else [], **{role: other}).used.any()


def test_any_text_gives_a_result_or_our_own_error(tmp_path):
    rng = random.Random(0)
    results = 0
    for _ in range(2000):
        text = "".join(rng.choices(PIECES, k=rng.randrange(30)))
        (tmp_path / "f.csv").write_bytes(text.encode(rng.choice(["utf-8", "utf-16", "cp1252"])))
        with suppress(XlgmmError):
            results += use_fully(tmp_path / "f.csv", rng)
    assert 0 < results < 2000


def test_a_damaged_workbook_gives_a_result_or_our_own_error(tmp_path):
    book = openpyxl.Workbook()
    for row in [["id", "x"], ["A", 1.5], ["B", 2.5]]:
        book.active.append(row)
    book.save(sound := io.BytesIO())
    rng = random.Random(0)
    results = 0
    for _ in range(300):
        content = bytearray(sound.getvalue())
        content[rng.randrange(len(content))] = rng.randrange(256)
        (tmp_path / "f.xlsx").write_bytes(content)
        with suppress(XlgmmError):
            results += use_fully(tmp_path / "f.xlsx", rng)
    assert 0 < results < 300


def saved_somehow(rng):
    """A table as some program might save it, and the numbers that it holds."""
    decimal = rng.choice(".,")
    places = rng.choice([0, 1, 2, 4])
    scale = rng.choice([1, 50, 5000])
    group = rng.choice(["", "", " ", ".,".replace(decimal, "")])
    unit = rng.choice(["{}", "{}", "{}", "${}", "{} €", "{}%"])
    x = [round(rng.gauss(scale, scale / 2), places) for _ in range(rng.choice([4, 12, 80]))]
    marks = str.maketrans({",": group, ".": decimal})
    columns = [["x", *(unit.format(f"{v:,.{places}f}".translate(marks)) for v in x)]]
    for name in rng.sample(["id", "who", "day"], rng.randrange(3)):
        pattern = {"id": "S{}", "who": "Lee, A {}", "day": "{}.02.2024"}[name]
        columns.append([name, *(pattern.format(i + 1) for i in range(len(x)))])
    rng.shuffle(columns)
    rows = list(zip(*columns, strict=True))
    if rng.random() < 0.75:
        rows[:0] = rng.choice([[], [["Assay of 3 May, plate 2"], []], [["Run:", "A 7"], []]])
    else:
        del rows[0]
    if rng.random() < 0.2:
        rows.insert(-2, [])
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(
        text := io.StringIO(),
        delimiter=rng.choice(";\t" if group == "." else ",;\t"),
        quoting=quoting,
    ).writerows(rows)
    return text.getvalue(), x


def test_a_table_is_read_rightly_or_refused(tmp_path):
    rng = random.Random(0)
    refused = 0
    for _ in range(600):
        text, x = saved_somehow(rng)
        (tmp_path / "f.csv").write_bytes(text.encode())
        try:
            selection = Selection(read_table(tmp_path / "f.csv"))
        except XlgmmError:
            refused += 1
        else:
            # With three digits after every mark, nothing in the file can tell; a note says so.
            scale = 1000 if any("if it marks thousands" in note for note in selection.notes) else 1
            assert (selection.values[selection.used, 0] * scale).round(4).tolist() == x, text
    assert refused < 40
