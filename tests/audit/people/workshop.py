"""Ten people who weigh, time, price and test things for a living."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as column

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable


def sample(seed, digits, *groups):
    """Shuffled, rounded draws from groups given as (count, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, count) for count, mean, sd in groups])
    return rng.permutation(values).round(digits)


def across(d, address, *contents, start=False):
    """Enter the contents side by side from the address, which may be a column to fill down."""
    keys = d.keys(address)
    (sheet, top, left), bottom = keys[0], keys[-1][1]
    for i, content in enumerate(contents):
        c = column(left + i)
        d.put(f"{sheet}!{c}{top + 1}:{c}{bottom + 1}", content, start=start)


@layout(
    one="on the Pass 5 tab, head B's mean is still divided by the total on Pass 4",
    filled="every spread is divided by all the bottles, not by the head's share of them",
)
def brewery_quality_manager(slip):
    """Fill volumes from two filler heads: a tab copied for each pass, and an underfill report."""
    d = Draft(36, 2, sheet="Fills")
    d.put("A1", "Pale ale 330 ml: fill check, line 2")
    across(d, "A3", "Bottle", "Gross g", "Tare g", "Fill ml")
    d.put("A4:A39", np.arange(1, 37))
    tare = sample(101, 1, (36, 205, 0.8))
    d.put("B4:B39", (sample(102, 1, (14, 332.5, 1.3), (22, 336.6, 1.2)) + tare).round(1))
    d.put("C4:C39", tare)
    d.put("D4:D39", "=(B4-C4)/$G$3")
    d.put("F3:F4", ["Density g/ml", "Label ml"])
    d.put("G3:G4", [1.008, 330])
    for t in range(1, 7):
        d.sheet, last = f"Pass {t}", f"'Pass {t - 1}'!"
        across(d, "A1", "Going in", "Head A", "Head B")
        across(d, "H1", "Coming out", "Head A", "Head B")
        d.put("A2:A4", ["Mean", "SD", "Share"])
        d.put("H2:H5", ["Mean", "SD", "Share", "Bottles"])
        d.put("B2:C4", f"={last}I2" if t > 1 else [329, 335, 2, 2, 0.5, 0.5], start=t == 1)
        across(d, "A7", "Fill ml", "Curve A", "Curve B", "Both", "From A", "From B")
        d.put("A8:A43", "=Fills!D4")
        d.put("B8:C43", "=B$4*_xlfn.NORM.DIST($A8,B$2,B$3,FALSE)")
        d.put("D8:D43", "=B8+C8")
        d.put("E8:F43", "=B8/$D8")
        d.put("I2:J2", "=SUMPRODUCT(E8:E43,$A8:$A43)/I5")
        size = "COUNT($A8:$A43)" if slip == "filled" else "I5"
        d.put("I3:J3", f"=SQRT(SUMPRODUCT(E8:E43,($A8:$A43-I2)^2)/{size})")
        d.put("I4:J4", "=I5/COUNT($A8:$A43)")
        d.put("I5:J5", "=SUM(E8:E43)")
        if slip == "one" and t == 5:
            d.put("J2", f"=SUMPRODUCT(F8:F43,$A8:$A43)/{last}J5")
    d.sheet = "Report"
    across(d, "A1", "Filler report", "Head A", "Head B")
    d.put("A2:A6", ["Mean fill", "SD", "Share", "Under label", "Whole line under label"])
    d.put("B2:C4", "='Pass 6'!I2")
    d.put("B5:C5", "=_xlfn.NORM.DIST(Fills!$G$4,B2,B3,TRUE)")
    d.put("B6", "=SUMPRODUCT(B4:C4,B5:C5)")
    d.results = d.keys("B2:C4")
    return d


@layout(
    one="Solver's target sums a typed range that leaves out the two vans added last",
    filled="the town column takes the spread of the mixed routes",
)
def fleet_manager(slip):
    """Fuel-card totals in an Excel table, three kinds of route, named cells and Solver."""
    d = Draft(45, 3, sheet="Fuel")
    heads = ("Van", "Km", "Litres", "Use", "Motorway", "Mixed", "Town", "LogLik", "Route")
    d.tables["Fuel"] = [SheetTable("Vans", Area.parse("A4:I48"), heads)]
    d.put("A1", "Diesel vans, March: litres per 100 km")
    across(d, "A3", *heads)
    km = sample(201, 0, (45, 2600, 500))
    use = sample(202, 2, (17, 7.6, 0.5), (16, 9.8, 0.6), (12, 12.9, 0.9))
    d.put("A4:A48", [f"V{101 + i}" for i in range(45)])
    d.put("B4:B48", km)
    d.put("C4:C48", (km * use / 100).round(1))
    row = "Vans[[#This Row],[{}]]".format
    d.put("D4:D48", f"={row('Litres')}/{row('Km')}*100")
    across(d, "Model!A3", "Route", "Average", "Spread", "Share", "Vans")
    d.put("Model!A1", "Solver: maximise B8 by changing B4:C6 and D4:D5")
    d.put("Model!A4:A6", list(heads[4:7]))
    for j, route in enumerate(heads[4:7]):
        for c, name in zip("BCD", ("Avg", "Spread", "Share"), strict=True):
            d.names[f"{name}_{route}"] = f"Model!${c}${4 + j}"
        spread = "Mixed" if slip == "filled" and route == "Town" else route
        curve = f"_xlfn.NORM.DIST({row('Use')},Avg_{route},Spread_{spread},FALSE)"
        d.put(f"{'EFG'[j]}4:{'EFG'[j]}48", f"=Share_{route}*{curve}")
    curves = "Vans[[#This Row],[Motorway]:[Town]]"
    d.put("H4:H48", f"=LN(SUM({curves}))")
    d.put("I4:I48", f"=INDEX(Model!$A$4:$A$6,MATCH(MAX({curves}),{curves},0))")
    d.sheet = "Model"
    d.put("B4:C6", [7.666205, 0.510232, 9.998541, 0.447175, 12.85194, 1.214005], start=True)
    d.put("D4:D5", [0.377746, 0.362856], start=True)
    d.put("D6", "=1-D4-D5")
    d.put("E4:E6", "=COUNTIF(Vans[Route],A4)")
    d.put("A8:A10", ["Log-likelihood", "Fleet l/100 km", "Query a town van above"])
    d.put("B8", "=SUM(Fuel!H4:H46)" if slip == "one" else "=SUM(Vans[LogLik])")
    d.put("B9", "=SUM(Vans[Litres])/SUM(Vans[Km])*100")
    d.put("B10", "=Avg_Town+2*Spread_Town")
    d.results = d.keys("B8")
    return d


@layout(
    one="round 6's pullet share is divided by the number of bands, not of birds",
    filled="the mean squares use the chance of each sex in place of its number of birds",
)
def poultry_adviser(slip):
    """A tally of as-hatched broilers in 100 g bands, with eight rounds copied to the right."""
    counts = [1, 3, 7, 11, 10, 7, 6, 9, 10, 8, 4, 2]
    d = Draft(sum(counts), 2, sheet="Shed 3")
    d.put("A1", "Day 35 weighing, as hatched")
    across(d, "A8", "From g", "To g", "Middle", "Birds")
    d.put("A9:A20", np.arange(1700, 2900, 100))
    across(d, "B9:B20", "=A9+100", "=AVERAGE(A9:B9)", counts)
    across(d, "C21", "Total", "=SUM(D9:D20)")
    d.put("E4:E6", ["Share", "Mean g", "SD g"])
    d.put("E22:E25", ["New share", "New mean", "Mean square", "New SD"])
    for t in range(8):
        p, a, b = (column(5 + 4 * t + i) for i in range(3))
        across(d, f"{p}3", f"Round {t + 1}", "Pullets", "Cockerels")
        if t:
            old = column(2 + 4 * t)
            for r, source in ((4, 22), (5, 23), (6, 25)):
                d.put(f"{a}{r}:{b}{r}", f"={old}{source}")
        else:
            d.put("G4:H6", [0.5, 0.5, 2000, 2600, 200, 200], start=True)
        across(d, f"{p}8", "Chance pullet", "Pullets", "Cockerels")
        f, g = (f"{c}$4*NORMDIST($C9,{c}$5,{c}$6,0)" for c in (a, b))
        across(d, f"{p}9:{p}20", f"={f}/({f}+{g})", f"=$D9*{p}9", f"=$D9-{a}9")
        d.put(f"{a}21:{b}21", f"=SUM({a}9:{a}20)")
        d.put(f"{a}22:{b}22", f"={a}21/$D$21")
        d.put(f"{a}23:{b}23", f"=SUMPRODUCT($C$9:$C$20,{a}9:{a}20)/{a}21")
        for c, chance in ((a, f"{p}9:{p}20"), (b, f"1-{p}9:{p}20")):
            birds = chance if slip == "filled" else f"{c}9:{c}20"
            d.put(f"{c}24", f"=SUMPRODUCT(($C$9:$C$20-{c}23)^2,{birds})/{c}21")
        d.put(f"{a}25:{b}25", f"=SQRT({a}24)")
        if slip == "one" and t == 5:
            d.put(f"{a}22", f"={a}21/COUNT($D$9:$D$20)")
    across(d, "A28", "For the grower", "Pullets", "Cockerels")
    d.put("A29:A33", ["Share", "Mean g", "SD g", "CV %", "Within 10% of mean"])
    for r, source in ((29, 22), (30, 23), (31, 25)):
        d.put(f"B{r}:C{r}", f"={a}{source}")
    d.put("B32:C32", "=100*B31/B30")
    d.put("B33:C33", "=NORMDIST(1.1*B30,B30,B31,1)-NORMDIST(0.9*B30,B30,B31,1)")
    d.results = d.keys("B29:C31")
    return d


@layout(
    one="step 12's large-loss mean has the attritional sigma in one of its densities",
    filled="new claims are scored on the amount in thousands where its logarithm belongs",
)
def pricing_assistant(slip):
    """Lognormal claim sizes: each of 15 steps is one row of SUMPRODUCTs over a named range."""
    d = Draft(60, 2, sheet="Claims")
    across(d, "A1", "Claim", "Incurred", "Index", "Log of indexed")
    d.put("A2:A61", [f"EW{4100 + 7 * i}" for i in range(60)])
    d.put("B2:B61", np.exp(sample(401, 4, (43, 7.0, 0.6), (17, 9.0, 0.75))).round(2))
    d.put("C2:C61", [1.12] * 20 + [1.06] * 20 + [1] * 20)
    d.put("D2:D61", "=LN(B2*C2)")
    d.names["LnLoss"] = "Claims!$D$2:$D$61"
    d.sheet = "Fit"
    d.put("A1", "Escape of water: attritional (1) and large (2) severity")
    across(d, "A3", "Step", "w1", "w2", "mu1", "mu2", "sigma1", "sigma2", "LL", "Gain")
    d.put("A4:A19", np.arange(16))
    across(d, "B4", 0.6, "=1-B4", start=True)
    across(d, "D4", *(f"=QUARTILE(LnLoss,{q})" for q in (1, 3)), 1, 1, start=True)
    f = "B4*_xlfn.NORM.DIST(LnLoss,D4,F4,FALSE)"
    g = "C4*_xlfn.NORM.DIST(LnLoss,E4,G4,FALSE)"
    d.put("B5:B19", f"=SUMPRODUCT({f}/({f}+{g}))/ROWS(LnLoss)")
    d.put("C5:C19", "=1-B5")
    for own, w, mu, sd in ((f, "B", "D", "F"), (g, "C", "E", "G")):
        tail = f"{own}/({f}+{g}))/({w}5*ROWS(LnLoss))"
        d.put(f"{mu}5:{mu}19", f"=SUMPRODUCT(LnLoss*{tail}")
        d.put(f"{sd}5:{sd}19", f"=SQRT(SUMPRODUCT((LnLoss-{mu}5)^2*{tail})")
    if slip == "one":
        before, _, after = d.cells[d.keys("E16")[0]].rpartition("G15")
        d.put("E16", f"{before}F15{after}")
    d.put("H4:H19", f"=SUMPRODUCT(LN({f}+{g}))")
    d.put("I5:I19", "=H5-H4")
    d.sheet = "Pricing"
    across(d, "A1", "Selected", "Attritional", "Large")
    d.put("A2:A8", ["Weight", "mu", "sigma", "Mean cost", "Severity", "Frequency", "Risk premium"])
    for r, c in ((2, "B"), (3, "D"), (4, "F")):
        d.put(f"B{r}:C{r}", f"=Fit!{c}19")
    d.put("B5:C5", "=EXP(B3+B4^2/2)")
    d.put("B6", "=SUMPRODUCT(B2:C2,B5:C5)")
    d.put("B7", 0.021)
    d.put("B8", "=B6*B7")
    across(d, "A11", "New claim", "Attritional", "Large", "P(large)")
    d.put("A12:A15", [1500, 3000, 5000, 12000])
    size = "$A12/1000" if slip == "filled" else "LN($A12)"
    d.put("B12:C15", f"=B$2*_xlfn.NORM.DIST({size},B$3,B$4,FALSE)")
    d.put("D12:D15", "=C12/SUM(B12:C12)")
    d.results = d.keys("B2:C4")
    return d


@layout(
    one="step 7's responsibilities still read the weights of step 5",
    filled="the jitter is left as a variance and passed to the next step as a deviation",
)
def network_engineer(slip):
    """Round trips over three paths, in Excel 365: LET, and a spilled matrix for each step."""
    d = Draft(48, 3, sheet="ping")
    across(d, "A1", "icmp_seq", "rtt_ms")
    d.put("A2:A49", np.arange(1, 49))
    d.put("B2:B49", sample(501, 2, (23, 18, 1.4), (15, 24, 2.0), (10, 35, 4.0)))
    d.put("D1:D2", ["p50", "p95"])
    d.put("E1", "=MEDIAN(B2:B49)")
    d.put("E2", "=_xlfn.PERCENTILE.INC(B2:B49,0.95)")
    d.names["rtt"] = "ping!$B$2:$B$49"
    d.sheet = "em"
    d.put("A2:A4", ["w", "mu", "jitter"])
    across(d, "A1", "seed", "primary", "backup", "vpn")
    d.put("B2:D4", [0.4, 0.3, 0.3, 15, 25, 40, 4, 4, 4], start=True)
    for t in range(1, 9):
        label, a, c = column(4 * t), column(4 * t + 1), column(4 * t + 3)
        w, mu, sd = (f"{column(4 * t - 3)}{r}:{column(4 * t - 1)}{r}" for r in (2, 3, 4))
        if slip == "one" and t == 7:
            w = "V2:X2"
        across(d, f"{label}1", f"step {t}", "primary", "backup", "vpn")
        d.put(f"{a}6", "resp")
        d.put(
            f"{a}7:{c}54",
            f"{{=_xlfn.LET(_xlpm.z,(rtt-{mu})/{sd},_xlpm.p,{w}*EXP(-0.5*_xlpm.z^2)/{sd},"
            "_xlpm.p/MMULT(_xlpm.p,{1;1;1}))}",
        )
        resp, ones = f"_xlfn.ANCHORARRAY({a}7)", "_xlfn.SEQUENCE(1,ROWS(rtt),1,0)"
        d.put(f"{a}2:{c}2", f"{{=MMULT({ones},{resp})/ROWS(rtt)}}")
        let = f"_xlfn.LET(_xlpm.g,{resp},_xlpm.u,{ones},"
        size = "MMULT(_xlpm.u,_xlpm.g)"
        d.put(f"{a}3:{c}3", f"{{={let}MMULT(_xlpm.u,_xlpm.g*rtt)/{size})}}")
        var = f"MMULT(_xlpm.u,_xlpm.g*(rtt-_xlfn.ANCHORARRAY({a}3))^2)/{size}"
        d.put(f"{a}4:{c}4", f"{{={let}{var if slip == 'filled' else f'SQRT({var})'})}}")
    across(d, "ping!D5", "alert above", f"=em!{a}3+3*em!{a}4")
    across(d, "ping!D6", "off primary", f"=1-em!{a}2")
    d.results = d.keys(f"{a}2:{c}4")
    return d


@layout(
    one="the mixture's BIC counts four parameters, forgetting the proportion",
    filled="the constant of each density has the variance outside the square root",
)
def glucose_device_tester(slip):
    """Meter bias against the analyser: five blocks down the page, then one strip lot or two."""
    d = Draft(24, 2, sheet="Readings")
    d.put("A1", "System accuracy, strips of unknown lot (mg/dL)")
    across(d, "A3", "Sample", "Analyser", "Meter", "Bias %", "Within 15%")
    reference = sample(601, 0, (24, 190, 35))
    bias = sample(602, 2, (15, -1.5, 2.2), (9, 8, 2.8))
    across(d, "A4:A27", np.arange(1, 25), reference, (reference * (1 + bias / 100)).round())
    across(d, "D4:D27", "=100*(C4-B4)/B4", '=IF(ABS(D4)<=15,"PASS","FAIL")')
    d.sheet = "EM"
    for t in range(6):
        h = 1 + 32 * t
        p, m, v, top, end = h + 1, h + 2, h + 3, h + 6, h + 29
        across(d, f"A{h}", f"Iteration {t + 1}" if t < 5 else "Final", "Lot 1", "Lot 2")
        d.put(f"A{p}:A{v}", ["Proportion", "Mean bias", "Variance"])
        if t:
            x, r = f"$A{top - 32}:$A{end - 32}", f"E{top - 32}:E{end - 32}"
            d.put(f"B{p}:C{p}", f"=AVERAGE({r})")
            d.put(f"B{m}:C{m}", f"=SUMPRODUCT({r},{x})/SUM({r})")
            d.put(f"B{v}:C{v}", f"=SUMPRODUCT({r},{x},{x})/SUM({r})-B{m}^2")
        else:
            d.put("B2:C4", [0.5, 0.5, 0, 5, 16, 16], start=True)
        across(d, f"A{top - 1}", "Bias %", "f1", "f2", "Mixture", "P(lot 1)", "P(lot 2)", "ln")
        d.put(f"A{top}:A{end}", "=Readings!D4")
        scale = f"(SQRT(2*PI())*B${v})" if slip == "filled" else f"SQRT(2*PI()*B${v})"
        d.put(f"B{top}:C{end}", f"=EXP(-(($A{top}-B${m})^2)/(2*B${v}))/{scale}")
        d.put(f"D{top}:D{end}", f"=SUMPRODUCT(B${p}:C${p},B{top}:C{top})")
        d.put(f"E{top}:F{end}", f"=B${p}*B{top}/$D{top}")
        d.put(f"G{top}:G{end}", f"=LN(D{top})")
        across(d, f"F{end + 1}", "ln L", f"=SUM(G{top}:G{end})")
    d.results = d.keys(f"B{p}:C{v}")
    d.sheet = "Conclusion"
    across(d, "A1", "n", "=COUNT(Readings!D4:D27)")
    across(d, "A3", "Model", "ln L", "BIC")
    single = "=-B1/2*(LN(2*PI()*_xlfn.VAR.P(Readings!D4:D27))+1)"
    across(d, "A4", "One lot", single, "=-2*B4+2*LN(B1)")
    across(d, "A5", "Two lots", f"=EM!G{end + 1}", f"=-2*B5+{4 if slip == 'one' else 5}*LN(B1)")
    across(d, "A7", "Finding", '=IF(C5<C4,"Mixed lots","Single lot")')
    return d


@layout(
    one="one coin's probability in the fourth revision is overtyped with 1",
    filled="the catalogue's probabilities use the shares first guessed",
)
def museum_conservator(slip):
    """Sixteen denarii across the page, one standard deviation for both issues, six revisions."""
    d = Draft(16, 2, sheet="Hoard")
    d.put("A1", "Denarii after cleaning: heavy and light standard")
    d.put("A3:A4", ["Accession", "Weight (g)"])
    d.put("B3:Q3", [f"1987.14.{i}" for i in range(1, 17)])
    weights = sample(701, 2, (10, 3.36, 0.13), (6, 2.98, 0.13))
    d.put("B4:Q4", weights)
    across(d, "S3", "Standard", "Share", "Mean (g)", "Common SD")
    d.put("S4:S5", ["Heavy", "Light"])
    d.put("T4:U5", [0.5, 3.4, 0.5, 2.9], start=True)
    d.put("V4", "=STDEV(B4:Q4)", start=True)
    for t in range(6):
        h, o = 7 + 6 * t, 4 + 6 * t
        r = h + 3
        rows = [f"Revision {t + 1}", "Fit to heavy", "Fit to light", "P(heavy)", "P(light)"]
        d.put(f"A{h}:A{h + 4}", rows)
        d.put(f"B{h + 1}:Q{h + 2}", f"=$T{o}*NORMDIST(B$4,$U{o},$V${o},FALSE)")
        d.put(f"B{r}:Q{r + 1}", f"=B{h + 1}/SUM(B${h + 1}:B${h + 2})")
        d.put(f"S{r}:S{r + 1}", ["Heavy", "Light"])
        d.put(f"T{r}:T{r + 1}", f"=AVERAGE(B{r}:Q{r})")
        d.put(f"U{r}:U{r + 1}", f"=SUMPRODUCT($B$4:$Q$4,B{r}:Q{r})/SUM(B{r}:Q{r})")
        squares = "+".join(f"SUMPRODUCT(B{i}:Q{i},($B$4:$Q$4-U{i})^2)" for i in (r, r + 1))
        d.put(f"V{r}", f"=SQRT(({squares})/COUNT($B$4:$Q$4))")
    if slip == "one":
        d.put(f"{column(1 + int(np.abs(weights - 3.2).argmin()))}28", 1)
    d.results = d.keys("T40:U41") + d.keys("V40")
    d.put("A44:A46", ["For the catalogue", "P(heavy)", "Attribution"])
    share = 4 if slip == "filled" else 40
    f, g = (f"$T${share + j}*NORMDIST(B4,$U${40 + j},$V$40,FALSE)" for j in (0, 1))
    d.put("B45:Q45", f"={f}/({f}+{g})")
    d.put("B46:Q46", '=IF(B45>0.9,"heavy",IF(B45<0.1,"light","uncertain"))')
    return d


@layout(
    one="the grader setting has the two shares the wrong way up in its logarithm",
    filled="both squared-gap columns measure from the lower mode's new mean",
)
def hatchery_manager(slip):
    """Parr lengths: one step, pasted back as values until it settles, then a grader setting."""
    d = Draft(50, 2, sheet="Tank 7")
    d.put("A1", "October grade. Paste F4:G6 as values over B4:C6 until I4 says Settled.")
    across(d, "A3", "In use", "Lower", "Upper")
    across(d, "E3", "Next", "Lower", "Upper")
    for c in "AE":
        d.put(f"{c}4:{c}6", ["Share", "Mean mm", "SD mm"])
    d.put("B4:C6", [0.299558, 0.700442, 76.665761, 108.408933, 7.065816, 9.1584], start=True)
    across(d, "A9", "Fish", "Fork mm", "Lower", "Upper", "P lower", "P upper")
    across(d, "G9", "P x mm (L)", "P x mm (U)", "P x gap sq (L)", "P x gap sq (U)", "Grade")
    across(d, "A10:A59", np.arange(1, 51), sample(801, 0, (18, 79, 7), (32, 108, 10)))
    d.put("C10:D59", "=_xlfn.NORM.DIST($B10,B$5,B$6,FALSE)*B$4")
    d.put("E10:F59", "=IFERROR(C10/($C10+$D10),0)")
    d.put("G10:H59", "=E10*$B10")
    d.put("I10:J59", f"=E10*POWER($B10-{'$F$5' if slip == 'filled' else 'F$5'},2)")
    d.put("K10:K59", '=IF(F10>E10,"S1","S2")')
    d.put("A60", "Totals")
    d.put("E60:J60", "=SUM(E10:E59)")
    d.put("F4:G4", "=E60/SUM($E60:$F60)")
    d.put("F5:G5", "=G60/E60")
    d.put("F6:G6", "=SQRT(I60/E60)")
    d.put("I3", "Check")
    d.put("I4", '=IF(SUMXMY2(B4:C6,F4:G6)<0.0001,"Settled","Paste again")')
    d.put("M3:M8", ["a", "b", "c", "Grade at mm", "Fish in tank", "Spring smolts"])
    d.put("N3", "=1/G6^2-1/F6^2")
    d.put("N4", "=2*(F5/F6^2-G5/G6^2)")
    odds = "G4*G6/(F4*F6)" if slip == "one" else "F4*G6/(G4*F6)"
    d.put("N5", f"=G5^2/G6^2-F5^2/F6^2+2*LN({odds})")
    d.put("N6", "=(-N4-SQRT(N4^2-4*N3*N5))/(2*N3)")
    d.put("N7", 42000)
    d.put("N8", "=ROUND(N7*G4,-2)")
    d.results = d.keys("F4:G6")
    return d


@layout(
    one="the second go's total for group B adds nine of the ten cells",
    filled="the share for group A lacks the brackets round its denominator",
)
def bursars_assistant(slip):
    """Ten lunch accounts, as a course exercise: three goes, one small operation to a column."""
    d = Draft(10, 2)
    d.put("A1", "Statistics course, week 6: weekly canteen spend (snacks or full lunches?)")
    across(d, "A3", "My guesses", "average", "st dev", "how many %")
    d.put("A4:A5", ["Group A", "Group B"])
    d.put("B4:D5", [6, 3, 50, 13, 3, 50], start=True)
    spend = [4.2, 12.5, 6.8, 14.1, 9.3, 5.5, 13.2, 11.4, 7.6, 15.75]
    o = 4
    for t, title in enumerate(("First go", "Second go", "Third go")):
        h = 7 + 18 * t
        a, z, s, r = h + 2, h + 11, h + 12, h + 15
        d.put(f"A{h}", title)
        across(d, f"A{h + 1}", "Spend", "z A", "z B", "height A", "height B", "share A", "share B")
        across(d, f"H{h + 1}", "A x spend", "B x spend", "A x diff sq", "B x diff sq", "check")
        d.put(f"A{a}:A{z}", f"=A{a - 18}" if t else spend)
        for j, (score, height, part, total, square) in enumerate(("BDFHJ", "CEGIK")):
            i, new = o + j, r + j
            d.put(f"{score}{a}:{score}{z}", f"=STANDARDIZE(A{a},$B${i},$C${i})")
            curve = f"_xlfn.NORM.S.DIST({score}{a},FALSE)/$C${i}"
            d.put(f"{height}{a}:{height}{z}", f"={curve}*$D${i}/100")
            d.put(f"{total}{a}:{total}{z}", f"=SUM({part}{a}*A{a})")
            d.put(f"{square}{a}:{square}{z}", f"={part}{a}*(A{a}-$B${new})*(A{a}-$B${new})")
            spread, percent = f"=({square}{s}/{part}{s})^0.5", f"={part}{s}/10*100"
            across(d, f"A{new}", f"Group {'AB'[j]}", f"={total}{s}/{part}{s}", spread, percent)
        both = f"D{a}+E{a}"
        d.put(f"F{a}:F{z}", f"=D{a}/{both}" if slip == "filled" else f"=D{a}/({both})")
        d.put(f"G{a}:G{z}", f"=E{a}/({both})")
        d.put(f"L{a}:L{z}", f"=F{a}+G{a}")
        d.put(f"A{s}", "TOTAL")
        d.put(f"F{s}:K{s}", "=" + "+".join(f"F{i}" for i in range(a, s)))
        if slip == "one" and t == 1:
            d.put(f"I{s}", "=" + "+".join(f"I{i}" for i in range(a, s) if i != a + 4))
        across(d, f"A{r - 1}", "Better guesses", "average", "st dev", "how many %")
        o = r
    across(d, "A62", "Ordinary average", "=AVERAGE(A9:A18)")
    across(d, "A63", "Should be the same", "=(B58*D58+B59*D59)/100")
    d.results = d.keys("B58:D59")
    return d


@layout(
    one="the last iteration's means are weighted over the capacity column, not the resistance",
    filled="the log densities add the log of sigma where they should subtract it",
)
def battery_test_engineer(slip):
    """Four grades of cell resistance: log-sum-exp on one sheet, a row per iteration on another."""
    d = Draft(64, 4, sheet="Cells")
    across(d, "A1", "Serial", "Capacity Ah", "DCIR mOhm", "Bin")
    groups = (22, 21, 0.7), (20, 24, 0.8), (14, 27.5, 1.0), (8, 33, 1.7)
    serials = [f"C21-{i:03}" for i in range(1, 65)]
    across(d, "A2:A65", serials, sample(1001, 3, (64, 4.85, 0.04)), sample(1002, 2, *groups))
    d.sheet = "Params"
    heads = [f"{name}_{j}" for name in ("N", "pi", "mu", "sigma") for j in range(1, 5)]
    across(d, "A1", "iter", *heads, "logL", "converged")
    d.put("A2:A12", np.arange(11))
    d.put("F2:Q2", [0.25] * 4 + [20, 24, 28, 34] + [1.5] * 4, start=True)
    x, sign = "Cells!$C$2:$C$65", "+" if slip == "filled" else "-"
    for t in range(11):
        a, b, top, total, g, h = (column(11 * t + i) for i in (0, 3, 4, 5, 6, 9))
        r, new = t + 2, t + 3
        d.put(f"Estep!{a}1", f"iter {t}")
        logs, gammas = ([f"{name}_{j}" for j in range(1, 5)] for name in ("lp", "gamma"))
        across(d, f"Estep!{a}2", *logs, "max", "lse", *gammas)
        d.put(
            f"Estep!{a}3:{b}66",
            f"=LN(Params!F${r}){sign}LN(Params!N${r})-0.5*LN(2*PI())"
            f"-0.5*((Cells!$C2-Params!J${r})/Params!N${r})^2",
        )
        d.put(f"Estep!{top}3:{top}66", f"=MAX({a}3:{b}3)")
        d.put(f"Estep!{total}3:{total}66", f"={top}3+LN(SUMPRODUCT(EXP({a}3:{b}3-{top}3)))")
        d.put(f"Estep!{g}3:{h}66", f"=EXP({a}3-${total}3)")
        d.put(f"R{r}", f"=SUM(Estep!{total}3:{total}66)")
        if t < 10:
            source = "Cells!$B$2:$B$65" if slip == "one" and t == 9 else x
            mean = f"MMULT(TRANSPOSE({source}),Estep!{g}3:{h}66)/B{new}:E{new}"
            d.put(f"B{new}:E{new}", f"=SUM(Estep!{g}3:{g}66)")
            d.put(f"J{new}:M{new}", f"{{={mean}}}")
            d.put(f"N{new}:Q{new}", f"=SQRT(SUMPRODUCT(Estep!{g}3:{g}66*({x}-J{new})^2)/B{new})")
    d.put("F3:I12", "=B3/SUM($B3:$E3)")
    d.put("S3:S12", "=ABS(R3-R2)<0.001")
    d.put("Cells!D2:D65", f"=MATCH(MAX(Estep!{g}3:{h}3),Estep!{g}3:{h}3,0)")
    across(d, "A15", "AIC", "=2*(3*4-1)-2*R12")
    across(d, "A16", "Reject rate", "=COUNTIF(Cells!D2:D65,4)/COUNT(Cells!C2:C65)")
    d.results = d.keys("F12:Q12")
    return d
