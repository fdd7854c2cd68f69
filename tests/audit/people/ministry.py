"""Mixture fits as analysts in government departments lay them out."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letter

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable

NORM = "_xlfn.NORM.DIST"


def sample(seed, digits, *groups):
    """Shuffled values from groups given as (count, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, count) for count, mean, sd in groups])
    return rng.permutation(values).round(digits)


def columns(first, count):
    return [letter(first + offset) for offset in range(count)]


def across(d, address, *contents):
    """Type labels, values and formulas into a row, from one cell rightwards."""
    sheet, row, column = d.keys(address)[0]
    for offset, content in enumerate(contents):
        d.put(f"{sheet}!{letter(column + offset)}{row + 1}", content)


def down(d, address, *lines):
    """Type one row under another."""
    sheet, row, column = d.keys(address)[0]
    for offset, line in enumerate(lines):
        across(d, f"{sheet}!{letter(column)}{row + 1 + offset}", *line)


@layout(
    one="one standard deviation is taken about the other segment's mean",
    filled="new registrations are scored with LOG where the fit used LN",
)
def tax_analyst(slip):
    """Turnovers in a table with a log column, two columns a pass, and results back in pounds."""
    d = Draft(48, 2, sheet="Returns")
    turnover = np.exp(sample(101, 4, (31, 11.1, 0.6), (17, 13.4, 0.8))).round(-1)
    heads = ("Trader", "Turnover", "LnTurnover")
    down(d, "A1", ["VAT returns: annual turnover (£), sample of traders"], [], heads)
    d.put("A4:A51", [f"T{40210 + 37 * i}" for i in range(48)])
    d.put("B4:B51", turnover)
    d.put("C4:C51", "=LN(Traders[[#This Row],[Turnover]])")
    d.tables["Returns"] = [SheetTable("Traders", Area.parse("A4:C51"), heads)]
    d.sheet, x = "EM", "Traders[LnTurnover]"
    d.put("A1:A6", ["Two segments, log scale", "Pass", "Segment", "Share", "Mu", "Sigma"])
    across(d, "B2", "Start")
    across(d, "B3", "Small", "Large")
    d.put("B4:C4", [0.5, 0.5], start=True)
    across(d, "B5", f"=QUARTILE({x},1)", f"=QUARTILE({x},3)")
    across(d, "B6", f"=STDEV({x})", f"=STDEV({x})")
    d.starts.update(d.keys("B5:C6"))
    d.put("A8", "ln turnover")
    d.put("A9:A56", "=Returns!C4")
    for step in range(1, 11):
        p, q, a, b = columns(2 * step - 1, 4)
        d.put(f"{a}2", step)
        across(d, f"{a}3", "Small", "Large")
        across(d, f"{a}8", "P(small)", "P(large)")
        small, large = (f"{c}$4*{NORM}($A9,{c}$5,{c}$6,FALSE)" for c in (p, q))
        d.put(f"{a}9:{a}56", f"={small}/({small}+{large})")
        d.put(f"{b}9:{b}56", f"=1-{a}9")
        r = f"{a}9:{a}56"
        d.put(f"{a}4:{b}4", f"=AVERAGE({r})")
        d.put(f"{a}5:{b}5", f"=SUMPRODUCT({r},{x})/SUM({r})")
        d.put(f"{a}6:{b}6", f"=SQRT(SUMPRODUCT({r},({x}-{a}5)^2)/SUM({r}))")
    if slip == "one":
        d.put("S6", f"=SQRT(SUMPRODUCT(S9:S56,({x}-R5)^2)/SUM(S9:S56))")
    d.results = d.keys("V4:W6")
    d.sheet = "Briefing"
    across(d, "A1", "Trader segments", "Small", "Large")
    d.put("A2:A6", ["Share", "Mu", "Sigma", "Median turnover (£)", "Mean turnover (£)"])
    d.put("B2:C4", "=EM!V4")
    d.put("B5:C5", "=ROUND(EXP(B3),-3)")
    d.put("B6:C6", "=ROUND(EXP(B3+B4^2/2),-3)")
    across(d, "A8", "New registration (£)", "Small", "Large", "P(large)", "Route to")
    d.put("A9:A13", [42000, 90000, 185000, 310000, 1250000])
    log = "LOG" if slip == "filled" else "LN"
    d.put("B9:C13", f"=B$2*{NORM}({log}($A9),B$3,B$4,FALSE)")
    d.put("D9:D13", "=C9/(B9+C9)")
    d.put("E9:E13", '=IF(D9>0.5,"Mid-size team","Small business team")')
    return d


@layout(
    one="BIC counts the distinct marks instead of the pupils",
    filled="the squared deviations are weighted by probability, without the number of pupils",
)
def education_statistician(slip):
    """Marks out of 20 with the number of pupils on each, and a copied sheet per iteration."""
    d = Draft(80, 2, sheet="Marks")
    marks = sample(102, 0, (30, 6.5, 2.0), (50, 14, 2.4)).clip(0, 20).astype(int)
    down(d, "A1", ["Pilot numeracy paper: mark distribution"], [], ["Mark", "Pupils", "Cum. %"])
    d.put("A4:A24", np.arange(21))
    d.put("B4:B24", np.bincount(marks, minlength=21))
    d.put("C4:C24", "=100*SUM(B$4:B4)/B$25")
    across(d, "A25", "All pupils", "=SUM(B4:B24)")
    groups = ["Working towards", "Expected"]
    across(d, "E3", "Starting values", *groups)
    d.put("E4:E6", ["Proportion", "Mean", "SD"])
    d.put("F4:G6", [0.5, 0.5, 5, 15, 3, 3], start=True)
    source = "Marks!F4"
    for step in range(1, 7):
        d.sheet = f"Iter {step}"
        across(d, "A1", f"Iteration {step}", *groups, "Updated", *groups)
        d.put("A2:A4", ["Proportion", "Mean", "SD"])
        d.put("D2:D4", ["Proportion", "Mean", "SD"])
        d.put("B2:C4", f"={source}")
        across(d, "A6", "x", "f", "p1·φ1", "p2·φ2", "z1", "z2", "f·z1", "f·z2")
        across(d, "I6", "f·z1·x", "f·z2·x", "f·z1·d²", "f·z2·d²")
        d.put("A7:B27", "=Marks!A4")
        d.put("C7:D27", f"=B$2*{NORM}($A7,B$3,B$4,FALSE)")
        d.put("E7:F27", "=C7/SUM($C7:$D7)")
        d.put("G7:H27", "=$B7*E7")
        d.put("I7:J27", "=G7*$A7")
        d.put("K7:L27", f"={'E7' if slip == 'filled' else 'G7'}*($A7-E$3)^2")
        across(d, "A28", "Total", "=SUM(B7:B27)")
        d.put("G28:L28", "=SUM(G7:G27)")
        d.put("E2:F2", "=G28/$B28")
        d.put("E3:F3", "=I28/G28")
        d.put("E4:F4", "=SQRT(K28/G28)")
        source = f"'{d.sheet}'!E2"
    d.results = d.keys("E2:F4")
    d.sheet = "Table 1"
    across(d, "A1", "Table 1: fitted attainment groups", *groups)
    d.put("A2:A4", ["Proportion", "Mean", "SD"])
    d.put("B2:C4", f"={source}")
    across(d, "A6", "Mark", "Observed", "Density", "Fitted pupils", "f·ln(density)")
    d.put("A7:B27", "=Marks!A4")
    d.put("C7:C27", f"=$B$2*{NORM}(A7,$B$3,$B$4,FALSE)+$C$2*{NORM}(A7,$C$3,$C$4,FALSE)")
    d.put("D7:D27", "=ROUND(C7*Marks!$B$25,1)")
    d.put("E7:E27", "=B7*LN(C7)")
    down(d, "G1", ["Log-likelihood", "=SUM(E7:E27)"], ["Parameters", 5], ["AIC", "=2*H2-2*H1"])
    across(d, "G4", "BIC", f"=H2*LN({'COUNT' if slip == 'one' else 'SUM'}(B7:B27))-2*H1")
    return d


@layout(
    one="one fleet's mean is divided by the neighbouring fleet's vessel count",
    filled="the total density adds only the first two fleets",
)
def fisheries_economist(slip):
    """Vessel lengths in three fleets. Rounds run down the sheet, each with a fleet table."""
    d = Draft(45, 3, sheet="Vessels")
    fleets = ["Inshore", "Nephrops", "Whitefish"]
    across(d, "A1", "Vessel", "Length (m)", "Landings (£k)", *fleets, "Segment")
    length = sample(103, 1, (20, 9, 1.5), (15, 16.5, 2.3), (10, 26, 3.4))
    d.put("A2:A46", [f"V{i:03}" for i in range(1, 46)])
    d.put("B2:B46", length)
    d.put("C2:C46", (length**2 * sample(203, 2, (45, 1.4, 0.25))).round())
    d.sheet = "Segmentation"
    heads = ["Fleet", "Vessels", "Share", "Mean length", "Variance"]
    down(d, "K1", ["Initial segmentation"], heads)
    d.put("K3:K5", fleets)
    d.put("M3:M5", "=1/3", start=True)
    d.put("N3:O5", [8, 9, 15, 9, 24, 9], start=True)
    old = 3
    for step in range(8):
        top, end = 9 + 49 * step, 53 + 49 * step
        across(d, f"A{top - 2}", f"Round {step + 1}")
        across(d, f"A{top - 1}", "Length", *fleets, "All", *(f"Pr {f}" for f in fleets))
        d.put(f"A{top}:A{end}", "=Vessels!B2")
        d.put(f"E{top}:E{end}", f"=SUM(B{top}:{'C' if slip == 'filled' else 'D'}{top})")
        d.put(f"F{top}:H{end}", f"=B{top}/$E{top}")
        across(d, f"K{top - 1}", *heads)
        x = f"$A{top}:$A{end}"
        for j, (c, p) in enumerate(zip("BCD", "FGH", strict=True)):
            was, row, r = old + j, top + j, f"{p}{top}:{p}{end}"
            d.put(f"{c}{top}:{c}{end}", f"=M${was}*NORMDIST($A{top},N${was},SQRT(O${was}),0)")
            count = row - (slip == "one" and (step, j) == (5, 2))
            across(d, f"K{row}", fleets[j], f"=SUM({r})", f"=L{row}/L${top + 3}")
            d.put(f"N{row}", f"=SUMPRODUCT({x},{r})/L{count}")
            d.put(f"O{row}", f"=SUMPRODUCT({r}*({x}-N{row})^2)/L{row}")
        across(d, f"K{top + 3}", "Total")
        d.put(f"L{top + 3}:M{top + 3}", f"=SUM(L{top}:L{top + 2})")
        old = top
    d.results = d.keys(f"M{old}:O{old + 2}")
    d.sheet = "Vessels"
    for j, c in enumerate("DEF"):
        share, mean, variance = (f"Segmentation!${p}${old + j}" for p in "MNO")
        d.put(f"{c}2:{c}46", f"={share}*NORMDIST($B2,{mean},SQRT({variance}),0)")
    d.put("G2:G46", "=INDEX($D$1:$F$1,MATCH(MAX(D2:F2),D2:F2,0))")
    across(d, "I1", "Fleet", "Vessels", "Landings (£k)", "Per vessel")
    d.put("I2:I4", fleets)
    d.put("J2:J4", "=COUNTIF($G$2:$G$46,I2)")
    d.put("K2:K4", "=SUMIF($G$2:$G$46,I2,$C$2:$C$46)")
    d.put("L2:L4", "=IFERROR(K2/J2,0)")
    return d


@layout(
    one="the cutoff's linear coefficient divides by standard deviations instead of variances",
    filled="the negative mean is weighted by the probability of being positive",
)
def animal_health_epidemiologist(slip):
    """S/P ratios from optical densities, a row of posteriors per iteration, and a solved cutoff."""
    d = Draft(40, 2, sheet="Plate")
    down(d, "A1", ["Johne's ELISA, herd screen"], ["Neg control", 0.06], ["Pos control", 1.41])
    across(d, "A5", "Ear tag", "OD450", "S/P %", "Result")
    d.put("A6:A45", [f"UK{700100 + 3 * i}" for i in range(40)])
    d.put("B6:B45", sample(104, 3, (27, 0.32, 0.1), (13, 0.95, 0.25)))
    d.put("C6:C45", "=100*(B6-$B$2)/($B$3-$B$2)")
    d.put("D6:D45", '=IF(C6>=Cutoff!$B$11,"POS","NEG")')
    d.sheet = "EM"
    across(d, "A1", "Posterior probability of infection for each animal")
    across(d, "A3", "Iter", "Prevalence", "Mean neg", "SD neg", "Mean pos", "SD pos", "S/P %")
    d.put("H3:AU3", "{=TRANSPOSE(Plate!C6:C45)}")
    d.put("A4:A19", np.arange(16))
    d.put("B4:F4", [0.2, 15, 10, 80, 20], start=True)
    pos, neg = f"$B4*{NORM}(H$3,$E4,$F4,FALSE)", f"(1-$B4)*{NORM}(H$3,$C4,$D4,FALSE)"
    d.put("H5:AU19", f"={pos}/({pos}+{neg})")
    x, r = "$H$3:$AU$3", "H5:AU5"
    d.put("B5:B19", f"=AVERAGE({r})")
    d.put("C5:C19", f"=SUMPRODUCT({r if slip == 'filled' else f'1-{r}'},{x})/SUMPRODUCT(1-{r})")
    d.put("D5:D19", f"=SQRT(SUMPRODUCT(1-{r},({x}-C5)^2)/SUMPRODUCT(1-{r}))")
    d.put("E5:E19", f"=SUMPRODUCT({r},{x})/SUM({r})")
    d.put("F5:F19", f"=SQRT(SUMPRODUCT({r},({x}-E5)^2)/SUM({r}))")
    d.results = d.keys("B19:F19")
    d.sheet, power = "Cutoff", "" if slip == "one" else "^2"
    down(
        d,
        "A1",
        ["Cutoff without a gold standard", "Negative", "Positive"],
        ["Proportion", "=1-C2", "=EM!B19"],
        ["Mean", "=EM!C19", "=EM!E19"],
        ["SD", "=EM!D19", "=EM!F19"],
        [],
        ["The curves cross where ax² + bx + c = 0"],
        ["a", "=1/(2*B4^2)-1/(2*C4^2)"],
        ["b", f"=C3/C4{power}-B3/B4{power}"],
        ["c", "=B3^2/(2*B4^2)-C3^2/(2*C4^2)+LN(C2*B4/(B2*C4))"],
        [],
        ["Cutoff (S/P %)", "=(-B8+SQRT(B8^2-4*B7*B9))/(2*B7)"],
        ["Sensitivity", f"=1-{NORM}(B11,C3,C4,TRUE)"],
        ["Specificity", f"={NORM}(B11,B3,B4,TRUE)"],
        ["Reactors", '=COUNTIF(Plate!D6:D45,"POS")'],
        ["For comparison: negative mean + 3 SD", "=B3+3*B4"],
    )
    return d


@layout(
    one="one pasted block still takes a mean from two blocks back",
    filled="the bell curves lack the 2 under the squared distance",
)
def fast_stream_trainee(slip):
    """Days to answer letters. Blocks pasted side by side, with the bell curve typed out."""
    d = Draft(20, 2)
    down(d, "A1", ["Correspondence turnaround - are there two kinds of case? DRAFT v3"])
    d.put("A8", "Working days")
    d.put("A9:A28", sample(105, 0, (12, 11, 3), (8, 24, 5)))
    two = "" if slip == "filled" else "2*"
    for step in range(6):
        a, b, c, e, f, g = columns(2 + 7 * step, 6)
        across(d, f"{a}3", f"Go {step + 1}", "Quick", "Slow")
        d.put(f"{a}4:{a}6", ["Average", "Spread", "% of cases"])
        if step:
            d.put(f"{b}4:{c}6", f"={letter(7 * step - 4)}31")
        else:
            d.put(f"{b}4:{c}6", [8, 20, 5, 5, 0.5, 0.5], start=True)
        across(d, f"{a}8", "Curve quick", "Curve slow", "Chance quick", "Chance slow")
        across(d, f"{f}8", "Quick x days", "Slow x days")
        curve = f"=1/({b}$5*SQRT(2*PI()))*EXP(-(($A9-{b}$4)^2)/({two}{b}$5^2))"
        d.put(f"{a}9:{b}28", curve)
        both = f"({a}9*{b}$6+{b}9*{c}$6)"
        d.put(f"{c}9:{c}28", f"={a}9*{b}$6/{both}")
        d.put(f"{e}9:{e}28", f"={b}9*{c}$6/{both}")
        d.put(f"{f}9:{g}28", f"={c}9*$A9")
        d.put(f"{c}29:{g}29", f"=SUM({c}9:{c}28)")
        d.put(f"{a}31:{a}33", ["New average", "New spread", "New %"])
        d.put(f"{b}31:{c}31", f"={f}29/{c}29")
        d.put(f"{b}32:{c}32", f"=(SUMPRODUCT({c}9:{c}28,($A9:$A28-{b}31)^2)/{c}29)^0.5")
        d.put(f"{b}33:{c}33", f"={c}29/20")
    if slip == "one":
        d.put("AG4", "=S31")
    d.results = d.keys(f"{b}31:{c}33")
    line = f'=TEXT({c}33,"0%")&" of cases are slow, taking about "&ROUND({c}31,0)&" days"'
    down(d, "A35", ["Line for the submission:"], [line], ["Overall average", "=AVERAGE(A9:A28)"])
    return d


@layout(
    one="the objective's range leaves out the last two runs",
    filled="the congested density is cumulative",
)
def transport_modeller(slip):
    """Journey times. Solver minimises the negative log-likelihood over a logit and log SDs."""
    d = Draft(60, 2, sheet="ANPR")
    seconds = sample(106, 0, (39, 500, 45), (21, 780, 130))
    across(d, "A1", "Run", "Journey time (s)", "Minutes", "Free flow", "Congested", "L", "LL")
    d.put("A2:A61", np.arange(1, 61))
    d.put("B2:B61", seconds)
    d.put("C2:C61", "=B2/60")
    share, value = "Calibration!$C$4", "Calibration!$C$"
    d.put("D2:D61", f"={NORM}(C2,{value}5,{value}6,FALSE)")
    d.put("E2:E61", f"={NORM}(C2,{value}7,{value}8,{'TRUE' if slip == 'filled' else 'FALSE'})")
    d.put("F2:F61", f"=(1-{share})*D2+{share}*E2")
    d.put("G2:G61", "=LN(F2)")
    d.put("H1", "P(congested)")
    d.put("H2:H61", f"={share}*E2/F2")
    x, w, mu, s = seconds[:, None] / 60, np.ones(2), np.array([8.0, 13.0]), np.ones(2)
    for _ in range(1000):
        r = w / s * np.exp(-0.5 * ((x - mu) / s) ** 2)
        r /= r.sum(1, keepdims=True)
        w, mu = r.mean(0), (r * x).sum(0) / r.sum(0)
        s = np.sqrt((r * (x - mu) ** 2).sum(0) / r.sum(0))
    d.sheet = "Calibration"
    down(
        d,
        "A1",
        ["Corridor journey time reliability, AM peak"],
        ["Solver: minimise B10 by changing B4:B8 (GRG Nonlinear, unconstrained)"],
        ["Parameter", "Solver variable", "Model value"],
    )
    d.put("A4:A8", ["Congested share", "Free-flow mean", "Free-flow SD", "Cong. mean", "Cong. SD"])
    solved = [np.log(w[1] / w[0]), mu[0], np.log(s[0]), mu[1], np.log(s[1])]
    d.put("B4:B8", np.round(solved, 8), start=True)
    down(d, "C4", ["=EXP(B4)/(1+EXP(B4))"], ["=B5"], ["=EXP(B6)"], ["=B7"], ["=EXP(B8)"])
    single = "AVERAGE(ANPR!C2:C61),_xlfn.STDEV.P(ANPR!C2:C61)"
    down(
        d,
        "A10",
        ["Objective (-LL)", f"=-SUM(ANPR!G2:G{59 if slip == 'one' else 61})"],
        ["AIC", "=2*B10+2*COUNT(B4:B8)"],
        ["Single-regime -LL", f"=-SUMPRODUCT(LN({NORM}(ANPR!C2:C61,{single},FALSE)))"],
        ["Single-regime AIC", "=2*B12+2*2"],
        ["Expected time (min)", "=(1-C4)*C5+C4*C7"],
        ["P(over 15 min)", f"=1-(1-C4)*{NORM}(15,C5,C6,TRUE)-C4*{NORM}(15,C7,C8,TRUE)"],
    )
    d.results = d.keys("B10")
    return d


@layout(
    one="one mean still names the previous cycle's posteriors in its numerator",
    filled="the variances divide by the exposure less one",
)
def pensions_actuary(slip):
    """Ages at retirement. Every range and parameter has a name that ends in its cycle."""
    d = Draft(50, 2, sheet="Data")
    down(d, "A1", ["Scheme experience: age at retirement"], [], ["Member", "Age"])
    d.put("A4:A53", np.arange(5001, 5051))
    d.put("B4:B53", sample(107, 1, (17, 57.5, 2.6), (33, 64.8, 1.5)))
    across(d, "D3", "Retirements", "=COUNT(RetAge)")
    d.names.update(RetAge="Data!$B$4:$B$53", Lives="Data!$E$3")
    d.sheet, kinds = "Basis", ("Early", "Normal")
    stems = [stem + kind for kind in kinds for stem in ("Prop", "Mean", "Var")]
    down(d, "A1", ["Retirement basis by cycle"], [], ["Cycle", *stems])
    d.put("A4:A12", np.arange(9))
    d.put("B4:G4", [0.5, 55, 9, 0.5, 65, 9], start=True)
    d.put("Posteriors!A3", "Age")
    d.put("Posteriors!A4:A53", "{=RetAge}")
    for t in range(9):
        for c, stem in zip("BCDEFG", stems, strict=True):
            d.names[f"{stem}_{t}"] = f"Basis!${c}${4 + t}"
    for t in range(1, 9):
        parts = [
            f"Prop{k}_{t - 1}*{NORM}(RetAge,Mean{k}_{t - 1},SQRT(Var{k}_{t - 1}),FALSE)"
            for k in kinds
        ]
        total = letter(3 * t - 2)
        d.names[f"Mix_{t}"] = f"Posteriors!${total}$4:${total}$53"
        d.put(f"Posteriors!{total}3", f"Mix_{t}")
        d.put(f"Posteriors!{total}4:{total}53", f"{{={'+'.join(parts)}}}")
        for j, kind in enumerate(kinds):
            c, post = letter(3 * t - 1 + j), f"Post{kind}_{t}"
            d.names[post] = f"Posteriors!${c}$4:${c}$53"
            d.put(f"Posteriors!{c}3", post)
            d.put(f"Posteriors!{c}4:{c}53", f"{{={parts[j]}/Mix_{t}}}")
            exposure = f"(SUM({post})-1)" if slip == "filled" else f"SUM({post})"
            across(
                d,
                f"{'BE'[j]}{4 + t}",
                f"=SUM({post})/Lives",
                f"=SUMPRODUCT({post},RetAge)/SUM({post})",
                f"=SUMPRODUCT({post},(RetAge-Mean{kind}_{t})^2)/{exposure}",
            )
    if slip == "one":
        d.put("C10", "=SUMPRODUCT(PostEarly_5,RetAge)/SUM(PostEarly_6)")
    d.results = d.keys("B12:G12")
    blend = "=PropEarly_8*MeanEarly_8+PropNormal_8*MeanNormal_8"
    across(d, "A14", "Mean age reconciles", blend, '=IF(ABS(B14-AVERAGE(RetAge))<0.001,"OK","No")')
    across(d, "A16", "Age", "Retired by age", "Retirement rate")
    d.put("A17:A27", np.arange(55, 66))
    by_age = (f"Prop{k}_8*{NORM}(A17,Mean{k}_8,SQRT(Var{k}_8),TRUE)" for k in kinds)
    d.put("B17:B27", "=" + "+".join(by_age))
    d.put("C17:C26", "=(B18-B17)/(1-B17)")
    return d


@layout(
    one="one iteration's weight is typed over with a rounded value",
    filled="the tracked log-likelihood uses base-10 logarithms",
)
def energy_statistician(slip):
    """Household electricity. One row is a whole iteration, with its changes and a stop flag."""
    d = Draft(64, 2, sheet="Meters")
    across(d, "A1", "Meter", "Annual kWh", "MWh")
    d.put("A2:A65", [f"M{i:04}" for i in range(1, 65)])
    d.put("B2:B65", sample(108, -1, (44, 2900, 700), (20, 6600, 1400)))
    d.put("C2:C65", "=B2/1000")
    d.sheet, x = "Convergence", "Meters!$C$2:$C$65"
    down(d, "A1", ["Standard and electrically heated homes"], ["Tolerance", 0.001])
    across(d, "A4", "Iteration", "w std", "w heat", "mean std", "mean heat", "sd std", "sd heat")
    across(d, "H4", "Log-lik", "Gain", "Largest move", "Status")
    d.put("A5", 0)
    d.put("A6:A30", "=A5+1")
    d.put("B5:G5", [0.5, 0.5, 2.5, 5, 1, 1], start=True)
    parts = [f"{w}5*{NORM}({x},{m}5,{s}5,FALSE)" for w, m, s in ("BDF", "CEG")]
    mix = "+".join(parts)
    for part, (w, m, s) in zip(parts, ("BDF", "CEG"), strict=True):
        r, size = f"{part}/({mix})", f"({w}6*COUNT({x}))"
        d.put(f"{w}6:{w}30", f"=SUMPRODUCT({r})/COUNT({x})")
        d.put(f"{m}6:{m}30", f"=SUMPRODUCT({r},{x})/{size}")
        d.put(f"{s}6:{s}30", f"=SQRT(SUMPRODUCT({r},{x}^2)/{size}-{m}6^2)")
    if slip == "one":
        d.put("B27", 0.68)
    d.put("H5:H30", f"=SUMPRODUCT({'LOG' if slip == 'filled' else 'LN'}({mix}))")
    d.put("I6:I30", "=H6-H5")
    d.put("J6:J30", "=SUMPRODUCT(MAX(ABS(B6:G6-B5:G5)))")
    d.put("K6:K30", '=IF(I6<-0.000000001,"FELL",IF(I6<$B$2,"Converged","Running"))')
    d.results = d.keys("B30:G30")
    down(
        d,
        "M4",
        ["First converged at", '=IFERROR(INDEX(A6:A30,MATCH("Converged",K6:K30,0)),"not yet")'],
        ["Falls in log-lik", '=COUNTIF(K6:K30,"FELL")'],
        ["Final log-lik", "=INDEX(H5:H30,COUNT(H5:H30))"],
        ["Typical standard (kWh)", "=ROUND(D30*1000,-1)"],
        ["Typical heated (kWh)", "=ROUND(E30*1000,-1)"],
        ["Heated homes (%)", "=100*C30"],
    )
    return d


@layout(
    one="one new standard deviation lacks its square root",
    filled="every step's densities keep the starting weights",
)
def welsh_language_officer(slip):
    """Welsh speakers by community, with labels in Welsh and each step's parameters above it."""
    d = Draft(30, 2, sheet="Cymunedau")
    down(d, "A1", ["Canran y siaradwyr Cymraeg fesul cymuned"], [])
    across(d, "A3", "Cymuned", "Poblogaeth", "Siaradwyr", "Canran", "Tebygolrwydd", "Dosbarth")
    people = sample(209, 0, (30, 1800, 450))
    d.put("A4:A33", [f"Cymuned {i}" for i in range(1, 31)])
    d.put("B4:B33", people)
    d.put("C4:C33", (people * sample(109, 3, (18, 0.24, 0.08), (12, 0.58, 0.11))).round())
    d.put("D4:D33", "=C4/B4*100")
    d.sheet = "Camau Cyfrifo"
    d.put("A8", "Canran")
    d.put("A9:A38", "=Cymunedau!D4")
    d.put("A39", "Cyfanswm")
    d.put("A3:A6", ["Grŵp", "Cymedr", "Gwyriad safonol", "Pwysau"])
    d.put("B4:C6", [20, 60, 15, 15, 0.5, 0.5], start=True)
    for step in range(8):
        a, b, total, p, q, new, other = columns(1 + 5 * step, 7)
        d.put(f"{a}2", f"Cam {step}" if step else "Gwerthoedd cychwynnol")
        across(d, f"{a}3", "Isel", "Uchel")
        if step == 7:
            break
        across(d, f"{a}8", "Dwysedd isel", "Dwysedd uchel", "Swm", "Cyfran isel", "Cyfran uchel")
        weight = "B$6" if slip == "filled" else f"{a}$6"
        d.put(f"{a}9:{b}38", f"={NORM}($A9,{a}$4,{a}$5,FALSE)*{weight}")
        d.put(f"{total}9:{total}38", f"={a}9+{b}9")
        d.put(f"{p}9:{q}38", f"={a}9/${total}9")
        d.put(f"{p}39:{q}39", f"=SUM({p}9:{p}38)")
        d.put(f"{new}4:{other}4", f"=SUMPRODUCT($A9:$A38,{p}9:{p}38)/{p}39")
        d.put(f"{new}5:{other}5", f"=SQRT(SUMPRODUCT(($A9:$A38-{new}4)^2,{p}9:{p}38)/{p}39)")
        d.put(f"{new}6:{other}6", f"={p}39/COUNT($A9:$A38)")
    if slip == "one":
        d.put("V5", "=SUMPRODUCT(($A9:$A38-V4)^2,T9:T38)/T39")
    d.results = d.keys(f"{a}4:{b}6")
    steps, d.sheet = d.sheet, "Cymunedau"
    across(d, "H3", "Canlyniadau", "Isel", "Uchel")
    d.put("H4:H6", ["Cymedr", "Gwyriad safonol", "Pwysau"])
    d.put("I4:J6", f"='{steps}'!{a}4")
    low, high = (f"${c}$6*{NORM}(D4,${c}$4,${c}$5,FALSE)" for c in "IJ")
    d.put("E4:E33", f"={high}/({low}+{high})")
    d.put("F4:F33", '=IF(E4>=0.5,"Cadarnle","Ardal arall")')
    across(d, "H8", "Nifer y cadarnleoedd", '=COUNTIF(F4:F33,"Cadarnle")')
    return d


@layout(
    one="one claim's weighted value points at the claim above",
    filled="the scaling constant takes the root of 2π times the SD instead of the variance",
)
def internal_auditor(slip):
    """Expense claims. A working paper per pass, one operation to a column, with control totals."""
    d = Draft(24, 2, sheet="WP1 Population")
    down(d, "A1", ["Travel and subsistence review"], ["Source: ledger extract, quarter 3"])
    across(d, "A4", "Claim", "Amount (£)")
    d.put("A5:A28", [f"EXP-{2300 + 11 * i}" for i in range(24)])
    d.put("B5:B28", sample(110, 2, (16, 85, 24), (8, 205, 42)))
    down(d, "A29", ["Control total", "=SUM(B5:B28)"], ["Items", "=COUNT(B5:B28)"])
    labels, groups = ["Mean", "Variance", "Std deviation", "Weight"], ["Routine", "High value"]
    across(d, "D4", "Opening assumptions", *groups)
    d.put("D5:D8", labels)
    d.put("E5:F6", [70, 180, 1600, 1600], start=True)
    d.put("E7:F7", "=SQRT(E6)")
    d.put("E8:F8", [0.5, 0.5], start=True)
    population = "'WP1 Population'!"
    source = f"{population}E5"
    pairs = [
        ("Deviation", "Amount less mean", "=$B12-B$4"),
        ("Squared", "Deviation squared", "=C12*C12"),
        ("Exponent", "Over minus twice the variance", "=-E12/(2*B$5)"),
        ("Exponential", "e to the exponent", "=EXP(G12)"),
        ("Density", "Over the scaling constant", "=I12/B$8"),
        ("Weighted", "Times the weight", "=K12*B$7"),
        ("Allocation", "Share of both groups", "=M12/($M12+$N12)"),
        ("Allocated £", "Allocation times amount", "=O12*$B12"),
        ("New deviation", "Amount less closing mean", "=$B12-F$4"),
        ("New squared", "New deviation squared", "=S12^2"),
        ("Allocated square", "Times the allocation", "=U12*O12"),
    ]
    for step in range(1, 5):
        d.sheet = f"WP2.{step}"
        d.put("A1", f"Pass {step}: allocate the claims and re-estimate")
        across(d, "A3", "Brought forward", *groups)
        d.put("A4:A8", [*labels, "Scaling constant"])
        d.put("B4:C7", f"={source}")
        d.put("B8:C8", f"=SQRT(2*PI()*B{6 if slip == 'filled' else 5})")
        across(d, "A11", "Claim", "Amount (£)")
        d.put("A12:B35", f"={population}A5")
        for index, (head, note, formula) in enumerate(pairs):
            a, b = columns(2 + 2 * index, 2)
            d.put(f"{a}10", f"Step {index + 1}: {note}")
            across(d, f"{a}11", f"{head} R", f"{head} H")
            d.put(f"{a}12:{b}35", formula)
        d.put("Y11", "Casts to 1")
        d.put("Y12:Y35", '=IF(ROUND(O12+P12,8)=1,"✓","Query")')
        across(d, "A36", "Total", "=SUM(B12:B35)")
        d.put("O36:R36", "=SUM(O12:O35)")
        d.put("W36:X36", "=SUM(W12:W35)")
        across(d, "E3", "Carried forward", *groups)
        d.put("E4:E7", labels)
        d.put("F4:G4", "=Q36/O36")
        d.put("F5:G5", "=W36/O36")
        d.put("F6:G6", "=SQRT(F5)")
        d.put("F7:G7", f"=O36/{population}$B$30")
        down(
            d,
            "I3",
            ["Control", "Difference"],
            ["Allocated £ to ledger", f"=ROUND(Q36+R36-{population}B29,2)"],
            ["Weights to 100%", "=ROUND(F7+G7-1,8)"],
        )
        source = f"'{d.sheet}'!F4"
    if slip == "one":
        d.put("WP2.3!Q21", "=O21*$B20")
    d.results = d.keys("F4:G5") + d.keys("F7:G7")
    d.sheet = "WP3 Selection"
    across(d, "A1", "Claim", "Amount (£)", "Allocation H (last pass)", "Vouch to receipts?")
    d.put("A2:B25", f"={population}A5")
    d.put("C2:C25", "='WP2.4'!P12")
    d.put("D2:D25", '=IF(C2>0.5,"Yes","No")')
    across(d, "A27", "Value selected", '=SUMIF(D2:D25,"Yes",B2:B25)')
    across(d, "A28", "Coverage", f"=B27/{population}B29")
    return d
