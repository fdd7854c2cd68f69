"""Script-made imitations of hand-built EM sheets, each laid out in its own way."""

import re

import numpy as np

from tests.audit.draft import Draft
from xlgmm.sheet.address import Area, column_letters
from xlgmm.sheet.model import SheetTable


def sample(n, k, seed):
    rng = np.random.default_rng(seed)
    centres = 10 + 3.5 * np.arange(k)
    return np.round(
        centres[np.arange(n) % k] + rng.normal(size=n) * (1 + 0.2 * (np.arange(n) % k)), 2
    )


def compact(n=25, steps=6, seed=0):
    """A row a step and no cells for the points; one weight and its complement; a named range."""
    d = Draft(n, 2, names={"obs": f"Werte!$C$3:$C${n + 2}"})
    d.put(f"Werte!C3:C{n + 2}", sample(n, 2, seed))
    d.put("A1:F1", ["p", "m1", "v1", "m2", "v2", "L"])
    d.put("A2:E2", [0.5, 9, 1, 14, 1], start=True)
    one = "A2*_xlfn.NORM.DIST(obs,B2,SQRT(C2),FALSE)"
    two = "(1-A2)*_xlfn.NORM.DIST(obs,D2,SQRT(E2),FALSE)"
    last = steps + 2
    d.put(f"A3:A{last}", f"=SUMPRODUCT({one}/({one}+{two}))/COUNT(obs)")
    d.put(f"B3:B{last}", f"=SUMPRODUCT(obs*{one}/({one}+{two}))/(A3*COUNT(obs))")
    d.put(f"C3:C{last}", f"=SUMPRODUCT((obs-B3)^2*{one}/({one}+{two}))/(A3*COUNT(obs))")
    d.put(f"D3:D{last}", f"=SUMPRODUCT(obs*{two}/({one}+{two}))/((1-A3)*COUNT(obs))")
    d.put(f"E3:E{last}", f"=SUMPRODUCT((obs-D3)^2*{two}/({one}+{two}))/((1-A3)*COUNT(obs))")
    d.put(f"F2:F{last}", f"=SUMPRODUCT(LN({one}+{two}))")
    d.results = d.keys(f"A{last}:F{last}")
    return d


def pasted_back(n=20, seed=0):
    """One step with many helper columns, whose results are pasted over its start by hand."""
    d, end = Draft(n, 2), n + 9
    d.put("A2:A4", ["share", "centre", "spread"])
    d.put("B2:C4", [0.5, 0.5, 9, 14, 1, 1], start=True)
    d.put(f"A10:A{end}", sample(n, 2, seed))
    d.put(f"B10:C{end}", "=($A10-B$3)/B$4")
    d.put(f"D10:E{end}", "=B$2*_xlfn.NORM.S.DIST(B10,FALSE)/B$4")
    d.put(f"F10:F{end}", "=D10/(D10+E10)")
    d.put(f"G10:G{end}", "=1-F10")
    d.put(f"H10:I{end}", "=F10*$A10")
    d.put(f"J10:K{end}", "=F10*($A10-F$3)^2")
    d.put(f"F{end + 1}:K{end + 1}", f"=SUM(F10:F{end})")
    d.put("F2:G2", f"=F{end + 1}/{n}")
    d.put("F3:G3", f"=H{end + 1}/F{end + 1}")
    d.put("F4:G4", f"=SQRT(J{end + 1}/F{end + 1})")
    d.results = d.keys("F2:G4")
    return d


def sideways(n=15, steps=4, seed=0):
    """The data in a row, blocks down the sheet, three clusters, variances from raw moments."""
    d, last = Draft(n, 3), column_letters(n + 5)
    d.put(f"G1:{last}1", sample(n, 3, seed))
    d.put("B3:D5", [0.3, 9, 2, 0.3, 13, 2, 0.4, 18, 2], start=True)
    xs = f"$G$1:${last}$1"
    for step in range(steps):
        top = 3 + 9 * step
        d.put(f"A{top}", f"round {step}")
        d.put(
            f"G{top}:{last}{top + 2}",
            f"=$B{top}*EXP(-0.5*(G$1-$C{top})^2/$D{top})/SQRT(2*PI()*$D{top})",
        )
        d.put(f"G{top + 3}:{last}{top + 3}", f"=SUM(G{top}:G{top + 2})")
        d.put(f"G{top + 4}:{last}{top + 6}", f"=G{top}/G${top + 3}")
        d.put(f"E{top + 4}:E{top + 6}", f"=SUM(G{top + 4}:{last}{top + 4})")
        shares, new = f"G{top + 4}:{last}{top + 4}", top + 9
        d.put(f"B{new}:B{new + 2}", f"=E{top + 4}/SUM(E${top + 4}:E${top + 6})")
        d.put(f"C{new}:C{new + 2}", f"=SUMPRODUCT({shares},{xs})/E{top + 4}")
        d.put(f"D{new}:D{new + 2}", f"=SUMPRODUCT({shares},{xs},{xs})/E{top + 4}-C{new}^2")
    d.results = d.keys(f"B{new}:D{new + 2}")
    return d


def structured(n=18, steps=3, seed=0):
    """An Excel table with structured references and LET, beside unrelated work."""
    d, end = Draft(n, 2), n + 1
    headers = ["x"] + [f"{name}{step}" for step in range(steps) for name in ("lo_", "hi_")]
    d.tables["Sheet1"] = [SheetTable("Pts", Area(1, 0, n, 2 * steps), tuple(headers))]
    d.put(f"A1:{column_letters(2 * steps)}1", headers)
    d.put(f"A2:A{end}", sample(n, 2, seed))
    d.put("Model!B2:G2", [0.4, 0.6, 9, 15, 1.5, 2], start=True)
    x = "Pts[[#This Row],[x]]"
    for step in range(steps):
        row, low, high = step + 2, *(column_letters(1 + 2 * step + j) for j in (0, 1))
        parts = (
            f"_xlpm.a,Model!$B${row}*NORMDIST({x},Model!$D${row},Model!$F${row},0),"
            f"_xlpm.b,Model!$C${row}*NORMDIST({x},Model!$E${row},Model!$G${row},0)"
        )
        d.put(f"{low}2:{low}{end}", f"=_xlfn.LET({parts},_xlpm.a/(_xlpm.a+_xlpm.b))")
        d.put(f"{high}2:{high}{end}", f"=_xlfn.LET({parts},_xlpm.b/(_xlpm.a+_xlpm.b))")
        for (weight, mean, sd), name in (("BDF", f"Pts[lo_{step}]"), ("CEG", f"Pts[hi_{step}]")):
            d.put(f"Model!{weight}{row + 1}", f"=AVERAGE({name})")
            d.put(f"Model!{mean}{row + 1}", f"=SUMPRODUCT({name},Pts[x])/SUM({name})")
            squares = f"SUMPRODUCT({name},(Pts[x]-{mean}{row + 1})^2)"
            d.put(f"Model!{sd}{row + 1}", f"=SQRT({squares}/SUM({name}))")
    d.put("Model!K1:K30", np.arange(30) * 12.5)
    d.put("Model!L1:L30", "=K1*EXP(0.05*ROW())", start=True)
    d.results = d.keys(f"Model!B{steps + 2}:G{steps + 2}")
    return d


def logarithms(n=30, steps=4, seed=0):
    """A frequency table, log densities, and array formulas with a cell for each point."""
    d, end = Draft(n, 2), n + 7
    counts = np.random.default_rng(seed).integers(1, 9, n)
    d.n = int(counts.sum())
    d.put(f"A8:A{end}", np.sort(sample(n, 2, seed)))
    d.put(f"B8:B{end}", counts)
    d.put("D2:E4", [0.5, 0.5, 9, 15, 2, 2], start=True)
    xs, fs = f"$A$8:$A${end}", f"$B$8:$B${end}"
    for step in range(steps):
        a, b, total, r, s, _, c, e = (column_letters(3 + 6 * step + j) for j in range(8))
        d.put(
            f"{a}8:{b}{end}", f"{{=LN({a}2:{b}2)-LN({a}4:{b}4)-(({xs}-{a}3:{b}3)/{a}4:{b}4)^2/2}}"
        )
        d.put(
            f"{total}8:{total}{end}",
            f"=MAX({a}8:{b}8)+LN(EXP({a}8-MAX({a}8:{b}8))+EXP({b}8-MAX({a}8:{b}8)))",
        )
        d.put(f"{r}8:{s}{end}", f"=$B8*EXP({a}8-${total}8)")
        d.put(f"{total}5", f"=SUMPRODUCT({fs},{total}8:{total}{end})-SUM({fs})*LN(2*PI())/2")
        d.put(f"{c}2:{e}2", f"=SUM({r}8:{r}{end})/SUM({fs})")
        d.put(f"{c}3:{e}3", f"=SUMPRODUCT({r}8:{r}{end},{xs})/SUM({r}8:{r}{end})")
        d.put(f"{c}4:{e}4", f"=(SUMPRODUCT({r}8:{r}{end}*({xs}-{c}3)^2)/SUM({r}8:{r}{end}))^0.5")
    d.results = d.keys(f"{c}2:{e}4")
    return d


def with_results(n=24, steps=5, seed=0):
    """Blocks down with the data linked in, a pooled variance, and a table of results."""
    d = Draft(n, 2)
    d.put(f"Data!B2:B{n + 1}", sample(n, 2, seed))
    d.put("B1:C1", "=1/2", start=True)
    d.put("D1", f"=QUARTILE(Data!B2:B{n + 1},1)", start=True)
    d.put("E1", f"=QUARTILE(Data!B2:B{n + 1},3)", start=True)
    d.put("F1", f"=_xlfn.VAR.P(Data!B2:B{n + 1})", start=True)
    for step in range(steps + 1):
        top = 1 + (n + 3) * step
        first, end, new = top + 1, top + n, top + n + 3
        d.put(f"A{first}:A{end}", "=Data!B2")
        d.put(f"B{first}:C{end}", f"=B${top}*NORMDIST($A{first},D${top},$F${top}^0.5,FALSE)")
        d.put(f"D{first}:E{end}", f"=B{first}/SUM($B{first}:$C{first})")
        if step < steps:
            xs, r, s = (f"{column}{first}:{column}{end}" for column in ("A", "D", "E"))
            d.put(f"B{new}:C{new}", f"=SUM({r})/ROWS({r})")
            d.put(f"D{new}:E{new}", f"=SUMPRODUCT($A{first}:$A{end}*{r})/SUM({r})")
            d.put(f"F{new}", f"=SUMPRODUCT({r}*({xs}-D{new})^2+{s}*({xs}-E{new})^2)/COUNT({xs})")
    d.put(f"F{first}:F{end}", f"=IF(D{first}>0.5,1,2)")
    d.put("H1", "Cutoff")
    d.put("I1", f"=(D{top}+E{top})/2+F{top}*LN(B{top}/C{top})/(E{top}-D{top})")
    d.results = d.keys(f"B{top}:F{top}")
    return d


def two_columns(n=30, steps=3, seed=0, matrices=False):
    """Two variables: the density written out with a correlation, or by matrix functions."""
    d, end = Draft(n, 2), n + 13
    d.put(f"A14:A{end}", sample(n, 2, seed))
    d.put(f"B14:B{end}", np.round(0.5 * sample(n, 2, seed) + 2 * sample(n, 2, seed + 1), 2))
    x, y, both = f"$A$14:$A${end}", f"$B$14:$B${end}", f"$A$14:$B${end}"
    for step in range(steps):
        for j in (0, 1):
            a, b = (column_letters(3 + 5 * step + 2 * j + i) for i in (0, 1))
            c, e = (column_letters(8 + 5 * step + 2 * j + i) for i in (0, 1))
            other = column_letters(3 + 5 * step + 2 * (1 - j))
            r = f"{b}14:{b}{end}"
            if step == 0:
                d.put(f"{a}2", 0.5, start=True)
                d.put(f"{a}3:{b}3", [9.5 + 4 * j, 25 + 9 * j], start=True)
                d.put(
                    *((f"{a}4:{b}5", [2, 0.5, 0.5, 9]) if matrices else (f"{a}4:{b}4", [1.5, 3])),
                    start=True,
                )
                if not matrices:
                    d.put(f"{a}5", 0.2, start=True)
            d.put(f"{b}14:{b}{end}", f"={a}14/({a}14+{other}14)")
            d.put(f"{c}2", f"=AVERAGE({r})")
            d.put(f"{c}3", f"=SUMPRODUCT({r},{x})/SUM({r})")
            d.put(f"{e}3", f"=SUMPRODUCT({r},{y})/SUM({r})")
            if matrices:
                gap = f"$A14:$B14-{a}$3:{b}$3"
                d.put(f"{a}7:{b}8", f"{{=MINVERSE({a}4:{b}5)}}")
                form = f"SUMPRODUCT(MMULT({gap},{a}$7:{b}$8),{gap})"
                d.put(
                    f"{a}14:{a}{end}", f"={a}$2*EXP(-{form}/2)/(2*PI()*SQRT(MDETERM({a}$4:{b}$5)))"
                )
                gaps = f"({both}-{c}3:{e}3)"
                d.put(f"{c}4:{e}5", f"{{=MMULT(TRANSPOSE({r}*{gaps}),{gaps})/SUM({r})}}")
                continue
            u, v, rho = f"(($A14-{a}$3)/{a}$4)", f"(($B14-{b}$3)/{b}$4)", f"{a}$5"
            form = f"({u}^2-2*{rho}*{u}*{v}+{v}^2)/(2*(1-{rho}^2))"
            d.put(f"{a}14:{a}{end}", f"={a}$2*EXP(-{form})/(2*PI()*{a}$4*{b}$4*SQRT(1-{rho}^2))")
            d.put(f"{c}4", f"=SQRT(SUMPRODUCT({r},({x}-{c}3)^2)/SUM({r}))")
            d.put(f"{e}4", f"=SQRT(SUMPRODUCT({r},({y}-{e}3)^2)/SUM({r}))")
            d.put(f"{c}5", f"=SUMPRODUCT({r},{x}-{c}3,{y}-{e}3)/SUM({r})/({c}4*{e}4)")
    d.results = d.keys(f"{column_letters(3 + 5 * steps)}2:{e}5")
    return d


def two_columns_by_matrix(n=30, steps=3, seed=0):
    return two_columns(n, steps, seed, matrices=True)


def long_form(n=14, steps=3, seed=0):
    """A row for each point and cluster, as a database would have it, with lookups and SUMIF."""
    d, end = Draft(n, 2), 2 * n + 1
    d.put(f"Obs!A2:A{n + 1}", np.arange(1, n + 1))
    d.put(f"Obs!B2:B{n + 1}", sample(n, 2, seed))
    d.put("Par!A2:D3", [1, 0.5, 9, 1.5, 2, 0.5, 14, 1.5], start=True)
    d.put("A1:C1", ["id", "group", "x"])
    d.put(f"A2:A{end}", np.repeat(np.arange(1, n + 1), 2))
    d.put(f"B2:B{end}", [1, 2] * n)
    d.put(f"C2:C{end}", f"=VLOOKUP(A2,Obs!$A$2:$B${n + 1},2,FALSE)")
    ids, groups = f"$A$2:$A${end}", f"Sheet1!$B$2:$B${end}"
    for step in range(steps):
        f, r, rx, squares = (column_letters(3 + 4 * step + j) for j in range(4))
        row, new = 2 + 3 * step, 5 + 3 * step
        w, mean, sd = (f"VLOOKUP($B2,Par!$A${row}:$D${row + 1},{j},FALSE)" for j in (2, 3, 4))
        d.put(f"{f}2:{f}{end}", f"={w}*NORMDIST($C2,{mean},{sd},FALSE)")
        d.put(f"{r}2:{r}{end}", f"={f}2/SUMIF({ids},$A2,{f}$2:{f}${end})")
        d.put(f"{rx}2:{rx}{end}", f"={r}2*$C2")
        d.put(f"{squares}2:{squares}{end}", f"={r}2*($C2-INDEX(Par!$C${new}:$C${new + 1},$B2))^2")
        size, moment, scatter = (
            f"SUMIF({groups},$A{new},Sheet1!${column}$2:${column}${end})"
            for column in (r, rx, squares)
        )
        d.put(f"Par!A{new}:A{new + 1}", [1, 2])
        d.put(f"Par!B{new}:B{new + 1}", f"={size}/COUNT(Obs!$B$2:$B${n + 1})")
        d.put(f"Par!C{new}:C{new + 1}", f"={moment}/{size}")
        d.put(f"Par!D{new}:D{new + 1}", f"=SQRT({scatter}/{size})")
    d.results = d.keys(f"Par!B{new}:D{new + 1}")
    return d


def by_powers(n=27, steps=4, seed=0):
    """Matrix algebra over the columns 1, x and x squared: no cell ever holds x minus a mean."""
    d, end = Draft(n, 3), n + 15
    d.put(f"B16:B{end}", sample(n, 3, seed))
    d.put(f"A16:A{end}", [1] * n)
    d.put(f"C16:C{end}", "=B16^2")
    d.put("E1:G3", [0.3, 0.3, 0.4, 9, 13, 18, 2, 2, 2], start=True)
    powers = f"$A$16:$C${end}"
    for step in range(steps):
        a, _, c, _, e, _, g = (column_letters(4 + 4 * step + j) for j in range(7))
        d.put(f"{a}5:{c}5", f"=LN({a}1)-LN(2*PI()*{a}3)/2-{a}2^2/(2*{a}3)")
        d.put(f"{a}6:{c}6", f"={a}2/{a}3")
        d.put(f"{a}7:{c}7", f"=-1/(2*{a}3)")
        joint = f"EXP(MMULT({powers},{a}5:{c}7))"
        d.put(f"{a}16:{c}{end}", f"{{={joint}/MMULT({joint},{{1;1;1}})}}")
        d.put(f"{a}9:{c}11", f"{{=MMULT(TRANSPOSE({powers}),{a}16:{c}{end})}}")
        d.put(f"{a}13", f"{{=SUM(LN(MMULT({joint},{{1;1;1}})))}}")
        d.put(f"{e}1:{g}1", f"={a}9/SUM(${a}9:${c}9)")
        d.put(f"{e}2:{g}2", f"={a}10/{a}9")
        d.put(f"{e}3:{g}3", f"={a}11/{a}9-{e}2^2")
    d.results = d.keys(f"{e}1:{g}3")
    return d


def totals_then_next_block(n=25, steps=4, seed=0):
    """Each block ends in totals, which only the next block divides. The last has no next."""
    draft, height = Draft(n, 2), n + 8
    x = sample(n, 2, seed)
    for step in range(steps + 1):
        top = 1 + step * height
        first, last, total = top + 4, top + 3 + n, top + 4 + n
        draft.put(f"A{first}:A{last}", f"=A{first - height}" if step else x)
        if step:
            before = total - height
            draft.put(f"B{top}:C{top}", f"=E{before}/($E{before}+$F{before})")
            draft.put(f"B{top + 1}:C{top + 1}", f"=G{before}/E{before}")
            draft.put(f"B{top + 2}:C{top + 2}", f"=SQRT(I{before}/E{before})")
        else:
            start = [0.5, 0.5, *np.percentile(x, [20, 80]), x.std(), x.std()]
            draft.put("B1:C3", start, start=True)
        z = f"STANDARDIZE($A{first},B${top + 1},B${top + 2})"
        draft.put(f"B{first}:C{last}", f"=B${top}*_xlfn.NORM.S.DIST({z},FALSE)/B${top + 2}")
        draft.put(f"D{first}:D{last}", f"=B{first}+C{first}")
        draft.put(f"E{first}:F{last}", f"=B{first}/$D{first}")
        draft.put(f"G{first}:H{last}", f"=E{first}*$A{first}")
        draft.put(f"I{first}:J{last}", f"=E{first}*($A{first}-G${total}/E${total})^2")
        draft.put(f"E{total}:J{total}", f"=SUM(E{first}:E{last})")
    draft.put(f"K{first}:K{last}", f"=IF(E{first}>0.5,1,2)")
    draft.results = draft.keys(f"B{top}:C{top + 2}")
    return draft


def from_file(path, results):
    """A saved workbook as a draft. Its starts are the formulas that come before any density."""
    import openpyxl

    d = Draft(0, 0)
    for sheet in openpyxl.load_workbook(path):
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.value is not None):
            key = sheet.title, cell.row - 1, cell.column - 1
            d.cells[key] = cell.value if isinstance(cell.value, str) else float(cell.value)
            if re.fullmatch(r"=(1/\d|.*(STDEV|VAR|MIN|MAX).*)", str(cell.value)):
                d.starts.add(key)
    d.results = d.keys(results)
    return d


LAYOUTS = [
    totals_then_next_block,
    compact,
    pasted_back,
    sideways,
    structured,
    logarithms,
    with_results,
    two_columns,
    two_columns_by_matrix,
    long_form,
    by_powers,
]
