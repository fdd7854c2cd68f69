import io
import sys

import numpy as np
import pytest

from xlgmm.advice import listening
from xlgmm.errors import XlgmmError
from xlgmm.tables import Selection, delimited, read_table, reading

X = [2.5, 6.8, 11.25]


@pytest.fixture
def choose(tmp_path):
    def run(content, column=None, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        choices = {key: options.pop(key) for key in ("missing", "log") if key in options}
        columns = [column] if column else []
        return Selection(read_table(path, wanted=columns, **options), columns, **choices)

    return run


def used(selection):
    return selection.values[selection.used, 0].tolist()


SAME_TABLE = {
    "plain": "id,x\nA,2.5\nB,6.8\nC,11.25\n",
    "windows": "id,x\r\nA,2.5\r\nB,6.8\r\nC,11.25\r\n",
    "old mac": "id,x\rA,2.5\rB,6.8\rC,11.25",
    "doubled returns": "id,x\r\r\nA,2.5\r\r\nB,6.8\r\r\nC,11.25\r\r\n",
    "semicolons": "id;x\nA;2,5\nB;6,8\nC;11,25\n",
    "semicolons and points": "id;x\nA;2.5\nB;6.8\nC;11.25\n",
    "tabs and commas": "id\tx\nA\t2,5\nB\t6,8\nC\t11,25\n",
    "bars": "id | x\nA | 2.5\nB | 6.8\nC | 11.25\n",
    "aligned": "  id     x\n   A   2.5\n   B   6.8\n   C 11.25\n",
    "quoted commas": 'id,x\nA,"2,5"\nB,"6,8"\nC,"11,25"\n',
    "all quoted": '"id", "x"\n"A", "2.5"\n"B", "6.8"\n"C", "11.25"\n',
    "one column": "x\n2.5\n6.8\n11.25\n",
    "one column of commas": "x\n2,5\n6,8\n11,25\n",
    "one quoted column": '"x"\n"2,5"\n"6,8"\n"11,25"\n',
    "separator line": "sep=;\nid;x\nA;2,5\nB;6,8\nC;11,25\n",
    "trailing separators": "id,x,\nA,2.5,\nB,6.8,\nC,11.25,\n,,\n,,\n",
    "trailing separators below the header": "id,x\nA,2.5,\nB,6.8,\nC,11.25,\n",
    "empty rows": "\n\nid,x\n\nA,2.5\n \nB,6.8\n,\nC,11.25\n\n",
    "offset": ",,\n,id,x\n,A,2.5\n,B,6.8\n,C,11.25\n",
    "title": "Assay of 3 May, plate 2\nid;x\nA;2,5\nB;6,8\nC;11,25\n",
    "padded title": "Assay,\n,\nid,x\nA,2.5\nB,6.8\nC,11.25\n",
    "title over one column": "Assay 7\n\nx\n2.5\n6.8\n11.25\n",
    "details": "Operator,Kim\nPlate,3\n\nid,x\nA,2.5\nB,6.8\nC,11.25\n",
    "captions": "Plate:,3\nGain:,80\nid,x\nA,2.5\nB,6.8\nC,11.25\n",
    "comments": "# made by a reader\n# version 2\nx\n2.5\n6.8\n11.25\n",
    "group names": "Sample,,Result\nid,site,x\nA,n,2.5\nB,s,6.8\nC,s,11.25\n",
    "semicolons in text": "tags,x\na;b,2.5\nc;d,6.8\ne;f,11.25\n",
    "commas in text": "who;x\nLee, A;2,5\nKim, B;6,8\nRoy, C;11,25\n",
    "line break in text": 'id,x\n"A\nfirst",2.5\nB,6.8\nC,11.25\n',
    "inch marks": 'id,x\n5" pot,2.5\n6" pot,6.8\nC,11.25\n',
    "name in capitals": "id, X \nA,2.5\nB,6.8\nC,11.25\n",
    "index of pandas": ",x\n0,2.5\n1,6.8\n2,11.25\n",
    "index of R": '"","x"\n"1",2.5\n"2",6.8\n"3",11.25\n',
    "row names of R": '"x"\n"1" 2.5\n"2" 6.8\n"3" 11.25\n',
    "codes": "id,x\n007,2.5\n008,6.8\n012,11.25\n",
    "dates": "day;x\n01.02.2024;2,5\n02.02.2024;6,8\n03.02.2024;11,25\n",
    "exponents": "x\n2.5E+00\n68e-1\n+1.125E1\n",
    "dollars": "x\n$2.50\n$ 6.80\n$11.25\n",
    "euros": "x\n2,50 €\n6,80\xa0€\n11,25 €\n",
    "percent": "x\n2.5%\n6.8 %\n11.25%\n",
    "full width": "x\n２．５\n6.8\n11.25\n",
    "markers": "id,x\nZ,NA\nA,2.5\nY,\nB,6.8\nW,#N/A\nV\nC,11.25\nU,nan\n",
}


@pytest.mark.parametrize("column", [None, "x"])
@pytest.mark.parametrize("form", SAME_TABLE)
def test_ways_of_saving_one_table(choose, form, column):
    selection = choose(SAME_TABLE[form], column)
    assert used(selection) == X
    assert selection.columns[0].lower() == "x"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("name", ["Länge", "conc (µg/L)", "año", "T °C"])
def test_encodings(choose, encoding, name):
    selection = choose(f"id;{name}\nJosé;2,5 €\nB;6,8 €\nC;11,25 €\n".encode(encoding), name)
    assert used(selection) == X
    assert selection.table.text("id")[0] == "José"


def test_another_code_page_is_named(choose):
    assert choose("длина\n1\n5\n".encode("cp1251"), encoding="cp1251").columns == ["длина"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("2.5\n6.8\n", [2.5, 6.8]),
        ("A,2.5\nB,6.8\n", [2.5, 6.8]),
        ("A;2,5\nB;6,8\n", [2.5, 6.8]),
        ("Assay\nPlate 3\n\nA,2.5\nB,6.8\n", [2.5, 6.8]),
        ("NA\n2.5\n6.8\n", [2.5, 6.8]),
        ("2,5\n6\n7,25\n", [2.5, 6, 7.25]),
        ("2,05\n6,8\n", [2.05, 6.8]),
        ("Length, cm\n2,5\n6\n7,5\n", [2.5, 6, 7.5]),
        ('x\n"1,234.5"\n987\n', [1234.5, 987]),
        ("x\n1,234.5\n2,000.25\n", [1234.5, 2000.25]),
        ("x\n1.234,5\n2.000\n", [1234.5, 2000]),
        ("x\n1 234,5\n2\u202f000\n", [1234.5, 2000]),
        ("x\n1’234.5\n12\n", [1234.5, 12]),
        ("x\n1,234,567\n2,000\n", [1234567, 2000]),
        ("x\n12,34,567\n2,000\n", [1234567, 2000]),
        ('id,x\nA,"1,234"\nB,987\n', [1234, 987]),
        ("id;x\nA;1.234\nB;987\n", [1234, 987]),
        ("id;x\nA;1,234\nB;2,345\n", [1.234, 2.345]),
        ("id,x\nA,1.234\nB,2.345\n", [1.234, 2.345]),
        ("x\n1,234\n0,345\n", [1.234, 0.345]),
        ("x\n−2.5\n–3\n.5\n", [-2.5, -3, 0.5]),
        ("x\n($2.50)\n-$3\n$-4\n", [-2.5, -3, -4]),
        ("x\n1\n2\n3\n6\n", [1, 2, 3, 6]),
    ],
)
def test_spellings(choose, content, expected):
    assert used(choose(content)) == expected


def test_decimal_commas_beside_a_numeric_id(choose):
    assert used(choose("id;x\n1;2,5\n2;6,8\n", "x")) == [2.5, 6.8]


def test_two_columns_of_whole_numbers(choose):
    assert used(choose("length,count\n10,5\n11,25\n", "count")) == [5, 25]


def test_other_columns_settle_the_mark(choose):
    assert used(choose("a\tx\n0,5\t1,234\n1,25\t2,345\n", "x")) == [1.234, 2.345]
    assert used(choose('a,x\n0.5,"1,234"\n1.25,"2,345"\n', "x")) == [1234, 2345]


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        ("\n\n2,5\n\n6,8\n", [(2, "", False), (3, "2,5", True), (4, "", False)]),
        (
            "Title\n\n" * 5 + "Length, cm\n2,5\n6,8\n",
            [(11, "Length, cm", False), (12, "2,5", True), (13, "6,8", False)],
        ),
    ],
)
def test_one_number_or_two_shows_its_example_by_its_row_in_the_file(tmp_path, content, shown):
    (tmp_path / "t.csv").write_text(content)
    with listening() as heard, pytest.raises(XlgmmError, match="one number or two"):
        read_table(tmp_path / "t.csv")
    (advice,) = heard.values()
    assert advice.rows == [(number, [text], is_meant) for number, text, is_meant in shown]


YEARS = "site,2020\nA,1.5\nB,2.5\nC,4\nD,2\n"


@pytest.mark.parametrize(
    ("content", "message", "option", "expected"),
    [
        ("2,5\n6,8\n", "one number or two", {"delimiter": "none"}, [2.5, 6.8]),
        ("2,5\n6,8\n", "--delimiter", {"decimal": ","}, [2.5, 6.8]),
        ("Length, cm\n2,5\n6,8\n", "one number or two", {"delimiter": "none"}, [2.5, 6.8]),
        ("x\n1,234\n2,345\n", "Row 2 .*--decimal", {"decimal": "point"}, [1234, 2345]),
        ("x\n1,234\n2,345\n", "decimals or thousands", {"decimal": ","}, [1.234, 2.345]),
        ("x\n987\n1.234\n", "Row 3 .*--decimal", {"decimal": ","}, [987, 1234]),
        ("id;x\nA;1.234\nB;2.345\n", "--decimal", {"decimal": "."}, [1.234, 2.345]),
        ("Assay\nx\n1\n5\n", "--header 2", {"header": 2}, [1, 5]),
        (YEARS, "row 1 .*--data-rows 2-5", {"data_rows": "2-5"}, [1.5, 2.5, 4, 2]),
        (YEARS, "2020", {"header": 1}, [1.5, 2.5, 4, 2]),
        (YEARS, "2020", {"data_rows": "1-5"}, [2020, 1.5, 2.5, 4, 2]),
        (YEARS, "2020", {"header": 0}, [2020, 1.5, 2.5, 4, 2]),
        ("x\nn.d.\n1\n5\n", 'Row 2 .*--missing "n.d."', {"missing": ["N.D."]}, [1, 5]),
    ],
)
def test_a_refusal_names_the_option_that_settles_it(choose, content, message, option, expected):
    with pytest.raises(XlgmmError, match=message):
        choose(content)
    assert used(choose(content, **option)) == expected


def test_a_few_named_settings_do_not_displace_a_table_with_no_header(choose):
    rows = "".join(f"S{n},{n * n % 17}.5\n" for n in range(20))
    assert len(used(choose(f"{rows}\nslope,offset\n1.5,2.5\n"))) == 20


def test_a_wanted_name_finds_the_header(choose):
    assert used(choose("Assay\nx\n1\n5\n", "x")) == [1, 5]
    assert used(choose(YEARS, "2020")) == [1.5, 2.5, 4, 2]
    assert used(choose("Run,4,fast\nGain,80,auto\nid,x,note\nA,1,a\nB,5,b\n", "x")) == [1, 5]


def test_numbers_as_names_beside_a_label(choose):
    assert choose("time,450,620\n1,0.5,0.25\n2,0.75,0.5\n", "time").table.names[1] == "450"


FIVE = "A,1.5\nB,2.5\nC,4\nD,3\nE,6\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x\n1\n<LOD\n2\n", 'Row 3 .*"<LOD".*write the limit as a number'),
        ("<LOD\n1\n2\n", 'Row 1 .*"<LOD"'),
        ("x\n\nn.d.\n1\n2\n", "Row 3"),
        ("A,1.5\nB,failed\nC,2.5\nD,3\n", 'Row 2 .*"failed"'),
        ("1.5\n2.5\n\nfailed\n3\n4\n", "Row 4"),
        ("id,x\nA,failed\nB,1\nC,3\n", "Row 2"),
        (",x\nA,failed\nB,1\nC,3\n", "Row 2"),
        ("id,x\nA,1\nB,2\n\nid,x\nA,3\nB,4\n", "2 tables"),
        ("control,x\nA,1\nB,2\nC,4\n\ntreated,y\nC,3\nD,4\n", "Row 6"),
        ("x\n1\ninf\n", "Row 3 .*not finite"),
        ("x\n1\n1e999\n", "Row 3 .*not finite"),
        ("x\n1\n1_000\n", "Row 3"),
        ("x\n1\n10²\n", "Row 3"),
        ("x\n1\n(2.5)\n", "Row 3"),
        ("x\n1\n-\n", "Row 3"),
        ("x\n1\n#DIV/0!\n", "Row 3"),
        ("x\n1\n2024-01-05\n", "Row 3"),
        ("x\n1.5\n2.5\n3,5\n", "Row 4 .*same mark"),
        ("x\n0.5\n25%\n", "Row 3 .*percent"),
        ("x\n$5\n€5\n", "Row 3 .*one unit"),
        ("dose (mg)\n5 mg\n2 g\n", "Row 2"),
        ("n,x\n1,5 mg\n2,7 mg\n", "several numeric"),
        ("n,x\n1,\n2,\n3,\n", "no column of measurements"),
        ("length,count\n10-12,3\n12-14,5\n", "no column of measurements"),
        ("id,x\nA,2,5\nB,6,8\n", "Row 2 .*3 cells where row 1 has 2"),
        ("id,x\nA,987\nB,1,234\n", "Row 3 .*3 cells"),
        ("a b x\nq r 1\nq 2\nq r 3\nq r 3\n", "Row 3 .*2 cells"),
        ('id,x\n"A,1\nB,2\n', "quotation mark"),
        ("a,b\n1.5,2\n2.5,4\n", 'several numeric.*"a" and "b"'),
        ("1.5,2,3,4,5\n", "down a column"),
        ("", "empty"),
        (" \n,,\n", "empty"),
        ("id,x\n", "no rows"),
        ("x\nNA\nNA\n", "No row"),
        ("<html><table><tr><td>1</td></tr></table>", "not a table"),
        (bytes(range(256)) * 4, "not text"),
    ],
)
def test_refusals(choose, content, message):
    with pytest.raises(XlgmmError, match=message):
        choose(content)


def test_labels_that_only_resemble_summaries(choose):
    assert len(used(choose(f"id,x\n{FIVE}Total protein,7\nMax,2\n"))) == 7
    assert len(used(choose(f"id,x\n{FIVE}{{=SUM(A1)}},7\nSUM-149,2\nMean Creek,1\n"))) == 8
    assert len(used(choose("rating,x\nAverage,1\nGood,5\nAverage,2\n"))) == 3


@pytest.mark.parametrize(
    "content",
    [
        f"id,x\n{FIVE}Total,17\n",
        f"id,x\n{FIVE}Mean:,3\n",
        f"id,x\n{FIVE}\nMean,3.4\nSD,1.7\n",
        f"id,x\n,mg/L\n{FIVE}",
    ],
)
def test_a_short_table_is_trimmed_too(choose, content):
    assert used(choose(content)) == [1.5, 2.5, 4, 3, 6]


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        (f"id,x\n{FIVE},17\n", "2-6"),
        (f"id,x\n{FIVE}Razem,17\n", "2-6"),
        (f"id,x\n{FIVE}\n,3.4\n", "2-7"),
        (f"id,x\n{FIVE}\nSD,1.7\n", "2-7"),
        (f"id,x\nTotal,17\n{FIVE}", "3-7"),
        ("x\n1.5\n2.5\n4\n3\n6\n17\n", "2-6"),
    ],
)
def test_a_short_table_is_asked_about_too(choose, content, rows):
    with pytest.raises(XlgmmError, match=f"if not, pass --data-rows {rows};"):
        choose(content)
    assert used(choose(content, data_rows=rows)) == [1.5, 2.5, 4, 3, 6]


def test_skipping_one_summary_does_not_let_the_next_through(choose):
    content = "id,x\n" + f"{FIVE}Mean,3.4\nSD,1.7\n" * 3
    with pytest.raises(XlgmmError, match=r"rows 8 and 15 .*SD"):
        choose(content, missing=["Mean"])
    assert len(used(choose(content, missing=["Mean", "SD"]))) == 15


def test_a_subtotal_far_up_is_asked_about(choose):
    with pytest.raises(XlgmmError, match=r"row 7 .*North total"):
        choose(f"id,x\n{FIVE}North total,17\n{FIVE * 4}")


def test_a_declared_summary_is_skipped(choose):
    content = "id,x\n" + f"{FIVE}Max,9\n" * 3
    assert len(used(choose(content))) == 18
    assert len(used(choose(content, missing=["Max"]))) == 15


@pytest.mark.parametrize("rows", [(3,), (3, 4), (3, 9), (0, 700), (511, 512, 1199)])
@pytest.mark.parametrize("line", ['S{},{},",ok', 'S{},{},ok,"', 'S{},{},","', '"S, {}",{},ok,"'])
def test_a_ditto_mark_is_refused_by_its_row(choose, line, rows):
    lines = [(line if i in rows else "S{},{},a,b").format(i, i % 7 + 0.5) for i in range(1200)]
    with pytest.raises(XlgmmError, match=f"Row {rows[0] + 2} .*ditto"):
        choose("\n".join(["id,x,site,note", *lines]), "x")


def test_a_column_of_ditto_marks_does_not_hide_the_delimiter(choose):
    with pytest.raises(XlgmmError, match=r"Row 3 .*ditto"):
        choose("site,x\nNorth,1.5\n" + '",2.5\n' * 8, "x")


def test_an_open_quotation_never_swallows_rows(choose):
    with pytest.raises(XlgmmError, match=r"Row 3 .*quotation mark"):
        choose('id,x,note\nA,1,a\nB,2,"odd\nC,3,c\nD,4,5 in"\nE,5,e\n')
    notes = 'id,x,note\nA,1,a\nB,2,"\nseen twice, in May\n"\nC,3,"a\n"\n'
    assert used(choose(notes, "x")) == [1, 2, 3]


def test_notes_and_row_numbers(choose):
    selection = choose("Assay\n\nid,x\nA,1\nB,NA\n\nC,-999\nD,5\n", missing=["-999"])
    assert list(map(selection.table.row_number, range(5))) == [4, 5, 6, 7, 8]
    assert (selection.skipped, used(selection)) == (3, [1, 5])
    assert selection.notes == [
        "Left out row 1, as not part of the table's data.",
        'Skipped 3 rows with no "x" (1 "NA", 1 blank and 1 "-999"): rows 5, 6 and 7.',
    ]


def test_names(choose):
    with pytest.raises(XlgmmError, match='no column "z"; choose from "id" and "x"'):
        choose("id,x\nz,1\n", "z")
    with pytest.raises(XlgmmError, match=r'"x \(column 1\)" and "x \(column 2\)"'):
        choose("x,x\n1.5,2\n", "x")
    assert choose("1.5,A\n2,B\n").table.names == ["column 1", "column 2"]


def test_long_file_with_a_late_column(choose):
    x = np.random.default_rng(0).normal(size=2000).tolist()
    rows = [f"S{i},{value!r}" + ",late" * (i == 1500) for i, value in enumerate(x)]
    selection = choose("\n".join(["id,x,note", *rows]))
    assert used(selection) == x
    assert selection.table.text("note") == [""] * 1500 + ["late"] + [""] * 499


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("x\n2,5\n".encode("utf-16"))))
    assert used(Selection(read_table("-"))) == [2.5]


def test_paths_and_options_that_cannot_be_used(choose, tmp_path):
    with pytest.raises(XlgmmError, match="no file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(XlgmmError, match="folder"):
        read_table(tmp_path)
    options = {
        "encoding": "runes",
        "decimal": ";",
        "delimiter": "ab",
        "header": 9,
        "data_rows": "5-2",
        "sheet": "A",
    }
    for name, value in options.items():
        with pytest.raises(XlgmmError, match=f"--{name.replace('_', '-')}"):
            choose("x\n1\n", **{name: value})


def test_limits(choose, monkeypatch):
    with pytest.raises(XlgmmError, match="16,384 columns"):
        choose("1.5," * 20_000)
    with pytest.raises(XlgmmError, match="100,000,000 cells"):
        choose("a," * 16_000 + "\n1.5,2" * 7000)
    monkeypatch.setattr(delimited, "MAX_CELLS", 10)
    with pytest.raises(XlgmmError, match="10 cells"):
        choose("x\n" + "1\n" * 20)
    monkeypatch.setattr(reading, "MAX_FILE_BYTES", 10)
    with pytest.raises(XlgmmError, match="GB, which is the limit"):
        choose("x\n" + "1\n" * 20)
