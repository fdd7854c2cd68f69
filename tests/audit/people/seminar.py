"""Ten people from university courses, clinics and field stations."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letter

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable

NORM = "_xlfn.NORM.DIST"


def sample(seed, digits, *groups):
    """Shuffled, rounded draws from groups given as (size, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, size) for size, mean, sd in groups])
    return rng.permutation(values).round(digits)


def across(d, address, *contents):
    """Put each content in a column of its own, from `address` to the right."""
    sheet, mark, cells = address.rpartition("!")
    area = Area.parse(cells)
    for column, content in enumerate(contents, area.left):
        d.put(
            f"{sheet}{mark}{letter(column)}{area.top + 1}:{letter(column)}{area.bottom + 1}",
            content,
        )


def labelled(d, column, top, lines):
    """A list of labels going down `column`, each with its content to the right."""
    for row, (label, content) in enumerate(lines.items(), top):
        [(sheet, _, left)] = d.keys(f"{column}{row}")
        d.put(f"{column}{row}", label)
        d.put(f"{sheet}!{letter(left + 1)}{row}", content)


@layout(
    one="one tab takes a mean from two tabs back",
    filled="the full-time deviations are weighted by the part-time probability",
)
def sociology_student(slip):
    """Weekly paid hours from a survey, a copied tab for each round, and a table for the thesis."""
    d = Draft(36, 2, sheet="Survey")
    across(d, "A1", "Respondent", "Sex", "Usual weekly hours")
    d.put("A2:A37", list(range(1001, 1037)))
    d.put("B2:B37", list("FMFFMMFMF" * 4))
    d.put("C2:C37", sample(1, 0, (13, 20, 6), (23, 39, 5)))
    labelled(
        d, "E", 2, {"N": "=COUNT(C2:C37)", "Mean": "=AVERAGE(C2:C37)", "Median": "=MEDIAN(C2:C37)"}
    )
    for step in range(1, 6):
        s = f"Round {step}!"
        d.put(s + "A1", f"Latent profiles of working time, round {step}")
        across(d, s + "B2", "Part-time", "Full-time")
        across(d, s + "F2", "Part-time (new)", "Full-time (new)")
        for column in "AE":
            d.put(f"{s}{column}3:{column}5", ["Share", "Mean", "SD"])
        if step == 1:
            d.put(s + "B3:C5", [0.5, 0.5, 25, 35, 8, 8], start=True)
        else:
            d.put(s + "B3:C5", f"='Round {step - 1}'!F3")
        across(d, s + "A7", "Hours", "Lik PT", "Lik FT", "Total", "P(PT)", "P(FT)")
        across(d, s + "G7", "P*hours PT", "P*hours FT", "P*dev sq PT", "P*dev sq FT")
        d.put(s + "A8:A43", "=Survey!C2")
        d.put(s + "B8:C43", f"=B$3*{NORM}($A8,B$4,B$5,FALSE)")
        across(d, s + "D8:D43", "=B8+C8", "=B8/D8", "=C8/D8", "=E8*A8", "=F8*A8")
        weight = "E8" if slip == "filled" else "F8"
        across(d, s + "I8:I43", "=E8*(A8-$F$4)^2", f"={weight}*(A8-$G$4)^2")
        d.put(s + "A44", "Sum")
        d.put(s + "E44:J44", "=SUM(E8:E43)")
        d.put(s + "F3:G3", "=E44/Survey!$F$2")
        d.put(s + "F4:G4", "=G44/E44")
        d.put(s + "F5:G5", "=SQRT(I44/E44)")
    if slip == "one":
        d.put("Round 4!B4", "='Round 2'!F4")
    d.put("Thesis!A1", "Table 4.2 Working-time profiles")
    across(d, "Thesis!B2", "Part-time", "Full-time")
    d.put("Thesis!A3:A5", ["Per cent", "Mean hours", "SD"])
    d.put("Thesis!B3:C3", "=ROUND(100*'Round 5'!F3,1)")
    d.put("Thesis!B4:C5", "=ROUND('Round 5'!F4,1)")
    d.results = d.keys("Round 5!F3:G5")
    return d


@layout(
    one="one step's variances are taken about the previous means",
    filled="the log density has the log of the variance without its half",
)
def teaching_fellow(slip):
    """A problem set's solution in log space: array formulas, MMULT, and steps side by side."""
    d = Draft(15, 3, sheet="Solution")
    d.names = {"X": "Solution!$A$10:$A$24", "N": "Solution!$B$3"}
    d.put("A1", "Problem set 6, question 2: EM for a 1-D GMM with K = 3")
    labelled(d, "A", 3, {"N": "=ROWS(X)", "K": 3})
    d.put("A9", "x_n")
    d.put("A10:A24", np.sort(sample(2, 2, (5, -2.5, 0.8), (6, 0.4, 0.7), (4, 3.4, 0.9))))
    d.put("D4:F6", [1 / 3, 1 / 3, 1 / 3, -1, 0, 2, 1, 1, 1], start=True)
    for step in range(5):
        label, a, _, c, total, g, _, i, _, _, p, _, q = (
            letter(2 + 9 * step + j) for j in range(13)
        )
        d.put(f"{label}2", f"t = {step}")
        across(d, f"{a}3", "k=1", "k=2", "k=3")
        d.put(f"{label}4:{label}6", ["π", "μ", "σ²"])
        pi, mu, var = (f"{a}{row}:{c}{row}" for row in (4, 5, 6))
        joint, gamma, counts = f"{a}10:{c}24", f"{g}10:{i}24", f"{g}26:{i}26"
        across(
            d, f"{a}9", *(f"log p(x, z={k})" for k in "123"), "logsumexp", "r_n1", "r_n2", "r_n3"
        )
        scale = f"0.5*LN(2*PI())-LN({var})" if slip == "filled" else f"0.5*LN(2*PI()*{var})"
        d.put(joint, f"{{=LN({pi})-{scale}-(X-{mu})^2/(2*{var})}}")
        row = f"{a}10:{c}10"
        d.put(f"{total}10:{total}24", f"=MAX({row})+LN(SUMPRODUCT(EXP({row}-MAX({row}))))")
        d.put(gamma, f"{{=EXP({joint}-{total}10:{total}24)}}")
        labelled(d, c, 27, {"log L": f"=SUM({total}10:{total}24)"})
        if step:
            rises = f'=IF({total}27>={letter(9 * step - 3)}27,"yes","NO")'
            labelled(d, c, 28, {"increased?": rises})
        if step == 4:
            break
        d.put(f"{total}26", "N_k")
        d.put(counts, f"=SUM({g}10:{g}24)")
        d.put(f"{p}4:{q}4", f"{{={counts}/N}}")
        d.put(f"{p}5:{q}5", f"{{=MMULT(TRANSPOSE(X),{gamma})/{counts}}}")
        centre = mu if slip == "one" and step == 1 else f"{p}5:{q}5"
        d.put(f"{p}6:{q}6", f"{{=MMULT(TRANSPOSE(X^0),{gamma}*(X-{centre})^2)/{counts}}}")
    d.results = d.keys(f"{a}4:{c}6")
    return d


@layout(
    one="the referral level weights each mean by its own spread",
    filled="the means are divided by summed probabilities, without the counts of ears",
)
def audiologist(slip):
    """Ears tallied in 5 dB steps, passes going right, and a referral level between the groups."""
    counts = [2, 6, 11, 13, 9, 5, 3, 4, 5, 7, 5, 4, 2, 1]
    d = Draft(sum(counts), 2, sheet="4 kHz")
    d.put("A1", "Workplace screening: air-conduction thresholds at 4 kHz")
    across(d, "A8", "dB HL", "Ears")
    d.put("A9:A22", list(range(0, 70, 5)))
    d.put("B9:B22", counts)
    labelled(d, "A", 23, {"Total": "=SUM(B9:B22)"})
    d.put("E4:F6", [10, 50, 10, 10, 0.7, 0.3], start=True)
    for step in range(9):
        p, a, b, u, v, _, _, e, f = (letter(3 + 6 * step + j) for j in range(9))
        across(d, f"{p}3", f"After pass {step}" if step else "Guess", "Normal", "Loss")
        d.put(f"{p}4:{p}6", ["Mean dB", "SD", "Proportion"])
        if step == 8:
            break
        across(d, f"{p}8", "P(normal)", "Curve normal", "Curve loss", "Ears normal", "Ears loss")
        d.put(f"{a}9:{b}22", f"=NORMDIST($A9,{a}$4,{a}$5,FALSE)*{a}$6")
        d.put(f"{p}9:{p}22", f"={a}9/({a}9+{b}9)")
        across(d, f"{u}9:{u}22", f"=$B9*{p}9", f"=$B9-{u}9")
        d.put(f"{u}23:{v}23", f"=SUM({u}9:{u}22)")
        shares = f"SUM({p}9:{p}22)", f"(14-SUM({p}9:{p}22))"
        for to, ears, share in zip((e, f), (u, v), shares, strict=True):
            size = share if slip == "filled" else f"{ears}23"
            d.put(f"{to}4", f"=SUMPRODUCT($A9:$A22,{ears}9:{ears}22)/{size}")
        d.put(f"{e}5:{f}5", f"=SQRT(SUMPRODUCT({u}9:{u}22,($A9:$A22-{e}4)^2)/{u}23)")
        d.put(f"{e}6:{f}6", f"={u}23/$B23")
    across(d, "A26", "Result", "Normal", "Loss")
    d.put("A27:A29", ["Mean dB", "SD", "Proportion"])
    d.put("B27:C29", f"={a}4")
    level = "B27*B28+C27*C28" if slip == "one" else "B27*C28+C27*B28"
    lines = {
        "Referral level (equal z)": f"=({level})/(B28+C28)",
        "Specificity": "=NORMDIST(B31,B27,B28,TRUE)",
        "Sensitivity": "=1-NORMDIST(B31,C27,C28,TRUE)",
        "Ears referred": '=SUMIF(A9:A22,">"&B31,B9:B22)',
    }
    labelled(d, "A", 31, lines)
    d.results = d.keys(f"{a}4:{b}6")
    return d


def optimum(x, weights, means, sds):
    """The weights, means and standard deviations at which Solver would stop."""
    x = x[:, None]
    for _ in range(2000):
        joint = np.exp(-0.5 * ((x - means) / sds) ** 2) * weights / sds
        shares = joint / joint.sum(axis=1, keepdims=True)
        sizes = shares.sum(axis=0)
        weights, means = sizes / len(x), (shares * x).sum(axis=0) / sizes
        sds = np.sqrt((shares * (x - means) ** 2).sum(axis=0) / sizes)
    return weights.round(8), means.round(8), sds.round(8)


@layout(
    one="the objective's sum starts at the second specimen",
    filled="the second exponent's denominator squares the 2 with the standard deviation",
)
def engineering_undergraduate(slip):
    """A lab report on bolts of two mixed grades: named cells, the typed-out density, and Solver."""
    d = Draft(28, 2, sheet="Lab 3")
    loads = sample(4, 1, (17, 30.5, 1.7), (11, 38, 2.1))
    d.put("A1", "Lab 3: tensile test of M8 bolts from a mixed bin")
    across(d, "A3", "Specimen", "Fmax (kN)", "UTS (MPa)", "f1(x)", "f2(x)", "f(x)", "ln f(x)")
    d.put("A4:A31", list(range(1, 29)))
    d.put("B4:B31", loads)
    names = ["A_s", "mu_1", "sig_1", "mu_2", "sig_2", "w_1"]
    d.names = {name: f"'Lab 3'!$J${row}" for row, name in enumerate(names, 4)}
    across(d, "I3", "Symbol", "Value", "Unit")
    d.put("I4:I9", names)
    d.put("K4:K9", ["mm^2", "MPa", "MPa", "MPa", "MPa", "-"])
    d.put("J4", 36.6)
    w, mu, sd = optimum(loads * 1000 / 36.6, [0.5, 0.5], [830, 1040], [50, 50])
    d.put("J5:J9", [mu[0], sd[0], mu[1], sd[1], w[0]], start=True)
    d.put("C4:C31", "=B4*1000/A_s")
    d.put("D4:D31", "=1/(sig_1*SQRT(2*PI()))*EXP(-((C4-mu_1)^2)/(2*sig_1^2))")
    below = "(2*sig_2)^2" if slip == "filled" else "(2*sig_2^2)"
    d.put("E4:E31", f"=1/(sig_2*SQRT(2*PI()))*EXP(-((C4-mu_2)^2)/{below})")
    across(d, "F4:F31", "=w_1*D4+(1-w_1)*E4", "=LN(F4)")
    lines = {
        "-ln L (minimise)": "=-SUM(G5:G31)" if slip == "one" else "=-SUM(G4:G31)",
        "Grade 8.8 minimum UTS": 800,
        "P(below min)": f"=w_1*{NORM}(J12,mu_1,sig_1,TRUE)+(1-w_1)*{NORM}(J12,mu_2,sig_2,TRUE)",
        "CoV 1": "=sig_1/mu_1",
        "CoV 2": "=sig_2/mu_2",
    }
    labelled(d, "I", 11, lines)
    d.put("I17", "Solver: GRG Nonlinear, min J11 by changing J5:J9, 0 <= J9 <= 1")
    d.results = d.keys("J11")
    return d


@layout(
    one="BIC counts three parameters for each cohort",
    filled="the oldest cohort's spread is left as a variance",
)
def marine_biologist(slip):
    """Three cockle cohorts, a row for each iteration with no helper columns, and then BIC."""
    d = Draft(60, 3, sheet="Cohorts")
    across(d, "Shells!A1", "Quadrat", "Shell no.", "Length (mm)")
    d.put("Shells!A2:A61", [f"Q{1 + i // 12}" for i in range(60)])
    d.put("Shells!B2:B61", [1 + i % 12 for i in range(60)])
    d.put("Shells!C2:C61", sample(5, 1, (26, 12, 2), (21, 21, 2.3), (13, 30, 2.6)))
    d.names = {"SL": "Shells!$C$2:$C$61"}
    d.put("A1", "Cerastoderma edule, September survey: length-frequency decomposition")
    heads = [f"{what} {age}+" for what in ("prop", "mean", "sd") for age in range(3)]
    across(d, "A3", "Iteration", *heads, "lnL", "change")
    d.put("A4", 0)
    d.put("A5:A19", "=A4+1")
    d.put("B4:J4", [0.4, 0.4, 0.2, 10, 20, 32, 3, 3, 3], start=True)
    mixture = "+".join(f"${p}4*NORMDIST(SL,${m}4,${s}4,0)" for p, m, s in ("BEH", "CFI", "DGJ"))
    share = f"B4*NORMDIST(SL,E4,H4,0)/({mixture})"
    d.put("B5:D19", f"=SUMPRODUCT({share})/COUNT(SL)")
    d.put("E5:G19", f"=SUMPRODUCT(SL*{share})/(B5*COUNT(SL))")
    d.put("H5:J19", f"=SQRT(SUMPRODUCT((SL-E5)^2*{share})/(B5*COUNT(SL)))")
    if slip == "filled":
        d.put(
            "J5:J19", f"=SUMPRODUCT((SL-G5)^2*D4*NORMDIST(SL,G4,J4,0)/({mixture}))/(D5*COUNT(SL))"
        )
    d.put("K4:K19", f"=SUMPRODUCT(LN({mixture}))")
    d.put("L5:L19", "=K5-K4")
    lines = {
        "Cohorts": 3,
        "Parameters": "=3*B22" if slip == "one" else "=3*B22-1",
        "BIC": "=-2*K19+B23*LN(COUNT(SL))",
        "Growth 0+ to 1+ (mm)": "=F19-E19",
        "Growth 1+ to 2+ (mm)": "=G19-F19",
        "Mortality Z, 1+ to 2+": "=-LN(D19/C19)",
    }
    labelled(d, "A", 22, lines)
    d.results = d.keys("B19:J19")
    return d


@layout(
    one="the heavy segment's new average is divided by the medium segment's size",
    filled="new customers are scored without the segment shares",
)
def marketing_lecturer(slip):
    """A class exercise in an Excel table: one update, pasted back as values, and new customers."""
    d = Draft(45, 3, sheet="Model")
    segments = ["Light", "Medium", "Heavy"]
    columns = ["Customer", "Spend", *(f"Fit{s}" for s in segments), "FitAll", *segments, "Segment"]
    d.tables["Customers"] = [SheetTable("Shoppers", Area.parse("A2:J46"), tuple(columns))]
    across(d, "Customers!A1", *columns)
    d.put("Customers!A2:A46", [f"C{200 + 7 * i}" for i in range(45)])
    d.put("Customers!B2:B46", sample(6, 2, (20, 42, 12), (16, 88, 16), (9, 155, 24)))
    d.put("A1", "Week 7: model-based segmentation of monthly spend")
    d.put("A2", "Copy G5:I7 and Paste Special > Values into B5:D7. Repeat until nothing moves.")
    across(d, "A4", "Current", "Share", "Average", "Std dev")
    across(d, "F4", "Customers", "New share", "New average", "New std dev", "Share of revenue")
    d.put("A5:A7", segments)
    d.put("B5:D7", [0.4, 40, 15, 0.35, 90, 20, 0.25, 140, 30], start=True)
    this = "Shoppers[[#This Row],[{}]]".format
    for r, name, fit, share in zip((5, 6, 7), segments, "CDE", "GHI", strict=True):
        density = f"{NORM}({this('Spend')},Model!$C${r},Model!$D${r},FALSE)"
        d.put(f"Customers!{fit}2:{fit}46", f"=Model!$B${r}*{density}")
        d.put(f"Customers!{share}2:{share}46", f"={this('Fit' + name)}/{this('FitAll')}")
        d.put(f"F{r}", f"=SUM(Shoppers[{name}])")
        size = "F6" if slip == "one" and r == 7 else f"F{r}"
        d.put(f"H{r}", f"=SUMPRODUCT(Shoppers[{name}],Shoppers[Spend])/{size}")
        d.put(f"I{r}", f"=SQRT(SUMPRODUCT(Shoppers[{name}],(Shoppers[Spend]-H{r})^2)/F{r})")
        prior = "" if slip == "filled" else f"$G${r}*"
        d.put(f"{letter(r - 4)}13:{letter(r - 4)}16", f"={prior}{NORM}(A13,$H${r},$I${r},FALSE)")
    d.put("Customers!F2:F46", "=SUM(Shoppers[[#This Row],[FitLight]:[FitHeavy]])")
    row = "Shoppers[[#This Row],[Light]:[Heavy]]"
    d.put("Customers!J2:J46", f"=INDEX(Model!$A$5:$A$7,MATCH(MAX({row}),{row},0))")
    d.put("G5:G7", "=F5/SUM($F$5:$F$7)")
    d.put("J5:J7", "=F5*H5/SUM(Shoppers[Spend])")
    labelled(d, "A", 9, {"Log-likelihood": "=SUMPRODUCT(LN(Shoppers[FitAll]))"})
    d.put("A11", "Which offer should these new customers get?")
    across(d, "A12", "Spend", *segments, "Segment", "Confidence")
    d.put("A13:A16", [35, 64, 110, 127])
    d.put("E13:E16", "=INDEX($B$12:$D$12,MATCH(MAX(B13:D13),B13:D13,0))")
    d.put("F13:F16", "=MAX(B13:D13)/SUM(B13:D13)")
    d.results = d.keys("G5:I7")
    return d


@layout(
    one="one probability is typed over with 1",
    filled="the poor metabolisers' density is cumulative",
)
def pharmacist(slip):
    """Log metabolic ratios of 20 patients, each cycle a block copied beneath the last."""
    d = Draft(20, 2, sheet="Phenotype")
    d.put("Assay!A1", "CYP2D6 phenotyping: parent drug / metabolite in 8 h urine")
    across(d, "Assay!A3", "Patient", "Metabolic ratio", "log10 MR")
    d.put("Assay!A4:A23", [f"P{i:02}" for i in range(1, 21)])
    d.put("Assay!B4:B23", (10 ** sample(7, 4, (14, -0.1, 0.45), (6, 1.35, 0.3))).round(2))
    d.put("Assay!C4:C23", "=LOG10(B4)")
    d.put("B2:G2", [0, 0.5, 0.8, 1, 0.5, 0.2], start=True)
    for step in range(6):
        t = 2 + 26 * step
        a, z, s, new = t + 3, t + 22, t + 23, t + 26
        d.put(f"A{t}", f"Cycle {step + 1}")
        across(d, f"A{a - 1}", "Patient", "log MR", "Height extensive", "Height poor")
        across(d, f"E{a - 1}", "P(extensive)", "P(poor)", "ext*x", "poor*x", "ext*x^2", "poor*x^2")
        d.put(f"A{a}:A{z}", "=Assay!$A4")
        d.put(f"B{a}:B{z}", "=Assay!$C4")
        kind = "TRUE" if slip == "filled" else "FALSE"
        d.put(f"C{a}:C{z}", f"={NORM}(B{a},B${t},C${t},FALSE)")
        d.put(f"D{a}:D{z}", f"={NORM}(B{a},E${t},F${t},{kind})")
        d.put(f"E{a}:E{z}", f"=C{a}*D${t}/(C{a}*D${t}+D{a}*G${t})")
        d.put(f"F{a}:F{z}", f"=1-E{a}")
        d.put(f"G{a}:H{z}", f"=E{a}*$B{a}")
        d.put(f"I{a}:J{z}", f"=E{a}*$B{a}^2")
        d.put(f"A{s}", "Totals")
        d.put(f"E{s}:J{s}", f"=SUM(E{a}:E{z})")
        across(d, f"B{new}", f"=G{s}/E{s}", f"=SQRT(I{s}/E{s}-B{new}^2)", f"=E{s}/20")
        across(d, f"E{new}", f"=H{s}/F{s}", f"=SQRT(J{s}/F{s}-E{new}^2)", f"=F{s}/20")
    for row in range(1, new, 26):
        across(d, f"B{row}", *(f"{w} {g}" for g in ("ext", "poor") for w in ("Mean", "SD", "Frac")))
    if slip == "one":
        patient = int(np.argmax([d.cells[key] for key in d.keys("Assay!B4:B23")]))
        d.put(f"E{a - 26 + patient}", 1)
    d.put(f"A{new}", "Final")
    lines = {
        "Geometric mean MR, extensive": f"=10^B{new}",
        "Geometric mean MR, poor": f"=10^E{new}",
        "Null allele frequency": f"=SQRT(G{new})",
    }
    labelled(d, "A", new + 2, lines)
    d.results = d.keys(f"B{new}:G{new}")
    return d


@layout(
    one="one iteration's responder share is divided by a count that takes in the heading",
    filled="the final probability of response is divided by the non-responder term alone",
)
def physiotherapy_researcher(slip):
    """Change scores on one sheet, probabilities on a second, and estimates by column on a third."""
    d = Draft(40, 2, sheet="Estimates")
    before = sample(8, 0, (40, 48, 8))
    across(d, "Trial!A1", "ID", "KOOS baseline", "KOOS 12 weeks", "Change", "P(responder)", "Class")
    d.put("Trial!A2:A41", [f"K{i:03}" for i in range(1, 41)])
    d.put("Trial!B2:B41", before)
    d.put("Trial!C2:C41", before + sample(9, 0, (17, 2, 5), (23, 20, 6)))
    d.put("Trial!D2:D41", "=C2-B2")
    x = "Trial!$D$2:$D$41"
    d.put("A1", "Responder analysis: two-class mixture of change in knee pain")
    d.put("A3:A6", ["Iteration", "Responder share", "Responder mean", "Responder variance"])
    d.put("A7:A10", ["Non-responder mean", "Non-responder variance", "Largest shift", "Converged"])
    d.put("B3:N3", list(range(13)))
    starts = [0.5, f"=QUARTILE({x},3)", f"=VAR({x})", f"=QUARTILE({x},1)", f"=VAR({x})"]
    d.put("B4:B8", starts, start=True)
    d.put("Weights!A1", "ID")
    d.put("Weights!A2:A41", "=Trial!A2")
    d.put("Weights!B1:M1", '="Iteration "&Estimates!C3')
    yes = "{0}4*_xlfn.NORM.DIST({1},{0}5,SQRT({0}6),FALSE)".format
    no = "(1-{0}4)*_xlfn.NORM.DIST({1},{0}7,SQRT({0}8),FALSE)".format
    now = "Estimates!B$", "Trial!$D2"
    d.put("Weights!B2:M41", f"={yes(*now)}/({yes(*now)}+{no(*now)})")
    w = "Weights!B$2:B$41"
    d.put("C4:N4", f"=SUM({w})/COUNTA(Trial!$A$2:$A$41)")
    d.put("C5:N5", f"=SUMPRODUCT({w},{x})/SUM({w})")
    d.put("C6:N6", f"=SUMPRODUCT({w},({x}-C5)^2)/SUM({w})")
    d.put("C7:N7", f"=SUMPRODUCT(1-{w},{x})/SUMPRODUCT(1-{w})")
    d.put("C8:N8", f"=SUMPRODUCT(1-{w},({x}-C7)^2)/SUMPRODUCT(1-{w})")
    if slip == "one":
        d.put("N4", "=SUM(Weights!M$2:M$41)/COUNTA(Trial!$A$1:$A$41)")
    d.put("C9:N9", "=MAX(ABS(C5-B5),ABS(C7-B7))")
    d.put("C10:N10", '=IF(C9<0.05,"yes","")')
    end = "Estimates!$N$", "D2"
    total = no(*end) if slip == "filled" else f"{yes(*end)}+{no(*end)}"
    d.put("Trial!E2:E41", f"={yes(*end)}/({total})")
    d.put("Trial!F2:F41", '=IF(E2>=0.5,"Responder","Non-responder")')
    lines = {
        "Responders (model)": '=COUNTIF(Trial!F2:F41,"Responder")',
        "Responders (10-point rule)": f'=COUNTIF({x},">=10")',
        "Standardised difference": "=(N5-N7)/SQRT((N6+N8)/2)",
    }
    labelled(d, "A", 13, lines)
    d.results = d.keys("N4:N8")
    return d


@layout(
    one="one round's mean age of the older group leaves out the last bride",
    filled="the variances are divided by all the brides and not the group's share of them",
)
def history_student(slip):
    """Brides from a parish register across the top, and each round as a few rows below them."""
    d = Draft(22, 2, sheet="Marriages")
    married = np.sort(np.random.default_rng(10).integers(1740, 1770, 22))
    d.put("A1", "Age of brides, 1740-69: can remarrying widows be told from first marriages?")
    d.put("A3:A6", ["Register entry", "Year of baptism", "Year of marriage", "Age"])
    d.put("B3:W3", list(range(114, 180, 3)))
    d.put("B4:W4", married - sample(11, 0, (15, 24, 3.2), (7, 38, 6)))
    d.put("B5:W5", married)
    d.put("B6:W6", "=B5-B4")
    d.put("Z9:AB10", [0.75, 22, 16, 0.25, 35, 16], start=True)
    for step in range(8):
        a, b, p, q, new = (9 + 6 * step + j for j in (0, 1, 2, 3, 6))
        across(d, f"Z{a - 1}", "Proportion", "Mean age", "Variance")
        d.put(f"Y{a}:Y{b}", ["Younger", "Older"])
        d.put(f"A{a - 1}", f"Round {step + 1}" if step < 7 else "Result")
        if step == 7:
            break
        d.put(f"A{a}:A{q}", ["Curve, younger", "Curve, older", "Chance younger", "Chance older"])
        d.put(f"B{a}:W{b}", f"=$Z{a}*EXP(-0.5*(B$6-$AA{a})^2/$AB{a})/SQRT(2*3.14159*$AB{a})")
        d.put(f"B{p}:W{q}", f"=B{a}/SUM(B${a}:B${b})")
        row = f"B{p}:W{p}"
        d.put(f"Z{new}:Z{new + 1}", f"=AVERAGE({row})")
        d.put(f"AA{new}:AA{new + 1}", f"=SUMPRODUCT({row},B$6:W$6)/SUM({row})")
        size = "COUNT" if slip == "filled" else "SUM"
        d.put(f"AB{new}:AB{new + 1}", f"=SUMPRODUCT({row},(B$6:W$6-AA{new})^2)/{size}({row})")
    if slip == "one":
        d.put("AA40", "=SUMPRODUCT(B36:V36,B$6:V$6)/SUM(B36:W36)")
    lines = {
        "Mean age, all brides": "=AVERAGE(B6:W6)",
        "Mean age at first marriage": "=AA51",
        "Overstatement (years)": "=B51-B52",
        "Likely widows": '=COUNTIF(B48:W48,">0.5")',
    }
    labelled(d, "A", 51, lines)
    d.results = d.keys("Z51:AB52")
    return d


@layout(
    one="one pass's poor-zone spread is taken about the field average",
    filled="the maps give each zone the other's share of the field",
)
def agronomist(slip):
    """Yields in the shape of the field, with a map of the same shape for each pass."""
    d = Draft(48, 2, sheet="North field")
    rng = np.random.default_rng(12)
    poor = np.add.outer(np.arange(6), np.arange(8)) < 5
    yields = np.where(poor, rng.normal(6.3, 0.8, (6, 8)), rng.normal(8.9, 0.65, (6, 8)))
    d.put("A1", "Winter wheat yield (t/ha), 24 m grid")
    across(d, "B2", *(f"Tramline {i}" for i in range(1, 9)))
    d.put("A3:A8", [f"Strip {i}" for i in range(1, 7)])
    d.put("B3:I8", yields.round(2).ravel())
    field = "$B$3:$I$8"
    lines = {"Cells": f"=COUNT({field})", "Average": f"=AVERAGE({field})"}
    labelled(d, "K", 3, lines | {"CV %": f"=100*STDEV({field})/L4"})
    d.put("L12:M14", [0.4, 0.6, 6, 9, 1, 1], start=True)
    for step in range(7):
        w, m, s, z = (12 + 9 * step + j for j in (0, 1, 2, 5))
        across(d, f"L{w - 1}", "Poor", "Good")
        d.put(f"K{w}:K{s}", ["Share of field", "Mean t/ha", "SD"])
        d.put(f"A{w - 1}", f"Pass {step + 1}: chance of poor zone" if step < 6 else "Zone map")
        d.put(f"A{w}:A{z}", "=A3")
        a, b = "ML" if slip == "filled" and step < 6 else "LM"
        low = f"${a}${w}*{NORM}(B3,$L${m},$L${s},FALSE)"
        high = f"${b}${w}*{NORM}(B3,$M${m},$M${s},FALSE)"
        grid = f"B{w}:I{z}"
        if step == 6:
            d.put(grid, f'=IF({low}>{high},"Poor","Good")')
            break
        d.put(grid, f"={low}/({low}+{high})")
        across(d, f"L{w + 9}", f"=AVERAGE({grid})", f"=1-L{w + 9}")
        for column, chance in ("L", grid), ("M", f"1-{grid}"):
            size = f"({column}{w + 9}*$L$3)"
            centre = "$L$4" if (slip, step, column) == ("one", 3, "L") else f"{column}{m + 9}"
            d.put(f"{column}{m + 9}", f"=SUMPRODUCT({chance},{field})/{size}")
            d.put(f"{column}{s + 9}", f"=SQRT(SUMPRODUCT({chance},({field}-{centre})^2)/{size})")
    d.put("K70:K71", ["Area (ha)", "N offtake (kg/ha)"])
    d.put("L70:M70", f"=COUNTIF($B${w}:$I${z},L65)*24*24/10000")
    d.put("L71:M71", "=L67*19")
    d.results = d.keys(f"L{w}:M{s}")
    return d
