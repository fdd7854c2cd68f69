"""Every function against LibreOffice, and Excel's rule where the two programs differ."""

import numpy as np
import openpyxl
import pytest
import xlsxwriter

from xlgmm.sheet.address import Area
from xlgmm.sheet.calculator import calculate
from xlgmm.sheet.formula import Call, Operation, parse, walk
from xlgmm.sheet.functions import FUNCTIONS
from xlgmm.sheet.model import CellError, Constants, Formulas, Sheet, Workbook

INPUTS = [
    [1.5, 4.0, "a", 2.0, 1.0],
    [-2.25, 1.0, None, 1.0, 3.0],
    [3.0, 0.5, 7.0, None, None],
    [8.0, 2.0, "Bc", None, None],
    [3.0, 9.0, 2.5, None, None],
]
PLAIN = """
A1+A2*A3-A4/B1 | -A1^2 | 2^3^2 | 2^-1 | A1% | A1/C2 | C1+1 | C2+1 | C2 | POWER(B1,0.5) | 10^400
COUNTIF(C1:C5,"<b") | COUNTIF(A1:A5,">-1E+200") | COUNTIF(A1:A5,">"&1E-120)
A1&C1&C2 | 1/3&"" | A1<A2 | A3=A5 | A3<>A5 | A3>=A5 | A3<=A2 | C1>A4 | C1="A" | C2="" | C2=0
0.1+0.2=0.3 | 1E-20=0 | C1<C4 | 1/0>1 | MOD(A2,2) | MOD(1,0) | PI() | ABS(A2) | SIGN(A2) | SQRT(B1)
SQRTPI(2) | EXP(A1) | LN(A4) | LOG10(A4) | LOG(A4) | LOG(A4,2) | COS(A1) | SIN(A1) | INT(A2)
ROUND(2.675,2) | ROUND(A2,1) | ROUND(1250,-2) | ROUNDUP(A2,1) | ROUNDUP(0.1+0.2,1) | ROUNDDOWN(A2,1)
TRUNC(A2) | STANDARDIZE(A1,A2,A3) | NORMDIST(A1,A2,A3,FALSE()) | NORMDIST(A1,A2,A3,TRUE())
_xlfn.NORM.DIST(A1,A2,A3,0) | _xlfn.NORM.S.DIST(A2,TRUE) | _xlfn.NORM.S.DIST(A2,FALSE)
NORMSDIST(-9) | _xlfn.PHI(A1) | _xlfn.NORM.INV(0.2,A1,A3) | NORMINV(0.9,0,2) | NORMSINV(0.01)
_xlfn.NORM.S.INV(0.975) | _xlfn.CHISQ.INV.RT(0.05,3) | CHIINV(0.5,1) | IF(A1>1,"y","n") | IF(A2>1,1)
IF(1/0,1,2) | IF(C2,1,2) | IFERROR(1/0,"e") | IFERROR(A1,0) | _xlfn.IFNA(NA(),3) | NOT(A1) | NA()
_xlfn.IFS(A1>2,1,A1>1,2) | CHOOSE(2,"a",A3) | ISNUMBER(C1) | ISNUMBER(A1) | ISTEXT(C1) | ISBLANK(C2)
ISLOGICAL(A1>1) | ISERROR(1/0) | ISNA(1/0) | N(C1) | N(A1) | N(A1>1) | AND(A1>0,A2>0) | AND(B1:B5)
OR(A1>0,A2>0) | OR(1/0,TRUE) | SUM(A1:C5) | SUM(A:A) | SUM(A1,2,TRUE) | SUM(A1,1/0) | SUM(C1)
SUM($A$1:$C$900) | COUNT(A1:C5) | COUNT(1/0,1) | COUNTA(C1:C5) | COUNTBLANK(C1:C5) | MIN(A1:C5)
MAX(A2,-7) | MAX(C1:C2) | AVERAGE(C1:C5) | AVERAGE(C1:C2) | PRODUCT(A1:A3,C1:C3) | SUMSQ(A1:C5)
DEVSQ(A1:A5) | VAR(A1:C5) | VARP(A1:A5) | STDEV(A1:A5) | STDEVP(A1:A5) | _xlfn.VAR.S(A1:A5)
_xlfn.VAR.P(A1:A5) | _xlfn.STDEV.S(C1:C5) | _xlfn.STDEV.P(A1:A5) | STDEV(A1) | COVAR(A1:A5,B1:B5)
_xlfn.COVARIANCE.P(A1:A5,C1:C5) | _xlfn.COVARIANCE.S(A1:A5,B1:B5) | CORREL(A1:A5,B1:B5)
MEDIAN(A1:B5) | PERCENTILE(A1:A5,0.3) | _xlfn.PERCENTILE.INC(A1:C5,1) | QUARTILE(A1:B5,1)
_xlfn.QUARTILE.INC(A1:B5,3) | SMALL(A1:C5,3) | LARGE(A1:C5,2) | SUMPRODUCT(A1:A5,B1:B5)
SUMPRODUCT(A1:A5,C1:C5) | SUMPRODUCT(--(A1:A5>2),B1:B5) | SUMPRODUCT(LN(B1:B5))
SUMPRODUCT(NORMDIST(A1:A5,1,2,0)) | SUMPRODUCT(A1:A5*D1:E1) | SUMPRODUCT(A1:A5,B1:B4)
COUNTIF(A1:C5,">="&A3) | COUNTIF(A1:A5,3) | COUNTIF(C1:C5,"b*") | COUNTIF(C1:C5,"<>a")
COUNTIF(C1:C5,"") | COUNTIF(C1:C5,"<>") | COUNTIFS(A1:A5,">0",B1:B5,"<4") | SUMIF(A1:A5,">2")
SUMIF(A1:A5,3,B1:B5) | SUMIFS(B1:B5,A1:A5,">"&A1,A1:A5,"<=3") | AVERAGEIF(A1:A5,3,B1:B5)
MDETERM(D1:E2) | INDEX(A1:C5,4,3) | INDEX(A1:A5,2) | INDEX(A1:C1,2) | SUM(INDEX(A1:C5,0,2))
SUM(INDEX(A1:C5,3,0)) | INDEX({1,2;3,-4},2,2) | MATCH(3,A1:A5,0) | MATCH("bc",C1:C5,0)
MATCH(2.5,{1,2,3}) | MATCH(2.5,{3,2,1},-1) | MATCH(99,A1:A5,0) | VLOOKUP(8,A1:C5,2,FALSE)
HLOOKUP(4,A1:B5,3,FALSE) | ROW() | COLUMN() | ROW(B4) | COLUMN(C2) | ROWS(A1:B5) | COLUMNS(A1:B5)
ROWS(A:A) | SUMPRODUCT(ROW(A2:A4)) | TEXT(A2,"0.0") | TEXT(1234567.8,"#,##0") | TEXT(0.1234,"0.0%")
TEXT(0.00099999,"0.00E+00") | TEXT(12345,"0.00E+00") | TEXT(0.5,"0.0##") | TEXT(7,"000")
MID("<12.5",2,99) | MID(1/2,2,1) | LEN(MID("ab",5,1)) | FIND("-","-5--2",2) | FIND("x","abc")
SUBSTITUTE("1 to 2"," ","") | SUBSTITUTE("ab","","x") | _xlfn.CHISQ.DIST.RT(11.95,14) | CHIDIST(3,1)
FIXED(1234.567,1) | FIXED(1234.567,-1,TRUE) | FIXED(A2) | TRIM("  a  b ") | LEN(C4) | UPPER(C4)
LOWER(C4) | REPT("ab",3) | LEFT(C4) | CONCATENATE(A1,C1) | VALUE("2.5") | "2"+1 | TRUE()+FALSE()
LOOKUP(2.5,{1,2,3},{4,5,6}) | _xlfn.SWITCH(A3,1,"a",3,"b") | _xlfn.SWITCH(A1,1,"a","z") | ISODD(A2)
_xlfn.XOR(A1>0,A2>0,TRUE) | AVERAGEIFS(B1:B5,A1:A5,">2") | _xlfn.MAXIFS(B1:B5,A1:A5,"<3")
_xlfn.MINIFS(B1:B5,A1:A5,3) | RANK(3,A1:A5) | _xlfn.RANK.EQ(3,A1:A5,1) | _xlfn.RANK.AVG(3,A1:A5)
SUMXMY2(A1:A5,B1:B5) | ADDRESS(2,28) | ADDRESS(2,3,2,0) | RIGHT(C4) | RIGHT("abc",5) | ISEVEN(A2)
SEARCH("C",C4) | SEARCH("x",C4) | _xlfn.CONCAT(C1:C4,"!") | _xlfn.NUMBERVALUE("1.234,5",",",".")
_xlfn.LOGNORM.DIST(2,1,3,0) | _xlfn.LOGNORM.DIST(2,1,3,1) | _xlfn.GAUSS(A1) | ERF(A1) | ERF(1,2)
FLOOR(0.3,0.1) | FLOOR(7,2) | CEILING(A1,0.4) | MROUND(7,2) | ISERR(NA()) | ISERR(1/0)
QUOTIENT(-7,2) | SUBTOTAL(9,A1:A5) | SUBTOTAL(101,A1:B5) | AVEDEV(A1:C5) | GEOMEAN(B1:C5)
_xlfn.PERCENTILE.EXC(A1:B5,0.3) | _xlfn.QUARTILE.EXC(A1:B5,1) | SUBSTITUTE("a-b-c","-","+",2)
SUM(OFFSET(A1,1,0,2,2)) | INDIRECT("B"&A3) | SUM(CHOOSE(2,A1:A2,A1:A3)) | SUMIF(A1:A5,3,B1)
"""
ARRAY = """
_xlfn.BETA.INV(0.3,2,5)+BETAINV(0.9,7,1) | SUM($A$1:INDEX($A$1:$B$5,1+2,2))
SUM(IF(A1:A5>2,B1:B5,0)) | SUM(IFERROR(1/(A1:A5-3),0)) | MAX(ABS(A1:A5-B1:B5))
SUM(MMULT(A1:B5,D1:E2)) | INDEX(MINVERSE(D1:E2),1,2) | SUM(MMULT(TRANSPOSE(A1:B5),A1:B5)*{1,2})
SUM(IF(ISNUMBER(C1:C5),C1:C5)) | SUM(SMALL(A1:A5,{1,2})) | SUM(COUNTIF(A1:A5,A1:A5))
MATCH(TRUE,A1:A5>2,0) | SUM(CHOOSE({1,2},A1:A5,B1:B5)) | AND(A1:A5>-3) | SUM(MATCH(A1:A5,A1:A5,0))
SUM(FREQUENCY(B1:B5,{1,4})*{1;10;100}) | SUM(_xlfn.MUNIT(3))
"""
# LibreOffice words these errors differently, keeps denormals, or lacks the function.
EXCEL_ONLY = {
    "SQRT(-1)": CellError("#NUM!"),
    "LN(0)": CellError("#NUM!"),
    "0^0": CellError("#NUM!"),
    "NORMDIST(1,0,0,0)": CellError("#NUM!"),
    "SMALL(A1:A5,6)": CellError("#NUM!"),
    "INDEX(A1:A5,6)": CellError("#REF!"),
    "MINVERSE({1,2;2,4})": CellError("#NUM!"),
    "MMULT(A1:B1,C1:C2)": CellError("#VALUE!"),
    "EXP(-720)": 0.0,
    "C1&TRUE": "aTRUE",
    "SUMPRODUCT(A1:A5*B1:B4)": CellError("#N/A"),
    "NORMDIST(38,0,1,0)/NORMDIST(38,0,1,0)": CellError("#DIV/0!"),
    "SUMPRODUCT(IF(A1:A5>2,1,0))": 0.0,
    "SUM(A1:A5*2)": 3.0,
    "_xlfn.SINGLE(B1:B5)": 4.0,
    "_xlfn.LET(_xlpm.a,A1*2,_xlpm.b,_xlpm.a+1,_xlpm.a*_xlpm.b)": 12.0,
    "_xlfn.STDEV.P(IF(A1>1,B2:B3,A1:A5))": 0.25,
    'AND("TRUE","")': True,
    'OR("1")': CellError("#VALUE!"),
    'NORMDIST(0,0,1,"true")': 0.5,
    'SMALL("3.4",1)': 3.4,
    "MROUND(,2)": CellError("#N/A"),
    "VALUE(TRUE)": CellError("#VALUE!"),
    'VALUE("1,234.5")+VALUE("12€")': 1246.5,
    'COUNTIF({23,"23"},23)*10+COUNTIF({23,"23"},"<>23")': 21.0,
    'COUNTIF(C1:C5,">=")': 0.0,
    "VLOOKUP(99,A1:B5,1/0,0)": CellError("#DIV/0!"),
    'VLOOKUP("a","text",1)': CellError("#VALUE!"),
    "INDEX({1,2},1,1,2)": CellError("#REF!"),
    "COLUMNS(OFFSET(A1,0,0,3,0.9))": 1.0,
    "SUM(OFFSET(A3,0,0,-2))": 0.75,
    "OFFSET(A1,-1,0)": CellError("#REF!"),
    "SUM(_xlfn.ANCHORARRAY(A1))": CellError("#REF!"),
}
# Excel 365's arrays, with each formula's result as an array constant.
SPILLED = {
    "SEQUENCE(2,2,,3)": "{1,4;7,10}",
    "HSTACK({1;2},3)": "{1,3;2,#N/A}",
    'VSTACK({1,2},{"a",TRUE})': '{1,2;"a",TRUE}',
    "TAKE(A1:B5,-2,1)": "{8;3}",
    "DROP(A1:B5,3,-1)": "{8;3}",
    "DROP(A1:B5,5)": "#VALUE!",
    "CHOOSECOLS(A1:C1,-1,1)": '{"a",1.5}',
    "CHOOSEROWS(B1:B5,{5,1})": "{9;4}",
    "TOCOL(C1:C3,1)": '{"a";7}',
    "TOROW({1,2;3,4},,TRUE)": "{1,3,2,4}",
    "FILTER(B1:B5,A1:A5=3)": "{0.5;9}",
    'FILTER(B1:B5,A1:A5=0,"none")': '"none"',
    "SORT(C1:C5,1,-1)": '{"Bc";"a";7;2.5;0}',
    "SORTBY(B1:B5,A1:A5,1,B1:B5,-1)": "{1;4;9;0.5;2}",
    'UNIQUE({"a";2;"A";1;2})': '{"a";2;1}',
    "UNIQUE(A1:A5,,TRUE)": "{1.5;-2.25;8}",
    "XMATCH({3,4},A1:A5,1,-1)": "{5,4}",
    "XMATCH(2.5,{1,2,3},-1,2)": "2",
    'XMATCH("b*",C1:C5,2)': "4",
    "XLOOKUP(8,A1:A5,B1:C5)": '{2,"Bc"}',
    'XLOOKUP({1,5},D1:E1,D2:E2,"no")': '{3,"no"}',
    "LAMBDA(x,y,x-y)(5,{1,2})": "{4,3}",
    "LET(f,LAMBDA(g,x,g(g(x))),n,3,f(LAMBDA(v,v*n),2))": "18",
    "LET(x,1+1,LET(x,x*4,x)+x)": "10",
    "MAP(A1:A2,B1:B2,LAMBDA(a,b,MAX(a,b)))": "{4;1}",
    "MAP({1,3},LAMBDA(n,SUM(SEQUENCE(n))))": "{1,6}",
    "MAP({1;2},LAMBDA(a,SUM(MAP({1,2},LAMBDA(b,SUM(MAP({1,2},LAMBDA(c,a*b*c))))))))": "{9;18}",
    "BYROW(A1:C2,_xleta.SUM)": "{5.5;-1.25}",
    "BYCOL(D1:E2,LAMBDA(column,MAX(column)))": "{2,3}",
    "BYROW(D1:E2,LAMBDA(row,row))": "{#VALUE!;#VALUE!}",
    "REDUCE(0,{1,2},LAMBDA(all,x,HSTACK(all,x)))": "{0,1,2}",
    "SCAN(1,{1,2;3,4},_xleta.PRODUCT)": "{1,2;6,24}",
    "MAKEARRAY(2,2,LAMBDA(i,j,10*i+j))": "{11,12;21,22}",
}


def listed(text):
    return [formula for line in text.strip().splitlines() for formula in line.split(" | ")]


CASES = [(text, None) for text in listed(PLAIN)] + [(text, (1, 1)) for text in listed(ARRAY)]


def spilled(text, array=None, row=0):
    area = Area.at(row, 7, *array or (1, 1))
    inputs = Constants(Area.at(0, 0, 5, 5), np.array(INPUTS, object))
    book = Workbook([Sheet("S", [inputs, Formulas(area, text, array)])])
    return calculate(book).grid("S", area)


def ours(text, array=None, row=0):
    return spilled(text, array, row)[0, 0]


def test_functions_agree_with_libreoffice(recalculate, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "functions.xlsx") as book:
        sheet = book.add_worksheet("S")
        for row, values in enumerate(INPUTS):
            sheet.write_row(row, 0, values)
        for row, (text, array) in enumerate(CASES):
            sheet.write_formula(row, 7, f"{{={text}}}" if array else f"={text}")
    (path,) = recalculate([tmp_path / "functions.xlsx"])
    theirs = openpyxl.load_workbook(path, data_only=True)["S"]
    differences = []
    for row, (text, array) in enumerate(CASES):
        found, expected = ours(text, array, row), theirs.cell(row + 1, 8).value
        found = found.code if isinstance(found, CellError) else found
        if found != (pytest.approx(expected, rel=1e-12) if type(found) is float else expected):
            differences.append((text, found, expected))
    assert differences == []


@pytest.mark.parametrize(("text", "expected"), EXCEL_ONLY.items())
def test_excel_rules(text, expected):
    assert ours(text) == expected


@pytest.mark.parametrize(("text", "expected"), SPILLED.items())
def test_dynamic_arrays(text, expected):
    constant = parse(expected)
    rows = constant.rows if expected.startswith("{") else [[constant.value]]
    shape = len(rows), len(rows[0])
    assert spilled(text, shape).tolist() == rows
    assert (
        ours(f"ROWS(HSTACK({text},0))", (1, 1)),
        ours(f"COLUMNS(VSTACK({text},0))", (1, 1)),
    ) == shape


def test_every_function_is_tested():
    used = set()
    for text in [*(text for text, _ in CASES), *EXCEL_ONLY, *SPILLED]:
        for node in walk(parse(text)):
            used.update([node.name] if isinstance(node, Call) else [])
            used.update(node.operators if isinstance(node, Operation) else [])
    assert set(FUNCTIONS) <= used
