"""Mixture fits as ten people at a factory lay them out."""

import numpy as np

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable


def sample(seed, digits, *groups):
    """Shuffled values from groups of (count, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, count) for count, mean, sd in groups])
    return rng.permutation(values).round(digits)


def letters(first, count):
    """The names of `count` columns, from the one with index `first`."""
    return [
        (chr(64 + i // 26) if i > 25 else "") + chr(65 + i % 26)
        for i in range(first, first + count)
    ]


def across(d, address, *contents):
    """Type a row of labels, values or formulas, starting at one cell."""
    sheet, row, column = d.keys(address)[0]
    for name, content in zip(letters(column, len(contents)), contents, strict=True):
        d.put(f"{sheet}!{name}{row + 1}", content)


def weighted_densities(x, weight, mean, sd):
    return weight * np.exp(-0.5 * ((x[:, None] - mean) / sd) ** 2) / (sd * np.sqrt(2 * np.pi))


def converge(x, weight, mean, sd):
    weight, mean, sd = np.array([weight, mean, sd], float)
    for _ in range(500):
        share = weighted_densities(x, weight, mean, sd)
        share /= share.sum(1, keepdims=True)
        size = share.sum(0)
        weight, mean = size / len(x), x @ share / size
        sd = np.sqrt((share * (x[:, None] - mean) ** 2).sum(0) / size)
    return weight, mean, sd


@layout(
    one="the objective's sum leaves out the last subgroup of five",
    filled="the second nozzle's density uses the first nozzle's sigma",
)
def six_sigma_black_belt(slip):
    """Solver on named cells, with subgroups of five and a capability study for each nozzle."""
    x = sample(101, 1, (34, 502.0, 1.1), (26, 506.5, 1.6))
    weight, mean, sd = converge(x, [0.5, 0.5], [501, 507], [2, 2])
    d = Draft(60, 2, sheet="Analyze")
    d.put("A1", "DMAIC Analyze: line 4 fill weight, nozzles not traced at the checkweigher")
    across(d, "A3", "Subgroup", "Bottle", "Net wt (g)", "Nozzle A", "Nozzle B", "ln L", "Source")
    d.put("A4:A63", np.repeat(np.arange(1, 13), 5))
    d.put("B4:B63", np.tile(np.arange(1, 6), 12))
    d.put("C4:C63", x)
    d.put("I3:I8", ["Solver variables (GRG)", "Share A", "Mu A", "Sigma A", "Mu B", "Sigma B"])
    d.put("J4:J8", [weight[0], mean[0], sd[0], mean[1], sd[1]], start=True)
    rows = {"Share_A": 4, "Mu_A": 5, "Sigma_A": 6, "Mu_B": 7, "Sigma_B": 8, "LSL": 12, "USL": 13}
    d.names = {name: f"Analyze!$J${row}" for name, row in rows.items()}
    sigma = "Sigma_A" if slip == "filled" else "Sigma_B"
    d.put("D4:D63", "=Share_A*_xlfn.NORM.DIST(C4,Mu_A,Sigma_A,FALSE)")
    d.put("E4:E63", f"=(1-Share_A)*_xlfn.NORM.DIST(C4,Mu_B,{sigma},FALSE)")
    d.put("F4:F63", "=LN(D4+E4)")
    d.put("G4:G63", '=IF(D4>=E4,"A","B")')
    across(d, "I10", "Objective (max)", f"=SUM(F4:F{58 if slip == 'one' else 63})")
    across(d, "I12", "LSL", 498)
    across(d, "I13", "USL", 510)
    d.put("I15:I19", ["Capability", "Cp", "Cpk", "Expected PPM", "Sigma level"])
    for c, z in ("JA", "KB"):
        below, above = (f"_xlfn.NORM.DIST({at},Mu_{z},Sigma_{z},TRUE)" for at in ("LSL", "USL"))
        d.put(f"{c}15", f"Nozzle {z}")
        d.put(f"{c}16", f"=(USL-LSL)/(6*Sigma_{z})")
        d.put(f"{c}17", f"=MIN(USL-Mu_{z},Mu_{z}-LSL)/(3*Sigma_{z})")
        d.put(f"{c}18", f"=10^6*({below}+1-{above})")
    d.put("J19:K19", "=_xlfn.NORM.S.INV(1-J18/10^6)+1.5")
    across(d, "I21", "Line PPM", "=Share_A*J18+(1-Share_A)*K18")
    d.put("I22", "Ppk, both nozzles pooled")
    d.put("J22", "=MIN(USL-AVERAGE(C4:C63),AVERAGE(C4:C63)-LSL)/(3*_xlfn.STDEV.S(C4:C63))")
    d.results = d.keys("J10")
    return d


@layout(
    one="one variance in the third try is taken about the old mean",
    filled="the square root covers 2 pi but not the variance",
)
def apprentice(slip):
    """The density typed out in variances, a column for each small step, four tries side by side."""
    d = Draft(16, 2)
    d.put("A1", "pin lengths from the 2 lathes")
    d.put("A2", "normal formula is from wikipedia")
    d.put("A9", "length mm")
    d.put("A10:A25", sample(102, 2, (9, 39.6, 0.22), (7, 40.5, 0.35)))
    d.put("A27", "total")
    d.put("B5:B7", ["mu", "sigma squared", "pi (mixing one)"])
    d.put("C5:D7", [39.5, 40.5, 0.25, 0.25, 0.5, 0.5], start=True)
    for step in range(4):
        f, g, p, q, px, qx, pv, qv, _, label, new, other = letters(2 + 10 * step, 12)
        d.put(f"{f}3", f"try {step + 1}")
        across(d, f"{f}4", "lathe 1", "lathe 2")
        across(d, f"{f}9", "f1", "f2", "p1", "p2", "p1*x", "p2*x", "p1*diff^2", "p2*diff^2")
        root = f"SQRT(2*PI())*{f}$6" if slip == "filled" else f"SQRT(2*PI()*{f}$6)"
        d.put(f"{f}10:{g}25", f"=(1/({root}))*EXP(-(($A10-{f}$5)^2)/(2*{f}$6))")
        d.put(f"{p}10:{q}25", f"=({f}10*{f}$7)/((${f}10*${f}$7)+(${g}10*${g}$7))")
        d.put(f"{px}10:{qx}25", f"={p}10*$A10")
        d.put(f"{pv}10:{qv}25", f"={p}10*($A10-{new}$5)^2")
        d.put(f"{p}27:{qv}27", f"=SUM({p}10:{p}25)")
        d.put(f"{label}5:{label}7", ["mu", "sigma squared", "pi (mixing one)"])
        d.put(f"{new}5:{other}5", f"={px}27/{p}27")
        d.put(f"{new}6:{other}6", f"={pv}27/{p}27")
        d.put(f"{new}7:{other}7", f"={p}27/16")
        if slip == "one" and step == 2:
            d.put(f"{other}6", f"=SUMPRODUCT({q}10:{q}25,(A10:A25-{g}5)^2)/{q}27")
    d.put(f"{new}3", "ANSWER")
    across(d, f"{new}4", "lathe 1", "lathe 2")
    across(d, f"{label}8", "sigma", f"={new}6^0.5", f"={other}6^0.5")
    d.results = d.keys(f"{new}5:{other}7")
    return d


@layout(
    one="the dashboard takes the middle band's mean from the round before the last",
    filled="the spreads take the root of each squared gap, not of their average",
)
def hr_analyst(slip):
    """A staff table, six rounds across a model tab, and a dashboard of the three bands."""
    d = Draft(45, 3, sheet="Model")
    d.put("Dashboard!B2", "Pay band review: site staff")
    columns = ("Employee ID", "Department", "Salary", "Band", "Compa-ratio")
    d.tables["Staff"] = [SheetTable("Staff", Area.parse("A2:E46"), columns)]
    across(d, "Staff!A1", *columns)
    d.put("Staff!A2:A46", [f"E{1040 + 7 * i}" for i in range(45)])
    d.put("Staff!B2:B46", ["Production", "Quality", "Stores", "Engineering", "Finance"] * 9)
    d.put("Staff!C2:C46", sample(103, -2, (22, 29000, 2800), (15, 42000, 4300), (8, 63000, 6500)))
    d.put("A1", "Band model (do not edit)")
    d.put("A4:A7", ["Midpoint", "Spread", "Share of staff", "Implied headcount"])
    d.put("A9", "Salary")
    d.put("A10:A54", "=Staff!C2")
    for c, quantile in zip("BCD", (0.2, 0.6, 0.9), strict=True):
        d.put(f"{c}4", f"=_xlfn.PERCENTILE.INC(Staff[Salary],{quantile})", start=True)
    d.put("B5:D5", "=_xlfn.STDEV.P($A$10:$A$54)/3", start=True)
    d.put("B6:D6", "=1/3", start=True)
    for step in range(7):
        a, b, c, p, _, r, _, e, _, g = letters(1 + 7 * step, 10)
        d.put(f"{a}2", f"Round {step}" if step < 6 else "Final")
        across(d, f"{a}3", "Band 1", "Band 2", "Band 3")
        across(d, f"{a}9", "Fit 1", "Fit 2", "Fit 3", "Prob 1", "Prob 2", "Prob 3")
        d.put(f"{a}10:{c}54", f"={a}$6*_xlfn.NORM.DIST($A10,{a}$4,{a}$5,FALSE)")
        d.put(f"{p}10:{r}54", f"={a}10/SUM(${a}10:${c}10)")
        if step < 6:
            share = f"{p}10:{p}54"
            d.put(f"{e}7:{g}7", f"=SUM({share})")
            d.put(f"{e}4:{g}4", f"=SUMPRODUCT({share},$A$10:$A$54)/{e}7")
            d.put(f"{e}5:{g}5", f"=SQRT(SUMPRODUCT({share},($A$10:$A$54-{e}4)^2)/{e}7)")
            if slip == "filled":
                d.put(f"{e}5:{g}5", f"=SUMPRODUCT({share},SQRT(($A$10:$A$54-{e}4)^2))/{e}7")
            d.put(f"{e}6:{g}6", f"={e}7/ROWS(Staff[Salary])")
    d.put("Staff!D2:D46", f"=MATCH(MAX(Model!{p}10:{r}10),Model!{p}10:{r}10,0)")
    midpoint = "INDEX(Dashboard!$C$8:$C$10,Staff[[#This Row],[Band]])"
    d.put("Staff!E2:E46", f"=Staff[[#This Row],[Salary]]/{midpoint}")
    across(d, "Dashboard!B4", "Headcount", "Median salary", "Payroll")
    across(d, "Dashboard!B5", *(f"={f}(Staff[Salary])" for f in ("COUNT", "MEDIAN", "SUM")))
    across(d, "Dashboard!B7", "Band", "Midpoint", "Spread", "Share", "Staff", "Min", "Max", "Mix")
    for band, column in enumerate((a, b, c), 1):
        across(d, f"Dashboard!B{7 + band}", band, *(f"=Model!{column}{row}" for row in (4, 5, 6)))
    if slip == "one":
        d.put("Dashboard!C9", "=Model!AL4")
    d.put("Dashboard!F8:F10", "=COUNTIF(Staff[Band],B8)")
    d.put("Dashboard!G8:G10", "=ROUND(C8-1.28*D8,-2)")
    d.put("Dashboard!H8:H10", "=ROUND(C8+1.28*D8,-2)")
    d.put("Dashboard!I8:I10", '=REPT("|",ROUND(E8*50,0))')
    across(d, "Dashboard!B12", "Below 90% of midpoint", '=COUNTIF(Staff[Compa-ratio],"<0.9")')
    d.results = d.keys("Dashboard!C8:E10")
    return d


@layout(
    one="the major repairs' mean is divided by the quick repairs' count",
    filled="both standard deviations divide by the count less one",
)
def maintenance_planner(slip):
    """One circular block on the logs of repair times, which a switch sends back to the guesses."""
    hours = np.exp(sample(104, 6, (19, 0.1, 0.35), (13, 1.7, 0.4))).round(2)
    d = Draft(32, 2, sheet="MTTR", iterates=True)
    d.put("A1", "Repair times, packing hall (needs iterative calculation switched on)")
    across(d, "A2", "Reset (1 = reset, 0 = run)", 0)
    for column, title in (("B", "Guess"), ("D", "In use"), ("F", "Next")):
        d.put(f"{column}4", title)
    across(d, "B5", *["Quick", "Major"] * 3)
    d.put("A6:A9", ["Share", "Mean of ln(h)", "SD of ln(h)", "Jobs"])
    guess = np.array([[0.5, 0.5], [0.0, 1.5], [0.5, 0.5]])
    d.put("B6:C8", guess.ravel(), start=True)
    d.put("D6:E8", "=IF($B$2=1,B6,F6)")
    across(d, "A12", "Work order", "Hours", "ln(h)", "Quick", "Major", "P(quick)", "P(major)")
    d.put("A13:A44", [f"WO-{58210 + 13 * i}" for i in range(32)])
    d.put("B13:B44", hours)
    d.put("C13:C44", "=LN(B13)")
    d.put("D13:E44", "=D$6*NORMDIST($C13,D$7,D$8,FALSE)")
    d.put("F13:G44", "=D13/($D13+$E13)")
    d.put("F9:G9", "=SUM(F13:F44)")
    d.put("F6:G6", "=F9/COUNT($C$13:$C$44)")
    d.put("F7:G7", "=SUMPRODUCT(F13:F44,$C$13:$C$44)/F9")
    count = "(F9-1)" if slip == "filled" else "F9"
    d.put("F8:G8", f"=SQRT(SUMPRODUCT(F13:F44,($C$13:$C$44-F7)^2)/{count})")
    if slip == "one":
        d.put("G7", "=SUMPRODUCT(G13:G44,$C$13:$C$44)/F9")
    d.put("I5:I8", ["For the plan", "MTTR (h)", "Slot for 90% (h)", "Hours per 100 jobs"])
    across(d, "J5", "Quick", "Major")
    d.put("J6:K6", "=EXP(D7+D8^2/2)")
    d.put("J7:K7", "=CEILING(LOGINV(0.9,D7,D8),0.25)")
    d.put("J8:K8", "=100*D6*J6")
    x, fit = np.log(hours), guess
    for _ in range(1000):
        density = weighted_densities(x, *fit)
        share = density / density.sum(1, keepdims=True)
        size = share.sum(0)
        mean = x @ share / (size[0] if slip == "one" else size)
        variance = (share * (x[:, None] - mean) ** 2).sum(0) / (size - (slip == "filled"))
        fit = np.array([size / 32, mean, np.sqrt(variance)])
    loop = {"D6:E8": fit, "F6:G8": fit, "F9:G9": size, "D13:E44": density, "F13:G44": share}
    for address, values in loop.items():
        d.stored.update(zip(d.keys(address), values.ravel().tolist(), strict=True))
    d.results = d.keys("D6:E8")
    return d


@layout(
    one="one input of the fifth tab still points at the third tab",
    filled="the new spread is left as a variance",
)
def metallurgist(slip):
    """Vickers readings on a tab that is copied for each iteration and linked to the one before."""
    d = Draft(30, 2, sheet="Iter")
    x = sample(105, 0, (18, 168, 14), (12, 232, 24))
    tabs = ["Iter", *(f"Iter ({i})" for i in range(2, 7))]
    for i, tab in enumerate(tabs):
        d.put(f"{tab}!A1", "Microhardness grid, normalised C45 bar, HV0.05")
        across(d, f"{tab}!A3", "Indent", "HV", "f ferrite", "f pearlite", "Ferrite", "Pearlite")
        d.put(f"{tab}!A4:A33", np.arange(1, 31))
        d.put(f"{tab}!B4:B33", x)
        across(d, f"{tab}!H3", "IN", "Mean HV", "s", "Phase fraction")
        across(d, f"{tab}!H8", "OUT", "Mean HV", "s", "Phase fraction", "Shift in HV")
        if i:
            d.put(f"{tab}!I4:K5", f"='{tabs[i - 1]}'!I9" if i > 1 else "=Iter!I9")
        else:
            d.put("I4:K5", [150, 25, 0.5, 250, 25, 0.5], start=True)
        for row, phase, f, p in ((4, "Ferrite", "C", "E"), (5, "Pearlite", "D", "F")):
            out, share = row + 5, f"{p}4:{p}33"
            d.put(f"{tab}!H{row}", phase)
            d.put(f"{tab}!{f}4:{f}33", f"=_xlfn.NORM.DIST(B4,$I${row},$J${row},0)")
            d.put(f"{tab}!{p}4:{p}33", f"=$K${row}*{f}4/($K$4*C4+$K$5*D4)")
            variance = f"SUMPRODUCT({share},B4:B33,B4:B33)/SUM({share})-I{out}^2"
            across(
                d,
                f"{tab}!H{out}",
                phase,
                f"=SUMPRODUCT(B4:B33,{share})/SUM({share})",
                f"={variance}" if slip == "filled" else f"=SQRT({variance})",
                f"=AVERAGE({share})",
                f"=I{out}-I{row}",
            )
        across(d, f"{tab}!H12", "Rule of mixtures HV", "=I9*K9+I10*K10")
        across(d, f"{tab}!H13", "Carbon estimate, wt%", "=0.022+K10*(0.76-0.022)")
    if slip == "one":
        d.put("Iter (5)!I5", "='Iter (3)'!I10")
    d.results = d.keys("Iter (6)!I9:K10")
    return d


@layout(
    one="one round's split is divided by 100 orders, not by the 20 there are",
    filled="the standard deviations divide the total percentage by 100, but not each order's",
)
def purchasing_clerk(slip):
    """Freight charges in five rounds down one sheet, with every share a number out of 100."""
    d = Draft(20, 2, sheet="Freight")
    d.put("A1", "Freight charged per order: standard or express? (invoices do not say)")
    d.put("B4:D4", [45, 12, 70], start=True)
    d.put("B5:C5", [80, 12], start=True)
    d.put("D5", "=100-D4", start=True)
    for step in range(6):
        top = 3 + 27 * step
        s, e, first, last, total = top + 1, top + 2, top + 5, top + 24, top + 25
        title = f"Round {step + 1}" if step < 5 else "RESULT"
        across(d, f"A{top}", title, "Avg charge", "Std dev", "% of orders")
        d.put(f"A{s}:A{e}", ["Standard", "Express"])
        if step == 5:
            break
        across(d, f"A{top + 4}", "PO no.", "Charge", "Std score", "Exp score", "% std", "% exp")
        across(d, f"G{top + 4}", "Std amount", "Exp amount")
        if step:
            d.put(f"A{first}:B{last}", "=A8")
        else:
            d.put("A8:A27", np.arange(20) * 3 + 450112)
            d.put("B8:B27", sample(106, 2, (13, 48, 8), (7, 79, 12)))
        for c, row in (("C", s), ("D", e)):
            density = f"NORMDIST(B{first},$B${row},$C${row},FALSE)"
            d.put(f"{c}{first}:{c}{last}", f"={density}*$D${row}/100")
        d.put(f"E{first}:E{last}", f"=C{first}/(C{first}+D{first})*100")
        d.put(f"F{first}:F{last}", f"=100-E{first}")
        d.put(f"G{first}:H{last}", f"=$B{first}*E{first}/100")
        across(d, f"A{total}", "Total", f"=SUM(B{first}:B{last})")
        d.put(f"E{total}:H{total}", f"=SUM(E{first}:E{last})")
        for row, p, amount in ((s + 27, "E", "G"), (e + 27, "F", "H")):
            squares = f"SUMPRODUCT({p}{first}:{p}{last},(B{first}:B{last}-B{row})^2)"
            d.put(f"B{row}", f"={amount}{total}/({p}{total}/100)")
            size = f"({p}{total}/100)" if slip == "filled" else f"{p}{total}"
            d.put(f"C{row}", f"=SQRT({squares}/{size})")
        d.put(f"D{s + 27}", f"=E{total}/{100 if slip == 'one' and step == 3 else 20}")
        d.put(f"D{e + 27}", f"=100-D{s + 27}")
    across(d, f"A{e + 2}", "Orders a year", 640)
    across(d, f"A{e + 3}", "Saving if all standard", f"=B{e + 2}*D{e}/100*(B{e}-B{s})")
    d.results = d.keys(f"B{s}:D{e}")
    return d


@layout(
    one="one batch's probability in the last pass is typed over with 1",
    filled="the new batches' probabilities use the variance as the standard deviation",
)
def process_chemist(slip):
    """Duplicates less a blank on a bench tab, a column for each pass, and new batches classed."""
    d = Draft(24, 2, sheet="Deconvolution")
    level = sample(107, 3, (15, 12.0, 1.4), (9, 17.5, 2.1))
    duplicates = level[:, None] + 0.8 + np.random.default_rng(7).normal(0, 0.2, (24, 2))
    d.put("Bench!A1", "Residual chloride in the wash liquor, mg/L")
    across(d, "Bench!A2", "Blanks", 0.78, 0.83, "Mean blank", "=AVERAGE(B2:C2)")
    across(d, "Bench!A4", "Batch", "Rep 1", "Rep 2", "Corrected", "RPD %", "QC")
    d.put("Bench!A5:A28", [f"B{2401 + i}" for i in range(24)])
    d.put("Bench!B5:C28", duplicates.round(2).ravel())
    d.put("Bench!D5:D28", "=AVERAGE(B5:C5)-$E$2")
    d.put("Bench!E5:E28", "=ABS(B5-C5)/AVERAGE(B5:C5)*100")
    d.put("Bench!F5:F28", '=IF(E5>10,"repeat","ok")')
    d.put("A1", "Normal wash against channelled cake")
    d.put("B3:B8", ["Pass", "x(channelled)", "μ normal", "μ channelled", "s² normal", "s² chann."])
    d.put("C3:M3", np.arange(11))
    d.put("C4:C8", [0.5, 11, 19, 4, 4], start=True)
    across(d, "A10", "Batch", "Cl, mg/L", "P(channelled)")
    d.put("A11:A34", "=Bench!A5")
    d.put("B11:B34", "=Bench!D5")
    high = "C$4*_xlfn.NORM.DIST($B11,C$6,SQRT(C$8),FALSE)"
    d.put("C11:L34", f"={high}/({high}+(1-C$4)*_xlfn.NORM.DIST($B11,C$5,SQRT(C$7),FALSE))")
    if slip == "one":
        d.put(f"L{11 + np.abs(level - 14.5).argmin()}", 1)
    d.put("D4:M4", "=AVERAGE(C11:C34)")
    for row, share in ((5, "1-C11:C34"), (6, "C11:C34")):
        size = f"SUMPRODUCT({share})" if row == 5 else f"SUM({share})"
        d.put(f"D{row}:M{row}", f"=SUMPRODUCT({share},$B11:$B34)/{size}")
        d.put(f"D{row + 2}:M{row + 2}", f"=SUMPRODUCT({share},($B11:$B34-D{row})^2)/{size}")
    across(d, "A37", "New batch", "Rep 1", "Rep 2", "Corrected", "Normal", "Chann.", "P", "Action")
    d.put("A38:A40", ["B2425", "B2426", "B2427"])
    d.put("B38:C40", [12.61, 12.9, 16.42, 16.15, 19.3, 19.04])
    d.put("D38:D40", "=AVERAGE(B38:C38)-Bench!$E$2")
    low, high = (f"$M${row}" if slip == "filled" else f"SQRT($M${row})" for row in (7, 8))
    d.put("E38:E40", f"=(1-$M$4)*_xlfn.NORM.DIST(D38,$M$5,{low},FALSE)")
    d.put("F38:F40", f"=$M$4*_xlfn.NORM.DIST(D38,$M$6,{high},FALSE)")
    d.put("G38:G40", "=F38/(E38+F38)")
    d.put("H38:H40", '=IF(G38>0.5,"rewash","release")')
    d.results = d.keys("M4:M8")
    return d


@layout(
    one="the BIC counts nine parameters, not eight",
    filled="the log-likelihood takes LOG, which is to base 10",
)
def energy_manager(slip):
    """A day's loads across the top, a row for each iteration in a log and on a tab per state."""
    d = Draft(48, 3, sheet="Log")
    rng = np.random.default_rng(108)
    state = np.repeat([0, 1, 2, 1, 2, 1, 0], [11, 4, 9, 3, 8, 6, 7])
    load = rng.normal(np.array([140, 290, 450])[state], np.array([18, 55, 45])[state])
    d.put("Meter!A1", "Main incomer, half-hourly, a typical Tuesday")
    d.put("Meter!A3:A4", ["Period", "kW"])
    d.put("Meter!B3:AW3", np.arange(1, 49))
    d.put("Meter!B4:AW4", load.round(1))
    d.names = {"Load": "Meter!$B$4:$AW$4", "Tolerance": "Log!$B$2"}
    d.put("A1", "Load states: iteration log")
    across(d, "A2", "Tolerance", 0.001)
    states = {"Base": "BCD", "Part": "EFG", "Full": "HIJ"}
    heads = [f"{name} {what}" for name in states for what in ("share", "kW", "sd")]
    across(d, "A4", "Iter", *heads, "Log-lik", "Change", "Status")
    d.put("A5", 0)
    d.put("A6:A25", "=A5+1")
    d.put("B5:J5", [0.4, 120, 60, 0.3, 300, 60, 0.3, 500, 60], start=True)
    terms = {
        name: f"Log!${w}5*_xlfn.NORM.DIST(Meter!B$4,Log!${m}5,Log!${s}5,FALSE)"
        for name, (w, m, s) in states.items()
    }
    for tab in ("Mix", *states):
        d.put(f"{tab}!A1", "Mixture density" if tab == "Mix" else f"Probability of {tab} load")
        d.put(f"{tab}!A4", "Iter / period")
        d.put(f"{tab}!B4:AW4", "=Meter!B3")
        d.put(f"{tab}!A5:A25", "=Log!A5")
    d.put("Mix!B5:AW25", "=" + "+".join(terms.values()))
    for tab, (w, m, s) in states.items():
        share = f"{tab}!B5:AW5"
        d.put(f"{tab}!B5:AW25", f"={terms[tab]}/Mix!B5")
        d.put(f"{w}6:{w}25", f"=SUM({share})/48")
        d.put(f"{m}6:{m}25", f"=SUMPRODUCT({share},Load)/SUM({share})")
        d.put(f"{s}6:{s}25", f"=SQRT(SUMPRODUCT({share},(Load-{m}6)^2)/SUM({share}))")
    d.put("K5:K25", f"=SUMPRODUCT({'LOG' if slip == 'filled' else 'LN'}(Mix!B5:AW5))")
    d.put("L6:L25", "=K6-K5")
    d.put("M6:M25", '=IF(L6<-0.000000001,"FELL",IF(L6<Tolerance,"Converged","Running"))')
    across(d, "O4", "Converged at", '=IFERROR(INDEX(A6:A25,MATCH("Converged",M6:M25,0)),"not yet")')
    across(d, "O5", "Final log-lik", "=K25")
    across(d, "O6", "BIC", f"={9 if slip == 'one' else 8}*LN(COUNT(Load))-2*P5")
    across(d, "O8", "kWh in the day", "=SUM(Load)/2")
    across(d, "O9", "Hours at full load", "=24*H25")
    across(d, "O10", "Tariff per kWh", 0.21)
    across(d, "O11", "Base load cost a year", "=C25*8760*P10")
    d.results = d.keys("B25:J25")
    return d


@layout(
    one="one standard deviation is taken about the other cavity's mean",
    filled="the proportions divide by the number of classes, not of parts",
)
def spanish_quality_technician(slip):
    """A tally of diameters by class, in Spanish, with five iterations stacked under it."""
    counts = [2, 6, 12, 13, 8, 5, 6, 9, 7, 4, 2, 1]
    d = Draft(sum(counts), 2, sheet="Cálculo")
    d.put("Datos!A1", "Control de calidad: diámetro del tapón (mm), molde de dos cavidades")
    across(d, "Datos!A3", "Desde", "Hasta", "Marca de clase", "Frecuencia", "Frec. acumulada")
    d.put("Datos!A4:A15", (27.7 + 0.05 * np.arange(12)).round(2))
    d.put("Datos!B4:B15", "=A4+0.05")
    d.put("Datos!C4:C15", "=(A4+B4)/2")
    d.put("Datos!D4:D15", counts)
    d.put("Datos!E4:E15", "=SUM($D$4:D4)")
    across(d, "Datos!C16", "Total piezas", "=SUM(D4:D15)")
    d.put("A1", "Separación de cavidades (algoritmo EM)")
    d.put("K4:L6", [27.8, 28.15, 0.1, 0.1, 0.5, 0.5], start=True)
    for step in range(6):
        top = 3 + 16 * step
        m, s, w, last, total = top + 1, top + 2, top + 3, top + 12, top + 13
        across(d, f"J{top}", f"Iteración {step + 1}" if step < 5 else "Final", "Cav. 1", "Cav. 2")
        d.put(f"J{m}:J{w}", ["Media", "Desv. típica", "Proporción"])
        if step == 5:
            break
        across(d, f"A{top}", "xi", "ni", "Dens. 1", "Dens. 2", "Prob. 1", "Prob. 2")
        across(d, f"G{top}", "Piezas 1", "Piezas 2")
        d.put(f"A{m}:B{last}", "=Datos!C4")
        d.put(f"C{m}:D{last}", f"=K${w}*_xlfn.NORM.DIST($A{m},K${m},K${s},FALSE)")
        d.put(f"E{m}:F{last}", f"=IFERROR(C{m}/SUM($C{m}:$D{m}),0)")
        d.put(f"G{m}:H{last}", f"=$B{m}*E{m}")
        d.put(f"A{total}", "Suma")
        d.put(f"G{total}:H{total}", f"=SUM(G{m}:G{last})")
        x, parts = f"$A{m}:$A{last}", f"G{m}:G{last}"
        d.put(f"K{m + 16}:L{m + 16}", f"=SUMPRODUCT({x},{parts})/G{total}")
        spread = "=SQRT(SUMPRODUCT({0}{1}:{0}{2},POWER({3}-K{4},2))/{0}{5})"
        d.put(f"K{s + 16}:L{s + 16}", spread.format("G", m, last, x, m + 16, total))
        size = f"COUNT($B{m}:$B{last})" if slip == "filled" else "Datos!$D$16"
        d.put(f"K{w + 16}:L{w + 16}", f"=G{total}/{size}")
        if slip == "one" and step == 2:
            d.put(f"L{s + 16}", spread.format("H", m, last, x, m + 16, total))
    across(d, "Informe!A1", "Tolerancia (mm)", 27.7, 28.3)
    d.put("Informe!A3:A7", ["Cavidad", "Media", "Desv. típica", "No conforme", "Dictamen"])
    across(d, "Informe!B3", 1, 2)
    d.put("Informe!B4:C5", f"=Cálculo!K{m}")
    d.put("Informe!B6:C6", "=_xlfn.NORM.DIST($B$1,B4,B5,TRUE)+1-_xlfn.NORM.DIST($C$1,B4,B5,TRUE)")
    d.put("Informe!B7:C7", '=IF(B6>0.01,"Revisar molde","Conforme")')
    d.results = d.keys(f"K{m}:L{w}")
    return d


@layout(
    one="the final probabilities are called with the starting parameters",
    filled="every step is called with the starting weights, whose reference is locked",
)
def power_user(slip):
    """LAMBDA helpers in the Name Manager, and each step one spilled row of six parameters."""
    d = Draft(40, 2, sheet="Fit")

    def helper(name, parameters, body, *local):
        for word in ("LET", "HSTACK", "NORM.DIST"):
            body = body.replace(word + "(", f"_xlfn.{word}(")
        names = {word: f"_xlpm.{word}" for word in (*parameters.split(), *local)}
        head = ",".join(names[word] for word in parameters.split())
        d.names[name] = f"_xlfn.LAMBDA({head},{body.format(**names)})"

    d.names["CycleTime"] = "Fit!$A$5:$A$44"
    helper("WPDF", "x w mu sd", "{w}*NORM.DIST({x},{mu},{sd},FALSE)")
    mixture = "+".join(
        f"WPDF({{x}},INDEX({{w}},1,{j}),INDEX({{mu}},1,{j}),INDEX({{sd}},1,{j}))" for j in (1, 2)
    )
    helper("MIXPDF", "x w mu sd", mixture)
    helper(
        "POSTERIOR",
        "x w mu sd j",
        "WPDF({x},INDEX({w},1,{j}),INDEX({mu},1,{j}),INDEX({sd},1,{j}))/MIXPDF({x},{w},{mu},{sd})",
    )
    helper("WMEAN", "x g", "SUM({x}*{g})/SUM({g})")
    helper("WSTDEV", "x g", "SQRT(WMEAN(({x}-WMEAN({x},{g}))^2,{g}))")
    helper(
        "EMSTEP",
        "x w mu sd",
        "LET({fast},POSTERIOR({x},{w},{mu},{sd},1),{slow},POSTERIOR({x},{w},{mu},{sd},2),"
        "HSTACK(AVERAGE({fast}),AVERAGE({slow}),WMEAN({x},{fast}),WMEAN({x},{slow}),"
        "WSTDEV({x},{fast}),WSTDEV({x},{slow})))",
        "fast",
        "slow",
    )
    helper("LOGLIK", "x w mu sd", "SUM(LN(MIXPDF({x},{w},{mu},{sd})))")
    d.put("A1", "Press cycle times: clean cycles and micro-stops")
    d.put("A2", "Helpers are in Formulas > Name Manager")
    across(d, "A4", "Cycle (s)", "P(micro-stop)", "Class")
    d.put("A5:A44", sample(110, 1, (27, 31, 1.8), (13, 39, 3.6)))
    across(d, "E4", "Step", "w1", "w2", "mu1", "mu2", "sd1", "sd2", "LL")
    d.put("E5:E17", np.arange(13))
    d.put("F5:K5", [0.5, 0.5, 30, 40, 4, 4], start=True)
    for row in range(5, 18):
        w, mu, sd = (f"{a}{row}:{b}{row}" for a, b in ("FG", "HI", "JK"))
        d.put(f"L{row}", f"{{=LOGLIK(CycleTime,{w},{mu},{sd})}}")
        if row < 17:
            weights = "$F$5:$G$5" if slip == "filled" else w
            d.put(f"F{row + 1}:K{row + 1}", f"{{=EMSTEP(CycleTime,{weights},{mu},{sd})}}")
    fit = "F5:G5,H5:I5,J5:K5" if slip == "one" else f"{w},{mu},{sd}"
    d.put("B5:B44", f"{{=POSTERIOR(CycleTime,{fit},2)}}")
    d.put("C5:C44", '{=IF(_xlfn.ANCHORARRAY(B5)>0.5,"micro-stop","clean")}')
    across(d, "E19", "Micro-stops", '=COUNTIF(_xlfn.ANCHORARRAY(C5),"micro-stop")')
    across(d, "E20", "Lost s per cycle", "=G17*(I17-H17)")
    across(d, "E21", "AIC", "=2*5-2*L17")
    d.results = d.keys("F17:K17")
    return d
