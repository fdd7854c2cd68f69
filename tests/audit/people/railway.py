"""Mixture fits as people who work for a railway lay them out."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letter

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable


def sample(seed, digits, *groups):
    """Shuffled, rounded values from groups given as (size, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, size) for size, mean, sd in groups])
    return rng.permutation(values).round(digits)


def across(d, address, *contents):
    """Type one label, value or formula after another, rightwards from `address`."""
    sheet, row, column = d.keys(address)[0]
    for offset, content in enumerate(contents):
        if content is not None:
            d.put(f"{sheet}!{letter(column + offset)}{row + 1}", content)


@layout(
    one="one standard deviation is taken around the other group's mean",
    filled="every mean divides by the number of stops instead of the group's share of them",
)
def dwell_time_analyst(slip):
    """Dwells come from an export's clock times. Eight passes side by side, parameters on top."""
    d = Draft(48, 2, sheet="Export")
    arrivals = 6 * 3600 + 900 * np.arange(48) + sample(1, 0, (48, 60, 25))
    across(d, "A1", "Headcode", "Wheel stop", "Wheel start", "Dwell (s)")
    d.put("A2:A49", [f"2K{10 + i}" for i in range(48)])
    d.put("B2:B49", arrivals / 86400)
    d.put("C2:C49", (arrivals + sample(2, 0, (33, 43, 8), (15, 80, 17))) / 86400)
    d.put("D2:D49", "=ROUND((C2-B2)*86400,0)")
    d.put("EM!A1", "Platform 2 dwells: routine and extended")
    d.put("EM!A4:A6", ["Mean", "SD", "Share"])
    d.put("EM!A8", "Dwell (s)")
    d.put("EM!A9:A56", "=Export!D2")
    d.put("EM!B4:C6", [40, 90, 15, 15, 0.5, 0.5], start=True)
    x = "$A$9:$A$56"
    for step in range(9):
        a, b, total, p, q = (letter(1 + 6 * step + i) for i in range(5))
        d.put(f"EM!{a}2", f"Pass {step}" if step else "First guess")
        across(d, f"EM!{a}3", "Routine", "Extended")
        across(d, f"EM!{a}8", "f routine", "f extended", "Total", "P routine", "P extended")
        d.put(f"EM!{a}9:{b}56", f"={a}$6*_xlfn.NORM.DIST($A9,{a}$4,{a}$5,FALSE)")
        d.put(f"EM!{total}9:{total}56", f"={a}9+{b}9")
        d.put(f"EM!{p}9:{q}56", f"={a}9/${total}9")
        if not step:
            continue
        for own, offset in ((a, 2), (b, 1)):
            r = "{0}9:{0}56".format(letter(6 * step - offset))
            size = f"COUNT({r})" if slip == "filled" else f"SUM({r})"
            mean = a if slip == "one" and step == 7 else own
            d.put(f"EM!{own}4", f"=SUMPRODUCT({r},{x})/{size}")
            d.put(f"EM!{own}5", f"=SQRT(SUMPRODUCT({r},({x}-{mean}4)^2)/SUM({r}))")
            d.put(f"EM!{own}6", f"=AVERAGE({r})")
    across(d, "Summary!A1", "Period report", "Routine", "Extended")
    d.put("Summary!A2:A4", ["Mean dwell (s)", "SD (s)", "Share of stops"])
    d.put("Summary!B2:C4", f"=EM!{a}4")
    across(d, "Summary!A6", "Planned dwell (s)", 45)
    across(d, "Summary!A7", "Stops over plan", '=COUNTIF(Export!D2:D49,">"&B6)')
    across(d, "Summary!A8", "Routine 90th percentile", "=_xlfn.NORM.INV(0.9,B2,B3)")
    d.results = d.keys("Summary!B2:C4")
    return d


@layout(
    one="one mean weights the lower class limits instead of the midpoints",
    filled="every variance leaves out the number of sites in a class",
)
def rail_wear_engineer(slip):
    """Side wear in 1 mm classes. The table is copied down six times, each with a totals row."""
    wear = sample(3, 2, (50, 3.4, 1.1), (26, 8.0, 1.6))
    counts = np.histogram(wear, np.arange(13))[0]
    d = Draft(int(counts.sum()), 2, sheet="Sidewear")
    d.put("A1", "High rail side wear survey, Up Main")
    across(d, "A3", "From (mm)", "To (mm)", "Mid", "Sites", None, "Assumed", "Tangent", "Curve")
    d.put("A4:A15", np.arange(12))
    d.put("B4:B15", "=A4+1")
    d.put("C4:C15", "=(A4+B4)/2")
    d.put("D4:D15", counts)
    across(d, "C16", "Total", "=SUM(D4:D15)")
    labels = ["Proportion", "Mean", "Variance"]
    d.put("F4:F6", labels)
    d.put("G4:H6", [0.5, 0.5, 3, 9, 2, 2], start=True)
    old = 4
    for step in range(6):
        top = 20 + 21 * step
        end, sums, new = top + 11, top + 12, top + 15
        d.put(f"A{top - 2}", f"Trial {step + 1}")
        across(d, f"A{top - 1}", "Mid", "Sites", "p.f T", "p.f C", "z T", "z C", "n.z T", "n.z C")
        d.put(f"A{top}:B{end}", "=C4")
        density = f"=G${old}*NORMDIST($A{top},G${old + 1},SQRT(G${old + 2}),0)"
        d.put(f"C{top}:D{end}", density)
        d.put(f"E{top}:F{end}", f"=C{top}/($C{top}+$D{top})")
        d.put(f"G{top}:H{end}", f"=$B{top}*E{top}")
        across(d, f"A{sums}", "Total", f"=SUM(B{top}:B{end})")
        d.put(f"G{sums}:H{sums}", f"=SUM(G{top}:G{end})")
        across(d, f"F{new - 1}", "Revised", "Tangent", "Curve")
        d.put(f"F{new}:F{new + 2}", labels)
        mids, shares = f"$A{top}:$A{end}", f"G{top}:G{end}"
        d.put(f"G{new}:H{new}", f"=G{sums}/$B{sums}")
        d.put(f"G{new + 1}:H{new + 1}", f"=SUMPRODUCT({mids},{shares})/G{sums}")
        if slip == "one" and step == 5:
            d.put(f"G{new + 1}", f"=SUMPRODUCT($A$4:$A$15,{shares})/G{sums}")
        if slip == "filled":
            shares = f"E{top}:E{end}"
        d.put(f"G{new + 2}:H{new + 2}", f"=SUMPRODUCT(({mids}-G{new + 1})^2*{shares})/G{sums}")
        old = new
    across(d, "J3", "Result", "Tangent", "Curve")
    d.put("J4:J7", [*labels, "Chance over 9 mm"])
    d.put("K4:L6", f"=G{old}")
    d.put("K7:L7", "=1-NORMDIST(9,K5,SQRT(K6),1)")
    across(d, "J9", "Sites due for rerailing", "=D16*SUMPRODUCT(K4:L4,K7:L7)")
    d.results = d.keys("K4:L6")
    return d


@layout(
    one="one train's denominator adds the first cluster's term twice",
    filled="every density has the variance where the standard deviation belongs, before the EXP",
)
def rotation_graduate(slip):
    """A tutorial's notation: the density typed out, Bayes' rule, and a column for each product."""
    d = Draft(12, 2)
    d.put("A1", "EM algorithm example (tutorial numbers swapped for our turnaround minutes)")
    minutes = np.sort(sample(4, 1, (7, 9, 1.6), (5, 16, 2.6)))
    for step in range(4):
        p = 5 + 20 * step
        q, top, end, sums = p + 1, p + 4, p + 15, p + 16
        d.put(f"A{p - 2}", f"Iteration {step + 1}")
        across(d, f"B{p - 1}", "mu", "sigma^2", "prior")
        d.put(f"A{p}:A{q}", ["a", "b"])
        across(d, f"A{top - 1}", "x", "P(x|a)", "P(x|b)", "P(x)", "a_i", "b_i", "a_i*x", "b_i*x")
        across(d, f"I{top - 1}", "a_i*(x-mu)^2", "b_i*(x-mu)^2")
        d.put(f"A{top}:A{end}", f"=A{top - 20}" if step else minutes)
        for column, row in (("B", p), ("C", q)):
            root = f"$C${row}*SQRT(2*PI())" if slip == "filled" else f"SQRT(2*PI()*$C${row})"
            bell = f"EXP(-((A{top}-$B${row})^2)/(2*$C${row}))"
            d.put(f"{column}{top}:{column}{end}", f"=(1/({root}))*{bell}")
        d.put(f"D{top}:D{end}", f"=B{top}*$D${p}+C{top}*$D${q}")
        d.put(f"E{top}:E{end}", f"=(B{top}*$D${p})/D{top}")
        d.put(f"F{top}:F{end}", f"=1-E{top}")
        d.put(f"G{top}:H{end}", f"=E{top}*$A{top}")
        d.put(f"I{top}:I{end}", f"=E{top}*(A{top}-$B${p + 20})^2")
        d.put(f"J{top}:J{end}", f"=F{top}*(A{top}-$B${q + 20})^2")
        d.put(f"D{sums}", "Sum")
        d.put(f"E{sums}:J{sums}", f"=SUM(E{top}:E{end})")
        across(d, f"B{p + 20}", f"=G{sums}/E{sums}", f"=I{sums}/E{sums}", f"=E{sums}/12")
        across(d, f"B{q + 20}", f"=H{sums}/F{sums}", f"=J{sums}/F{sums}", f"=1-D{p + 20}")
    if slip == "one":
        d.put("D54", "=B54*$D$45+B54*$D$45")
    d.put("B5:D6", [8, 4, 0.5, 14, 4, 0.5], start=True)
    d.put("A83", "Final answer")
    across(d, "B84", "mu", "sigma^2", "prior", "st dev", "change in mu")
    d.put("A85:A86", ["a", "b"])
    d.put("E85:E86", "=SQRT(C85)")
    d.put("F85:F86", "=ABS(B85-B65)")
    d.put("A88", '=IF(MAX(F85:F86)<0.05,"Converged","Do another iteration")')
    d.results = d.keys("B85:D86")
    return d


@layout(
    one="one round's share of suspect journeys averages the previous round's column",
    filled="every final score is worked out from the starting guesses",
)
def revenue_protection_analyst(slip):
    """An Excel table with one column a round, the model on its own tab, and a flag to review."""
    d = Draft(60, 2, sheet="Journeys")
    columns = ("Ticket", "Minutes", *(f"Round{i}" for i in range(1, 7)), "Score", "Flag")
    d.tables["Journeys"] = [SheetTable("Trips", Area.parse("A2:J61"), columns)]
    across(d, "A1", *columns)
    d.put("A2:A61", [f"T{40310 + 17 * i}" for i in range(60)])
    d.put("B2:B61", sample(5, 0, (47, 18, 4), (13, 37, 9)))
    d.put("Model!A1", "Gate-to-gate time on short-hop tickets")
    across(d, "Model!A3", "Parameter", "Guess", *(f"After round {i}" for i in range(1, 7)))
    d.put("Model!A4:A6", ["Suspect share", "Genuine mean", "Genuine SD"])
    d.put("Model!A7:A8", ["Suspect mean", "Suspect SD"])
    d.put("Model!B4:B8", [0.1, 15, 5, 50, 10], start=True)

    def score(column):
        w, m1, s1, m2, s2 = (f"Model!${column}${row}" for row in range(4, 9))
        density = "_xlfn.NORM.DIST(Trips[[#This Row],[Minutes]],{},{},FALSE)".format
        return f"={w}*{density(m2, s2)}/({w}*{density(m2, s2)}+(1-{w})*{density(m1, s1)})"

    for step in range(1, 7):
        c, r, x = letter(1 + step), f"Trips[Round{step}]", "Trips[Minutes]"
        d.put(f"{c}2:{c}61", score(letter(step)))
        d.put(f"Model!{c}4", f"=AVERAGE({r})")
        d.put(f"Model!{c}5", f"=SUMPRODUCT(1-{r},{x})/(ROWS({x})-SUM({r}))")
        d.put(f"Model!{c}6", f"=SQRT(SUMPRODUCT(1-{r},({x}-{c}5)^2)/(ROWS({x})-SUM({r})))")
        d.put(f"Model!{c}7", f"=SUMPRODUCT({r},{x})/SUM({r})")
        d.put(f"Model!{c}8", f"=SQRT(SUMPRODUCT({r},({x}-{c}7)^2)/SUM({r}))")
    if slip == "one":
        d.put("Model!E4", "=AVERAGE(Trips[Round2])")
    d.put("I2:I61", score("B" if slip == "filled" else "H"))
    d.put("J2:J61", '=IF(Trips[[#This Row],[Score]]>=Model!$B$10,"Review","OK")')
    across(d, "Model!A10", "Flag at", 0.8)
    across(d, "Model!A11", "Journeys flagged", '=COUNTIF(Trips[Flag],"Review")')
    across(d, "Model!A12", "Average underpayment", 14.6)
    across(d, "Model!A13", "Revenue at risk", "=B11*B12")
    d.results = d.keys("Model!H4:H8")
    return d


@layout(
    one="one pooled variance leaves out the third group's sum of squares",
    filled="every pooled variance is the plain average of the three groups' variances",
)
def signalling_engineer(slip):
    """Relays run across the columns, cycles down the page. Three means share one variance."""
    d = Draft(21, 3, sheet="Release")
    d.put("A1", "Slow-release relay bench test: one spread for all types (same timer)")
    d.put("A3:A4", ["Relay", "Release (ms)"])
    d.put("H3:AB3", [f"R{i:02}" for i in range(1, 22)])
    d.put("H4:AB4", sample(6, 0, (5, 205, 15), (11, 255, 15), (5, 320, 15)))
    across(d, "A5", "Tested", "=COUNT(H4:AB4)")
    t = "$H$4:$AB$4"
    for step in range(8):
        top = 8 + 9 * step
        end, pool, r = top + 2, top + 3, top - 5
        across(d, f"A{top - 1}", f"Cycle {step}", "Mean", "Fraction", "N", "SS")
        d.put(f"A{top}:A{top + 4}", ["Fast", "Nominal", "Slow", "Pooled var", "Sigma"])
        d.put(f"B{top + 4}", f"=SQRT(B{pool})")
        if step:
            d.put(f"B{top}:B{end}", f"=SUMPRODUCT(H{r}:AB{r},{t})/D{top}")
            d.put(f"C{top}:C{end}", f"=D{top}/$B$5")
            d.put(f"D{top}:D{end}", f"=SUM(H{r}:AB{r})")
            d.put(f"E{top}:E{end}", f"=SUMPRODUCT(H{r}:AB{r},({t}-B{top})^2)")
            last = end - 1 if slip == "one" and step == 6 else end
            d.put(f"B{pool}", f"=SUM(E{top}:E{last})/$B$5")
            if slip == "filled":
                each = ",".join(f"E{row}/D{row}" for row in range(top, pool))
                d.put(f"B{pool}", f"=AVERAGE({each})")
        if step < 7:
            d.put(f"G{top}:G{pool}", ["L fast", "L nominal", "L slow", "Sum"])
            d.put(f"G{top + 4}:G{top + 6}", ["P fast", "P nominal", "P slow"])
            d.put(f"H{top}:AB{end}", f"=$C{top}*EXP(-0.5*((H$4-$B{top})/$B${top + 4})^2)")
            d.put(f"H{pool}:AB{pool}", f"=SUM(H{top}:H{end})")
            d.put(f"H{top + 4}:AB{top + 6}", f"=H{top}/H${pool}")
    d.put("B8:C10", [190, 0.25, 250, 0.5, 330, 0.25], start=True)
    d.put("B11", 900, start=True)
    across(d, "A78", "Nominal lower limit", "=B72-3*B75")
    across(d, "A79", "Nominal upper limit", "=B72+3*B75")
    across(d, "A80", "Relays outside", '=COUNTIF(H4:AB4,"<"&B78)+COUNTIF(H4:AB4,">"&B79)')
    d.results = d.keys("B71:C73") + d.keys("B74")
    return d


@layout(
    one="the objective's sum starts a row late",
    filled="every checked-run density is cumulative",
)
def timetable_planner(slip):
    """Named cells that Solver changes to minimise the negative log-likelihood, with its limits."""
    d = Draft(40, 2, sheet="SRT")
    runs = sample(7, 0, (27, 272, 9), (13, 318, 20))
    shares = np.column_stack([runs < 295, runs >= 295]).astype(float)
    for _ in range(2000):
        sizes = shares.sum(0)
        means = runs @ shares / sizes
        squares = (runs[:, None] - means) ** 2
        sds = np.sqrt((shares * squares).sum(0) / sizes)
        shares = sizes / sds * np.exp(-squares / (2 * sds**2))
        shares /= shares.sum(1, keepdims=True)
    d.put("A1", "Sectional running time review: junction to terminus")
    across(d, "A3", "Run", "Seconds", "Clear", "Checked", "-ln L", "P(clear)")
    d.put("A4:A43", np.arange(1, 41))
    d.put("B4:B43", runs)
    names = ["ClearMean", "ClearSD", "CheckedMean", "CheckedSD", "ClearShare"]
    d.names = {name: f"SRT!$I${row}" for row, name in enumerate(names, 4)}
    across(d, "H3", "Solver changes", "Value", "Min", "Max")
    d.put("H4:H8", names)
    d.put("I4:I8", [means[0], sds[0], means[1], sds[1], sizes[0] / 40], start=True)
    d.put("J4:K8", [200, 400, 2, 60, 200, 400, 2, 60, 0.01, 0.99])
    d.put("C4:C43", "=_xlfn.NORM.DIST(B4,ClearMean,ClearSD,FALSE)")
    cumulative = "TRUE" if slip == "filled" else "FALSE"
    d.put("D4:D43", f"=_xlfn.NORM.DIST(B4,CheckedMean,CheckedSD,{cumulative})")
    d.put("E4:E43", "=-LN(ClearShare*C4+(1-ClearShare)*D4)")
    d.put("F4:F43", "=ClearShare*C4/(ClearShare*C4+(1-ClearShare)*D4)")
    across(
        d, "H10", "Minimise (GRG Nonlinear)", "=SUM(E5:E43)" if slip == "one" else "=SUM(E4:E43)"
    )
    across(d, "H11", "AIC, two groups", "=2*I10+2*5")
    across(d, "H13", "Proposed SRT (half minutes)", "=CEILING(ClearMean,30)/60")
    across(d, "H14", "Pathing allowance (min)", "=MROUND((CheckedMean-ClearMean)/60,0.5)")
    d.results = d.keys("I10")
    return d


@layout(
    one="the alarm limit's quadratic has the ratio of the fractions upside down",
    filled="every variance divides by one less than the group's size",
)
def depot_chemist(slip):
    """Ten steps on log10 counts. The alarm is where the curves cross; new samples are screened."""
    d = Draft(36, 2, sheet="Samples")
    across(d, "A1", "Gearbox", "Particles >6 um per mL", "log10")
    d.put("A2:A37", [f"GB-{201 + i}" for i in range(36)])
    d.put("B2:B37", (10 ** sample(8, 4, (26, 2.8, 0.22), (10, 3.7, 0.35))).round())
    d.put("C2:C37", "=LOG10(B2)")
    d.names["logN"] = "Samples!$C$2:$C$37"
    labels = ["Fraction", "Mean log", "SD log"]
    d.put("Calc!A3:A5", labels)
    d.put("Calc!A7", "log10 count")
    d.put("Calc!A8:A43", "=Samples!C2")
    d.put("Calc!B3:C3", [0.7, 0.3], start=True)
    d.put("Calc!B4", "=QUARTILE(logN,1)", start=True)
    d.put("Calc!C4", "=PERCENTILE(logN,0.9)", start=True)
    d.put("Calc!B5:C5", "=STDEV(logN)/2", start=True)
    for step in range(10):
        a, b, c, e = (letter(1 + 2 * step + i) for i in range(4))
        across(d, f"Calc!{c}1", f"Step {step + 1}")
        across(d, f"Calc!{c}2", "Normal", "Wearing")
        across(d, f"Calc!{a}7", "w normal", "w wearing")
        f, g = (f"{i}$3*NORMDIST($A8,{i}$4,{i}$5,FALSE)" for i in (a, b))
        d.put(f"Calc!{a}8:{a}43", f"={f}/({f}+{g})")
        d.put(f"Calc!{b}8:{b}43", f"=1-{a}8")
        w = f"{a}8:{a}43"
        size = f"(SUM({w})-1)" if slip == "filled" else f"SUM({w})"
        d.put(f"Calc!{c}3:{e}3", f"=SUM({w})/COUNT(logN)")
        d.put(f"Calc!{c}4:{e}4", f"=SUMPRODUCT({w},logN)/SUM({w})")
        d.put(f"Calc!{c}5:{e}5", f"=SQRT((SUMPRODUCT({w},logN,logN)-SUM({w})*{c}4^2)/{size})")
    across(d, "Calc!A2", "Start", "Normal", "Wearing")
    across(d, "Limit!A1", "Final drive oil", "Normal", "Wearing")
    d.put("Limit!A2:A5", [*labels, "Geometric mean"])
    d.put("Limit!B2:C4", f"=Calc!{c}3")
    d.put("Limit!B5:C5", "=10^B3")
    ratio = "C2*C4/(B2*B4)" if slip == "one" else "B2*C4/(C2*B4)"
    across(d, "Limit!A7", "a", "=1/C4^2-1/B4^2")
    across(d, "Limit!A8", "b", "=2*(B3/B4^2-C3/C4^2)")
    across(d, "Limit!A9", "c", f"=C3^2/C4^2-B3^2/B4^2+2*LN({ratio})")
    across(d, "Limit!A10", "Crossing (log10)", "=(-B8-SQRT(B8^2-4*B7*B9))/(2*B7)")
    across(d, "Limit!A11", "Alarm limit (per mL)", "=ROUND(10^B10,-1)")
    across(d, "Limit!A13", "This week", "Count", "Action")
    d.put("Limit!A14:A17", ["GB-204", "GB-219", "GB-222", "GB-231"])
    d.put("Limit!B14:B17", [540, 1650, 7200, 980])
    d.put("Limit!C14:C17", '=IF(B14>$B$11,"Drain and resample","Run on")')
    d.results = d.keys("Limit!B2:C4")
    return d


@layout(
    one="one tab fetches a typical time from two tabs back",
    filled="every row's total leaves out the third kind of passenger",
)
def station_manager(slip):
    """Minutes before departure for three kinds of passenger. Each step is a copied tab."""
    d = Draft(45, 3, sheet="Survey")
    kinds = ["Commuter", "Day tripper", "Long distance"]
    labels = ["Typical minutes", "Spread", "Share of passengers"]
    d.put("A1", "How early do people come through the barriers?")
    across(d, "A3", "Passenger", "Minutes early", None, "My guess", *kinds)
    d.put("A4:A48", np.arange(1, 46))
    d.put("B4:B48", sample(9, 1, (21, 5, 1.8), (15, 14, 3.5), (9, 28, 6)))
    d.put("D4:D6", labels)
    d.put("E4:G6", [4, 12, 30, 3, 5, 8, 0.5, 0.3, 0.2], start=True)
    for step in range(1, 6):
        d.sheet = f"Step {step}"
        across(d, "A1", d.sheet)
        across(d, "A2", "Brought forward", *kinds, None, "Carried forward", *kinds)
        d.put("A3:A5", labels)
        d.put("F3:F5", labels)
        d.put("B3:D5", f"='Step {step - 1}'!G3" if step > 1 else "=Survey!E4")
        across(d, "A8", "Minutes early", *kinds, "All three", None, *(f"% {k}" for k in kinds))
        d.put("A9:A53", "=Survey!B4")
        d.put("B9:D53", "=_xlfn.NORM.DIST($A9,B$3,B$4,FALSE)*B$5")
        d.put("E9:E53", "=SUM(B9:C9)" if slip == "filled" else "=SUM(B9:D9)")
        d.put("G9:I53", "=B9/$E9")
        d.put("F54", "People")
        d.put("G54:I54", "=SUM(G9:G53)")
        d.put("G3:I3", "=SUMPRODUCT($A9:$A53,G9:G53)/G54")
        d.put("G4:I4", "=(SUMPRODUCT(($A9:$A53-G3)^2,G9:G53)/G54)^0.5")
        d.put("G5:I5", "=G54/SUM($G54:$I54)")
    if slip == "one":
        d.put("Step 4!C3", "='Step 2'!H3")
    d.put("K8", "Most likely")
    d.put("K9:K53", "=INDEX($G$2:$I$2,MATCH(MAX(G9:I9),G9:I9,0))")
    d.sheet = "Seating"
    across(d, "A1", "Waiting room case", *kinds)
    d.put("A2:A6", [*labels, "In the survey", "Waiting at any time"])
    d.put("B2:D4", "='Step 5'!G3")
    d.put("B5:D5", "=COUNTIF('Step 5'!$K$9:$K$53,B1)")
    d.put("B6:D6", "=ROUNDUP($B$8*B4*B2/60,0)")
    across(d, "A8", "Entries in the peak hour", 620)
    d.results = d.keys("B2:D4")
    return d


@layout(
    one="the BIC counts four parameters instead of five",
    filled="every second standard deviation divides by the first component's size",
)
def rolling_stock_statistician(slip):
    """No responsibility columns: each of 25 rows holds an iteration's sufficient statistics."""
    d = Draft(70, 2, sheet="EM")
    across(d, "Wheelsets!A1", "Wheelset", "Reprofiled at (1000 miles)")
    d.put("Wheelsets!A2:A71", [f"WS{3100 + i}" for i in range(70)])
    d.put("Wheelsets!B2:B71", sample(10, 1, (24, 115, 26), (46, 205, 30)))
    d.names = {"miles": "Wheelsets!$B$2:$B$71", "n_obs": "EM!$B$2"}
    d.put("A1", "Reprofiling interval: tread damage (1) and planned (2)")
    across(d, "A2", "n", "=COUNT(miles)")
    across(d, "A4", "t", "pi1", "mu1", "mu2", "sd1", "sd2", "S0", "S1", "S2", "logL", "Gain")
    d.put("A5", 0)
    d.put("A6:A30", "=A5+1")
    d.put("B5:F5", [0.5, 100, 220, 40, 40], start=True)
    first = "B5*_xlfn.NORM.DIST(miles,C5,E5,FALSE)"
    mixture = f"{first}+(1-B5)*_xlfn.NORM.DIST(miles,D5,F5,FALSE)"
    for column, moment in zip("GHI", ("", "miles*", "miles^2*"), strict=True):
        d.put(f"{column}5:{column}29", f"=SUMPRODUCT({moment}{first}/({mixture}))")
    d.put("J5:J30", f"=SUMPRODUCT(LN({mixture}))")
    d.put("K6:K30", "=J6-J5")
    d.put("B6:B30", "=G5/n_obs")
    d.put("C6:C30", "=H5/G5")
    d.put("D6:D30", "=(SUM(miles)-H5)/(n_obs-G5)")
    d.put("E6:E30", "=SQRT(I5/G5-C6^2)")
    size = "G5" if slip == "filled" else "(n_obs-G5)"
    d.put("F6:F30", f"=SQRT((SUMSQ(miles)-I5-(n_obs-G5)*D6^2)/{size})")
    across(d, "M4", "Model", "logL", "BIC")
    across(
        d, "M5", "One normal", "=-n_obs/2*(LN(2*PI()*_xlfn.VAR.P(miles))+1)", "=2*LN(n_obs)-2*N5"
    )
    across(d, "M6", "Two normals", "=J30", f"={4 if slip == 'one' else 5}*LN(n_obs)-2*N6")
    across(d, "M8", "Monotone", "=MIN(K6:K30)>=-0.000000001")
    d.results = d.keys("B30:F30")
    return d


@layout(
    one="one step's densities are given variances as standard deviations",
    filled="every step divides the densities by their grand total instead of each row's",
)
def excel_365_analyst(slip):
    """Two spills a step: LET gives the responsibilities, and another the block of parameters."""
    d = Draft(50, 3, sheet="Energy")
    across(d, "Meter!A1", "Diagram", "kWh per km")
    d.put("Meter!A2:A51", [f"D{500 + i}" for i in range(50)])
    d.put("Meter!B2:B51", sample(11, 2, (20, 6.5, 0.9), (18, 11, 1.3), (12, 17, 1.8)))
    d.names["usage"] = "Meter!$B$2:$B$51"
    d.put("A1", "Traction energy by formation")
    d.put("A4:A6", ["weight", "mean", "variance"])
    d.put("A9:A58", "{=usage}")
    d.put("B4:D6", [0.4, 0.3, 0.3, 6, 12, 18, 4, 4, 4], start=True)
    x, p, f, r, n, m, v = (f"_xlpm.{name}" for name in ("x", "p", "f", "g", "nk", "mu", "v"))
    values, old = "_xlfn.ANCHORARRAY($A$9)", "B4:D6"
    for step in range(7):
        a, c = letter(1 + 4 * step), letter(3 + 4 * step)
        d.put(f"{a}2", f"Step {step}")
        across(d, f"{a}3", "4-car", "8-car", "12-car")
        d.put(f"{a}8", "responsibilities")
        if step:
            parts = (
                f"{x},{values},{r},_xlfn.ANCHORARRAY({letter(4 * step - 3)}9)",
                f"{n},_xlfn.BYCOL({r},_xlfn.LAMBDA(_xlpm.col,SUM(_xlpm.col)))",
                f"{m},MMULT(TRANSPOSE({x}),{r})/{n}",
                f"{v},MMULT(TRANSPOSE({x}^2),{r})/{n}-{m}^2",
                f"_xlfn.VSTACK({n}/ROWS({x}),{m},{v})",
            )
            d.put(f"{a}4:{c}6", f"{{=_xlfn.LET({','.join(parts)})}}")
            old = f"_xlfn.ANCHORARRAY({a}4)"
        weight, mean, variance = (f"_xlfn.CHOOSEROWS({p},{row})" for row in (1, 2, 3))
        sd = variance if slip == "one" and step == 5 else f"SQRT({variance})"
        density = f"{weight}*_xlfn.NORM.DIST({values},{mean},{sd},FALSE)"
        total = f"_xlfn.BYROW({f},_xlfn.LAMBDA(_xlpm.row,SUM(_xlpm.row)))"
        total = f"SUM({f})" if slip == "filled" else total
        d.put(f"{a}9:{c}58", f"{{=_xlfn.LET({p},{old},{f},{density},{f}/{total})}}")
    best = "_xlfn.LAMBDA(_xlpm.row,_xlfn.XLOOKUP(MAX(_xlpm.row),_xlpm.row,Z3:AB3))"
    d.put("AD8", "formation")
    d.put("AD9:AD58", f"{{=_xlfn.BYROW(_xlfn.ANCHORARRAY(Z9),{best})}}")
    d.put("Y7", "diagrams")
    d.put("Z7:AB7", "=COUNTIF(_xlfn.ANCHORARRAY($AD$9),Z3)")
    d.results = d.keys("Z4:AB6")
    return d
