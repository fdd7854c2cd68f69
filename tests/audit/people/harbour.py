"""People who work in and around a harbour."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as column

from tests.audit.draft import Draft
from tests.audit.people import layout

NORM = "_xlfn.NORM.DIST"


def sample(seed, digits, *groups):
    """Shuffled, rounded draws from groups given as (count, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, count) for count, mean, sd in groups])
    return rng.permutation(values).round(digits)


def across(d, first, contents, start=False):
    """Type values and formulas into consecutive cells of a row, skipping empty text."""
    sheet, row, left = d.keys(first)[0]
    for i, content in enumerate(contents):
        if content != "":
            d.put(f"{sheet}!{column(left + i)}{row + 1}", content, start)


@layout(
    one="one age's mean in one pass is divided by the neighbouring age's number of fish",
    filled="every SD leaves out the number of fish at each length",
)
def fisheries_officer(slip):
    """A length-frequency table split into three ages, with eight passes copied down the sheet."""
    counts = [1, 4, 8, 7, 3, 2, 4, 8, 11, 7, 4, 4, 6, 5, 3, 1]
    d = Draft(sum(counts), 3, sheet="Ages")
    d.put("A1", "Autumn herring: year classes from the length frequency")
    across(d, "Sample!A1", ["From (cm)", "Midpoint", "Fish"])
    d.put("Sample!A2:A17", np.arange(14, 30))
    d.put("Sample!B2:B17", "=A2+0.5")
    d.put("Sample!C2:C17", counts)
    across(d, "Sample!B18", ["Measured", "=SUM(C2:C17)"])
    ages = ["Age 1", "Age 2", "Age 3+"]
    for step in range(8):
        t = 3 + 26 * step
        a, z = t + 5, t + 20
        across(d, f"A{t}", [f"Pass {step + 1}", "", *ages])
        for c, r in (("B", t + 1), ("F", z + 2)):
            d.put(f"{c}{r}:{c}{r + 2}", ["Proportion", "Mean length", "SD"])
        if step:
            d.put(f"C{t + 1}:E{t + 3}", f"=G{t - 4}")
        else:
            d.put("C4:E6", [0.3, 0.4, 0.3, 16, 21, 27, 1.5, 1.5, 1.5], start=True)
        across(d, f"A{t + 4}", ["Length", "Fish", "f1", "f2", "f3", "All", *ages])
        d.put(f"A{a}:B{z}", "=Sample!B2")
        d.put(f"C{a}:E{z}", f"=C${t + 1}*NORMDIST($A{a},C${t + 2},C${t + 3},FALSE)")
        d.put(f"F{a}:F{z}", f"=SUM(C{a}:E{a})")
        d.put(f"G{a}:I{z}", f"=$B{a}*C{a}/$F{a}")
        across(d, f"A{z + 1}", ["Total", f"=SUM(B{a}:B{z})"])
        x, fish = f"$A{a}:$A{z}", f"G{a}:G{z}"
        d.put(f"G{z + 1}:I{z + 1}", f"=SUM({fish})")
        d.put(f"G{z + 2}:I{z + 2}", f"=G{z + 1}/$B{z + 1}")
        d.put(f"G{z + 3}:I{z + 3}", f"=SUMPRODUCT({x},{fish})/G{z + 1}")
        fish = f"C{a}:C{z}/$F{a}:$F{z}" if slip == "filled" else fish
        d.put(f"G{z + 4}:I{z + 4}", f"=SQRT(SUMPRODUCT({fish},({x}-G{z + 3})^2)/G{z + 1})")
        if slip == "one" and step == 5:
            d.put(f"I{z + 3}", f"=SUMPRODUCT({x},I{a}:I{z})/H{z + 1}")
    across(d, "Sample!E1", ["Fish landed", 412000])
    across(d, "Sample!F3", ages)
    d.put("Sample!E4:E7", ["Proportion", "Mean length", "SD", "Landed at age"])
    d.put("Sample!F4:H6", f"=Ages!G{z + 2}")
    d.put("Sample!F7:H7", "=ROUND(F4*$F$1,-2)")
    d.results = d.keys("Sample!F4:H6")
    return d


@layout(
    one="one share in one round was pasted as a rounded value",
    filled="every class flag takes the larger of the first two probabilities only",
)
def customs_analyst(slip):
    """One copied sheet a round, and a last sheet that flags each parcel's class."""
    d = Draft(45, 3, sheet="Manifest")
    across(d, "A1", ["Parcel", "Weight (kg)"])
    d.put("A2:A46", [f"CN{70210 + 7 * i}" for i in range(45)])
    d.put("B2:B46", sample(2, 2, (18, 1.2, 0.35), (16, 3, 0.6), (11, 6, 1.1)))
    classes = ["Packet", "Box", "Carton"]
    sheets = [f"Round {i}" for i in range(1, 7)] + ["Flags"]
    for i, s in enumerate(sheets):
        across(d, f"{s}!A1", [s if s != "Flags" else "Final classes", *classes])
        d.put(f"{s}!A2:A4", ["Share", "Mean kg", "SD kg"])
        if i:
            d.put(f"{s}!B2:D4", f"='{sheets[i - 1]}'!F2")
        else:
            d.put(f"{s}!B2:D4", [0.4, 0.3, 0.3, 1, 3.5, 7, 1, 1, 1], start=True)
        across(d, f"{s}!A6", ["kg", *classes, "Sum", *(f"P({c})" for c in classes)])
        d.put(f"{s}!A7:A51", "=Manifest!B2")
        d.put(f"{s}!B7:D51", f"={NORM}($A7,B$3,B$4,0)*B$2")
        d.put(f"{s}!E7:E51", "=B7+C7+D7")
        d.put(f"{s}!F7:H51", "=IFERROR(B7/$E7,0)")
        if s != "Flags":
            across(d, f"{s}!E1", ["Updated", *classes])
            d.put(f"{s}!F2:H2", "=AVERAGE(F7:F51)")
            d.put(f"{s}!F3:H3", "=SUMPRODUCT(F7:F51,$A7:$A51)/SUM(F7:F51)")
            d.put(f"{s}!F4:H4", "=SQRT(SUMPRODUCT(F7:F51,($A7:$A51-F3)^2)/SUM(F7:F51))")
    if slip == "one":
        d.put("Round 5!G2", 0.35)
    across(d, "Flags!I6", ["Class", "Parcel", "Inspect?"])
    among = "F7:G7" if slip == "filled" else "F7:H7"
    d.put("Flags!I7:I51", f"=INDEX($B$1:$D$1,MATCH(MAX({among}),F7:H7,0))")
    d.put("Flags!J7:J51", "=Manifest!A2")
    d.put("Flags!K7:K51", '=IF(MAX(F7:H7)<0.8,"Inspect","")')
    across(d, "Flags!M6", ["Class", "Parcels", "Total kg"])
    d.put("Flags!M7:M9", classes)
    d.put("Flags!N7:N9", "=COUNTIF($I$7:$I$51,M7)")
    d.put("Flags!O7:O9", "=SUMIF($I$7:$I$51,M7,$A$7:$A$51)")
    d.results = d.keys("Flags!B2:D4")
    return d


@layout(
    one="the BIC counts five parameters, as if each state had its own variance",
    filled="every pooled variance is the plain average of the two states' variances",
)
def marine_engineer(slip):
    """Two bearing states with one variance: named readings, and ten blocks to the right."""
    d = Draft(36, 2, sheet="Bearing")
    d.names = {"vib": "Bearing!$B$11:$B$46", "n_obs": "Bearing!$B$3"}
    d.put("A1", "Shaft bearing 2, velocity RMS (mm/s), common variance")
    across(d, "A3", ["Readings", "=COUNT(vib)"])
    across(d, "A10", ["Running hours", "mm/s"])
    d.put("A11:A46", 8200 + 12 * np.arange(36))
    d.put("B11:B46", sample(3, 2, (25, 2.8, 0.5), (11, 4.6, 0.6)))
    for step in range(11):
        label, m, p, q = (column(3 + 5 * step + i) for i in range(4))
        d.put(f"{label}3:{label}7", ["Iteration", "p rough", "mu smooth", "mu rough", "Pooled var"])
        if step:
            old, rough, ss1, ss2 = (column(5 * step - 2 + i) for i in range(4))
            d.put(f"{m}3", f"={rough}3+1")
            d.put(f"{m}4", f"={rough}47/n_obs")
            d.put(f"{m}5", f"=SUMPRODUCT({old}11:{old}46,vib)/{old}47")
            d.put(f"{m}6", f"=SUMPRODUCT({rough}11:{rough}46,vib)/{rough}47")
            d.put(f"{ss1}11:{ss1}46", f"={old}11*($B11-{m}$5)^2")
            d.put(f"{ss2}11:{ss2}46", f"={rough}11*($B11-{m}$6)^2")
            pooled = f"=({ss1}47+{ss2}47)/n_obs"
            averaged = f"=({ss1}47/{old}47+{ss2}47/{rough}47)/2"
            d.put(f"{m}7", averaged if slip == "filled" else pooled)
        else:
            d.put("E3", 0)
            d.put("E4:E7", [0.5, "=MIN(vib)", "=MAX(vib)", "=_xlfn.VAR.P(vib)"], start=True)
        smooth = f"(1-{m}$4)*{NORM}($B11,{m}$5,SQRT({m}$7),FALSE)"
        worn = f"{m}$4*{NORM}($B11,{m}$6,SQRT({m}$7),FALSE)"
        if step < 10:
            across(d, f"{label}10", ["g smooth", "g rough", "SS smooth", "SS rough"])
            d.put(f"{label}11:{label}46", f"=1-{m}11")
            d.put(f"{m}11:{m}46", f"={worn}/({smooth}+{worn})")
            d.put(f"{label}47:{q}47", f"=SUM({label}11:{label}46)")
    d.put(f"{label}10", "ln f")
    d.put(f"{label}11:{label}46", f"=LN({smooth}+{worn})")
    across(d, "A5", ["Log-likelihood", f"=SUM({label}11:{label}46)"])
    across(d, "A6", ["BIC, two states", f"=-2*B5+{5 if slip == 'one' else 4}*LN(n_obs)"])
    across(d, "A7", ["BIC, one state", "=n_obs*(LN(2*PI()*_xlfn.VAR.P(vib))+1)+2*LN(n_obs)"])
    across(d, f"{p}7", ["Sigma", f"=SQRT({m}7)"])
    d.results = d.keys(f"{m}4:{m}7")
    return d


@layout(
    one="one row of the panel looks up the wait of the ship before",
    filled="every variance subtracts the mean rather than its square",
)
def port_economist(slip):
    """A panel with a row for each step and ship, whose parameters are SUMIFS of the rows above."""
    n, steps = 20, 6
    z = n * steps + 1
    d = Draft(n, 2, sheet="panel")
    across(d, "calls!A1", ["ship", "wait_h"])
    d.put("calls!A2:A21", np.arange(1, n + 1))
    d.put("calls!B2:B21", sample(4, 1, (12, 9, 3), (8, 26, 7)))
    headers = "step ship wait pi1 mu1 mu2 var1 var2 f1 f2 r1 r2 r1x r2x r1xx r2xx loglik"
    across(d, "A1", headers.split())
    d.put(f"A2:A{z}", np.repeat(np.arange(1, steps + 1), n))
    d.put(f"B2:B{z}", np.tile(np.arange(1, n + 1), steps))
    d.put(f"C2:C{z}", "=VLOOKUP(B2,calls!$A$2:$B$21,2,FALSE)")
    if slip == "one":
        d.put("C90", "=VLOOKUP(B89,calls!$A$2:$B$21,2,FALSE)")
    d.put("summary!A1", "Waiting at anchor: free-flow and congested regimes")
    across(d, "summary!B3", headers.split()[3:8])
    d.put("summary!A4:A5", ["initial", "estimate"])
    across(d, "summary!B4", [0.5, 6, 30, 50, 50], start=True)
    d.put("D2:H21", "=summary!B$4")

    def above(c):
        return f"SUMIFS({c}$2:{c}21,$A$2:$A21,$A22-1)"

    def last(c):
        return f"SUMIFS(panel!{c}:{c},panel!$A:$A,$B$7)"

    power = "" if slip == "filled" else "^2"
    d.put(f"D22:D{z}", f"={above('K')}/COUNT(calls!$B$2:$B$21)")
    d.put(f"E22:F{z}", f"={above('M')}/{above('K')}")
    d.put(f"G22:H{z}", f"={above('O')}/{above('K')}-E22{power}")
    d.put(f"I2:I{z}", f"=D2*{NORM}(C2,E2,SQRT(G2),FALSE)")
    d.put(f"J2:J{z}", f"=(1-D2)*{NORM}(C2,F2,SQRT(H2),FALSE)")
    d.put(f"K2:L{z}", "=I2/($I2+$J2)")
    d.put(f"M2:N{z}", "=K2*$C2")
    d.put(f"O2:P{z}", "=K2*$C2^2")
    d.put(f"Q2:Q{z}", "=LN(I2+J2)")
    across(d, "summary!A7", ["last step", "=MAX(panel!A:A)"])
    d.put("summary!B5", "=AVERAGEIFS(panel!K:K,panel!A:A,B7)")
    d.put("summary!C5:D5", f"={last('M')}/{last('K')}")
    d.put("summary!E5:F5", f"={last('O')}/{last('K')}-C5{power}")
    across(d, "summary!A8", ["cost per hour", 1150])
    across(d, "summary!A9", ["congestion cost per call", "=(1-B5)*(D5-C5)*B8"])
    across(d, "summary!A11", ["step", "loglik"])
    d.put("summary!A12:A17", np.arange(1, steps + 1))
    d.put("summary!B12:B17", "=SUMIFS(panel!Q:Q,panel!A:A,A12)")
    d.results = d.keys("summary!B5:F5")
    return d


@layout(
    one="one squared deviation in the second step uses the other group's mean",
    filled="every density divides by 2*var without brackets, so it multiplies by the variance",
)
def diving_instructor(slip):
    """A textbook's worked example with ten dives: every product in its own column, done twice."""
    d = Draft(10, 2)
    d.put("A1", "Air use (litres a minute): relaxed and nervous students")
    across(d, "A3", ["Guess", "Group A", "Group B"])
    d.put("A4:A6", ["mean", "variance", "prior"])
    d.put("B4:C6", [15, 23, 4, 4, 0.5, 0.5], start=True)
    headers = ["Dive", "x", "P(x|A)", "P(x|B)", "P(x)", "a", "b", "a*x", "b*x"]
    for step, (p, a) in enumerate([(4, 10), (23, 29)], 1):
        z, t, m = a + 9, a + 10, a + 13
        d.put(f"A{a - 2}", f"Step {step}: expectation")
        across(d, f"A{a - 1}", [*headers, "a*(x-mean)^2", "b*(x-mean)^2"])
        d.put(f"A{a}:A{z}", np.arange(1, 11))
        air = [14.2, 21.5, 16.1, 13.4, 24.8, 18.9, 15.3, 22.6, 17.0, 26.1]
        d.put(f"B{a}:B{z}", air if step == 1 else "=B10")
        twice = f"2*B${p + 1}" if slip == "filled" else f"(2*B${p + 1})"
        d.put(f"C{a}:D{z}", f"=1/SQRT(2*PI()*B${p + 1})*EXP(-(($B{a}-B${p})^2)/{twice})")
        d.put(f"E{a}:E{z}", f"=C{a}*$B${p + 2}+D{a}*$C${p + 2}")
        d.put(f"F{a}:G{z}", f"=C{a}*B${p + 2}/$E{a}")
        d.put(f"H{a}:I{z}", f"=F{a}*$B{a}")
        d.put(f"J{a}:K{z}", f"=F{a}*($B{a}-B${m})^2")
        d.put(f"E{t}", "Totals")
        d.put(f"F{t}:K{t}", f"=SUM(F{a}:F{z})")
        across(d, f"A{m - 1}", [f"Step {step}: maximisation", "Group A", "Group B"])
        d.put(f"A{m}:A{m + 2}", ["mean", "variance", "prior"])
        d.put(f"B{m}:C{m}", f"=H{t}/F{t}")
        d.put(f"B{m + 1}:C{m + 1}", f"=J{t}/F{t}")
        d.put(f"B{m + 2}:C{m + 2}", f"=F{t}/10")
    if slip == "one":
        d.put("K33", "=G33*($B33-B$42)^2")
    d.put("A46:A47", ["Change in mean", "Minutes from 1800 litres at 10 m"])
    d.put("B46:C46", "=B42-B23")
    d.put("B47:C47", "=ROUNDDOWN(1800/(2*B42),0)")
    d.results = d.keys("B42:C44")
    return d


@layout(
    one="the log-likelihood's sum starts at the second oyster",
    filled="every density of the older stock uses the younger stock's SD",
)
def oyster_consultant(slip):
    """Solver maximises the log-likelihood, and Goal Seek finds the size for the grading riddle."""
    d = Draft(50, 2, sheet="Model")
    x = sample(6, 0, (30, 58, 7), (20, 86, 10))
    w, mean, sd = np.array([0.5, 0.5]), np.array([55.0, 90.0]), np.array([10.0, 10.0])

    def densities(at):
        return w / sd * np.exp(-0.5 * ((at[:, None] - mean) / sd) ** 2)

    for _ in range(500):
        r = densities(x)
        r /= r.sum(axis=1, keepdims=True)
        w, mean = r.mean(axis=0), x @ r / r.sum(axis=0)
        sd = np.sqrt((r * (x[:, None] - mean) ** 2).sum(axis=0) / r.sum(axis=0))
    sizes = np.linspace(*mean, 100_001)
    cutoff = sizes[np.abs(np.diff(np.log(densities(sizes)))).argmin()]
    d.put("A1", "Trestle 4: shell length (mm) of mixed half-grown and market stock")
    across(d, "A3", ["Length", "Half-grown", "Market", "ln L"])
    d.put("A4:A53", x)
    d.put("B4:B53", f"=$G$4*{NORM}(A4,$G$5,$G$6,FALSE)")
    d.put("C4:C53", f"=$H$4*{NORM}(A4,$H$5,${'G' if slip == 'filled' else 'H'}$6,FALSE)")
    d.put("D4:D53", "=LN(B4+C4)")
    across(d, "F3", ["Solver changes", "Half-grown", "Market"])
    d.put("F4:F6", ["Fraction", "Mean", "SD"])
    d.put("G4", round(w[0], 7), start=True)
    d.put("H4", "=1-G4")
    d.put("G5:H6", np.r_[mean, sd].round(6), start=True)
    across(d, "F8", ["Log-likelihood (max)", f"=SUM(D{5 if slip == 'one' else 4}:D53)"])
    across(d, "F9", ["AIC", "=2*5-2*G8"])
    d.put("F11", "Goal Seek: set G14 to 0.5 by changing G12")
    d.put("F12:F16", ["Riddle size", "Density", "P(market)", "Wrong side", "Graded market"])
    d.put("G12", round(cutoff, 4))
    d.put("G13:H13", f"=G4*{NORM}($G$12,G5,G6,FALSE)")
    d.put("G14", "=H13/(G13+H13)")
    across(d, "G15", [f"=1-{NORM}(G12,G5,G6,TRUE)", f"={NORM}(G12,H5,H6,TRUE)"])
    d.put("G16", '=COUNTIF(A4:A53,">"&G12)')
    d.names = {"solver_opt": "Model!$G$8", "solver_adj": "Model!$G$4,Model!$G$5:$H$6"}
    d.results = d.keys("G8")
    return d


@layout(
    one="one mean's ranges stop at day 30 of the 31",
    filled="every pass after the first reads its shares from the first guess",
)
def weather_observer(slip):
    """The days of a month run across the columns, with a band of rows for each of nine passes."""
    d = Draft(31, 2, sheet="March")
    d.put("A1", "Pierhead anemometer, 0900 mean wind (knots)")
    across(d, "A2", ["Day", 1])
    d.put("C2:AF2", "=B2+1")
    d.put("A3", "Wind")
    d.put("B3:AF3", sample(7, 0, (19, 9, 3), (12, 21, 5)))
    across(d, "AH2", ["Share", "Mean", "SD"])
    d.put("AG5:AG6", ["Guess: settled", "Guess: frontal"])
    d.put("AH5:AJ6", [0.5, 7, 4, 0.5, 25, 4], start=True)
    p = 5
    for step in range(9):
        t = 8 + 7 * step
        r = t + 4
        labels = [f"Pass {step + 1}", "Settled", "Frontal", "Both", "P settled", "P frontal"]
        d.put(f"A{t}:A{t + 5}", labels)
        share = 5 if slip == "filled" else p
        d.put(f"B{t + 1}:AF{t + 2}", f"=$AH{share}*NORMDIST(B$3,$AI{p},$AJ{p},FALSE)")
        d.put(f"B{t + 3}:AF{t + 3}", f"=B{t + 1}+B{t + 2}")
        d.put(f"B{r}:AF{r + 1}", f"=B{t + 1}/B${t + 3}")
        d.put(f"AG{r}:AG{r + 1}", f"=SUM(B{r}:AF{r})")
        d.put(f"AH{r}:AH{r + 1}", f"=AG{r}/COUNT($B$3:$AF$3)")
        d.put(f"AI{r}:AI{r + 1}", f"=SUMPRODUCT($B$3:$AF$3,B{r}:AF{r})/AG{r}")
        d.put(f"AJ{r}:AJ{r + 1}", f"=(SUMPRODUCT(($B$3:$AF$3-AI{r})^2,B{r}:AF{r})/AG{r})^0.5")
        p = r
    if slip == "one":
        d.put("AI61", "=SUMPRODUCT($B$3:$AE$3,B61:AE61)/AG61")
    across(d, "A72", ["Monthly return", "Days", "Knots", "m/s"])
    d.put("A73:A74", ["Settled", "Frontal"])
    d.put("B73:B74", f"=ROUND(AG{r},0)")
    d.put("C73:C74", f"=AI{r}")
    d.put("D73:D74", "=C73*0.5144")
    d.results = d.keys(f"AH{r}:AJ{r + 1}")
    return d


@layout(
    one="one OFFSET of a mean is a row short in height, in both its ranges",
    filled="every SD is taken about the mean of the step before",
)
def logistics_planner(slip):
    """A log with a row a step and a pair of columns a step, joined by OFFSET on the step number."""
    d = Draft(32, 2, sheet="Log")
    d.put("A1", "Truck turnaround (minutes): single and double moves")
    headers = ["Share single", "Share double", "Mean single", "Mean double", "SD single"]
    across(d, "A3", ["Step", *headers, "SD double"])
    d.put("A4", 0)
    d.put("A5:A16", "=A4+1")
    across(d, "B4", [0.5, 0.5, 25, 60, 12, 12], start=True)
    d.put("Gate!A1", "Step")
    d.put("Gate!A2:A5", ["Share", "Mean", "SD", "Minutes"])
    d.put("Gate!A6:A37", sample(8, 0, (20, 31, 6), (12, 54, 10)))
    for step in range(12):
        a, b = column(1 + 2 * step), column(2 + 2 * step)
        d.put(f"Gate!{a}1", f"={column(2 * step - 1)}1+1" if step else 1)
        for c, group in ((a, 0), (b, 1)):
            for row, anchor in ((2, "B"), (3, "D"), (4, "F")):
                d.put(f"Gate!{c}{row}", f"=OFFSET(Log!${anchor}$4,{a}$1-1,{group})")
        across(d, f"Gate!{a}5", ["P single", "P double"])
        f, g = (f"{c}$2*{NORM}($A6,{c}$3,{c}$4,FALSE)" for c in (a, b))
        d.put(f"Gate!{a}6:{a}37", f"={f}/({f}+{g})")
        d.put(f"Gate!{b}6:{b}37", f"=1-{a}6")
    x, p = "Gate!$A$6:$A$37", "OFFSET(Gate!B$6,0,2*($A5-1),$J$3,1)"
    across(d, "I3", ["Trucks", f"=COUNT({x})"])
    d.put("B5:C16", f"=SUM({p})/$J$3")
    d.put("D5:E16", f"=SUMPRODUCT({p},{x})/(B5*$J$3)")
    about = "D4" if slip == "filled" else "D5"
    d.put("F5:G16", f"=SQRT(SUMPRODUCT({p},({x}-{about})^2)/(B5*$J$3))")
    if slip == "one":
        short = "OFFSET(Gate!B$6,0,2*($A14-1),31,1),OFFSET(Gate!$A$6,0,0,31,1)"
        d.put("D14", f"=SUMPRODUCT({short})/(B14*$J$3)")
    across(d, "I4", ["Show step", 12])
    across(d, "J6", ["Single", "Double"])
    d.put("I7:I10", ["Share", "Mean", "SD", "Slot (95%)"])
    for row, anchor in ((7, "B"), (8, "D"), (9, "F")):
        d.put(f"J{row}:K{row}", f"=OFFSET({anchor}$4,$J$4,0)")
    d.put("J10:K10", "=CEILING(_xlfn.NORM.INV(0.95,J8,J9),5)")
    d.results = d.keys("J7:K9")
    return d


@layout(
    one="one new serum's titre is logged to base e rather than base 10",
    filled="every final probability uses the parameters of the first cycle",
)
def microbiologist(slip):
    """Log titres with seven cycles to the right, and a report that calls 0.1 to 0.9 equivocal."""
    d = Draft(48, 2, sheet="EM")
    d.put("A1", "Crew serosurvey: hepatitis A IgG")
    across(d, "A8", ["Serum", "Titre", "log10 titre"])
    d.put("A9:A56", [f"S{i:03}" for i in range(1, 49)])
    d.put("B9:B56", (10 ** sample(9, 3, (28, 0.9, 0.3), (20, 2.1, 0.5))).round(1))
    d.put("C9:C56", "=LOG10(B9)")
    d.put("A4:A6", ["Prevalence", "Mean log", "SD log"])
    across(d, "B3", ["Start neg", "Start pos"])
    d.put("B4:C6", [0.5, 0.5, 0.5, 2.5, 0.6, 0.6], start=True)
    neg, pos = "B", "C"
    for step in range(7):
        f, g, a, b = (column(4 + 5 * step + i) for i in range(4))
        across(d, f"{f}3", [f"Cycle {step + 1}", "", "Neg", "Pos"])
        across(d, f"{f}8", ["L neg", "L pos", "P neg", "P pos"])
        d.put(f"{f}9:{g}56", f"={NORM}($C9,{neg}$5,{neg}$6,FALSE)")
        d.put(f"{a}9:{b}56", f"={neg}$4*{f}9/SUMPRODUCT(${neg}$4:${pos}$4,${f}9:${g}9)")
        p, x = f"{a}9:{a}56", "$C9:$C56"
        d.put(f"{a}4:{b}4", f"=SUM({p})/COUNT({x})")
        d.put(f"{a}5:{b}5", f"=SUMPRODUCT({p}*{x})/SUM({p})")
        d.put(f"{a}6:{b}6", f"=SQRT(SUMPRODUCT({p}*POWER({x}-{a}5,2))/SUM({p}))")
        neg, pos = a, b
    across(d, "Report!B1", ["Negative", "Positive"])
    d.put("Report!A2:A5", ["Prevalence", "Mean log", "SD log", "GMT"])
    d.put("Report!B2:C4", f"=EM!{neg}4")
    d.put("Report!B5:C5", "=10^B3")
    across(d, "Report!A6", ["Grey zone", 0.1, 0.9])
    for r in (8, 59):
        across(d, f"Report!A{r}", ["Serum", "Titre", "log10", "P(positive)", "Result"])
    d.put("Report!A9:C56", "=EM!A9")
    d.put("Report!A58", "Received after the fit")
    d.put("Report!A60:A62", ["N001", "N002", "N003"])
    d.put("Report!B60:B62", [6.5, 24, 180])
    d.put("Report!C60:C62", "=LOG10(B60)")
    if slip == "one":
        d.put("Report!C61", "=LN(B61)")
    source, top = (("EM!$G", "EM!$H"), 4) if slip == "filled" else (("$B", "$C"), 2)
    for a, z in ((9, 56), (60, 62)):
        f, g = (f"{c}${top}*{NORM}(C{a},{c}${top + 1},{c}${top + 2},FALSE)" for c in source)
        d.put(f"Report!D{a}:D{z}", f"={g}/({f}+{g})")
        call = f'=IF(D{a}<$B$6,"Negative",IF(D{a}>$C$6,"Positive","Equivocal"))'
        d.put(f"Report!E{a}:E{z}", call)
    d.put("Report!E2:E4", ["Negative", "Equivocal", "Positive"])
    d.put("Report!F2:F4", "=COUNTIF($E$9:$E$56,E2)")
    d.results = d.keys("Report!B2:C4")
    return d


@layout(
    one="one step's array of responsibilities still reads the parameters of two steps before",
    filled="every variance is divided by the number of lifts, not by the cluster's size",
)
def graduate_trainee(slip):
    """Crane cycle times: one array formula for each E-step, and SUMPRODUCT for everything else."""
    d = Draft(40, 3, sheet="Cranes")
    d.names = {"secs": "Cranes!$A$10:$A$49"}
    d.put("A1", "Crane cycle times, three clusters (enter the blocks with Ctrl+Shift+Enter)")
    d.put("A3:A7", ["N_k", "pi", "mu", "sigma^2", "log L"])
    d.put("A9", "Seconds")
    d.put("A10:A49", sample(10, 0, (16, 85, 9), (14, 120, 12), (10, 175, 20)))
    d.put("B2", "Start")
    d.put("B4:D6", [0.4, 0.3, 0.3, 80, 130, 190, 400, 400, 400], start=True)

    def joint(step):
        a, c = column(1 + 4 * step), column(3 + 4 * step)
        w, mean, var = (f"{a}{row}:{c}{row}" for row in (4, 5, 6))
        return f"{w}*EXP(-0.5*(secs-{mean})^2/{var})/SQRT(2*PI()*{var})"

    for step in range(9):
        a, c = column(1 + 4 * step), column(3 + 4 * step)
        d.put(f"{a}7", f"{{=SUMPRODUCT(LN(MMULT({joint(step)},{{1;1;1}})))}}")
        if not step:
            continue
        d.put(f"{a}2", f"Iteration {step}")
        across(d, f"{a}9", ["gamma 1", "gamma 2", "gamma 3"])
        f = joint(step - (2 if slip == "one" and step == 7 else 1))
        d.put(f"{a}10:{c}49", f"{{={f}/MMULT({f},{{1;1;1}})}}")
        p = f"{a}10:{a}49"
        d.put(f"{a}3:{c}3", f"=SUMPRODUCT({p})")
        d.put(f"{a}4:{c}4", f"={a}3/ROWS(secs)")
        d.put(f"{a}5:{c}5", f"=SUMPRODUCT({p},secs)/{a}3")
        size = "ROWS(secs)" if slip == "filled" else f"{a}3"
        d.put(f"{a}6:{c}6", f"=SUMPRODUCT({p},secs-{a}5,secs-{a}5)/{size}")
    across(d, "AL4", ["Moves an hour", f"=3600/SUMPRODUCT({a}4:{c}4,{a}5:{c}5)"])
    across(d, "AL7", ["Last gain", f"={a}7-AD7"])
    d.results = d.keys(f"{a}4:{c}6")
    return d
