"""Ten people who work in and around a national park."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as col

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


def across(d, address, *contents):
    """Put one content in each column of a range."""
    for (sheet, row, column), content in zip(d.keys(address), contents, strict=False):
        last = d.keys(address)[-1][1]
        d.put(f"{sheet}!{col(column)}{row + 1}:{col(column)}{last + 1}", content)


@layout(
    one="one pass takes the soprano spread about the common pipistrelle's mean",
    filled="every call's final probability uses the common pipistrelle's SD for both species",
)
def bat_surveyor(slip):
    """Calls and their labels on one sheet; on another, passes run across, parameters on top."""
    d = Draft(46, 2, sheet="Calls")
    d.put("A1", "Pipistrelle calls, lake shore transect")
    d.put("A3:E3", ["Recording", "Stop", "Peak kHz", "P(soprano)", "Species"])
    d.put("A4:A49", [f"REC_{104 + 3 * i:04}" for i in range(46)])
    d.put("B4:B49", [1 + i // 8 for i in range(46)])
    d.put("C4:C49", sample(11, 1, (28, 46.2, 1.8), (18, 54.0, 2.8)))
    d.put("Fit!A3:A5", ["Share", "Mean kHz", "SD kHz"])
    d.put("Fit!B1", "Field guide")
    d.put("Fit!B2:C2", ["Common", "Soprano"])
    d.put("Fit!B3:C5", [0.5, 0.5, 45, 55, 3, 3], start=True)
    d.put("Fit!A7", "kHz")
    d.put("Fit!A8:A53", "=Calls!C4")
    for step in range(1, 9):
        p, q, _, a, b = (col(3 * step - 2 + i) for i in range(5))
        common, soprano = (f"{c}$3*{NORM}($A8,{c}$4,{c}$5,FALSE)" for c in (p, q))
        d.put(f"Fit!{a}1", f"Pass {step}")
        d.put(f"Fit!{a}2:{b}2", ["Common", "Soprano"])
        d.put(f"Fit!{a}7:{b}7", ["P(common)", "P(soprano)"])
        across(d, f"Fit!{a}8:{b}53", f"={common}/({common}+{soprano})", f"=1-{a}8")
        r = f"{a}8:{a}53"
        d.put(f"Fit!{a}3:{b}3", f"=AVERAGE({r})")
        d.put(f"Fit!{a}4:{b}4", f"=SUMPRODUCT({r},$A8:$A53)/SUM({r})")
        d.put(f"Fit!{a}5:{b}5", f"=SQRT(SUMPRODUCT({r},($A8:$A53-{a}4)^2)/SUM({r}))")
        if slip == "one" and step == 7:
            r = f"{b}8:{b}53"
            d.put(f"Fit!{b}5", f"=SQRT(SUMPRODUCT({r},($A8:$A53-{a}4)^2)/SUM({r}))")
    d.put("H3:I3", ["Common", "Soprano"])
    d.put("G4:G9", ["Share", "Mean kHz", "SD kHz", "Calls", "Unassigned", "Confidence needed"])
    d.put("H4:I6", "=Fit!Z3")
    d.put("H7:I7", "=COUNTIF($E$4:$E$49,H3)")
    d.put("H8", '=COUNTIF(E4:E49,"Pip sp.")')
    d.put("H9", 0.9)
    soprano = f"$I$4*{NORM}(C4,$I$5,${'H' if slip == 'filled' else 'I'}$6,FALSE)"
    d.put("D4:D49", f"={soprano}/($H$4*{NORM}(C4,$H$5,$H$6,FALSE)+{soprano})")
    d.put("E4:E49", '=IF(D4>=$H$9,"Soprano",IF(D4<=1-$H$9,"Common","Pip sp."))')
    d.results = d.keys("Fit!Z3:AA5")
    return d


@layout(
    one="the overdue walker's summit likelihood uses the tarn route's mean",
    filled="every spread is divided by all the parties, not by the route's own",
)
def ranger(slip):
    """Minutes from the signing book's clock times, a copied tab a round, and an overdue check."""
    d = Draft(42, 3, sheet="Book")
    routes = ["Waterfall", "Tarn", "Summit"]
    minutes = sample(12, 0, (16, 75, 16), (15, 160, 28), (11, 280, 38))
    out = 480 + 5 * np.arange(42)
    d.put("A1:D1", ["Party size", "Signed out", "Signed in", "Minutes"])
    d.put("A2:A43", np.random.default_rng(1).integers(1, 6, 42))
    across(d, "B2:D43", out / 1440, (out + minutes) / 1440, "=(C2-B2)*24*60")
    d.put("F1:I1", ["Signpost guess", "Share", "Minutes", "Spread"])
    d.put("F2:F4", routes)
    d.put("G2:I4", [0.4, 60, 30, 0.4, 150, 30, 0.2, 240, 45], start=True)
    for step in range(1, 6):
        s = f"Round_{step}"
        d.put(f"{s}!A1:D1", ["Going in", "Share", "Minutes", "Spread"])
        d.put(f"{s}!F1:J1", ["Coming out", "Parties", "Share", "Minutes", "Spread"])
        d.put(f"{s}!A2:A4", routes)
        d.put(f"{s}!F2:F4", routes)
        d.put(f"{s}!B2:D4", "=Book!G2" if step == 1 else f"=Round_{step - 1}!H2")
        d.put(f"{s}!A6:H6", ["Minutes", *routes, "Total", *(f"% {r}" for r in routes)])
        likely = [f"=$B${r}*NORMDIST(A7,$C${r},$D${r},0)" for r in (2, 3, 4)]
        across(d, f"{s}!A7:E48", "=Book!D2", *likely, "=B7+C7+D7")
        d.put(f"{s}!F7:H48", "=B7/$E7")
        for r, c in zip((2, 3, 4), "FGH", strict=True):
            mean = f"=SUMPRODUCT({c}7:{c}48,A7:A48)/G{r}"
            parties = "COUNT(A7:A48)" if slip == "filled" else f"G{r}"
            spread = f"=SQRT(SUMPRODUCT({c}7:{c}48*(A7:A48-I{r})^2)/{parties})"
            across(d, f"{s}!G{r}:J{r}", f"=SUM({c}7:{c}48)", f"=G{r}/COUNT(A7:A48)", mean, spread)
    d.put("Board!A1:B1", ["Walker came back after (min)", 225])
    d.put("Board!A3:D3", ["Route", "Share", "Usual minutes", "Spread"])
    d.put("Board!E3:G3", ["Overdue after", "Likelihood", "Chance this route"])
    d.put("Board!A4:A6", routes)
    d.put("Board!B4:D6", "=Round_5!H2")
    overdue, likely = "=CEILING(NORMINV(0.99,C4,D4),15)", "=B4*NORMDIST($B$1,C4,D4,0)"
    across(d, "Board!E4:G6", overdue, likely, "=F4/SUM($F$4:$F$6)")
    if slip == "one":
        d.put("Board!F6", "=B6*NORMDIST($B$1,C5,D6,0)")
    d.results = d.keys("Round_5!H2:J4")
    return d


@layout(
    one="one year class's mean length stops a row short of the biggest fish",
    filled="every proportion is divided by the number of length classes, not of fish",
)
def river_keeper(slip):
    """A tally by centimetre, shared out as numbers of fish by age, with the sums underneath."""
    counts = [3, 8, 12, 7, 3, 2, 3, 6, 8, 6, 4, 2, 2, 3, 3, 2, 0, 1]
    d = Draft(sum(counts), 3, sheet="Electrofishing")
    d.put("A1", "Brown trout, top beat, September")
    d.put("A4:B4", ["Fork length cm", "Fish"])
    across(d, "A5:B22", np.arange(5, 23), counts)
    d.put("A23:A26", ["Total", "Proportion", "Mean length", "SD"])
    d.put("B23", "=SUM(B5:B22)")
    d.put("C3", "From scale readings")
    d.put("C4:E4", ["0+", "1+", "2+"])
    d.put("C24:E26", [0.5, 0.3, 0.2, 6, 12, 20, 1.5, 2, 2], start=True)
    for step in range(6):
        old = [col(2 + 5 * step + i) for i in range(3)]
        t, a, c = (col(6 + 5 * step + i) for i in (0, 1, 3))
        parts = [f"{p}$24*NORMDIST($A5,{p}$25,{p}$26,FALSE)" for p in old]
        d.put(f"{t}3", f"Go {step + 1}")
        d.put(f"{t}4:{c}4", ["Curve", "0+", "1+", "2+"])
        d.put(f"{t}5:{t}22", "=" + "+".join(parts))
        d.put(f"{a}5:{c}22", f"=$B5*{parts[0]}/${t}5")
        d.put(f"{a}23:{c}23", f"=SUM({a}5:{a}22)")
        fish = "COUNT($B$5:$B$22)" if slip == "filled" else "$B$23"
        d.put(f"{a}24:{c}24", f"={a}23/{fish}")
        d.put(f"{a}25:{c}25", f"=SUMPRODUCT($A$5:$A$22,{a}5:{a}22)/{a}23")
        squares = f"SUMPRODUCT($A$5:$A$22,$A$5:$A$22,{a}5:{a}22)"
        d.put(f"{a}26:{c}26", f"=SQRT({squares}/{a}23-{a}25^2)")
        if slip == "one" and step == 5:
            d.put(f"{c}25", f"=SUMPRODUCT($A$5:$A$21,{c}5:{c}21)/{c}23")
    d.put("A29:B29", ["Area fished m2", 240])
    d.put("B30:D30", ["0+", "1+", "2+"])
    d.put("A31:A33", ["Per 100 m2", "Mean cm", "Year's growth cm"])
    d.put("B32:D32", f"=ROUND({a}25,1)")
    d.put("B31:D31", f"={a}24*$B$23/$B$29*100")
    d.put("C33:D33", "=C32-B32")
    d.results = d.keys(f"{a}24:{c}26")
    return d


@layout(
    one="one iteration reads its means from two rows up",
    filled="every iteration returns variances where standard deviations are expected",
)
def retired_actuary(slip):
    """Days a repaired path lasts. One LET formula an iteration spills a row of six parameters."""
    d = Draft(36, 2, sheet="Model")
    d.put("Data!A1", "Days to next repair")
    d.put("Data!A2:A37", sample(14, 0, (22, 210, 45), (14, 390, 75)))
    d.names["days"] = "Data!$A$2:$A$37"
    d.put("A1", "Boardwalk repairs: two-population model")
    d.put("A3:I3", ["t", "p1", "p2", "mu1", "mu2", "sigma1", "sigma2", "log L", "gain"])
    d.put("A4", 0)
    d.put("A5:A19", "=A4+1")
    d.put("B4:C4", [0.5, 0.5], start=True)
    d.put("D4", "=QUARTILE(days,1)", start=True)
    d.put("E4", "=QUARTILE(days,3)", start=True)
    d.put("F4:G4", "=STDEVP(days)", start=True)
    for r in range(4, 20):
        joint = f"B{r}:C{r}*EXP(-0.5*((days-D{r}:E{r})/F{r}:G{r})^2)/F{r}:G{r}/SQRT(2*PI())"
        d.put(f"H{r}", f"{{=SUM(LN(MMULT({joint},{{1;1}})))}}")
        if r == 19:
            break
        if slip == "one" and r == 17:
            joint = joint.replace("D17:E17", "D16:E16")
        variance = "MMULT(TRANSPOSE(days^2),@z)/@n-@m^2"
        spread = variance if slip == "filled" else f"SQRT({variance})"
        step = (
            f"_xlfn.LET(@f,{joint},@z,@f/MMULT(@f,{{1;1}}),@n,MMULT(TRANSPOSE(days^0),@z),"
            f"@m,MMULT(TRANSPOSE(days),@z)/@n,_xlfn.HSTACK(@n/ROWS(days),@m,{spread}))"
        )
        d.put(f"B{r + 1}:G{r + 1}", "{=" + step.replace("@", "_xlpm.") + "}")
    d.put("I5:I19", "=H5-H4")
    d.put("K3:K5", ["Expected life", "P(fails within a year)", "Check on the mean"])
    d.put("L3", "=SUMPRODUCT(B19:C19,D19:E19)")
    d.put("L4", "=B19*NORMDIST(365,D19,F19,1)+C19*NORMDIST(365,E19,G19,1)")
    d.put("L5", "=ROUND(L3-AVERAGE(days),6)=0")
    d.results = d.keys("B19:G19")
    return d


@layout(
    one="one responsibility was typed over with a rounded number",
    filled="every copied block's squared deviations stay anchored to the first block's means",
)
def placement_student(slip):
    """Vole weights in blocks down the page, with the density written out and helper columns."""
    d = Draft(14, 2, sheet="Voles")
    d.put("A1", "EM algorithm for field vole weights (juvenile / adult)")
    heads = ["Trap", "Mass g", "f1", "f2", "r1", "r2", "r1*x", "r2*x", "r1*dev^2", "r2*dev^2"]
    for step in range(6):
        top = 3 + 23 * step
        p, a, z, s, new = top + 1, top + 4, top + 17, top + 18, top + 19
        d.put(f"A{top}:D{top}", [f"ITERATION {step + 1}", "mean", "variance", "weight"])
        d.put(f"A{p}:A{p + 1}", ["Juvenile", "Adult"])
        d.put(f"A{a - 1}:J{a - 1}", heads)
        if step:
            d.put(f"B{p}:D{p + 1}", f"=B{new - 23}")
            d.put(f"A{a}:B{z}", f"=A{a - 23}")
        else:
            d.put(f"B{p}:D{p + 1}", [15, 25, 0.5, 35, 25, 0.5], start=True)
            d.put(f"A{a}:A{z}", [f"T{i}" for i in range(1, 15)])
            d.put(f"B{a}:B{z}", sample(15, 1, (6, 18, 3.5), (8, 30, 5)))
        for j, (f, r, dev) in enumerate(("CEI", "DFJ")):
            m, v, w = (f"${c}${p + j}" for c in "BCD")
            d.put(f"{f}{a}:{f}{z}", f"=1/SQRT(2*PI()*{v})*EXP(-((B{a}-{m})^2)/(2*{v}))")
            d.put(f"{r}{a}:{r}{z}", f"={w}*{f}{a}/($D${p}*C{a}+$D${p + 1}*D{a})")
            centre = (22 if slip == "filled" else new) + j
            d.put(f"{dev}{a}:{dev}{z}", f"={r}{a}*(B{a}-$B${centre})^2")
            row = [f"={'GH'[j]}{s}/{r}{s}", f"={dev}{s}/{r}{s}", f"={r}{s}/14"]
            across(d, f"A{new + j}:D{new + j}", ("New juvenile", "New adult")[j], *row)
        d.put(f"G{a}:H{z}", f"=E{a}*$B{a}")
        d.put(f"A{s}", "Sum")
        d.put(f"E{s}:J{s}", f"=SUM(E{a}:E{z})")
        d.put(f"F{top}", "Log-likelihood")
        d.put(f"G{top}", f"=SUMPRODUCT(LN(D{p}*C{a}:C{z}+D{p + 1}*D{a}:D{z}))")
    if slip == "one":
        d.put("E104", 0.5)
    d.put("A141:C141", ["FINAL ANSWER", "mean", "sd"])
    across(d, "A142:C143", ["Juvenile", "Adult"], f"=B{new}", f"=SQRT(C{new})")
    d.results = d.keys(f"B{new}:D{new + 1}")
    return d


@layout(
    one="one cycle's pooled sum of squares weights both groups by the sun probabilities",
    filled="every pooled SD is the root of the plain average of the two variances",
)
def botanist(slip):
    """A table that gains a probability column each cycle, and a list of cycles on another sheet."""
    d = Draft(40, 2, sheet="Leaves")
    columns = ("Plant", "Length", *(f"Shade{step}" for step in range(1, 9)))
    d.tables["Leaves"] = [SheetTable("Bilberry", Area.parse("A2:J41"), columns)]
    d.put("A1:J1", list(columns))
    d.put("A2:A41", [f"VM-{i:02}" for i in range(1, 41)])
    d.put("B2:B41", sample(16, 1, (27, 15.5, 2.3), (13, 22.5, 2.3)))
    d.put("Cycles!A1", "Vaccinium myrtillus leaf length (mm): sun and shade forms, common SD")
    d.put("Cycles!A3:D3", ["Cycle", "Shade fraction", "Sun mean", "Shade mean"])
    d.put("Cycles!E3:G3", ["Pooled SD", "SS sun", "SS shade"])
    d.put("Cycles!A4:A12", list(range(9)))
    d.put("Cycles!B4:E4", [0.5, 13, 25, 4], start=True)
    x, here = "Bilberry[Length]", "Bilberry[[#This Row],[Length]]"
    for step in range(1, 9):
        w, sun, shade, sd = (f"Cycles!${c}${step + 3}" for c in "BCDE")
        top = f"{w}*{NORM}({here},{shade},{sd},FALSE)"
        c, r, p = col(step + 1), step + 4, f"Bilberry[Shade{step}]"
        d.put(f"{c}2:{c}41", f"={top}/({top}+(1-{w})*{NORM}({here},{sun},{sd},FALSE))")
        pooled = f"=SQRT((F{r}+G{r})/ROWS({x}))"
        if slip == "filled":
            pooled = f"=SQRT((F{r}/SUMPRODUCT(1-{p})+G{r}/SUM({p}))/2)"
        weight = f"1-{p}" if slip == "one" and step == 7 else p
        across(
            d,
            f"Cycles!B{r}:G{r}",
            f"=AVERAGE({p})",
            f"=SUMPRODUCT(1-{p},{x})/SUMPRODUCT(1-{p})",
            f"=SUMPRODUCT({p},{x})/SUM({p})",
            pooled,
            f"=SUMPRODUCT(1-{p},({x}-C{r})^2)",
            f"=SUMPRODUCT({weight},({x}-D{r})^2)",
        )
    d.put("Cycles!A14:A15", ["Separation in SDs", "Shade leaves"])
    d.put("Cycles!B14", "=(D12-C12)/E12")
    d.put("Cycles!B15", '=COUNTIF(Bilberry[Shade8],">0.5")')
    d.results = d.keys("Cycles!B12:E12")
    return d


@layout(
    one="the objective's sum stops before the last bin",
    filled="every bin's probability weights both moraines by the younger one's fraction",
)
def glaciology_student(slip):
    """Solver on a histogram of lichen sizes: named parameters and the likelihood of the bins."""
    counts = [1, 4, 11, 15, 10, 5, 4, 6, 8, 7, 4, 2, 1]
    d = Draft(sum(counts), 2, sheet="Lichenometry")
    d.put("A1", "Rhizocarpon diameters on the forefield moraines")
    d.put("A3:B3", ["Solver variables", "Value"])
    names = ["f_young", "mu_young", "sig_young", "mu_old", "sig_old"]
    d.put("A4:A9", [*names, "f_old"])
    d.put("B4:B8", [0.573778, 27.139828, 5.891073, 53.402045, 8.404665], start=True)
    d.put("B9", "=1-f_young")
    d.names = {name: f"Lichenometry!$B${r}" for r, name in enumerate([*names, "f_old"], 4)}
    d.put("D3:H3", ["From mm", "To mm", "Thalli", "P young", "P old"])
    d.put("I3:L3", ["P bin", "n ln P", "Expected", "Chi-square"])
    fraction = "f_young" if slip == "filled" else "f_old"
    across(
        d,
        "D4:L16",
        10 + 5 * np.arange(13),
        "=D4+5",
        counts,
        f"={NORM}(E4,mu_young,sig_young,TRUE)-{NORM}(D4,mu_young,sig_young,TRUE)",
        f"={NORM}(E4,mu_old,sig_old,TRUE)-{NORM}(D4,mu_old,sig_old,TRUE)",
        f"=f_young*G4+{fraction}*H4",
        "=F4*LN(I4)",
        "=I4*$F$17",
        "=(F4-K4)^2/K4",
    )
    d.put("D17", "Total")
    d.put("F17:L17", "=SUM(F4:F16)")
    d.put("A11:A12", ["-ln L (minimise)", "GRG Nonlinear; 0 <= f <= 1, sigmas >= 1"])
    d.put("B11", "=-SUM(J4:J15)" if slip == "one" else "=-SUM(J4:J16)")
    d.put("A14:A16", ["Growth mm/yr", "Age young", "Age old"])
    d.put("B14:B16", [0.38, "=mu_young/B14", "=mu_old/B14"])
    d.results = d.keys("B11")
    return d


@layout(
    one="the new hind mean is divided by the stags' total",
    filled="every density is cumulative",
)
def dutch_intern(slip):
    """One step, whose new values are pasted over the current ones, with a typed log of rounds."""
    d = Draft(30, 2, sheet="Blad1")
    x = sample(18, 0, (18, 64, 5), (12, 81, 7))
    w, m, s = np.array([0.5, 0.5]), np.array([60.0, 90.0]), np.array([10.0, 10.0])
    d.put("Logboek!A1:D1", ["Ronde", "Aandeel hinde", "Aandeel hert", "Gem. hinde"])
    d.put("Logboek!E1:G1", ["Gem. hert", "St.afw. hinde", "St.afw. hert"])
    for step in range(7):
        if step:
            r = w / s * np.exp(-0.5 * ((x[:, None] - m) / s) ** 2)
            r /= r.sum(1, keepdims=True)
            w, m = r.mean(0), x @ r / r.sum(0)
            s = np.sqrt((r * (x[:, None] - m) ** 2).sum(0) / r.sum(0))
        d.put(f"Logboek!A{step + 2}:G{step + 2}", [step, *w, *m, *s])
    d.put("A1", "Prentlengte edelhert (mm)")
    d.put("A2", "Kopieer F5:G7 en plak als waarden in B5:C7, tot het verschil klein is")
    d.put("A4:C4", ["Huidig", "Hinde", "Hert"])
    d.put("E4:G4", ["Nieuw", "Hinde", "Hert"])
    for c in "AE":
        d.put(f"{c}5:{c}7", ["Aandeel", "Gemiddelde", "Standaardafwijking"])
    d.put("B5:C7", [*w, *m, *s], start=True)
    d.put("A10:E10", ["Nr.", "Lengte", "Dichtheid hinde", "Dichtheid hert", "Totaal"])
    d.put("F10:I10", ["Kans hinde", "Kans hert", "ln(totaal)", "Indeling"])
    across(d, "A11:B40", np.arange(1, 31), x)
    d.put("C11:D40", f"=B$5*{NORM}($B11,B$6,B$7,{'TRUE' if slip == 'filled' else 'FALSE'})")
    d.put("E11:E40", "=SUM(C11:D11)")
    d.put("F11:G40", "=C11/$E11")
    across(d, "H11:I40", "=LN(E11)", '=IF(F11>G11,"hinde","hert")')
    d.put("A41", "Som")
    d.put("F41:H41", "=SUM(F11:F40)")
    d.put("F5:G5", "=F41/SUM($F41:$G41)")
    d.put("F6:G6", "=SUMPRODUCT($B11:$B40,F11:F40)/F41")
    d.put("F7:G7", "=SQRT(SUMPRODUCT(($B11:$B40-F6)^2,F11:F40)/F41)")
    if slip == "one":
        d.put("F6", "=SUMPRODUCT($B11:$B40,F11:F40)/G41")
    d.put("I4:I6", ["Verschil", "Klaar?", "Log-aannemelijkheid"])
    d.put("J4", "{=MAX(ABS(F5:G7-B5:C7))}")
    d.put("J5:J6", ['=IF(J4<0.01,"ja","nee, nog een keer")', "=H41"])
    d.results = d.keys("F5:G7")
    return d


@layout(
    one="the cutoff's constant term has the ratio of the SDs upside down",
    filled="every probability's denominator leaves the negatives' density unweighted",
)
def wildlife_vet(slip):
    """Log titres split at the kit's threshold to start, then iterated; a cutoff from the roots."""
    d = Draft(54, 2, sheet="ELISA")
    d.put("A1", "Chamois pestivirus serology")
    d.put("A2:B2", ["Kit threshold (units)", 40])
    d.put("A4:E4", ["Ear tag", "Antibody units", "log10", "Status", "Kit positive"])
    d.put("A5:A58", [f"CH{200 + i}" for i in range(54)])
    d.put("B5:B58", (10 ** sample(19, 4, (37, 1.0, 0.2), (17, 1.85, 0.33))).round(1))
    across(d, "C5:D58", "=LOG10(B5)", '=IF(B5>Report!$B$11,"POS","neg")')
    d.put("E5:E58", "=IF(B5>$B$2,1,0)", start=True)
    d.put("F4:N4", [f"P(pos) {step}" for step in range(1, 10)])
    d.put("D60:D65", ["n pos", "Prevalence", "Mean neg", "Mean pos", "SD neg", "SD pos"])
    x, p = "$C$5:$C$58", "E5:E58"
    positive = f"E$61*{NORM}($C5,E$63,E$65,FALSE)"
    weight = "" if slip == "filled" else "(1-E$61)*"
    d.put("F5:N58", f"={positive}/({positive}+{weight}{NORM}($C5,E$62,E$64,FALSE))")
    negatives = f"(COUNT({x})-E60)"
    d.put("E60:N60", f"=SUM({p})")
    d.put("E61:N61", f"=E60/COUNT({x})")
    d.put("E62:N62", f"=SUMPRODUCT(1-{p},{x})/{negatives}")
    d.put("E63:N63", f"=SUMPRODUCT({p},{x})/E60")
    d.put("E64:N64", f"=SQRT(SUMPRODUCT(1-{p},({x}-E62)^2)/{negatives})")
    d.put("E65:N65", f"=SQRT(SUMPRODUCT({p},({x}-E63)^2)/E60)")
    d.put("Report!A1:A5", "=ELISA!D61")
    d.put("Report!B1:B5", "=ELISA!N61")
    ratio = "B4/B5" if slip == "one" else "B5/B4"
    rows = {
        "a": "=1/(2*B4^2)-1/(2*B5^2)",
        "b": "=B3/B5^2-B2/B4^2",
        "c": f"=B2^2/(2*B4^2)-B3^2/(2*B5^2)-LN({ratio}*(1-B1)/B1)",
        "Cutoff, log10": "=(-B8+SQRT(B8^2-4*B7*B9))/(2*B7)",
        "Cutoff, units": "=10^B10",
        "Sensitivity": f"=1-{NORM}(B10,B3,B5,TRUE)",
        "Specificity": f"={NORM}(B10,B2,B4,TRUE)",
        "Apparent prevalence": '=COUNTIF(ELISA!D5:D58,"POS")/COUNT(ELISA!B5:B58)',
        "Rogan-Gladen prevalence": "=(B14+B13-1)/(B12+B13-1)",
    }
    across(d, "Report!A7:B15", list(rows), list(rows.values()))
    d.results = d.keys("N61:N65")
    return d


@layout(
    one="the two-segment BIC takes the base-ten log of the sample size",
    filled="every two-segment variance is taken about the previous iteration's mean",
)
def visitor_economist(slip):
    """Log spend fitted with one, two and three segments, a sheet a mixture, and a BIC table."""
    d = Draft(60, 2, sheet="Survey")
    d.put("A1:C1", ["Respondent", "Spend per head", "ln spend"])
    spend = np.exp(sample(20, 4, (38, 2.7, 0.4), (22, 4.3, 0.45))).round(2)
    across(d, "A2:C61", np.arange(1001, 1061), spend, "=LN(B2)")
    d.names = {"lnspend": "Survey!$C$2:$C$61", "obs": "Compare!$B$2"}
    d.put("Compare!A1", "How many visitor segments?")
    across(d, "Compare!A2:B2", "Observations", "=COUNT(lnspend)")
    d.put("Compare!A4:F4", ["Segments", "Log-likelihood", "Parameters", "AIC", "BIC", "Delta BIC"])
    d.put("Compare!A5:A7", [1, 2, 3])
    d.put("Compare!B5", "=-obs/2*(LN(2*PI()*_xlfn.VAR.P(lnspend))+1)")
    for k, means in ((2, [2.5, 4]), (3, [2.2, 3.2, 4.5])):
        s = f"Seg_{k}"
        d.put(f"{s}!A2:A5", ["Share", "Mean", "Variance", "Log-likelihood"])
        d.put(f"{s}!A7", "ln spend")
        d.put(f"{s}!A8:A67", "=Survey!C2")
        for step in range(11):
            left = 1 + step * (2 * k + 2)
            a, z, total, first, last = (col(left + i) for i in (0, k - 1, k, k + 1, 2 * k))
            d.put(f"{s}!{a}1", f"Iteration {step}")
            if step:
                old, c = col(left - 2 * k - 2), col(left - k - 1)
                r = f"{c}8:{c}67"
                centre = old if slip == "filled" and k == 2 else a
                d.put(f"{s}!{a}2:{z}2", f"=SUM({r})/obs")
                d.put(f"{s}!{a}3:{z}3", f"=SUMPRODUCT({r},lnspend)/({a}2*obs)")
                d.put(f"{s}!{a}4:{z}4", f"=SUMPRODUCT({r},(lnspend-{centre}3)^2)/({a}2*obs)")
            else:
                d.put(f"{s}!{a}2:{z}4", [*[1 / k] * k, *means, *[0.5] * k], start=True)
            d.put(f"{s}!{a}7:{total}7", [*(f"joint {j + 1}" for j in range(k)), "f(y)"])
            d.put(f"{s}!{a}8:{z}67", f"={a}$2*{NORM}($A8,{a}$3,SQRT({a}$4),FALSE)")
            d.put(f"{s}!{total}8:{total}67", f"=SUM({a}8:{z}8)")
            d.put(f"{s}!{first}7:{last}7", [f"post {j + 1}" for j in range(k)])
            d.put(f"{s}!{first}8:{last}67", f"={a}8/${total}8")
            d.put(f"{s}!{a}5", f"=SUMPRODUCT(LN({total}8:{total}67))")
        d.put(f"Compare!B{k + 4}", f"={s}!{a}5")
        if k == 2:
            d.results = d.keys(f"{s}!{a}2:{z}4")
            d.put("Compare!B12:C12", f"={s}!{a}2")
            d.put("Compare!B13:C13", f"=EXP({s}!{a}3+{s}!{a}4/2)")
    criteria = "=2*C5-2*B5", "=C5*LN(obs)-2*B5", "=E5-MIN($E$5:$E$7)"
    across(d, "Compare!C5:F7", "=3*A5-1", *criteria)
    if slip == "one":
        d.put("Compare!E6", "=C6*LOG(obs)-2*B6")
    across(d, "Compare!A9:B9", "Preferred", "=INDEX(A5:A7,MATCH(MIN(E5:E7),E5:E7,0))")
    d.put("Compare!B11:C11", ["Day trippers", "Staying visitors"])
    d.put("Compare!A12:A13", ["Share", "Mean spend"])
    return d
