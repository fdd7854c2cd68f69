"""People handing in or preparing an EM exercise."""

import numpy as np

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable


def sample(seed, digits, *groups):
    """Shuffled, rounded values from groups of (count, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, count) for count, mean, sd in groups])
    return rng.permutation(values).round(digits)


def letters(first, count):
    """The names of `count` columns, from the zero-based `first`."""
    columns = range(first, first + count)
    return [(chr(64 + c // 26) if c > 25 else "") + chr(65 + c % 26) for c in columns]


def down(d, sheet, column, top, contents):
    """Type values or formulas into a column, one under another."""
    for row, content in enumerate(contents, top):
        d.put(f"{sheet}!{column}{row}", content)


def optimum(x, weights, means, sds):
    """The parameters at which Solver stops."""
    x = x[:, None]
    for _ in range(2000):
        shares = np.exp(-0.5 * ((x - means) / sds) ** 2) / sds * weights
        shares /= shares.sum(1, keepdims=True)
        weights, means = shares.mean(0), (shares * x).sum(0) / shares.sum(0)
        sds = np.sqrt((shares * (x - means) ** 2).sum(0) / shares.sum(0))
    return weights, means, sds


@layout(
    one="one variance is taken about the previous iteration's mean",
    filled="the log density has the log of the variance where half of it belongs",
)
def computer_science_undergraduate(slip):
    """A port of NumPy code: a sheet per iteration, everything from zero, and log-sum-exp."""
    d = Draft(36, 3, sheet="data")
    d.put("A1:B1", ["i", "x"])
    d.put("A2:A37", np.arange(36))
    d.put("B2:B37", sample(11, 3, (12, -2, 0.7), (14, 1, 1), (10, 4.5, 0.8)))
    d.put("init!A1:D1", ["k", 0, 1, 2])
    down(d, "init", "A", 2, ["pi", "mu", "var"])
    d.put("init!B2:D2", "=1/3", start=True)
    d.put("init!B3:D4", [-1, 0, 3, 1, 1, 1], start=True)
    d.put("trace!A1:C1", ["t", "nll", "delta"])
    half = "" if slip == "filled" else "0.5*"
    for t in range(5):
        s, p = f"iter_{t}", f"iter_{t - 1}" if t else "init"
        d.put(f"{s}!A1:D1", ["k", 0, 1, 2])
        down(d, s, "A", 2, ["pi", "mu", "var", "N_k"])
        d.put(f"{s}!A7:F7", ["x", "logp[0]", "logp[1]", "logp[2]", "max", "logsumexp"])
        d.put(f"{s}!G7:I7", ["resp[0]", "resp[1]", "resp[2]"])
        d.put(f"{s}!A8:A43", "=data!B2")
        d.put(
            f"{s}!B8:D43",
            f"=LN({p}!B$2)-0.5*LN(2*PI())-{half}LN({p}!B$4)-0.5*($A8-{p}!B$3)^2/{p}!B$4",
        )
        d.put(f"{s}!E8:E43", "=MAX(B8:D8)")
        d.put(f"{s}!F8:F43", "=E8+LN(EXP(B8-E8)+EXP(C8-E8)+EXP(D8-E8))")
        d.put(f"{s}!G8:I43", "=EXP(B8-$F8)")
        d.put(f"{s}!B5:D5", "=SUM(G8:G43)")
        d.put(f"{s}!B2:D2", "=B5/ROWS($A8:$A43)")
        d.put(f"{s}!B3:D3", "=SUMPRODUCT(G8:G43,$A8:$A43)/B5")
        d.put(f"{s}!B4:D4", "=SUMPRODUCT(G8:G43,($A8:$A43-B3)^2)/B5")
        d.put(f"trace!A{t + 2}", t)
        d.put(f"trace!B{t + 2}", f"=-SUM({s}!F8:F43)")
    if slip == "one":
        d.put("iter_1!D4", "=SUMPRODUCT(I8:I43,($A8:$A43-iter_0!D3)^2)/D5")
    d.put("trace!C3:C6", "=B2-B3")
    d.put("trace!E1", "assert monotone")
    d.put("trace!F1", "=MIN(C3:C6)>=0")
    d.put("iter_4!J7", "argmax")
    d.put("iter_4!J8:J43", "=MATCH(MAX(G8:I8),G8:I8,0)-1")
    d.results = d.keys("iter_4!B2:D4")
    return d


@layout(
    one="the BIC counts four parameters, leaving out the segment share",
    filled="the likelihood uses the cumulative distribution for the premium segment",
)
def mba_student(slip):
    """A Solver model of customer spend, with decision variables on top and a one-segment rival."""
    d = Draft(60, 2, sheet="Model")
    x = sample(12, 2, (38, 46, 10), (22, 94, 17))
    weights, means, sds = optimum(x, [0.5, 0.5], [40, 100], [15, 15])
    d.put("A1", "Case 4: Segmenting loyalty-card customers")
    d.put("A3:D3", ["Decision variables", "Value", "Premium", "One segment"])
    down(d, "Model", "A", 4, ["Average spend ($)", "Std dev ($)", "Segment share"])
    d.put("B4:C5", np.r_[means, sds].round(5), start=True)
    d.put("B6", weights[0].round(7), start=True)
    d.put("C6", "=1-B6")
    d.put("D4", "=AVERAGE(B13:B72)")
    d.put("D5", "=_xlfn.STDEV.P(B13:B72)")
    d.put("A8", "OBJECTIVE (max): log-likelihood")
    d.put("B8", "=SUM(D13:D72)")
    d.put("D8", "=SUM(G13:G72)")
    d.put("A9", "BIC (lower is better)")
    d.put("B9", f"=-2*B8+{4 if slip == 'one' else 5}*LN(COUNT(B13:B72))")
    d.put("D9", "=-2*D8+2*LN(COUNT(B13:B72))")
    d.put("A10", "Recommendation")
    d.put("B10", '=IF(B9<D9,"Two segments","One segment")')
    d.put("A12:D12", ["Customer", "Monthly spend", "Likelihood", "Ln likelihood"])
    d.put("E12:G12", ["P(Premium)", "Segment", "Ln lik., one segment"])
    d.put("A13:A72", [f"C-{1001 + i}" for i in range(60)])
    d.put("B13:B72", x)
    flag = "TRUE" if slip == "filled" else "FALSE"
    d.put(
        "C13:C72",
        f"=$B$6*_xlfn.NORM.DIST(B13,$B$4,$B$5,FALSE)+$C$6*_xlfn.NORM.DIST(B13,$C$4,$C$5,{flag})",
    )
    d.put("D13:D72", "=LN(C13)")
    d.put("E13:E72", "=$C$6*_xlfn.NORM.DIST(B13,$C$4,$C$5,FALSE)/C13")
    d.put("F13:F72", '=IF(E13>0.5,"Premium","Value")')
    d.put("G13:G72", "=LN(_xlfn.NORM.DIST(B13,$D$4,$D$5,FALSE))")
    d.put("I3:L3", ["Segment", "Customers", "Revenue", "% of revenue"])
    d.put("I4:I5", ["Value", "Premium"])
    d.put("J4:J5", "=COUNTIF($F$13:$F$72,I4)")
    d.put("K4:K5", "=SUMIF($F$13:$F$72,I4,$B$13:$B$72)")
    d.put("L4:L5", "=K4/SUM($K$4:$K$5)")
    d.put("I8", "Solver: GRG Nonlinear, max B8 by B4:C5 and B6, with 0.01 <= B6 <= 0.99")
    d.results = d.keys("B8")
    return d


@layout(
    one="the long sum for one mean pairs a point with its neighbour's posterior",
    filled="the exponent is typed /2*variance, without brackets",
)
def online_learner(slip):
    """The video's eight points, blue and yellow, each round under the last and every sum spelt."""
    d = Draft(8, 2)
    d.put("A1", "Week 6: EM algorithm (video 2, paused at 7:40)")
    d.put("A3:C3", ["first guess", "yellow (a)", "blue (b)"])
    down(d, "Sheet1", "A", 4, ["mean", "variance", "prior"])
    d.put("B4:C6", [2, 6, 2, 2, 0.5, 0.5], start=True)
    for step in range(4):
        p, top = 4 + 16 * step, 10 + 16 * step
        end, m, rows = top + 7, p + 16, range(top, top + 8)
        d.put(f"A{top - 2}", f"ROUND {step + 1}")
        d.put(f"A{top - 1}:E{top - 1}", ["x_i", "P(x_i|a)", "P(x_i|b)", "b_i", "a_i"])
        points = f"=A{top - 16}" if step else [1, 1.8, 2.5, 3.6, 4.7, 6.2, 7, 8.4]
        d.put(f"A{top}:A{end}", points)
        twice = f"2*B${p + 1}" if slip == "filled" else f"(2*B${p + 1})"
        d.put(f"B{top}:C{end}", f"=1/SQRT(2*PI()*B${p + 1})*EXP(-(($A{top}-B${p})^2)/{twice})")
        d.put(f"D{top}:D{end}", f"=C{top}*C${p + 2}/(C{top}*C${p + 2}+B{top}*B${p + 2})")
        d.put(f"E{top}:E{end}", f"=1-D{top}")
        d.put(f"A{m - 1}:C{m - 1}", ["new guess", "yellow (a)", "blue (b)"])
        down(d, "Sheet1", "A", m, ["mean", "variance", "prior"])
        for c, share in ("BE", "CD"):
            total = f"SUM({share}{top}:{share}{end})"
            terms = [f"{share}{r}*A{r}" for r in rows]
            if slip == "one" and (step, c) == (2, "C"):
                terms[4] = f"D{top + 3}*A{top + 4}"
            squares = "+".join(f"{share}{r}*(A{r}-{c}{m})^2" for r in rows)
            update = [f"=({'+'.join(terms)})/{total}", f"=({squares})/{total}", f"={total}/8"]
            down(d, "Sheet1", c, m, update)
    d.put("G3", "note: variance, NOT standard deviation!")
    d.put("A72", "Quiz Q3: blue mean to 2 dp")
    d.put("B72", "=ROUND(C68,2)")
    d.results = d.keys("B68:C70")
    return d


@layout(
    one="one total of f x stops before the last class",
    filled="the expected frequencies leave out the class width",
)
def maths_teacher(slip):
    """A grouped table of heights, with f, fx and fx² columns and totals, rounds going right."""
    counts = [2, 6, 12, 14, 9, 6, 9, 10, 5, 2]
    d = Draft(sum(counts), 2, sheet="Heights")
    d.put("A1", "Year 13 enrichment: two year groups got mixed up. Can we separate them?")
    d.put("A9:D9", ["From (cm)", "To (cm)", "Midpoint x", "Frequency f"])
    d.put("A10:A19", np.arange(135, 185, 5))
    d.put("B10:B19", "=A10+5")
    d.put("C10:C19", "=(A10+B10)/2")
    d.put("D10:D19", counts)
    d.put("C20", "Total")
    d.put("D20", "=SUM(D10:D19)")
    d.put("C3:D3", ["Year 7", "Year 11"])
    down(d, "Heights", "B", 3, ["Our guess", "Proportion", "Mean", "S.d."])
    d.put("C4:D6", [0.5, 0.5, 145, 175, 8, 8], start=True)
    p, q = "CD"
    for step in range(5):
        a, b, f, g, fx, gx, fxx, gxx = letters(5 + 9 * step, 8)
        d.put(f"{a}2", f"Round {step + 1}")
        heads = ["Curve Y7", "Curve Y11", "f Y7", "f Y11", "fx Y7", "fx Y11", "fx² Y7", "fx² Y11"]
        d.put(f"{a}9:{gxx}9", heads)
        d.put(f"{a}10:{b}19", f"={p}$4*NORMDIST($C10,{p}$5,{p}$6,FALSE)")
        d.put(f"{f}10:{g}19", f"=$D10*{a}10/(${a}10+${b}10)")
        d.put(f"{fx}10:{gx}19", f"={f}10*$C10")
        d.put(f"{fxx}10:{gxx}19", f"={f}10*$C10^2")
        d.put(f"{f}20:{gxx}20", f"=SUM({f}10:{f}19)")
        if slip == "one" and step == 4:
            d.put(f"{gx}20", f"=SUM({gx}10:{gx}18)")
        down(d, "Heights", b, 4, ["Proportion", "Mean", "S.d."])
        d.put(f"{f}3:{g}3", ["Year 7", "Year 11"])
        d.put(f"{f}4:{g}4", f"={f}20/$D$20")
        d.put(f"{f}5:{g}5", f"={fx}20/{f}20")
        d.put(f"{f}6:{g}6", f"=SQRT({fxx}20/{f}20-{f}5^2)")
        p, q = f, g
    d.put("A23", "How good is the model? (for the chart)")
    d.put("A24:C24", ["Midpoint", "Observed", "Expected"])
    d.put("A25:B34", "=C10")
    curves = "+".join(f"${c}$4*NORMDIST(A25,${c}$5,${c}$6,FALSE)" for c in (p, q))
    d.put("C25:C34", f"=$D$20*{'' if slip == 'filled' else '5*'}({curves})")
    d.put("B35:C35", "=SUM(B25:B34)")
    d.results = d.keys(f"{p}4:{q}6")
    return d


@layout(
    one="the chance of exceeding the retention gives the large claims the attritional weight",
    filled="the variances divide by the expected count less one",
)
def actuarial_trainee(slip):
    """Log claim sizes: separate data, assumptions, calculations and results, with check cells."""
    d = Draft(50, 2, sheet="Data")
    d.put("A1", "Motor property damage claims, as supplied")
    d.put("A4:D4", ["Claim ref", "Amount (£)", "ln(amount)", "Check"])
    d.put("A5:A54", [f"PD{2400 + 7 * i}" for i in range(50)])
    d.put("B5:B54", np.exp(sample(15, 6, (35, 7, 0.5), (15, 8.9, 0.7))).round())
    d.put("C5:C54", "=LN(B5)")
    d.put("D5:D54", '=IF(AND(ISNUMBER(B5),B5>0),"OK","ERROR")')
    down(d, "Assumptions", "A", 1, ["Assumptions", "Number of claims", "Retention (£)"])
    down(d, "Assumptions", "B", 2, ["=COUNT(Data!B5:B54)", 10000])
    d.put("Assumptions!A5:D5", ["Initial values", "p", "mu", "sigma"])
    d.put("Assumptions!A6:A7", ["Attritional", "Large"])
    d.put("Assumptions!B6:D7", [0.7, 6.5, 1, 0.3, 9, 1], start=True)
    d.put("Calcs!A1", "EM projection: one column per iteration")
    labels = ["Iteration", "Expected no. attritional", "Expected no. large", "p1", "p2"]
    labels += ["mu1", "mu2", "sigma1", "sigma2", "Log-likelihood", "Check: increasing"]
    down(d, "Calcs", "A", 3, labels)
    d.put("Calcs!C3", 0)
    d.put("Calcs!D3:O3", "=C3+1")
    for row, c in ((6, "B"), (8, "C"), (10, "D")):
        d.put(f"Calcs!C{row}:C{row + 1}", f"=Assumptions!{c}6")
    d.put("Calcs!A15:C15", ["Claim ref", "y = ln(amount)", "P(large | y):"])
    d.put("Calcs!A16:A65", "=Data!A5")
    d.put("Calcs!B16:B65", "=Data!C5")
    small, large = "C$6*_xlfn.NORM.DIST({0},C$8,C$10,0)", "C$7*_xlfn.NORM.DIST({0},C$9,C$11,0)"
    d.put("Calcs!D16:O65", f"={large}/({small}+{large})".format("$B16"))
    y = "$B$16:$B$65"
    d.put("Calcs!D4:O4", "=Assumptions!$B$2-D5")
    d.put("Calcs!D5:O5", "=SUM(D16:D65)")
    d.put("Calcs!D6:O7", "=D4/Assumptions!$B$2")
    for j, share in enumerate(("1-D16:D65", "D16:D65")):
        count = f"(D{4 + j}-1)" if slip == "filled" else f"D{4 + j}"
        d.put(f"Calcs!D{8 + j}:O{8 + j}", f"=SUMPRODUCT({share},{y})/D{4 + j}")
        d.put(f"Calcs!D{10 + j}:O{10 + j}", f"=SQRT(SUMPRODUCT({share},({y}-D{8 + j})^2)/{count})")
    d.put("Calcs!C12:O12", f"=SUMPRODUCT(LN({small}+{large}))".format(y))
    d.put("Calcs!D13:O13", '=IF(D12>=C12,"OK","ERROR")')
    d.put("Results!A1", "Fitted severity model")
    d.put("Results!A3:E3", ["Component", "p", "mu", "sigma", "Mean claim (£)"])
    d.put("Results!A4:A5", ["Attritional", "Large"])
    for row, c in ((6, "B"), (8, "C"), (10, "D")):
        d.put(f"Results!{c}4:{c}5", f"=Calcs!O{row}")
    d.put("Results!E4:E5", "=EXP(C4+0.5*D4^2)")
    tail = "(1-_xlfn.NORM.S.DIST((LN(Assumptions!B3)-C{0})/D{0},TRUE))"
    over = f"=B4*{tail.format(4)}+B{4 if slip == 'one' else 5}*{tail.format(5)}"
    down(d, "Results", "A", 7, ["Model mean", "Actual mean", "P(claim > retention)", "AIC"])
    figures = ["=SUMPRODUCT(B4:B5,E4:E5)", "=AVERAGE(Data!B5:B54)", over, "=2*5-2*Calcs!O12"]
    down(d, "Results", "B", 7, figures)
    d.results = d.keys("Results!B4:D5")
    return d


@layout(
    one="one spread takes the other group's name for its mean",
    filled="the shares divide by the other group's size instead of the number of eruptions",
)
def mature_student(slip):
    """Geyser eruptions in three passes, where every range has a name and no formula an address."""
    d = Draft(24, 2, sheet="Workings")
    groups, passes = ("Short", "Long"), ("Guess", "First", "Second", "Third")

    def named(name, column, top, bottom, content, start=False):
        d.put(f"{column}{top}:{column}{bottom}", content, start=start)
        end = f":${column}${bottom}" if bottom > top else ""
        d.names[name] = f"Workings!${column}${top}{end}"

    def entry(name, label, column, row, content, start=False):
        d.put(f"{label}{row}", name.replace("_", " "))
        named(name, column, row, row, content, start)

    def series(name, column, content):
        d.put(f"{column}14", name.replace("_", " "))
        named(name, column, 15, 38, content)

    d.put("A1", "Assignment 3, Question 2: eruption lengths in minutes")
    series("Duration", "B", sample(16, 2, (9, 2.1, 0.35), (15, 4.1, 0.55)))
    entry("Number_of_Eruptions", "A", "B", 3, "=COUNT(Duration)")
    for j, group in enumerate(groups):
        for i, (what, value) in enumerate((("Share", 0.5), ("Mean", 2.5 + j), ("Spread", 0.8))):
            entry(f"Guess_{what}_{group}", "A", "B", 5 + 3 * j + i, value, start=True)
    for step in range(3):
        old, new, c = passes[step], passes[step + 1], letters(3 + 6 * step, 5)
        d.put(f"{c[0]}3", f"{new} pass")
        series(f"{new}_Total", c[2], f"={new}_Height_Short+{new}_Height_Long")
        for j, group in enumerate(groups):
            height, chance = f"{new}_Height_{group}", f"{new}_Chance_{group}"
            size, mean = f"{new}_Size_{group}", f"{new}_Mean_{group}"
            curve = f"_xlfn.NORM.DIST(Duration,{old}_Mean_{group},{old}_Spread_{group},FALSE)"
            series(height, c[j], f"={old}_Share_{group}*{curve}")
            series(chance, c[3 + j], f"={height}/{new}_Total")
            whole = f"{new}_Size_{groups[1 - j]}" if slip == "filled" else "Number_of_Eruptions"
            centre = f"{new}_Mean_Short" if slip == "one" and (step, j) == (1, 1) else mean
            squares = f"SUMPRODUCT({chance},(Duration-{centre})^2)"
            update = {
                size: f"=SUM({chance})",
                f"{new}_Share_{group}": f"={size}/{whole}",
                mean: f"=SUMPRODUCT({chance},Duration)/{size}",
                f"{new}_Spread_{group}": f"=SQRT({squares}/{size})",
            }
            for row, (name, formula) in enumerate(update.items(), 4 + 4 * j):
                entry(name, c[0], c[1], row, formula)
        entry(f"{old}_Log_Likelihood", c[0], c[1], 40, f"=SUMPRODUCT(LN({new}_Total))")
    d.put("A42", '="Long eruptions last "&TEXT(Third_Mean_Long,"0.00")&" minutes on average."')
    d.results = d.keys("Q5:Q7") + d.keys("Q9:Q11")
    return d


@layout(
    one="one column total leaves out the top level",
    filled="the Gaussian's front factor has the noise power outside the root",
)
def electrical_engineering_student(slip):
    """Four-level PAM samples along a row, a row per level, and each iteration a band below."""
    d = Draft(40, 4, sheet="PAM4")
    d.put("A1", "Comms lab 5: blind estimation of PAM-4 levels and noise")
    d.put("G2:G3", ["n", "r[n] (V)"])
    d.put("H2:AU2", np.arange(40))
    d.put("H3:AU3", sample(17, 3, *((10, level, 0.42) for level in (-2.7, -0.8, 1, 2.8))))
    heads, symbols = ["P(s)", "A (V)", "σ² (V²)"], ["s00", "s01", "s11", "s10"]
    d.put("A5:D5", ["nominal", *heads])
    d.put("A6:A9", symbols)
    d.put("B6:D9", [v for level in (-3, -1, 1, 3) for v in (0.25, level, 0.5)], start=True)
    p = 6
    for step in range(6):
        t = 12 + 11 * step
        g = t + 5
        d.put(f"A{t - 1}", f"m = {step + 1}")
        labels = [f"P(s)p(r|{s})" for s in symbols] + ["p(r)"] + [f"P({s}|r)" for s in symbols]
        d.put(f"G{t}:G{g + 3}", labels)
        front = f"(SQRT(2*PI())*$D{p})" if slip == "filled" else f"SQRT(2*PI()*$D{p})"
        d.put(f"H{t}:AU{t + 3}", f"=$B{p}/{front}*EXP(-POWER(H$3-$C{p},2)/(2*$D{p}))")
        d.put(f"H{t + 4}:AU{t + 4}", f"=SUM(H{t}:H{t + 3})")
        if slip == "one" and step == 4:
            d.put(f"H{t + 4}", f"=SUM(H{t}:H{t + 2})")
        d.put(f"H{g}:AU{g + 3}", f"=H{t}/H${t + 4}")
        d.put(f"B{g - 1}:D{g - 1}", heads)
        d.put(f"A{g}:A{g + 3}", symbols)
        row = f"H{g}:AU{g}"
        d.put(f"B{g}:B{g + 3}", f"=AVERAGE({row})")
        d.put(f"C{g}:C{g + 3}", f"=SUMPRODUCT({row},$H$3:$AU$3)/SUM({row})")
        d.put(f"D{g}:D{g + 3}", f"=SUMPRODUCT({row}*POWER($H$3:$AU$3-C{g},2))/SUM({row})")
        p = g
    down(d, "PAM4", "A", 78, ["Signal power", "Noise power", "SNR (dB)"])
    powers = ["=SUMPRODUCT(B72:B75,C72:C75^2)", "=SUMPRODUCT(B72:B75,D72:D75)"]
    down(d, "PAM4", "B", 78, [*powers, "=10*LOG10(B78/B79)"])
    d.put("A82:C82", ["Eye", "Mid level (V)", "Q factor"])
    d.put("A83:A85", ["lower", "middle", "upper"])
    d.put("B83:B85", "=(C72+C73)/2")
    d.put("C83:C85", "=(C73-C72)/(SQRT(D72)+SQRT(D73))")
    d.results = d.keys("B72:D75")
    return d


@layout(
    one="the predicted probabilities come from the first iteration's parameters",
    filled="the standard deviations lack their square root",
)
def bootcamp_learner(slip):
    """Excel 365: a table of delivery times, one spilled LET for each E step, and a predict tab."""
    d = Draft(45, 3, sheet="gmm")
    d.put("raw!A1:B1", ["order_id", "minutes"])
    d.put("raw!A2:A46", np.arange(5001, 5046))
    d.put("raw!B2:B46", sample(18, 1, (18, 18, 3), (17, 31, 4), (10, 50, 6)))
    d.tables["raw"] = [SheetTable("orders", Area.parse("A2:B46"), ("order_id", "minutes"))]
    d.put("A1", "GaussianMixture(n_components=3, max_iter=6), but in Excel")
    d.put("A2:D2", ["init", "fast", "normal", "late"])
    down(d, "gmm", "A", 3, ["weights_", "means_", "std_"])
    d.put("B3:D5", [0.4, 0.4, 0.2, 15, 35, 45, 5, 5, 5], start=True)

    def proba(x, sheet, a, c):
        w, mean, sd = (f"{sheet}{a}{row}:{c}{row}" for row in (3, 4, 5))
        return (
            f"{{=_xlfn.LET(_xlpm.x,{x},_xlpm.pdf,{w}*_xlfn.NORM.DIST(_xlpm.x,{mean},{sd},FALSE),"
            "_xlpm.pdf/MMULT(_xlpm.pdf,_xlfn.SEQUENCE(3,1,1,0)))}"
        )

    old = "B", "D"
    for step in range(6):
        label, a, b, c = letters(5 + 5 * step, 4)
        d.put(f"{label}2:{c}2", [f"iter {step + 1}", "fast", "normal", "late"])
        down(d, "gmm", label, 3, ["weights_", "means_", "std_", "nk"])
        d.put(f"{label}8", "resp")
        d.put(f"{a}8:{c}52", proba("orders[minutes]", "", *old))
        for j, column in enumerate((a, b, c), 1):
            resp = f"_xlfn.CHOOSECOLS(_xlfn.ANCHORARRAY({a}8),{j})"
            variance = f"SUMPRODUCT({resp},(orders[minutes]-{column}4)^2)/{column}6"
            d.put(f"{column}3", f"={column}6/ROWS(orders[minutes])")
            d.put(f"{column}4", f"=SUMPRODUCT({resp},orders[minutes])/{column}6")
            d.put(f"{column}5", f"={variance}" if slip == "filled" else f"=SQRT({variance})")
            d.put(f"{column}6", f"=SUM({resp})")
        old = a, c
    d.sheet = "predict"
    d.put("A1:E1", ["new_minutes", "fast", "normal", "late", "label"])
    d.put("A2:A6", [12, 24, 33, 41, 58])
    d.put("B2:D6", proba("A2:A6", "gmm!", *(("G", "I") if slip == "one" else old)))
    d.put("E2:E6", "=_xlfn.XLOOKUP(MAX(B2:D2),B2:D2,$B$1:$D$1)")
    d.results = d.keys(f"gmm!{old[0]}3:{old[1]}5")
    return d


@layout(
    one="one iteration's mixing proportion is a typed, rounded number",
    filled="the second variance is weighted by the first component's responsibilities",
)
def lecturer(slip):
    """A model answer: a row of estimates per iteration, linked to a sheet of E steps."""
    d = Draft(20, 2, sheet="Solution")
    d.put("A1", "Statistical Learning, Problem Sheet 7: model answer (not for circulation)")
    d.put("A3", "(a) Initial values [2 marks]; (b) fifteen iterations [10 marks]")
    d.put("A4:G4", ["t", "π", "μ1", "σ1²", "μ2", "σ2²", "log L"])
    d.put("A5:A20", np.arange(16))
    d.put("Estep!A1", "Responsibilities of component 2, given the estimates at iteration t")
    d.put("Estep!A3:B3", ["i", "y"])
    d.put("Estep!A4:A23", np.arange(1, 21))
    d.put("Estep!B4:B23", np.sort(sample(19, 2, (11, 1, 0.9), (9, 4.4, 1))))
    d.put("Estep!C3:R3", np.arange(16))
    y = "Estep!$B$4:$B$23"
    d.put("B5", 0.5, start=True)
    for c, quartile in (("C", 1), ("E", 3)):
        d.put(f"{c}5", f"=QUARTILE({y},{quartile})", start=True)
    for c in "DF":
        d.put(f"{c}5", f"=VARP({y})", start=True)
    d.put("Estep!B25:B29", ["π", "μ1", "σ1²", "μ2", "σ2²"])
    for row, c in enumerate(letters(2, 16), 5):
        down(d, "Estep", c, 25, [f"=Solution!{source}{row}" for source in "BCDEF"])
    first = "(1-C$25)*NORMDIST($B4,C$26,SQRT(C$27),FALSE)"
    second = "C$25*NORMDIST($B4,C$28,SQRT(C$29),FALSE)"
    d.put("Estep!C4:R23", f"={second}/({first}+{second})")
    for row, c in enumerate(letters(2, 15), 6):
        r = f"Estep!{c}$4:{c}$23"
        weight = f"1-{r}" if slip == "filled" else r
        d.put(f"B{row}", f"=AVERAGE({r})")
        d.put(f"C{row}", f"=SUMPRODUCT(1-{r},{y})/SUMPRODUCT(1-{r})")
        d.put(f"D{row}", f"=SUMPRODUCT(1-{r},({y}-C{row})^2)/SUMPRODUCT(1-{r})")
        d.put(f"E{row}", f"=SUMPRODUCT({r},{y})/SUM({r})")
        d.put(f"F{row}", f"=SUMPRODUCT({weight},({y}-E{row})^2)/SUM({r})")
    if slip == "one":
        d.put("B19", 0.4)
    mixture = f"(1-B5)*NORMDIST({y},C5,SQRT(D5),FALSE)+B5*NORMDIST({y},E5,SQRT(F5),FALSE)"
    d.put("G5:G20", f"=SUMPRODUCT(LN({mixture}))")
    d.put("H4", "Increase")
    d.put("H6:H20", "=G6-G5")
    d.put("A22", "(c) Number assigned to component 2 [3 marks]")
    d.put("G22", '=COUNTIF(Estep!R4:R23,">0.5")')
    d.put("A23", "(d) Likelihood-ratio statistic against one normal [5 marks]")
    d.put("G23", f"=2*(G20+COUNT({y})/2*(LN(2*PI()*VARP({y}))+1))")
    d.put("A24", "Deduct 2 marks for referring (d) to a chi-squared distribution.")
    d.results = d.keys("B20:F20")
    return d


@layout(
    one="a mean in a pasted block still divides by the first block's total",
    filled="the probabilities lack the brackets round their denominator",
)
def student_in_a_hurry(slip):
    """Hardly a label: the block is pasted wherever there was room, with the data pasted too."""
    d = Draft(15, 2)
    x = sample(20, 0, (8, 52, 6), (7, 71, 7))
    d.put("K1:M1", ["m", "s", "w"])
    d.put("K2:M3", [50, 10, 0.5, 70, 10, 0.5], start=True)
    old = [f"${c}${row}" for row in (2, 3) for c in "KLM"]
    for step, (left, t) in enumerate(((0, 2), (0, 24), (0, 47), (10, 24))):
        a, b, c, e, f, g, h, i, j = letters(left, 9)
        z, s = t + 14, t + 15
        if step:
            d.put(f"{a}{t - 1}", f"it{step + 1}")
        else:
            d.put("A1:E1", ["x", "f1", "f2", "p1", "p2"])
        d.put(f"{a}{t}:{a}{z}", x)
        d.put(f"{b}{t}:{b}{z}", f"=_xlfn.NORM.DIST({a}{t},{old[0]},{old[1]},0)*{old[2]}")
        d.put(f"{c}{t}:{c}{z}", f"=_xlfn.NORM.DIST({a}{t},{old[3]},{old[4]},0)*{old[5]}")
        total = f"{b}{t}+{c}{t}" if slip == "filled" else f"({b}{t}+{c}{t})"
        d.put(f"{e}{t}:{e}{z}", f"={b}{t}/{total}")
        d.put(f"{f}{t}:{f}{z}", f"={c}{t}/{total}")
        d.put(f"{e}{s}:{j}{s}", f"=SUM({e}{t}:{e}{z})")
        for row, share, product, square in ((s + 2, e, g, i), (s + 3, f, h, j)):
            d.put(f"{product}{t}:{product}{z}", f"={share}{t}*{a}{t}")
            gap = f"({a}{t}-${b}${row})"
            d.put(f"{square}{t}:{square}{z}", f"={gap}*{gap}*{share}{t}")
            d.put(f"{b}{row}", f"={product}{s}/{share}{s}")
            d.put(f"{c}{row}", f"=({square}{s}/{share}{s})^0.5")
            d.put(f"{e}{row}", f"={share}{s}/15")
        old = [f"${column}${row}" for row in (s + 2, s + 3) for column in (b, c, e)]
    if slip == "one":
        d.put("B65", "=H62/$E$17")
    d.put("O2", "=AVERAGE(A2:A16)")
    d.put("O3", "=STDEV(A2:A16)")
    d.put("P41", "<-- ANSWER")
    d.put("P42", "=N41+N42")
    d.put("K45", "converged (more or less)")
    d.results = d.keys("L41:N42")
    return d
