"""Mixture fits as people in laboratories, finance, factories and offices lay them out."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as col

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable

NORM = "_xlfn.NORM.DIST"


def sample(seed, digits, *groups):
    """Shuffled draws from groups of (size, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, size) for size, mean, sd in groups])
    return rng.permutation(values).round(digits)


def pairs(d, sheet, column, top, rows):
    """Labels down a column (counted from 0), each with its value or formula to the right."""
    for row, (label, content) in enumerate(rows.items(), top):
        d.put(f"{sheet}!{col(column)}{row}", label)
        d.put(f"{sheet}!{col(column + 1)}{row}", content)


def add_table(d, sheet, name, top, size, columns):
    """A Table with its headers in row `top`, from column A. A column of None is filled later."""
    for index, (header, content) in enumerate(columns.items()):
        d.put(f"{sheet}!{col(index)}{top}", header)
        if content is not None:
            d.put(f"{sheet}!{col(index)}{top + 1}:{col(index)}{top + size}", content)
    body = Area.parse(f"A{top + 1}:{col(len(columns) - 1)}{top + size}")
    d.tables.setdefault(sheet, []).append(SheetTable(name, body, tuple(columns)))


@layout(
    one="the cutoff adds three of the positives' SDs to the negatives' mean",
    filled="the positives' SD is divided by the negatives' count in every cycle",
)
def elisa_technician(slip):
    """Duplicate wells less the mean blank, eight cycles side by side, and a cutoff with calls."""
    d = Draft(40, 2, sheet="Plate")
    od = sample(1101, 3, (26, 0.27, 0.07), (14, 0.78, 0.24))
    gap = sample(1102, 3, (40, 0, 0.009))
    d.put("A1", "Anti-HEV IgG, plate 7, OD 450 nm")
    d.put("A3:C3", ["Blank", 0.047, 0.051])
    d.put("D3", "=AVERAGE(B3:C3)")
    d.put("A5:G5", ["Sample", "Well 1", "Well 2", "Net OD", "CV %", "QC", "Call"])
    d.put("A6:A45", [f"S{i:03}" for i in range(241, 281)])
    d.put("B6:B45", (od + gap).round(3))
    d.put("C6:C45", (od - gap).round(3))
    d.put("D6:D45", "=AVERAGE(B6:C6)-$D$3")
    d.put("E6:E45", "=100*STDEV(B6:C6)/AVERAGE(B6:C6)")
    d.put("F6:F45", '=IF(E6>15,"repeat","ok")')
    d.put("G6:G45", '=IF(D6>=$J$6,"POS",IF(D6>=$J$7,"EQUIV","NEG"))')
    d.put("Fit!A1:A5", ["Cycle", "Population", "Fraction", "Mean OD", "SD"])
    d.put("Fit!A7", "Net OD")
    d.put("Fit!A8:A47", "=Plate!D6")
    d.put("Fit!A48", "Count")
    d.put("Fit!B3:C5", [0.5, 0.5, 0.2, 0.9, 0.15, 0.3], start=True)
    x = "$A$8:$A$47"
    for step in range(9):
        a, b, neg, pos = (col(1 + 5 * step + i) for i in range(4))
        d.put(f"Fit!{a}1", step)
        d.put(f"Fit!{a}2:{b}2", ["Neg", "Pos"])
        if step:
            p = col(5 * step - 2)
            r, count = f"{p}8:{p}47", f"{p}48"
            d.put(f"Fit!{a}3:{b}3", f"={count}/COUNT({x})")
            d.put(f"Fit!{a}4:{b}4", f"=SUMPRODUCT({r},{x})/{count}")
            count = "$" + count if slip == "filled" else count
            d.put(f"Fit!{a}5:{b}5", f"=SQRT(SUMPRODUCT({r},({x}-{a}4)^2)/{count})")
            if slip == "filled":
                d.put(f"Fit!{a}5", f"=SQRT(SUMPRODUCT({r},({x}-{a}4)^2)/{p}48)")
        if step < 8:
            d.put(f"Fit!{a}7:{pos}7", ["Neg curve", "Pos curve", "P(neg)", "P(pos)"])
            d.put(f"Fit!{a}8:{b}47", f"={a}$3*{NORM}($A8,{a}$4,{a}$5,FALSE)")
            d.put(f"Fit!{neg}8:{neg}47", f"={a}8/({a}8+{b}8)")
            d.put(f"Fit!{pos}8:{pos}47", f"=1-{neg}8")
            d.put(f"Fit!{neg}48:{pos}48", f"=SUM({neg}8:{neg}47)")
    report = {
        "Negative mean": f"=Fit!{a}4",
        "Negative SD": f"=Fit!{a}5",
        "Positive mean": f"=Fit!{b}4",
        "Positive SD": f"=Fit!{b}5",
        "Cutoff (mean + 3 SD)": "=J2+3*J5" if slip == "one" else "=J2+3*J3",
        "Grey zone from": "=0.9*J6",
        "Positives": '=COUNTIF(G6:G45,"POS")',
        "Sensitivity at cutoff": f"=1-{NORM}(J6,J4,J5,TRUE)",
    }
    pairs(d, "Plate", 8, 2, report)
    d.results = d.keys(f"Fit!{a}3:{b}5")
    return d


@layout(
    one="one iteration's stressed variance is taken about the calm mean",
    filled="the log-likelihood uses LOG, which is base 10, in place of LN",
)
def quant(slip):
    """Log returns from closes under a name; one row an iteration, with no helper columns."""
    d = Draft(60, 2, sheet="EM")
    moves = sample(1201, 6, (44, 0.001, 0.006), (16, -0.006, 0.026))
    d.put("Px!A1:D1", ["Date", "Close", "Log return", "P(stress)"])
    d.put("Px!A2:A62", [45663 + 7 * (i // 5) + i % 5 for i in range(61)])
    d.put("Px!B2:B62", (412.5 * np.exp(np.r_[0, moves.cumsum()])).round(2))
    d.put("Px!C3:C62", "=LN(B3/B2)")
    d.names.update(ret="Px!$C$3:$C$62", nobs="EM!$B$2")
    d.put("A1", "Two-regime normal mixture, daily returns")
    pairs(d, "EM", 0, 2, {"Obs": "=COUNT(ret)", "Days a year": 252})
    d.put("A5:I5", ["it", "p_calm", "p_stress", "mu_c", "mu_s", "var_c", "var_s", "LL", "dLL"])
    d.put("A6", 0)
    d.put("A7:A26", "=A6+1")
    d.put("B6", 0.8, start=True)
    d.put("C6:C26", "=1-B6")
    d.put("D6:E6", [0, 0], start=True)
    d.put("F6", "=0.5*_xlfn.VAR.P(ret)", start=True)
    d.put("G6", "=3*_xlfn.VAR.P(ret)", start=True)

    def regimes(row):
        return [f"{p}{row}*{NORM}(ret,{m}{row},SQRT({v}{row}),FALSE)" for p, m, v in ("BDF", "CEG")]

    calm, stress = regimes(6)
    d.put("B7:B26", f"=SUMPRODUCT({calm}/({calm}+{stress}))/nobs")
    for (p, m, v), own in (("BDF", calm), ("CEG", stress)):
        d.put(f"{m}7:{m}26", f"=SUMPRODUCT(ret*{own}/({calm}+{stress}))/(nobs*{p}7)")
        d.put(f"{v}7:{v}26", f"=SUMPRODUCT((ret-{m}7)^2*{own}/({calm}+{stress}))/(nobs*{p}7)")
    d.put("H6:H26", f"=SUMPRODUCT({'LOG' if slip == 'filled' else 'LN'}({calm}+{stress}))")
    d.put("I7:I26", "=H7-H6")
    if slip == "one":
        calm, stress = regimes(22)
        d.put("G23", f"=SUMPRODUCT((ret-D23)^2*{stress}/({calm}+{stress}))/(nobs*C23)")
    calm, stress = (
        f"EM!${p}$26*{NORM}(C3,EM!${m}$26,SQRT(EM!${v}$26),FALSE)" for p, m, v in ("BDF", "CEG")
    )
    d.put("Px!D3:D62", f"={stress}/({calm}+{stress})")
    report = {
        "Calm vol (ann.)": "=SQRT(F26*B3)",
        "Stress vol (ann.)": "=SQRT(G26*B3)",
        "Sample kurtosis": "=KURT(ret)",
        "Historical VaR 95": "=-PERCENTILE(ret,0.05)",
        "BIC": "=5*LN(nobs)-2*H26",
    }
    pairs(d, "EM", 10, 5, report)
    d.results = d.keys("B26:G26")
    return d


@layout(
    one="one part's probability for machine A was typed over with 1 in the last pass",
    filled="new parts are scored without the machines' shares",
)
def quality_engineer(slip):
    """Six passes stacked down one sheet, Cpk for each machine, and a tab that scores new parts."""
    d = Draft(30, 2, sheet="Study")
    bores = sample(1301, 3, (20, 24.985, 0.009), (10, 25.018, 0.011))
    d.put("A1", "Bore diameter, mixed bin from lathes A and B (mm)")
    d.put("A2:D2", ["LSL", 24.95, "USL", 25.05])
    d.put("I4:L4", ["First guess", "Share", "Mean", "Sigma"])
    d.put("I5:I6", ["Machine A", "Machine B"])
    d.put("J5:L6", [0.5, 24.98, 0.015, 0.5, 25.02, 0.015], start=True)
    before = 5
    for step in range(6):
        top = 9 + 34 * step
        end = top + 29
        d.put(f"A{top - 2}", f"Pass {step + 1}")
        d.put(f"A{top - 1}:G{top - 1}", ["Part", "Bore", "fA", "fB", "Total", "P(A)", "P(B)"])
        d.put(f"A{top}:A{end}", list(range(1, 31)))
        d.put(f"B{top}:B{end}", f"=B{top - 34}" if step else bores)
        d.put(f"E{top}:E{end}", f"=C{top}+D{top}")
        d.put(f"F{top}:G{end}", f"=C{top}/$E{top}")
        d.put(f"I{top}:L{top}", ["Updated", "Share", "Mean", "Sigma"])
        for j, (f, p) in enumerate(("CF", "DG")):
            old, new, r, x = before + j, top + 1 + j, f"{p}{top}:{p}{end}", f"B{top}:B{end}"
            d.put(f"{f}{top}:{f}{end}", f"=$J${old}*NORMDIST(B{top},$K${old},$L${old},0)")
            d.put(f"I{new}", "Machine " + "AB"[j])
            d.put(f"J{new}", f"=AVERAGE({r})")
            d.put(f"K{new}", f"=SUMPRODUCT({x},{r})/SUM({r})")
            d.put(f"L{new}", f"=SQRT(SUMPRODUCT({r}*({x}-K{new})^2)/SUM({r}))")
        before = top + 1
    if slip == "one":
        d.put(f"F{top + int(np.abs(bores - 25.004).argmin())}", 1)
    d.put("Score!A1:E1", ["Fitted", "Share", "Mean", "Sigma", "Cpk"])
    d.put("Score!A2:D3", f"=Study!I{before}")
    d.put("Score!E2:E3", "=MIN(Study!$D$2-C2,C2-Study!$B$2)/(3*D2)")
    d.put("Score!A6:G6", ["New part", "Bore", "fA", "fB", "P(A)", "Made on", "In spec"])
    d.put("Score!A7:A14", [f"N-{i}" for i in range(1, 9)])
    d.put("Score!B7:B14", [24.979, 25.003, 25.027, 24.996, 25.009, 24.988, 25.052, 25.001])
    for f, row in (("C", 2), ("D", 3)):
        share = "" if slip == "filled" else f"$B${row}*"
        d.put(f"Score!{f}7:{f}14", f"={share}NORMDIST(B7,$C${row},$D${row},0)")
    d.put("Score!E7:E14", "=C7/(C7+D7)")
    d.put("Score!F7:F14", '=IF(E7>0.5,"A","B")')
    d.put("Score!G7:G14", '=IF(AND(B7>=Study!$B$2,B7<=Study!$D$2),"OK","REJECT")')
    d.results = d.keys(f"J{before}:L{before + 1}")
    return d


@layout(
    one="the objective's sum misses the last five claims",
    filled="the large-loss density divides by the mid-size sigma",
)
def actuary(slip):
    """Three normals on log claims, written out with EXP; Solver minimises the negative sum."""
    d = Draft(70, 3, sheet="Severity")
    claims = np.exp(sample(1401, 5, (34, 6.6, 0.45), (24, 8.6, 0.5), (12, 11, 0.75))).round()
    x = np.log(claims)[:, None]
    w, mu, sd = np.full(3, 1 / 3), np.array([6.5, 8.5, 11]), np.full(3, 0.6)
    for _ in range(500):
        r = w / sd * np.exp(-0.5 * ((x - mu) / sd) ** 2)
        r /= r.sum(1, keepdims=True)
        w, mu = r.mean(0), (r * x).sum(0) / r.sum(0)
        sd = np.sqrt((r * (x - mu) ** 2).sum(0) / r.sum(0))
    d.put("A1", "Motor property damage: severity curve by maximum likelihood")
    d.put("A2", "Solver: minimise J4 by changing D5:E5 and D6:F7 (GRG Nonlinear)")
    d.put("D4:F4", ["Attritional", "Mid-size", "Large"])
    d.put("C5:C8", ["Weight", "mu", "sigma", "Mean claim"])
    d.put("D5:E5", w[:2].round(8), start=True)
    d.put("F5", "=1-D5-E5")
    d.put("D6:F7", np.r_[mu, sd].round(8), start=True)
    d.put("D8:F8", "=EXP(D6+D7^2/2)")
    d.put("A11:H11", ["Claim", "Incurred", "ln(x)", "f1", "f2", "f3", "Mixture", "ln f"])
    d.put("A12:A81", [f"CL{24000 + 13 * i}" for i in range(70)])
    d.put("B12:B81", claims)
    d.put("C12:C81", "=LN(B12)")
    d.put("D12:F81", "=EXP(-0.5*(($C12-D$6)/D$7)^2)/(D$7*SQRT(2*PI()))")
    if slip == "filled":
        d.put("F12:F81", "=EXP(-0.5*(($C12-F$6)/F$7)^2)/(E$7*SQRT(2*PI()))")
    d.put("G12:G81", "=SUMPRODUCT($D$5:$F$5,D12:F12)")
    d.put("H12:H81", "=LN(G12)")
    report = {
        "Negative log-likelihood": f"=-SUM(H12:H{76 if slip == 'one' else 81})",
        "Parameters": 8,
        "AIC": "=2*J5+2*J4",
        "Fitted mean": "=SUMPRODUCT(D5:F5,D8:F8)",
        "Actual mean": "=AVERAGE(B12:B81)",
        "Retention": 50000,
        "P(above retention)": "=SUMPRODUCT(D5:F5,1-NORMSDIST((LN(J9)-D6:F6)/D7:F7))",
    }
    pairs(d, "Severity", 8, 4, report)
    d.names["Severity!solver_opt"] = "Severity!$J$4"
    d.names["Severity!solver_adj"] = "Severity!$D$5:$E$5,Severity!$D$6:$F$7"
    d.names["Severity!solver_typ"] = "2"
    d.results = d.keys("J4")
    return d


@layout(
    one="one segment's average spend in round 3 is weighted by the previous round's column",
    filled="round 4's Premium score column still looks its spread up in round 2's table",
)
def marketing_analyst(slip):
    """A customer Table that gains columns each round, and a segment Table a round for XLOOKUP."""
    d = Draft(48, 3, sheet="Segments")
    segments = ["Budget", "Core", "Premium"]
    columns = {
        "Customer": [f"C{10230 + 7 * i}" for i in range(48)],
        "Channel": [("Email", "Search", "Social", "Direct")[i * i % 7 % 4] for i in range(48)],
        "Spend": sample(1501, 2, (20, 34, 8), (18, 68, 12), (10, 125, 22)),
    }

    def here(first, last=None):
        span = f"[{first}]:[{last}]" if last else f"[{first}]"
        return f"Customers[[#This Row],{span}]"

    def look(segment, step, what):
        return f'_xlfn.XLOOKUP("{segment}",Seg_{step}[Segment],Seg_{step}[{what}])'

    def scores(step, label):
        for s in segments:
            stale = slip == "filled" and (label, s) == (4, "Premium")
            curve = f"{look(s, step, 'Average')},{look(s, step - stale, 'Spread')},FALSE"
            columns[f"{s} score {label}"] = (
                f"={look(s, step, 'Share')}*{NORM}({here('Spend')},{curve})"
            )
        return here(f"Budget score {label}", f"Premium score {label}")

    d.put("A1", "Basket value segments")
    blank = {"Segment": segments, "Share": None, "Average": None, "Spread": None}
    d.put("A3", "Starting guess")
    add_table(d, "Segments", "Seg_0", 4, 3, blank)
    d.put("B5:D7", [0.4, 30, 15, 0.4, 70, 15, 0.2, 110, 15], start=True)
    for step in range(1, 5):
        span, top = scores(step - 1, step), 4 + 6 * step
        d.put(f"A{top - 1}", f"Round {step}")
        add_table(d, "Segments", f"Seg_{step}", top, 3, blank)
        for row, s in enumerate(segments, top + 1):
            columns[f"{s} prob {step}"] = f"={here(f'{s} score {step}')}/SUM({span})"
            r, mean = f"Customers[{s} prob {step}]", f"Seg_{step}[[#This Row],[Average]]"
            by = "Customers[Core prob 2]" if (slip, step, s) == ("one", 3, "Core") else r
            d.put(f"B{row}", f"=SUM({r})/ROWS(Customers[Spend])")
            d.put(f"C{row}", f"=SUMPRODUCT({by},Customers[Spend])/SUM({r})")
            d.put(f"D{row}", f"=SQRT(SUMPRODUCT({r},(Customers[Spend]-{mean})^2)/SUM({r}))")
    span = scores(4, "final")
    columns["Segment"] = f"=INDEX(Seg_4[Segment],MATCH(MAX({span}),{span},0))"
    add_table(d, "Orders", "Customers", 1, 48, columns)
    d.put("G4:J4", ["Segment", "Customers", "Revenue", "Fitted average"])
    d.put("G5:G7", segments)
    d.put("H5:H7", "=COUNTIFS(Customers[Segment],G5)")
    d.put("I5:I7", "=SUMIFS(Customers[Spend],Customers[Segment],G5)")
    d.put("J5:J7", "=_xlfn.XLOOKUP(G5,Seg_4[Segment],Seg_4[Average])")
    d.results = d.keys("B29:D31")
    return d


@layout(
    one="one proportion is divided by the number of size classes, not of grains",
    filled="the sorting leaves out the counts in its sum of squares",
)
def geologist(slip):
    """Grain counts in half-phi classes, ten iterations across, and the estimates beneath each."""
    counts = [1, 3, 8, 12, 10, 6, 4, 6, 10, 9, 6, 2, 1]
    d = Draft(sum(counts), 2, sheet="Grain size")
    d.put("A1", "Thin section BH3-14: point count of a bimodal sandstone")
    d.put("A4:F4", ["From (phi)", "To (phi)", "Mid (phi)", "Mid (mm)", "Grains", "Cum. %"])
    d.put("A5:A17", np.arange(-1.5, 5, 0.5))
    d.put("B5:B17", "=A5+0.5")
    d.put("C5:C17", "=(A5+B5)/2")
    d.put("D5:D17", "=2^(-C5)")
    d.put("E5:E17", counts)
    d.put("F5:F17", "=100*SUM(E$5:E5)/E$18")
    d.put("D18", "Total")
    d.put("E18", "=SUM(E5:E17)")
    d.put("E19:F19", ["Coarse", "Fine"])
    d.put("D20:D22", ["Proportion", "Mean (phi)", "Sorting"])
    d.put("E20:F22", [0.5, 0.5, 0, 3.5, 1, 1], start=True)
    a, b, x, f = "E", "F", "$C$5:$C$17", "$E$5:$E$17"
    for step in range(10):
        total, p, q = (col(7 + 4 * step + i) for i in range(3))
        coarse, fine = (f"{c}$20*NORMDIST($C5,{c}$21,{c}$22,FALSE)" for c in (a, b))
        d.put(f"{total}3", f"Iteration {step + 1}")
        d.put(f"{total}4:{q}4", ["Density", "Coarse", "Fine"])
        d.put(f"{total}5:{total}17", f"={coarse}+{fine}")
        d.put(f"{p}5:{q}17", f"={coarse}/${total}5")
        d.put(f"{total}18", "Grains")
        r, weights = f"{p}5:{p}17", "" if slip == "filled" else f"{f},"
        d.put(f"{p}18:{q}18", f"=SUMPRODUCT({f},{r})")
        d.put(f"{p}20:{q}20", f"={p}18/$E$18")
        d.put(f"{p}21:{q}21", f"=SUMPRODUCT({f},{r},{x})/{p}18")
        d.put(f"{p}22:{q}22", f"=SQRT(SUMPRODUCT({weights}{r},({x}-{p}21)^2)/{p}18)")
        if slip == "one" and step == 7:
            d.put(f"{q}20", f"={q}18/COUNT({f})")
        a, b = p, q
    d.put("A25:C25", ["Result", "Coarse mode", "Fine mode"])
    d.put("A26:A30", ["Proportion", "Mean (phi)", "Sorting", "Mean (mm)", "Sorting class"])
    d.put("B26:C28", f"={a}20")
    d.put("B29:C29", "=2^(-B27)")
    d.put(
        "B30:C30", '=IF(B28<0.5,"well",IF(B28<0.71,"moderately well",IF(B28<1,"moderate","poor")))'
    )
    d.results = d.keys(f"{a}20:{b}22")
    return d


@layout(
    one="round 5 brings one mean forward from round 3",
    filled="every tab's squared differences are from the opening means",
)
def accountant(slip):
    """A tab a round with figures brought and carried forward, totals, and checks that tie out."""
    d = Draft(36, 2, sheet="Ledger")
    d.put("A1", "Debtor days on settled invoices, Q3")
    d.put("A3:C3", ["Invoice", "Amount", "Days to pay"])
    d.put("A4:A39", [f"INV-{5120 + i}" for i in range(36)])
    d.put("B4:B39", sample(1701, 2, (36, 2400, 650)))
    d.put("C4:C39", sample(1702, 0, (23, 31, 6), (13, 58, 12)))
    d.put("A40", "Total")
    d.put("B40:C40", "=SUM(B4:B39)")
    items, groups = ["Proportion", "Average days", "Std deviation"], ["Prompt", "Slow"]
    headers = ["Invoice", "Days", "Prompt", "Slow", "Total", "% prompt", "% slow"]
    headers += ["Days: prompt", "Days: slow", "Sq diff: prompt", "Sq diff: slow"]
    for step in range(1, 7):
        s = f"Round {step}!"
        d.put(s + "A1", f"Allocation of invoices, round {step}")
        for c, title in ((0, "Brought forward"), (4, "Carried forward"), (8, "Movement")):
            d.put(f"{s}{col(c)}3:{col(c + 2)}3", [title, *groups])
            d.put(f"{s}{col(c)}4:{col(c)}6", items)
        if step == 1:
            d.put(s + "B4:C6", [0.5, 0.5, 25, 65, 10, 10], start=True)
        else:
            d.put(s + "B4:C6", f"='Round {step - 1}'!F4")
        d.put(s + "A9:K9", headers)
        d.put(s + "A10:A45", "=Ledger!A4")
        d.put(s + "B10:B45", "=Ledger!C4")
        d.put(s + "C10:D45", f"=+B$4*{NORM}($B10,B$5,B$6,FALSE)")
        d.put(s + "E10:E45", "=SUM(C10:D10)")
        d.put(s + "F10:G45", "=C10/$E10")
        d.put(s + "H10:I45", "=$B10*F10")
        d.put(s + "J10:K45", f"=F10*($B10-{'B' if slip == 'filled' else 'F'}$5)^2")
        d.put(s + "A46", "Total")
        d.put(s + "B46", "=SUM(B10:B45)")
        d.put(s + "F46:K46", "=SUM(F10:F45)")
        d.put(s + "F4:G4", "=F46/SUM($F46:$G46)")
        d.put(s + "F5:G5", "=H46/F46")
        d.put(s + "F6:G6", "=(J46/F46)^0.5")
        d.put(s + "J4:K6", "=F4-B4")
        d.put(s + "A48", "Days allocated agree to ledger")
        d.put(s + "B48", '=IF(ROUND(H46+I46-Ledger!C40,2)=0,"OK","CHECK")')
    if slip == "one":
        d.put("Round 5!C5", "='Round 3'!G5")
    d.put("Summary!A1:C1", ["Payer profile", *groups])
    d.put("Summary!A2:A5", [*items, "Value of invoices"])
    d.put("Summary!B2:C4", "='Round 6'!F4")
    d.put("Summary!B5:C5", "=ROUND(SUMPRODUCT(Ledger!$B$4:$B$39,'Round 6'!F10:F45),2)")
    d.results = d.keys("Round 6!F4:G6")
    return d


@layout(
    one="one row's responsibility takes the normaliser from the row above",
    filled="every variance subtracts the mean from the second moment without squaring it",
)
def data_engineer(slip):
    """Text such as ' 41.3 ms' is parsed; the E-step is in logs, with a parameter row a step."""
    d = Draft(50, 2, sheet="params")
    latency = sample(1801, 1, (32, 42, 8), (18, 88, 19))
    forms = ["{} ms", " {} ms", "{}ms ", "{}"]
    d.put("raw!A1:C1", ["request_id", "status", "latency"])
    d.put("raw!A2:A51", [f"req-{0x9A10 + 37 * i:x}" for i in range(50)])
    d.put("raw!B2:B51", ["304" if i % 9 == 4 else "200" for i in range(50)])
    d.put("raw!C2:C51", [forms[i * i % 11 % 4].format(v) for i, v in enumerate(latency)])
    d.put("clean!A1:E1", ["request_id", "latency_ms", "is_valid", "p_miss", "label"])
    d.put("clean!A2:A51", "=raw!A2")
    d.put("clean!B2:B51", '=VALUE(TRIM(SUBSTITUTE(raw!C2,"ms","")))')
    d.put("clean!C2:C51", "=ISNUMBER(B2)")
    d.put("A1:H1", ["iter", "w_0", "w_1", "mu_0", "mu_1", "var_0", "var_1", "loglik"])
    d.put("A2:A9", list(range(8)))
    d.put("B2:C2", [0.5, 0.5], start=True)
    d.put("D2", "=QUARTILE(clean!B2:B51,1)", start=True)
    d.put("E2", "=QUARTILE(clean!B2:B51,3)", start=True)
    d.put("F2:G2", "=VARP(clean!$B2:$B51)", start=True)
    d.put("estep!A1", "x")
    d.put("estep!A2:A51", "=clean!B2")
    x = "estep!$A$2:$A$51"
    for step in range(8):
        a, b, lse, p, q = (col(1 + 5 * step + i) for i in range(5))
        old, new = step + 2, step + 3
        names = ("logp0", "logp1", "lse", "r0", "r1")
        d.put(f"estep!{a}1:{q}1", [f"{name}_{step}" for name in names])
        w, mu, var = (f"params!{c}${old}" for c in "BDF")
        d.put(f"estep!{a}2:{b}51", f"=LN({w})-0.5*LN(2*PI()*{var})-($A2-{mu})^2/(2*{var})")
        most = f"MAX({a}2:{b}2)"
        d.put(f"estep!{lse}2:{lse}51", f"={most}+LN(EXP({a}2-{most})+EXP({b}2-{most}))")
        d.put(f"estep!{p}2:{q}51", f"=EXP({a}2-${lse}2)")
        d.put(f"H{old}", f"=SUM(estep!{lse}2:{lse}51)")
        if slip == "one" and step == 5:
            d.put(f"estep!{p}31", f"=EXP({a}31-${lse}30)")
        if step < 7:
            r, power = f"estep!{p}$2:{p}$51", "" if slip == "filled" else "^2"
            d.put(f"B{new}:C{new}", f"=SUM({r})/$K$1")
            d.put(f"D{new}:E{new}", f"=SUMPRODUCT({r},{x})/SUM({r})")
            d.put(f"F{new}:G{new}", f"=SUMPRODUCT({r},{x},{x})/SUM({r})-D{new}{power}")
    d.put("clean!D2:D51", f"=estep!{q}2")
    d.put("clean!E2:E51", '=IF(D2>0.5,"cache_miss","cache_hit")')
    checks = {
        "n_rows": "=COUNT(clean!B2:B51)",
        "n_unparsed": "=COUNTA(raw!C2:C51)-K1",
        "converged": "=ABS(H9-H8)<0.01",
        "miss_rate": '=COUNTIF(clean!E2:E51,"cache_miss")/K1',
    }
    pairs(d, "params", 9, 1, checks)
    d.results = d.keys("B9:G9")
    return d


@layout(
    one="the dashboard's BIC counts nine parameters, not eight",
    filled="the dashboard's OFFSET for the spreads lands one iteration early",
)
def consultant(slip):
    """Twelve copies of one engine block; a dashboard picks an iteration with OFFSET."""
    d = Draft(42, 3, sheet="Dashboard")
    tiers = ["Laggards", "Mainstream", "Leaders"]
    d.put("Inputs!A1", "Store benchmarking: inputs")
    d.put("Inputs!A4:B4", ["Store", "EBITDA margin (%)"])
    d.put("Inputs!A5:A46", [f"Store {i}" for i in range(101, 143)])
    d.put("Inputs!B5:B46", sample(1901, 1, (11, 3.5, 1.8), (21, 10, 2), (10, 17.5, 2.2)))
    d.put("Inputs!D4:G4", ["Assumptions", *tiers])
    d.put("Inputs!D5:D7", ["Share", "Margin", "Spread"])
    d.put("Inputs!E5:G7", [0.3, 0.4, 0.3, 2, 9, 15, 3, 3, 3], start=True)
    d.names.update(Margins="OFFSET(Inputs!$B$5,0,0,COUNT(Inputs!$B$5:$B$200),1)")
    d.names.update(Selected="Dashboard!$C$3")
    d.put("Engine!A1:A6", ["Iteration", "Tier", "Share", "Margin", "Spread", "Log-likelihood"])
    d.put("Engine!A8", "Margin")
    d.put("Engine!A9:A50", "=Inputs!B5")
    d.put("Engine!B3:D5", "=Inputs!E5")
    for step in range(12):
        a, _, c, total, p, _, q = (col(1 + 8 * step + i) for i in range(7))
        d.put(f"Engine!{a}1", step)
        d.put(f"Engine!{a}2:{c}2", tiers)
        if step:
            r = f"{col(8 * step - 3)}$9:{col(8 * step - 3)}$50"
            d.put(f"Engine!{a}3:{c}3", f"=SUM({r})/COUNT(Margins)")
            d.put(f"Engine!{a}4:{c}4", f"=SUMPRODUCT({r},Margins)/SUM({r})")
            d.put(f"Engine!{a}5:{c}5", f"=SQRT(SUMPRODUCT({r},(Margins-{a}4)^2)/SUM({r}))")
        d.put(f"Engine!{a}8:{q}8", [*tiers, "Total", *(f"% {tier}" for tier in tiers)])
        d.put(f"Engine!{a}9:{c}50", f"={a}$3*{NORM}($A9,{a}$4,{a}$5,FALSE)")
        d.put(f"Engine!{total}9:{total}50", f"=SUM({a}9:{c}9)")
        d.put(f"Engine!{p}9:{q}50", f"=IFERROR({a}9/${total}9,0)")
        d.put(f"Engine!{a}6", f"=SUMPRODUCT(LN({total}9:{total}50))")
    d.put("B1", "The estate falls into three performance tiers")
    d.put("B3:C3", ["Iteration shown (0-11)", 11])
    d.put("C5:E5", tiers)
    d.put("B6:B9", ["Share of stores", "Typical margin (%)", "Spread (pp)", "Gap to leaders (pp)"])
    d.put("C6:E8", "=OFFSET(Engine!B3,0,8*Selected)")
    if slip == "filled":
        d.put("C8:E8", "=OFFSET(Engine!B5,0,8*(Selected-1))")
    d.put("C9:E9", "=$E7-C7")
    report = {
        "Log-likelihood": "=OFFSET(Engine!B6,0,8*Selected)",
        "BIC": f"=-2*C11+{9 if slip == 'one' else 8}*LN(COUNT(Margins))",
        "Headline": '=TEXT(C6,"0%")&" of stores trail the leaders by "&TEXT(C9,"0.0")&" pp"',
    }
    pairs(d, "Dashboard", 1, 11, report)
    d.put("G5:H5", ["Iteration", "Log-likelihood"])
    d.put("G6:G17", list(range(12)))
    d.put("H6:H17", "=OFFSET(Engine!$B$6,0,8*G6)")
    d.put("J5:M5", ["Margin", *tiers])
    d.put("J6:J18", list(range(0, 26, 2)))
    d.put("K6:M18", f"=C$6*{NORM}($J6,C$7,C$8,FALSE)")
    d.results = d.keys(f"Engine!{a}3:{c}5")
    return d


@layout(
    one="the final probabilities are given the starting parameters",
    filled="every step is given the data without their last value",
)
def lambda_enthusiast(slip):
    """Named LAMBDAs do the E-step and M-step; each iteration is one 3 by 3 spill."""
    d = Draft(45, 3, sheet="GMM")

    def spelled(text):
        """`@f` is a function that Excel stores with a prefix, and `~a` a LAMBDA or LET name."""
        return text.replace("@", "_xlfn.").replace("~", "_xlpm.")

    functions = {
        "JOINT": "@LAMBDA(~x,~theta,@LET(~w,@CHOOSEROWS(~theta,1),~mu,@CHOOSEROWS(~theta,2),"
        "~sd,@CHOOSEROWS(~theta,3),~w*EXP(-0.5*((~x-~mu)/~sd)^2)/(~sd*SQRT(2*PI()))))",
        "ROWSUMS": "@LAMBDA(~m,@BYROW(~m,@LAMBDA(~v,SUM(~v))))",
        "COLSUMS": "@LAMBDA(~m,@BYCOL(~m,@LAMBDA(~v,SUM(~v))))",
        "ESTEP": "@LAMBDA(~x,~theta,@LET(~j,JOINT(~x,~theta),~j/ROWSUMS(~j)))",
        "MSTEP": "@LAMBDA(~x,~g,@LET(~nk,COLSUMS(~g),~mu,COLSUMS(~g*~x)/~nk,"
        "@VSTACK(~nk/ROWS(~x),~mu,SQRT(COLSUMS(~g*(~x-~mu)^2)/~nk))))",
        "EMSTEP": "@LAMBDA(~x,~theta,MSTEP(~x,ESTEP(~x,~theta)))",
        "LOGLIK": "@LAMBDA(~x,~theta,SUM(LN(ROWSUMS(JOINT(~x,~theta)))))",
    }
    d.names.update({name: spelled(text) for name, text in functions.items()})
    d.names["Minutes"] = "GMM!$A$4:$A$48"
    d.put("A1", "Support call lengths: a Gaussian mixture with no helper columns")
    d.put("A3", "Minutes")
    d.put("A4:A48", sample(2001, 1, (19, 4, 1.1), (16, 9.5, 1.9), (10, 18, 3)))
    d.put("C3:H3", ["Step", "Parameter", "Quick", "Standard", "Complex", "Log-likelihood"])
    d.put("E4:G6", [0.34, 0.33, 0.33, 3, 10, 15, 3, 3, 3], start=True)
    theta, x = "E4:G6", "$A$4:$A$47" if slip == "filled" else "Minutes"
    for step in range(11):
        top = 4 + 4 * step
        d.put(f"C{top}", step)
        d.put(f"D{top}:D{top + 2}", ["weight", "mean", "sd"])
        if step:
            d.put(f"E{top}:G{top + 2}", f"{{=EMSTEP({x},{theta})}}")
            theta = f"_xlfn.ANCHORARRAY(E{top})"
        d.put(f"H{top}", f"{{=LOGLIK(Minutes,{theta})}}")
    d.put("J3:M3", ["P(quick)", "P(standard)", "P(complex)", "Cluster"])
    d.put("J4:L48", f"{{=ESTEP(Minutes,{'E4:G6' if slip == 'one' else theta})}}")
    d.put("M4:M48", spelled("{=@BYROW(@ANCHORARRAY(J4),@LAMBDA(~p,@XMATCH(MAX(~p),~p)))}"))
    d.put("O3:P3", ["Cluster", "Calls"])
    d.put("O4:O6", spelled("{=@SEQUENCE(3)}"))
    d.put("P4:P6", spelled("=COUNTIF(@ANCHORARRAY($M$4),O4)"))
    pairs(d, "GMM", 14, 8, {"BIC": "=8*LN(ROWS(Minutes))-2*H44"})
    d.results = d.keys("E44:G46")
    return d
