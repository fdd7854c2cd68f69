"""Imitations of ten people who fit mixtures to measurements from the field."""

import numpy as np
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name, xl_rowcol_to_cell

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable


def sample(seed, sizes, means, sds, digits):
    rng = np.random.default_rng(seed)
    return rng.permutation(rng.normal(np.repeat(means, sizes), np.repeat(sds, sizes))).round(digits)


def line(d, address, *contents, down=False):
    """Type one thing a cell, rightwards or down from the address. None leaves a gap."""
    sheet, mark, cell = address.rpartition("!")
    row, column = xl_cell_to_rowcol(cell)
    for i, content in enumerate(contents):
        if content is not None:
            place = (row + i, column) if down else (row, column + i)
            d.put(sheet + mark + xl_rowcol_to_cell(*place), content)


def letters(first, count):
    return [xl_col_to_name(first + i) for i in range(count)]


def densities(x, weights, means, sds):
    z = (np.asarray(x)[:, None] - means) / sds
    return np.asarray(weights) / sds * np.exp(-z * z / 2) / np.sqrt(2 * np.pi)


def fitted(x, fit, steps):
    """The weights, means and SDs after some steps of EM."""
    for _ in range(steps):
        shares = densities(x, *fit)
        shares /= shares.sum(1, keepdims=True)
        sizes = shares.sum(0)
        means = x @ shares / sizes
        fit = sizes / len(x), means, np.sqrt(((x[:, None] - means) ** 2 * shares).sum(0) / sizes)
    return np.array(fit)


@layout(
    one="one cohort's mean length uses the lower class limits instead of the midpoints",
    filled="every SD takes its deviations from the mean of the round before",
)
def fisheries_officer(slip):
    """A length-frequency table whose fish are shared among three cohorts, a block a round."""
    lengths = sample(11, [36, 26, 16], [14, 23, 31], [2.1, 2.6, 3], 1)
    edges = np.arange(8, 42, 2)
    counts = np.histogram(lengths, edges)[0]
    d = Draft(int(counts.sum()), 3, sheet="Cohorts")
    cohorts = ["Age 1", "Age 2", "Age 3+"]
    d.put("Catch!A1", "Perch, autumn gill-net survey: fork length in 2 cm classes")
    line(d, "Catch!A3", "From (cm)", "To (cm)", "Midpoint", "Fish", "% of catch")
    d.put("Catch!A4:A19", edges[:-1])
    d.put("Catch!B4:B19", "=A4+2")
    d.put("Catch!C4:C19", "=(A4+B4)/2")
    d.put("Catch!D4:D19", counts)
    d.put("Catch!E4:E19", "=100*D4/$D$20")
    line(d, "Catch!A20", "Total", None, None, "=SUM(D4:D19)")
    line(d, "A1", "Modes read off the histogram", None, *cohorts)
    line(d, "A2", "Proportion", "Mean length", "SD", down=True)
    d.put("C2:E4", [0.4, 0.4, 0.2, 13, 21, 33, 2.5, 2.5, 2.5], start=True)
    old = 2
    for step in range(6):
        top = 8 + 24 * step
        a, z, new = top, top + 15, top + 17
        d.put(f"A{top - 2}", f"Round {step + 1}")
        line(d, f"A{top - 1}", "Length", "Fish", *cohorts, "All ages")
        line(d, f"G{top - 1}", *(f"Fish at {cohort}" for cohort in cohorts), "Expected")
        d.put(f"A{a}:B{z}", "=Catch!C4")
        d.put(f"C{a}:E{z}", f"=C${old}*NORMDIST($A{a},C${old + 1},C${old + 2},FALSE)")
        d.put(f"F{a}:F{z}", f"=SUM(C{a}:E{a})")
        d.put(f"G{a}:I{z}", f"=$B{a}*C{a}/$F{a}")
        d.put(f"J{a}:J{z}", f"=F{a}*2*Catch!$D$20")
        line(d, f"A{z + 1}", "Total", "Proportion", "Mean length", "SD", down=True)
        d.put(f"G{z + 1}:J{z + 1}", f"=SUM(G{a}:G{z})")
        d.put(f"C{new}:E{new}", f"=G{z + 1}/Catch!$D$20")
        d.put(f"C{new + 1}:E{new + 1}", f"=SUMPRODUCT($A{a}:$A{z},G{a}:G{z})/G{z + 1}")
        centre = (old if slip == "filled" else new) + 1
        squares = f"SUMPRODUCT(G{a}:G{z},($A{a}:$A{z}-C{centre})^2)"
        d.put(f"C{new + 2}:E{new + 2}", f"=SQRT({squares}/G{z + 1})")
        if slip == "one" and step == 4:
            d.put(f"D{new + 1}", f"=SUMPRODUCT(Catch!$A$4:$A$19,H{a}:H{z})/H{z + 1}")
        old = new
    line(d, "Catch!G3", "Stock summary", *cohorts)
    line(d, "Catch!G4", "Number", "Mean length", "Growth (cm/yr)", "Mortality Z", down=True)
    d.put("Catch!H4:J4", f"=Cohorts!C{old}*$D$20")
    d.put("Catch!H5:J5", f"=ROUND(Cohorts!C{old + 1},1)")
    d.put("Catch!I6:J6", "=I5-H5")
    d.put("Catch!I7:J7", "=LN(H4/I4)")
    d.results = d.keys(f"C{old}:E{old + 2}")
    return d


@layout(
    one="the cutoff adds three variances to the negative mean instead of three SDs",
    filled="every positive variance divides by the size of the negative group",
)
def epidemiologist(slip):
    """A serosurvey on the log10 scale: iterations side by side, then a cutoff and the calls."""
    d = Draft(60, 2, sheet="EM")
    line(d, "Sera!A1", "Sample", "District", "IgG (mIU/mL)", "log10 titre", "P(positive)", "Call")
    d.put("Sera!A2:A61", [f"S-{i:03}" for i in range(1, 61)])
    d.put("Sera!B2:B61", ["North"] * 27 + ["South"] * 33)
    d.put("Sera!C2:C61", (10 ** sample(12, [24, 36], [1.4, 2.7], [0.27, 0.42], 4)).round(1))
    d.put("Sera!D2:D61", "=LOG10(C2)")
    d.put("A1", "Two-component model of log titres")
    line(d, "A4", "Proportion", "Mean", "Variance", "Log-likelihood", None, "log10", down=True)
    d.put("A10:A69", "=Sera!D2")
    d.put("B4:C6", [0.5, 0.5, 1, 3, 0.25, 0.25], start=True)
    for step in range(9):
        neg, pos, p, q, _, *following = letters(1 + 5 * step, 7)
        d.put(f"{neg}2", f"Iteration {step}")
        line(d, f"{neg}3", "Negative", "Positive")
        line(d, f"{neg}9", "f neg", "f pos", "P(neg)", "P(pos)")
        density = f"={neg}$4*_xlfn.NORM.DIST($A10,{neg}$5,SQRT({neg}$6),FALSE)"
        d.put(f"{neg}10:{pos}69", density)
        d.put(f"{p}10:{q}69", f"={neg}10/(${neg}10+${pos}10)")
        d.put(f"{neg}7", f"=SUMPRODUCT(LN({neg}10:{neg}69+{pos}10:{pos}69))")
        for new, share in zip(following, (p, q), strict=True) if step < 8 else ():
            r = f"{share}10:{share}69"
            size = f"{p}10:{p}69" if slip == "filled" else r
            d.put(f"{new}4", f"=AVERAGE({r})")
            d.put(f"{new}5", f"=SUMPRODUCT({r},$A$10:$A$69)/SUM({r})")
            d.put(f"{new}6", f"=SUMPRODUCT({r},($A$10:$A$69-{new}5)^2)/SUM({size})")
    d.put("Summary!A1", "Measles serosurvey")
    line(d, "Summary!A3", None, "Negative", "Positive")
    line(d, "Summary!A4", "GMT (mIU/mL)", f"=10^EM!{neg}5", f"=10^EM!{pos}5")
    spread = f"EM!{neg}6" if slip == "one" else f"SQRT(EM!{neg}6)"
    line(d, "Summary!A6", "Cutoff, log10 (mean + 3 SD)", f"=EM!{neg}5+3*{spread}")
    line(d, "Summary!A7", "Cutoff (mIU/mL)", "=10^B6")
    sensitivity = f"=1-_xlfn.NORM.DIST(B6,EM!{pos}5,SQRT(EM!{pos}6),TRUE)"
    line(d, "Summary!A8", "Sensitivity", sensitivity)
    line(d, "Summary!A9", "Seroprevalence, model", f"=EM!{pos}4")
    line(d, "Summary!A10", "Seroprevalence, cutoff", '=COUNTIF(Sera!F2:F61,"POS")/60')
    line(d, "Summary!A12", "North", "South", down=True)
    called = 'COUNTIFS(Sera!$B$2:$B$61,A12,Sera!$F$2:$F$61,"POS")'
    d.put("Summary!B12:B13", f"={called}/COUNTIF(Sera!$B$2:$B$61,A12)")
    d.put("Sera!E2:E61", f"=EM!{q}10")
    d.put("Sera!F2:F61", '=IF(C2>=Summary!$B$7,"POS","NEG")')
    d.results = d.keys(f"{neg}4:{pos}6")
    return d


@layout(
    one="one pass's count of understorey trees leaves out the last column of the grid",
    filled="every grid gives the overstorey curve the understorey's SD",
)
def forester(slip):
    """Diameters typed as on the tally sheet, with two grids of the same shape for each pass."""
    d = Draft(48, 2, sheet="Stand 14")
    d.put("A1", "Compartment 14, DBH in cm, eight trees a plot")
    d.put("B2:I2", [f"Tree {i}" for i in range(1, 9)])
    d.put("A3:A8", [f"Plot {i}" for i in range(1, 7)])
    d.put("B3:I8", sample(13, [30, 18], [19, 39], [4.5, 7.5], 1))
    d.put("J2", "Plot mean")
    d.put("J3:J8", "=AVERAGE(B3:I3)")
    line(d, "A10", "Trees", "=COUNT(B3:I8)", None, "Basal area (m2)")
    d.put("E10", "=PI()*SUMSQ(B3:I8)/40000")
    line(d, "U2", "First guess", "Under", "Over")
    line(d, "U4", "Share", "Mean DBH", "SD", down=True)
    d.put("V4:W6", [0.5, 0.5, 15, 45, 6, 8], start=True)
    old, trees = 4, "$B$3:$I$8"
    for step in range(7):
        a, z = 13 + 9 * step, 18 + 9 * step
        d.put(f"A{a - 1}", f"Pass {step + 1}: chance of understorey")
        d.put(f"L{a - 1}", "Chance of overstorey")
        d.put(f"A{a}:A{z}", "=A3")
        sd = "V" if slip == "filled" else "W"
        under = f"$V${old}*NORMDIST(B3,$V${old + 1},$V${old + 2},0)"
        over = f"$W${old}*NORMDIST(B3,$W${old + 1},${sd}${old + 2},0)"
        d.put(f"B{a}:I{z}", f"={under}/({under}+{over})")
        d.put(f"L{a}:S{z}", f"=1-B{a}")
        line(d, f"V{a - 1}", "Under", "Over")
        line(d, f"U{a}", "Trees", "Share", "Mean DBH", "SD", down=True)
        for c, grid in (("V", f"B{a}:I{z}"), ("W", f"L{a}:S{z}")):
            d.put(f"{c}{a}", f"=SUM({grid})")
            d.put(f"{c}{a + 1}", f"={c}{a}/$B$10")
            d.put(f"{c}{a + 2}", f"=SUMPRODUCT({grid},{trees})/{c}{a}")
            d.put(f"{c}{a + 3}", f"=SQRT(SUMPRODUCT({grid},({trees}-{c}{a + 2})^2)/{c}{a})")
        if slip == "one" and step == 5:
            d.put(f"V{a}", f"=SUM(B{a}:H{z})")
        old = a + 1
    line(d, "L2", "For the stand record", "Under", "Over")
    line(d, "L3", "Stems/ha (0.02 ha plots)", "Quadratic mean DBH", down=True)
    d.put("M3:N3", f"=V{old}*$B$10/(6*0.02)")
    d.put("M4:N4", f"=SQRT(V{old + 1}^2+V{old + 2}^2)")
    d.results = d.keys(f"V{old}:W{old + 2}")
    return d


@layout(
    one="one precision is the variance, with the division the wrong way up",
    filled="every log density has the whole log precision instead of half",
)
def astronomer(slip):
    """Radial velocities in three groups, a sheet an iteration, in logs with log-sum-exp."""
    d = Draft(54, 3, sheet="stars")
    line(d, "A1", "id", "v_helio [km/s]", "S/N")
    d.put("A2:A55", np.arange(1001, 1055))
    d.put("B2:B55", sample(14, [16, 24, 14], [-62, 4, 71], [9, 24, 12], 2))
    d.put("C2:C55", sample(140, [54], [35], [8], 0))
    line(d, "E1", "initial", "stream", "disc", "cluster")
    line(d, "E2", "ln w", "mu", "tau", down=True)
    d.put("F2:H2", "=-LN(3)", start=True)
    d.put("F3:H4", [-50, 0, 60, 0.0025, 0.0025, 0.0025], start=True)
    line(d, "E6", "ln 2pi", "=LN(2*PI())")
    line(d, "E7", "N", "=COUNT(v)")
    d.names.update(v="stars!$B$2:$B$55", ln_2pi="stars!$F$6", N_stars="stars!$F$7")
    line(d, "E9", "iter", "ln L", "change")
    source, half = "stars!F2", "" if slip == "filled" else "0.5*"
    for step in range(6):
        s = f"iter_{step + 1}!"
        line(d, s + "A1", "in", "stream", "disc", "cluster", None, None, "out")
        line(d, s + "A2", "ln w", "mu", "tau", None, "ln L", down=True)
        d.put(s + "B2:D4", "=" + source)
        line(d, s + "A8", "v", "lp1", "lp2", "lp3", "max", "lse", None, "q1", "q2", "q3")
        d.put(s + "A9:A62", "=stars!B2")
        d.put(s + "B9:D62", f"=B$2+{half}LN(B$4)-0.5*ln_2pi-0.5*B$4*($A9-B$3)^2")
        d.put(s + "E9:E62", "=MAX(B9:D9)")
        d.put(s + "F9:F62", "=E9+LN(EXP(B9-E9)+EXP(C9-E9)+EXP(D9-E9))")
        d.put(s + "H9:J62", "=EXP(B9-$F9)")
        d.put(s + "B6", "=SUM(F9:F62)")
        line(d, s + "G2", "ln w", "mu", "tau", "N_eff", "sigma", down=True)
        d.put(s + "H5:J5", "=SUM(H9:H62)")
        d.put(s + "H2:J2", "=LN(H5)-LN(N_stars)")
        d.put(s + "H3:J3", "=SUMPRODUCT(H9:H62,v)/H5")
        d.put(s + "H4:J4", "=H5/SUMPRODUCT(H9:H62,(v-H3)^2)")
        d.put(s + "H6:J6", "=H4^-0.5")
        line(d, f"E{10 + step}", step + 1, f"={s}B6")
        source = s + "H2"
    d.put("G11:G15", "=F11-F10")
    if slip == "one":
        d.put("iter_6!J4", "=SUMPRODUCT(J9:J62,(v-J3)^2)/J5")
    d.results = d.keys("iter_6!H2:J4")
    return d


@layout(
    one="one calf's probability has been pasted over with a number",
    filled="both new SDs divide by the number of calves instead of the group's size",
)
def vet(slip):
    """One step for calves' serum protein, its results pasted back as values and kept in a log."""
    x = sample(15, [12, 24], [44, 60], [4, 5.5], 0)
    log = [fitted(x, ([0.5, 0.5], [40, 65], [5, 5]), step) for step in range(6)]
    d = Draft(36, 2, sheet="Calves")
    d.put("A1", "Serum total protein (g/L) at 2 to 7 days: colostrum check")
    d.put("A2", "Copy the NEW box, Paste Special > Values on CURRENT, repeat until it settles")
    line(d, "A4", "CURRENT", "Failed", "Adequate", None, "NEW", "Failed", "Adequate", None, "Moved")
    for c in "AE":
        line(d, f"{c}5", "Fraction", "Average", "SD", down=True)
    d.put("B5:C7", log[-1].ravel(), start=True)
    line(d, "A10", "Ear tag", "TP", "Failed curve", "Adequate curve", "P failed", "P adequate")
    line(d, "G10", "P x TP failed", "P x TP adequate", "Sq failed", "Sq adequate", "Flag")
    d.put("A11:A46", np.arange(36) * 3 + 702)
    d.put("B11:B46", x)
    d.put("C11:D46", "=_xlfn.NORM.DIST($B11,B$6,B$7,FALSE)*B$5")
    d.put("E11:F46", "=C11/($C11+$D11)")
    d.put("G11:H46", "=E11*$B11")
    d.put("I11:J46", "=E11*($B11-F$6)^2")
    d.put("K11:K46", '=IF(E11>0.5,"FPT","")')
    d.put("A47", "Totals")
    d.put("E47:J47", "=SUM(E11:E46)")
    d.put("F5:G5", "=E47/COUNT($B$11:$B$46)")
    d.put("F6:G6", "=G47/E47")
    d.put("F7:G7", "=SQRT(I47/COUNT($B$11:$B$46))" if slip == "filled" else "=SQRT(I47/E47)")
    d.put("I5:J7", "=ABS(F5-B5)")
    line(d, "I8", "Settled?", '=IF(MAX(I5:J7)<0.01,"yes","paste again")')
    line(d, "A49", "Calves flagged", '=COUNTIF(K11:K46,"FPT")')
    line(d, "M10", "Go", "Frac F", "Frac A", "Avg F", "Avg A", "SD F", "SD A")
    for go, fit in enumerate(log):
        line(d, f"M{11 + go}", go, *fit.ravel())
    if slip == "one":
        i = int(np.abs(x - 51).argmin())
        first = densities(x, *log[0])[i]
        d.put(f"E{11 + i}", first[0] / first.sum())
    d.results = d.keys("F5:G7")
    return d


@layout(
    one="the AIC for k = 3 takes the log-likelihood for k = 2",
    filled="both log-likelihoods use LOG, to base 10, instead of LN",
)
def hydrologist(slip):
    """Log annual peaks fitted on a sheet for k = 2 and one for k = 3, then compared by AIC."""
    d = Draft(50, 2, sheet="Peaks")
    d.put("A1", "Annual maximum flows at the upper gauge")
    line(d, "A3", "Water year", "Q (m3/s)", "ln Q", "Rank", "Return period")
    d.put("A4:A53", np.arange(1971, 2021))
    d.put("B4:B53", np.exp(sample(16, [33, 17], [4.4, 5.5], [0.22, 0.3], 4)).round(1))
    d.put("C4:C53", "=LN(B4)")
    d.put("D4:D53", "=RANK(B4,$B$4:$B$53)")
    d.put("E4:E53", "=(COUNT($B$4:$B$53)+1)/D4")
    d.put("Compare!A1", "How many flood populations?")
    line(d, "Compare!A3", "k", "Parameters", "ln L", "AIC", "Delta AIC", "Akaike weight")
    starts = {2: [0.5, 0.5, 4.2, 5.6, 0.4, 0.4], 3: [0.3, 0.4, 0.3, 4.1, 4.8, 5.6, 0.3, 0.3, 0.3]}
    for k, start in starts.items():
        s = f"Mix_{k}!"
        d.put(s + "A1", f"k = {k}")
        line(d, s + "A3", "w", "mu", "sigma", None, "ln Q", down=True)
        d.put(s + "A8:A57", "=Peaks!C4")
        d.put(f"{s}B3:{xl_col_to_name(k)}5", start, start=True)
        before = None
        for step in range(11):
            block = letters(1 + (2 * k + 2) * step, 2 * k + 1)
            a, z, total, g = block[0], block[k - 1], block[k], block[k + 1]
            d.put(f"{s}{a}2", f"Iteration {step}")
            heads = [f"w f{j + 1}" for j in range(k)], [f"z{j + 1}" for j in range(k)]
            line(d, f"{s}{a}7", *heads[0], "f(x)", *heads[1])
            if before:
                r = f"{before}8:{before}57"
                d.put(f"{s}{a}3:{z}3", f"=SUM({r})/COUNT($A$8:$A$57)")
                d.put(f"{s}{a}4:{z}4", f"=SUMPRODUCT({r},$A$8:$A$57)/SUM({r})")
                d.put(f"{s}{a}5:{z}5", f"=SQRT(SUMPRODUCT({r},$A$8:$A$57^2)/SUM({r})-{a}4^2)")
            d.put(f"{s}{a}8:{z}57", f"={a}$3*_xlfn.NORM.DIST($A8,{a}$4,{a}$5,FALSE)")
            d.put(f"{s}{total}8:{total}57", f"=SUM({a}8:{z}8)")
            d.put(f"{s}{g}8:{block[-1]}57", f"={a}8/${total}8")
            before = g
        log = "LOG" if slip == "filled" else "LN"
        likelihood = f"=SUMPRODUCT({log}({s}{total}8:{total}57))"
        line(d, f"Compare!A{k + 2}", k, f"=3*A{k + 2}-1", likelihood)
        if k == 2:
            d.results = d.keys(f"{s}{a}3:{z}5")
            below = [f"{s}{c}3*_xlfn.NORM.DIST(LN(B9),{s}{c}4,{s}{c}5,TRUE)" for c in (a, z)]
    d.put("Compare!D4:D5", "=2*B4-2*C4")
    if slip == "one":
        d.put("Compare!D5", "=2*B5-2*C4")
    d.put("Compare!E4:E5", "=D4-MIN($D$4:$D$5)")
    d.put("Compare!F4:F5", "=EXP(-E4/2)/SUMPRODUCT(EXP(-$E$4:$E$5/2))")
    line(d, "Compare!A7", "Preferred k", "=INDEX(A4:A5,MATCH(MIN(D4:D5),D4:D5,0))")
    line(d, "Compare!A9", "Levee capacity", 400)
    line(d, "Compare!A10", "Return period, k = 2", f"=1/(1-{below[0]}-{below[1]})")
    return d


@layout(
    one="the objective's sum starts a row late",
    filled="every density of the large group is cumulative",
)
def archaeologist(slip):
    """Point widths fitted by Solver, with Goal Seek for the width that parts arrows from darts."""
    x = sample(17, [26, 18], [13.5, 22], [1.9, 2.8], 1)
    fit = fitted(x, ([0.5, 0.5], [12, 24], [3, 3]), 500)
    widths = np.linspace(*fit[1], 20001)
    boundary = widths[np.abs(np.diff(densities(widths, *fit))).argmin()]
    d = Draft(44, 2, sheet="Points")
    d.put("A1", "Rock shelter projectile points: shoulder width")
    line(d, "A3", "Cat. no.", "Layer", "Width (mm)", "Arrow", "Dart", "ln L", "P(arrow)", "Type")
    d.put("A4:A47", [f"RS/{210 + 4 * i}" for i in range(44)])
    d.put("B4:B47", ["II"] * 15 + ["III"] * 17 + ["IV"] * 12)
    d.put("C4:C47", x)
    line(d, "J3", "Solver changes", "Arrow", "Dart")
    line(d, "J4", "Proportion", "Mean", "St dev", down=True)
    d.put("K4", round(fit[0, 0], 6), start=True)
    d.put("L4", "=1-K4")
    d.put("K5:L6", fit[1:].ravel().round(6), start=True)
    cumulative = "TRUE" if slip == "filled" else "FALSE"
    d.put("D4:D47", "=$K$4*_xlfn.NORM.DIST(C4,$K$5,$K$6,FALSE)")
    d.put("E4:E47", f"=$L$4*_xlfn.NORM.DIST(C4,$L$5,$L$6,{cumulative})")
    d.put("F4:F47", "=LN(D4+E4)")
    d.put("G4:G47", "=D4/(D4+E4)")
    d.put("H4:H47", '=IF(C4<$K$13,"arrow","dart")')
    line(d, "J8", "Log-likelihood (max)", "=SUM(F5:F47)" if slip == "one" else "=SUM(F4:F47)")
    d.put("J9", "GRG Nonlinear; K4 between 0.01 and 0.99, st devs at least 0.5")
    d.put("J12", "Goal Seek: set K15 to 0 by changing K13")
    line(d, "J13", "Dividing width", round(boundary, 4))
    d.put("J14", "Curve height")
    d.put("K14:L14", "=K4*_xlfn.NORM.DIST($K$13,K5,K6,FALSE)")
    line(d, "J15", "Difference x 1000", "=(K14-L14)*1000")
    line(d, "J18", "Layer", "arrow", "dart")
    d.put("J19:J21", ["II", "III", "IV"])
    d.put("K19:L21", "=COUNTIFS($B$4:$B$47,$J19,$H$4:$H$47,K$18)")
    d.results = d.keys("K8")
    return d


@layout(
    one="the lookup of the limed SD takes the column of the acid SD",
    filled="every limed mean in the history divides by the share of the row above",
)
def soil_scientist(slip):
    """A table of pH, a history with a whole step in each row, and a report that looks a row up."""
    d = Draft(40, 2, sheet="History")
    columns = ("Core", "Depth", "pH", "P_acid", "Class")
    line(d, "Cores!A1", *columns)
    d.tables["Cores"] = [SheetTable("Soil", Area.parse("A2:E41"), columns)]
    d.put("Cores!A2:A41", [f"T{1 + i // 10}-{1 + i % 10:02}" for i in range(40)])
    d.put("Cores!B2:B41", ["0-15 cm"] * 40)
    d.put("Cores!C2:C41", sample(18, [23, 17], [5.2, 6.6], [0.35, 0.42], 2))
    d.put("A1", "EM history for topsoil pH")
    line(d, "A3", "Iter", "w acid", "mean acid", "sd acid", "w limed", "mean limed", "sd limed")
    line(d, "H3", "LogLik", "Gain")
    d.put("A4", 0)
    d.put("A5:A19", "=A4+1")
    d.put("B4:G4", [0.5, 5, 0.6, 0.5, 7, 0.6], start=True)
    acid = "B4*_xlfn.NORM.DIST(Soil[pH],C4,D4,FALSE)"
    limed = "E4*_xlfn.NORM.DIST(Soil[pH],F4,G4,FALSE)"
    for (w, m, s), part in (("BCD", acid), ("EFG", limed)):
        r = f"{part}/({acid}+{limed})"
        share = "E4" if slip == "filled" and w == "E" else f"{w}5"
        d.put(f"{w}5:{w}19", f"=SUMPRODUCT({r})/ROWS(Soil[pH])")
        d.put(f"{m}5:{m}19", f"=SUMPRODUCT({r},Soil[pH])/({share}*ROWS(Soil[pH]))")
        d.put(f"{s}5:{s}19", f"=SQRT(SUMPRODUCT({r},(Soil[pH]-{m}5)^2)/({w}5*ROWS(Soil[pH])))")
    d.put("H4:H19", f"=SUMPRODUCT(LN({acid}+{limed}))")
    d.put("I5:I19", "=H5-H4")
    d.put("Report!A1", "Liming survey")
    line(d, "Report!A2", "Iteration used", "=MAX(History!A4:A19)")
    line(d, "Report!B4", "Area share", "Mean pH", "SD")
    for row, name, first in ((5, "Acid", 2), (6, "Limed", 5)):
        last = 4 if slip == "one" else first + 2
        found = [f"=VLOOKUP($B$2,History!$A$4:$I$19,{i},FALSE)" for i in (first, first + 1, last)]
        line(d, f"Report!A{row}", name, *found)
    line(d, "Report!A8", "LogLik", "=INDEX(History!H4:H19,MATCH(B2,History!A4:A19,0))")
    line(d, "Report!A9", "Field area (ha)", 12.5)
    line(d, "Report!A10", "Lime to reach pH 6.5 (t)", "=B9*B5*(6.5-C5)*5")
    line(d, "Report!A12", "Look up a core", "T2-04")
    d.put("Report!C12", "=INDEX(Soil[Class],MATCH(B12,Soil[Core],0))")
    acid, limed = (
        f"Report!$B${r}*_xlfn.NORM.DIST(Soil[[#This Row],[pH]],Report!$C${r},Report!$D${r},FALSE)"
        for r in (5, 6)
    )
    d.put("Cores!D2:D41", f"={acid}/({acid}+{limed})")
    d.put("Cores!E2:E41", '=IF(Soil[[#This Row],[P_acid]]>=0.5,"Acid","Limed")')
    d.results = d.keys("B19:G19")
    return d


@layout(
    one="one pitch's probability has lost the minus sign in its exponent",
    filled="every intercept has the ratio of the SDs the wrong way up",
)
def sports_analyst(slip):
    """Pitch speeds, a column an iteration, with the log odds of a fastball as a quadratic."""
    d = Draft(45, 2, sheet="Velo")
    d.put("A1", "Fastball or changeup, from release speed alone")
    line(d, "B2", "Iter", "FB usage", "FB velo", "CH velo", "FB sd", "CH sd", down=True)
    line(d, "B9", "b0", "b1", "b2", down=True)
    line(d, "A13", "Pitch", "mph", *(f"p(FB) {i}" for i in range(11)), "Tag")
    d.put("A14:A58", np.arange(1, 46))
    d.put("B14:B58", sample(19, [29, 16], [93, 86.5], [1.4, 2], 1))
    d.names["mph"] = "Velo!$B$14:$B$58"
    d.put("C2:M2", np.arange(11))
    d.put("C3:C7", [0.6, 94, 85, 2.5, 2.5], start=True)
    d.put("D3:M3", "=AVERAGE(C14:C58)")
    d.put("D4:M4", "=SUMPRODUCT(C14:C58,mph)/SUM(C14:C58)")
    d.put("D5:M5", "=SUMPRODUCT(1-C14:C58,mph)/(COUNT(mph)-SUM(C14:C58))")
    d.put("D6:M6", "=SQRT(SUMPRODUCT(C14:C58,(mph-D4)^2)/SUM(C14:C58))")
    d.put("D7:M7", "=SQRT(SUMPRODUCT(1-C14:C58,(mph-D5)^2)/(COUNT(mph)-SUM(C14:C58)))")
    ratio = "C6/C7" if slip == "filled" else "C7/C6"
    d.put("C9:M9", f"=LN(C3/(1-C3))+LN({ratio})+C5^2/(2*C7^2)-C4^2/(2*C6^2)")
    d.put("C10:M10", "=C4/C6^2-C5/C7^2")
    d.put("C11:M11", "=1/(2*C7^2)-1/(2*C6^2)")
    d.put("C14:M58", "=1/(1+EXP(-(C$9+C$10*$B14+C$11*$B14^2)))")
    if slip == "one":
        d.put("K31", "=1/(1+EXP(K$9+K$10*$B31+K$11*$B31^2))")
    d.put("N14:N58", '=IF(M14>0.5,"FB","CH")')
    line(d, "P2", "Velo gap", "=M4-M5")
    line(d, "P3", "Changeups", '=COUNTIF(N14:N58,"CH")')
    line(d, "P5", "Next outing, mph", "p(FB)")
    d.put("P6:P9", [87.9, 89.6, 90.4, 92.8])
    d.put("Q6:Q9", "=1/(1+EXP(-($M$9+$M$10*P6+$M$11*P6^2)))")
    d.results = d.keys("M3:M7")
    return d


@layout(
    one="one written-out sum has the seventh reading twice and lacks the eighth",
    filled="every ordinate lacks the division by sigma",
)
def retired_engineer(slip):
    """Twelve bearings from two batches, each sum written term by term and each line rounded."""
    d = Draft(12, 2)
    d.put("A1", "BEARING CLEARANCES (microns), TWO BATCHES MIXED IN ONE BOX")
    line(d, "A3", "Root 2 pi", "=ROUND(SQRT(2*PI()),5)")
    line(d, "A5", "ASSUMED", None, "Batch A", "Batch B")
    line(d, "A6", "Fraction", "Mean", "Sigma", down=True)
    d.put("C6:D8", [0.5, 0.5, 20, 32, 4, 4], start=True)
    old = 6
    for step in range(4):
        a, z, new = 12 + 20 * step, 23 + 20 * step, 25 + 20 * step
        rows = range(a, z + 1)
        d.put(f"A{a - 2}", f"APPROXIMATION No. {step + 1}")
        line(d, f"A{a - 1}", "No.", "Reading", "z A", "z B", "Ordinate A", "Ordinate B")
        line(d, f"G{a - 1}", "Share A", "Share B", "Check")
        d.put(f"A{a}:A{z}", np.arange(1, 13))
        d.put(f"B{a}:B{z}", "=B12" if step else sample(20, [7, 5], [21, 32], [2.2, 3.6], 1))
        d.put(f"C{a}:D{z}", f"=ROUND(($B{a}-C${old + 1})/C${old + 2},3)")
        divisor = "$B$3" if slip == "filled" else f"(C${old + 2}*$B$3)"
        d.put(f"E{a}:F{z}", f"=ROUND(C${old}*EXP(-0.5*C{a}*C{a})/{divisor},6)")
        d.put(f"G{a}:H{z}", f"=ROUND(E{a}/($E{a}+$F{a}),4)")
        d.put(f"I{a}:I{z}", f"=G{a}+H{a}")
        line(d, f"A{z + 1}", "Totals", "Fraction", "Mean", "Sigma", down=True)
        d.put(f"G{z + 1}:H{z + 1}", "=" + "+".join(f"G{r}" for r in rows))
        d.put(f"C{new}:D{new}", f"=ROUND(G{z + 1}/12,4)")
        moment = "+".join(f"G{r}*$B{r}" for r in rows)
        d.put(f"C{new + 1}:D{new + 1}", f"=ROUND(({moment})/G{z + 1},3)")
        second = "+".join(f"G{r}*($B{r}-C{new + 1})^2" for r in rows)
        d.put(f"C{new + 2}:D{new + 2}", f"=ROUND(SQRT(({second})/G{z + 1}),3)")
        if slip == "one" and step == 3:
            moment = moment.replace(f"G{a + 7}*$B{a + 7}", f"G{a + 6}*$B{a + 6}")
            d.put(f"C{new + 1}", f"=ROUND(({moment})/G{z + 1},3)")
        old = new
    line(d, f"A{old + 5}", "Upper limit, 3 sigma")
    d.put(f"C{old + 5}:D{old + 5}", f"=ROUND(C{old + 1}+3*C{old + 2},1)")
    d.results = d.keys(f"C{old}:D{old + 2}")
    return d
