"""Layouts from a summer school: a tutor and nine students of different subjects."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as column

from tests.audit.draft import Draft
from tests.audit.people import layout

NORM = "_xlfn.NORM.DIST"


def sample(seed, digits, *groups):
    """Shuffled draws from groups of (count, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, count) for count, mean, sd in groups])
    return rng.permutation(values).round(digits)


def across(d, first, *contents):
    """Enter one thing a cell, rightwards from `first`."""
    sheet, row, left = d.keys(first)[0]
    for i, content in enumerate(contents):
        d.put(f"{sheet}!{column(left + i)}{row + 1}", content)


def down(d, first, *contents):
    """Enter one thing a cell, downwards from `first`."""
    sheet, top, left = d.keys(first)[0]
    for i, content in enumerate(contents):
        d.put(f"{sheet}!{column(left)}{top + i + 1}", content)


@layout(
    one="one variance in the second iteration is taken about the previous mean",
    filled="every density's exponent lacks the 2 under the squared distance",
)
def answer_key(slip):
    """A tutor's three questions down one page, with every product shown and totals beneath."""
    d = Draft(10, 2, sheet="Key")
    d.put("A1", "Problem set 4: EM for two Gaussians (ANSWER KEY, do not circulate)")
    across(d, "A3", "Given", "π", "μ", "σ²")
    down(d, "A4", "Cluster 1", "Cluster 2")
    d.put("B4:D5", [0.5, 2, 2, 0.5, 6, 2], start=True)
    two, p = "" if slip == "filled" else "2*", 4
    for step in range(3):
        top = 7 + 19 * step
        a, z, total, q = top + 2, top + 11, top + 12, top + 15
        across(d, f"A{top}", f"Q{step + 1}(a) E-step", "Marks", 4)
        across(d, f"A{top + 1}", "i", "x", "f1(x)", "f2(x)", "p(x)", "γ1", "γ2", "γ1·x", "γ2·x")
        across(d, f"J{top + 1}", "γ1(x-μ1)²", "γ2(x-μ2)²")
        d.put(f"A{a}:A{z}", list(range(1, 11)))
        d.put(f"B{a}:B{z}", "=B9" if step else [0.8, 1.5, 2.1, 2.6, 3.4, 4.3, 5.6, 6.2, 7.1, 8.3])
        for j, (f, g, square) in enumerate(("CFJ", "DGK")):
            old, new = p + j, q + j
            bell = f"EXP(-((B{a}-$C${old})^2)/({two}$D${old}))"
            d.put(f"{f}{a}:{f}{z}", f"={bell}/SQRT(2*PI()*$D${old})")
            d.put(f"{g}{a}:{g}{z}", f"=$B${old}*{f}{a}/E{a}")
            d.put(f"{square}{a}:{square}{z}", f"={g}{a}*(B{a}-$C${new})^2")
            n = f"{g}{total}"
            across(d, f"A{new}", f"Cluster {j + 1}", f"={n}/10", f"={'HI'[j]}{total}/{n}")
            d.put(f"D{new}", f"={square}{total}/{n}")
        d.put(f"E{a}:E{z}", f"=$B${p}*C{a}+$B${p + 1}*D{a}")
        d.put(f"H{a}:I{z}", f"=F{a}*$B{a}")
        d.put(f"A{total}", "Σ")
        d.put(f"F{total}:K{total}", f"=SUM(F{a}:F{z})")
        across(d, f"A{q - 2}", f"Q{step + 1}(b) M-step", "Marks", 3)
        across(d, f"B{q - 1}", "π", "μ", "σ²")
        across(d, f"F{q - 1}", "Accept π", "Accept μ", "Accept σ²")
        d.put(f"F{q}:H{q + 1}", f"=ROUND(B{q},2)")
        if slip == "one" and step == 1:
            d.put(f"D{q}", f"=SUMPRODUCT(F{a}:F{z},(B{a}:B{z}-C{p})^2)/F{total}")
        p = q
    across(d, "A64", "Total marks", "=C7+C20+C26+C39+C45+C58")
    d.results = d.keys("B60:D61")
    return d


@layout(
    one="one participant's label is read from the next row's probability",
    filled="every standard deviation is divided by the sample size, not the group's",
)
def anxiety_scores(slip):
    """A psychology student's rounds run rightwards, and a second sheet labels each participant."""
    d = Draft(36, 2, sheet="EM")
    d.put("A1", "Test anxiety questionnaire: are there two groups?")
    across(d, "A8", "Participant", "Score")
    d.put("A9:A44", [f"P{i:02}" for i in range(1, 37)])
    d.put("B9:B44", sample(2, 0, (22, 38, 6), (14, 59, 7)))
    down(d, "C4", "M", "SD", "Proportion")
    d.put("D4:E6", [35, 65, 10, 10, 0.5, 0.5], start=True)
    x = "$B$9:$B$44"
    for step in range(7):
        a, b, c, e = (column(3 + 5 * step + i) for i in range(4))
        d.put(f"{a}2", f"Round {step}" if step else "First guess")
        across(d, f"{a}3", "Low", "High")
        across(d, f"{a}8", "Like. low", "Like. high", "P(low)", "P(high)")
        d.put(f"{a}9:{b}44", f"={a}$6*{NORM}($B9,{a}$4,{a}$5,FALSE)")
        d.put(f"{c}9:{c}44", f"={a}9/({a}9+{b}9)")
        d.put(f"{e}9:{e}44", f"=1-{c}9")
        if step:
            g = "{0}9:{0}44".format(column(5 * step))
            size = f"COUNT({x})" if slip == "filled" else f"SUM({g})"
            d.put(f"{a}4:{b}4", f"=SUMPRODUCT({g},{x})/SUM({g})")
            d.put(f"{a}5:{b}5", f"=SQRT(SUMPRODUCT({g},({x}-{a}4)^2)/{size})")
            d.put(f"{a}6:{b}6", f"=AVERAGE({g})")
    across(d, "Groups!A1", "Participant", "Score", "P(high)", "Group", "Certainty")
    d.put("Groups!A2:B37", "=EM!A9")
    d.put("Groups!C2:C37", "=EM!AK9")
    d.put("Groups!D2:D37", '=IF(C2>0.5,"High anxiety","Low anxiety")')
    d.put("Groups!E2:E37", "=MAX(C2,1-C2)")
    if slip == "one":
        high = [d.cells[key] > 50 for key in d.keys("B9:B44")]
        row = next(i for i in range(8, 35) if high[i] != high[i + 1]) + 2
        d.put(f"Groups!D{row}", f'=IF(C{row + 1}>0.5,"High anxiety","Low anxiety")')
    across(d, "Groups!G1", "Table 1", "n", "%", "Mean score")
    down(d, "Groups!G2", "Low anxiety", "High anxiety")
    d.put("Groups!H2:H3", "=COUNTIF($D$2:$D$37,G2)")
    d.put("Groups!I2:I3", "=100*H2/SUM($H$2:$H$3)")
    d.put("Groups!J2:J3", "=AVERAGEIF($D$2:$D$37,G2,$B$2:$B$37)")
    d.results = d.keys("AH4:AI6")
    return d


@layout(
    one="the last seropositive mean is divided by the previous iteration's total",
    filled="every probability's denominator gives both groups the prevalence as weight",
)
def serosurvey(slip):
    """A public-health student's sera have a column an iteration, and the estimates have a row."""
    d = Draft(60, 2, sheet="Model")
    across(d, "Sera!A1", "Sample", "Age", "IgG (mIU/mL)", "log10 IgG")
    d.put("Sera!A2:A61", [f"S-{i}" for i in range(101, 161)])
    d.put("Sera!B2:B61", np.random.default_rng(3).integers(2, 70, 60))
    d.put("Sera!C2:C61", (10 ** sample(3, 4, (39, 1.3, 0.3), (21, 2.5, 0.42))).round(1))
    d.put("Sera!D2:D61", "=LOG10(C2)")
    d.put("A1", "Seroprevalence from a two-component mixture of log10 IgG")
    across(d, "A3", "Iteration", "Prevalence", "Mean neg", "SD neg", "Mean pos", "SD pos", "Change")
    d.put("A4:A16", list(range(13)))
    d.put("B4:F4", [0.3, 1, 0.5, 3, 0.5], start=True)
    x = "Sera!$D$2:$D$61"
    for step in range(12):
        c, old, r = column(5 + step), 4 + step, 5 + step
        w, m0, s0, m1, s1 = (f"Model!${letter}${old}" for letter in "BCDEF")
        rest = w if slip == "filled" else f"(1-{w})"
        pos, neg = f"{w}*NORMDIST($D2,{m1},{s1},0)", f"{rest}*NORMDIST($D2,{m0},{s0},0)"
        d.put(f"Sera!{c}1", f"P(pos) {step + 1}")
        d.put(f"Sera!{c}2:{c}61", f"={pos}/({pos}+{neg})")
        g = f"Sera!{c}2:{c}61"
        d.put(f"B{r}", f"=AVERAGE({g})")
        for mean, sd, weights in (("C", "D", f"1-{g}"), ("E", "F", g)):
            size = f"SUMPRODUCT({weights})" if mean == "C" else f"SUM({g})"
            d.put(f"{mean}{r}", f"=SUMPRODUCT({weights},{x})/{size}")
            d.put(f"{sd}{r}", f"=SQRT(SUMPRODUCT({weights},({x}-{mean}{r})^2)/{size})")
    if slip == "one":
        d.put("E16", "=SUMPRODUCT(Sera!Q2:Q61,Sera!$D$2:$D$61)/SUM(Sera!P2:P61)")
    d.put("G5:G16", "=ABS(B5-B4)")
    across(d, "I3", "Seroprevalence (%)", "=100*B16")
    across(d, "I4", "GMC, seronegative", "=10^C16")
    across(d, "I5", "GMC, seropositive", "=10^E16")
    across(d, "I6", "Negative mean + 3 SD (mIU/mL)", "=10^(C16+3*D16)")
    across(d, "I7", "Kit threshold", 100)
    across(d, "I8", "Positive by kit (%)", '=100*COUNTIF(Sera!C2:C61,">="&J7)/COUNT(Sera!C2:C61)')
    d.results = d.keys("B16:F16")
    return d


@layout(
    one="one proportion is divided by the number of classes, not of plants",
    filled="every variance leaves out the class frequencies",
)
def altura_das_plantas(slip):
    """An agronomy student's frequency table of three maize cultivars, in Portuguese."""
    counts = [2, 6, 10, 7, 3, 5, 11, 10, 5, 2, 5, 7, 4, 1]
    d = Draft(sum(counts), 3, sheet="Cálculos")
    d.put("Dados!A1", "Altura de plantas de milho (cm), talhão com mistura de cultivares")
    across(d, "Dados!A3", "Limite inferior", "Limite superior", "Ponto médio", "Frequência")
    d.put("Dados!A4:A17", np.arange(140, 280, 10))
    d.put("Dados!B4:B17", "=A4+10")
    d.put("Dados!C4:C17", "=(A4+B4)/2")
    d.put("Dados!D4:D17", counts)
    across(d, "Dados!C18", "Total", "=SUM(D4:D17)")
    kinds, rows = ("Baixa", "Média", "Alta"), ("Proporção", "Média", "Variância", "Desvio-padrão")
    across(d, "B1", "Chute inicial", *kinds)
    down(d, "B2", *rows)
    d.put("C2:E4", [0.3, 0.4, 0.3, 160, 205, 250, 225, 225, 225], start=True)
    d.put("C5:E5", "=SQRT(C4)")
    for step in range(5):
        p = 2 + 22 * step
        a, z, q = p + 6, p + 19, p + 22
        across(d, f"A{a - 1}", "xi", "fi", *(f"Dens. {kind}" for kind in kinds), "Soma")
        across(d, f"G{a - 1}", *(f"Prob. {kind}" for kind in kinds))
        d.put(f"A{a}:B{z}", "=Dados!C4")
        d.put(f"C{a}:E{z}", f"=C${p}*{NORM}($A{a},C${p + 1},C${p + 3},FALSE)")
        d.put(f"F{a}:F{z}", f"=SUM(C{a}:E{a})")
        d.put(f"G{a}:I{z}", f"=C{a}/$F{a}")
        x, f, g = f"$A{a}:$A{z}", f"$B{a}:$B{z}", f"G{a}:G{z}"
        d.put(f"F{z + 1}", "Nº de plantas")
        d.put(f"G{z + 1}:I{z + 1}", f"=SUMPRODUCT({f},{g})")
        across(d, f"B{q - 1}", f"{step + 1}ª iteração", *kinds)
        down(d, f"B{q}", *rows)
        weights = g if slip == "filled" else f"{f}*{g}"
        d.put(f"C{q}:E{q}", f"=G{z + 1}/Dados!$D$18")
        d.put(f"C{q + 1}:E{q + 1}", f"=SUMPRODUCT({f}*{g}*{x})/G{z + 1}")
        d.put(f"C{q + 2}:E{q + 2}", f"=SUMPRODUCT({weights}*({x}-C{q + 1})^2)/G{z + 1}")
        d.put(f"C{q + 3}:E{q + 3}", f"=SQRT(C{q + 2})")
        if slip == "one" and step == 3:
            d.put(f"E{q}", f"=I{z + 1}/COUNT(B{a}:B{z})")
    d.put("B116", "CV (%)")
    d.put("C116:E116", "=100*C115/C113")
    d.results = d.keys("C112:E114")
    return d


@layout(
    one="the mixture's BIC counts four parameters, leaving out the share",
    filled="every log-likelihood term uses LOG, which is to base 10",
)
def dual_labour_market(slip):
    """An economics student's log wages, with the log-likelihoods gathered for a chart."""
    d = Draft(50, 2, sheet="EM")
    d.put("A1", "Dual labour market: mixture of log hourly wages")
    across(d, "A11", "Worker", "Wage", "ln w")
    d.put("A12:A61", list(range(1, 51)))
    d.put("B12:B61", np.exp(sample(5, 4, (30, 2.5, 0.2), (20, 3.3, 0.35))).round(2))
    d.put("C12:C61", "=LN(B12)")
    down(d, "C3", "Iteration", "lambda", "mu", "sigma")
    d.put("C8", "log L")
    d.put("E4:F6", [0.5, 0.5, 2.2, 3.6, 0.4, 0.4], start=True)
    across(d, "Chart!A1", "Iteration", "Log-likelihood", "Gain")
    x, log = "$C$12:$C$61", "LOG" if slip == "filled" else "LN"
    for step in range(11):
        a, b, mix, ll = (column(4 + 5 * step + i) for i in range(4))
        d.put(f"{a}3", step)
        across(d, f"{a}11", "tau secondary", "tau primary", "f(w)", "ln f")
        first, second = (f"{c}$4*{NORM}($C12,{c}$5,{c}$6,0)" for c in (a, b))
        d.put(f"{mix}12:{mix}61", f"={first}+{second}")
        d.put(f"{a}12:{b}61", f"={first}/${mix}12")
        d.put(f"{ll}12:{ll}61", f"={log}({mix}12)")
        d.put(f"{a}8", f"=SUM({ll}12:{ll}61)")
        across(d, f"Chart!A{step + 2}", step, f"=EM!{a}8")
        if step:
            g = "{0}12:{0}61".format(column(5 * step - 1))
            d.put(f"{a}4:{b}4", f"=SUM({g})/COUNT({x})")
            d.put(f"{a}5:{b}5", f"=SUMPRODUCT({g},{x})/SUM({g})")
            d.put(f"{a}6:{b}6", f"=(SUMPRODUCT({g},{x},{x})/SUM({g})-{a}5^2)^0.5")
    d.put("Chart!C3:C12", "=B3-B2")
    across(d, "Chart!A15", "Model", "log L", "AIC", "BIC")
    single = f"=-COUNT(EM!{x})/2*(LN(2*PI()*_xlfn.VAR.P(EM!{x}))+1)"
    across(d, "Chart!A16", "One sector", single, "=2*2-2*B16", "=2*LN(50)-2*B16")
    across(d, "Chart!A17", "Two sectors", "=B12", "=2*5-2*B17")
    d.put("Chart!D17", f"={4 if slip == 'one' else 5}*LN(50)-2*B17")
    across(d, "Chart!A19", "Median wage premium, primary sector", "=EXP(EM!BD5-EM!BC5)-1")
    d.results = d.keys("BC4:BD6")
    return d


@layout(
    one="one determinant adds the squared covariance",
    filled="every Mahalanobis distance lacks the 2 on its cross term",
)
def cell_populations(slip):
    """A biomedical engineer's size and fluorescence, with full covariances beside each block."""
    d = Draft(30, 2, sheet="GMM")
    rng = np.random.default_rng(6)
    small = rng.normal(size=(18, 2)) @ [[1.0, 0.3], [0, 0.5]] + [8, 3]
    large = rng.normal(size=(12, 2)) @ [[1.5, 0.4], [0, 0.7]] + [11.5, 4.8]
    across(d, "Cells!A1", "Cell", "Diameter (µm)", "Fluorescence (a.u.)", "Population")
    d.put("Cells!A2:A31", list(range(1, 31)))
    d.put("Cells!B2:C31", rng.permutation(np.vstack([small, large])).round(2).ravel())
    x, y, two = "Cells!$B$2:$B$31", "Cells!$C$2:$C$31", "" if slip == "filled" else "2*"
    d.put("B3:C8", [0.5, 0.5, 7, 12, 3, 5, 2, 2, 1, 1, 0, 0], start=True)
    for step in range(6):
        top = 3 + 33 * step
        w, mx, my, vx, vy, cov, det = range(top, top + 7)
        z = top + 29
        across(d, f"A{top - 1}", f"Iteration {step}", "Lymphocytes", "Monocytes")
        down(d, f"A{top}", "weight", "mean d", "mean F", "var d", "var F", "cov", "det")
        d.put(f"B{det}:C{det}", f"=B{vx}*B{vy}-B{cov}^2")
        if step:
            g = f"K{top - 33}:K{z - 33}"
            for row, terms in (
                (mx, x),
                (my, y),
                (vx, f"({x}-B{mx})^2"),
                (vy, f"({y}-B{my})^2"),
                (cov, f"{x}-B{mx},{y}-B{my}"),
            ):
                d.put(f"B{row}:C{row}", f"=SUMPRODUCT({g},{terms})/SUM({g})")
            d.put(f"B{w}:C{w}", f"=SUM({g})/ROWS({g})")
        across(d, f"E{top - 1}", "d", "F", "D² L", "D² M", "pdf L", "pdf M", "resp L", "resp M")
        d.put(f"E{top}:F{z}", "=Cells!B2")
        dx, dy = f"($E{top}-B${mx})", f"($F{top}-B${my})"
        form = f"B${vy}*{dx}^2-{two}B${cov}*{dx}*{dy}+B${vx}*{dy}^2"
        d.put(f"G{top}:H{z}", f"=({form})/B${det}")
        d.put(f"I{top}:J{z}", f"=EXP(-0.5*G{top})/(2*PI()*SQRT(B${det}))")
        d.put(f"K{top}:L{z}", f"=B${w}*I{top}/SUMPRODUCT($B${w}:$C${w},$I{top}:$J{top})")
        if slip == "one" and step == 3:
            d.put(f"C{det}", f"=C{vx}*C{vy}+C{cov}^2")
    d.put("A176", "correlation")
    d.put("B176:C176", "=B173/SQRT(B171*B172)")
    d.put("Cells!D2:D31", '=IF(GMM!K168>GMM!L168,"Lymphocyte","Monocyte")')
    d.results = d.keys("B168:C173")
    return d


@layout(
    one="the quadratic's constant has the ratio in its logarithm upside down",
    filled="every second variance is taken about the first mean",
)
def quadratic_boundary(slip):
    """A maths student's points run along a row, and the boundary solves ax² + bx + c = 0."""
    d = Draft(16, 2, sheet="EM")
    d.put("A1", "EM for p·N(μ₁,σ₁²) + (1−p)·N(μ₂,σ₂²)")
    d.put("A3", "xᵢ")
    d.put("B3:Q3", np.sort(sample(7, 2, (10, 0, 0.8), (6, 4, 1.6))))
    across(d, "S3", "t", "p", "μ₁", "σ₁²", "μ₂", "σ₂²")
    d.put("S4", 0)
    d.put("T4:X4", [0.5, -1, 1, 3, 1], start=True)
    x, centre = "$B$3:$Q$3", "U" if slip == "filled" else "W"
    for step in range(8):
        p = 4 + 4 * step
        a, b, r, q = range(p + 1, p + 5)
        down(d, f"A{a}", "p·φ₁(xᵢ)", "(1−p)·φ₂(xᵢ)", "τᵢ")
        d.put(f"B{a}:Q{a}", f"=$T{p}*{NORM}(B$3,$U{p},$V{p}^0.5,FALSE)")
        d.put(f"B{b}:Q{b}", f"=(1-$T{p})*{NORM}(B$3,$W{p},$X{p}^0.5,FALSE)")
        d.put(f"B{r}:Q{r}", f"=B{a}/(B{a}+B{b})")
        g = f"B{r}:Q{r}"
        across(d, f"S{q}", f"=S{p}+1", f"=SUM({g})/16")
        d.put(f"U{q}", f"=SUMPRODUCT({g},{x})/(16*T{q})")
        d.put(f"V{q}", f"=SUMPRODUCT({g},({x}-U{q})^2)/(16*T{q})")
        d.put(f"W{q}", f"=SUMPRODUCT(1-{g},{x})/(16*(1-T{q}))")
        d.put(f"X{q}", f"=SUMPRODUCT(1-{g},({x}-{centre}{q})^2)/(16*(1-T{q}))")
    d.put("Boundary!A1", "Set p·φ₁(x) = (1−p)·φ₂(x), take logs and collect powers of x")
    down(d, "Boundary!A3", "p", "μ₁", "σ₁²", "μ₂", "σ₂²")
    down(d, "Boundary!B3", *(f"=EM!{c}36" for c in "TUVWX"))
    ratio = "(1-B3)*SQRT(B5)/(B3*SQRT(B7))" if slip == "one" else "B3*SQRT(B7)/((1-B3)*SQRT(B5))"
    across(d, "Boundary!A9", "a", "=1/(2*B7)-1/(2*B5)")
    across(d, "Boundary!A10", "b", "=B4/B5-B6/B7")
    across(d, "Boundary!A11", "c", f"=B6^2/(2*B7)-B4^2/(2*B5)+LN({ratio})")
    across(d, "Boundary!A12", "Δ", "=B10^2-4*B9*B11")
    across(d, "Boundary!A13", "x₊", "=(-B10+SQRT(B12))/(2*B9)")
    across(d, "Boundary!A14", "x₋", "=(-B10-SQRT(B12))/(2*B9)")
    across(d, "Boundary!A15", "Cutoff x*", "=IF(AND(B13>B4,B13<B6),B13,B14)")
    across(d, "Boundary!A16", "Check: ax*² + bx* + c", "=B9*B15^2+B10*B15+B11")
    d.results = d.keys("T36:X36")
    return d


@layout(
    one="the objective's sum starts at the second customer",
    filled="every premium likelihood is cumulative",
)
def customer_segments(slip):
    """A business student's Solver model of spending, with Goal Seek for the break-even spend."""
    d = Draft(45, 2, sheet="Segments")
    x = sample(8, 2, (29, 42, 10), (16, 92, 19))
    w, mean, sd = np.array([0.5, 0.5]), np.array([40.0, 90]), np.array([15.0, 15])

    def joint(values):
        return w / sd * np.exp(-0.5 * ((np.asarray(values)[..., None] - mean) / sd) ** 2)

    for _ in range(500):
        g = joint(x) / joint(x).sum(1, keepdims=True)
        w, mean = g.mean(0), x @ g / g.sum(0)
        sd = np.sqrt((g * (x[:, None] - mean) ** 2).sum(0) / g.sum(0))
    grid = np.linspace(*mean, 200_001)
    cutoff = grid[np.abs(np.diff(np.log(joint(grid)))).argmin()]
    d.put("A1", "Customer segmentation by monthly spend")
    across(d, "A3", "Decision variables", "Budget", "Premium")
    down(d, "A4", "Average spend", "Std dev", "Share of customers")
    d.put("B4:C5", np.concatenate([mean, sd]).round(6))
    across(d, "B6", w[0].round(7), "=1-B6")
    across(d, "A8", "Objective (Solver: Max)", f"=SUM(F{14 if slip == 'one' else 13}:F57)")
    across(d, "A9", "Constraints", "0.01 <= B6 <= 0.99; B5:C5 >= 1; GRG Nonlinear")
    across(d, "A12", "Customer", "Spend", "Budget", "Premium", "Likelihood", "LN", "Segment")
    d.put("A13:A57", list(range(1001, 1046)))
    d.put("B13:B57", x)
    d.put("C13:C57", f"={NORM}(B13,$B$4,$B$5,FALSE)")
    d.put("D13:D57", f"={NORM}(B13,$C$4,$C$5,{'TRUE' if slip == 'filled' else 'FALSE'})")
    d.put("E13:E57", "=SUMPRODUCT($B$6:$C$6,C13:D13)")
    d.put("F13:F57", "=LN(E13)")
    d.put("G13:G57", '=IF(B13>$J$4,"Premium","Budget")')
    d.put("I3", "Goal Seek: set J7 to 0.5 by changing J4")
    across(d, "I4", "Break-even spend", cutoff.round(3))
    across(d, "I5", "Budget", f"=B6*{NORM}(J4,B4,B5,FALSE)")
    across(d, "I6", "Premium", f"=C6*{NORM}(J4,C4,C5,FALSE)")
    across(d, "I7", "Chance of premium", "=J6/(J5+J6)")
    across(d, "I9", "Premium customers", '=COUNTIF(G13:G57,"Premium")')
    across(d, "I10", "Their share of revenue", '=SUMIF(G13:G57,"Premium",B13:B57)/SUM(B13:B57)')
    d.results = d.keys("B8")
    return d


@layout(
    one="one row's log-sum-exp does not add the maximum back",
    filled="every log density subtracts the whole log variance, not half",
)
def log_sum_exp(slip):
    """A computing student's latencies in three clusters, with the E-step in log space."""
    d = Draft(33, 3, sheet="em")
    d.put("data!A1", "latency_ms")
    d.put("data!A2:A34", sample(9, 1, (14, 20, 4), (11, 42, 7), (8, 85, 14)))
    across(d, "data!C1", "N", "=COUNT(A2:A34)")
    across(d, "data!C2", "LOG_2PI", "=LN(2*PI())")
    across(d, "data!C3", "TOL", 0.001)
    d.put("B2:D4", ["=1/3"] * 3 + [15, 50, 100, 100, 100, 100], start=True)
    for step in range(7):
        w = 2 + 41 * step
        mean, var, a, z = w + 1, w + 2, w + 5, w + 37
        across(d, f"A{w - 1}", f"iter_{step}", "k=0", "k=1", "k=2")
        down(d, f"A{w}", "pi", "mu", "var")
        if step:
            x, g, n = f"$A{a - 41}:$A{z - 41}", f"G{a - 41}:G{z - 41}", f"G{z - 40}"
            d.put(f"B{w}:D{w}", f"={n}/data!$D$1")
            d.put(f"B{mean}:D{mean}", f"=SUMPRODUCT({g},{x})/{n}")
            d.put(f"B{var}:D{var}", f"=SUMPRODUCT({g},POWER({x}-B{mean},2))/{n}")
            across(d, f"F{mean}", "converged", f"=ABS(G{w}-G{w - 41})<data!$D$3")
        across(d, f"A{a - 1}", "x", "logp_0", "logp_1", "logp_2", "m", "lse", "r_0", "r_1", "r_2")
        d.put(f"A{a}:A{z}", "=data!A2")
        half = "" if slip == "filled" else "0.5*"
        scale = f"LN(B${w})-0.5*data!$D$2-{half}LN(B${var})"
        d.put(f"B{a}:D{z}", f"={scale}-POWER($A{a}-B${mean},2)/(2*B${var})")
        d.put(f"E{a}:E{z}", f"=MAX(B{a}:D{a})")
        d.put(f"F{a}:F{z}", f"=E{a}+LN(SUMPRODUCT(EXP(B{a}:D{a}-E{a})))")
        d.put(f"G{a}:I{z}", f"=EXP(B{a}-$F{a})")
        d.put(f"F{z + 1}", "Nk")
        d.put(f"G{z + 1}:I{z + 1}", f"=SUM(G{a}:G{z})")
        across(d, f"F{w}", "loglik", f"=SUM(F{a}:F{z})")
        if slip == "one" and step == 4:
            d.put(f"F{a}", f"=LN(SUMPRODUCT(EXP(B{a}:D{a}-E{a})))")
    d.put("J252", "argmax")
    d.put("J253:J285", "=MATCH(E253,B253:D253,0)-1")
    d.results = d.keys("B248:D250")
    return d


@layout(
    one="on the fourth sheet one average still points to the second sheet's result",
    filled="every slow likelihood uses the name of the quick spread",
)
def journey_times(slip):
    """A mature student's sheet for each pass, with every estimate under a name of its own."""
    d = Draft(24, 2, sheet="Start here")
    d.put("A1", "My journey to college, in minutes: quick days and slow days")
    across(d, "A3", "Day", "Minutes")
    d.put("A4:A27", list(range(1, 25)))
    d.put("B4:B27", sample(10, 0, (15, 31, 3.5), (9, 46, 7)))
    across(d, "D3", "My guesses", "Quick", "Slow")
    rows = ("Share", "Average", "Spread")
    down(d, "D4", *rows)
    d.put("E4:F6", [0.5, 0.5, 30, 50, 5, 5], start=True)
    across(d, "D8", "Days recorded", "=COUNT(Minutes)")
    d.names = {"Minutes": "'Start here'!$B$4:$B$27", "Days_recorded": "'Start here'!$E$8"}
    source = "'Start here'!E4"
    for step in range(1, 6):
        s = f"Pass {step}"
        d.put(f"{s}!A1", f"Pass number {step}")
        across(d, f"{s}!A3", "Brought forward", "Quick", "Slow")
        down(d, f"{s}!A4", *rows)
        d.put(f"{s}!B4:C6", "=" + source)
        across(d, f"{s}!A8", "Minutes", "Likelihood quick", "Likelihood slow", "Both together")
        across(d, f"{s}!E8", "Chance quick", "Chance slow")
        d.put(f"{s}!A9:A32", "='Start here'!B4")
        d.put(f"{s}!D9:D32", "=B9+C9")
        across(d, f"{s}!A35", "Carried forward", "Quick", "Slow")
        down(d, f"{s}!A36", *rows)
        for kind, c, g in (("Quick", "B", "E"), ("Slow", "C", "F")):
            share, average, spread = names = [f"{kind}_{row.lower()}_{step}" for row in rows]
            d.names |= {name: f"'{s}'!${c}${4 + i}" for i, name in enumerate(names)}
            chances = f"{kind}_chances_{step}"
            d.names[chances] = f"'{s}'!${g}$9:${g}$32"
            spread = f"Quick_spread_{step}" if slip == "filled" else spread
            d.put(f"{s}!{c}9:{c}32", f"={share}*{NORM}(A9,{average},{spread},FALSE)")
            d.put(f"{s}!{g}9:{g}32", f"={c}9/D9")
            d.put(f"{s}!{c}36", f"=SUM({chances})/Days_recorded")
            d.put(f"{s}!{c}37", f"=SUMPRODUCT({chances},Minutes)/SUM({chances})")
            d.put(f"{s}!{c}38", f"=SQRT(SUMPRODUCT({chances},(Minutes-{c}37)^2)/SUM({chances}))")
        across(d, f"{s}!A40", "Do the shares add up?", '=IF(ROUND(B36+C36,6)=1,"Yes","No")')
        source = f"'{s}'!B36"
    if slip == "one":
        d.put("Pass 4!C5", "='Pass 2'!C37")
    across(d, "D11", "Answer", "Quick", "Slow")
    down(d, "D12", *rows)
    d.put("E12:F14", "='Pass 5'!B36")
    d.results = d.keys("Pass 5!B36:C38")
    return d
