"""Mixture fits by analysts and planners in business, sport and education."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letter

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable


def sample(seed, *groups):
    """Shuffled draws from groups given as (count, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    return rng.permutation(np.concatenate([rng.normal(m, s, n) for n, m, s in groups]))


def converged(x, weights, means, sds):
    x = x[:, None]
    for _ in range(2000):
        share = weights * np.exp(-0.5 * ((x - means) / sds) ** 2) / sds
        share /= share.sum(axis=1, keepdims=True)
        size = share.sum(axis=0)
        weights, means = size / len(x), (share * x).sum(axis=0) / size
        sds = np.sqrt((share * (x - means) ** 2).sum(axis=0) / size)
    return weights, means, sds


def across(d, corner, *items, start=False):
    """Type values and formulas into neighbouring cells, from `corner` to the right."""
    sheet, row, column = d.keys(corner)[0]
    for i, item in enumerate(items):
        d.put(f"{sheet}!{letter(column + i)}{row + 1}", item, start=start)


def down(d, corner, *rows):
    """Type a small table row by row. A row is a tuple, or a single cell."""
    sheet, top, column = d.keys(corner)[0]
    for i, row in enumerate(rows):
        items = row if isinstance(row, tuple) else (row,)
        across(d, f"{sheet}!{letter(column)}{top + i + 1}", *items)


@layout(
    one="one pass's big-shop mean averages spend in pounds instead of its logarithm",
    filled="the typical basket is turned back into pounds with 10^ instead of EXP",
)
def retail_analyst(slip):
    """A till extract as an Excel table, with a probability column added for each pass on log
    spend. The segment figures are on another sheet, a row a pass."""
    d = Draft(52, 2, sheet="Segments")
    columns = ["Receipt", "Spend", "LnSpend", *(f"Big{t}" for t in range(1, 7))]
    d.put("A1", "Shopping missions, store 214, Saturday sample")
    across(d, "A3", "Pass", "Top-up share", "Big share", "Top-up mean", "Big mean")
    across(d, "F3", "Top-up SD", "Big SD")
    d.put("A4:A10", list(range(7)))
    across(d, "B4", 0.5, 0.5, "=LN(15)", "=LN(50)", 0.6, 0.6, start=True)
    d.put("Till!A1:I1", columns)
    d.put("Till!A2:A53", [f"R{70311 + 7 * i}" for i in range(52)])
    d.put("Till!B2:B53", np.exp(sample(1, (32, 2.5, 0.5), (20, 4.1, 0.35))).round(2))
    d.put("Till!C2:C53", "=LN(Baskets[[#This Row],[Spend]])")
    d.tables["Till"] = [SheetTable("Baskets", Area.parse("A2:I53"), tuple(columns))]
    for t in range(1, 7):
        r, p, x, c = t + 4, f"Baskets[Big{t}]", "Baskets[LnSpend]", letter(t + 2)
        small, big = (
            f"Segments!${w}${r - 1}*_xlfn.NORM.DIST(Baskets[[#This Row],[LnSpend]],"
            f"Segments!${m}${r - 1},Segments!${s}${r - 1},FALSE)"
            for w, m, s in ("BDF", "CEG")
        )
        d.put(f"Till!{c}2:{c}53", f"={big}/({small}+{big})")
        spend = "Baskets[Spend]" if slip == "one" and t == 6 else x
        across(d, f"B{r}", f"=1-C{r}", f"=AVERAGE({p})")
        d.put(f"D{r}", f"=SUMPRODUCT(1-{p},{x})/(ROWS({p})-SUM({p}))")
        d.put(f"E{r}", f"=SUMPRODUCT({p},{spend})/SUM({p})")
        d.put(f"F{r}", f"=SQRT(SUMPRODUCT(1-{p},({x}-D{r})^2)/(ROWS({p})-SUM({p})))")
        d.put(f"G{r}", f"=SQRT(SUMPRODUCT({p},({x}-E{r})^2)/SUM({p}))")
    across(d, "B12", "Top-up", "Big shop")
    down(d, "A13", "Typical basket (£)", "Baskets per 1,000", "Sales (£)")
    d.put("B13:C13", "=10^D10" if slip == "filled" else "=EXP(D10)")
    d.put("B14:C14", "=ROUND(1000*B10,0)")
    across(d, "B15", "=SUM(Baskets[Spend])-C15", "=SUMPRODUCT(Baskets[Spend],Baskets[Big6])")
    d.results = d.keys("B10:G10")
    return d


@layout(
    one="one copied tab still takes the middle midpoint from two tabs back",
    filled="every spread is measured about the incoming midpoint, not the revised one",
)
def hr_analyst(slip):
    """Pay bands from full-time-equivalent salaries. Each round is a copy of the tab before, with
    helper columns and totals, and the last round's bands go back beside the payroll."""
    d = Draft(36, 3, sheet="Payroll")
    pay = sample(2, (17, 28000, 2800), (12, 42000, 4500), (7, 66000, 7500))
    hours = np.random.default_rng(2).choice([1, 1, 1, 0.8, 0.6], 36)
    across(d, "A1", "Staff no.", "Actual pay", "FTE", "FTE salary", "Band", "Compa-ratio")
    d.put("A2:A37", [1040 + 3 * i for i in range(36)])
    d.put("B2:B37", (pay * hours).round(-1))
    d.put("C2:C37", hours)
    d.put("D2:D37", "=B2/C2")
    for t in range(1, 5):
        s = f"Round{t}!"
        across(d, s + "A1", f"Round {t}", "Junior", "Middle", "Senior")
        down(d, s + "A2", "Share", "Midpoint", "Spread")
        if t == 1:
            guess = [0.4, 0.4, 0.2, 25000, 45000, 70000, 6000, 6000, 9000]
            d.put(s + "B2:D4", guess, start=True)
        else:
            d.put(s + "B2:D4", f"=Round{t - 1}!G2")
        across(d, s + "A6", "Salary", "Junior", "Middle", "Senior", "Total")
        for corner, head in ("F6", "P"), ("I6", "P x pay"), ("L6", "P x dev²"):
            across(d, s + corner, *(f"{head} {band}" for band in ("Jr", "Mid", "Sr")))
        d.put(s + "A7:A42", "=Payroll!D2")
        d.put(s + "B7:D42", "=B$2*NORMDIST($A7,B$3,B$4,0)")
        d.put(s + "E7:E42", "=B7+C7+D7")
        d.put(s + "F7:H42", "=B7/$E7")
        d.put(s + "I7:K42", "=F7*$A7")
        d.put(s + "L7:N42", "=F7*($A7-B$3)^2" if slip == "filled" else "=F7*($A7-G$3)^2")
        d.put(s + "A43", "Total")
        d.put(s + "F43:N43", "=SUM(F7:F42)")
        across(d, s + "F1", "Revised", "Junior", "Middle", "Senior")
        down(d, s + "F2", "Share", "Midpoint", "Spread")
        d.put(s + "G2:I2", "=F43/COUNT(Payroll!$A$2:$A$37)")
        d.put(s + "G3:I3", "=I43/F43")
        d.put(s + "G4:I4", "=SQRT(L43/F43)")
        across(d, s + "K2", "Check", '=IF(ROUND(SUM(G2:I2),6)=1,"OK","ERROR")')
    if slip == "one":
        d.put("Round3!C3", "=Round1!H3")
    d.put("E2:E37", "=INDEX(Round4!$G$1:$I$1,MATCH(MAX(Round4!F7:H7),Round4!F7:H7,0))")
    d.put("F2:F37", "=D2/HLOOKUP(E2,Round4!$G$1:$I$3,3,FALSE)")
    down(d, "H1", ("Band", "Headcount"), "Junior", "Middle", "Senior")
    d.put("I2:I4", "=COUNTIF($E$2:$E$37,H2)")
    d.results = d.keys("Round4!G2:I4")
    return d


@layout(
    one="one pass has the complex calls' total taken from the simple column",
    filled="every share divides by the number of time bands, not of calls",
)
def call_centre_planner(slip):
    """Calls per one-minute band from the switch report, shared between two call types in blocks
    pasted down one sheet. The workload forecast sits at the side."""
    minutes = sample(3, (52, 3.6, 1.1), (28, 8.8, 2.1))
    d = Draft(80, 2, sheet="AHT")
    down(d, "A1", "Handle time split: billing queue", ("From (s)", "To (s)", "Mid (s)", "Calls"))
    d.put("A3:A16", list(range(0, 840, 60)))
    d.put("B3:B16", "=A3+60")
    d.put("C3:C16", "=(A3+B3)/2")
    d.put("D3:D16", np.histogram(minutes.clip(0, 14), range(15))[0])
    across(d, "C17", "Total", "=SUM(D3:D16)")
    across(d, "E18", "First guess", "Simple", "Complex")
    down(d, "E19", "Mix", "AHT", "St dev")
    d.put("F19:G21", [0.5, 0.5, 180, 600, 90, 90], start=True)
    for t in range(1, 8):
        top = 3 + 20 * t
        a, z, total = top + 1, top + 14, top + 15
        across(d, f"A{top}", f"Pass {t}: mid", "Calls", "Curve S", "Curve C", "Both")
        across(d, f"F{top}", "Simple calls", "Complex calls")
        d.put(f"A{a}:B{z}", "=C3")
        curve = f"_xlfn.NORM.DIST($A{a},F${top - 3},F${top - 2},FALSE)"
        d.put(f"C{a}:D{z}", f"={curve}*F${top - 4}")
        d.put(f"E{a}:E{z}", f"=SUM(C{a}:D{a})")
        d.put(f"F{a}:G{z}", f"=IFERROR($B{a}*C{a}/$E{a},0)")
        down(d, f"E{total}", "Calls", "Mix", "AHT", "St dev")
        x, calls = f"$A{a}:$A{z}", f"F{a}:F{z}"
        count = "COUNT" if slip == "filled" else "SUM"
        formulas = (
            f"=SUM({calls})",
            f"=F{total}/{count}($B{a}:$B{z})",
            f"=SUMPRODUCT({x},{calls})/F{total}",
            f"=SQRT(SUMPRODUCT({x}^2,{calls})/F{total}-F{total + 2}^2)",
        )
        for r, formula in enumerate(formulas, total):
            d.put(f"F{r}:G{r}", formula)
    if slip == "one":
        d.put("G118", "=SUM(F104:F117)")
    down(d, "I2", ("Forecast calls/hr", 420), ("Shrinkage", 0.3), ("Occupancy", 0.85))
    down(d, "I6", ("Skill", "Simple", "Complex"), "Erlangs", "Agents")
    d.put("J7:K7", "=$J$2*F159*F160/3600")
    d.put("J8:K8", "=ROUNDUP(J7/$J$4/(1-$J$3),0)")
    d.results = d.keys("F159:G161")
    return d


@layout(
    one="the BIC counts four free parameters instead of five",
    filled="the subprime density is cumulative in every row",
)
def credit_risk_analyst(slip):
    """Solver minimises the negative log-likelihood of bureau scores over unconstrained inputs.
    Parameters have names, and a validation box compares the fit with a single normal."""
    scores = sample(4, (20, 560, 42), (50, 705, 38)).round()
    w, m, s = converged(scores, [0.3, 0.7], [550, 700], [40, 40])
    d = Draft(70, 2, sheet="Model")
    down(d, "A1", "Application score distribution", "Solver: minimise B11 by changing B4:B8")
    down(d, "A4", "logit(subprime share)", "Mean subprime", "Mean prime")
    down(d, "A7", "ln SD subprime", "ln SD prime")
    d.put("B4:B8", np.array([np.log(w[0] / w[1]), *m, *np.log(s)]).round(6), start=True)
    down(d, "D4", ("Subprime share", "=1/(1+EXP(-B4))"), ("SD subprime", "=EXP(B7)"))
    across(d, "D6", "SD prime", "=EXP(B8)")
    named = {"p_sub": "E$4", "mu_sub": "B$5", "mu_prime": "B$6", "sd_sub": "E$5", "sd_prime": "E$6"}
    d.names = {name: f"Model!${cell}" for name, cell in named.items()}
    d.names["Scores"] = "Sample!$B$2:$B$71"
    across(d, "Sample!A1", "Account", "Score", "f subprime", "f prime", "ln L", "P(subprime)")
    d.put("Sample!A2:A71", [f"AC{50210 + 13 * i}" for i in range(70)])
    d.put("Sample!B2:B71", scores)
    kind = "TRUE" if slip == "filled" else "FALSE"
    d.put("Sample!C2:C71", f"=_xlfn.NORM.DIST(B2,mu_sub,sd_sub,{kind})")
    d.put("Sample!D2:D71", "=_xlfn.NORM.DIST(B2,mu_prime,sd_prime,FALSE)")
    d.put("Sample!E2:E71", "=LN(p_sub*C2+(1-p_sub)*D2)")
    d.put("Sample!F2:F71", "=p_sub*C2/EXP(E2)")
    across(d, "B10", "Mixture", "Single normal")
    single = "_xlfn.NORM.DIST(Scores,AVERAGE(Scores),_xlfn.STDEV.P(Scores),FALSE)"
    across(d, "A11", "Negative LL", "=-SUM(Sample!E2:E71)", f"=-SUMPRODUCT(LN({single}))")
    across(d, "A12", "AIC", "=2*B11+2*5", "=2*C11+2*2")
    free = 4 if slip == "one" else 5
    across(d, "A13", "BIC", f"=2*B11+{free}*LN(COUNT(Scores))", "=2*C11+2*LN(COUNT(Scores))")
    across(d, "A14", "Preferred", "=IF(B13<C13,B10,C10)")
    down(d, "A16", ("Policy cut-off", 620), "Expected declines", "Sample declines")
    d.put(
        "B17",
        "=p_sub*_xlfn.NORM.DIST(B16,mu_sub,sd_sub,TRUE)"
        "+(1-p_sub)*_xlfn.NORM.DIST(B16,mu_prime,sd_prime,TRUE)",
    )
    d.put("B18", '=COUNTIF(Scores,"<"&B16)/COUNT(Scores)')
    d.results = d.keys("B11")
    return d


@layout(
    one="one sale's prime likelihood has been overtyped with zero",
    filled="the subject properties' probabilities leave out the market shares",
)
def property_valuer(slip):
    """Comparable sales as a rate per square metre. There is one step, whose revised figures were
    pasted over the adopted ones until they settled. Three subject properties are then placed."""
    area = np.random.default_rng(5).integers(55, 160, 33)
    price = (area * sample(5, (10, 2700, 230), (16, 3750, 280), (7, 5100, 420))).round(-3)
    fit = converged(price / area, [0.3, 0.5, 0.2], [2700, 3700, 5100], [300, 300, 400])
    d = Draft(33, 3, sheet="Comparables")
    tiers = "Unmodernised", "Standard", "Prime"
    d.put("A1", "Market tiers. Copy G4:I6, paste values at B4, and repeat until settled.")
    down(d, "A3", ("Adopted", "Share", "£/m²", "SD"), *tiers)
    down(d, "F3", ("Revised", "Share", "£/m²", "SD", "Movement"), *tiers)
    d.put("B4:D6", np.column_stack(fit).round(4).ravel(), start=True)
    across(d, "A9", "Ref", "Price", "GIA m²", "£/m²", *tiers, *(f"% {tier}" for tier in tiers))
    d.put("A10:A42", [f"Comp {i + 1}" for i in range(33)])
    d.put("B10:B42", price)
    d.put("C10:C42", area)
    d.put("D10:D42", "=B10/C10")
    across(d, "A45", "Subject", "Asking", "GIA m²", "£/m²", *tiers, "Indicated value")
    down(d, "A46", ("Plot 1", 295000, 92), ("Plot 2", 480000, 108), ("Plot 3", 262000, 70))
    d.put("D46:D48", "=B46/C46")
    for r, c, p in zip((4, 5, 6), "EFG", "HIJ", strict=True):
        d.put(f"{c}10:{c}42", f"=$B${r}*EXP(-0.5*((D10-$C${r})/$D${r})^2)/($D${r}*SQRT(2*PI()))")
        share = f"{p}10:{p}42"
        across(d, f"G{r}", f"=AVERAGE({share})", f"=SUMPRODUCT({share},D10:D42)/SUM({share})")
        d.put(f"I{r}", f"=(SUMPRODUCT({share}*(D10:D42-H{r})^2)/SUM({share}))^0.5")
        own, every = (f"G${r}*", "G$4:G$6*") if slip != "filled" else ("", "")
        d.put(
            f"{c}46:{c}48",
            f"={own}NORMDIST(D46,H${r},I${r},FALSE)"
            f"/SUMPRODUCT({every}NORMDIST(D46,H$4:H$6,I$4:I$6,FALSE))",
        )
    d.put("H10:J42", "=E10/SUM($E10:$G10)")
    if slip == "one":
        d.put(f"G{10 + np.argmin(abs(price / area - 4700))}", 0)
    d.put("J4:J6", '=IF(ABS(H4-C4)<0.5,"Settled","Paste again")')
    d.put("H46:H48", "=ROUND(C46*(E46*$H$4+F46*$H$5+G46*$H$6),-3)")
    d.results = d.keys("G4:I6")
    return d


@layout(
    one="one peak variance stops at noon, though its total covers the whole day",
    filled="every density is given the variance where it needs the standard deviation",
)
def demand_analyst(slip):
    """A day's 48 settlement periods run across the sheet, as the meter export has them. Each
    iteration is a band of rows with its parameters in the frozen columns on the left."""
    shape = np.repeat([21.0, 33, 44, 33, 21], [13, 19, 9, 4, 3])
    load = shape + np.random.default_rng(6).normal(0, 0.085 * shape)
    d = Draft(48, 3, sheet="Feeder")
    states = "Base", "Shoulder", "Peak"
    d.put("A1", "Feeder 7 load states, winter weekday")
    down(d, "G2", "Period", "MWh", "MW")
    d.put("H2:BC2", list(range(1, 49)))
    d.put("H3:BC3", (load / 2).round(2))
    d.put("H4:BC4", "=H3*2")
    down(d, "A6", ("Seed", "Periods", "Weight", "Mean MW", "Variance"), *states)
    for r, q in (7, 0.15), (8, 0.5), (9, 0.9):
        seed = "=1/3", f"=PERCENTILE($H$4:$BC$4,{q})", "=VARP($H$4:$BC$4)/4"
        across(d, f"C{r}", *seed, start=True)
    for t in range(1, 9):
        r = 7 + 9 * t
        p, z = r - 9, r + 2
        down(d, f"A{r - 1}", (f"Iteration {t}", "Periods", "Weight", "Mean MW", "Variance"))
        down(d, f"A{r}", *states)
        down(d, f"G{r - 4}", *(f"w·f {s}" for s in states), "Sum", *(f"P {s}" for s in states))
        sd = f"$E{p}" if slip == "filled" else f"SQRT($E{p})"
        d.put(f"H{r - 4}:BC{r - 2}", f"=$C{p}*_xlfn.NORM.DIST(H$4,$D{p},{sd},FALSE)")
        d.put(f"H{r - 1}:BC{r - 1}", f"=SUM(H{r - 4}:H{r - 2})")
        d.put(f"H{r}:BC{z}", f"=H{r - 4}/H${r - 1}")
        d.put(f"B{r}:B{z}", f"=SUM(H{r}:BC{r})")
        d.put(f"C{r}:C{z}", f"=B{r}/48")
        d.put(f"D{r}:D{z}", f"=SUMPRODUCT(H{r}:BC{r},$H$4:$BC$4)/B{r}")
        d.put(f"E{r}:E{z}", f"=SUMPRODUCT(H{r}:BC{r},POWER($H$4:$BC$4-D{r},2))/B{r}")
        across(d, f"A{r - 3}", "LL going in", f"=SUMPRODUCT(LN(H{r - 1}:BC{r - 1}))")
    if slip == "one":
        d.put("E72", "=SUMPRODUCT(H72:AE72,POWER($H$4:$AE$4-D72,2))/B72")
    down(d, "A2", ("Hours at peak", "=B81/2"), ("Peak P95 (MW)", "=NORMINV(0.95,D81,SQRT(E81))"))
    across(d, "A4", "Load factor", "=AVERAGE(H4:BC4)/MAX(H4:BC4)")
    d.results = d.keys("C79:E81")
    return d


@layout(
    one="one go's steady-group spread uses the fast group's average",
    filled="each fast average divides by the runners above 50%, not the sum of the chances",
)
def sports_coach(slip):
    """Club 5 km results as clock times, turned into minutes. Each go adds two columns of chances,
    with the group figures underneath, and the last go picks the training groups."""
    seconds = sample(7, (10, 1190, 70), (14, 1560, 140)).round()
    d = Draft(24, 2, sheet="5k")
    down(d, "A1", "Time trial: who trains with whom", ("Bib", "Time", "Minutes"))
    d.put("A3:A26", list(range(101, 125)))
    d.put("B3:B26", np.sort(seconds) / 86400)
    d.put("C3:C26", "=B3*24*60")
    down(d, "C28", "Runners", "Fraction", "Average", "Spread")
    across(d, "D27", "Fast guess", "Steady guess")
    d.put("D29:E31", [0.5, 0.5, 19, 28, 3, 3], start=True)
    x = "$C$3:$C$26"
    for t in range(1, 11):
        u, v, f, s = (letter(2 * t + i) for i in range(1, 5))
        across(d, f"{f}2", f"Fast {t}", f"Steady {t}")
        fast, steady = (f"{c}$29*NORMDIST($C3,{c}$30,{c}$31,FALSE)" for c in (u, v))
        d.put(f"{f}3:{f}26", f"=({fast})/(({fast})+({steady}))")
        d.put(f"{s}3:{s}26", f"=1-{f}3")
        d.put(f"{f}28:{s}28", f"=SUM({f}3:{f}26)")
        d.put(f"{f}29:{s}29", f"={f}28/24")
        d.put(f"{f}30:{s}30", f"=SUMPRODUCT({f}3:{f}26*{x})/{f}28")
        d.put(f"{f}31:{s}31", f"=SQRT(SUMPRODUCT({f}3:{f}26*({x}-{f}30)*({x}-{f}30))/{f}28)")
        if slip == "filled":
            d.put(f"{f}30", f'=SUMPRODUCT({f}3:{f}26*{x})/COUNTIF({f}3:{f}26,">0.5")')
    if slip == "one":
        d.put("W31", f"=SQRT(SUMPRODUCT(W3:W26*({x}-V30)*({x}-V30))/W28)")
    d.put("Z2", "Group")
    d.put("Z3:Z26", '=IF(X3>0.5,"Fast","Steady")')
    down(d, "A33", ("Session", "Fast", "Steady"), "Pace per km", "How many")
    d.put("B34:C34", '=TEXT(X30/5/1440,"mm:ss")')
    d.put("B35:C35", "=COUNTIF($Z$3:$Z$26,B33)")
    d.results = d.keys("X29:Y31")
    return d


@layout(
    one="the pass mark's equation has the ratio of the two shares upside down",
    filled="every secure density is multiplied by the not-secure share",
)
def exam_officer(slip):
    """Marks from two papers are totalled. Each cycle is a set of columns on a workings sheet, fed
    from a history table, and the board's sheet solves for the mark where the curves cross."""
    total = sample(8, (19, 36, 8), (41, 64, 9)).round()
    first = (total * np.random.default_rng(8).uniform(0.4, 0.6, 60)).round()
    d = Draft(60, 2, sheet="Board")
    across(d, "Marks!A1", "Candidate", "Paper 1", "Paper 2", "Total", "Result")
    d.put("Marks!A2:A61", list(range(4001, 4061)))
    d.put("Marks!B2:B61", first)
    d.put("Marks!C2:C61", total - first)
    d.put("Marks!D2:D61", "=SUM(B2:C2)")
    d.put("Marks!E2:E61", '=IF(D2>=Board!$B$26,"Pass","Fail")')
    down(d, "A1", "Standard setting: summer series", ("Last year's pass mark", 50))
    across(d, "A4", "Cycle", "Not secure %", "Mean", "SD", "Secure %", "Mean", "SD", "Log-lik.")
    d.put("A5:A17", list(range(13)))
    marks = "Marks!$D$2:$D$61"
    below, above = (f'=AVERAGEIF({marks},"{sign}"&B2)' for sign in ("<", ">="))
    share = f'=100*COUNTIF({marks},"<"&B2)/COUNT({marks})'
    across(d, "B5", share, below, 10, "=100-B5", above, 10, start=True)
    d.put("Workings!A2", "Mark")
    d.put("Workings!A3:A62", "=Marks!D2")
    for t in range(1, 13):
        a, b, p, q = (letter(5 * t - 3 + i) for i in range(4))
        r, x = t + 4, "Workings!$A$3:$A$62"
        down(d, f"Workings!{a}1", f"Cycle {t}", ("Not secure", "Secure", "P(not)", "P(secure)"))
        for c, own, (w, m, s) in (a, p, "BCD"), (b, q, "EFG"):
            used = "B" if slip == "filled" else w
            curve = f"_xlfn.NORM.DIST($A3,Board!${m}${r},Board!${s}${r},FALSE)"
            d.put(f"Workings!{c}3:{c}62", f"=Board!${used}${r}/100*{curve}")
            d.put(f"Workings!{own}3:{own}62", f"={c}3/({a}3+{b}3)")
            part = f"Workings!{own}3:{own}62"
            d.put(f"{w}{r + 1}", f"=100*SUM({part})/COUNT({x})")
            d.put(f"{m}{r + 1}", f"=SUMPRODUCT({part},{x})/SUM({part})")
            d.put(f"{s}{r + 1}", f"=SQRT(SUMPRODUCT({part},({x}-{m}{r + 1})^2)/SUM({part}))")
        d.put(f"H{r}", f"=SUMPRODUCT(LN(Workings!{a}3:{a}62+Workings!{b}3:{b}62))")
    odds = "B17*G17/(E17*D17)" if slip != "one" else "E17*G17/(B17*D17)"
    down(
        d,
        "A21",
        "Where the curves cross",
        ("a", "=1/(2*G17^2)-1/(2*D17^2)"),
        ("b", "=C17/D17^2-F17/G17^2"),
        ("c", f"=F17^2/(2*G17^2)-C17^2/(2*D17^2)+LN({odds})"),
        ("Crossing", "=(-B23-SQRT(B23^2-4*B22*B24))/(2*B22)"),
        ("Pass mark", "=ROUNDUP(B25,0)"),
        ("Pass rate", '=COUNTIF(Marks!E2:E61,"Pass")/COUNT(Marks!A2:A61)'),
        ("Scripts to re-mark", f'=COUNTIFS({marks},">="&B26-2,{marks},"<"&B26)'),
    )
    d.results = d.keys("B17:G17")
    return d


@layout(
    one="one step's probabilities are divided by the row totals of the step before",
    filled="every standard deviation divides by all deliveries, not the lane's share of them",
)
def logistics_planner(slip):
    """Transit hours from dispatch and delivery stamps. Each step is a few array formulas over
    all three lanes at once, with MMULT for the totals, in blocks running to the right."""
    hours = sample(9, (20, 22, 3), (16, 36, 5), (9, 62, 9))
    sent = 45719 + np.arange(45) // 5 + np.random.default_rng(9).integers(28, 68, 45) / 96
    d = Draft(45, 3, sheet="Fit")
    lanes = "Direct", "Via hub", "Held"
    across(d, "TMS!A1", "Consignment", "Dispatched", "Delivered", "Hours")
    d.put("TMS!A2:A46", [f"CN{88100 + i}" for i in range(45)])
    d.put("TMS!B2:B46", sent)
    d.put("TMS!C2:C46", sent + (hours * 60).round() / 1440)
    d.put("TMS!D2:D46", "=(C2-B2)*24")
    d.names["Transit"] = "TMS!$D$2:$D$46"
    down(d, "A1", ("Start", *lanes), "Share", "Mean h", "SD h")
    d.put("B2:D4", [0.4, 0.4, 0.2, 24, 48, 72, 8, 8, 12], start=True)
    old, totals = [f"B{r}:D{r}" for r in (2, 3, 4)], []
    for t in range(1, 6):
        a, _, c, total, e, _, g = (letter(8 * t - 3 + i) for i in range(7))
        dens, resp = f"{a}8:{c}52", f"{e}8:{g}52"
        w, m, s, size = (f"{e}{r}:{g}{r}" for r in (2, 3, 4, 5))
        totals.append(f"{total}8:{total}52")
        down(d, f"{total}1", (f"Step {t}", *lanes), "Share", "Mean h", "SD h", "Loads")
        across(d, f"{a}7", *lanes, "Total", *(f"P {lane}" for lane in lanes))
        d.put(dens, f"{{={old[0]}*_xlfn.NORM.DIST(Transit,{old[1]},{old[2]},FALSE)}}")
        d.put(totals[-1], f"{{=MMULT({dens},{{1;1;1}})}}")
        d.put(resp, f"{{={dens}/{totals[-2 if slip == 'one' and t == 4 else -1]}}}")
        d.put(size, f"=SUM({e}8:{e}52)")
        d.put(w, f"{{={size}/ROWS(Transit)}}")
        d.put(m, f"{{=MMULT(TRANSPOSE(Transit),{resp})/{size}}}")
        for i in range(3):
            own = letter(8 * t + 1 + i)
            squares = f"SUM({own}8:{own}52*(Transit-{own}3)^2)"
            divisor = "ROWS(Transit)" if slip == "filled" else f"{own}5"
            d.put(f"{own}4", f"{{=SQRT({squares}/{divisor})}}")
        old = w, m, s
    down(d, "A7", ("Promise (h)", "On time", "Actual"), 24, 48, 72, 96)
    for r in range(8, 12):
        d.put(f"B{r}", f"{{=SUM({w}*_xlfn.NORM.DIST(A{r},{m},{s},TRUE))}}")
    d.put("C8:C11", '=COUNTIF(Transit,"<="&A8)/ROWS(Transit)')
    d.results = d.keys("AP2:AR4")
    return d


@layout(
    one="the final log-likelihood uses LOG, which is base 10, instead of LN",
    filled="every step's engaged variance is weighted by the squared probability",
)
def web_analyst(slip):
    """Session seconds on a log scale. One LET formula does a whole step and spills five
    parameters along its row, and it is filled down for fifteen steps."""
    d = Draft(64, 2, sheet="EM")
    across(d, "Export!A1", "session_id", "device", "duration_s", "log10_s", "p_engaged")
    d.put("Export!A2:A65", [f"s{9000 + 37 * i:x}" for i in range(64)])
    d.put("Export!B2:B65", ["desktop" if i % 3 == 0 else "mobile" for i in range(64)])
    d.put("Export!C2:C65", (10 ** sample(10, (27, 1.1, 0.3), (37, 2.3, 0.36))).round())
    d.put("Export!D2:D65", "=LOG10(C2)")
    d.put("A1", "Bounce or engaged, landing page sessions")
    across(d, "A3", "step", "w_engaged", "mu_bounce", "mu_engaged", "sd_bounce", "sd_engaged")
    d.put("A4:A19", list(range(16)))
    d.put("B4:F4", [0.5, 1, 2, 0.5, 0.5], start=True)
    weight = "@p^2" if slip == "filled" else "@p"
    for r in range(4, 19):
        step = (
            "_xlfn.LET(@x,Export!$D$2:$D$65,"
            f"@lo,(1-B{r})*_xlfn.NORM.DIST(@x,C{r},E{r},FALSE),"
            f"@hi,B{r}*_xlfn.NORM.DIST(@x,D{r},F{r},FALSE),@p,@hi/(@lo+@hi),@q,1-@p,"
            "@m_lo,SUM(@q*@x)/SUM(@q),@m_hi,SUM(@p*@x)/SUM(@p),"
            "_xlfn.HSTACK(AVERAGE(@p),@m_lo,@m_hi,SQRT(SUM(@q*(@x-@m_lo)^2)/SUM(@q)),"
            f"SQRT(SUM({weight}*(@x-@m_hi)^2)/SUM(@p))))"
        )
        d.put(f"B{r + 1}:F{r + 1}", "{=" + step.replace("@", "_xlpm.") + "}")
    d.put("G3", "change")
    d.put("G5:G19", "=ABS(C5-C4)+ABS(D5-D4)")
    bounce = "(1-EM!$B$19)*_xlfn.NORM.DIST({0},EM!$C$19,EM!$E$19,FALSE)"
    engaged = "EM!$B$19*_xlfn.NORM.DIST({0},EM!$D$19,EM!$F$19,FALSE)"
    d.put("Export!E2:E65", f"=1/(1+{bounce}/({engaged}))".format("D2"))
    mixture = f"{bounce}+{engaged}".replace("EM!", "").format("Export!D2:D65")
    down(d, "I3", "log-likelihood", ("median bounce (s)", "=10^C19"))
    d.put("J3", f"{{=SUM({'LOG' if slip == 'one' else 'LN'}({mixture}))}}")
    down(d, "I5", ("median engaged (s)", "=10^D19"), ("device", "engaged"), "desktop", "mobile")
    d.put("J7:J8", "=AVERAGEIF(Export!$B$2:$B$65,I7,Export!$E$2:$E$65)")
    d.results = d.keys("B19:F19")
    return d
