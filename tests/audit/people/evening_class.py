"""Ten people who are teaching themselves EM, or teaching it."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letter

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable

NORM = "_xlfn.NORM.DIST"


def sample(seed, digits, *groups):
    """Shuffled, rounded draws from groups of (count, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, count) for count, mean, sd in groups])
    return rng.permutation(values).round(digits)


def settled(x, weights, means, sds, steps):
    """The weights, means and standard deviations that a person has reached after some steps."""
    x = x[:, None]
    for _ in range(steps):
        shares = np.exp(-0.5 * ((x - means) / sds) ** 2) * weights / sds
        shares /= shares.sum(1, keepdims=True)
        weights, means = shares.mean(0), (shares * x).sum(0) / shares.sum(0)
        sds = np.sqrt((shares * (x - means) ** 2).sum(0) / shares.sum(0))
    return weights, means, sds


def row(d, corner, *contents):
    """Type values and formulas from a cell rightwards."""
    sheet, top, left = d.keys(corner)[0]
    for offset, content in enumerate(contents):
        d.put(f"{sheet}!{letter(left + offset)}{top + 1}", content)


@layout(
    one="one variance on the fourth sheet is taken about the previous sheet's mean",
    filled="the slow path's density is given the variance for its standard deviation",
)
def software_tester(slip):
    """Response times: a fixture sheet, a copied sheet per iteration, and a sheet of assertions."""
    d = Draft(40, 2, sheet="Fixture")
    row(d, "A1", "request_id", "latency_ms")
    d.put("A2:A41", [f"req-{i:03}" for i in range(1, 41)])
    d.put("B2:B41", sample(1, 0, (27, 120, 18), (13, 205, 35)))
    row(d, "Config!A1", "seed", "fast", "slow")
    d.put("Config!A2:A4", ["weight", "mean", "variance"])
    d.put("Config!B2:C4", [0.5, 0.5, 100, 250, 900, 900], start=True)
    row(d, "Config!A6", "N_ROWS", "=COUNT(Fixture!B:B)")
    row(d, "Config!A7", "EPSILON", 1e-9)
    d.names = {"N_ROWS": "Config!$B$6", "EPSILON": "Config!$B$7"}
    for step in range(1, 7):
        s = f"iter_{step}!"
        row(d, s + "A1", "INPUT", "fast", "slow")
        row(d, s + "E1", "OUTPUT", "fast", "slow")
        d.put(s + "A2:A4", ["weight", "mean", "variance"])
        d.put(s + "B2:C4", f"=iter_{step - 1}!F2" if step > 1 else "=Config!B2")
        d.put(s + "E2:E6", ["weight", "mean", "variance", "n_eff", "loglik_in"])
        row(d, s + "A8", "x", "p_fast", "p_slow", "p_total", "ln_p", "r_fast", "r_slow", "row_ok")
        d.put(s + "A9:A48", "=Fixture!B2")
        d.put(s + "B9:C48", f"=B$2*{NORM}($A9,B$3,SQRT(B$4),FALSE)")
        if slip == "filled":
            d.put(s + "C9:C48", f"=C$2*{NORM}($A9,C$3,C$4,FALSE)")
        d.put(s + "D9:D48", "=SUM(B9:C9)")
        d.put(s + "E9:E48", "=LN(D9)")
        d.put(s + "F9:G48", "=IF($D9=0,0,B9/$D9)")
        d.put(s + "H9:H48", "=ABS(F9+G9-1)<EPSILON")
        d.put(s + "F2:G2", "=F5/N_ROWS")
        d.put(s + "F3:G3", "=SUMPRODUCT(F9:F48,$A9:$A48)/F5")
        d.put(s + "F4:G4", "=SUMPRODUCT(F9:F48,($A9:$A48-F3)^2)/F5")
        d.put(s + "F5:G5", "=SUM(F9:F48)")
        d.put(s + "F6", "=SUM(E9:E48)")
    if slip == "one":
        d.put("iter_4!G4", "=SUMPRODUCT(G9:G48,($A9:$A48-C3)^2)/G5")
    row(d, "Tests!A1", "test", "expected", "actual", "status")
    row(d, "Tests!A2", "weights sum to one", 1, "=SUM(iter_6!F2:G2)")
    row(d, "Tests!A3", "mean is preserved", "=AVERAGE(Fixture!B2:B41)")
    d.put("Tests!C3", "=SUMPRODUCT(iter_6!F2:G2,iter_6!F3:G3)")
    row(d, "Tests!A4", "all rows normalised", "=N_ROWS", "=COUNTIF(iter_6!H9:H48,TRUE)")
    row(d, "Tests!A5", "loglik did not fall", 1, "=IF(iter_6!F6>=iter_5!F6,1,0)")
    d.put("Tests!D2:D5", '=IF(ABS(B2-C2)<EPSILON,"PASS","FAIL")')
    row(d, "Tests!A7", "summary", '=COUNTIF(D2:D5,"PASS")&" of "&ROWS(D2:D5)&" passed"')
    d.results = d.keys("iter_6!F2:G4")
    return d


@layout(
    one="BIC counts the iterations, not the observations",
    filled="the second standard deviation is divided by the first cluster's size",
)
def statistics_blogger(slip):
    """Geyser waits: one row per iteration with no helper grid, a curve to plot, AIC and BIC."""
    d = Draft(60, 2, sheet="EM")
    d.put("A1", "EM in one row: fill down until nothing moves")
    d.put("A3", "wait (min)")
    d.put("A4:A63", sample(2, 0, (22, 55, 6.5), (38, 79, 6.5)))
    d.names = {"wait": "EM!$A$4:$A$63"}
    row(d, "C3", "t", "π", "μ1", "μ2", "σ1", "σ2", "N1", "N2", "log L", "gain")
    row(d, "C4", 0, 0.5, "=QUARTILE(wait,1)", "=QUARTILE(wait,3)")
    d.put("G4:H4", "=STDEV(wait)")
    d.starts.update(d.keys("D4:H4"))
    a, b = f"D4*{NORM}(wait,E4,G4,FALSE)", f"(1-D4)*{NORM}(wait,F4,H4,FALSE)"
    d.put("C5:C24", "=C4+1")
    d.put("I5:I24", f"=SUMPRODUCT({a}/({a}+{b}))")
    d.put("J5:J24", "=COUNT(wait)-I5")
    d.put("D5:D24", "=I5/COUNT(wait)")
    d.put("E5:E24", f"=SUMPRODUCT(wait*{a}/({a}+{b}))/I5")
    d.put("F5:F24", f"=SUMPRODUCT(wait*{b}/({a}+{b}))/J5")
    d.put("G5:G24", f"=SQRT(SUMPRODUCT((wait-E5)^2*{a}/({a}+{b}))/I5)")
    size = "I5" if slip == "filled" else "J5"
    d.put("H5:H24", f"=SQRT(SUMPRODUCT((wait-F5)^2*{b}/({a}+{b}))/{size})")
    d.put("K4:K24", f"=SUMPRODUCT(LN({a}+{b}))")
    d.put("L5:L24", "=K5-K4")
    row(d, "C27", "model", "params", "log L", "AIC", "BIC")
    row(d, "C28", "one normal", 2)
    d.put("E28", f"=SUMPRODUCT(LN({NORM}(wait,AVERAGE(wait),_xlfn.STDEV.P(wait),FALSE)))")
    row(d, "C29", "two normals", 5, "=K24")
    d.put("F28:F29", "=2*D28-2*E28")
    d.put("G28:G29", "=D28*LN(COUNT(wait))-2*E28")
    if slip == "one":
        d.put("G29", "=D29*LN(COUNT(C5:C24))-2*E29")
    row(d, "Figure!A1", "x", "short", "long", "mixture", "histogram")
    d.put("Figure!A2:A26", list(np.arange(40, 101, 2.5)))
    d.put("Figure!B2:B26", f"=EM!$D$24*{NORM}(A2,EM!$E$24,EM!$G$24,FALSE)")
    d.put("Figure!C2:C26", f"=(1-EM!$D$24)*{NORM}(A2,EM!$F$24,EM!$H$24,FALSE)")
    d.put("Figure!D2:D26", "=B2+C2")
    d.put("Figure!E2:E26", '=COUNTIFS(wait,">="&A2-1.25,wait,"<"&A2+1.25)/COUNT(wait)/2.5')
    d.results = d.keys("D24:H24")
    return d


@layout(
    one="one mean in the fifth iteration is weighted by the neighbouring cohort's column",
    filled="the age class is the least probable cohort",
)
def biology_postgraduate(slip):
    """Trout cohorts on log length: a table of catches, eight blocks rightwards, then ages."""
    d = Draft(54, 3, sheet="Cohorts")
    columns = ("Fish", "Site", "Length", "LogLength")
    row(d, "Catch!A1", *columns)
    d.tables["Catch"] = [SheetTable("Trout", Area.parse("A2:D55"), columns)]
    logs = sample(3, 4, (24, 4.2, 0.14), (18, 4.8, 0.13), (12, 5.25, 0.12))
    d.put("Catch!A2:A55", [f"T{i:02}" for i in range(1, 55)])
    d.put("Catch!B2:B55", ["upper"] * 30 + ["lower"] * 24)
    d.put("Catch!C2:C55", np.exp(logs).round())
    d.put("Catch!D2:D55", "=LN(Trout[[#This Row],[Length]])")
    d.put("A3:A5", ["proportion", "mean ln(FL)", "sd"])
    d.put("A7", "ln(FL)")
    d.put("A8:A61", "=Catch!D2")
    d.put("A62", "total")
    d.put("B3:D5", [0.4, 0.3, 0.3, 4.0, 4.7, 5.4, 0.2, 0.2, 0.2], start=True)
    for step in range(9):
        a, _, c, total, p, q, r = (letter(1 + 8 * step + i) for i in range(7))
        d.put(f"{a}1", f"Iteration {step}")
        row(d, f"{a}2", "0+", "1+", "2+")
        row(d, f"{a}7", "f0", "f1", "f2", "sum f", "P(0+)", "P(1+)", "P(2+)")
        d.put(f"{a}8:{c}61", f"={a}$3*NORMDIST($A8,{a}$4,{a}$5,0)")
        d.put(f"{total}8:{total}61", f"=SUM({a}8:{c}8)")
        d.put(f"{p}8:{r}61", f"={a}8/${total}8")
        d.put(f"{p}62:{r}62", f"=SUM({p}8:{p}61)")
        row(d, f"{p}3", "lnL", f"=SUMPRODUCT(LN({total}8:{total}61))")
        if step == 8:
            break
        u, _, w = (letter(9 + 8 * step + i) for i in range(3))
        d.put(f"{u}3:{w}3", f"={p}62/ROWS(Trout[Fish])")
        d.put(f"{u}4:{w}4", f"=SUMPRODUCT({p}8:{p}61,Trout[LogLength])/{p}62")
        d.put(f"{u}5:{w}5", f"=SQRT(SUMPRODUCT({p}8:{p}61,(Trout[LogLength]-{u}4)^2)/{p}62)")
        if slip == "one" and step == 4:
            d.put(f"{w}4", f"=SUMPRODUCT({q}8:{q}61,Trout[LogLength])/{r}62")
    pick = "MIN" if slip == "filled" else "MAX"
    d.put("BV7", "age")
    d.put("BV8:BV61", f"=MATCH({pick}(BR8:BT8),BR8:BT8,0)-1")
    row(d, "Summary!A1", "Age", 0, 1, 2)
    d.put("Summary!A2:A4", ["Median fork length (mm)", "% of catch", "Fish assigned"])
    d.put("Summary!B2:D2", "=EXP(Cohorts!BN4)")
    d.put("Summary!B3:D3", "=ROUND(100*Cohorts!BN3,1)")
    d.put("Summary!B4:D4", "=COUNTIF(Cohorts!$BV$8:$BV$61,B1)")
    d.results = d.keys("BN3:BP5")
    return d


@layout(
    one="one total in round 2 leaves out the first patient",
    filled="the chance of group A lacks the brackets round its denominator",
)
def research_methods_nurse(slip):
    """Twelve blood pressures: four rounds down the page, a column for every small step."""
    d = Draft(12, 2, sheet="Assignment 3")
    d.put("A1", "Week 7: are there two groups of patients? (systolic BP, mmHg)")
    d.put("B5:C7", [115, 155, 15, 15, 50, 50], start=True)
    for step in range(5):
        t = 4 + 21 * step
        row(d, f"A{t}", f"ROUND {step + 1}" if step < 4 else "MY ANSWER", "Group A", "Group B")
        d.put(f"A{t + 1}:A{t + 3}", ["Average", "SD", "% of patients"])
        if step:
            s = t - 3
            d.put(f"B{t + 1}:C{t + 1}", f"=G{s}/E{s}")
            d.put(f"B{t + 2}:C{t + 2}", f"=SQRT(K{s}/E{s})")
            d.put(f"B{t + 3}:C{t + 3}", f"=E{s}/12*100")
        if step == 4:
            break
        a, z = t + 6, t + 17
        row(d, f"A{a - 1}", "Patient", "BP", "Curve A", "Curve B", "Chance A", "Chance B")
        row(d, f"G{a - 1}", "A x BP", "B x BP", "Diff A", "Diff B", "A x diff sq", "B x diff sq")
        d.put(f"A{a}:A{z}", list(range(1, 13)))
        d.put(f"B{a}:B{z}", "=B10" if step else sample(4, 0, (7, 122, 9), (5, 152, 11)))
        for to, of in ("CB", "DC"):
            curve = f"{NORM}(B{a},${of}${t + 1},${of}${t + 2},FALSE)"
            d.put(f"{to}{a}:{to}{z}", f"={curve}*${of}${t + 3}/100")
        below = f"C{a}+D{a}" if slip == "filled" else f"(C{a}+D{a})"
        d.put(f"E{a}:E{z}", f"=C{a}/{below}")
        d.put(f"F{a}:F{z}", f"=D{a}/(C{a}+D{a})")
        d.put(f"G{a}:H{z}", f"=E{a}*$B{a}")
        d.put(f"I{a}:J{z}", f"=$B{a}-B${t + 22}")
        d.put(f"K{a}:L{z}", f"=E{a}*I{a}*I{a}")
        d.put(f"A{z + 1}", "TOTAL")
        d.put(f"E{z + 1}:H{z + 1}", f"=SUM(E{a}:E{z})")
        d.put(f"K{z + 1}:L{z + 1}", f"=SUM(K{a}:K{z})")
    if slip == "one":
        d.put("F43", "=SUM(F32:F42)")
    row(d, "A93", "Difference between groups", "=C89-B89", "mmHg")
    row(d, "A94", "Average of everyone", "=AVERAGE(B10:B21)")
    row(d, "A95", "Patients at 140 or over", '=COUNTIF(B10:B21,">=140")')
    d.results = d.keys("B89:C91")
    return d


@layout(
    one="one shared standard deviation lacks its square root",
    filled="the exponent divides by 2 and then multiplies by the variance",
)
def chemistry_teacher(slip):
    """Titres from two bottles of acid: pupils across the page, one shared spread, typed curve."""
    d = Draft(16, 2, sheet="Titration")
    d.put("A1", "Who had which bottle? Same burettes, so one spread for both")
    d.put("A3:A4", ["Bench", "Titre / cm3"])
    d.put("B3:Q3", list(range(1, 17)))
    d.put("B4:Q4", (sample(5, 3, (9, 22.4, 0.35), (7, 23.6, 0.35)) * 20).round() / 20)
    row(d, "S6", "First guess", "Bottle X", "Bottle Y")
    d.put("S7:S9", ["fraction", "mean titre", "spread"])
    row(d, "T7", 0.5, "=1-T7")
    row(d, "T8", "=MIN(B4:Q4)", "=MAX(B4:Q4)")
    d.put("T9", 0.5)
    d.starts.update(d.keys("T7") + d.keys("T8:U8") + d.keys("T9"))
    for step in range(6):
        t = 12 + 6 * step
        d.put(f"A{t}:A{t + 4}", [f"Cycle {step + 1}", "height X", "height Y", "P(X)", "P(Y)"])
        sd = f"$T${t - 3}"
        below = f"2*{sd}^2" if slip == "filled" else f"(2*{sd}^2)"
        for line, c in ((t + 1, "T"), (t + 2, "U")):
            bell = f"EXP(-((B$4-${c}${t - 4})^2)/{below})"
            d.put(f"B{line}:Q{line}", f"=${c}${t - 5}/({sd}*SQRT(2*PI()))*{bell}")
        d.put(f"B{t + 3}:Q{t + 4}", f"=B{t + 1}/(B${t + 1}+B${t + 2})")
        x, y = f"B{t + 3}:Q{t + 3}", f"B{t + 4}:Q{t + 4}"
        row(d, f"S{t}", "Better guess", "Bottle X", "Bottle Y")
        row(d, f"S{t + 1}", "fraction", f"=AVERAGE({x})", f"=1-T{t + 1}")
        row(d, f"S{t + 2}", "mean titre", *(f"=SUMPRODUCT({p},$B$4:$Q$4)/SUM({p})" for p in (x, y)))
        squares = f"SUMPRODUCT({x}*($B$4:$Q$4-T{t + 2})^2+{y}*($B$4:$Q$4-U{t + 2})^2)/16"
        root = slip != "one" or step != 4
        row(d, f"S{t + 3}", "spread", f"=SQRT({squares})" if root else f"={squares}")
    d.put("A48", "Bottle")
    d.put("B48:Q48", '=IF(B45>B46,"X","Y")')
    row(d, "A50", "NaOH / mol dm-3", 0.1)
    row(d, "A51", "Pipette / cm3", 25)
    row(d, "A52", "Acid X and Y / mol dm-3", "=B50*B51/T44", "=B50*B51/U44")
    d.results = d.keys("T43:U44") + d.keys("T45")
    return d


@layout(
    one="the objective's sum stops four weeks short",
    filled="the turbulent regime is weighted by p, not by 1 - p",
)
def finance_student(slip):
    """Weekly log returns in calm and turbulent regimes, fitted by Solver, with a tail risk."""
    d = Draft(72, 2, sheet="Regimes")
    draws = sample(6, 5, (52, 0.004, 0.011), (20, -0.012, 0.04))
    prices = (4200 * np.exp(np.r_[0, draws.cumsum()])).round(2)
    w, mean, sd = settled(np.diff(np.log(prices)), [0.7, 0.3], [0.004, -0.01], [0.01, 0.04], 3000)
    row(d, "A1", "Week", "Adj Close", "Log return", "f calm", "f turbulent", "ln L", "P(turbulent)")
    d.put("A2:A74", list(range(73)))
    d.put("B2:B74", prices)
    d.put("C3:C74", "=LN(B3/B2)")
    d.put("I1", "Solver: max J8 by changing J2:J6 (GRG Nonlinear), 0 <= p <= 1")
    d.put("I2:I6", ["p (calm)", "mu calm", "sigma calm", "mu turbulent", "sigma turbulent"])
    d.put("J2:J6", [w[0], mean[0], sd[0], mean[1], sd[1]], start=True)
    d.put("D3:D74", f"={NORM}(C3,$J$3,$J$4,FALSE)")
    d.put("E3:E74", f"={NORM}(C3,$J$5,$J$6,FALSE)")
    other = "$J$2" if slip == "filled" else "(1-$J$2)"
    d.put("F3:F74", f"=LN($J$2*D3+{other}*E3)")
    d.put("G3:G74", "=(1-$J$2)*E3/($J$2*D3+(1-$J$2)*E3)")
    row(d, "I8", "Log-likelihood", "=SUM(F3:F70)" if slip == "one" else "=SUM(F3:F74)")
    row(d, "I9", "AIC", "=-2*J8+2*COUNT(J2:J6)")
    row(d, "I11", "Annualised vol", "=J4*SQRT(52)", "=J6*SQRT(52)")
    row(d, "I12", "Excess kurtosis", "=KURT(C3:C74)")
    row(d, "I14", "Loss threshold", -0.05)
    row(d, "I15", "P(worse), mixture", f"=J2*{NORM}(J14,J3,J4,TRUE)+(1-J2)*{NORM}(J14,J5,J6,TRUE)")
    row(d, "I16", "P(worse), normal", f"={NORM}(J14,AVERAGE(C3:C74),_xlfn.STDEV.S(C3:C74),TRUE)")
    d.results = d.keys("J8")
    return d


@layout(
    one="one variance subtracts the mean, not its square",
    filled="the log-likelihood leaves out the maximum that was taken from each row",
)
def textbook_author(slip):
    """A worked example in log space: a table of iterates, and stacked tables of E-steps."""
    d = Draft(20, 3, sheet="Table 9.3")
    d.put("Data!A1", "Companion to Example 9.2: a three-component normal mixture")
    row(d, "Data!A3", "i", "y", "y²")
    d.put("Data!A4:A23", list(range(1, 21)))
    d.put("Data!B4:B23", np.sort(sample(7, 2, (6, -2, 0.8), (8, 1.2, 0.9), (6, 5, 1))))
    d.put("Data!C4:C23", "=B4^2")
    row(d, "Data!E3", "n", "=COUNT(B4:B23)")
    d.names = {"y": "Data!$B$4:$B$23", "y_sq": "Data!$C$4:$C$23", "n": "Data!$F$3"}
    d.put("A1", "Table 9.3  EM iterates (the starting values may be changed)")
    row(d, "A3", "t", *(f"{p}{j}" for p in ("π", "μ", "σ²") for j in "123"), "ℓ(θ)")
    d.put("A4:A11", list(range(8)))
    d.put("B4:D4", "=1/3", start=True)
    d.put("E4:J4", [-3, 0, 3, 2, 2, 2], start=True)
    e, p = "'E-steps'!", "'Table 9.3'!"
    for step in range(8):
        t, now, new = 1 + 25 * step, 4 + step, 5 + step
        a, z, s = t + 2, t + 21, t + 22
        row(d, f"E-steps!A{t}", "E-step at t =", f"={p}A{now}")
        row(d, f"E-steps!A{t + 1}", "y", "a1", "a2", "a3", "max", "e1", "e2", "e3")
        row(d, f"E-steps!I{t + 1}", "τ1", "τ2", "τ3", "log f(y)")
        d.put(f"E-steps!A{a}:A{z}", "=Data!B4")
        w, mean, var = (f"{p}{c}${now}" for c in "BEH")
        log = f"=LN({w})-0.5*LN(2*PI()*{var})-($A{a}-{mean})^2/(2*{var})"
        d.put(f"E-steps!B{a}:D{z}", log)
        d.put(f"E-steps!E{a}:E{z}", f"=MAX(B{a}:D{a})")
        d.put(f"E-steps!F{a}:H{z}", f"=EXP(B{a}-$E{a})")
        d.put(f"E-steps!I{a}:K{z}", f"=F{a}/SUM($F{a}:$H{a})")
        top = "" if slip == "filled" else f"E{a}+"
        d.put(f"E-steps!L{a}:L{z}", f"={top}LN(SUM(F{a}:H{a}))")
        d.put(f"E-steps!A{s}", "Sum")
        d.put(f"E-steps!I{s}:L{s}", f"=SUM(I{a}:I{z})")
        d.put(f"K{now}", f"={e}L{s}")
        if step == 7:
            break
        d.put(f"B{new}:D{new}", f"={e}I{s}/n")
        d.put(f"E{new}:G{new}", f"=SUMPRODUCT({e}I{a}:I{z},y)/{e}I{s}")
        d.put(f"H{new}:J{new}", f"=SUMPRODUCT({e}I{a}:I{z},y_sq)/{e}I{s}-E{new}^2")
        if slip == "one" and step == 5:
            d.put(f"I{new}", f"=SUMPRODUCT({e}J{a}:J{z},y_sq)/{e}J{s}-F{new}")
    row(d, "A13", "Free parameters, 3g - 1", "=3*COLUMNS(B3:D3)-1")
    row(d, "A14", "BIC, equation (9.21)", "=-2*K11+B13*LN(n)")
    d.put("A16", "Exercise 9.4: start with all three means equal. Explain what happens.")
    d.results = d.keys("B11:J11")
    return d


@layout(
    one="one share is divided by the number of size classes, not of pebbles",
    filled="the spreads ignore how many pebbles each class holds",
)
def geography_undergraduate(slip):
    """A tally of pebble sizes: split by eye at first, then five tries down the page."""
    sizes = sample(8, 1, (46, 38, 10), (34, 78, 14))
    counts = np.histogram(sizes.clip(11, 119), np.arange(10, 121, 10))[0]
    d = Draft(80, 2, sheet="Beach site 2")
    d.put("A1", "Fieldwork day 2: long axis of pebbles (mm)")
    row(d, "A2", "Split by eye at", 50)
    d.starts.update(d.keys("B2"))
    row(d, "A4", "From", "To", "Midpoint", "Frequency", "Fine?", "Coarse?", "Cumulative %")
    d.put("A5:A15", list(range(10, 120, 10)))
    d.put("B5:B15", "=A5+10")
    d.put("C5:C15", "=(A5+B5)/2")
    d.put("D5:D15", counts)
    row(d, "C16", "Total", "=SUM(D5:D15)")
    d.put("E5:E15", "=IF(C5<$B$2,1,0)")
    d.put("F5:F15", "=1-E5")
    d.put("G5:G15", "=SUM($D$5:D5)/$D$16*100")
    x, f = "$C$5:$C$15", "$D$5:$D$15"
    for step in range(6):
        a = 5 + 15 * step
        z = a + 10
        if step:
            d.put(f"A{a - 2}", f"Try {step}")
            row(d, f"A{a - 1}", "Midpoint", "Fine curve", "Coarse curve", "Both")
            row(d, f"E{a - 1}", "Fine?", "Coarse?")
            d.put(f"A{a}:A{z}", "=C5")
            d.put(f"B{a}:C{z}", f"={NORM}($A{a},J${a - 13},J${a - 12},FALSE)*J${a - 14}")
            d.put(f"D{a}:D{z}", f"=B{a}+C{a}")
            d.put(f"E{a}:F{z}", f"=B{a}/$D{a}")
        row(d, f"J{a - 1}", "Fine", "Coarse")
        d.put(f"I{a}:I{a + 3}", ["Pebbles", "Share", "Mean", "St dev"])
        share = f"E{a}:E{z}"
        d.put(f"J{a}:K{a}", f"=SUMPRODUCT({f},{share})")
        d.put(f"J{a + 1}:K{a + 1}", f"=J{a}/$D$16")
        d.put(f"J{a + 2}:K{a + 2}", f"=SUMPRODUCT({f},{share},{x})/J{a}")
        weighed = share if slip == "filled" else f"{f},{share}"
        d.put(f"J{a + 3}:K{a + 3}", f"=(SUMPRODUCT({weighed},({x}-J{a + 2})^2)/J{a})^0.5")
    if slip == "one":
        d.put("K51", "=K50/COUNT($D$5:$D$15)")
    d.put("I85", "Mean (phi)")
    d.put("J85:K85", "=-LOG(J82,2)")
    d.results = d.keys("J81:K83")
    return d


@layout(
    one="step 4 reads its standard deviations from the step before last",
    filled="the memberships are normalised by the total of the whole grid",
)
def youtube_tutor(slip):
    """Exam marks in three groups: a few spilled formulas per step, copied rightwards on camera."""
    d = Draft(24, 3, sheet="EM demo")
    d.put("A1", "Gaussian mixtures in Excel 365, no VBA! Change the yellow cells")
    d.put("A3:A5", ["Weight", "Mean", "Std dev"])
    d.put("A8", "Marks")
    d.put("A9:A32", sample(9, 0, (7, 38, 6), (10, 61, 6), (7, 84, 5)))
    d.put("C2", "Our guess")
    d.put("C3:E5", [0.3, 0.4, 0.3, 30, 55, 90, 10, 10, 10], start=True)
    x = "$A$9:$A$32"
    for step in range(5):
        a, c, u, w = (letter(2 + 4 * step + i) for i in (0, 2, 4, 6))
        sds = "K5:M5" if slip == "one" and step == 3 else f"{a}5:{c}5"
        total = "SUM(_xlpm.p)" if slip == "filled" else "MMULT(_xlpm.p,{1;1;1})"
        joint = f"{a}3:{c}3*{NORM}({x},{a}4:{c}4,{sds},FALSE)"
        d.put(f"{a}7", f"E-step {step + 1}")
        row(d, f"{a}8", "Low", "Middle", "High")
        d.put(f"{a}9:{c}32", f"{{=_xlfn.LET(_xlpm.p,{joint},_xlpm.p/{total})}}")
        spill = f"_xlfn.ANCHORARRAY({a}9)"
        d.put(f"{u}2", f"M-step {step + 1}")
        d.put(f"{u}3:{w}3", f"{{=_xlfn.BYCOL({spill},_xlfn.LAMBDA(_xlpm.g,AVERAGE(_xlpm.g)))}}")
        size = f"(_xlfn.ANCHORARRAY({u}3)*ROWS({x}))"
        d.put(f"{u}4:{w}4", f"{{=MMULT(TRANSPOSE({x}),{spill})/{size}}}")
        squares = f"{spill}*({x}-_xlfn.ANCHORARRAY({u}4))^2"
        sums = f"_xlfn.BYCOL({squares},_xlfn.LAMBDA(_xlpm.g,SUM(_xlpm.g)))"
        d.put(f"{u}5:{w}5", f"{{=SQRT({sums}/{size})}}")
    row(d, "W8", "Try a new mark:", 72)
    row(d, "W9", "Low", "Middle", "High")
    joint = f"W3:Y3*{NORM}(X8,W4:Y4,W5:Y5,FALSE)"
    d.put("W10:Y10", f"{{=_xlfn.LET(_xlpm.p,{joint},_xlpm.p/SUM(_xlpm.p))}}")
    d.results = d.keys("W3:Y5")
    return d


@layout(
    one="the chance for a new wing leaves out the shares",
    filled="the squared distances of both strains are measured from the dark bees' average",
)
def beekeeper(slip):
    """Cubital index from two vein lengths: one step, pasted back as values until it settles."""
    d = Draft(36, 2, sheet="Wings")
    short = sample(10, 0, (36, 48, 3))
    long = (short * sample(11, 3, (22, 1.65, 0.18), (14, 2.55, 0.3))).round()
    start = [0.5, 0.5], [1.5, 2.8], [0.3, 0.3]
    d.put("A1", "Hive 4, June sample. Veins measured in pixels from the scanner")
    row(d, "A3", "Wing", "a", "b", "CI", "Dark", "Carniolan", "Chance dark", "Chance carn")
    row(d, "I3", "Spread dark", "Spread carn", "Verdict")
    d.put("A4:A39", list(range(1, 37)))
    d.put("B4:B39", long)
    d.put("C4:C39", short)
    d.put("D4:D39", "=B4/C4")
    d.put("E4:F39", "=NORMDIST($D4,N$5,N$6,FALSE)*N$4")
    d.put("G4:G39", "=E4/(E4+F4)")
    d.put("H4:H39", "=1-G4")
    d.put("I4:J39", "=G4*($D4-$N$10)^2" if slip == "filled" else "=G4*($D4-N$10)^2")
    d.put("K4:K39", '=IF(G4>0.9,"dark",IF(G4<0.1,"carniolan","not sure"))')
    d.put("A40", "Total")
    d.put("G40:J40", "=SUM(G4:G39)")
    for top, title in ((3, "NOW"), (8, "NEXT")):
        row(d, f"M{top}", title, "Dark", "Carniolan")
        d.put(f"M{top + 1}:M{top + 3}", ["Share", "Average CI", "SD"])
    d.put("N4:O6", np.ravel(settled(long / short, *start, 6)), start=True)
    d.put("N9:O9", "=G40/COUNT($D$4:$D$39)")
    d.put("N10:O10", "=SUMPRODUCT($D$4:$D$39,G4:G39)/G40")
    d.put("N11:O11", "=SQRT(I40/G40)")
    d.put("M12", "Copy NEXT, Paste Special > Values onto NOW, and repeat")
    row(d, "M13", "Settled?", '=IF(ABS(N10-N5)+ABS(O10-O5)<0.005,"yes","go again")')
    row(d, "M14", "Dark wings", '=COUNTIF(K4:K39,"dark")')
    row(d, "M16", "New wing CI", 2.05)
    dark, other = (
        f"NORMDIST(N16,{c}10,{c}11,FALSE)" + ("" if slip == "one" else f"*{c}9") for c in "NO"
    )
    row(d, "M17", "Chance dark", f"={dark}/({dark}+{other})")
    row(d, "M19", "Notes", "Dark average", "Carn average")
    for step in range(1, 7):
        row(d, f"M{19 + step}", f"go {step}", *settled(long / short, *start, step)[1].round(3))
    d.results = d.keys("N9:O11")
    return d
