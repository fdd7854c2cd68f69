"""Ten people at work and at school around a county."""

import numpy as np

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable

NORM = "_xlfn.NORM.DIST"


def sample(seed, digits, *clusters):
    """Shuffled draws from clusters given as (count, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, count) for count, mean, sd in clusters])
    return rng.permutation(values).round(digits)


def col(number):
    """The letters of a column, with A as 1."""
    rest, last = divmod(number - 1, 26)
    return (col(rest) if rest else "") + chr(65 + last)


@layout(
    one="one SD is centred on the other group's mean",
    filled="the final probabilities use the naive SD for the vaccinated density",
)
def herd_vet(slip):
    """Duplicate wells, averaged and blanked on a plate sheet. Eight rounds side by side, each
    with its new estimates beneath it, and a status for each herd back on the plate sheet."""
    d = Draft(36, 2, sheet="Plate")
    density = sample(1, 3, (15, 0.36, 0.1), (21, 1.0, 0.27))
    scatter = sample(2, 3, (36, 0, 0.012))
    d.put("A1", "BVD bulk milk ELISA, spring round")
    d.put("A2:B2", ["Blank OD", 0.045])
    d.put("A4:F4", ["Herd", "Well 1", "Well 2", "Net OD", "P(vaccinated)", "Status"])
    d.put("A5:A40", [f"H{101 + i}" for i in range(36)])
    d.put("B5:B40", (density + scatter).round(3))
    d.put("C5:C40", (density - scatter).round(3))
    d.put("D5:D40", "=AVERAGE(B5:C5)-$B$2")
    d.put("Fit!A2:A6", ["Group", "Share", "Mean OD", "SD", "Net OD"])
    d.put("Fit!A7:A42", "=Plate!D5")
    d.put("Fit!A44:A47", ["Herds", "New share", "New mean", "New SD"])
    d.put("Fit!C3:D5", [0.5, 0.5, 0.3, 1.2, 0.2, 0.2], start=True)
    for step in range(8):
        a, b, p, q = (col(3 + 5 * step + i) for i in range(4))
        d.put(f"Fit!{a}1", f"Round {step + 1}")
        d.put(f"Fit!{a}2:{b}2", ["Naive", "Vaccinated"])
        if step:
            d.put(f"Fit!{a}3:{b}5", f"={col(5 * step)}45")
        d.put(f"Fit!{a}6:{q}6", ["L naive", "L vacc", "P naive", "P vacc"])
        d.put(f"Fit!{a}7:{b}42", f"={a}$3*{NORM}($A7,{a}$4,{a}$5,FALSE)")
        d.put(f"Fit!{p}7:{q}42", f"={a}7/(${a}7+${b}7)")
        d.put(f"Fit!{p}44:{q}44", f"=SUM({p}7:{p}42)")
        d.put(f"Fit!{p}45:{q}45", f"={p}44/COUNT($A$7:$A$42)")
        d.put(f"Fit!{p}46:{q}46", f"=SUMPRODUCT({p}7:{p}42,$A$7:$A$42)/{p}44")
        d.put(f"Fit!{p}47:{q}47", f"=SQRT(SUMPRODUCT({p}7:{p}42,($A$7:$A$42-{p}46)^2)/{p}44)")
        if slip == "one" and step == 5:
            d.put(f"Fit!{q}47", f"=SQRT(SUMPRODUCT({q}7:{q}42,($A$7:$A$42-{p}46)^2)/{q}44)")
    d.put("I4:J4", ["Naive", "Vaccinated"])
    d.put("H5:H8", ["Share", "Mean OD", "SD", "Herds"])
    d.put("I5:J7", f"=Fit!{p}45")
    d.put("I8:J8", "=COUNTIF($F$5:$F$40,I4)")
    vaccinated = f"$J$5*{NORM}(D5,$J$6,{'$I$7' if slip == 'filled' else '$J$7'},FALSE)"
    d.put("E5:E40", f"={vaccinated}/($I$5*{NORM}(D5,$I$6,$I$7,FALSE)+{vaccinated})")
    d.put("F5:F40", '=IF(E5>0.5,"Vaccinated","Naive")')
    d.results = d.keys("I5:J7")
    return d


@layout(
    one="one posterior has no brackets round its denominator",
    filled="the exponent is typed -(x-mean)^2, which Excel squares after negating",
)
def sixth_form_pupil(slip):
    """Five blocks down the page in a video's notation: variances, the density typed out, yellow
    as one minus blue, and a column for every product."""
    d = Draft(10, 2)
    d.put("A1", "EM algorithm (from the video)")
    for step in range(5):
        t = 3 + 19 * step
        blue, yellow, top, end, total = t + 2, t + 3, t + 6, t + 15, t + 16
        d.put(f"A{t}", f"Iteration {step + 1}")
        d.put(f"B{t + 1}:D{t + 1}", ["mean", "variance", "prior"])
        d.put(f"A{blue}:A{yellow}", ["blue (b)", "yellow (a)"])
        heads = ["x", "P(x|b)", "P(x|a)", "b", "a", "b*x", "a*x", "b(x-mu)^2", "a(x-mu)^2"]
        d.put(f"A{t + 5}:I{t + 5}", heads)
        if step:
            d.put(f"A{top}:A{end}", f"=A{top - 19}")
            d.put(f"B{blue}:D{yellow}", f"=L{top - 19}")
        else:
            d.put(f"A{top}:A{end}", np.sort(sample(3, 1, (5, 3, 1.2), (5, 7.5, 1.4))))
            d.put(f"B{blue}:D{yellow}", [2, 4, 0.5, 8, 4, 0.5], start=True)
        for c, r in (("B", blue), ("C", yellow)):
            square = f"(A{top}-$B${r})^2"
            square = square if slip == "filled" else f"({square})"
            density = f"=1/SQRT(2*PI()*$C${r})*EXP(-{square}/(2*$C${r}))"
            d.put(f"{c}{top}:{c}{end}", density)
        d.put(f"D{top}:D{end}", f"=B{top}*$D${blue}/(B{top}*$D${blue}+C{top}*$D${yellow})")
        if slip == "one" and step == 2:
            d.put(f"D{end}", f"=B{end}*$D${blue}/B{end}*$D${blue}+C{end}*$D${yellow}")
        d.put(f"E{top}:E{end}", f"=1-D{top}")
        d.put(f"F{top}:G{end}", f"=D{top}*$A{top}")
        d.put(f"H{top}:H{end}", f"=D{top}*(A{top}-$L${top})^2")
        d.put(f"I{top}:I{end}", f"=E{top}*(A{top}-$L${top + 1})^2")
        d.put(f"A{total}", "total")
        d.put(f"D{total}:I{total}", f"=SUM(D{top}:D{end})")
        d.put(f"L{t + 5}:N{t + 5}", ["new mean", "new variance", "new prior"])
        first = ["blue", f"=F{total}/D{total}", f"=H{total}/D{total}", f"=D{total}/10"]
        second = ["yellow", f"=G{total}/E{total}", f"=I{total}/E{total}", f"=1-N{top}"]
        d.put(f"K{top}:N{top + 1}", first + second)
    d.results = d.keys(f"L{top}:N{top + 1}")
    return d


@layout(
    one="a copied sheet still takes one mean from two sheets back",
    filled="each tree's total leaves out the mature class",
)
def forestry_officer(slip):
    """Girths become diameters on the cruise sheet. Each of six steps is a copy of the sheet
    before it, with a row for each age class, and a stand summary comes last."""
    d = Draft(48, 3, sheet="Cruise")
    classes = ["Young", "Middle", "Mature"]
    d.put("A1", "Compartment 14b, oak, girth at 1.3 m")
    d.put("A3:D3", ["Tag", "Girth cm", "DBH cm", "Basal area m2"])
    d.put("A4:A51", np.arange(701, 749))
    d.put("B4:B51", sample(4, 0, (20, 45, 10), (17, 92, 15), (11, 155, 24)))
    d.put("C4:C51", "=B4/PI()")
    d.put("D4:D51", "=PI()*(C4/200)^2")
    for step in range(1, 7):
        s = f"Step {step}!"
        d.put(s + "A1", f"Age classes, step {step}")
        d.put(s + "A3:D3", ["Going in", "Mean DBH", "SD", "Proportion"])
        d.put(s + "F3:J3", ["Coming out", "Mean DBH", "SD", "Proportion", "Stems"])
        d.put(s + "A4:A6", classes)
        d.put(s + "F4:F6", classes)
        if step == 1:
            d.put(s + "B4:D6", [12, 5, 0.4, 30, 5, 0.35, 55, 8, 0.25], start=True)
        else:
            d.put(s + "B4:D6", f"='Step {step - 1}'!G4")
        d.put(s + "A9:I9", ["Tag", "DBH", *classes, "Total", *(f"P {c}" for c in classes)])
        d.put(s + "A10:A57", "=Cruise!A4")
        d.put(s + "B10:B57", "=Cruise!C4")
        for r, c, p in zip((4, 5, 6), "CDE", "GHI", strict=True):
            d.put(f"{s}{c}10:{c}57", f"=NORMDIST($B10,$B${r},$C${r},FALSE)*$D${r}")
            d.put(f"{s}J{r}", f"=SUM({p}10:{p}57)")
            d.put(f"{s}G{r}", f"=SUMPRODUCT(B10:B57,{p}10:{p}57)/J{r}")
            d.put(f"{s}H{r}", f"=SQRT(SUMPRODUCT(B10:B57^2,{p}10:{p}57)/J{r}-G{r}^2)")
        d.put(s + "F10:F57", "=SUM(C10:D10)" if slip == "filled" else "=SUM(C10:E10)")
        d.put(s + "G10:I57", "=C10/$F10")
        d.put(s + "I4:I6", "=J4/SUM($J$4:$J$6)")
    if slip == "one":
        d.put("Step 5!B5", "='Step 3'!G5")
    d.put("Stand!A1:B1", ["Plot area ha", 0.25])
    d.put("Stand!A3:F3", ["Class", "Mean DBH", "SD", "Proportion", "Stems/ha", "Basal area/ha"])
    d.put("Stand!A4:A6", classes)
    d.put("Stand!B4:D6", "='Step 6'!G4")
    d.put("Stand!E4:E6", "=ROUND(D4*COUNT(Cruise!$B$4:$B$51)/$B$1,0)")
    d.put("Stand!F4:F6", "=E4*PI()*(B4^2+C4^2)/40000")
    d.results = d.keys("Stand!B4:D6")
    return d


@layout(
    one="the objective stops before the last five days",
    filled="the stressed density is divided by the calm volatility",
)
def risk_analyst(slip):
    """Log returns from closing levels, densities from z-scores, and Solver's five cells in a
    panel with annualised volatilities and the chance of breaching a loss limit."""
    d = Draft(75, 2, sheet="Returns")
    returns = sample(5, 6, (56, 0.0008, 0.005), (19, -0.006, 0.022))
    closes = (7400 * np.exp(np.cumsum([0, *returns]))).round(2)
    d.put("A1:C1", ["Trading day", "Close", "Log return"])
    d.put("D1:I1", ["z calm", "z stress", "f calm", "f stress", "ln f", "P(stress)"])
    d.put("A2:A77", np.arange(76))
    d.put("B2:B77", closes)
    d.put("C3:C77", "=LN(B3/B2)")
    d.put("D3:E77", "=($C3-Model!B$4)/Model!B$5")
    d.put("F3:G77", f"=_xlfn.NORM.S.DIST(D3,FALSE)/Model!{'$B' if slip == 'filled' else 'B'}$5")
    d.put("H3:H77", "=LN(Model!$B$6*F3+Model!$C$6*G3)")
    d.put("I3:I77", "=Model!$C$6*G3/EXP(H3)")
    d.put("Model!A1", "Two-regime model of daily index returns")
    d.put("Model!B3:C3", ["Calm", "Stressed"])
    d.put("Model!A4:A7", ["Daily mean", "Daily vol", "Probability", "Annualised vol"])
    d.put("Model!B4:C5", [-0.000945421, 0.004723430, 0.004975660, 0.018659575], start=True)
    d.put("Model!C6", 0.19042998, start=True)
    d.put("Model!B6", "=1-C6")
    d.put("Model!B7:C7", "=B5*SQRT(252)")
    d.put(
        "Model!A9:B9", ["Neg. log-likelihood", f"=-SUM(Returns!H3:H{72 if slip == 'one' else 77})"]
    )
    d.put("Model!C9", "Solver: min B9 by B4:C5, C6; vols >= 0.0001, 0 <= C6 <= 1")
    d.put("Model!A11:A15", ["Loss limit", "P(breach)", "Breaches", "Normal 99% VaR", "Kurtosis"])
    d.put("Model!B11", -0.025)
    d.put("Model!B12", f"=B6*{NORM}(B11,B4,B5,TRUE)+C6*{NORM}(B11,C4,C5,TRUE)")
    days = "Returns!C3:C77"
    d.put("Model!B13", f'=COUNTIF({days},"<"&B11)')
    d.put("Model!B14", f"=-_xlfn.NORM.INV(0.01,AVERAGE({days}),_xlfn.STDEV.S({days}))")
    d.put("Model!B15", f"=KURT({days})")
    d.results = d.keys("Model!B9")
    return d


@layout(
    one="one membership is overtyped with a round number",
    filled="the second sigma is divided by the first cluster's total",
)
def retired_engineer(slip):
    """Fourteen shaft diameters across the top. Each of twenty rows holds the parameters, the
    fourteen memberships, the running sums and the change, and feeds the row beneath."""
    d = Draft(14, 2)
    d.put("A1", "SHAFTS FROM TWO LATHES - DIA. IN MM")
    d.put("G3", "DIA.")
    d.put("H3:U3", sample(6, 2, (8, 24.92, 0.035), (6, 25.04, 0.04)))
    d.put("A4:F4", ["PASS", "M1", "S1", "M2", "S2", "P1"])
    d.put("H4:U4", [f"W{i}" for i in range(1, 15)])
    d.put("W4:AE4", ["N1", "N2", "SX1", "SX2", "M1'", "M2'", "S1'", "S2'", "DELTA"])
    d.put("A5", 1)
    d.put("A6:A24", "=A5+1")
    d.put("B5:F5", ["=MIN(H3:U3)", "=STDEV(H3:U3)", "=MAX(H3:U3)", "=C5", 0.5], start=True)
    for c, source in zip("BCDEF", ("AA5", "AC5", "AB5", "AD5", "W5/(W5+X5)"), strict=True):
        d.put(f"{c}6:{c}24", "=" + source)
    gap = "((H$3-$B5)/$C5)^2-((H$3-$D5)/$E5)^2"
    d.put("H5:U24", f"=1/(1+(1-$F5)/$F5*$C5/$E5*EXP(0.5*({gap})))")
    if slip == "one":
        d.put("K22", 0.5)
    d.put("W5:W24", "=SUM(H5:U5)")
    d.put("X5:X24", "=COUNT($H$3:$U$3)-W5")
    d.put("Y5:Y24", "=SUMPRODUCT(H5:U5,$H$3:$U$3)")
    d.put("Z5:Z24", "=SUM($H$3:$U$3)-Y5")
    d.put("AA5:AB24", "=Y5/W5")
    d.put("AC5:AC24", "=(SUMPRODUCT(H5:U5,($H$3:$U$3-AA5)^2)/W5)^0.5")
    total = "W5" if slip == "filled" else "X5"
    d.put("AD5:AD24", f"=(SUMPRODUCT(1-H5:U5,($H$3:$U$3-AB5)^2)/{total})^0.5")
    d.put("AE5:AE24", "=ABS(AA5-B5)+ABS(AB5-D5)")
    d.put("A26:F26", ["ANSWER", "=AA24", "=AC24", "=AB24", "=AD24", "=W24/(W24+X24)"])
    d.put("A27:B27", ["OFFSET, MICRONS", "=(D26-B26)*1000"])
    d.results = d.keys("B26:F26")
    return d


@layout(
    one="one mean weights body mass instead of jump height",
    filled="every SD is centred on the squad's average",
)
def sports_scientist(slip):
    """One table of players with a pair of membership columns for each of five rounds, and a
    model sheet on which every parameter of every round has a name."""
    d = Draft(30, 2, sheet="Squad")
    groups = ("Endurance", "Power")
    columns = (
        "Player",
        "Mass",
        "CMJ",
        *(f"{g}{i}" for i in range(1, 6) for g in groups),
        "Profile",
    )
    d.tables["Squad"] = [SheetTable("Jumps", Area.parse("A4:N33"), columns)]
    d.put("A1", "Countermovement jump (cm), pre-season")
    d.put("A3:N3", list(columns))
    d.put("A4:A33", [f"P{i:02}" for i in range(1, 31)])
    d.put("B4:B33", sample(7, 1, (30, 76, 6)))
    d.put("C4:C33", sample(8, 1, (18, 34, 3), (12, 45, 3.8)))
    d.put("Model!A1:B2", ["Players", "=ROWS(Jumps[CMJ])", "Squad mean", "=AVERAGE(Jumps[CMJ])"])
    d.names.update(Players="Model!$B$1", SquadMean="Model!$B$2")
    stems = [f"{what}_{g}" for g in groups for what in ("Share", "Mean", "SD")]
    d.put("Model!A4:G4", ["Round", *stems])
    d.put("Model!A5:A10", np.arange(6))
    d.put("Model!B5:G5", [0.5, 30, 5, 0.5, 48, 5], start=True)
    for i in range(6):
        for c, stem in zip("BCDEFG", stems, strict=True):
            d.names[f"{stem}_{i}"] = f"Model!${c}${5 + i}"
    row = "Jumps[[#This Row],[{}]]".format
    for i in range(1, 6):
        terms = [
            f"Share_{g}_{i - 1}*{NORM}({row('CMJ')},Mean_{g}_{i - 1},SD_{g}_{i - 1},FALSE)"
            for g in groups
        ]
        for j, g in enumerate(groups):
            c, weights = col(2 + 2 * i + j), f"Jumps[{g}{i}]"
            d.put(f"{c}4:{c}33", f"={terms[j]}/({'+'.join(terms)})")
            measure = "Mass" if (slip, i, j) == ("one", 4, 1) else "CMJ"
            centre = "SquadMean" if slip == "filled" else f"Mean_{g}_{i}"
            formulas = [
                f"=SUM({weights})/Players",
                f"=SUMPRODUCT({weights},Jumps[{measure}])/SUM({weights})",
                f"=SQRT(SUMPRODUCT({weights},(Jumps[CMJ]-{centre})^2)/SUM({weights}))",
            ]
            d.put(f"Model!{'BE'[j]}{5 + i}:{'DG'[j]}{5 + i}", formulas)
    d.put("N4:N33", f'=IF({row("Power5")}>{row("Endurance5")},"Power","Endurance")')
    d.put("Model!A12:A13", ["Power athletes", "Effect size"])
    d.put("Model!B12", '=COUNTIF(Jumps[Profile],"Power")')
    d.put("Model!B13", "=(Mean_Power_5-Mean_Endurance_5)/SQRT((SD_Power_5^2+SD_Endurance_5^2)/2)")
    d.results = d.keys("Model!B10:G10")
    return d


@layout(
    one="the final log-likelihood ignores the grain counts",
    filled="the proportions are divided by the number of size classes",
)
def sedimentologist(slip):
    """Grain counts in half-phi classes. Ten passes across the sheet share each count between a
    coarse and a fine population, and the fitted counts go beside the observed ones."""
    counts = [1, 4, 9, 12, 8, 5, 4, 7, 12, 10, 5, 2, 1]
    d = Draft(sum(counts), 2, sheet="Grains")
    d.put("A1", "Thin section TS-07, point count")
    d.put("A7:E7", ["From phi", "To phi", "Mid phi", "Size mm", "Grains"])
    d.put("A8:A20", np.arange(13) / 2 - 1)
    d.put("B8:B20", "=A8+0.5")
    d.put("C8:C20", "=(A8+B8)/2")
    d.put("D8:D20", "=2^(-C8)")
    d.put("E8:E20", counts)
    d.put("D21:E21", ["Total", "=SUM(E8:E20)"])
    d.put("G2:G5", ["Start", "Mean phi", "Sorting", "Proportion"])
    d.put("H2:I2", ["Coarse", "Fine"])
    d.put("H3:I5", [0, 4, 1, 1, 0.5, 0.5], start=True)
    a, b = "HI"
    for step in range(10):
        mix, p, q = (col(11 + 4 * step + i) for i in range(3))
        d.put(f"{mix}2:{q}2", [f"Pass {step + 1}", "Coarse", "Fine"])
        d.put(f"{mix}3:{mix}5", ["Mean phi", "Sorting", "Proportion"])
        d.put(f"{mix}7:{q}7", ["Mixture", "Coarse grains", "Fine grains"])
        coarse, fine = (f"{c}$5*{NORM}($C8,{c}$3,{c}$4,0)" for c in (a, b))
        d.put(f"{mix}8:{mix}20", f"={coarse}+{fine}")
        d.put(f"{p}8:{q}20", f"=$E8*{coarse}/${mix}8")
        d.put(f"{p}21:{q}21", f"=SUM({p}8:{p}20)")
        d.put(f"{p}3:{q}3", f"=SUMPRODUCT({p}8:{p}20,$C8:$C20)/{p}21")
        d.put(f"{p}4:{q}4", f"=SQRT(SUMPRODUCT({p}8:{p}20*($C8:$C20-{p}3)^2)/{p}21)")
        d.put(f"{p}5:{q}5", f"={p}21/" + ("COUNT($E8:$E20)" if slip == "filled" else "$E21"))
        a, b = p, q
    d.put("A24:C24", ["Result", "Coarse", "Fine"])
    d.put("A25:A29", ["Mean phi", "Sorting", "Proportion", "Mean mm", "Log-likelihood"])
    d.put("B25:C27", f"={a}3")
    d.put("B28:C28", "=2^(-B25)")
    d.put("A31:D31", ["Mid phi", "Observed", "Density", "Fitted"])
    d.put("A32:A44", "=C8")
    d.put("B32:B44", "=E8")
    d.put("C32:C44", f"=$B$27*{NORM}(A32,$B$25,$B$26,0)+$C$27*{NORM}(A32,$C$25,$C$26,0)")
    d.put("D32:D44", "=C32*0.5*$E$21")
    d.put(
        "B29", "=SUMPRODUCT(LN(C32:C44))" if slip == "one" else "=SUMPRODUCT(B32:B44,LN(C32:C44))"
    )
    d.results = d.keys("B25:C27")
    return d


@layout(
    one="the cutoff's constant term has the two SDs swapped in its logarithm",
    filled="the slow variance divides by the fast group's total",
)
def hospital_pharmacist(slip):
    """A log of ten iterations on one sheet and a posterior column for each on another. A third
    solves for the cutoff between slow and fast acetylators and scores the week's samples."""
    d = Draft(32, 2, sheet="Patients")
    d.put("A1:B1", ["Sample", "Isoniazid at 3 h (mg/L)"])
    d.put("A2:A33", [f"S{i:03}" for i in range(1, 33)])
    d.put("B2:B33", sample(9, 2, (14, 1.7, 0.5), (18, 4.2, 1.0)))
    heads = ["Iteration", "Mean fast", "Var fast", "Mean slow", "Var slow", "P fast", "P slow"]
    d.put("Log!A1:G1", heads)
    d.put("Log!A2:A12", np.arange(11))
    d.put("Log!B2:F2", [1, 0.8, 5, 0.8, 0.5], start=True)
    d.put("Log!G2:G12", "=1-F2")
    x = "Patients!$B$2:$B$33"
    for r in range(2, 12):
        c = col(r + 1)
        fast, slow = (
            f"Log!${w}${r}*{NORM}($B2,Log!${m}${r},SQRT(Log!${v}${r}),FALSE)"
            for m, v, w in ("BCF", "DEG")
        )
        d.put(f"{c}1", f"P(fast) {r - 1}")
        d.put(f"{c}2:{c}33", f"={fast}/({fast}+{slow})")
        p = f"Patients!{c}2:{c}33"
        total = f"SUM({p})" if slip == "filled" else f"SUMPRODUCT(1-{p})"
        formulas = [
            f"=SUMPRODUCT({p},{x})/SUM({p})",
            f"=SUMPRODUCT({p},({x}-B{r + 1})^2)/SUM({p})",
            f"=SUMPRODUCT(1-{p},{x})/SUMPRODUCT(1-{p})",
            f"=SUMPRODUCT(1-{p},({x}-D{r + 1})^2)/{total}",
            f"=AVERAGE({p})",
        ]
        d.put(f"Log!B{r + 1}:F{r + 1}", formulas)
    d.put("Cutoff!A1:C1", ["Acetylator", "Fast", "Slow"])
    d.put("Cutoff!A2:A4", ["Mean", "SD", "Prevalence"])
    d.put("Cutoff!B2:B4", ["=Log!B12", "=SQRT(Log!C12)", "=Log!F12"])
    d.put("Cutoff!C2:C4", ["=Log!D12", "=SQRT(Log!E12)", "=Log!G12"])
    d.put("Cutoff!A6:A12", ["a", "b", "c", "Discriminant", "Root 1", "Root 2", "Cutoff (mg/L)"])
    ratio = "B4*B3/(C4*C3)" if slip == "one" else "B4*C3/(C4*B3)"
    quadratic = [
        "=1/(2*C3^2)-1/(2*B3^2)",
        "=B2/B3^2-C2/C3^2",
        f"=C2^2/(2*C3^2)-B2^2/(2*B3^2)+LN({ratio})",
        "=B7^2-4*B6*B8",
        "=(-B7+SQRT(B9))/(2*B6)",
        "=(-B7-SQRT(B9))/(2*B6)",
        "=IF(AND(B10>B2,B10<C2),B10,B11)",
    ]
    d.put("Cutoff!B6:B12", quadratic)
    d.put("Cutoff!E1:J1", ["New sample", "mg/L", "Fast", "Slow", "P(slow)", "Phenotype"])
    d.put("Cutoff!E2:E7", [f"N{i}" for i in range(1, 7)])
    d.put("Cutoff!F2:F7", [1.15, 2.48, 3.9, 2.95, 5.6, 1.92])
    d.put("Cutoff!G2:H7", f"=B$4*{NORM}($F2,B$2,B$3,FALSE)")
    d.put("Cutoff!I2:I7", "=H2/(G2+H2)")
    d.put("Cutoff!J2:J7", '=IF(F2>$B$12,"Slow","Fast")')
    d.results = d.keys("Cutoff!B2:C4")
    return d


@layout(
    one="one step's densities are cumulative",
    filled="every step's variances are divided by n instead of the cluster's size",
)
def bootcamp_student(slip):
    """Two spilling LET formulas for each of six steps, with NumPy's names: responsibilities for
    three clusters, and above them the stacked parameters that they give."""
    d = Draft(42, 3, sheet="gmm")
    d.put("A1", "GMM from scratch: session length")
    d.put("A7", "minutes")
    d.put("A8:A49", sample(10, 1, (16, 6, 1.8), (15, 16, 3), (11, 30, 4.5)))
    d.put("B2:B5", ["pi", "mu", "sigma", "log_lik"])
    d.put("C1", "init")
    d.put("C2:E2", "=1/3", start=True)
    d.put("C3:E3", [f"=PERCENTILE(A8:A49,{q})" for q in (0.2, 0.5, 0.8)], start=True)
    d.put("C4:E4", "=_xlfn.STDEV.P($A$8:$A$49)/2", start=True)

    def let(result, **steps):
        pairs = ",".join(f"_xlpm.{name},{value}" for name, value in steps.items())
        return f"_xlfn.LET({pairs},{result})".replace("~", "_xlpm.")

    def densities(theta, cumulative="FALSE"):
        rows = {name: f"INDEX({theta},{i},0)" for i, name in enumerate(("w", "mu", "sigma"), 1)}
        return {"x": "$A$8:$A$49", **rows, "pdf": f"~w*{NORM}(~x,~mu,~sigma,{cumulative})"}

    theta = "C2:E4"
    for step in range(1, 7):
        a, z = col(3 + 4 * step), col(5 + 4 * step)
        d.put(f"{a}1", f"iter {step}")
        d.put(f"{a}7:{z}7", ["resp_0", "resp_1", "resp_2"])
        cumulative = "TRUE" if (slip, step) == ("one", 4) else "FALSE"
        e_step = let("~pdf/MMULT(~pdf,{1;1;1})", **densities(theta, cumulative))
        d.put(f"{a}8:{z}49", "{=" + e_step + "}")
        size = "ROWS(~x)" if slip == "filled" else "~nk"
        m_step = let(
            "_xlfn.VSTACK(~nk/ROWS(~x),~mu,SQRT(~sq))",
            x="$A$8:$A$49",
            resp=f"_xlfn.ANCHORARRAY({a}8)",
            nk="_xlfn.BYCOL(~resp,_xlfn.LAMBDA(~v,SUM(~v)))",
            mu="MMULT(TRANSPOSE(~x),~resp)/~nk",
            sq=f"_xlfn.BYCOL(~resp*(~x-~mu)^2,_xlfn.LAMBDA(~v,SUM(~v)))/{size}",
        )
        d.put(f"{a}2:{z}4", "{=" + m_step + "}")
        theta = f"_xlfn.ANCHORARRAY({a}2)"
        d.put(f"{a}5", "{=" + let("SUM(LN(MMULT(~pdf,{1;1;1})))", **densities(theta)) + "}")
    d.put("AE7", "label")
    argmax = "_xlfn.LAMBDA(_xlpm.v,MATCH(MAX(_xlpm.v),_xlpm.v,0)-1)"
    d.put("AE8:AE49", "{=" + f"_xlfn.BYROW(_xlfn.ANCHORARRAY({a}8),{argmax})" + "}")
    d.results = d.keys(f"{a}2:{z}4")
    return d


@layout(
    one="the three-cluster BIC takes a base-ten logarithm of n",
    filled="the three-cluster SDs are centred on the means that went into the step",
)
def water_analyst(slip):
    """Household use on a meter sheet, a sheet of twelve iterations for each number of clusters,
    and a comparison by BIC from a last block of densities on each."""
    d = Draft(60, 3, sheet="Meters")
    d.put("A1:B1", ["Meter", "Litres per day"])
    d.put("A2:A61", [f"M{4100 + 7 * i}" for i in range(60)])
    d.put("B2:B61", sample(11, 0, (22, 150, 30), (26, 310, 45), (12, 540, 65)))
    starts = {2: [0.5, 0.5, 200, 450, 100, 100], 3: [0.3, 0.4, 0.3, 120, 350, 600, 80, 80, 80]}
    for k, name in ((2, "Two"), (3, "Three")):
        s, width = name + "!", 2 * k + 2
        d.put(s + "A2:A5", ["Weight", "Mean", "SD", "Log-likelihood"])
        d.put(s + "A7", "l/day")
        d.put(s + "A8:A67", "=Meters!B2")
        d.put(f"{s}B2:{col(1 + k)}4", starts[k], start=True)
        for step in range(13):
            a, z, t, p, q = (col(2 + width * step + i) for i in (0, k - 1, k, k + 1, 2 * k))
            d.put(f"{s}{a}1", f"Iteration {step}" if step < 12 else "Final")
            d.put(f"{s}{a}7:{t}7", [*(f"Dens {j + 1}" for j in range(k)), "Total"])
            d.put(f"{s}{a}8:{z}67", f"={a}$2*{NORM}($A8,{a}$3,{a}$4,FALSE)")
            d.put(f"{s}{t}8:{t}67", f"=SUM({a}8:{z}8)")
            d.put(f"{s}{a}5", f"=SUMPRODUCT(LN({t}8:{t}67))")
            if step == 12:
                break
            d.put(f"{s}{p}7:{q}7", [f"Prob {j + 1}" for j in range(k)])
            d.put(f"{s}{p}8:{q}67", f"={a}8/${t}8")
            u, v, w = col(2 + width * (step + 1)), col(1 + k + width * (step + 1)), f"{p}8:{p}67"
            centre = a if (slip, k) == ("filled", 3) else u
            d.put(f"{s}{u}2:{v}2", f"=AVERAGE({w})")
            d.put(f"{s}{u}3:{v}3", f"=SUMPRODUCT({w},$A8:$A67)/SUM({w})")
            d.put(f"{s}{u}4:{v}4", f"=SQRT(SUMPRODUCT({w},($A8:$A67-{centre}3)^2)/SUM({w}))")
        d.put(f"Compare!A{k + 2}:B{k + 2}", [k, f"={s}{a}5"])
        d.results += d.keys(f"{s}{a}2:{z}4")
    d.put("Compare!A1:B1", ["Households", "=COUNT(Meters!B2:B61)"])
    d.put("Compare!A3:E3", ["Clusters", "Log-likelihood", "Parameters", "BIC", "AIC"])
    d.put("Compare!C4:C5", "=3*A4-1")
    d.put("Compare!D4:D5", "=C4*LN($B$1)-2*B4")
    if slip == "one":
        d.put("Compare!D5", "=C5*LOG($B$1)-2*B5")
    d.put("Compare!E4:E5", "=2*C4-2*B4")
    d.put("Compare!A7:B8", ["BIC gain", "=D4-D5", "Use", '=IF(D5<D4,"3 segments","2 segments")'])
    return d
