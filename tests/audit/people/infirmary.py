"""Mixture fits as the staff of a hospital would lay them out."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as column

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable


def sample(seed, digits, *groups):
    """Shuffled, rounded values from groups given as (size, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, size) for size, mean, sd in groups])
    return rng.permutation(values).round(digits)


def ids(prefix, n):
    return [f"{prefix}{i + 1:03}" for i in range(n)]


def lines(d, corner, *rows):
    """Type rows of labels, values and formulas, one under another, from a corner cell."""
    sheet, top, left = d.keys(corner)[0]
    for i, row in enumerate(rows):
        for j, content in enumerate(row):
            if content is not None:
                d.put(f"{sheet}!{column(left + j)}{top + i + 1}", content)


@layout(
    one="the fourth round takes one mean from the second round's sheet",
    filled="the normocytic spread is measured about the microcytic mean",
)
def haematology_registrar(slip):
    """Red-cell volumes, with a copied sheet for each of six rounds and a summary at the end."""
    d = Draft(44, 2, sheet="FBC")
    lines(d, "A1", ["Anaemia clinic audit"], [], ["Sample", "MCV (fL)", "Hb (g/L)"])
    d.put("A4:A47", ids("H", 44))
    d.put("B4:B47", sample(1, 1, (16, 72, 5.5), (28, 89, 5)))
    d.put("C4:C47", sample(2, 0, (44, 108, 12)))
    for step in range(1, 7):
        s = f"Round{step}_EM!"
        lines(d, s + "A1", [f"Round {step}", "Microcytic", "Normocytic", None, "Updated"])
        d.put(s + "F1:G1", "=B1")
        d.put(s + "A2:A4", ["Mean", "SD", "Fraction"])
        d.put(s + "E2:E4", "=A2")
        if step == 1:
            d.put(s + "B2:C4", [75, 85, 8, 8, 0.5, 0.5], start=True)
        else:
            d.put(s + "B2:C4", f"=Round{step - 1}_EM!F2")
        d.put(s + "A7:F7", ["MCV", "Lik micro", "Lik normo", "Total", "P(micro)", "P(normo)"])
        d.put(s + "A8:A51", "=FBC!B4")
        d.put(s + "B8:C51", "=_xlfn.NORM.DIST($A8,B$2,B$3,FALSE)*B$4")
        d.put(s + "D8:D51", "=B8+C8")
        d.put(s + "E8:F51", "=B8/$D8")
        d.put(s + "F2:G2", "=SUMPRODUCT(E8:E51,$A8:$A51)/SUM(E8:E51)")
        centre = "$F2" if slip == "filled" else "F2"
        d.put(s + "F3:G3", f"=SQRT(SUMPRODUCT(E8:E51,($A8:$A51-{centre})^2)/SUM(E8:E51))")
        d.put(s + "F4:G4", "=AVERAGE(E8:E51)")
    if slip == "one":
        d.put("Round4_EM!B2", "=Round2_EM!F2")
    d.put("Summary!A1:C1", ["After six rounds", "Microcytic", "Normocytic"])
    d.put("Summary!A2:A6", ["Mean MCV", "SD", "Fraction", "Lower 95% limit", "Upper 95% limit"])
    d.put("Summary!B2:C4", "=Round6_EM!F2")
    d.put("Summary!B5:C5", "=B2-1.96*B3")
    d.put("Summary!B6:C6", "=B2+1.96*B3")
    lines(d, "Summary!A8", ["Samples under 80 fL", '=COUNTIF(FBC!B4:B47,"<80")'])
    d.results = d.keys("Round6_EM!F2:G4")
    return d


@layout(
    one="the sum of one column of probabilities misses the last baby",
    filled="each baby's probability gives the small group the main group's spread",
)
def midwife_researcher(slip):
    """Birth weights, ten passes side by side with totals below, and a probability for each baby."""
    d = Draft(50, 2, sheet="Babies")
    d.put("A1:E1", ["Study no.", "Birth weight (g)", "Chance small group", "Group", "Under 2500 g"])
    d.put("A2:A51", ids("B", 50))
    d.put("B2:B51", sample(3, -1, (13, 2250, 420), (37, 3480, 380)))
    lines(d, "Working!A1", ["Two groups of birth weights"], [], ["Weight (g)"])
    d.put("Working!A4:A53", "=Babies!B2")
    d.put("Working!A55:A58", ["Babies", "Share", "Mean", "SD"])
    d.put("Working!B54:C54", ["Guess small", "Guess main"])
    d.put("Working!B56:C58", [0.2, 0.8, 2000, 3500, 500, 500], start=True)
    small, main = "B", "C"
    for step in range(10):
        a, b, p, q = (column(4 + 5 * step + i) for i in range(4))
        lines(d, f"Working!{a}2", [f"Pass {step + 1}"], ["Small", "Main", "P small", "P main"])
        d.put(f"Working!{a}4:{b}53", f"={small}$56*NORMDIST($A4,{small}$57,{small}$58,FALSE)")
        d.put(f"Working!{p}4:{p}53", f"={a}4/({a}4+{b}4)")
        d.put(f"Working!{q}4:{q}53", f"=1-{p}4")
        d.put(f"Working!{p}55:{q}55", f"=SUM({p}4:{p}53)")
        d.put(f"Working!{p}56:{q}56", f"={p}55/COUNT($A4:$A53)")
        d.put(f"Working!{p}57:{q}57", f"=SUMPRODUCT($A4:$A53,{p}4:{p}53)/{p}55")
        d.put(f"Working!{p}58:{q}58", f"=SQRT(SUMPRODUCT(($A4:$A53-{p}57)^2,{p}4:{p}53)/{p}55)")
        if slip == "one" and step == 8:
            d.put(f"Working!{q}55", f"=SUM({q}4:{q}52)")
        small, main = p, q
    d.put("G1:I1", ["Fitted", "Small", "Main"])
    d.put("G2:G4", ["Share", "Mean (g)", "SD (g)"])
    d.put("H2:I4", f"=Working!{small}56")
    own = f"$H$2*NORMDIST(B2,$H$3,{'$I$4' if slip == 'filled' else '$H$4'},FALSE)"
    d.put("C2:C51", f"={own}/({own}+$I$2*NORMDIST(B2,$I$3,$I$4,FALSE))")
    d.put("D2:D51", '=IF(C2>0.5,"Small","Main")')
    d.put("E2:E51", '=IF(B2<2500,"Yes","No")')
    lines(d, "G6", ["Babies in group", '=COUNTIF(D2:D51,"Small")', '=COUNTIF(D2:D51,"Main")'])
    d.results = d.keys(f"Working!{small}56:{main}58")
    return d


@layout(
    one="the second iteration divides one variance by the other cluster's total",
    filled="the exponent of the first density lacks its 2",
)
def medical_student(slip):
    """Twelve glucose readings and three iterations down the page, with all the working shown."""
    d = Draft(12, 2)
    lines(d, "A1", ["Assignment 3, question 2: EM for fasting glucose (mmol/L)"])
    d.put("A3:C3", ["Initial values", "Healthy", "Diabetic"])
    d.put("A4:A6", ["mu", "sigma^2", "pi"])
    d.put("B4:C6", [5, 8, 1, 1, 0.5, 0.5], start=True)
    heads = ["x", "f1(x)", "f2(x)", "g1", "g2", "g1*x", "g2*x", "g1*(x-mu1)^2", "g2*(x-mu2)^2"]
    old = 4
    for step in range(3):
        top = 10 + 21 * step
        end, total, new = top + 11, top + 12, top + 15
        lines(d, f"A{top - 2}", [f"Iteration {step + 1}: E step"], heads)
        glucose = [4.6, 4.9, 5.1, 5.3, 5.4, 5.8, 6.2, 6.9, 7.6, 8.4, 9.1, 10.3]
        d.put(f"A{top}:A{end}", f"=A{top - 21}" if step else glucose)
        for c, g, gx, square in ("BDFH", "CEGI"):
            mu, var, pi = (f"${c}${old + i}" for i in range(3))
            below = var if slip == "filled" and c == "B" else f"(2*{var})"
            d.put(f"{c}{top}:{c}{end}", f"=1/SQRT(2*PI()*{var})*EXP(-((A{top}-{mu})^2)/{below})")
            mixture = f"$B${old + 2}*B{top}+$C${old + 2}*C{top}"
            d.put(f"{g}{top}:{g}{end}", f"={pi}*{c}{top}/({mixture})")
            d.put(f"{gx}{top}:{gx}{end}", f"={g}{top}*A{top}")
            d.put(f"{square}{top}:{square}{end}", f"={g}{top}*(A{top}-${c}${new})^2")
        d.put(f"A{total}", "Sum")
        d.put(f"D{total}:I{total}", f"=SUM(D{top}:D{end})")
        d.put(f"A{new - 1}:C{new - 1}", ["M step", "Healthy", "Diabetic"])
        d.put(f"A{new}:A{new + 2}", ["mu", "sigma^2", "pi"])
        d.put(f"B{new}:C{new}", f"=F{total}/D{total}")
        d.put(f"B{new + 1}:C{new + 1}", f"=H{total}/D{total}")
        d.put(f"B{new + 2}:C{new + 2}", f"=D{total}/12")
        lines(d, f"E{new + 2}", ["Check (should be 1)", f"=B{new + 2}+C{new + 2}"])
        if slip == "one" and step == 1:
            d.put(f"C{new + 1}", f"=I{total}/D{total}")
        old = new
    lines(
        d,
        "A72",
        ["Answer (2 d.p.)"],
        ["Means", "=ROUND(B67,2)", "=ROUND(C67,2)"],
        ["SDs", "=ROUND(SQRT(B68),2)", "=ROUND(SQRT(C68),2)"],
    )
    d.results = d.keys("B67:C69")
    return d


@layout(
    one="the cutoff's constant term has the two standard deviations the wrong way up",
    filled="the negatives' spread is measured about the previous cycle's mean",
)
def serology_lab_manager(slip):
    """Log optical densities, one column for each of 15 cycles, and a sheet that sets the cutoff."""
    d = Draft(64, 2, sheet="Plate")
    lines(d, "A1", ["IgG ELISA, in-house cutoff study"], ["Kit lot", "L2407"])
    d.put("A4:C4", ["Serum", "OD 450", "log10 OD"])
    d.put("A5:A68", ids("S", 64))
    d.put("B5:B68", (10 ** sample(4, 4, (40, -0.9, 0.2), (24, -0.1, 0.27))).round(3))
    d.put("C5:C68", "=LOG10(B5)")
    d.put("EM!A1:A6", ["Cycle", "Prevalence", "Neg mean", "Neg SD", "Pos mean", "Pos SD"])
    d.put("EM!B1:Q1", list(range(16)))
    d.put("EM!B2:B6", [0.5, -1, 0.3, 0, 0.3], start=True)
    d.put("EM!A8:B8", ["log10 OD", "P(positive), from the values above"])
    d.put("EM!A9:A72", "=Plate!C5")
    positive = "B$2*_xlfn.NORM.DIST($A9,B$5,B$6,0)"
    d.put("EM!B9:Q72", f"={positive}/({positive}+(1-B$2)*_xlfn.NORM.DIST($A9,B$3,B$4,0))")
    d.put("EM!C2:Q2", "=AVERAGE(B9:B72)")
    d.put("EM!C3:Q3", "=SUMPRODUCT(1-B9:B72,$A9:$A72)/(COUNT(B9:B72)-SUM(B9:B72))")
    mean = "B3" if slip == "filled" else "C3"
    d.put(
        "EM!C4:Q4", f"=SQRT(SUMPRODUCT(1-B9:B72,($A9:$A72-{mean})^2)/(COUNT(B9:B72)-SUM(B9:B72)))"
    )
    d.put("EM!C5:Q5", "=SUMPRODUCT(B9:B72,$A9:$A72)/SUM(B9:B72)")
    d.put("EM!C6:Q6", "=SQRT(SUMPRODUCT(B9:B72,($A9:$A72-C5)^2)/SUM(B9:B72))")
    d.put("Cutoff!A1", "Cutoff where the two fitted curves cross")
    d.put("Cutoff!A2:A6", "=EM!A2")
    d.put("Cutoff!B2:B6", "=EM!Q2")
    ratio = "B4/B6" if slip == "one" else "B6/B4"
    lines(
        d,
        "Cutoff!A8",
        ["a", "=1/(2*B6^2)-1/(2*B4^2)"],
        ["b", "=B3/B4^2-B5/B6^2"],
        ["c", f"=B5^2/(2*B6^2)-B3^2/(2*B4^2)+LN((1-B2)/B2*{ratio})"],
        ["Cutoff (log10)", "=(-B9-SQRT(B9^2-4*B8*B10))/(2*B8)"],
        ["Cutoff (OD)", "=10^B11"],
        ["Sensitivity", "=1-_xlfn.NORM.DIST(B11,B5,B6,TRUE)"],
        ["Specificity", "=_xlfn.NORM.DIST(B11,B3,B4,TRUE)"],
        ["PPV", "=B2*B13/(B2*B13+(1-B2)*(1-B14))"],
        ["Old rule: negative mean + 3 SD", "=10^(B3+3*B4)"],
    )
    d.put("D4", "Result")
    d.put("D5:D68", '=IF(B5>=Cutoff!$B$12,"POS","NEG")')
    d.results = d.keys("EM!Q2:Q6")
    return d


@layout(
    one="one run's long-stay mean averages days instead of log days",
    filled="every group's density is multiplied by the short-stay share",
)
def bed_manager(slip):
    """A table of discharges, eight runs across a second sheet, and bed-days for three groups."""
    d = Draft(60, 3, sheet="Discharges")
    d.put("A1:C1", ["Spell", "Days", "LogDays"])
    d.tables["Discharges"] = [
        SheetTable("Stays", Area.parse("A2:C61"), ("Spell", "Days", "LogDays"))
    ]
    d.put("A2:A61", ids("SP", 60))
    logs = sample(5, 3, (24, 0.2, 0.4), (24, 1.7, 0.35), (12, 3.1, 0.4))
    d.put("B2:B61", np.exp(logs).round(1))
    d.put("C2:C61", "=LN(Stays[[#This Row],[Days]])")
    groups = ["Short", "Medium", "Long"]
    lines(d, "Runs!A1", ["First guess"], [None, *groups], ["Share"], ["Log mean"], ["Log SD"])
    d.put("Runs!B3:D3", "=1/3", start=True)
    d.put("Runs!B4:D4", [0, 1.5, 3], start=True)
    d.put("Runs!B5:D5", [0.6, 0.6, 0.6], start=True)
    d.put("Runs!A7", "Log days")
    d.put("Runs!A8:A67", "=Discharges!C2")
    old = "B"
    for step in range(8):
        a, _, c, total, p, _, r = (column(5 + 8 * step + i) for i in range(7))
        lines(d, f"Runs!{p}1", [f"Run {step + 1}"], groups)
        d.put(f"Runs!{total}3:{total}5", ["Share", "Log mean", "Log SD"])
        d.put(f"Runs!{a}7:{r}7", [*groups, "All", *(f"% {group}" for group in groups)])
        share = f"${old}$3" if slip == "filled" else f"{old}$3"
        d.put(f"Runs!{a}8:{c}67", f"={share}*_xlfn.NORM.DIST($A8,{old}$4,{old}$5,FALSE)")
        d.put(f"Runs!{total}8:{total}67", f"=SUM({a}8:{c}8)")
        d.put(f"Runs!{p}8:{r}67", f"={a}8/${total}8")
        shares = f"{p}8:{p}67"
        d.put(f"Runs!{p}3:{r}3", f"=SUM({shares})/ROWS(Stays[LogDays])")
        d.put(f"Runs!{p}4:{r}4", f"=SUMPRODUCT({shares},Stays[LogDays])/SUM({shares})")
        d.put(
            f"Runs!{p}5:{r}5", f"=SQRT(SUMPRODUCT({shares}*(Stays[LogDays]-{p}4)^2)/SUM({shares}))"
        )
        if slip == "one" and step == 5:
            d.put(f"Runs!{r}4", f"=SUMPRODUCT({r}8:{r}67,Stays[Days])/SUM({r}8:{r}67)")
        old = p
    lines(d, "Beds!A1", ["Admissions a day", 14], ["Target occupancy", 0.85], [], [None, *groups])
    d.put("Beds!A5:A8", ["Share of patients", "Median stay", "Average stay", "Beds needed"])
    d.put("Beds!B5:D5", f"=Runs!{p}3")
    d.put("Beds!B6:D6", f"=EXP(Runs!{p}4)")
    d.put("Beds!B7:D7", f"=EXP(Runs!{p}4+Runs!{p}5^2/2)")
    d.put("Beds!B8:D8", "=ROUNDUP($B$1*B5*B7/$B$2,0)")
    lines(d, "Beds!A10", ["Total beds", "=SUM(B8:D8)"])
    d.results = d.keys(f"Runs!{p}3:{r}5")
    return d


@layout(
    one="one row of the history takes the variance as the standard deviation",
    filled="every copied block still takes its weights from the history's first row",
)
def french_biostatistician(slip):
    """HbA1c, with a history table of 12 iterations that feeds and is fed by a sheet of working."""
    d = Draft(36, 2, sheet="Historique")
    d.put("Données!A1:B1", ["Patient", "HbA1c (%)"])
    d.put("Données!A2:A37", ids("P", 36))
    d.put("Données!B2:B37", sample(6, 1, (22, 5.5, 0.45), (14, 7.6, 1)))
    lines(d, "Données!D1", ["Effectif", "=COUNT(B2:B37)"], ["Écart-type", "=STDEVP(B2:B37)"])
    lines(d, "A1", ["Mélange de deux lois normales : algorithme EM"], ["Tolérance", 0.001])
    d.put("A4:G4", ["Itération", "Poids 1", "Poids 2", "Moy. 1", "Moy. 2", "É.-T. 1", "É.-T. 2"])
    d.put("H4:J4", ["Log-vraisemblance", "Gain", "Convergence ?"])
    d.put("A5", 0)
    d.put("A6:A17", "=A5+1")
    d.put("B5:C5", [0.5, 0.5], start=True)
    d.put("D5", "=QUARTILE(Données!B2:B37,1)", start=True)
    d.put("E5", "=QUARTILE(Données!B2:B37,3)", start=True)
    d.put("F5:G5", "=Données!$E$2", start=True)
    d.put("Calculs!A2", "x")
    d.put("Calculs!A3:A38", "=Données!B2")
    d.put("Calculs!A40:A43", ["Somme des tau", "Moyenne", "Moment d'ordre 2", "Variance"])
    for step in range(13):
        f, p, q = (column(1 + 3 * step + i) for i in range(3))
        row = 5 + step
        weights = 5 if slip == "filled" else row
        terms = [
            f"Historique!${w}${weights}*_xlfn.NORM.DIST($A3,Historique!${m}${row},"
            f"Historique!${s}${row},FALSE)"
            for w, m, s in ("BDF", "CEG")
        ]
        lines(d, f"Calculs!{f}1", [f"Itération {step}"], ["Densité"])
        d.put(f"Calculs!{f}3:{f}38", "=" + "+".join(terms))
        d.put(f"H{row}", f"=SUMPRODUCT(LN(Calculs!{f}3:{f}38))")
        if step == 12:
            break
        d.put(f"Calculs!{p}2:{q}2", ["tau 1", "tau 2"])
        for c, term in zip((p, q), terms, strict=True):
            d.put(f"Calculs!{c}3:{c}38", f"={term}/{f}3")
        d.put(f"Calculs!{p}40:{q}40", f"=SUM({p}3:{p}38)")
        d.put(f"Calculs!{p}41:{q}41", f"=SUMPRODUCT({p}3:{p}38,$A3:$A38)/{p}40")
        d.put(f"Calculs!{p}42:{q}42", f"=SUMPRODUCT({p}3:{p}38,$A3:$A38,$A3:$A38)/{p}40")
        d.put(f"Calculs!{p}43:{q}43", f"={p}42-{p}41^2")
        d.put(f"B{row + 1}:C{row + 1}", f"=Calculs!{p}40/Données!$E$1")
        d.put(f"D{row + 1}:E{row + 1}", f"=Calculs!{p}41")
        d.put(f"F{row + 1}:G{row + 1}", f"=SQRT(Calculs!{p}43)")
        if slip == "one" and step == 8:
            d.put(f"F{row + 1}", f"=Calculs!{p}43")
    d.put("I6:I17", "=H6-H5")
    d.put("J6:J17", '=IF(ABS(I6)<$B$2,"oui","non")')
    d.results = d.keys("B17:G17")
    return d


@layout(
    one="the objective leaves out the last three bins",
    filled="the white-matter Gaussian is not divided by its sigma",
)
def radiology_physicist(slip):
    """A histogram of CT numbers whose likelihood Solver has optimised, with residuals beside it."""
    counts = [1, 2, 5, 9, 12, 9, 6, 4, 5, 7, 8, 6, 3, 2, 1]
    d = Draft(sum(counts), 2, sheet="ROI")
    lines(d, "A1", ["Head CT, 120 kVp: white and grey matter in one ROI"])
    d.put("A3:C3", ["Solver cells", "White", "Grey"])
    d.put("A4:A7", ["Mean (HU)", "Sigma (HU)", "Fraction", "FWHM (HU)"])
    d.put("B4:C5", [25.916556, 37.693415, 3.248824, 3.674793], start=True)
    d.put("B6", 0.56623, start=True)
    d.put("C6", "=1-B6")
    d.put("B7:C7", "=2.355*B5")
    d.put("A10:D10", ["Bin from", "Bin to", "Centre", "Voxels"])
    d.put("E10:J10", ["White", "Grey", "pdf", "N ln pdf", "Model counts", "Residual"])
    d.put("A11", 17)
    d.put("A12:A25", "=B11")
    d.put("B11:B25", "=A11+$F$3")
    d.put("C11:C25", "=(A11+B11)/2")
    d.put("D11:D25", counts)
    d.put("E11:F25", "=B$6/(B$5*SQRT(2*PI()))*EXP(-0.5*(($C11-B$4)/B$5)^2)")
    if slip == "filled":
        d.put("E11:E25", "=B$6/SQRT(2*PI())*EXP(-0.5*(($C11-B$4)/B$5)^2)")
    d.put("G11:G25", "=E11+F11")
    d.put("H11:H25", "=D11*LN(G11)")
    d.put("I11:I25", "=G11*$F$3*$F$4")
    d.put("J11:J25", "=D11-I11")
    lines(
        d,
        "E3",
        ["Bin width", 2],
        ["Total voxels", "=SUM(D11:D25)"],
        ["-ln L (minimise)", f"=-SUM(H11:H{22 if slip == 'one' else 25})"],
        ["Chi-squared", "=SUMPRODUCT(J11:J25^2/I11:I25)"],
        ["CNR", "=(C4-B4)/SQRT((B5^2+C5^2)/2)"],
    )
    d.results = d.keys("F5")
    return d


@layout(
    one="one patient's probability in the third go is typed over with 1",
    filled="the spreads are divided by all the patients instead of the group's share of them",
)
def infection_control_nurse(slip):
    """PCR cycle thresholds with a typed guess at each patient's group, then five goes across."""
    d = Draft(26, 2, sheet="C diff")
    ct = sample(7, 1, (11, 23.5, 2.6), (15, 31, 2.6))
    lines(d, "A1", ["C. difficile PCR positives: infected or only carrying?"])
    d.put("A4:F4", ["Patient", "Ward", "Ct", "My guess", "Infected", "Carrier"])
    d.put("A5:A30", ids("IC", 26))
    d.put("B5:B30", [("Elm", "Oak", "Ash")[i * i % 7 % 3] for i in range(26)])
    d.put("C5:C30", ct)
    guesses = ["Infected" if x < (29 if i % 3 else 24) else "Carrier" for i, x in enumerate(ct)]
    d.put("D5:D30", guesses, start=True)
    d.put("E5:F30", "=IF($D5=E$4,1,0)", start=True)
    d.put("D32:D35", ["How many", "Average Ct", "Spread", "Proportion"])
    for step in range(6):
        p, q = column(4 + 2 * step), column(5 + 2 * step)
        if step:
            a, b = column(2 + 2 * step), column(3 + 2 * step)
            lines(d, f"{p}3", [f"Go {step}"], ["Infected", "Carrier"])
            one, two = (f"{c}$35*_xlfn.NORM.DIST($C5,{c}$33,{c}$34,FALSE)" for c in (a, b))
            d.put(f"{p}5:{p}30", f"={one}/({one}+{two})")
            d.put(f"{q}5:{q}30", f"=1-{p}5")
        size = "26" if slip == "filled" else f"{p}32"
        d.put(f"{p}32:{q}32", f"=SUM({p}5:{p}30)")
        d.put(f"{p}33:{q}33", f"=SUMPRODUCT($C$5:$C$30,{p}5:{p}30)/{p}32")
        d.put(f"{p}34:{q}34", f"=SQRT(SUMPRODUCT({p}5:{p}30,($C$5:$C$30-{p}33)^2)/{size})")
        d.put(f"{p}35:{q}35", f"={p}32/26")
    if slip == "one":
        d.put(f"K{5 + np.abs(ct - 28).argmin()}", 1)
    d.put("R4:S4", ["Ended up as", "Changed?"])
    d.put("R5:R30", '=IF(O5>P5,"Infected","Carrier")')
    d.put("S5:S30", '=IF(R5=D5,"","review notes")')
    lines(d, "R32", ["To review", '=COUNTIF(S5:S30,"review notes")'])
    d.results = d.keys("O33:P35")
    return d


@layout(
    one="the fourth pass's complex mean still names the third pass's probabilities",
    filled="the standard deviations are divided by one less than the group's size",
)
def clinical_coder(slip):
    """Minutes spent coding each episode, in five passes whose formulas contain only names."""
    d = Draft(32, 2, sheet="Episodes")

    def named(name, address, content, start=False):
        sheet, _, cells = address.partition("!")
        fixed = (f"${cell[0]}${cell[1:]}" for cell in cells.split(":"))
        d.names[name] = f"{sheet}!{':'.join(fixed)}"
        d.put(address, content, start)

    d.put("A1:B1", ["Episode", "Minutes to code"])
    d.put("A2:A33", ids("FCE", 32))
    named("Minutes", "Episodes!B2:B33", sample(8, 1, (20, 10, 2.5), (12, 19, 4.5)))
    d.put("D1", "Episodes")
    named("EpisodeCount", "Episodes!E1", "=COUNT(Minutes)")
    kinds, measures = ("Routine", "Complex"), ("Share", "Mean", "SD")
    d.put("Figures!A1:G1", ["Pass", *(f"{m} {kind}" for kind in kinds for m in measures)])
    d.put("Figures!A2:A7", list(range(6)))
    starts = iter(zip("BCDEFG", (0.5, 8, 4, 0.5, 22, 4), strict=True))
    for name in (f"{m}_{kind}_0" for kind in kinds for m in measures):
        c, value = next(starts)
        named(name, f"Figures!{c}2", value, start=True)
    for t in range(1, 6):
        for i, kind in enumerate(kinds):
            share = f"Share_{kind}_{t - 1}"
            density = f"_xlfn.NORM.DIST(Minutes,Mean_{kind}_{t - 1},SD_{kind}_{t - 1},FALSE)"
            c, p = column(4 * t - 4 + i), column(4 * t - 2 + i)
            lik, prob = f"Lik_{kind}_{t}", f"Prob_{kind}_{t}"
            d.put(f"Passes!{c}1", lik)
            d.put(f"Passes!{p}1", prob)
            named(lik, f"Passes!{c}2:{c}33", f"{{={share}*{density}}}")
            named(prob, f"Passes!{p}2:{p}33", f"{{={lik}/(Lik_Routine_{t}+Lik_Complex_{t})}}")
            w, m, s = (f"Figures!{c}{t + 2}" for c in ("BCD", "EFG")[i])
            used = "Prob_Complex_3" if slip == "one" and prob == "Prob_Complex_4" else prob
            named(f"Share_{kind}_{t}", w, f"=SUM({prob})/EpisodeCount")
            named(f"Mean_{kind}_{t}", m, f"=SUMPRODUCT({used},Minutes)/SUM({prob})")
            squares = f"SUMPRODUCT({prob},(Minutes-Mean_{kind}_{t})^2)"
            size = f"(SUM({prob})-1)" if slip == "filled" else f"SUM({prob})"
            named(f"SD_{kind}_{t}", s, f"=SQRT({squares}/{size})")
    d.put("Figures!A10:A12", ["Episodes a month", "Hours, routine", "Hours, complex"])
    named("MonthlyEpisodes", "Figures!B10", 4200)
    for row, kind in enumerate(kinds, 11):
        named(
            f"Hours_{kind}", f"Figures!B{row}", f"=MonthlyEpisodes*Share_{kind}_5*Mean_{kind}_5/60"
        )
    d.results = d.keys("Figures!B7:G7")
    return d


@layout(
    one="the two-class model is charged for four parameters instead of five",
    filled="each patient's two-class log-likelihood uses LOG, which is to base 10",
)
def health_economist(slip):
    """Log annual costs, 20 iterations with one row each, and a comparison with a single normal."""
    d = Draft(70, 2, sheet="Comparison")
    d.put("Costs!A1:E1", ["Patient", "Annual cost (£)", "ln cost", "ll, 1 class", "ll, 2 classes"])
    d.put("Costs!A2:A71", ids("T", 70))
    d.put("Costs!B2:B71", np.exp(sample(9, 4, (49, 6.8, 0.55), (21, 8.9, 0.6))).round())
    d.put("Costs!C2:C71", "=LN(B2)")
    y = "Costs!$C$2:$C$71"
    lines(d, "EM!A1", ["Two-class model of ln cost"])
    d.put(
        "EM!A3:I3", ["Iter", "p low", "mu low", "sd low", "mu high", "sd high", "n low", "S", "Q"]
    )
    d.put("EM!A4:A24", list(range(21)))
    d.put("EM!B4:F4", [0.5, 6.5, 1, 8.5, 1], start=True)
    low = f"$B4*_xlfn.NORM.DIST({y},$C4,$D4,FALSE)"
    chance = f"{low}/({low}+(1-$B4)*_xlfn.NORM.DIST({y},$E4,$F4,FALSE))"
    for c, factor in zip("GHI", ("", f"{y}*", f"{y}^2*"), strict=True):
        d.put(f"EM!{c}4:{c}23", f"=SUMPRODUCT({factor}{chance})")
    d.put("EM!B5:B24", "=G4/Comparison!$B$2")
    d.put("EM!C5:C24", "=H4/G4")
    d.put("EM!D5:D24", "=SQRT(I4/G4-C5^2)")
    d.put("EM!E5:E24", f"=(SUM({y})-H4)/(Comparison!$B$2-G4)")
    d.put("EM!F5:F24", f"=SQRT((SUMSQ({y})-I4)/(Comparison!$B$2-G4)-E5^2)")
    d.put("Costs!D2:D71", "=LN(_xlfn.NORM.DIST(C2,Comparison!$B$3,Comparison!$B$4,FALSE))")
    log = "LOG" if slip == "filled" else "LN"
    d.put(
        "Costs!E2:E71",
        f"={log}(EM!$B$24*_xlfn.NORM.DIST(C2,EM!$C$24,EM!$D$24,FALSE)"
        "+(1-EM!$B$24)*_xlfn.NORM.DIST(C2,EM!$E$24,EM!$F$24,FALSE))",
    )
    lines(
        d,
        "A1",
        ["Is there a separate high-cost group?"],
        ["N", f"=COUNT({y})"],
        ["Mean ln cost", f"=AVERAGE({y})"],
        ["SD ln cost (ML)", f"=_xlfn.STDEV.P({y})"],
        [],
        ["Model", "Log-likelihood", "Parameters", "AIC", "BIC", "Delta BIC"],
        ["One class", "=SUM(Costs!D2:D71)", 2],
        ["Two classes", "=SUM(Costs!E2:E71)", 4 if slip == "one" else 5],
        [],
        ["Preferred by AIC", "=INDEX(A7:A8,MATCH(MIN(D7:D8),D7:D8,0))"],
        ["Preferred by BIC", "=INDEX(A7:A8,MATCH(MIN(E7:E8),E7:E8,0))"],
        ["Mean cost, low (£)", "=EXP(EM!C24+EM!D24^2/2)"],
        ["Mean cost, high (£)", "=EXP(EM!E24+EM!F24^2/2)"],
    )
    d.put("D7:D8", "=2*C7-2*B7")
    d.put("E7:E8", "=C7*LN($B$2)-2*B7")
    d.put("F7:F8", "=E7-MIN($E$7:$E$8)")
    d.results = d.keys("EM!B24:F24")
    return d
