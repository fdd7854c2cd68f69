"""People who work on and around a country estate."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letter

from tests.audit.draft import Draft
from tests.audit.people import layout

NORM = "_xlfn.NORM.DIST"


def sample(seed, digits, *groups):
    """Shuffled values from groups given as (size, mean, SD)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, size) for size, mean, sd in groups])
    return rng.permutation(values).round(digits)


@layout(
    one="in pass 4 the hinds' SD is taken about the calves' mean",
    filled="the age class is called from the two densities the wrong way round",
)
def deer_ecologist(slip):
    """Jaw lengths on a larder sheet, a copied sheet for each pass, and a cull return."""
    d = Draft(38, 2)
    d.put("Larder!A1", "Red deer hind cull: lower jaws")
    d.put("Larder!A3:C3", ["Tag", "Beat", "Jaw (mm)"])
    d.put("Larder!A4:A41", list(range(2101, 2139)))
    d.put("Larder!B4:B41", [("North", "Glen", "Forest")[i % 3] for i in range(38)])
    d.put("Larder!C4:C41", sample(1, 0, (13, 208, 11), (25, 252, 14)))
    d.put("Larder!E3:G3", ["First guess", "Calves", "Hinds"])
    d.put("Larder!E4:E6", ["Share", "Mean", "SD"])
    d.put("Larder!F4:G6", [0.3, 0.7, 200, 260, 15, 15], start=True)
    for step in range(1, 7):
        s = f"Pass{step}!"
        d.put(s + "A1", f"Pass {step}")
        d.put(s + "A3:C3", ["Going in", "Calves", "Hinds"])
        d.put(s + "E3:G3", ["Coming out", "Calves", "Hinds"])
        d.put(s + "A4:A6", ["Share", "Mean", "SD"])
        d.put(s + "E4:E7", ["Share", "Mean", "SD", "Head"])
        d.put(s + "B4:C6", "=Larder!F4" if step == 1 else f"=Pass{step - 1}!F4")
        d.put(s + "A9:G9", ["Jaw", "Calf", "Hind", "P calf", "P hind", "Sq calf", "Sq hind"])
        d.put(s + "A10:A47", "=Larder!C4")
        d.put(s + "B10:C47", "=B$4*NORMDIST($A10,B$5,B$6,FALSE)")
        d.put(s + "D10:E47", "=B10/($B10+$C10)")
        d.put(s + "F10:G47", "=D10*($A10-F$5)^2")
        d.put(s + "F7:G7", "=SUM(D10:D47)")
        d.put(s + "F4:G4", "=F7/COUNT($A10:$A47)")
        d.put(s + "F5:G5", "=SUMPRODUCT(D10:D47,$A10:$A47)/F7")
        d.put(s + "F6:G6", "=SQRT(SUM(F10:F47)/F7)")
    if slip == "one":
        d.put("Pass4!G6", "=SQRT(SUMPRODUCT(E10:E47,(A10:A47-F5)^2)/G7)")
    d.put("Return!A1:E1", ["Tag", "Jaw", "Calf", "Hind", "Age class"])
    d.put("Return!A2:A39", "=Larder!A4")
    d.put("Return!B2:B39", "=Larder!C4")
    d.put("Return!C2:D39", "=Pass6!F$4*NORMDIST($B2,Pass6!F$5,Pass6!F$6,FALSE)")
    d.put("Return!E2:E39", f'=IF(C2{"<" if slip == "filled" else ">"}D2,"Calf","Hind")')
    d.put("Return!G2:G4", ["Calf", "Hind", "Calves per 100 hinds"])
    d.put("Return!H2:H3", "=COUNTIF($E$2:$E$39,G2)")
    d.put("Return!H4", "=ROUND(100*H2/H3,0)")
    d.results = d.keys("Pass6!F4:G6")
    return d


@layout(
    one="one share is divided by the number of size classes instead of the number of apples",
    filled="every SD is taken on the lower edges of the classes instead of their midpoints",
)
def orchard_adviser(slip):
    """A tally by 3 mm size class, with rounds side by side that share out each class's apples."""
    tally = [1, 3, 7, 9, 6, 4, 6, 11, 14, 10, 5, 2]
    d = Draft(sum(tally), 2)
    d.put("A1", "Gala, block 7: fruit size before picking")
    d.put("A3:D3", ["From (mm)", "To (mm)", "Mid", "Apples"])
    d.put("A4:A15", list(range(48, 84, 3)))
    d.put("B4:B15", "=A4+3")
    d.put("C4:C15", "=(A4+B4)/2")
    d.put("D4:D15", tally)
    d.put("C16", "Total")
    d.put("D16", "=SUM(D4:D15)")
    d.put("B18:D18", ["Guess", "Late bloom", "King fruit"])
    d.put("B19:B21", ["Mean", "SD", "Share"])
    d.put("C19:D21", [55, 75, 5, 5, 0.5, 0.5], start=True)
    p, q = "C", "D"
    for step in range(8):
        a, b, c, e = (letter(5 + 5 * step + i) for i in range(4))
        d.put(f"{a}2", f"Round {step + 1}")
        d.put(f"{a}3:{e}3", ["Curve late", "Curve king", "Apples late", "Apples king"])
        d.put(f"{a}4:{b}15", f"={NORM}($C4,{p}$19,{p}$20,0)*{p}$21")
        d.put(f"{c}4:{e}15", f"=$D4*{a}4/SUM(${a}4:${b}4)")
        d.put(f"{c}16:{e}16", f"=SUM({c}4:{c}15)")
        d.put(f"{b}19:{b}21", ["Mean", "SD", "Share"])
        d.put(f"{c}19:{e}19", f"=SUMPRODUCT($C4:$C15,{c}4:{c}15)/{c}16")
        size = "$A4:$A15" if slip == "filled" else "$C4:$C15"
        d.put(f"{c}20:{e}20", f"=SQRT(SUMPRODUCT(({size}-{c}19)^2,{c}4:{c}15)/{c}16)")
        d.put(f"{c}21:{e}21", f"={c}16/$D$16")
        if slip == "one" and step == 5:
            d.put(f"{c}21", f"={c}16/COUNT($D$4:$D$15)")
        p, q = c, e
    d.put("A24:A26", ["Pack size from (mm)", "Expected packout", "Average size"])
    d.put("D24", 63)
    below = "+".join(f"{c}21*{NORM}(D24,{c}19,{c}20,TRUE)" for c in (p, q))
    d.put("D25", f"=1-({below})")
    d.put("D26", "=SUMPRODUCT(C4:C15,D4:D15)/D16")
    d.results = d.keys(f"{p}19:{q}21")
    return d


@layout(
    one="the fifth block takes one spread from the third block instead of the fourth",
    filled="the total of the three likelihoods leaves out the third in every block",
)
def land_agent(slip):
    """Rent per acre of 24 holdings, in a block that is pasted down one sheet seven times."""
    d = Draft(24, 3, sheet="Rent review")
    acres = np.random.default_rng(30).integers(40, 420, 24)
    rents = sample(3, 1, (8, 62, 10), (10, 112, 15), (6, 175, 20)) * acres
    bands = ["Grazing", "Mixed", "Arable"]
    d.put("A1", "Michaelmas review: comparables")
    d.put("A3:D3", ["Holding", "Acres", "Rent pa", "Per acre"])
    d.put("A4:A27", [f"Lot {i}" for i in range(1, 25)])
    d.put("B4:B27", acres)
    d.put("C4:C27", rents.round(-1))
    d.put("D4:D27", "=C4/B4")
    d.put("F3:I3", ["Opening view", *bands])
    d.put("F4:F6", ["Tone", "Spread", "Proportion"])
    d.put("G4:I6", [60, 120, 180, 20, 20, 20, 0.3, 0.4, 0.3], start=True)
    before = 4
    for step in range(7):
        r = 30 + 36 * step
        top, end = r + 5, r + 28
        d.put(f"A{r}:D{r}", [f"Iteration {step + 1}", *bands])
        d.put(f"A{r + 1}:A{r + 3}", ["Tone", "Spread", "Proportion"])
        d.put(f"B{r + 1}:D{r + 3}", f"=G{before}")
        if slip == "one" and step == 4:
            d.put(f"C{r + 2}", f"=H{before + 1 - 36}")
        d.put(f"A{r + 4}:E{r + 4}", ["Per acre", *bands, "Total"])
        d.put(f"G{r + 4}:I{r + 4}", [f"% {band}" for band in bands])
        d.put(f"A{top}:A{end}", "=$D4")
        d.put(f"B{top}:D{end}", f"=B${r + 3}*{NORM}($A{top},B${r + 1},B${r + 2},FALSE)")
        d.put(f"E{top}:E{end}", f"=SUM(B{top}:{'C' if slip == 'filled' else 'D'}{top})")
        d.put(f"G{top}:I{end}", f"=B{top}/$E{top}")
        x, share = f"$A{top}:$A{end}", f"G{top}:G{end}"
        d.put(f"F{end + 1}:F{end + 4}", ["Holdings", "New tone", "New spread", "New proportion"])
        d.put(f"G{end + 1}:I{end + 1}", f"=SUM({share})")
        d.put(f"G{end + 2}:I{end + 2}", f"=SUMPRODUCT({x},{share})/G{end + 1}")
        d.put(f"G{end + 3}:I{end + 3}", f"=(SUMPRODUCT({share}*({x}-G{end + 2})^2)/G{end + 1})^0.5")
        d.put(f"G{end + 4}:I{end + 4}", f"=G{end + 1}/SUM($G{end + 1}:$I{end + 1})")
        before = end + 2
    d.put("K3:N3", ["For the report", *bands])
    d.put("K4:K5", ["Tone, say", "Top of range"])
    d.put("L4:N4", f"=MROUND(G{before},5)")
    d.put("L5:N5", f"=G{before}+2*G{before + 1}")
    d.results = d.keys(f"G{before}:I{before + 2}")
    return d


@layout(
    one="one lamb's second responsibility is typed over with a rounded number",
    filled="the exponent squares the variance, as if it were the SD",
)
def agricultural_student(slip):
    """Lamb birth weights. The slide's formulas are typed out, a column for each term."""
    d = Draft(14, 2, sheet="Practical 6")
    d.put("A1", "EM algorithm (lecture 9, slide 14): twin and single lambs")
    d.put("A2", "N =")
    d.put("B2", "=COUNT(B11:B24)")
    d.put("A4:C4", ["t = 0", "k = 1", "k = 2"])
    d.put("A5:A7", ["π", "μ", "σ²"])
    d.put("B5:C7", [0.5, 0.5, 3.5, 5.5, 0.6, 0.6], start=True)
    d.put("A10:B10", ["i", "x (kg)"])
    d.put("A11:A24", list(range(1, 15)))
    d.put("B11:B24", sample(4, 1, (8, 3.8, 0.45), (6, 5.4, 0.5)))
    d.put("A25", "Σ")
    p, q = "B", "C"
    heads = ["N(x|1)", "N(x|2)", "γ1", "γ2", "γ1 x", "γ2 x", "γ1 (x-μ1)²", "γ2 (x-μ2)²", "ln p(x)"]
    for step in range(4):
        f1, f2, g1, g2, m1, m2, v1, v2, ll = (letter(3 + 10 * step + i) for i in range(9))
        d.put(f"{f1}9", "E step")
        d.put(f"{m1}9", "M step")
        d.put(f"{f1}10:{ll}10", heads)
        power = "^2" if slip == "filled" else ""
        density = f"=1/SQRT(2*PI()*{p}$7)*EXP(-(($B11-{p}$6)^2)/(2*{p}$7{power}))"
        d.put(f"{f1}11:{f2}24", density)
        total = f"${p}$5*{f1}11+${q}$5*{f2}11"
        d.put(f"{g1}11:{g1}24", f"=${p}$5*{f1}11/({total})")
        d.put(f"{g2}11:{g2}24", f"=${q}$5*{f2}11/({total})")
        if slip == "one" and step == 2:
            d.put(f"{g2}16", 0.5)
        d.put(f"{m1}11:{m2}24", f"={g1}11*$B11")
        d.put(f"{v1}11:{v2}24", f"={g1}11*($B11-{v1}$6)^2")
        d.put(f"{ll}11:{ll}24", f"=LN({total})")
        d.put(f"{g1}25:{ll}25", f"=SUM({g1}11:{g1}24)")
        d.put(f"{m2}4:{v2}4", [f"t = {step + 1}", "k = 1", "k = 2"])
        d.put(f"{m2}5:{m2}7", ["π", "μ", "σ²"])
        d.put(f"{v1}5:{v2}5", f"={g1}25/$B$2")
        d.put(f"{v1}6:{v2}6", f"={m1}25/{g1}25")
        d.put(f"{v1}7:{v2}7", f"={v1}25/{g1}25")
        p, q = v1, v2
    d.put("A28:A29", ["Q3: mean of singles", "Q4: SD of singles"])
    d.put("B28", f"=ROUND({q}6,2)")
    d.put("B29", f"=ROUND(SQRT({q}7),2)")
    d.results = d.keys(f"{p}5:{q}7")
    return d


@layout(
    one="the cutoff's linear coefficient divides by one SD instead of its square",
    filled="every infected mean is divided by the healthy cows' total",
)
def dairy_consultant(slip):
    """Log cell counts, one column of P(infected) for each round, and a cutoff from a quadratic."""
    d = Draft(60, 2)
    logs = sample(5, 4, (42, 1.8, 0.24), (18, 2.7, 0.32))
    d.put("Herd!A1:D1", ["Cow", "SCC (000/ml)", "log SCC", "Action"])
    d.put("Herd!A2:A61", list(range(301, 481, 3)))
    d.put("Herd!B2:B61", (10**logs).round())
    d.put("Herd!C2:C61", "=LOG10(B2)")
    d.put("Herd!D2:D61", '=IF(B2>Cutoff!$B$13,"Sample","")')
    d.names["logSCC"] = "Herd!$C$2:$C$61"
    rows = ["Prevalence", "Healthy mean", "Healthy SD", "Infected mean", "Infected SD"]
    d.put("Fit!A1:A6", ["Round", *rows])
    d.put("Fit!B1:N1", list(range(13)))
    d.put("Fit!B2:B6", [0.25, 1.7, 0.3, 2.6, 0.3], start=True)
    d.put("Fit!A8:B8", ["log SCC", "P(infected)"])
    d.put("Fit!A9:A68", "=Herd!C2")
    sick = f"B$2*{NORM}($A9,B$5,B$6,FALSE)"
    d.put("Fit!B9:M68", f"={sick}/({sick}+(1-B$2)*{NORM}($A9,B$3,B$4,FALSE))")
    well = "(COUNT(logSCC)-SUM(B9:B68))"
    d.put("Fit!C2:N2", "=AVERAGE(B9:B68)")
    d.put("Fit!C3:N3", f"=SUMPRODUCT(1-B9:B68,logSCC)/{well}")
    d.put("Fit!C4:N4", f"=SQRT(SUMPRODUCT(1-B9:B68,(logSCC-C3)^2)/{well})")
    d.put("Fit!C5:N5", f"=SUMPRODUCT(B9:B68,logSCC)/{well if slip == 'filled' else 'SUM(B9:B68)'}")
    d.put("Fit!C6:N6", "=SQRT(SUMPRODUCT(B9:B68,(logSCC-C5)^2)/SUM(B9:B68))")
    d.put("Cutoff!A1", "Herd threshold: where the two curves cross")
    d.put("Cutoff!A2:A6", rows)
    d.put("Cutoff!B2:B6", "=Fit!N2")
    d.put("Cutoff!A9:A15", ["a", "b", "c", "log cutoff", "Cutoff", "Cows over", "Sensitivity"])
    d.put("Cutoff!B9", "=1/(2*B4^2)-1/(2*B6^2)")
    d.put("Cutoff!B10", "=B5/B6-B3/B4^2" if slip == "one" else "=B5/B6^2-B3/B4^2")
    d.put("Cutoff!B11", "=B3^2/(2*B4^2)-B5^2/(2*B6^2)+LN(B2*B4/((1-B2)*B6))")
    d.put("Cutoff!B12", "=(-B10+SQRT(B10^2-4*B9*B11))/(2*B9)")
    d.put("Cutoff!B13", "=10^B12")
    d.put("Cutoff!B14", '=COUNTIF(Herd!B2:B61,">"&B13)')
    d.put("Cutoff!B15", f"=1-{NORM}(B12,B5,B6,TRUE)")
    d.results = d.keys("Fit!N2:N6")
    return d


def optimum(x, weights, means, sds):
    """The weights, means and SDs where Solver stops."""
    x = x[:, None]
    for _ in range(2000):
        shares = np.multiply(weights, np.exp(-0.5 * ((x - means) / sds) ** 2) / sds)
        shares /= shares.sum(axis=1, keepdims=True)
        sizes = shares.sum(axis=0)
        weights, means = sizes / len(x), (shares * x).sum(axis=0) / sizes
        sds = np.sqrt((shares * (x - means) ** 2).sum(axis=0) / sizes)
    return weights.round(6), means.round(6), sds.round(6)


@layout(
    one="the objective's sum misses the last five cores",
    filled="the limed column uses the cumulative distribution",
)
def soil_technician(slip):
    """The pH of 54 cores. Solver has maximised the log-likelihood, and BIC is set against k = 1."""
    d = Draft(54, 3, sheet="pH")
    ph = sample(6, 2, (15, 4.9, 0.25), (25, 6.2, 0.28), (14, 7.5, 0.22))
    weights, means, sds = optimum(ph, [0.3, 0.4, 0.3], [5, 6, 7.5], [0.3] * 3)
    d.put("A1", "Topsoil pH (water), 0-15 cm")
    d.put("A3:G3", ["Core", "pH", "Peaty", "Loam", "Limed", "f(x)", "ln f"])
    d.put("A4:A57", [f"S{i:03}" for i in range(1, 55)])
    d.put("B4:B57", ph)
    d.put("I3:L3", ["Soil", "Mean", "SD", "Fraction"])
    d.put("I4:I6", ["Peaty", "Loam", "Limed"])
    d.put("J4:J6", means, start=True)
    d.put("K4:K6", sds, start=True)
    d.put("L4:L5", weights[:2], start=True)
    d.put("L6", "=1-L4-L5")
    for row, column in enumerate("CDE", 4):
        kind = "TRUE" if slip == "filled" and column == "E" else "FALSE"
        d.put(f"{column}4:{column}57", f"=$L${row}*{NORM}(B4,$J${row},$K${row},{kind})")
    d.put("F4:F57", "=C4+D4+E4")
    d.put("G4:G57", "=LN(F4)")
    d.put("I9:I14", ["Log-likelihood", "Cores", "Parameters", "BIC", "One soil LL", "One soil BIC"])
    d.put("J9", "=SUM(G4:G52)" if slip == "one" else "=SUM(G4:G57)")
    d.put("J10", "=COUNT(B4:B57)")
    d.put("J11", 8)
    d.put("J12", "=-2*J9+J11*LN(J10)")
    d.put("J13", "=-J10/2*(LN(2*PI()*_xlfn.VAR.P(B4:B57))+1)")
    d.put("J14", "=-2*J13+2*LN(J10)")
    d.put("I16", "Solver: max J9 by J4:K6 and L4:L5, GRG Nonlinear, SD >= 0.01")
    d.names["pH!solver_opt"] = "pH!$J$9"
    d.names["pH!solver_adj"] = "pH!$J$4:$K$6,pH!$L$4:$L$5"
    d.names["pH!solver_typ"] = "1"
    d.results = d.keys("J9")
    return d


@layout(
    one="the last mean of the plump seed has p for 1 - p in its numerator",
    filled="the log-likelihood column takes LOG where it needs LN",
)
def seed_analyst(slip):
    """Single-seed masses, and one row for each iteration with the whole E step in every cell."""
    d = Draft(50, 2, sheet="Lot 2281")
    d.put("A1", "Winter wheat, purity sample: shrivelled and plump fractions")
    d.put("A3:B3", ["Seed", "Mass (mg)"])
    d.put("A4:A53", list(range(1, 51)))
    d.put("B4:B53", sample(7, 1, (16, 31, 5), (34, 46, 5.5)))
    d.put("D3:J3", ["Iter", "p shriv", "Mean shriv", "SD shriv", "Mean plump", "SD plump", "LogL"])
    d.put("D4", 0)
    d.put("D5:D14", "=D4+1")
    d.put("E4:I4", [0.5, 25, 8, 50, 8], start=True)
    x = "$B$4:$B$53"

    def curves(row):
        light = f"E{row}*{NORM}({x},F{row},G{row},FALSE)"
        heavy = f"(1-E{row})*{NORM}({x},H{row},I{row},FALSE)"
        return light, heavy, f"({light}+{heavy})"

    light, heavy, both = curves(4)
    d.put("E5:E14", f"=SUMPRODUCT({light}/{both})/COUNT({x})")
    for mean, sd, curve in ("F", "G", light), ("H", "I", heavy):
        share = f"{curve}/{both}"
        d.put(f"{mean}5:{mean}14", f"=SUMPRODUCT({x}*{share})/SUMPRODUCT({share})")
        d.put(f"{sd}5:{sd}14", f"=SQRT(SUMPRODUCT(({x}-{mean}5)^2*{share})/SUMPRODUCT({share}))")
    if slip == "one":
        (key,) = d.keys("H14")
        d.cells[key] = d.cells[key].replace("(1-E13)", "E13", 1)
    d.put("J4:J14", f"=SUMPRODUCT({'LOG' if slip == 'filled' else 'LN'}{both})")
    d.put("D17:D20", ["Shrivelled, % by number", "Shrivelled, % by mass", "TGW plump (g)", "AIC"])
    d.put("G17", "=100*E14")
    d.put("G18", "=100*E14*F14/(E14*F14+(1-E14)*H14)")
    d.put("G19", "=ROUND(H14,1)")
    d.put("G20", "=2*5-2*J14")
    d.results = d.keys("E14:I14")
    return d


@layout(
    one="one line's average micron is weighted by the row of the line above",
    filled="every SD is divided by the number of fleeces less one, as a sample's would be",
)
def wool_grader(slip):
    """Fleeces run across the columns, with a band of rows for each sort and its figures at left."""
    d = Draft(28, 3, sheet="Clip")
    lines = ["Superfine", "Fine", "Medium"]
    d.put("A1", "Hogget clip: mid-side micron")
    d.put("G2:G3", ["Fleece", "Micron"])
    d.put("H2:AI2", list(range(1, 29)))
    d.put("H3:AI3", sample(8, 1, (9, 17, 0.6), (12, 19.4, 0.7), (7, 22.3, 0.9)))
    d.put("A5:D5", ["By eye", "Micron", "SD", "Share"])
    d.put("A6:A8", lines)
    d.put("B6:D8", [17, 1, 0.3, 19.5, 1, 0.4, 22, 1, 0.3], start=True)
    p = 6
    for step in range(8):
        r = 10 + 9 * step
        g = r + 4
        d.put(f"G{r}:G{r + 3}", [*(f"{line} curve" for line in lines), "All"])
        d.put(f"H{r}:AI{r + 2}", f"=$D{p}*{NORM}(H$3,$B{p},$C{p},FALSE)")
        d.put(f"H{r + 3}:AI{r + 3}", f"=SUM(H{r}:H{r + 2})")
        d.put(f"G{g}:G{g + 2}", [f"{line} part" for line in lines])
        d.put(f"H{g}:AI{g + 2}", f"=H{r}/H${r + 3}")
        d.put(f"A{r + 3}:E{r + 3}", [f"Sort {step + 1}", "Micron", "SD", "Share", "Fleeces"])
        d.put(f"A{g}:A{g + 2}", lines)
        d.put(f"E{g}:E{g + 2}", f"=SUM(H{g}:AI{g})")
        d.put(f"B{g}:B{g + 2}", f"=SUMPRODUCT(H{g}:AI{g},$H$3:$AI$3)/E{g}")
        size = f"(E{g}-1)" if slip == "filled" else f"E{g}"
        d.put(f"C{g}:C{g + 2}", f"=SQRT(SUMPRODUCT(H{g}:AI{g},($H$3:$AI$3-B{g})^2)/{size})")
        d.put(f"D{g}:D{g + 2}", f"=E{g}/COUNT($H$3:$AI$3)")
        if slip == "one" and step == 6:
            d.put(f"B{g + 2}", f"=SUMPRODUCT(H{g + 1}:AI{g + 1},$H$3:$AI$3)/E{g + 2}")
        p = g
    d.put("G83", "Bin")
    d.put("H83:AI83", "=INDEX($A$77:$A$79,MATCH(MAX(H77:H79),H77:H79,0))")
    d.put("A83:C83", ["Line", "Fleeces", "CV %"])
    d.put("A84:A86", lines)
    d.put("B84:B86", "=COUNTIF($H$83:$AI$83,A84)")
    d.put("C84:C86", "=100*C77/B77")
    d.results = d.keys("B77:D79")
    return d


@layout(
    one="one mean's SUMIFS takes in the whole ledger instead of its own run",
    filled="the ledger looks up each SD by the group alone, and so always finds the opening one",
)
def farm_accountant(slip):
    """A ledger with a line for each run, farm and group, and a schedule of SUMIFS for each run."""
    d = Draft(20, 2)
    farms, groups = [f"F{i:02}" for i in range(1, 21)], ["Low", "High"]
    d.put("Clients!A1:B1", ["Client", "Machinery cost per ha"])
    d.put("Clients!A2:A21", farms)
    d.put("Clients!B2:B21", sample(9, 0, (12, 310, 35), (8, 440, 50)))
    d.put("Schedule!A1", "Machinery benchmarking: cost groups")
    d.put("Schedule!A3:H3", ["Run", "Group", "Key", "Mean", "SD", "Share", "Farms", "Check"])
    d.put("Schedule!A4:A15", [run for run in range(6) for _ in groups])
    d.put("Schedule!B4:B15", groups * 6)
    d.put("Schedule!C4:C15", '=A4&"-"&B4')
    d.put("Schedule!D4:F5", [280, 60, 0.5, 480, 60, 0.5], start=True)
    heads = ["Run", "Client", "Group", "Cost", "Mean b/f", "SD b/f", "Share b/f", "Score"]
    d.put("Ledger!A1:K1", [*heads, "Allocation", "Allocated cost", "Allocated sq dev"])
    for run in range(1, 6):
        top, r = 40 * run - 38, 4 + 2 * run
        end = top + 39

        def put(column, content, top=top, end=end):
            d.put(f"Ledger!{column}{top}:{column}{end}", content)

        def lines(column, top=top, end=end):
            return f"Ledger!${column}${top}:${column}${end}"

        def brought(column, key, keys="C", r=r):
            rows = f"Schedule!${keys}$4:${keys}${r - 1}"
            return f"=INDEX(Schedule!${column}$4:${column}${r - 1},MATCH({key},{rows},0))"

        put("A", [run] * 40)
        put("B", [farm for farm in farms for _ in groups])
        put("C", groups * 20)
        put("D", f"=INDEX(Clients!$B$2:$B$21,MATCH(B{top},Clients!$A$2:$A$21,0))")
        key = f'(A{top}-1)&"-"&C{top}'
        put("E", brought("D", key))
        put("F", brought("E", f"C{top}", "B") if slip == "filled" else brought("E", key))
        put("G", brought("F", key))
        put("H", f"=G{top}*{NORM}(D{top},E{top},F{top},FALSE)")
        put("I", f"=H{top}/SUMIFS($H${top}:$H${end},$B${top}:$B${end},B{top})")
        put("J", f"=I{top}*D{top}")
        mean = f"INDEX(Schedule!$D${r}:$D${r + 1},MATCH(C{top},Schedule!$B${r}:$B${r + 1},0))"
        put("K", f"=I{top}*(D{top}-{mean})^2")
        criteria = f"{lines('C')},$B{r}"
        d.put(f"Schedule!G{r}:G{r + 1}", f"=SUMIFS({lines('I')},{criteria})")
        d.put(f"Schedule!D{r}:D{r + 1}", f"=SUMIFS({lines('J')},{criteria})/G{r}")
        d.put(f"Schedule!E{r}:E{r + 1}", f"=SQRT(SUMIFS({lines('K')},{criteria})/G{r})")
        d.put(f"Schedule!F{r}:F{r + 1}", f"=G{r}/COUNT(Clients!$B$2:$B$21)")
    if slip == "one":
        d.put("Schedule!D15", "=SUMIFS(Ledger!$J$2:$J$201,Ledger!$C$2:$C$201,$B15)/G15")
    d.put("Schedule!H4:H15", '=IF(ABS(SUMIFS($F$4:$F$15,$A$4:$A$15,A4)-1)<0.0001,"OK","Query")')
    d.put("Schedule!J3:J6", ["Final run", "Low", "High", "Gap per ha"])
    d.put("Schedule!K3", "=MAX(A4:A15)")
    d.put("Schedule!K4:K5", '=INDEX($D$4:$D$15,MATCH($K$3&"-"&J4,$C$4:$C$15,0))')
    d.put("Schedule!K6", "=K5-K4")
    d.results = d.keys("Schedule!D14:F15")
    return d


@layout(
    one="step 6's memberships still point at step 4's weights",
    filled="every variance is the mean square less the mean, which is not squared",
)
def drone_analyst(slip):
    """Canopy heights of 45 plots. Each step is a spill of memberships under three spilled rows."""
    d = Draft(45, 3)
    d.put("Plots!A1:C1", ["Plot", "Canopy p95 (m)", "Class"])
    d.put("Plots!A2:A46", [f"P{i:02}" for i in range(1, 46)])
    d.put("Plots!B2:B46", sample(10, 2, (14, 3, 0.8), (18, 7.5, 1.4), (13, 14, 2.2)))
    d.names["height"] = "Plots!$B$2:$B$46"
    d.put("EM!A1", "Woodland structure from the canopy height model")
    d.put("EM!A3:A6", ["Class", "Weight", "Mean", "SD"])
    d.put("EM!A8", "LogL")
    d.put("EM!A10", "Membership")
    d.put("EM!B4:D6", [0.3, 0.4, 0.3, 2, 8, 16, 2, 2, 2], start=True)

    def spill(cell):
        return f"_xlfn.ANCHORARRAY({cell})"

    weights, before = [], None
    for step in range(9):
        a, c = letter(1 + 4 * step), letter(3 + 4 * step)
        d.put(f"EM!{a}2", f"Step {step}")
        d.put(f"EM!{a}3:{c}3", ["Scrub", "Pole", "High forest"])
        w, mean, sd = (spill(f"{a}{r}") if step else f"{a}{r}:{c}{r}" for r in (4, 5, 6))
        weights.append(w)
        if step:
            let = f"_xlfn.LET(_xlpm.r,{spill(before)},"
            columns = "_xlfn.BYCOL(_xlpm.r,_xlfn.LAMBDA(_xlpm.g,{}))".format
            d.put(f"EM!{a}4:{c}4", f"{{={let}{columns('AVERAGE(_xlpm.g)')})}}")
            d.put(f"EM!{a}5:{c}5", f"{{={let}{columns('SUM(_xlpm.g*height)/SUM(_xlpm.g)')})}}")
            square = columns("SUM(_xlpm.g*height^2)/SUM(_xlpm.g)")
            centre = mean if slip == "filled" else f"{mean}^2"
            d.put(f"EM!{a}6:{c}6", f"{{={let}_xlpm.msq,{square},SQRT(_xlpm.msq-{centre}))}}")
        let = "_xlfn.LET(_xlpm.w,{},_xlpm.dens,_xlpm.w*{}(height,{},{},FALSE),_xlpm.tot,{},".format
        total = "_xlfn.BYROW(_xlpm.dens,_xlfn.LAMBDA(_xlpm.p,SUM(_xlpm.p)))"
        d.put(f"EM!{a}8", f"{{={let(w, NORM, mean, sd, total)}SUM(LN(_xlpm.tot)))}}")
        used = weights[4] if slip == "one" and step == 6 else w
        d.put(f"EM!{a}10:{c}54", f"{{={let(used, NORM, mean, sd, total)}_xlpm.dens/_xlpm.tot)}}")
        before = f"{a}10"
    best = "INDEX(EM!$B$3:$D$3,_xlfn.XMATCH(MAX(_xlpm.p),_xlpm.p))"
    d.put("Plots!C2:C46", f"{{=_xlfn.BYROW({spill('EM!AH10')},_xlfn.LAMBDA(_xlpm.p,{best}))}}")
    d.put("Plots!E1:F1", ["Class", "Plots"])
    d.put("Plots!E2:E4", ["Scrub", "Pole", "High forest"])
    d.put("Plots!F2:F4", f"=COUNTIF({spill('$C$2')},E2)")
    d.results = d.keys("EM!AH4:AJ6")
    return d
