"""Script-made imitations of mixture fits from hospitals and laboratories."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letter

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable


def sample(seed, digits, *groups):
    """Shuffled, rounded draws from groups given as (count, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, count) for count, mean, sd in groups])
    return rng.permutation(values).round(digits)


def line(d, address, *contents):
    """Type labels, values and formulas rightwards from a cell, or fill them down from a column."""
    keys = d.keys(address)
    (sheet, top, left), bottom = keys[0], keys[-1][1]
    for column, content in enumerate(contents, left):
        d.put(f"{sheet}!{letter(column)}{top + 1}:{letter(column)}{bottom + 1}", content)


@layout(
    one="the upper reference limit adds 1.96 variances instead of standard deviations",
    filled="the raised group's variance is divided by the healthy group's size",
)
def hospital_biochemist(slip):
    """Logged ALT results, ten passes side by side, and a report that back-transforms the limit."""
    d = Draft(60, 2, sheet="Fit")
    d.put("Extract!A1", "ALT, GP requests, adults, first result per patient")
    line(d, "Extract!A3", "Lab no", "ALT (U/L)", "ln ALT")
    d.put("Extract!A4:A63", [f"C{410200 + 7 * i}" for i in range(60)])
    d.put("Extract!B4:B63", np.exp(sample(1, 4, (44, 3.05, 0.3), (16, 4.2, 0.45))).round())
    d.put("Extract!C4:C63", "=LN(B4)")
    d.put("A1", "Indirect reference limit: two populations on the log scale")
    d.put("A4:A7", ["Effective n", "Proportion", "Mean", "Variance"])
    d.put("A9", "ln ALT")
    d.put("A10:A69", "=Extract!C4")
    d.put("B5:C7", [0.7, 0.3, 3, 4, 0.2, 0.2], start=True)
    x = "$A$10:$A$69"
    for step in range(11):
        a, b, c, e, nxt, last = (letter(1 + 5 * step + i) for i in (0, 1, 2, 3, 5, 6))
        d.put(f"{a}2", f"Pass {step}")
        line(d, f"{a}3", "Healthy", "Raised")
        line(d, f"{a}9", "f healthy", "f raised", "P healthy", "P raised")
        d.put(f"{a}10:{b}69", f"={a}$5*_xlfn.NORM.DIST($A10,{a}$6,SQRT({a}$7),FALSE)")
        d.put(f"{c}10:{e}69", f"={a}10/(${a}10+${b}10)")
        if step == 10:
            break
        p = f"{c}10:{c}69"
        size = f"{nxt}4" if slip == "filled" else f"{last}4"
        d.put(f"{nxt}4:{last}4", f"=SUM({p})")
        d.put(f"{nxt}5:{last}5", f"={nxt}4/COUNT({x})")
        d.put(f"{nxt}6:{last}6", f"=SUMPRODUCT({p},{x})/{nxt}4")
        d.put(f"{nxt}7", f"=SUMPRODUCT({p},({x}-{nxt}6)^2)/{nxt}4")
        d.put(f"{last}7", f"=SUMPRODUCT({e}10:{e}69,({x}-{last}6)^2)/{size}")
    d.put("Report!A1", "Proposed ALT reference interval")
    line(d, "Report!A3", "Healthy mean (ln)", f"=Fit!{a}6")
    line(d, "Report!A4", "Healthy variance (ln)", f"=Fit!{a}7")
    line(d, "Report!A5", "Healthy SD (ln)", "=SQRT(B4)")
    line(d, "Report!A6", "Lower limit", "=EXP(B3-1.96*B5)", "U/L")
    line(d, "Report!A7", "Upper limit", f"=EXP(B3+1.96*B{4 if slip == 'one' else 5})", "U/L")
    line(d, "Report!A8", "Kit insert limit", 41, "U/L")
    line(d, "Report!A9", "Results flagged", '=COUNTIF(Extract!B4:B63,">"&B7)')
    d.results = d.keys(f"{a}5:{b}7")
    return d


@layout(
    one="one round's sum of probabilities leaves out row H of the plate",
    filled="the probability's denominator gives the negatives the prevalence too",
)
def veterinary_serologist(slip):
    """An ELISA plate kept in its shape, with a plate of probabilities under it for each round."""
    d = Draft(80, 2, sheet="Plate")
    d.put("A1", "BVD antibody ELISA, herd screen, OD 450 nm")
    d.put("B3:M3", list(range(1, 13)))
    d.put("A4:A11", list("ABCDEFGH"))
    line(d, "B2", "Neg ctl", "Pos ctl")
    d.put("B4:B11", sample(20, 3, (8, 0.11, 0.01)))
    d.put("C4:C11", sample(21, 3, (8, 1.42, 0.05)))
    d.put("D4:M11", sample(2, 3, (50, 0.32, 0.09), (30, 0.9, 0.27)))
    line(d, "O4", "Mean neg ctl", "=AVERAGE(B4:B11)")
    line(d, "O5", "Mean pos ctl", "=AVERAGE(C4:C11)")
    line(d, "O6", "Plate valid", '=IF(P5-P4>0.15,"yes","REPEAT")')
    d.put("A13", "S/P ratio")
    d.put("A14:A21", list("ABCDEFGH"))
    d.put("D14:M21", "=(D4-$P$4)/($P$5-$P$4)")
    line(d, "O14", "First guess", "Negative", "Positive")
    d.put("O16:O18", ["Share", "Mean", "SD"])
    d.put("P16", "=1-Q16", start=True)
    d.put("Q16", 0.5, start=True)
    d.put("P17:Q18", [0.1, 0.7, 0.15, 0.15], start=True)
    x = "$D$14:$M$21"
    for step in range(1, 7):
        t = 14 + 10 * step
        d.put(f"A{t - 1}", f"Round {step}: chance that the well is positive")
        d.put(f"A{t}:A{t + 7}", list("ABCDEFGH"))
        pos, neg = (f"NORMDIST(D14,${c}${t - 7},${c}${t - 6},FALSE)" for c in "QP")
        w, v = f"$Q${t - 8}", f"${'Q' if slip == 'filled' else 'P'}${t - 8}"
        d.put(f"D{t}:M{t + 7}", f"={w}*{pos}/({w}*{pos}+{v}*{neg})")
        p = f"D{t}:M{t + 7}"
        summed = f"D{t}:M{t + 6}" if slip == "one" and step == 5 else p
        line(d, f"O{t}", f"After round {step}", "Negative", "Positive")
        line(d, f"O{t + 1}", "Animals", f"=COUNT({x})-Q{t + 1}", f"=SUM({summed})")
        line(d, f"O{t + 2}", "Share", f"=1-Q{t + 2}", f"=Q{t + 1}/COUNT({x})")
        d.put(f"O{t + 3}:O{t + 4}", ["Mean", "SD"])
        for c, r in (("P", f"(1-{p})"), ("Q", p)):
            d.put(f"{c}{t + 3}", f"=SUMPRODUCT({r}*{x})/{c}{t + 1}")
            d.put(f"{c}{t + 4}", f"=SQRT(SUMPRODUCT({r}*({x}-{c}{t + 3})^2)/{c}{t + 1})")
    line(d, "O83", "Cut-off (neg + 3 SD)", "=P77+3*P78")
    line(d, "O84", "Sensitivity", "=1-NORMDIST(P83,Q77,Q78,TRUE)")
    d.put("A83", "Calls")
    d.put("D84:M91", '=IF(D14>$P$83,"POS","neg")')
    d.results = d.keys("P76:Q78")
    return d


@layout(
    one="one mean on the last tab is divided by the group's size on the tab before",
    filled="the typed density divides by 2 and then multiplies by the variance",
)
def pharmacology_student(slip):
    """Log metabolic ratios in three phenotypes: a tab for each iteration, the density typed out."""
    d = Draft(36, 3, sheet="Data")
    d.put("A1", "Practical 4: CYP2D6 phenotyping with debrisoquine")
    line(d, "A3", "Subject", "MR", "log MR")
    d.put("A4:A39", list(range(1, 37)))
    ratios = 10 ** sample(3, 4, (7, -1.1, 0.2), (21, -0.1, 0.33), (8, 1.45, 0.3))
    d.put("B4:B39", ratios.round(3))
    d.put("C4:C39", "=LOG10(B4)")
    line(d, "E3", "Guess", "UM", "EM", "PM")
    d.put("E4:E6", ["fraction", "mu", "sigma"])
    d.put("F4:H6", [0.2, 0.6, 0.2, -1, 0, 1.2, 0.4, 0.4, 0.4], start=True)
    for step in range(1, 6):
        s = f"Iter{step}!"
        line(d, s + "A1", "Old", "UM", "EM", "PM")
        d.put(s + "A2:A4", ["fraction", "mu", "sigma"])
        d.put(s + "B2:D4", "=Data!F4" if step == 1 else f"=Iter{step - 1}!F45")
        line(d, s + "A6", "log MR", "UM", "EM", "PM", "total", "p(UM)", "p(EM)", "p(PM)")
        line(d, s + "I6", "p*x UM", "p*x EM", "p*x PM", "p*dev2 UM", "p*dev2 EM", "p*dev2 PM")
        d.put(s + "A7:A42", "=Data!C4")
        below = "2*B$4^2" if slip == "filled" else "(2*B$4^2)"
        d.put(s + "B7:D42", f"=B$2*(1/(B$4*SQRT(2*PI())))*EXP(-(($A7-B$3)^2)/{below})")
        d.put(s + "E7:E42", "=B7+C7+D7")
        d.put(s + "F7:H42", "=B7/$E7")
        d.put(s + "I7:K42", "=F7*$A7")
        d.put(s + "L7:N42", "=F7*($A7-F$46)^2")
        d.put(s + "E43", "Sum")
        d.put(s + "F43:N43", "=SUM(F7:F42)")
        d.put(s + "E45:E47", ["new fraction", "new mu", "new sigma"])
        d.put(s + "F45:H45", "=F43/36")
        d.put(s + "F46:H46", "=I43/F43")
        d.put(s + "F47:H47", "=SQRT(L43/F43)")
    if slip == "one":
        d.put("Iter5!F46", "=I43/Iter4!F43")
    d.put("Iter5!P6", "Phenotype")
    d.put("Iter5!P7:P42", '=IF(F7>MAX(G7,H7),"UM",IF(G7>H7,"EM","PM"))')
    line(d, "Iter5!E49", "Poor metabolisers", '=COUNTIF(P7:P42,"PM")')
    d.put("Iter5!E48", "typical MR")
    d.put("Iter5!F48:H48", "=10^F46")
    d.results = d.keys("Iter5!F45:H47")
    return d


@layout(
    one="the share under 2500 g takes the residual group's density for its cumulative share",
    filled="the means average the bands' lower limits instead of their midpoints",
)
def public_health_registrar(slip):
    """Births in 250 g bands, shared between two distributions in blocks copied down the sheet."""
    births = [1, 1, 1, 2, 2, 2, 3, 5, 10, 15, 16, 12, 7, 3]
    d = Draft(sum(births), 2, sheet="Births")
    d.put("A1", "Birth weight: predominant and residual distributions, one unit, one month")
    line(d, "A3", "Starting values", "Share", "Mean (g)", "SD (g)")
    d.put("A4:A5", ["Predominant", "Residual"])
    d.put("B4:D5", [0.85, 3500, 450, 0.15, 2000, 600], start=True)
    for step in range(8):
        a = 8 + 22 * step
        z, old, new = a + 13, a - 4, a + 18
        line(d, f"A{a - 1}", "From (g)", "To (g)", "Midpoint", "Births", "Predominant", "Residual")
        line(d, f"G{a - 1}", "Births predominant", "Births residual", "Births x ln f")
        d.put(f"A{a}:A{z}", "=A8" if step else list(range(1000, 4500, 250)))
        d.put(f"D{a}:D{z}", "=D8" if step else births)
        line(d, f"B{a}:B{z}", f"=A{a}+250", f"=(A{a}+B{a})/2")
        for c, r in (("E", old), ("F", old + 1)):
            d.put(f"{c}{a}:{c}{z}", f"=$B${r}*_xlfn.NORM.DIST(C{a},$C${r},$D${r},FALSE)")
        d.put(f"G{a}:H{z}", f"=$D{a}*E{a}/SUM($E{a}:$F{a})")
        d.put(f"I{a}:I{z}", f"=D{a}*LN(E{a}+F{a})")
        d.put(f"A{z + 1}", "Total")
        for cells, c in ((f"D{z + 1}", "D"), (f"G{z + 1}:I{z + 1}", "G")):
            d.put(cells, f"=SUM({c}{a}:{c}{z})")
        line(d, f"A{new - 1}", f"After cycle {step + 1}", "Share", "Mean (g)", "SD (g)")
        x = f"C{a}:C{z}"
        averaged = f"A{a}:A{z}" if slip == "filled" else x
        for name, c, r in (("Predominant", "G", new), ("Residual", "H", new + 1)):
            p, size = f"{c}{a}:{c}{z}", f"{c}{z + 1}"
            line(d, f"A{r}", name, f"={size}/D{z + 1}", f"=SUMPRODUCT({averaged},{p})/{size}")
            d.put(f"D{r}", f"=SQRT(SUMPRODUCT(({x}-C{r})^2,{p})/{size})")
    line(d, "K3", "Low birth weight (g)", 2500)
    line(d, "K4", "Observed share", '=SUMIF(B8:B21,"<="&L3,D8:D21)/D22')
    tail = "FALSE" if slip == "one" else "TRUE"
    share = f"=B180*_xlfn.NORM.DIST(L3,C180,D180,TRUE)+B181*_xlfn.NORM.DIST(L3,C181,D181,{tail})"
    line(d, "K5", "Modelled share", share)
    line(d, "K6", "Residual per 1000 births", "=1000*B181")
    d.results = d.keys("B180:D181")
    return d


@layout(
    one="one donor's log-likelihood is overtyped with a number from before Solver ran",
    filled="the low group's density uses the normal group's standard deviation",
)
def blood_bank_supervisor(slip):
    """Donor haemoglobin in an Excel table, with named cells that Solver has changed."""
    d = Draft(48, 2, sheet="Donors")
    x = sample(5, 0, (13, 116, 5), (35, 141, 9))
    columns = ("Donation", "Hb", "Low", "Normal", "LogLik", "ChanceLow", "Action")
    d.tables["Donors"] = [SheetTable("Session", Area.parse("A2:G49"), columns)]
    line(d, "A1", *columns)
    d.put("A2:A49", [f"G0724{1500 + 3 * i}" for i in range(48)])
    d.put("B2:B49", x)
    hb, low, normal, _, chance = (f"Session[[#This Row],[{c}]]" for c in columns[1:6])
    sd = "SD_normal" if slip == "filled" else "SD_low"
    d.put("C2:C49", f"=Share_low*_xlfn.NORM.DIST({hb},Mean_low,{sd},FALSE)")
    d.put("D2:D49", f"=(1-Share_low)*_xlfn.NORM.DIST({hb},Mean_normal,SD_normal,FALSE)")
    d.put("E2:E49", f"=LN({low}+{normal})")
    d.put("F2:F49", f"={low}/({low}+{normal})")
    d.put("G2:G49", f'=IF({chance}>0.5,"Send ferritin","")')
    if slip == "one":
        d.put("E19", -4.2871)
    names = ["Share_low", "Mean_low", "SD_low", "Mean_normal", "SD_normal"]
    d.names = {name: f"Model!$B${row}" for row, name in enumerate(names, 4)}
    d.put("Model!A1", "Donor haemoglobin review (g/L)")
    d.put("Model!A2", "Solver: maximise B10 by changing B4:B8, share between 0 and 1")
    d.put("Model!A4:A8", [name.replace("_", " ") for name in names])
    d.put("Model!B4:B8", [0.177467, 113.090604, 3.028759, 135.294661, 9.255825], start=True)
    line(d, "Model!A10", "Total log-likelihood", "=SUM(Session[LogLik])")
    line(d, "Model!A12", "Donors", "=ROWS(Session[Hb])")
    line(d, "Model!A13", "Deferral limit", 125)
    line(d, "Model!A14", "Deferred", '=COUNTIF(Session[Hb],"<"&B13)')
    deferred = "=_xlfn.NORM.DIST(B13,Mean_normal,SD_normal,TRUE)"
    line(d, "Model!A15", "Normal donors deferred", deferred)
    d.results = d.keys("Model!B10")
    return d


@layout(
    one="one iteration's short-sleeper SD lacks its square root",
    filled="the long sleepers' mean is divided by the number of nights",
)
def sleep_researcher(slip):
    """Actigraphy nights; each iteration is a row, and LET works out its memberships afresh."""
    d = Draft(42, 2, sheet="EM")
    line(d, "Nights!A1", "Participant", "In bed (min)", "Awake (min)", "TST (h)", "P(short)")
    awake = sample(60, 0, (42, 45, 12))
    d.put("Nights!A2:A43", [f"S{i:02}" for i in range(1, 43)])
    d.put("Nights!B2:B43", sample(6, 0, (15, 335, 32), (27, 450, 38)) + awake)
    d.put("Nights!C2:C43", awake)
    d.put("Nights!D2:D43", "=(B2-C2)/60")
    d.names["TST"] = "Nights!$D$2:$D$43"
    line(d, "A1", "iter", "p_short", "m_short", "m_long", "sd_short", "sd_long", "logL", "change")
    d.put("A2", 0)
    d.put("A3:A17", "=A2+1")
    d.put("B2", 0.5, start=True)
    d.put("C2", "=_xlfn.QUARTILE.INC(TST,1)", start=True)
    d.put("D2", "=_xlfn.QUARTILE.INC(TST,3)", start=True)
    d.put("E2:F2", "=_xlfn.STDEV.S(TST)", start=True)

    def let(row, rest):
        short = f"$B{row}*_xlfn.NORM.DIST(TST,$C{row},$E{row},FALSE)"
        long = f"(1-$B{row})*_xlfn.NORM.DIST(TST,$D{row},$F{row},FALSE)"
        return f"{{=_xlfn.LET(_xlpm.a,{short},_xlpm.b,{long},{rest})}}"

    g = "_xlpm.g"
    for r in range(3, 18):
        size = "COUNT(TST)" if slip == "filled" else f"SUM({g})"
        root = "" if slip == "one" and r == 15 else "SQRT"
        for c, top, body in (
            ("B", "a", f"AVERAGE({g})"),
            ("C", "a", f"SUM({g}*TST)/SUM({g})"),
            ("D", "b", f"SUM({g}*TST)/{size}"),
            ("E", "a", f"{root}(SUM({g}*(TST-C{r})^2)/SUM({g}))"),
            ("F", "b", f"SQRT(SUM({g}*(TST-D{r})^2)/SUM({g}))"),
        ):
            d.put(f"{c}{r}", let(r - 1, f"{g},_xlpm.{top}/(_xlpm.a+_xlpm.b),{body}"))
    for r in range(2, 18):
        d.put(f"G{r}", let(r, "SUM(LN(_xlpm.a+_xlpm.b))"))
    d.put("H3:H17", "=G3-G2")
    short = "EM!$B$17*_xlfn.NORM.DIST(D2,EM!$C$17,EM!$E$17,FALSE)"
    long = "(1-EM!$B$17)*_xlfn.NORM.DIST(D2,EM!$D$17,EM!$F$17,FALSE)"
    d.put("Nights!E2:E43", f"={short}/({short}+{long})")
    line(d, "J2", "Ashman's D", "=SQRT(2)*ABS(C17-D17)/SQRT(E17^2+F17^2)")
    line(d, "J3", "Gap (min)", "=60*(D17-C17)")
    d.results = d.keys("B17:F17")
    return d


@layout(
    one="one run's density for the second group is cumulative for one tooth",
    filled="the first group's SD subtracts the mean, not its square, from the mean square",
)
def dental_researcher(slip):
    """Bond strengths with a column of probabilities a run, and Ctrl+Shift+Enter sums below."""
    d = Draft(30, 2)
    d.put("A1", "SHEAR BOND STRENGTH (MPa) - ADHESIVE v COHESIVE FAILURE")
    d.put("A2", "Rows 38 to 41 need CTRL+SHIFT+ENTER")
    line(d, "A4", "TOOTH", "MPa", "GUESS")
    d.put("A5:A34", list(range(1, 31)))
    d.put("B5:B34", sample(7, 1, (12, 11, 2.2), (18, 20, 3.4)))
    d.put("C5:C34", "=IF(B5<AVERAGE($B$5:$B$34),1,0)", start=True)
    d.put("A36:A41", ["N GRP 1", "PROP 1", "MEAN 1", "MEAN 2", "S.D. 1", "S.D. 2"])
    d.put("D4:N4", [f"RUN {i}" for i in range(1, 12)])
    first = "C$37*NORMDIST($B5,C$38,C$40,0)"
    d.put("D5:N34", f"=+{first}/({first}+(1-C$37)*NORMDIST($B5,C$39,C$41,0))")
    if slip == "one":
        row = next(r + 1 for _, r, _ in d.keys("B5:B34") if 12.5 < d.cells["Sheet1", r, 1] < 17)
        d.put(f"M{row}", d.cells["Sheet1", row - 1, 12].removesuffix("0))") + "1))")
    d.put("C36:N36", "=SUM(C5:C34)")
    d.put("C37:N37", "=+C36/30")
    x = "$B$5:$B$34"
    for c in "CDEFGHIJKLMN":
        p, square = f"{c}5:{c}34", "" if slip == "filled" else "^2"
        d.put(f"{c}38", f"{{=SUM({p}*{x})/{c}36}}")
        d.put(f"{c}39", f"{{=SUM((1-{p})*{x})/(30-{c}36)}}")
        d.put(f"{c}40", f"{{=(SUM({p}*{x}^2)/{c}36-{c}38{square})^0.5}}")
        d.put(f"{c}41", f"{{=(SUM((1-{p})*{x}^2)/(30-{c}36)-{c}39^2)^0.5}}")
    d.put("P4", "FAILURE")
    d.put("P5:P34", '=IF(N5>0.5,"ADH","COH")')
    line(d, "A43", "ADHESIVE", '=TEXT(N38,"0.0")&" +/- "&TEXT(N40,"0.0")')
    line(d, "A44", "COHESIVE", '=TEXT(N39,"0.0")&" +/- "&TEXT(N41,"0.0")')
    d.results = d.keys("N37:N41")
    return d


@layout(
    one="one pass's grey-matter mean is weighted by the white-matter memberships",
    filled="the tissue label takes the smallest membership instead of the largest",
)
def radiographer(slip):
    """A line profile running across the sheet, with three tissues in bands of rows below it."""
    d = Draft(40, 3, sheet="Profile")
    tissues = ["CSF", "GM", "WM"]
    d.put("A1", "T1 line profile, slice 84")
    line(d, "A2", "Voxel size (mm)", 0.9)
    d.put("F3:F4", ["Voxel", "Intensity"])
    d.put("G3:AT3", list(range(1, 41)))
    d.put("G4:AT4", sample(8, 0, (8, 210, 55), (17, 520, 62), (15, 740, 42)))
    d.put("B7:D9", [0.2, 200, 80, 0.4, 500, 80, 0.4, 800, 80], start=True)
    x = "$G$4:$AT$4"
    for step in range(7):
        t = 7 + 9 * step
        line(d, f"A{t - 1}", f"Pass {step}", "Fraction", "Mean", "Noise SD")
        d.put(f"A{t}:A{t + 2}", tissues)
        d.put(f"F{t}:F{t + 6}", [*tissues, "All", *(f"Member {name}" for name in tissues)])
        d.put(f"G{t}:AT{t + 2}", f"=$B{t}*_xlfn.NORM.DIST(G$4,$C{t},$D{t},FALSE)")
        d.put(f"G{t + 3}:AT{t + 3}", f"=SUM(G{t}:G{t + 2})")
        d.put(f"G{t + 4}:AT{t + 6}", f"=G{t}/G${t + 3}")
        if step:
            p = f"G{t - 5}:AT{t - 5}"
            mean = f"=SUMPRODUCT({p},{x})/SUM({p})"
            sd = f"=SQRT(SUMPRODUCT({p},POWER({x}-C{t},2))/SUM({p}))"
            line(d, f"B{t}:B{t + 2}", f"=AVERAGE({p})", mean, sd)
    if slip == "one":
        d.put("C44", f"=SUMPRODUCT(G40:AT40,{x})/SUM(G39:AT39)")
    d.put("F69", "Tissue")
    pick = "MIN" if slip == "filled" else "MAX"
    d.put("G69:AT69", f"=INDEX($A$61:$A$63,MATCH({pick}(G65:G67),G65:G67,0))")
    line(d, "A71", "Tissue", "Voxels", "Length (mm)", "SNR")
    d.put("A72:A74", tissues)
    line(d, "B72:B74", "=COUNTIF($G$69:$AT$69,A72)", "=B72*$B$2", "=C61/D61")
    line(d, "A76", "GM/WM CNR", "=(C63-C62)/SQRT((D62^2+D63^2)/2)")
    d.results = d.keys("B61:D63")
    return d


@layout(
    one="the mixture's BIC takes the base-10 logarithm of n",
    filled="each variance is divided by the effective size less one",
)
def medical_statistician(slip):
    """A printable worked example: twelve values, three iterations in full, then AIC and BIC."""
    d = Draft(12, 2, sheet="Handout")
    d.put("A1", "Session 7. The EM algorithm: fasting plasma glucose (mmol/L)")
    line(d, "A3", "n", "=COUNT(B10:B21)")
    d.put("B10:B21", np.sort(sample(9, 1, (7, 5.2, 0.6), (5, 8.2, 1.3))))
    d.put("B6:F6", [0.5, 5, 8, 1, 1], start=True)
    for step in range(4):
        r = 6 + 20 * step
        a, z = r + 4, r + 15
        line(d, f"B{r - 1}", "π", "μ₀", "μ₁", "σ₀²", "σ₁²")
        d.put(f"A{r}", f"M-step {step}" if step else "Initial values")
        d.put(f"A{r + 2}", "E-step: by Bayes' theorem, γ = π f₁ / f")
        line(d, f"A{a - 1}", "i", "y", "z₀", "z₁", "f₀(y)", "f₁(y)", "f(y)", "γ", "1 - γ", "ln f")
        d.put(f"A{a}:A{z}", list(range(1, 13)))
        d.put(f"C{a}:D{z}", f"=STANDARDIZE($B{a},C${r},SQRT(E${r}))")
        d.put(f"E{a}:F{z}", f"=_xlfn.NORM.S.DIST(C{a},FALSE)/SQRT(E${r})")
        d.put(f"G{a}:G{z}", f"=(1-$B${r})*E{a}+$B${r}*F{a}")
        line(d, f"H{a}:H{z}", f"=$B${r}*F{a}/G{a}", f"=1-H{a}", f"=LN(G{a})")
        d.put(f"G{z + 1}", "Σ")
        d.put(f"H{z + 1}:J{z + 1}", f"=SUM(H{a}:H{z})")
        if not step:
            continue
        d.put(f"B{a}:B{z}", "=B10")
        y = f"B{a - 20}:B{z - 20}"
        d.put(f"B{r}", f"=H{r - 4}/$B$3")
        for mean, variance, c in ("CEI", "DFH"):
            p, size = f"{c}{a - 20}:{c}{z - 20}", f"{c}{r - 4}"
            d.put(f"{mean}{r}", f"=SUMPRODUCT({p},{y})/{size}")
            size = f"({size}-1)" if slip == "filled" else size
            d.put(f"{variance}{r}", f"=SUMPRODUCT({p},({y}-{mean}{r})^2)/{size}")
    d.put("A84", "Is a second component needed? Smaller is better.")
    line(d, "A85", "Model", "log L", "Parameters", "AIC", "BIC")
    line(d, "A86", "One normal", "=-B3/2*(LN(2*PI()*_xlfn.VAR.P(B10:B21))+1)", 2)
    line(d, "A87", "Mixture", "=J82", 5)
    line(d, "D86:D87", "=-2*B86+2*C86", "=-2*B86+C86*LN($B$3)")
    if slip == "one":
        d.put("E87", "=-2*B87+C87*LOG($B$3)")
    d.put("A89", "Exercise: confirm that the log-likelihood rises at every iteration.")
    d.results = d.keys("B66:F66")
    return d


@layout(
    one="one cycle's wild-type share is divided by the number of diameters, not of isolates",
    filled="the resistant group's SD leaves out the number of isolates at each diameter",
)
def microbiologist(slip):
    """Zones tallied by COUNTIF, with a column a cycle and a log of the cycles on another sheet."""
    d = Draft(75, 2, sheet="Tally")
    line(d, "Isolates!A1", "Isolate", "Zone (mm)")
    d.put("Isolates!A2:A76", [f"EC-{i:03}" for i in range(1, 76)])
    d.put("Isolates!B2:B76", sample(10, 0, (23, 17, 3.5), (52, 28, 2.6)).clip(6, 36))
    d.put("A1", "E. coli, ciprofloxacin 5 µg disc: chance of being wild type")
    line(d, "A3", "Zone (mm)", "Isolates")
    d.put("A4:A34", list(range(6, 37)))
    d.put("B4:B34", "=COUNTIF(Isolates!$B$2:$B$76,A4)")
    line(d, "A35", "Total", "=SUM(B4:B34)")
    line(d, "Cycles!A1", "Cycle", "WT share", "WT mean", "WT SD", "R share", "R mean", "R SD")
    d.put("Cycles!A2:A10", list(range(9)))
    d.put("Cycles!B2:G2", [0.6, 30, 3, 0.4, 15, 3], start=True)
    x, f, n = "Tally!$A$4:$A$34", "Tally!$B$4:$B$34", "Tally!$B$35"
    for step in range(1, 9):
        c, r = letter(step + 1), step + 2
        wild, resistant = (
            f"Cycles!${w}${r - 1}*NORMDIST($A4,Cycles!${m}${r - 1},Cycles!${s}${r - 1},FALSE)"
            for w, m, s in ("BCD", "EFG")
        )
        d.put(f"{c}3", f"Cycle {step}")
        d.put(f"{c}4:{c}34", f"={wild}/({wild}+{resistant})")
        p = f"Tally!{c}4:{c}34"
        total = f"COUNT({f})" if slip == "one" and step == 7 else n
        d.put(f"Cycles!B{r}", f"=SUMPRODUCT({f},{p})/{total}")
        d.put(f"Cycles!C{r}", f"=SUMPRODUCT({f},{p},{x})/SUMPRODUCT({f},{p})")
        d.put(f"Cycles!D{r}", f"=SQRT(SUMPRODUCT({f},{p},({x}-C{r})^2)/SUMPRODUCT({f},{p}))")
        d.put(f"Cycles!E{r}", f"=SUMPRODUCT({f},1-{p})/{n}")
        d.put(f"Cycles!F{r}", f"=SUMPRODUCT({f},1-{p},{x})/(E{r}*{n})")
        counts = "" if slip == "filled" else f"{f},"
        d.put(f"Cycles!G{r}", f"=SQRT(SUMPRODUCT({counts}1-{p},({x}-F{r})^2)/(E{r}*{n}))")
    line(d, "Cycles!A12", "ECOFF (mm), 99% of wild type", "=ROUNDDOWN(NORMINV(0.01,C10,D10),0)")
    line(d, "Cycles!A13", "Isolates below it", f'=SUMIF({x},"<"&B12,{f})')
    d.results = d.keys("Cycles!B10:G10")
    return d
