"""There is no Excel to test in, so the files may hold only forms that Excel is known to write.

docs/architecture.md gives the source for each.
"""

import re
import zipfile
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from openpyxl.formula import Tokenizer
from openpyxl.utils import range_boundaries
from openxml_audit import OpenXmlValidator

import xlgmm
from xlgmm.sheet import binding, resolution
from xlgmm.sheet.calculator import calculate
from xlgmm.sheet.reader import read_workbook

# Those of Excel 2007, and seven of Excel 2010 with the prefix that a file gives them.
FUNCTIONS = """
ABS AND AVERAGE CHOOSE COLUMN COLUMNS COS COUNT COUNTA COUNTIF COUNTIFS EXP FIXED HLOOKUP IF IFERROR
INDEX INT ISBLANK ISERROR ISLOGICAL ISNUMBER ISTEXT LN LOG10 MATCH MAX MDETERM MIN MINVERSE MMULT
MOD N NOT OR PI ROUND ROW ROWS SIN SMALL SQRT SUM SUMIFS SUMPRODUCT TRANSPOSE VLOOKUP
FIND LEFT LOWER MID SIGN SUBSTITUTE TRIM VALUE PERCENTILE _xlfn.BETA.INV _xlfn.CHISQ.DIST.RT
_xlfn.CHISQ.INV.RT _xlfn.NORM.DIST _xlfn.NORM.S.DIST _xlfn.NORM.S.INV _xlfn.STDEV.S
""".split()  # noqa: SIM905
SHEET_ELEMENTS = """
worksheet sheetPr tabColor pageSetUpPr dimension sheetViews sheetView pane selection sheetFormatPr
cols col sheetData row c f v mergeCells mergeCell conditionalFormatting cfRule formula
dataValidations dataValidation formula1 formula2 hyperlinks hyperlink pageMargins pageSetup
headerFooter oddFooter drawing
""".split()  # noqa: SIM905
LABELS = ["<1", "a/b: [c]?", "it's", "\x07", "😀" * 12, "History", "x" * 40, "A1", "a1", "_x0041_"]


@pytest.fixture(scope="module")
def files(data_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    table = pd.read_csv(data_folder / "faithful.csv")[:120]
    table = table.assign(n=np.arange(120) % 3, site=np.repeat(LABELS, 12), id="=1+1\x01")
    table["status"] = np.where(table.waiting < 50, '=short"', "")
    one = {"column": "waiting", "k": 2, "bootstrap": 20}
    builds = {
        "plain": one,
        "log and counts": one | {"log": True, "counts": "n", "k": 3},
        "columns": one | {"column": ["eruptions", "waiting"], "covariance": "tied"},
        "groups": one | {"by": "site"},
        "groups of columns": one | {"column": ["eruptions", "waiting"], "by": "n"},
        "shared": one | {"by": "site", "shared": True, "known": "status", "cutoff": 67},
        "each": one | {"column": ["eruptions", "waiting"], "each": True, "names": '=a,"b'},
        "walkthrough": {"column": "waiting", "k": 2, "layout": "walkthrough"},
    }
    for name, options in builds.items():
        xlgmm.build(table, folder / f"{name}.xlsx", **options)
    fit = xlgmm.build([*table.waiting, 1e9], folder / "typed.xlsx", k=3, bootstrap=20, plain=True)
    real = [*table.waiting, "<50", "60-70", 0, *[100] * 20, 1e9]
    xlgmm.build(real, folder / "real.xlsx", log=True, counts=[1] * len(real), bootstrap=20)
    xlgmm.build(data_folder / "crabs.csv", folder / "bins.xlsx", counts="count", bootstrap=20)
    xlgmm.predict(fit, table, folder / "predictions.xlsx", column="waiting")
    xlgmm.template(3, folder / "template.xlsx", rows=20, counts=True)
    return {path.stem: path for path in folder.iterdir()}


KINDS = [
    *("plain", "log and counts", "columns", "groups", "groups of columns", "walkthrough"),
    *("typed", "predictions", "template", "real", "bins", "shared", "each"),
]
every_kind = pytest.mark.parametrize("kind", KINDS)


def parts(path, pattern):
    with zipfile.ZipFile(path) as package:
        names = [name for name in package.namelist() if re.fullmatch(pattern, name)]
        return [ElementTree.fromstring(package.read(name)) for name in names]


def sheets(path):
    return parts(path, r"xl/worksheets/sheet\d+\.xml")


def tag(element):
    return element.tag.rpartition("}")[2]


def assert_plain_formula(text):
    assert len(text) <= 8192
    depth = 0
    for token in Tokenizer("=" + text).items:
        if token.type == "FUNC":
            depth += 1 if token.subtype == "OPEN" else -1
            assert depth <= 64
            assert token.subtype == "CLOSE" or token.value[:-1] in FUNCTIONS, token.value
        elif token.subtype == "TEXT":
            assert len(token.value) <= 257
            assert token.value.isprintable()


@every_kind
def test_formulas_are_ordinary_or_fixed_arrays(files, kind):
    forms = {}
    for sheet in sheets(files[kind]):
        assert {tag(element) for element in sheet.iter()} <= set(SHEET_ELEMENTS)
        covered = set()
        for cell in sheet.iterfind(".//{*}c[{*}f]"):
            formula, value = cell.find("{*}f"), cell.findtext("{*}v")
            assert set(cell.attrib) <= {"r", "s", "t"}
            assert cell.get("t") in ("str", "b") or np.isfinite(float(value))
            forms[re.sub(r"\d+", "", formula.text)] = formula.text
            if formula.attrib:
                assert formula.attrib == {"t": "array", "ref": formula.get("ref")}
                assert formula.get("ref").partition(":")[0] == cell.get("r")
            left, top, right, bottom = range_boundaries(formula.get("ref", cell.get("r")))
            own = set(product(range(left, right + 1), range(top, bottom + 1)))
            assert covered.isdisjoint(own)
            covered |= own
    assert bool(forms) == (kind != "predictions")
    for text in forms.values():
        assert_plain_formula(text)


@every_kind
def test_highlights_and_validations_keep_to_their_own_sheet(files, kind):
    for sheet in sheets(files[kind]):
        for rule in sheet.iterfind(".//{*}cfRule"):
            assert rule.get("type") == "expression"
        for rule in sheet.iterfind(".//{*}dataValidation"):
            assert rule.get("type") in ("list", "decimal")
            assert len(rule.findtext("{*}formula1")) <= 255
        for element in (e for e in sheet.iter() if tag(e).startswith("formula")):
            assert_plain_formula(element.text)
            assert not re.search("[!{]", re.sub('"[^"]*"', "", element.text))
        assert len(sheet.findtext(".//{*}oddFooter")) <= 255
        assert all(float(row.get("ht", 0)) <= 409 for row in sheet.iterfind(".//{*}row"))
        assert all(float(column.get("width")) <= 255 for column in sheet.iterfind(".//{*}col"))


@every_kind
def test_names_links_and_charts_point_at_sheets_that_exist(files, kind):
    (book,) = parts(files[kind], "xl/workbook.xml")
    tabs = [sheet.get("name") for sheet in book.iterfind(".//{*}sheet")]
    assert len({tab.casefold() for tab in tabs}) == len(tabs)
    for tab in tabs:
        assert 0 < len(tab.encode("utf-16-le")) <= 62
        assert not re.search(r"[][:*?/\\]|^'|'$|^history$|_x[0-9a-f]{4}_", tab, re.IGNORECASE)
    targets = [name.text for name in book.iterfind(".//{*}definedName")]
    for sheet in sheets(files[kind]):
        targets += [link.get("location") for link in sheet.iterfind(".//{*}hyperlink")]
    for chart in parts(files[kind], r"xl/charts/chart\d+\.xml"):
        targets += [source.text for source in chart.iterfind(".//{*}f")]
    for target in targets:
        # A template names the rows in use as A1:INDEX(A1:A9,n,1).
        target = re.sub(r":INDEX\(.*\)$", "", target)
        quoted, bare = re.fullmatch(r"(?:'(.+)'|([^\W\d]\w*))![$A-Z\d:]+", target).groups()
        assert (quoted or bare) in tabs
        assert not (bare and re.fullmatch(r"[A-Z]{1,3}\d+|R\d*C?\d*|C\d*", bare, re.IGNORECASE))


@every_kind
def test_the_package_is_plain(files, kind):
    assert len(parts(files[kind], r".*\.(xml|rels)")) > 8  # and each is well-formed
    with zipfile.ZipFile(files[kind]) as package:
        assert package.comment == b""
        assert {(part.comment, part.extra) for part in package.infolist()} == {(b"", b"")}
    for properties in parts(files[kind], "docProps/custom.xml"):
        assert all(len(item[0].text) <= 255 and tag(item[0]) == "lpwstr" for item in properties)


@pytest.mark.parametrize("kind", ["groups of columns", "walkthrough", "template"])
def test_the_schema_is_followed(files, kind):
    assert [str(error) for error in OpenXmlValidator().validate(files[kind]).errors] == []


@pytest.mark.parametrize("kind", ["plain", "groups of columns", "typed", "template", "shared"])
def test_nothing_is_circular_when_a_lookup_waits_for_its_whole_range(files, kind, monkeypatch):
    """As it does in Excel. Our own calculator knows which cell of the range is meant."""
    monkeypatch.setattr(binding.Binder, "_cell_of", lambda *_: None)
    monkeypatch.setattr(resolution, "has_lookup", lambda _: False)
    order = calculate(read_workbook(files[kind]), strict=False).order
    assert [piece.area.a1() for piece in order if piece.circular] == []
