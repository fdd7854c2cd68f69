"""Layouts from a borough's offices, its schools and its contractors."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letter

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable


def sample(seed, digits, *groups):
    """Shuffled values from groups of (count, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, count) for count, mean, sd in groups])
    return rng.permutation(values).round(digits)


def line(d, address, *contents, down=False):
    """Type one thing per cell, rightwards or downwards from an address. None skips a cell."""
    sheet, row, column = d.keys(address)[0]
    for i, content in enumerate(contents):
        if content is not None:
            r, c = (row + i, column) if down else (row, column + i)
            d.put(f"{sheet}!{letter(c)}{r + 1}", content)


@layout(
    one="one round's high-cost spread is taken about the previous round's mean",
    filled="every round's standard density still reads the starting spread",
)
def housing_analyst(slip):
    """Log bills in a table, a row of parameters per round, and a column of workings per round."""
    d = Draft(60, 2, sheet="Model")
    line(d, "Stock!A1", "Annual heating bills, council-owned homes")
    columns = ("Property", "Bill", "LogBill")
    line(d, "Stock!A3", *columns)
    d.put("Stock!A4:A63", [f"HRA-{2040 + 7 * i}" for i in range(60)])
    d.put("Stock!B4:B63", np.exp(sample(1, 6, (40, 6.6, 0.2), (20, 7.25, 0.22))).round(2))
    d.put("Stock!C4:C63", "=LN(Homes[[#This Row],[Bill]])")
    d.tables["Stock"] = [SheetTable("Homes", Area.parse("A4:C63"), columns)]
    x = "Homes[LogBill]"
    line(d, "A1", "Standard and high-cost homes (log scale)")
    line(d, "A3", "Round", "High share", "Std mean", "High mean", "Std SD", "High SD", "Move")
    d.put("A4:A19", list(range(16)))
    line(d, "B4", 0.5, f"=QUARTILE({x},1)", f"=QUARTILE({x},3)", f"=STDEV({x})", "=E4")
    d.starts.update(d.keys("B4:F4"))
    line(d, "Workings!A1", "Probability that the home is high-cost")
    line(d, "Workings!A3", "Property", "Log bill", *(f"Round {i}" for i in range(1, 16)))
    d.put("Workings!A4:A63", "=Stock!A4")
    d.put("Workings!B4:B63", "=Stock!C4")
    for step in range(15):
        c, p, r = letter(2 + step), 4 + step, 5 + step
        high = f"Model!$B${p}*_xlfn.NORM.DIST($B4,Model!$D${p},Model!$F${p},FALSE)"
        spread = "$E$4" if slip == "filled" else f"$E${p}"
        low = f"(1-Model!$B${p})*_xlfn.NORM.DIST($B4,Model!$C${p},Model!{spread},FALSE)"
        d.put(f"Workings!{c}4:{c}63", f"={high}/({high}+{low})")
        w = f"Workings!{c}$4:{c}$63"
        centre = p if slip == "one" and step == 3 else r
        d.put(f"B{r}", f"=AVERAGE({w})")
        d.put(f"C{r}", f"=SUMPRODUCT(1-{w},{x})/SUMPRODUCT(1-{w})")
        d.put(f"D{r}", f"=SUMPRODUCT({w},{x})/SUM({w})")
        d.put(f"E{r}", f"=SQRT(SUMPRODUCT(1-{w},({x}-C{r})^2)/SUMPRODUCT(1-{w}))")
        d.put(f"F{r}", f"=SQRT(SUMPRODUCT({w},({x}-D{centre})^2)/SUM({w}))")
    d.put("G5:G19", "=MAX(ABS(C5-C4),ABS(D5-D4))")
    line(d, "I3", "For the committee", "Standard", "High-cost")
    line(d, "I4", "Typical bill (£)", "=EXP(C19)", "=EXP(D19)")
    line(d, "I5", "Per week (£)", "=J4/52", "=K4/52")
    line(d, "I6", "Homes, whole stock", "=ROUND((1-B19)*J8,-1)", "=ROUND(B19*J8,-1)")
    line(d, "I8", "Stock size", 5400)
    d.results = d.keys("B19:F19")
    return d


@layout(
    one="one variance subtracts the mean without squaring it",
    filled="the density formula lacks the 2 under the squared distance",
)
def head_of_maths(slip):
    """Twelve marks and a printed page per step, with textbook columns for px and px squared."""
    d = Draft(12, 2, sheet="Worked example")
    line(d, "A1", "Further Maths enrichment: two classes, one pile of papers")
    line(d, "A3", "First guess", "Proportion", "Mean", "Variance")
    line(d, "A4", "Class A", "Class B", down=True)
    d.put("B4:D5", [0.5, 40, 100, 0.5, 65, 100], start=True)
    two = "" if slip == "filled" else "2*"
    p = 4
    for step in range(4):
        t = 7 + 22 * step
        a, z, s, m = t + 2, t + 13, t + 14, t + 17
        line(d, f"A{t}", f"Step {step + 1}(a): use Bayes' theorem on each mark")
        line(d, f"A{t + 1}", "x", "f(x|A)", "f(x|B)", "f(x)", "p = P(A|x)", "q = 1 - p")
        line(d, f"G{t + 1}", "px", "qx", "px²", "qx²")
        marks = np.sort(sample(2, 0, (7, 43, 8), (5, 68, 7)))
        d.put(f"A{a}:A{z}", f"=A{a - 22}" if step else marks)
        for c, r in (("B", p), ("C", p + 1)):
            power = f"EXP(-((A{a}-$C${r})^2)/({two}$D${r}))"
            d.put(f"{c}{a}:{c}{z}", f"=1/SQRT(2*PI()*$D${r})*{power}")
        d.put(f"D{a}:D{z}", f"=$B${p}*B{a}+$B${p + 1}*C{a}")
        d.put(f"E{a}:E{z}", f"=$B${p}*B{a}/D{a}")
        d.put(f"F{a}:F{z}", f"=1-E{a}")
        d.put(f"G{a}:H{z}", f"=E{a}*$A{a}")
        d.put(f"I{a}:J{z}", f"=E{a}*$A{a}^2")
        d.put(f"A{s}", "Σ")
        d.put(f"E{s}:J{s}", f"=SUM(E{a}:E{z})")
        line(d, f"A{m - 1}", f"Step {step + 1}(b)", "Proportion", "Mean", "Variance", "s.d.")
        for r, name, (f, fx, fxx) in ((m, "Class A", "EGI"), (m + 1, "Class B", "FHJ")):
            square = "" if slip == "one" and step == 2 and r == m else "^2"
            variance = f"={fxx}{s}/{f}{s}-C{r}{square}"
            line(d, f"A{r}", name, f"={f}{s}/12", f"={fx}{s}/{f}{s}", variance, f"=SQRT(D{r})")
        d.put(f"G{m}", "Mean of the squares minus the square of the mean")
        p = m
    line(d, "A94", "Exercise: carry out step 5. Do the means change to 1 d.p.?")
    line(d, "A95", "Check: overall mean", "=AVERAGE(A9:A20)", "=B90*C90+B91*C91")
    d.results = d.keys("B90:D91")
    return d


@layout(
    one="one pass's faster mean uses the lower class limits, not the midpoints",
    filled="the shares are divided by the number of classes, not of vehicles",
)
def traffic_officer(slip):
    """Speed classes run across, as the counter prints them. Each pass shares out the vehicles."""
    d = Draft(80, 2, sheet="Site 14")
    line(d, "A1", "Radar survey, northbound, 22:00 to 23:00")
    line(d, "E1", "Limit (km/h)", 50)
    line(d, "A3", "From (km/h)", "To", "Midpoint", "Vehicles", down=True)
    d.put("B3:M3", list(range(25, 85, 5)))
    d.put("B4:M4", "=B3+5")
    d.put("B5:M5", "=(B3+B4)/2")
    d.put("B6:M6", [1, 4, 12, 19, 14, 6, 5, 7, 6, 3, 2, 1])
    line(d, "N5", "Total", "=SUM(B6:M6)", down=True)
    line(d, "O5", "Group", "Share", "Mean", "SD")
    line(d, "O6", "Steady", "Faster", down=True)
    d.put("P6:R7", [0.6, 40, 8, 0.4, 65, 8], start=True)
    total = "COUNT($B$6:$M$6)" if slip == "filled" else "$N$6"
    for step in range(10):
        t = 9 + 6 * step
        p, r = t - 3, t + 3
        line(d, f"A{t}", f"Pass {step + 1}", "Steady curve", "Faster curve", down=True)
        line(d, f"A{r}", "Steady vehicles", "Faster vehicles", down=True)
        d.put(f"B{t + 1}:M{t + 2}", f"=$P{p}*NORMDIST(B$5,$Q{p},$R{p},0)")
        d.put(f"B{r}:M{r + 1}", f"=B$6*B{t + 1}/(B${t + 1}+B${t + 2})")
        d.put(f"N{r}:N{r + 1}", f"=SUM(B{r}:M{r})")
        line(d, f"O{r}", "Steady", "Faster", down=True)
        d.put(f"P{r}:P{r + 1}", f"=N{r}/{total}")
        d.put(f"Q{r}:Q{r + 1}", f"=SUMPRODUCT(B{r}:M{r},$B$5:$M$5)/N{r}")
        d.put(f"R{r}:R{r + 1}", f"=SQRT(SUMPRODUCT(B{r}:M{r},($B$5:$M$5-Q{r})^2)/N{r})")
    if slip == "one":
        d.put("Q55", "=SUMPRODUCT(B55:M55,$B$3:$M$3)/N55")
    line(d, "A70", "Result", "Mean speed", "85th percentile", "Over the limit")
    d.put("A71:A72", "=O66")
    d.put("B71:B72", "=Q66")
    d.put("C71:C72", "=NORMINV(0.85,Q66,R66)")
    d.put("D71:D72", "=1-NORMDIST($F$1,Q66,R66,1)")
    line(d, "A73", "All traffic", "=SUMPRODUCT(B5:M5,B6:M6)/N6", None, "=P66*D71+P67*D72")
    d.results = d.keys("P66:R67")
    return d


@layout(
    one="one round's gym share is the swim share again",
    filled="the label's MAX leaves out the third kind of visit",
)
def leisure_centre_manager(slip):
    """Minutes from turnstile times, eight rounds side by side, and a label for every visit."""
    d = Draft(54, 3, sheet="Visits")
    kinds = ["Swim", "Gym", "Half day"]
    minutes = sample(4, 0, (20, 42, 8), (22, 82, 13), (12, 155, 24))
    entered = np.sort(np.random.default_rng(4).integers(420, 1080, 54))
    line(d, "A1", "Saturday turnstile log")
    line(d, "A3", "Card", "In", "Out", "Minutes", None, *kinds, "Type of visit", "How sure")
    d.put("A4:A57", [f"M{3100 + 13 * i}" for i in range(54)])
    d.put("B4:B57", entered / 1440)
    d.put("C4:C57", (entered + minutes) / 1440)
    d.put("D4:D57", "=(C4-B4)*24*60")
    line(d, "Rounds!A3", "Share", "Average", "Spread", None, "Minutes", down=True)
    d.put("Rounds!A8:A61", "=Visits!D4")
    d.put("Rounds!B3:D5", [0.4, 0.4, 0.2, 30, 90, 180, 20, 20, 30], start=True)
    x = "$A$8:$A$61"
    for step in range(9):
        a, b, c, total, e, _, g = (letter(1 + 8 * step + i) for i in range(7))
        line(d, f"Rounds!{a}1", f"Round {step + 1}" if step < 8 else "Final")
        line(d, f"Rounds!{a}2", *kinds)
        if step:
            old = letter(8 * step - 3)
            w = f"{old}8:{old}61"
            d.put(f"Rounds!{a}3:{c}3", f"=SUM({w})/COUNT({x})")
            d.put(f"Rounds!{a}4:{c}4", f"=SUMPRODUCT({w},{x})/SUM({w})")
            d.put(f"Rounds!{a}5:{c}5", f"=SQRT(SUMPRODUCT({w},({x}-{a}4)^2)/SUM({w}))")
        if slip == "one" and step == 6:
            d.put(f"Rounds!{b}3", f"={a}3")
        line(d, f"Rounds!{a}7", *kinds, "All", *(f"% {kind}" for kind in kinds))
        d.put(f"Rounds!{a}8:{c}61", f"={a}$3*_xlfn.NORM.DIST($A8,{a}$4,{a}$5,FALSE)")
        d.put(f"Rounds!{total}8:{total}61", f"=SUM({a}8:{c}8)")
        d.put(f"Rounds!{e}8:{g}61", f"={a}8/${total}8")
    d.put("F4:H57", f"=Rounds!{e}8")
    last = "G4" if slip == "filled" else "H4"
    d.put("I4:I57", f"=INDEX($F$3:$H$3,MATCH(MAX(F4:{last}),F4:H4,0))")
    d.put("J4:J57", '=IF(MAX(F4:H4)>=0.8,"Sure","Borderline")')
    line(d, "L3", "Type", "Visits", "Locker hours")
    d.put("L4:L6", kinds)
    d.put("M4:M6", "=COUNTIF($I$4:$I$57,L4)")
    d.put("N4:N6", "=SUMIF($I$4:$I$57,L4,$D$4:$D$57)/60")
    line(d, "L7", "Total", "=SUM(M4:M6)", "=SUM(N4:N6)")
    d.results = d.keys(f"Rounds!{a}3:{c}5")
    return d


@layout(
    one="the threshold's constant term has the ratio of spreads upside down",
    filled="the night density is given the variance where it needs the standard deviation",
)
def environmental_health_officer(slip):
    """A copied tab per iteration, and a report that solves a quadratic for the threshold."""
    d = Draft(48, 2, sheet="Report")
    line(d, "A1", "Noise complaint 0417: night plant and daytime yard activity")
    line(d, "Readings!A1", "Sample", "LAeq,15min (dB)", None, "Initial", "Night", "Day")
    d.put("Readings!A2:A49", list(range(1, 49)))
    d.put("Readings!B2:B49", sample(5, 1, (18, 44, 2.8), (30, 56, 4.8)))
    line(d, "Readings!D2", "Fraction", "Level", "Variance", down=True)
    d.put("Readings!E2:F4", [0.5, 0.5, 42, 60, 16, 25], start=True)
    source = "Readings!E2"
    for step in range(1, 8):
        s = f"Iter{step}!"
        line(d, s + "A1", "Brought forward", "Night", "Day", None, "Updated", "Night", "Day")
        for c in "AE":
            line(d, f"{s}{c}2", "Fraction", "Level", "Variance", down=True)
        d.put(s + "B2:C4", "=" + source)
        line(d, s + "A6", "dB", "L night", "L day", "P night", "P day", "Dev night", "Dev day")
        d.put(s + "A7:A54", "=Readings!B2")
        d.put(s + "B7:C54", "=B$2*_xlfn.NORM.DIST($A7,B$3,SQRT(B$4),FALSE)")
        if slip == "filled":
            d.put(s + "B7:B54", "=B$2*_xlfn.NORM.DIST($A7,B$3,B$4,FALSE)")
        d.put(s + "D7:E54", "=B7/SUM($B7:$C7)")
        d.put(s + "F7:G54", "=D7*POWER($A7-F$3,2)")
        d.put(s + "A55", "Totals")
        d.put(s + "D55:G55", "=SUM(D7:D54)")
        d.put(s + "F2:G2", "=D55/($D55+$E55)")
        d.put(s + "F3:G3", "=SUMPRODUCT($A7:$A54,D7:D54)/D55")
        d.put(s + "F4:G4", "=F55/D55")
        source = s + "F2"
    line(d, "B3", "Night", "Day")
    line(d, "A4", "Fraction", "Level (dB)", "Variance", "SD (dB)", down=True)
    d.put("B4:C6", "=" + source)
    d.put("B7:C7", "=SQRT(B6)")
    ratio = "B7/C7" if slip == "one" else "C7/B7"
    line(d, "A9", "Level at which both sources are equally likely")
    line(d, "A10", "a", "=1/(2*C6)-1/(2*B6)")
    line(d, "A11", "b", "=B5/B6-C5/C6")
    line(d, "A12", "c", f"=C5^2/(2*C6)-B5^2/(2*B6)+LN(B4/C4)+LN({ratio})")
    line(d, "A13", "Roots", *(f"=(-B11{sign}SQRT(B11^2-4*B10*B12))/(2*B10)" for sign in "+-"))
    line(d, "A14", "Threshold (dB)", "=IF(AND(B13>B5,B13<C5),B13,C13)")
    line(d, "A15", "Samples above it", '=COUNTIF(Readings!B2:B49,">"&B14)')
    line(d, "A17", "Overall LAeq", "=10*LOG10(SUMPRODUCT(10^(Readings!B2:B49/10))/48)")
    line(d, "A19", '="Levels above "&TEXT(B14,"0.0")&" dB are attributed to daytime sources."')
    d.results = d.keys("B4:C6")
    return d


@layout(
    one="one respondent is divided by the total of the row above in one E step",
    filled="the log-likelihood takes LOG, which is base 10",
)
def sociology_undergraduate(slip):
    """Iterations run across the E step sheet and down the M step sheet."""
    d = Draft(30, 2, sheet="M step")
    line(d, "Data!A1", "Respondent", "Paid hours per week")
    d.put("Data!A2:A31", list(range(101, 131)))
    d.put("Data!B2:B31", sample(6, 0, (11, 19, 6), (19, 38, 5)))
    line(d, "Data!D1", "N", "Mean", "SD", down=True)
    line(d, "Data!E1", "=COUNT(B:B)", "=AVERAGE(B2:B31)", "=_xlfn.STDEV.S(B2:B31)", down=True)
    line(d, "A1", "Quantitative methods, assignment 3: part-time and full-time work")
    line(d, "A2", "Iteration", "N1", "N2", "pi1", "pi2", "mu1", "mu2", "sigma1", "sigma2")
    line(d, "J2", "Log likelihood", "Improved?")
    d.put("A3:A9", ["Start", 1, 2, 3, 4, 5, 6])
    line(d, "D3", 0.5, 0.5, "=Data!E2-Data!E3", "=Data!E2+Data!E3", 10, 10)
    d.starts.update(d.keys("D3:I3"))
    d.put("E step!A2", "Hours")
    d.put("E step!A3:A32", "=Data!B2")
    x, log = "Data!$B$2:$B$31", "LOG" if slip == "filled" else "LN"
    for step in range(6):
        a, b, total, one, two, ln = (letter(1 + 7 * step + i) for i in range(6))
        p, r = 3 + step, 4 + step
        line(d, f"E step!{a}1", f"Iteration {step + 1}")
        line(d, f"E step!{a}2", "top 1", "top 2", "bottom", "gamma 1", "gamma 2", "log")
        density = f"_xlfn.NORM.DIST($A3,'M step'!F${p},'M step'!H${p},FALSE)"
        d.put(f"E step!{a}3:{b}32", f"={density}*'M step'!D${p}")
        d.put(f"E step!{total}3:{total}32", f"={a}3+{b}3")
        d.put(f"E step!{one}3:{one}32", f"={a}3/{total}3")
        d.put(f"E step!{two}3:{two}32", f"={b}3/{total}3")
        d.put(f"E step!{ln}3:{ln}32", f"={log}({total}3)")
        if slip == "one" and step == 4:
            d.put(f"E step!{two}17", f"={b}17/{total}16")
        w = f"'E step'!{one}3:{one}32"
        d.put(f"B{r}:C{r}", f"=SUM({w})")
        d.put(f"F{r}:G{r}", f"=SUMPRODUCT({w},{x})/B{r}")
        d.put(f"H{r}:I{r}", f"=(SUMPRODUCT({w}*({x}-F{r})^2)/B{r})^0.5")
        d.put(f"J{p}", f"=SUM('E step'!{ln}3:{ln}32)")
    d.put("D4:E9", "=B4/Data!$E$1")
    d.put("K4:K8", '=IF(J4>J3,"yes","no")')
    line(d, "A11", "Answer to 2(c): percentage in the part-time group", "=ROUND(D9*100,1)")
    d.results = d.keys("D9:I9")
    return d


@layout(
    one="the BIC counts six parameters, leaving out the shares",
    filled="the commuters' density is cumulative",
)
def parking_analyst(slip):
    """Solver minimises a named negative log-likelihood. The third share is what is left over."""
    d = Draft(72, 3, sheet="Solver")
    x = sample(7, 2, (34, 1.4, 0.45), (20, 3.9, 0.8), (18, 8.6, 0.9))
    w, mean, sd = np.full(3, 1 / 3), np.array([1.0, 4, 9]), np.ones(3)
    for _ in range(500):
        r = w / sd * np.exp(-0.5 * ((x[:, None] - mean) / sd) ** 2)
        r /= r.sum(1, keepdims=True)
        w, mean = r.mean(0), x @ r / r.sum(0)
        sd = np.sqrt((r * (x[:, None] - mean) ** 2).sum(0) / r.sum(0))
    kinds = ("Errand", "Shopper", "Commuter")
    line(d, "A1", "Market Street car park: length of stay")
    line(d, "A3", "Segment", "Share", "Mean (h)", "SD (h)", "Tariff (£)", "Per 100 cars")
    line(d, "A4", *kinds, down=True)
    d.put("B4:B5", w[:2].round(7), start=True)
    d.put("B6", "=1-B4-B5")
    d.put("C4:D6", np.column_stack([mean, sd]).round(7).ravel(), start=True)
    d.put("E4:E6", [2.2, 4.5, 9])
    d.put("F4:F6", "=100*B4*E4")
    line(d, "ANPR!A1", "Session", "Stay (h)", *kinds, "Mixture", "-ln")
    d.put("ANPR!A2:A73", list(range(88201, 88273)))
    d.put("ANPR!B2:B73", x)
    for c, row in zip("CDE", (4, 5, 6), strict=True):
        flag = "TRUE" if slip == "filled" and c == "E" else "FALSE"
        d.put(f"ANPR!{c}2:{c}73", f"=_xlfn.NORM.DIST(B2,Solver!$C${row},Solver!$D${row},{flag})")
    d.put("ANPR!F2:F73", "=C2*Solver!$B$4+D2*Solver!$B$5+E2*Solver!$B$6")
    d.put("ANPR!G2:G73", "=-LN(MAX(F2,1E-300))")
    d.names |= {"Stays": "ANPR!$B$2:$B$73", "NegLL": "Solver!$B$8"}
    d.names |= {"Min_SD": "Solver!$B$14"}
    line(d, "A8", "Objective (minimise)", "=SUM(ANPR!G2:G73)")
    line(d, "A9", "Parameters", "=COUNT(B4:B5,C4:D6)")
    line(d, "A10", "AIC", "=2*NegLL+2*B9")
    count = "COUNT(C4:D6)" if slip == "one" else "B9"
    line(d, "A11", "BIC", f"=2*NegLL+{count}*LN(COUNT(Stays))")
    line(d, "A13", "GRG Nonlinear, changing B4:B5 and C4:D6")
    line(d, "A14", "Smallest SD allowed", 0.05)
    line(d, "A15", "Constraints met", "=AND(MIN(B4:B6)>=0,MIN(D4:D6)>=Min_SD)")
    line(d, "H3", "Hours", "Observed", "Fitted")
    d.put("H4:H14", list(range(1, 12)))
    d.put("I4:I14", '=COUNTIFS(Stays,">"&H4-1,Stays,"<="&H4)')
    below = "_xlfn.NORM.DIST({},$C$4:$C$6,$D$4:$D$6,TRUE)".format
    d.put("J4:J14", f"=COUNT(Stays)*SUMPRODUCT($B$4:$B$6,{below('H4')}-{below('H4-1')})")
    d.results = d.keys("B8")
    return d


@layout(
    one="one cycle's light-head average still reads the previous cycle's column",
    filled="the common spread is the plain average of the two heads' standard deviations",
)
def trading_standards_officer(slip):
    """Net weights from gross less tare. Each cycle is one column, with its estimates beneath."""
    d = Draft(40, 2, sheet="Reference test")
    line(d, "A1", "Average quantity test: flour, two filling heads with the same spread")
    line(d, "A2", "Nominal (g)", 500, "Tare (g)", 8.4, "TNE (g)", 15)
    line(d, "A4", "Pack", "Gross", "Net", "Start")
    d.put("E3", "Chance that the pack came from the light head, by cycle")
    d.put("E4:P4", list(range(1, 13)))
    d.put("A5:A44", list(range(1, 41)))
    d.put("B5:B44", sample(8, 1, (13, 498.5, 4), (27, 511.5, 4)))
    d.put("C5:C44", "=B5-$D$2")
    labels = ("Light packs", "Good packs", "Squares, light", "Squares, good", "Light share")
    line(d, "A46", *labels, "Light average", "Good average", "Common SD", down=True)
    line(d, "D50", 0.5, "=B2-F2", "=B2", 6, down=True)
    d.starts.update(d.keys("D50:D53"))
    light, good = "D$50*EXP(-0.5*(($C5-D$51)/D$53)^2)", "(1-D$50)*EXP(-0.5*(($C5-D$52)/D$53)^2)"
    d.put("E5:P44", f"={light}/({light}+{good})")
    x = "$C$5:$C$44"
    d.put("E46:P46", "=SUM(E5:E44)")
    d.put("E47:P47", f"=COUNT({x})-E46")
    d.put("E48:P48", f"=SUMPRODUCT(E5:E44,({x}-E51)^2)")
    d.put("E49:P49", f"=SUMPRODUCT(1-E5:E44,({x}-E52)^2)")
    d.put("E50:P50", "=E46/(E46+E47)")
    d.put("E51:P51", f"=SUMPRODUCT(E5:E44,{x})/E46")
    d.put("E52:P52", f"=(SUM({x})-SUMPRODUCT(E5:E44,{x}))/E47")
    d.put("E53:P53", "=SQRT((E48+E49)/(E46+E47))")
    if slip == "filled":
        d.put("E53:P53", "=AVERAGE(SQRT(E48/E46),SQRT(E49/E47))")
    if slip == "one":
        d.put("I51", f"=SUMPRODUCT(H5:H44,{x})/I46")
    line(d, "A55", "T1 limit", "=B2-F2")
    line(d, "A56", "Packs found below T1", '=COUNTIF(C5:C44,"<"&B55)')
    expected = "=P50*NORMSDIST((B55-P51)/P53)+(1-P50)*NORMSDIST((B55-P52)/P53)"
    line(d, "A57", "Expected share below T1", expected)
    line(d, "A58", "Light head shortfall (g)", "=B2-P51")
    line(d, "A59", "Action", '=IF(OR(B57>0.025,AVERAGE(C5:C44)<B2),"Refer","None")')
    d.results = d.keys("P50:P53")
    return d


@layout(
    one="one covariance is divided by the COUNT of the probabilities, not their SUM",
    filled="the density's cross term lacks its factor of 2",
)
def planning_researcher(slip):
    """Frontage and height, with a correlation per type. Six blocks run down one sheet."""
    d = Draft(36, 2, sheet="Typology")
    rng = np.random.default_rng(9)
    terraces = rng.multivariate_normal([6.5, 8.5], [[1.7, 0.7], [0.7, 1.4]], 22)
    blocks = rng.multivariate_normal([11, 12], [[6, 2.6], [2.6, 5]], 14)
    line(d, "Survey!A1", "Plot", "Frontage (m)", "Height (m)")
    d.put("Survey!A2:A37", [f"CA/{i:02}" for i in range(1, 37)])
    d.put("Survey!B2:C37", rng.permutation(np.vstack([terraces, blocks])).round(1).ravel())
    line(d, "Survey!E1", "Correlation, all plots", "=CORREL(B2:B37,C2:C37)")
    d.names |= {"Frontage": "Survey!$B$2:$B$37", "Height": "Survey!$C$2:$C$37"}
    line(d, "A1", "Conservation area appraisal: building types")
    heads = ("Weight", "Mean F", "Mean H", "SD F", "SD H", "Cov", "rho")
    d.put("B4:G5", [0.5, 6, 8, 2, 2, 0, 0.5, 12, 13, 2, 2, 0], start=True)
    two = "" if slip == "filled" else "2*"
    for step in range(7):
        p = 4 + 42 * step
        a, z = p + 4, p + 39
        line(d, f"A{p - 1}", f"Estimate {step}", *heads)
        line(d, f"A{p}", "Terrace", "Block", down=True)
        d.put(f"H{p}:H{p + 1}", f"=G{p}/(E{p}*F{p})")
        for r, c in ((p, "J"), (p + 1, "K")) if step else ():
            w = f"{c}{a - 42}:{c}{z - 42}"
            size = "COUNT" if slip == "one" and step == 5 and c == "K" else "SUM"
            f, h = f"(Frontage-C{r})", f"(Height-D{r})"
            d.put(f"B{r}", f"=AVERAGE({w})")
            line(d, f"C{r}", *(f"=SUMPRODUCT({w},{v})/SUM({w})" for v in d.names))
            line(d, f"E{r}", *(f"=SQRT(SUMPRODUCT({w},{v}^2)/SUM({w}))" for v in (f, h)))
            d.put(f"G{r}", f"=SUMPRODUCT({w},Frontage-C{r},Height-D{r})/{size}({w})")
        line(d, f"A{a - 1}", "Plot", "F", "H", "zF 1", "zH 1", "Density 1", "zF 2", "zH 2")
        line(d, f"I{a - 1}", "Density 2", "P(terrace)", "P(block)")
        d.put(f"A{a}:C{z}", "=Survey!A2")
        for r, (u, v, c) in ((p, "DEF"), (p + 1, "GHI")):
            rho = f"$H${r}"
            d.put(f"{u}{a}:{v}{z}", f"=(B{a}-C${r})/E${r}")
            power = f"-({u}{a}^2-{two}{rho}*{u}{a}*{v}{a}+{v}{a}^2)/(2*(1-{rho}^2))"
            d.put(f"{c}{a}:{c}{z}", f"=EXP({power})/(2*PI()*$E${r}*$F${r}*SQRT(1-{rho}^2))")
        total = f"$B${p}*F{a}+$B${p + 1}*I{a}"
        d.put(f"J{a}:J{z}", f"=$B${p}*F{a}/({total})")
        d.put(f"K{a}:K{z}", f"=$B${p + 1}*I{a}/({total})")
        line(d, f"J{p}", "Log-likelihood", f"=SUMPRODUCT(LN(B{p}*F{a}:F{z}+B{p + 1}*I{a}:I{z}))")
    d.put(f"L{a - 1}", "Type")
    d.put(f"L{a}:L{z}", f"=IF(J{a}>K{a},$A${p},$A${p + 1})")
    d.results = d.keys(f"B{p}:G{p + 1}")
    return d


@layout(
    one="one go's total of long calls stops before the last day's rows",
    filled="the spreads are divided by the group size less one",
)
def self_taught_clerk(slip):
    """Call lengths with gaps between days, formulas that skip the gaps, and checks on each go."""
    d = Draft(28, 2, sheet="calls NEW")
    line(d, "A1", "FRONT DESK CALLS - short ones and long ones")
    line(d, "A2", "Only type in the yellow boxes!! Do not sort.")
    line(d, "A4", "Method from a video. Keep going right until it stops changing.")
    line(d, "A7", "Day", "Minutes", "Notes")
    calls = sample(10, 1, (17, 4.2, 1.3), (11, 10.5, 2.8))
    for i, day in enumerate(("Mon", "Tue", "Wed", "Thu")):
        d.put(f"A{9 + 9 * i}", day)
        d.put(f"B{9 + 9 * i}:B{15 + 9 * i}", calls[7 * i : 7 * i + 7])
    for row, note in ((11, "bins again"), (20, "rang back"), (26, "(phones down Wed 9-10)")):
        d.put(f"C{row}", note)
    line(d, "A44", "How many", "=COUNT(B9:B42)", '=IF(B44=28,"matches the book","RECOUNT")')
    line(d, "A46", "All minutes", "=SUM(B9:B42)")
    line(d, "B49", "SHORT", "LONG")
    line(d, "A50", "Portion", None, "Average", None, "Spread", down=True)
    for row, values in ((50, [0.5, 0.5]), (52, [3, 12]), (54, [2, 2])):
        d.put(f"B{row}:C{row}", values, start=True)
    d.put("B56", "^ just guesses")
    old = "B"
    for step in range(5):
        a, b, p, q, u, v = (letter(4 + 8 * step + i) for i in range(6))
        d.put(f"{a}6", f"GO {step + 1}")
        line(d, f"{a}7", "short bell", "long bell", "short %", "long %", "gap sq S", "gap sq L")
        bell = f"NORMDIST($B9,{old}$52,{old}$54,FALSE)*{old}$50"
        d.put(f"{a}9:{b}42", f'=IF($B9="","",{bell})')
        d.put(f"{p}9:{q}42", f'=IF($B9="","",{a}9/(${a}9+${b}9))')
        d.put(f"{u}9:{v}42", f'=IF($B9="","",{p}9*($B9-{p}$52)*($B9-{p}$52))')
        d.put(f"{b}44", "adds up to")
        d.put(f"{p}44:{v}44", f"=SUM({p}9:{p}42)")
        if slip == "one" and step == 3:
            d.put(f"{q}44", f"=SUM({q}9:{q}33)")
        line(d, f"{b}46", "check", f'=IF(ABS({p}44+{q}44-$B$44)<0.001,"OK","LOOK AGAIN")')
        line(d, f"{p}49", "SHORT", "LONG")
        line(d, f"{b}50", "new portion", None, "new average", None, "new spread", down=True)
        d.put(f"{p}50:{q}50", f"=+{p}44/$B$44")
        d.put(f"{p}52:{q}52", f"=SUMPRODUCT($B9:$B42,{p}9:{p}42)/{p}44")
        size = f"({p}44-1)" if slip == "filled" else f"{p}44"
        d.put(f"{p}54:{q}54", f"=SQRT({u}44/{size})")
        line(d, f"{b}56", "should be 0", f"=ROUND({p}44*{p}52+{q}44*{q}52-$B$46,4)")
        line(d, f"{b}58", "moved by", f"=ABS({p}52-{old}52)")
        old = p
    line(d, "A61", "ANSWER (for the Monday meeting)")
    line(d, "A63", "Short call, mins", f"=ROUND({p}52,1)")
    line(d, "A64", "Long call, mins", f"=ROUND({q}52,1)", "give or take", f"=ROUND({q}54,1)")
    line(d, "A66", "Long calls per 100", f"=ROUND({q}50*100,0)")
    line(d, "A69", "old figure, ignore", 6.5)
    d.results = [key for row in (50, 52, 54) for key in d.keys(f"{p}{row}:{q}{row}")]
    return d
