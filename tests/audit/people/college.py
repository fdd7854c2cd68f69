"""Mixture fits by students and those who teach them."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as column

from tests.audit.draft import Draft
from tests.audit.people import layout


def sample(seed, digits, *groups):
    """Shuffled and rounded draws from groups of (size, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, size) for size, mean, sd in groups])
    return rng.permutation(values).round(digits)


def across(d, address, *contents):
    """Put one content after another, each a column to the right of the last."""
    keys = d.keys(address)
    top, bottom = keys[0][1] + 1, keys[-1][1] + 1
    for offset, content in enumerate(contents):
        c = column(keys[0][2] + offset)
        d.put(f"{keys[0][0]}!{c}{top}:{c}{bottom}", content)


@layout(
    one="one standard deviation is taken about the previous iteration's mean",
    filled="every exponent is typed -(x-mu)^2, which Excel makes positive",
)
def statistics_lecturer(slip):
    """A model answer: four iterations down the page, with the density typed out in full."""
    d = Draft(12, 2, sheet="Solution")
    d.put("A1", "Problem sheet 6, question 3: EM for two normal components (model answer)")
    d.put("A3:A5", ["(a) Initial values", "Component 1", "Component 2"])
    across(d, "B3", "pi", "mu", "sigma")
    d.put("B4:D5", [0.5, 1, 1.5, 0.5, 7, 1.5], start=True)
    old = 4
    for step in range(4):
        top = 7 + 22 * step
        a, z, total, new = top + 2, top + 13, top + 14, top + 17
        d.put(f"A{top}", f"(b) Iteration {step + 1}: E-step")
        across(d, f"A{top + 1}", "i", "y_i", "pi1 f1(y)", "pi2 f2(y)", "gamma_i1", "gamma_i2")
        d.put(f"G{top + 1}", "log f(y)")
        d.put(f"A{a}:A{z}", np.arange(1, 13))
        d.put(f"B{a}:B{z}", "=$B9" if step else sample(14, 2, (7, 2, 1), (5, 4.7, 1.2)))
        for c, r in zip("CD", (old, old + 1), strict=True):
            power = f"-((B{a}-$C${r})^2)" if slip != "filled" else f"-(B{a}-$C${r})^2"
            density = f"1/($D${r}*SQRT(2*PI()))*EXP({power}/(2*$D${r}^2))"
            d.put(f"{c}{a}:{c}{z}", f"=$B${r}*{density}")
        d.put(f"E{a}:F{z}", f"=C{a}/($C{a}+$D{a})")
        d.put(f"G{a}:G{z}", f"=LN(C{a}+D{a})")
        d.put(f"A{total}", "Total")
        d.put(f"E{total}:G{total}", f"=SUM(E{a}:E{z})")
        d.put(f"A{new - 1}:A{new + 1}", ["M-step", "Component 1", "Component 2"])
        across(d, f"B{new - 1}", "pi", "mu", "sigma")
        for c, r in zip("EF", (new, new + 1), strict=True):
            gamma, y, size = f"{c}{a}:{c}{z}", f"B{a}:B{z}", f"{c}{total}"
            centre = old + 1 if (slip, step, c) == ("one", 0, "F") else r
            d.put(f"B{r}", f"={size}/COUNT({y})")
            d.put(f"C{r}", f"=SUMPRODUCT({gamma},{y})/{size}")
            d.put(f"D{r}", f"=SQRT(SUMPRODUCT({gamma},({y}-C{centre})^2)/{size})")
        old = new
    across(d, "A94", "(c) Gain in log-likelihood", "=G87-G21", "[2 marks]")
    d.results = d.keys("B90:D91")
    return d


@layout(
    one="one mean's ranges leave out the last two birds",
    filled="every density is cumulative",
)
def biology_student(slip):
    """Beak depths on the left, and eight iterations side by side with estimates below each."""
    d = Draft(36, 2, sheet="Finches")
    d.put("A1", "Lab 7: are there two beak morphs?")
    across(d, "A4", "Band no.", "Beak depth (mm)")
    d.put("A5:A40", [f"G{412 + 3 * i}" for i in range(36)])
    d.put("B5:B40", sample(2, 1, (22, 8.9, 0.6), (14, 11.3, 0.8)))
    d.put("A43:A46", ["First guess", "Mean", "SD", "Proportion"])
    across(d, "B43", "small", "large")
    d.put("B44:C46", [8, 12, 1, 1, 0.5, 0.5], start=True)
    old, cumulative = "B", "TRUE" if slip == "filled" else "FALSE"
    for step in range(8):
        label, second, p, q = (column(4 + 5 * step + i) for i in range(4))
        d.put(f"{label}3", f"Iteration {step + 1}")
        across(d, f"{label}4", "L small", "L large", "P(small)", "P(large)")
        density = f"_xlfn.NORM.DIST($B5,{old}$44,{old}$45,{cumulative})"
        d.put(f"{label}5:{second}40", f"={density}*{old}$46")
        across(d, f"{p}5:{p}40", f"={label}5/({label}5+{second}5)", f"=1-{p}5")
        d.put(f"{second}44:{second}46", ["Mean", "SD", "Proportion"])
        across(d, f"{p}43", "small", "large")
        share = f"{p}5:{p}40"
        d.put(f"{p}44:{q}44", f"=SUMPRODUCT({share},$B$5:$B$40)/SUM({share})")
        d.put(f"{p}45:{q}45", f"=SQRT(SUMPRODUCT({share},($B$5:$B$40-{p}44)^2)/SUM({share}))")
        d.put(f"{p}46:{q}46", f"=AVERAGE({share})")
        if (slip, step) == ("one", 6):
            d.put(f"{q}44", f"=SUMPRODUCT({q}5:{q}38,$B$5:$B$38)/SUM({q}5:{q}38)")
        old = p
    d.put("C4", "Morph")
    d.put("C5:C40", '=IF(AP5>0.5,"small","large")')
    d.put("A48:A49", ["Small birds", "Large birds"])
    d.put("B48", '=COUNTIF(C5:C40,"small")')
    d.put("B49", '=COUNTIF(C5:C40,"large")')
    d.results = d.keys("AP44:AQ46")
    return d


@layout(
    one="one segment's spread is divided by its neighbour's size",
    filled="the revenue totals' ranges are unanchored, and slide down",
)
def mba_student(slip):
    """One step for three segments, whose output has been pasted over its input twelve times."""
    d = Draft(60, 3, sheet="Segmentation")
    baskets = sample(3, 2, (27, 24, 6), (21, 58, 11), (12, 112, 19))
    share, mean, sd = np.array([0.4, 0.4, 0.2]), np.array([20, 60, 100]), np.full(3, 15)
    for _ in range(12):
        p = share / sd * np.exp(-0.5 * ((baskets[:, None] - mean) / sd) ** 2)
        p /= p.sum(1, keepdims=True)
        share, mean = p.mean(0), baskets @ p / p.sum(0)
        sd = np.sqrt((p * (baskets[:, None] - mean) ** 2).sum(0) / p.sum(0))
    segments = ["Top-up", "Weekly", "Stock-up"]
    d.put("A1", "Grocery case: basket segmentation")
    d.put("A2", "Copy H5:J7, Paste Special > Values into C5, repeat until the change is small")
    for label, first, title in (("B", "C", "INPUTS"), ("G", "H", "UPDATED")):
        d.put(f"{label}4:{label}7", [title, "Share of trips", "Avg basket ($)", "Std dev ($)"])
        across(d, f"{first}4", *segments)
    d.put("C5:E7", np.concatenate([share, mean, sd]), start=True)
    across(d, "A11", "Receipt", "Basket ($)", *segments, "Total", "Check")
    across(d, "H11", *(f"% {name}" for name in segments), "Segment")
    across(d, "A12:A71", np.arange(70101, 70161), baskets)
    d.put("C12:E71", "=C$5*_xlfn.NORM.DIST($B12,C$6,C$7,FALSE)")
    across(d, "F12:F71", "=SUM(C12:E12)", "=SUM(H12:J12)")
    d.put("H12:J71", "=C12/$F12")
    d.put("K12:K71", "=INDEX($C$4:$E$4,MATCH(MAX(H12:J12),H12:J12,0))")
    d.put("G8", "Trips")
    d.put("H8:J8", "=SUM(H12:H71)")
    d.put("H5:J5", "=H8/SUM($H$8:$J$8)")
    d.put("H6:J6", "=SUMPRODUCT($B$12:$B$71,H12:H71)/H8")
    d.put("H7:J7", "=SQRT(SUMPRODUCT(($B$12:$B$71-H6)^2,H12:H71)/H8)")
    if slip == "one":
        d.put("J7", "=SQRT(SUMPRODUCT(($B$12:$B$71-J6)^2,J12:J71)/I8)")
    across(d, "L4", "Times pasted", 12)
    across(d, "L5", "Change", "=SUMXMY2(C5:E7,H5:J7)")
    across(d, "M11", "Segment", "Receipts", "Revenue", "% of revenue")
    across(
        d,
        "M12:M14",
        segments,
        "=COUNTIF($K$12:$K$71,M12)",
        "=SUMIF(K12:K71,M12,B12:B71)" if slip == "filled" else "=SUMIF(K$12:K$71,M12,B$12:B$71)",
        "=O12/SUM($B$12:$B$71)",
    )
    d.results = d.keys("H5:J7")
    return d


@layout(
    one="the sum of squares starts three bins late",
    filled="the second peak uses the first one's width in every exponent",
)
def physics_student(slip):
    """Two Gaussian peaks, with heights, centres and widths, fitted to binned counts by Solver."""
    d = Draft(80, 2, sheet="Spectrum")
    energies = sample(4, 1, (48, 1173, 28), (32, 1332, 33))
    counts, edges = np.histogram(energies, np.arange(1080, 1441, 20))
    d.put("A1", "Co-60 photopeaks: double Gaussian fit")
    across(d, "A3", "Bin from (keV)", "E (keV)", "Counts", "Peak 1", "Peak 2", "Fit", "Resid^2")
    width = "$K$6" if slip == "filled" else "$L$6"
    across(
        d,
        "A4:A21",
        edges[:-1],
        "=A4+$K$9/2",
        counts,
        "=$K$4*EXP(-0.5*((B4-$K$5)/$K$6)^2)",
        f"=$L$4*EXP(-0.5*((B4-$L$5)/{width})^2)",
        "=D4+E4",
        "=(C4-F4)^2",
    )
    across(d, "J3", "Solver changes", "Peak 1", "Peak 2")
    d.put("J4:J6", ["Height A", "Centre (keV)", "sigma (keV)"])
    d.put("K4:L6", [13.62175, 7.022623, 1166.657114, 1331.931805, 28.063089, 37.358043], start=True)
    across(d, "J8", "SSR (minimise)", "=SUM(G7:G21)" if slip == "one" else "=SUM(G4:G21)")
    across(d, "J9", "Bin width", 20)
    across(d, "J10", "Total counts", "=SUM(C4:C21)")
    d.put("J12:J14", ["FWHM (keV)", "Resolution (%)", "Counts in peak"])
    d.put("K12:L12", "=2*SQRT(2*LN(2))*K6")
    d.put("K13:L13", "=100*K12/K5")
    d.put("K14:L14", "=K4*K6*SQRT(2*PI())/$K$9")
    across(d, "J15", "R^2", "=1-K8/DEVSQ(C4:C21)")
    d.results = d.keys("K8")
    return d


@layout(
    one="the BIC counts nine free parameters, not eight",
    filled="every log-sum-exp forgets to add the maximum back",
)
def computer_science_student(slip):
    """Log densities and the log-sum-exp trick, on a sheet for each of six iterations."""
    d = Draft(45, 3, sheet="init")
    d.put("data!A1", "latency_ms")
    d.put("data!A2:A46", sample(5, 1, (20, 12, 2.5), (15, 24, 4), (10, 45, 7)))
    d.names = {"N": "init!$B$6", "LOG_2PI": "init!$B$7"}
    d.put("A1:A4", ["k", "log_pi", "mu", "log_var"])
    across(d, "B1", 0, 1, 2)
    d.put("B2:D2", "=-LN(3)", start=True)
    d.put("B3:D4", [10, 28, 50, 3, 3, 4], start=True)
    across(d, "A6", "N", "=COUNT(data!A2:A46)")
    across(d, "A7", "LOG_2PI", "=LN(2*PI())")
    old, c = "init!", "B"
    for step in range(7):
        s = f"iter_{step}!" if step < 6 else "eval!"
        across(d, s + "A1", "x", "lp_0", "lp_1", "lp_2", "max", "logsumexp", "r_0", "r_1", "r_2")
        d.put(s + "A2:A46", "=data!A2")
        log_pi, mu, log_var = (f"{old}{c}${r}" for r in (2, 3, 4))
        d.put(s + "B2:D46", f"={log_pi}-0.5*(LOG_2PI+{log_var}+($A2-{mu})^2/EXP({log_var}))")
        d.put(s + "E2:E46", "=MAX(B2:D2)")
        peak = "" if slip == "filled" else "E2+"
        d.put(s + "F2:F46", f"={peak}LN(EXP(B2-E2)+EXP(C2-E2)+EXP(D2-E2))")
        d.put(s + "G2:I46", "=EXP(B2-$F2)")
        across(d, s + "L7", "loglik", "=SUM(F2:F46)")
        if step < 6:
            d.put(s + "L1:L5", ["k", "log_pi", "mu", "log_var", "N_k"])
            across(d, s + "M1", 0, 1, 2)
            d.put(s + "M2:O2", "=LN(M5)-LN(N)")
            d.put(s + "M3:O3", "=SUMPRODUCT(G2:G46,$A2:$A46)/M5")
            d.put(s + "M4:O4", "=LN(SUMPRODUCT(G2:G46,($A2:$A46-M3)^2))-LN(M5)")
            d.put(s + "M5:O5", "=SUM(G2:G46)")
            old, c = s, "M"
    d.put("eval!J1", "argmax")
    d.put("eval!J2:J46", "=MATCH(E2,B2:D2,0)-1")
    across(d, "eval!L8", "bic", "=3*3*LN(N)-2*M7" if slip == "one" else "=(3*3-1)*LN(N)-2*M7")
    d.results = d.keys("iter_5!M2:O4")
    return d


@layout(
    one="the new patient's raised likelihood uses the usual group's SD",
    filled="every SD lacks its square root",
)
def nursing_tutor(slip):
    """Patients are split at a typed reading, then shared between the groups in five rounds."""
    d = Draft(28, 2, sheet="Readings")
    d.put("A1", "Systolic blood pressure: usual or raised?")
    across(d, "A2", "First split at (mmHg)", 135)
    d.starts.update(d.keys("B2"))
    across(d, "A5", "Patient", "Systolic")
    across(d, "A6:A33", np.arange(1, 29), sample(6, 0, (17, 119, 8), (11, 151, 12)))
    d.put("C6:C33", "=IF(B6<$B$2,1,0)")
    d.put("A35:A38", ["Number of patients", "Average", "SD", "Fraction of patients"])
    root = "" if slip == "filled" else "SQRT"
    for step in range(6):
        p, q = column(2 + 2 * step), column(3 + 2 * step)
        d.put(f"{p}4", f"Round {step}" if step else "Simple split")
        across(d, f"{p}5", "Usual", "Raised")
        if step:
            usual, raised = (
                f"{c}$38*NORMDIST($B6,{c}$36,{c}$37,FALSE)"
                for c in (column(2 * step), column(2 * step + 1))
            )
            d.put(f"{p}6:{p}33", f"={usual}/({usual}+{raised})")
        d.put(f"{q}6:{q}33", f"=1-{p}6")
        d.put(f"{p}35:{q}35", f"=SUM({p}6:{p}33)")
        d.put(f"{p}36:{q}36", f"=SUMPRODUCT({p}6:{p}33,$B6:$B33)/{p}35")
        d.put(f"{p}37:{q}37", f"={root}(SUMPRODUCT({p}6:{p}33,($B6:$B33-{p}36)^2)/{p}35)")
        d.put(f"{p}38:{q}38", f"={p}35/COUNT($B6:$B33)")
    across(d, "A41", "Try a new patient", 138)
    across(d, "A42", "Likelihood if usual", "=M38*NORMDIST(B41,M36,M37,FALSE)")
    sd = "M37" if slip == "one" else "N37"
    across(d, "A43", "Likelihood if raised", f"=N38*NORMDIST(B41,N36,{sd},FALSE)")
    across(d, "A44", "Chance of raised group", "=B43/(B42+B43)")
    across(d, "A45", "Action", '=IF(B44>0.5,"Recheck in a week","Routine")')
    d.results = d.keys("M36:N38")
    return d


@layout(
    one="one variance is divided by all the workers, not by the group's",
    filled="every density is given the variance as its standard deviation",
)
def economics_student(slip):
    """German labels and variances: an iteration is a column, in stacked parts of one sheet."""
    d = Draft(24, 2, sheet="Schätzung")
    across(d, "Daten!A1", "Nr.", "Stundenlohn (€)")
    across(d, "Daten!A2:A25", np.arange(1, 25), sample(7, 2, (14, 15, 2), (10, 26, 4.5)))
    d.put("A1", "Übungsblatt 5: Mischverteilung der Stundenlöhne (EM-Algorithmus)")
    d.put("A3:A6", ["Iteration", "Anteil π1", "Anteil π2", "Erwartungswert μ1"])
    d.put("A7:A10", ["Erwartungswert μ2", "Varianz σ1²", "Varianz σ2²", "Log-Likelihood"])
    d.put("B3:L3", np.arange(11))
    d.put("B4:B9", [0.5, 0.5, 13, 24, 16, 16], start=True)
    d.put("A12", "Gewichtete Dichte, Gruppe 1 (Niedriglohn)")
    d.put("A38", "Gewichtete Dichte, Gruppe 2 (Hochlohn)")
    d.put("A64", "A-posteriori-Wahrscheinlichkeit für Gruppe 1")
    for top in (13, 39, 65):
        d.put(f"A{top}:A{top + 23}", "=Daten!B2")
    for group, top in enumerate((13, 39)):
        sd = f"B${8 + group}" if slip == "filled" else f"SQRT(B${8 + group})"
        density = f"_xlfn.NORM.DIST($A{top},B${6 + group},{sd},FALSE)"
        d.put(f"B{top}:L{top + 23}", f"=B${4 + group}*{density}")
    d.put("B65:L88", "=B13/(B13+B39)")
    d.put("A89:A90", ["Summe Gruppe 1", "Summe Gruppe 2"])
    d.put("B89:L89", "=SUM(B65:B88)")
    d.put("B90:L90", "=COUNT($A65:$A88)-B89")
    d.put("C4:L4", "=B89/COUNT($A65:$A88)")
    d.put("C5:L5", "=1-C4")
    d.put("C6:L6", "=SUMPRODUCT(B65:B88,$A65:$A88)/B89")
    d.put("C7:L7", "=SUMPRODUCT(1-B65:B88,$A65:$A88)/B90")
    d.put("C8:L8", "=SUMPRODUCT(B65:B88,($A65:$A88-C6)^2)/B89")
    d.put("C9:L9", "=SUMPRODUCT(1-B65:B88,($A65:$A88-C7)^2)/B90")
    if slip == "one":
        d.put("J9", "=SUMPRODUCT(1-I65:I88,($A65:$A88-J7)^2)/COUNT($A65:$A88)")
    d.put("B10:L10", "=SUMPRODUCT(LN(B13:B36+B39:B62))")
    across(d, "N3", "Ergebnis", "Niedriglohn", "Hochlohn")
    across(d, "N4", "Anteil in %", "=ROUND(100*L4,1)", "=ROUND(100*L5,1)")
    across(d, "N5", "Mittlerer Lohn", "=L6", "=L7")
    across(d, "N6", "Standardabweichung", "=SQRT(L8)", "=SQRT(L9)")
    across(d, "N8", "Konvergiert?", '=IF(ABS(L10-K10)<0.001,"ja","nein")')
    d.results = d.keys("L4:L9")
    return d


@layout(
    one="one covariance on a copied sheet still links to the sheet before last",
    filled="every Mahalanobis distance lacks the 2 in its cross term",
)
def teaching_assistant(slip):
    """Two measurements a point and full covariances, on a sheet for each of five iterations."""
    d = Draft(30, 2, sheet="Setup")
    rng = np.random.default_rng(8)
    first = rng.multivariate_normal([2, 3], [[0.8, 0.45], [0.45, 0.7]], 17)
    second = rng.multivariate_normal([5, 4.5], [[1, -0.4], [-0.4, 0.8]], 13)
    points = rng.permutation(np.vstack([first, second])).round(2)
    labels = ["pi", "mu_x1", "mu_x2", "Sigma_11", "Sigma_22", "Sigma_12"]
    d.put("A1", "Recitation 9: EM for a 2-D Gaussian mixture")
    across(d, "A3", "x1", "x2")
    d.put("A4:B33", points.ravel())
    d.put("E4:E9", labels)
    across(d, "F3", "k=1", "k=2")
    d.put("F4:G9", [0.5, 0.5, 1, 6, 2, 5, 1, 1, 1, 1, 0, 0], start=True)
    old, two = "Setup!F4", "" if slip == "filled" else "2*"
    for step in range(1, 6):
        s = f"Step_{step}!"
        for label, title in (("B", "Current"), ("F", "After M-step")):
            d.put(f"{s}{label}1:{label}7", [title, *labels])
        across(d, s + "C1", "k=1", "k=2")
        across(d, s + "G1", "k=1", "k=2")
        d.put(s + "C2:D7", "=" + old)
        d.put(s + "B8", "det")
        d.put(s + "C8:D8", "=C5*C6-C7^2")
        across(d, s + "A11", "x1", "x2", "d^2 k=1", "d^2 k=2", "pi*N k=1", "pi*N k=2", "r1", "r2")
        d.put(s + "A12:B41", "=Setup!A4")
        u, v = "($A12-C$3)", "($B12-C$4)"
        d.put(s + "C12:D41", f"=(C$6*{u}^2-{two}C$7*{u}*{v}+C$5*{v}^2)/C$8")
        d.put(s + "E12:F41", "=C$2*EXP(-C12/2)/(2*PI()*SQRT(C$8))")
        d.put(s + "G12:H41", "=E12/SUM($E12:$F12)")
        d.put(s + "F8", "N_k")
        d.put(s + "G8:H8", "=SUM(G12:G41)")
        d.put(s + "G2:H2", "=G8/ROWS(G12:G41)")
        for r, x in ((3, "$A12:$A41"), (4, "$B12:$B41")):
            d.put(f"{s}G{r}:H{r}", f"=SUMPRODUCT(G12:G41,{x})/G8")
            d.put(f"{s}G{r + 2}:H{r + 2}", f"=SUMPRODUCT(G12:G41,({x}-G{r})^2)/G8")
        d.put(s + "G7:H7", "=SUMPRODUCT(G12:G41,$A12:$A41-G3,$B12:$B41-G4)/G8")
        across(d, s + "J1", "log-likelihood", "=SUMPRODUCT(LN(E12:E41+F12:F41))")
        old = s + "G2"
    if slip == "one":
        d.put("Step_3!D7", "=Step_1!H7")
    d.put("Step_5!I11", "cluster")
    d.put("Step_5!I12:I41", "=IF(G12>=H12,1,2)")
    d.results = d.keys("Step_5!G2:H7")
    return d


@layout(
    one="one book's probability is overtyped with a rounded number",
    filled="every long-loan squared gap is weighted by the short-loan probability",
)
def librarian(slip):
    """A column for every operation and totals underneath, with the sheet copied for each pass."""
    d = Draft(20, 2, sheet="Pass 1")
    days = sample(9, 0, (11, 10, 3), (9, 22, 4.5))
    headings = ["Gap", "z-score", "Bell curve", "Times share"]
    later = ["Probability", "Prob x days", "New gap", "Gap squared", "Prob x gap squared"]
    for step in range(1, 5):
        s, old = f"Pass {step}!", f"='Pass {step - 1}'!"
        d.put(s + "A1", "How long do people keep books? (following the blog's steps)")
        d.put(s + "A3:A6", ["Guesses", "Average days", "Spread", "Share"])
        d.put(s + "A32:A36", ["New guesses", "Average days", "Variance", "Spread", "Share"])
        for row in (3, 32):
            across(d, f"{s}B{row}", "Short loans", "Long loans")
        if step == 1:
            d.put("B4:C6", [7, 21, 5, 5, 0.5, 0.5], start=True)
        else:
            d.put(s + "B4:C4", old + "B33")
            d.put(s + "B5:C6", old + "B35")
        across(d, s + "A8", "Loan", "Days out")
        across(d, s + "A9:A28", np.arange(1, 21), days)
        d.put(s + "K8", "Both together")
        d.put(s + "K9:K28", "=F9+J9")
        across(d, s + "A29", "Totals", "=SUM(B9:B28)")
        across(d, s + "A30", "How many", "=COUNT(B9:B28)")
        for kind, c, first, second in (
            ("short", "B", "CDEF", "LMNOP"),
            ("long", "C", "GHIJ", "QRSTU"),
        ):
            gap, z, bell, weighted = first
            p, product, new_gap, square, last = second
            across(d, f"{s}{gap}8", *(f"{heading} ({kind})" for heading in headings))
            across(d, f"{s}{p}8", *(f"{heading} ({kind})" for heading in later))
            across(
                d,
                f"{s}{gap}9:{gap}28",
                f"=B9-${c}$4",
                f"={gap}9/${c}$5",
                f"=_xlfn.NORM.S.DIST({z}9,FALSE)/${c}$5",
                f"={bell}9*${c}$6",
            )
            across(
                d,
                f"{s}{p}9:{p}28",
                f"={weighted}9/K9",
                f"={p}9*B9",
                f"=B9-${c}$33",
                f"={new_gap}9*{new_gap}9",
                f"={'L' if slip == 'filled' else p}9*{square}9",
            )
            for summed in (p, product, last):
                d.put(f"{s}{summed}29", f"=SUM({summed}9:{summed}28)")
            d.put(f"{s}{c}33", f"={product}29/{p}29")
            d.put(f"{s}{c}34", f"={last}29/{p}29")
            d.put(f"{s}{c}35", f"=SQRT({c}34)")
            d.put(f"{s}{c}36", f"={p}29/B30")
    if slip == "one":
        d.put("Pass 3!L14", 0.9)
    d.put("Pass 4!V8", "Kind of loan")
    d.put("Pass 4!V9:V28", '=IF(L9>Q9,"Short","Long")')
    d.results = d.keys("Pass 4!B33:C33") + d.keys("Pass 4!B35:C36")
    return d


@layout(
    one="one row of the history divides its weight by one claim too few",
    filled="every log-likelihood is in base 10",
)
def actuarial_trainee(slip):
    """A lognormal mixture: a history table with a row an iteration, and workings beside claims."""
    d = Draft(50, 2, sheet="History")
    d.put("Claims!A1", "Motor own damage claims, and posterior probability of attritional")
    across(d, "Claims!A4", "Claim ref", "Paid (£)", "ln(Paid)")
    paid = np.exp(sample(10, 6, (35, 7.1, 0.7), (15, 8.8, 1))).round(2)
    across(d, "Claims!A5:A54", [f"MC-{2301 + i}" for i in range(50)], paid, "=LN(B5)")
    d.names = {"LogClaim": "Claims!$C$5:$C$54", "NumClaims": "History!$B$2"}
    d.put("A1", "Two-component lognormal severity model: iteration history")
    across(d, "A2", "Number of claims", "=COUNT(LogClaim)")
    across(d, "A4", "Iteration", "p", "mu 1", "sigma 1", "mu 2", "sigma 2", "Log-lik", "Change")
    d.put("A5:A20", np.arange(16))
    d.put("B5:F5", [0.6, 6.5, 1, 9.5, 1], start=True)
    for step in range(1, 16):
        c, r = column(3 + step), 5 + step
        p, m1, s1, m2, s2 = (f"History!${letter}${r - 1}" for letter in "BCDEF")
        small = f"{p}*_xlfn.NORM.DIST($C5,{m1},{s1},FALSE)"
        large = f"(1-{p})*_xlfn.NORM.DIST($C5,{m2},{s2},FALSE)"
        d.put(f"Claims!{c}4", f"Iter {step}")
        d.put(f"Claims!{c}5:{c}54", f"={small}/({small}+{large})")
        z = f"Claims!{c}5:{c}54"
        across(
            d,
            f"B{r}",
            f"=SUM({z})/NumClaims",
            f"=SUMPRODUCT({z},LogClaim)/SUM({z})",
            f"=SQRT(SUMPRODUCT({z},LogClaim^2)/SUM({z})-C{r}^2)",
            f"=SUMPRODUCT(1-{z},LogClaim)/(NumClaims-SUM({z}))",
            f"=SQRT(SUMPRODUCT(1-{z},LogClaim^2)/(NumClaims-SUM({z}))-E{r}^2)",
        )
    if slip == "one":
        d.put("B19", "=SUM(Claims!R5:R54)/49")
    mixed = "B5*_xlfn.NORM.DIST(LogClaim,C5,D5,FALSE)+(1-B5)*_xlfn.NORM.DIST(LogClaim,E5,F5,FALSE)"
    d.put("G5:G20", f"=SUMPRODUCT({'LOG' if slip == 'filled' else 'LN'}({mixed}))")
    d.put("H6:H20", "=G6-G5")
    across(d, "A23", "Mean attritional claim", "=EXP(C20+D20^2/2)")
    across(d, "A24", "Mean large claim", "=EXP(E20+F20^2/2)")
    across(d, "A25", "Expected severity", "=B20*B23+(1-B20)*B24")
    across(d, "A26", "Observed average", "=AVERAGE(Claims!B5:B54)")
    across(d, "A27", "AIC (log scale)", "=2*5-2*G20")
    d.results = d.keys("B20:F20")
    return d
