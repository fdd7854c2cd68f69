"""Students and teachers at a university."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letter

from tests.audit.draft import Draft
from tests.audit.people import layout


def sample(seed, digits, *groups):
    """Shuffled draws from groups given as (count, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, count) for count, mean, sd in groups])
    return rng.permutation(values).round(digits)


def lines(d, prefix, top, rows):
    """Labels beside values or formulas, one pair a row. `prefix` is like "Fit!A"."""
    for i, (label, content) in enumerate(rows):
        [(sheet, row, column)] = d.keys(f"{prefix}{top + i}")
        d.cells[sheet, row, column], d.cells[sheet, row, column + 1] = label, content


@layout(
    one="one term of a typed-out mean pairs a posterior with the next point",
    filled="the exponent divides by 2 and then multiplies by the variance, for want of brackets",
)
def first_year(slip):
    """Copies a lecture slide: eight points, three rounds down the page, every sum typed out."""
    d = Draft(8, 2)
    d.put("A1", "Week 7 - EM in 1-d (slide 14)")
    d.put("A3:C3", ["first guess", "blue (b)", "yellow (a)"])
    d.put("A4:A6", ["mu", "sigma^2", "prior"])
    d.put("B4:C6", [3, 7, 4, 4, 0.5, 0.5], start=True)
    p = 4
    for step in range(3):
        top = 10 + 16 * step
        rows = range(top, top + 8)
        d.put(f"A{top - 2}", f"Round {step + 1}")
        d.put(f"A{top - 1}:E{top - 1}", ["x_i", "P(x_i|b)", "P(x_i|a)", "b_i", "a_i"])
        d.put(f"A{top}:A{top + 7}", [1.2, 2.0, 2.9, 3.6, 5.4, 6.8, 7.5, 9.1])
        for r in rows:
            for c in "BC":
                under = f"2*{c}{p + 1}" if slip == "filled" else f"(2*{c}{p + 1})"
                bell = f"EXP(-((A{r}-{c}{p})^2)/{under})"
                d.put(f"{c}{r}", f"=1/SQRT(2*PI()*{c}{p + 1})*{bell}")
            d.put(f"D{r}", f"=B{r}*B{p + 2}/(B{r}*B{p + 2}+C{r}*C{p + 2})")
            d.put(f"E{r}", f"=1-D{r}")
        p = top + 10
        d.put(f"B{p - 1}:C{p - 1}", ["blue (b)", "yellow (a)"])
        d.put(f"A{p}:A{p + 2}", ["new mu", "new sigma^2", "new prior"])
        for c, share in ("BD", "CE"):
            total = "+".join(f"{share}{r}" for r in rows)
            terms = [f"{share}{r}*A{r}" for r in rows]
            if slip == "one" and (step, c) == (1, "C"):
                terms[5] = f"{share}{top + 5}*A{top + 6}"
            squares = "+".join(f"{share}{r}*(A{r}-{c}{p})^2" for r in rows)
            d.put(f"{c}{p}", f"=({'+'.join(terms)})/({total})")
            d.put(f"{c}{p + 1}", f"=({squares})/({total})")
            d.put(f"{c}{p + 2}", f"=({total})/8")
    lines(d, "E", p, [("sd blue", f"=SQRT(B{p + 1})"), ("sd yellow", f"=SQRT(C{p + 1})")])
    d.results = d.keys(f"B{p}:C{p + 2}")
    return d


@layout(
    one="the BIC's parameter count is 3K, as if all the weights were free",
    filled="the final probabilities and classes leave out the weights",
)
def teaching_assistant(slip):
    """An answer key: eight iterations side by side, then the answers by part, with marks."""
    d = Draft(45, 3)
    d.put("Data!A1:B1", ["ID", "Score"])
    d.put("Data!A2:A46", np.arange(101, 146))
    d.put("Data!B2:B46", sample(2, 0, (10, 42, 6), (24, 64, 6), (11, 85, 5)))
    d.put("EM!A1", "Problem set 4, question 2 - SOLUTION (do not distribute)")
    d.put("EM!A4:A6", ["pi", "mu", "sigma"])
    d.put("EM!A9", "x")
    d.put("EM!A10:A54", "=Data!B2")
    d.put("EM!C4:E6", [0.3, 0.4, 0.3, 40, 60, 80, 10, 10, 10], start=True)
    for step in range(9):
        a, _, c, total, g, _, i, log = (letter(2 + 9 * step + j) for j in range(8))
        d.put(f"EM!{a}2", f"Iteration {step}")
        d.put(f"EM!{a}3:{c}3", ["k=1", "k=2", "k=3"])
        if step:
            old = letter(9 * step - 3)
            gamma, size = f"{old}10:{old}54", f"{old}55"
            d.put(f"EM!{a}4:{c}4", f"={size}/COUNT($A10:$A54)")
            d.put(f"EM!{a}5:{c}5", f"=SUMPRODUCT({gamma},$A10:$A54)/{size}")
            d.put(f"EM!{a}6:{c}6", f"=SQRT(SUMPRODUCT({gamma},($A10:$A54-{a}5)^2)/{size})")
        if step < 8:
            heads = ["pi1*f1", "pi2*f2", "pi3*f3", "f(x)", "gamma1", "gamma2", "gamma3", "ln f"]
            d.put(f"EM!{a}9:{log}9", heads)
            d.put(f"EM!{a}10:{c}54", f"={a}$4*_xlfn.NORM.DIST($A10,{a}$5,{a}$6,FALSE)")
            d.put(f"EM!{total}10:{total}54", f"=SUM({a}10:{c}10)")
            d.put(f"EM!{g}10:{i}54", f"={a}10/${total}10")
            d.put(f"EM!{log}10:{log}54", f"=LN({total}10)")
            d.put(f"EM!{total}55", "Total")
            d.put(f"EM!{g}55:{log}55", f"=SUM({g}10:{g}54)")
    d.put("Key!A1:D1", ["(a) Estimates [6 marks]", "Low", "Middle", "High"])
    d.put("Key!A2:A4", ["Weight", "Mean", "SD"])
    d.put("Key!B2:D4", f"=EM!{a}4")
    d.put("Key!A6", "(b) Model choice [4 marks]")
    choice = [
        ("n", "=COUNT(Data!B2:B46)"),
        ("K", 3.0),
        ("Free parameters", "=3*B8" if slip == "one" else "=3*B8-1"),
        ("Log-likelihood", "=SUM(G19:G63)"),
        ("BIC", "=-2*B10+B9*LN(B7)"),
        ("Log-likelihood, one normal", "=-B7/2*(LN(2*PI()*_xlfn.VAR.P(Data!B2:B46))+1)"),
        ("BIC, one normal", "=-2*B12+2*LN(B7)"),
        ("Preferred", '=IF(B11<B13,"mixture","one normal")'),
    ]
    lines(d, "Key!A", 7, choice)
    d.put("Key!A17", "(c) Classes [5 marks]")
    d.put("Key!A18:G18", ["Score", "P(low)", "P(middle)", "P(high)", "Class", "f(x)", "ln f"])
    d.put("Key!A19:A63", "=Data!B2")
    f = [f"_xlfn.NORM.DIST($A19,${c}$3,${c}$4,FALSE)" for c in "BCD"]
    own = "_xlfn.NORM.DIST($A19,B$3,B$4,FALSE)"
    d.put("Key!B19:D63", f"={own}/({'+'.join(f)})" if slip == "filled" else f"=B$2*{own}/$F19")
    d.put("Key!E19:E63", "=INDEX($B$1:$D$1,MATCH(MAX(B19:D19),B19:D19,0))")
    d.put("Key!F19:F63", f"=$B$2*{f[0]}+$C$2*{f[1]}+$D$2*{f[2]}")
    d.put("Key!G19:G63", "=LN(F19)")
    d.put("Key!A65", "Class sizes")
    d.put("Key!B65:D65", "=COUNTIF($E19:$E63,B1)")
    d.results = d.keys("Key!B2:D4")
    return d


@layout(
    one="the sum of squares misses the first three bins",
    filled="both peaks are evaluated at each bin's lower edge, not its centre",
)
def physics_phd(slip):
    """Bins 80 pulse heights and has Solver fit two peaks to the counts by least squares."""
    d = Draft(80, 2)
    d.put("events!A1", "pulse height / mV")
    d.put("events!A2:A81", sample(13, 1, (50, 48, 6), (30, 76, 7)))
    d.put("fit!A1", "SiPM run 12, 1 p.e. + 2 p.e. peaks (GRG Nonlinear, min F4, change B4:C6)")
    d.put("fit!B3:C3", ["peak 1", "peak 2"])
    d.put("fit!A4:A8", ["A / counts", "x0 / mV", "sigma / mV", "FWHM / mV", "events in peak"])
    d.put("fit!B4:C6", [12.904144, 6.750967, 50.348927, 77.011272, 6.258783, 6.926656], start=True)
    d.put("fit!B7:C7", "=2*SQRT(2*LN(2))*B6")
    d.put("fit!B8:C8", "=B4*B6*SQRT(2*PI())/$F$3")
    summary = [
        ("bin width", 4.0),
        ("SSR", "=SUM(I15:I29)" if slip == "one" else "=SUM(I12:I29)"),
        ("dof", "=COUNT(D12:D29)-6"),
        ("rms residual", "=SQRT(F4/F5)"),
        ("R^2", "=1-F4/DEVSQ(D12:D29)"),
        ("gain / mV", "=C5-B5"),
    ]
    lines(d, "fit!E", 3, summary)
    d.put("fit!A11:I11", ["lo", "hi", "centre", "N", "g1", "g2", "model", "resid", "resid^2"])
    d.put("fit!A12", 28)
    d.put("fit!A13:A29", "=B12")
    d.put("fit!B12:B29", "=A12+$F$3")
    d.put("fit!C12:C29", "=(A12+B12)/2")
    d.put("fit!D12:D29", '=COUNTIFS(events!$A$2:$A$81,">="&A12,events!$A$2:$A$81,"<"&B12)')
    x = "$A12" if slip == "filled" else "$C12"
    d.put("fit!E12:F29", f"=B$4*EXP(-0.5*(({x}-B$5)/B$6)^2)")
    d.put("fit!G12:G29", "=E12+F12")
    d.put("fit!H12:H29", "=D12-G12")
    d.put("fit!I12:I29", "=H12^2")
    d.put("fit!C30", "total")
    d.put("fit!D30:G30", "=SUM(D12:D29)")
    d.names = {"solver_adj": "fit!$B$4:$C$6", "solver_opt": "fit!$F$4", "solver_typ": "2"}
    d.results = d.keys("fit!F4")
    return d


@layout(
    one="one iteration's variance array measures deviations from the previous means",
    filled="every density array is given the variances where it needs standard deviations",
)
def econometrician(slip):
    """Two growth regimes in matrix form: named vectors, MMULT and Ctrl+Shift+Enter throughout."""
    d = Draft(40, 2, sheet="EM")
    d.put("Data!A1:C1", ["Quarter", "GDP growth (y)", "iota"])
    d.put("Data!A2:A41", [f"{2010 + i // 4}Q{i % 4 + 1}" for i in range(40)])
    d.put("Data!B2:B41", sample(4, 2, (11, -1.2, 1.3), (29, 2.8, 0.9)))
    d.put("Data!C2:C41", [1] * 40)
    lines(d, "Data!E", 1, [("T", "=ROWS(y)"), ("ybar", "=AVERAGE(y)"), ("s2", "=VARP(y)")])
    d.names = {"y": "Data!$B$2:$B$41", "iota": "Data!$C$2:$C$41", "nobs": "Data!$F$1"}
    d.put("A1", "i.i.d. regime switching: W = (F * p') / (F p), mu = (W'y) / (W'iota)")
    for step in range(7):
        p, mu, var, size = (letter(1 + 6 * step + j) for j in range(4))
        d.put(f"{p}3", f"theta({step})")
        d.put(f"{p}4:{var}4", ["p", "mu", "sigma2"])
        ps, mus, variances = (f"{c}5:{c}6" for c in (p, mu, var))
        if step:
            w = f"{letter(6 * step - 2)}11:{letter(6 * step - 1)}50"
            old, sizes = letter(6 * step - 4), f"{size}5:{size}6"
            centre = f"{old}5:{old}6" if slip == "one" and step == 4 else mus
            squares = f"TRANSPOSE({w}*(y-TRANSPOSE({centre}))^2)"
            d.put(f"{size}4", "W'iota")
            d.put(sizes, f"{{=MMULT(TRANSPOSE({w}),iota)}}")
            d.put(ps, f"{{={sizes}/nobs}}")
            d.put(mus, f"{{=MMULT(TRANSPOSE({w}),y)/{sizes}}}")
            d.put(variances, f"{{=MMULT({squares},iota)/{sizes}}}")
        w1, w2 = letter(4 + 6 * step), letter(5 + 6 * step)
        f, mix = f"{p}11:{mu}50", f"{var}11:{var}50"
        spread = variances if slip == "filled" else f"SQRT({variances})"
        d.put(f"{p}10:{w2}10", ["F1", "F2", "Fp", "W1", "W2"])
        d.put(f, f"{{=NORMDIST(y,TRANSPOSE({mus}),TRANSPOSE({spread}),FALSE)}}")
        d.put(mix, f"{{=MMULT({f},{ps})}}")
        d.put(f"{w1}11:{w2}50", f"{{={f}*TRANSPOSE({ps})/{mix}}}")
        d.put(f"{p}8", "logL")
        d.put(f"{mu}8", f"{{=MMULT(TRANSPOSE(iota),LN({mix}))}}")
    d.put("A5:A6", ["recession", "expansion"])
    d.put("B5:D6", [0.5, 0, 2, 0.5, 2, 2], start=True)
    d.put("Data!E5", "Implied E[y]")
    d.put("Data!F5", f"=SUMPRODUCT(EM!{ps},EM!{mus})")
    d.results = d.keys(f"{p}5:{var}6")
    return d


@layout(
    one="the chance that a 400 ms response is a guess is taken from 400, not its logarithm",
    filled="the variances divide by the number of trials, not the sum of the probabilities",
)
def psychologist(slip):
    """Separates fast guesses from real responses on log reaction time, a copied tab a step."""
    d = Draft(50, 2)
    d.put("Trials!A1:D1", ["Trial", "Condition", "RT (ms)", "ln RT"])
    d.put("Trials!A2:A51", np.arange(1, 51))
    d.put("Trials!B2:B51", ["congruent", "incongruent"] * 25)
    d.put("Trials!C2:C51", np.exp(sample(5, 4, (14, 5.55, 0.2), (36, 6.4, 0.27))).round())
    d.put("Trials!D2:D51", "=LN(C2)")
    lines(d, "Trials!F", 1, [("Mean RT", "=AVERAGE(C2:C51)"), ("Skew", "=SKEW(C2:C51)")])
    for step in range(1, 7):
        s = f"Step{step}!"
        heads = ["ln RT", "Guess", "Response", "P(guess)", "P(response)", "Sq dev G", "Sq dev R"]
        d.put(s + "A1:G1", heads)
        d.put(s + "A2:A51", "=Trials!D2")
        d.put(s + "I1:K1", ["Going in", "Guess", "Response"])
        d.put(s + "I2:I4", ["M", "SD", "Proportion"])
        if step == 1:
            d.put(s + "J2:K4", ["=LN(300)", "=LN(600)", 0.3, 0.3, 0.2, 0.8], start=True)
        else:
            d.put(s + "J2:K4", f"=Step{step - 1}!J7")
        d.put(s + "B2:C51", "=_xlfn.NORM.DIST($A2,J$2,J$3,FALSE)*J$4")
        d.put(s + "D2:E51", "=B2/($B2+$C2)")
        d.put(s + "F2:G51", "=D2*($A2-J$7)^2")
        d.put(s + "I6:I10", ["Coming out", "M", "SD", "Proportion", "Variance"])
        d.put(s + "J7:K7", "=SUMPRODUCT($A2:$A51,D2:D51)/SUM(D2:D51)")
        d.put(s + "J8:K8", "=SQRT(J10)")
        d.put(s + "J9:K9", "=AVERAGE(D2:D51)")
        d.put(s + "J10:K10", f"=SUM(F2:F51)/{'COUNT' if slip == 'filled' else 'SUM'}(D2:D51)")
    d.put("Results!A1:C1", ["Table 2", "Fast guesses", "Responses"])
    d.put("Results!A2:A6", ["M (log)", "SD (log)", "Proportion", "Median (ms)", "Mean (ms)"])
    d.put("Results!B2:C4", "=Step6!J7")
    d.put("Results!B5:C5", "=EXP(B2)")
    d.put("Results!B6:C6", "=EXP(B2+B3^2/2)")
    x = "B8" if slip == "one" else "LN(B8)"
    guess, response = (f"{c}4*_xlfn.NORM.DIST({x},{c}2,{c}3,FALSE)" for c in "BC")
    chance = f"=IFERROR({guess}/({guess}+{response}),0)"
    lines(d, "Results!A", 8, [("Exclusion limit (ms)", 400.0), ("P(guess) at limit", chance)])
    d.results = d.keys("Results!B2:C4")
    return d


@layout(
    one="one iteration's means take the responsibilities of the iteration before",
    filled="the log density has -ln(var) where it needs half of that",
)
def numpy_porter(slip):
    """Ports a NumPy loop line by line: spills, LET, log densities and a row-wise logsumexp."""
    d = Draft(36, 3)
    d.put("A1", "# gmm.py, ported: request latency in ms")
    d.put("A9", "X")
    d.put("A10:A45", sample(6, 1, (14, 20, 3), (13, 33, 4), (9, 52, 6)))
    d.names = {"X": "Sheet1!$A$10:$A$45"}
    d.put("B3:B7", ["nk", "weights", "means", "var", "ll"])
    d.put("C4:E4", "=1/3", start=True)
    d.put("C5:E5", [15, 35, 60], start=True)
    d.put("C6:E6", "=_xlfn.VAR.P(X)", start=True)

    def spill(column, row):
        return f"_xlfn.ANCHORARRAY({column}{row})"

    for step in range(7):
        a, _, c, norm, e, _, g = (letter(2 + 8 * step + j) for j in range(7))
        d.put(f"{a}2", f"it = {step}")
        w, mu, var = (spill(a, r) if step else f"{a}{r}:{c}{r}" for r in (4, 5, 6))
        if step:
            resp, nk = spill(letter(8 * step - 2), 10), spill(a, 3)
            used = spill(letter(8 * step - 10), 10) if slip == "one" and step == 5 else resp
            column_sum = "_xlfn.LAMBDA(_xlpm.col,SUM(_xlpm.col))"
            d.put(f"{a}3:{c}3", f"{{=_xlfn.BYCOL({resp},{column_sum})}}")
            d.put(f"{a}4:{c}4", f"{{={nk}/ROWS(X)}}")
            d.put(f"{a}5:{c}5", f"{{=MMULT(TRANSPOSE(X),{used})/{nk}}}")
            scatter = f"_xlfn.BYCOL({resp}*_xlpm.diff^2,{column_sum})"
            d.put(f"{a}6:{c}6", f"{{=_xlfn.LET(_xlpm.diff,X-{mu},{scatter}/{nk})}}")
        half = "" if slip == "filled" else "0.5*"
        body = f"LN(_xlpm.w)-0.5*LN(2*PI())-{half}LN(_xlpm.v)-0.5*(X-_xlpm.mu)^2/_xlpm.v"
        d.put(f"{a}9", "log_prob")
        d.put(f"{a}10:{c}45", f"{{=_xlfn.LET(_xlpm.w,{w},_xlpm.mu,{mu},_xlpm.v,{var},{body})}}")
        lse = "_xlfn.LET(_xlpm.m,MAX(_xlpm.lp),_xlpm.m+LN(SUM(EXP(_xlpm.lp-_xlpm.m))))"
        d.put(f"{norm}9:{e}9", ["logsumexp", "resp"])
        d.put(
            f"{norm}10:{norm}45", f"{{=_xlfn.BYROW({spill(a, 10)},_xlfn.LAMBDA(_xlpm.lp,{lse}))}}"
        )
        d.put(f"{e}10:{g}45", f"{{=EXP({spill(a, 10)}-{spill(norm, 10)})}}")
        d.put(f"{a}7", f"=SUM({spill(norm, 10)})")
    argmax = "_xlfn.LAMBDA(_xlpm.p,_xlfn.XMATCH(MAX(_xlpm.p),_xlpm.p)-1)"
    d.put("BG9", "labels")
    d.put("BG10:BG45", f"{{=_xlfn.BYROW({spill(e, 10)},{argmax})}}")
    d.results = d.keys(f"{a}4:{c}6")
    return d


@layout(
    one="the second component's new standard deviation is taken about the first mean",
    filled="the responsibilities use the starting weights, not the current ones",
)
def professor(slip):
    """A lecture demo: one E-step and one M-step in a circle, with a reset switch, left settled."""
    d = Draft(30, 2, iterates=True)
    x = sample(7, 1, (11, 54, 5.5), (19, 79, 6))
    d.put("A1", "EM live: geyser waiting times. Enable iterative calculation, set B2 to 0, hit F9")
    d.put("A2:B2", ["Reset (1/0)", 0])
    for address, name in (("B4:C4", "Start"), ("E4:F4", "Current"), ("H4:I4", "Next")):
        d.put(address, [f"{name} 1", f"{name} 2"])
    d.put("A5:A7", ["π", "μ", "σ"])
    d.put("B5:C7", [0.5, 0.5, 50, 85, 10, 10], start=True)
    d.put("E5:F7", "=IF($B$2=1,B5,H5)")
    d.put("A11:F11", ["Wait (min)", "φ1", "φ2", "γ1", "γ2", "log p(x)"])
    d.put("A12:A41", x)
    d.put("B12:C41", "=NORMDIST($A12,E$6,E$7,FALSE)")
    a, b = "BC" if slip == "filled" else "EF"
    d.put("D12:E41", f"={a}$5*B12/(${a}$5*$B12+${b}$5*$C12)")
    d.put("F12:F41", "=LN($E$5*B12+$F$5*C12)")
    d.put("H5:I5", "=AVERAGE(D12:D41)")
    d.put("H6:I6", "=SUMPRODUCT(D12:D41,$A12:$A41)/SUM(D12:D41)")
    d.put("H7:I7", "=SQRT(SUMPRODUCT(D12:D41,($A12:$A41-H6)^2)/SUM(D12:D41))")
    if slip == "one":
        d.put("I7", "=SQRT(SUMPRODUCT(E12:E41,($A12:$A41-H6)^2)/SUM(E12:E41))")
    d.put("A9:B9", ["Log-likelihood", "=SUM(F12:F41)"])
    d.put("D9:E9", ["Change", "=SUMXMY2(E5:F7,H5:I7)"])
    x = x[:, None]
    w, mu, sd = np.array([[0.5, 0.5], [50, 85], [10, 10]])
    for _ in range(1000):
        phi = np.exp(-0.5 * ((x - mu) / sd) ** 2) / (sd * np.sqrt(2 * np.pi))
        joint = phi * (0.5 if slip == "filled" else w)
        gamma = joint / joint.sum(1, keepdims=True)
        w, mu = gamma.mean(0), (gamma * x).sum(0) / gamma.sum(0)
        sd = np.sqrt((gamma * (x - (mu[0] if slip == "one" else mu)) ** 2).sum(0) / gamma.sum(0))
    logs = np.log(phi @ w)
    kept = {"E5:F7": [w, mu, sd], "H5:I7": [w, mu, sd], "B12:C41": phi, "D12:E41": gamma}
    for address, values in {**kept, "F12:F41": logs, "B9": logs.sum(), "E9": 0.0}.items():
        d.stored.update(zip(d.keys(address), np.ravel(values).tolist(), strict=True))
    d.results = d.keys("E5:F7")
    return d


@layout(
    one="one point's membership in the fourth iteration was typed over with a rounded value",
    filled="the densities are cumulative (VERDADERO for FALSO)",
)
def exchange_student(slip):
    """Labels in Spanish, 16 heights along a row, and each iteration's parameters to the left."""
    d = Draft(16, 2, sheet="Hoja1")
    d.put("A1", "Práctica 5: mezcla de dos normales (algoritmo EM)")
    d.put("E2:E3", ["Individuo", "Estatura (cm)"])
    d.put("F2:U2", np.arange(1, 17))
    d.put("F3:U3", sample(18, 0, (9, 163, 5), (7, 178, 5)))
    d.put("V2", "Suma")
    d.put("B6:C8", [160, 180, 8, 8, 0.5, 0.5], start=True)
    for step in range(6):
        t = 5 + 10 * step
        d.put(
            f"A{t}:C{t}", [f"Iteración {step + 1}" if step < 5 else "Final", "Grupo A", "Grupo B"]
        )
        d.put(f"A{t + 1}:A{t + 3}", ["Media", "Desv. típica", "Peso"])
        for j, c in enumerate("BC" if step else ""):
            r = t - 6 + j
            d.put(f"{c}{t + 1}", f"=V{r + 2}/V{r}")
            d.put(f"{c}{t + 2}", f"=(SUMPRODUCT(F{r}:U{r},$F$3:$U$3^2)/V{r}-{c}{t + 1}^2)^0.5")
            d.put(f"{c}{t + 3}", f"=V{r}/COUNT($F$3:$U$3)")
        if step == 5:
            break
        labels = ["Densidad A", "Densidad B", "Mezcla", "Pertenencia A", "Pertenencia B"]
        d.put(f"E{t + 1}:E{t + 7}", [*labels, "Pert. A · x", "Pert. B · x"])
        for j, c in enumerate("BC"):
            shape = f"${c}{t + 1},${c}{t + 2},{'TRUE' if slip == 'filled' else 'FALSE'}"
            d.put(f"F{t + 1 + j}:U{t + 1 + j}", f"=_xlfn.NORM.DIST(F$3,{shape})")
            d.put(f"F{t + 4 + j}:U{t + 4 + j}", f"=${c}{t + 3}*F{t + 1 + j}/F{t + 3}")
        d.put(f"F{t + 3}:U{t + 3}", f"=$B{t + 3}*F{t + 1}+$C{t + 3}*F{t + 2}")
        d.put(f"F{t + 6}:U{t + 7}", f"=F{t + 4}*F$3")
        d.put(f"V{t + 4}:V{t + 7}", f"=SUM(F{t + 4}:U{t + 4})")
        d.put(f"A{t + 5}:B{t + 5}", ["Log-verosimilitud", f"=SUMPRODUCT(LN(F{t + 3}:U{t + 3}))"])
    if slip == "one":
        d.put("M39", 0.4)
    d.put("A60:B60", ["Comprobación: suma de pesos", "=B58+C58"])
    d.results = d.keys("B56:C58")
    return d


@layout(
    one="one round's share of group 1 divides by a count that takes in the totals row",
    filled="each membership's denominator multiplies both densities by group 1's share",
)
def hand_splitter(slip):
    """Marks each commute 0 or 1 by eye, starts with the M-step, and keeps one column a round."""
    d = Draft(24, 2)
    x = np.sort(sample(9, 0, (15, 22, 6), (9, 44, 9)))
    d.put("A1", "Commute times: 1 = looks like walking or cycling, 0 = looks like the bus")
    d.put("A3:K3", ["minutes", "my split", *(f"round {i}" for i in range(1, 10))])
    d.put("A4:A27", x)
    d.put("B4:B27", [1] * 12 + [0] * 12, start=True)
    own = "B$30*_xlfn.NORM.DIST($A4,B$31,B$32,0)"
    other = f"B${30 if slip == 'filled' else 34}*_xlfn.NORM.DIST($A4,B$35,B$36,0)"
    d.put("C4:K27", f"={own}/({own}+{other})")
    d.put("A28:K28", "=SUM(A4:A27)")
    d.put("A30:A32", ["share 1", "mean 1", "sd 1"])
    d.put("A34:A36", ["share 0", "mean 0", "sd 0"])
    d.put("B30:K30", "=B28/COUNT(B4:B27)")
    if slip == "one":
        d.put("I30", "=I28/COUNT(I4:I28)")
    d.put("B31:K31", "=SUMPRODUCT(B4:B27,$A4:$A27)/B28")
    d.put("B32:K32", "=SQRT(SUMPRODUCT(B4:B27*($A4:$A27-B31)^2)/B28)")
    d.put("B34:K34", "=1-B30")
    d.put("B35:K35", "=SUMPRODUCT(1-B4:B27,$A4:$A27)/(24-B28)")
    d.put("B36:K36", "=SQRT(SUMPRODUCT((1-B4:B27)*($A4:$A27-B35)^2)/(24-B28))")
    d.put("A38", "mean 1 moved by")
    d.put("C38:K38", "=ABS(C31-B31)")
    d.put("M3:N3", ["final group", "changed?"])
    d.put("M4:M27", "=IF(K4>0.5,1,0)")
    d.put("N4:N27", '=IF(M4=B4,"","yes")')
    d.results = d.keys("K30:K32") + d.keys("K34:K36")
    return d


@layout(
    one="the AIC is taken from the first pass's log-likelihood",
    filled="the cross term of the bivariate density lacks its factor of 2",
)
def ecologist(slip):
    """Sexes gulls from head length and bill depth: correlated normals, a tab for each pass."""
    d = Draft(40, 2)
    rng = np.random.default_rng(10)
    females = rng.multivariate_normal([115, 17.2], [[7, 0.7], [0.7, 0.35]], 22)
    males = rng.multivariate_normal([124, 19], [[9, 0.9], [0.9, 0.45]], 18)
    d.put("Birds!A1:C1", ["Ring", "Head+bill (mm)", "Bill depth (mm)"])
    d.put("Birds!A2:A41", [f"GR{4100 + 3 * i}" for i in range(40)])
    d.put("Birds!B2:C41", rng.permutation(np.vstack([females, males])).round(1).ravel())
    labels = ["Proportion", "Mean head", "Mean depth", "SD head", "SD depth", "Correlation"]
    for step in range(6):
        s = f"Pass{step + 1}!" if step < 5 else "Final!"
        d.put(s + "A1:C1", ["Parameters", "Female", "Male"])
        d.put(s + "A2:A7", labels)
        if step:
            d.put(s + "B2:C7", f"=Pass{step}!F2")
        else:
            d.put(s + "B2:C7", [0.5, 0.5, 113, 126, 17, 19.5, 4, 4, 1, 1, 0, 0], start=True)
        heads = ["Head", "Depth", "z head F", "z head M", "z depth F", "z depth M"]
        d.put(s + "A11:K11", [*heads, "Dens F", "Dens M", "Total", "P(F)", "P(M)"])
        d.put(s + "A12:B51", "=Birds!B2")
        d.put(s + "C12:D51", "=($A12-B$3)/B$5")
        d.put(s + "E12:F51", "=STANDARDIZE($B12,B$4,B$6)")
        form = f"C12^2-{'' if slip == 'filled' else '2*'}B$7*C12*E12+E12^2"
        d.put(s + "G12:H51", f"=EXP(-({form})/(2*(1-B$7^2)))/(2*PI()*B$5*B$6*SQRT(1-B$7^2))")
        d.put(s + "I12:I51", "=SUMPRODUCT($B$2:$C$2,G12:H12)")
        d.put(s + "J12:K51", "=B$2*G12/$I12")
        d.put(s + "A9:B9", ["ln L", "=SUMPRODUCT(LN(I12:I51))"])
        if step < 5:
            d.put(s + "E1:G1", ["Updated", "Female", "Male"])
            d.put(s + "E2:E8", [*labels, "Birds"])
            head, depth = "$A12:$A51", "$B12:$B51"
            d.put(s + "F8:G8", "=SUM(J12:J51)")
            d.put(s + "F2:G2", "=F8/SUM($F8:$G8)")
            for r, x in ((3, head), (4, depth)):
                d.put(s + f"F{r}:G{r}", f"=SUMPRODUCT(J12:J51,{x})/F8")
                d.put(s + f"F{r + 2}:G{r + 2}", f"=SQRT(SUMPRODUCT(J12:J51,({x}-F{r})^2)/F8)")
            d.put(s + "F7:G7", f"=SUMPRODUCT(J12:J51,{head}-F3,{depth}-F4)/F8/(F5*F6)")
    d.put("Birds!D1:E1", ["P(male)", "Sex"])
    d.put("Birds!D2:D41", "=Final!K12")
    d.put("Birds!E2:E41", '=IF(D2>0.9,"M",IF(D2<0.1,"F","unknown"))')
    aic = "=2*F2-2*Pass1!B9" if slip == "one" else "=2*F2-2*B9"
    unsexed = '=COUNTIF(Birds!E2:E41,"unknown")'
    lines(d, "Final!E", 2, [("Parameters", 11.0), ("AIC", aic), ("Not sexed", unsexed)])
    d.results = d.keys("Final!B2:C7")
    return d
