"""Ten people taking an online course in machine learning."""

import numpy as np

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable


def sample(seed, digits, *clusters):
    """Shuffled values from (size, mean, standard deviation) clusters."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, size) for size, mean, sd in clusters])
    return rng.permutation(values).round(digits)


def stepped(x, weights, means, sds):
    joint = weights * np.exp(-0.5 * ((x[:, None] - means) / sds) ** 2) / sds
    share = joint / joint.sum(1, keepdims=True)
    sizes = share.sum(0)
    means = x @ share / sizes
    return sizes / len(x), means, np.sqrt((share * (x[:, None] - means) ** 2).sum(0) / sizes)


def column(number):
    """The letters of a column, with A as 1."""
    return (column((number - 1) // 26) if number > 26 else "") + chr(65 + (number - 1) % 26)


@layout(
    one="one round's mean is added up term by term and leaves out the eighth patient",
    filled="every spread is divided by the eight patients instead of the group's share of them",
)
def retired_doctor(slip):
    """Eight glucose readings across the page, and four rounds below with sums spelled out."""
    d = Draft(8, 2)
    d.put("A1", "Week 7 exercise: fasting glucose (mmol/L), two kinds of patient")
    d.put("A3:I3", ["Patient", *range(1, 9)])
    d.put("A4:I4", ["Glucose", 4.6, 5.1, 5.4, 5.9, 6.6, 7.4, 8.3, 9.5])
    d.put("A6:D6", ["First guess", "Mean", "S.D.", "Prevalence"])
    d.put("A7:A8", ["Healthy", "Diabetic"])
    d.put("B7:D8", [5, 1, 0.5, 8, 1, 0.5], start=True)
    for step in range(4):
        t = 10 + 13 * step
        d.put(f"A{t}", f"Round {step + 1}")
        d.put(f"J{t}", "Total")
        d.put(f"A{t + 9}:D{t + 9}", ["Revised", "Mean", "S.D.", "Prevalence"])
        d.put(f"A{t + 3}", "Either")
        d.put(f"B{t + 3}:I{t + 3}", f"=B{t + 1}+B{t + 2}")
        for j, group in enumerate(["Healthy", "Diabetic"]):
            old, like, post, square, new = (t + offset + j for offset in (-3, 1, 4, 6, 10))
            d.put(f"A{like}", f"Likelihood x prevalence, {group.lower()}")
            d.put(f"B{like}:I{like}", f"=NORMDIST(B$4,$B{old},$C{old},FALSE)*$D{old}")
            d.put(f"A{post}", f"Post-test probability, {group.lower()}")
            d.put(f"B{post}:I{post}", f"=B{like}/B{t + 3}")
            d.put(f"A{square}", f"Weighted square, {group.lower()}")
            d.put(f"B{square}:I{square}", f"=B{post}*(B$4-$B{new})^2")
            d.put(f"J{post}", f"=SUM(B{post}:I{post})")
            d.put(f"J{square}", f"=SUM(B{square}:I{square})")
            patients = "BCDEFGH" if (slip, step, j) == ("one", 2, 1) else "BCDEFGHI"
            terms = "+".join(f"{c}{post}*{c}$4" for c in patients)
            d.put(f"A{new}", group)
            d.put(f"B{new}", f"=({terms})/J{post}")
            d.put(f"C{new}", f"=SQRT(J{square}/{8 if slip == 'filled' else f'J{post}'})")
            d.put(f"D{new}", f"=J{post}/8")
    d.put("A62:A63", ["Mean of all eight", "Diabetic mean in mg/dL"])
    d.put("B62", "=AVERAGE(B4:I4)")
    d.put("B63", "=ROUND(B60*18,0)")
    d.results = d.keys("B59:D60")
    return d


@layout(
    one="one mean on the fifth tab is still brought forward from the third",
    filled="every density is the cumulative one",
)
def civil_servant(slip):
    """Days to decide a case: cover and data tabs, a copied tab for each iteration, a summary."""
    d = Draft(45, 2)
    d.put("Cover!A1:A2", ["Casework processing times: mixture model", "Version 0.3 (training)"])
    d.put("Cover!A4:C4", ["Assumptions", "Routine", "Complex"])
    labels = ["Proportion", "Mean (days)", "Standard deviation"]
    d.put("Cover!A5:A7", labels)
    d.put("Cover!B5:C7", [0.5, 0.5, 15, 50, 10, 10], start=True)
    d.put("Data!A1:B1", ["Case reference", "Working days"])
    d.put("Data!A2:A46", [f"CW/{2401 + i}" for i in range(45)])
    d.put("Data!B2:B46", sample(701, 0, (29, 21, 5), (16, 43, 10)))
    d.put("Summary!A1", "Table 1: Estimates by iteration")
    heads = [f"{group}: {label.lower()}" for group in ("Routine", "Complex") for label in labels]
    d.put("Summary!A3:H3", ["Iteration", *heads, "Log-likelihood"])
    for step in range(1, 7):
        tab = f"Iteration {step}"
        d.put(f"{tab}!A1", tab)
        d.put(f"{tab}!A3:C3", ["Brought forward", "Routine", "Complex"])
        d.put(f"{tab}!E3:G3", ["Carried forward", "Routine", "Complex"])
        d.put(f"{tab}!A4:A6", labels)
        d.put(f"{tab}!E4:E6", labels)
        d.put(f"{tab}!B4:C6", "=Cover!B5" if step == 1 else f"='Iteration {step - 1}'!F4")
        heads = ["Case", "Days", "Routine", "Complex", "Total", "P(routine)", "P(complex)", "Log"]
        d.put(f"{tab}!A9:H9", heads)
        d.put(f"{tab}!A10:B54", "=Data!A2")
        cumulative = "TRUE" if slip == "filled" else "FALSE"
        d.put(f"{tab}!C10:D54", f"=B$4*_xlfn.NORM.DIST($B10,B$5,B$6,{cumulative})")
        d.put(f"{tab}!E10:E54", "=SUM(C10:D10)")
        d.put(f"{tab}!F10:G54", "=C10/$E10")
        d.put(f"{tab}!H10:H54", "=LN(E10)")
        d.put(f"{tab}!A55", "Total")
        d.put(f"{tab}!F55:H55", "=SUM(F10:F54)")
        d.put(f"{tab}!F4:G4", "=F55/COUNT($B10:$B54)")
        d.put(f"{tab}!F5:G5", "=SUMPRODUCT(F10:F54,$B10:$B54)/F55")
        d.put(f"{tab}!F6:G6", "=SQRT(SUMPRODUCT(F10:F54,($B10:$B54-F5)^2)/F55)")
        d.put(f"{tab}!I3", "QA check")
        d.put(f"{tab}!I4", '=IF(ABS(F4+G4-1)<0.000001,"OK","ERROR")')
        d.put(f"Summary!A{3 + step}", step)
        for c, cell in zip("BCDEFGH", ["F4", "F5", "F6", "G4", "G5", "G6", "H55"], strict=True):
            d.put(f"Summary!{c}{3 + step}", f"='{tab}'!{cell}")
    if slip == "one":
        d.put("Iteration 5!C5", "='Iteration 3'!G5")
    d.results = d.keys("Summary!B9:G9")
    return d


@layout(
    one="one new variance has a square root round it",
    filled="every exponent is typed as -(x-m)^2, which Excel squares after negating",
)
def teacher(slip):
    """Test marks, the density written as in the textbook, and seven steps side by side."""
    d = Draft(28, 2)
    d.put("A1", "Year 10 mock marks: are there two sets in this class?")
    d.put("A2", "f(x) = 1/√(2πσ²) × exp(−(x−μ)²/(2σ²))")
    d.put("A9:B9", ["Pupil", "Mark"])
    d.put("A10:A37", list(range(1, 29)))
    d.put("B10:B37", sample(702, 0, (16, 46, 8), (12, 71, 7)))
    d.put("A39:A40", ["n", "Class variance"])
    d.put("B39", "=COUNT(B10:B37)")
    d.put("B40", "=_xlfn.VAR.P(B10:B37)")
    for step in range(7):
        a, b, c, p, q = (column(4 + 6 * step + i) for i in range(5))
        d.put(f"{a}4:{c}4", [f"Step {step + 1}", "Set A", "Set B"])
        d.put(f"{a}5:{a}7", ["Mean", "Variance", "Weight"])
        if step:
            d.put(f"{b}5:{c}7", f"={column(1 + 6 * step)}40")
        else:
            d.put("E5:F5", [40, 75], start=True)
            d.put("E6:F6", "=$B$40", start=True)
            d.put("E7:F7", [0.5, 0.5], start=True)
        d.put(f"{a}9:{q}9", ["P(x)", "P(x|A)", "P(x|B)", "P(A|x)", "P(B|x)"])
        square = f"-($B10-{b}$5)^2" if slip == "filled" else f"-(($B10-{b}$5)^2)"
        d.put(f"{b}10:{c}37", f"=1/SQRT(2*PI()*{b}$6)*EXP({square}/(2*{b}$6))")
        d.put(f"{a}10:{a}37", f"={b}10*{b}$7+{c}10*{c}$7")
        d.put(f"{p}10:{q}37", f"={b}10*{b}$7/${a}10")
        d.put(f"{c}39:{c}42", ["Σ", "New mean", "New variance", "New weight"])
        d.put(f"{p}39:{q}39", f"=SUM({p}10:{p}37)")
        d.put(f"{p}40:{q}40", f"=SUMPRODUCT({p}10:{p}37,$B10:$B37)/{p}39")
        d.put(f"{p}41:{q}41", f"=SUMPRODUCT({p}10:{p}37*($B10:$B37-{p}40)^2)/{p}39")
        d.put(f"{p}42:{q}42", f"={p}39/$B39")
        if slip == "one" and step == 4:
            d.put(f"{p}41", f"=SQRT(SUMPRODUCT({p}10:{p}37*($B10:$B37-{p}40)^2)/{p}39)")
    d.results = d.keys("AQ40:AR42")
    return d


@layout(
    one="one log weight uses LOG, which is to base 10",
    filled="every log-sum-exp forgets to add the maximum back",
)
def software_developer(slip):
    """Request latencies, with a state row for each iteration and log-sum-exp blocks elsewhere."""
    d = Draft(60, 3)
    d.put("input!A1", "latency_ms")
    d.put("input!A2:A61", sample(703, 1, (28, 42, 7), (20, 80, 12), (12, 150, 25)))
    d.put("input!C1:C3", ["N", "LOG_2PI", "TOL"])
    d.put("input!D1", "=COUNT(xs)")
    d.put("input!D2", "=LN(2*PI())")
    d.put("input!D3", 1e-3)
    d.names.update(
        xs="input!$A$2:$A$61", n_samples="input!$D$1", LOG_2PI="input!$D$2", tol="input!$D$3"
    )
    heads = [f"{name}[{j}]" for name in ("log_w", "mu", "sigma") for j in range(3)]
    d.put("state!A1:M1", ["iter", *heads, "avg_loglik", "delta", "converged"])
    d.put("state!A2:A12", list(range(11)))
    d.put("state!B2:D2", "=-LN(3)", start=True)
    d.put("state!E2:J2", [30, 90, 170, 20, 20, 20], start=True)
    heads = [f"{name}[{j}]" for name in ("log_p", "resp") for j in range(3)]
    d.put("estep!A1:J1", ["iter", "x", *heads[:3], "max", "logsumexp", *heads[3:]])
    for step in range(10):
        s, t, b = 2 + step, 2 + 60 * step, 61 + 60 * step
        d.put(f"estep!A{t}:A{b}", [step] * 60)
        d.put(f"estep!B{t}:B{b}", "=input!A2")
        z = f"($B{t}-state!E${s})/state!H${s}"
        d.put(f"estep!C{t}:E{b}", f"=state!B${s}-LN(state!H${s})-0.5*(LOG_2PI+POWER({z},2))")
        d.put(f"estep!F{t}:F{b}", f"=MAX(C{t}:E{t})")
        total = "+".join(f"EXP({c}{t}-F{t})" for c in "CDE")
        d.put(f"estep!G{t}:G{b}", f"=LN({total})" if slip == "filled" else f"=F{t}+LN({total})")
        d.put(f"estep!H{t}:J{b}", f"=EXP(C{t}-$G{t})")
        r = f"estep!H{t}:H{b}"
        d.put(f"state!B{s + 1}:D{s + 1}", f"=LN(SUM({r}))-LN(n_samples)")
        d.put(f"state!E{s + 1}:G{s + 1}", f"=SUMPRODUCT({r},xs)/SUM({r})")
        d.put(f"state!H{s + 1}:J{s + 1}", f"=SQRT(SUMPRODUCT({r},POWER(xs-E{s + 1},2))/SUM({r}))")
        d.put(f"state!K{s}", f"=AVERAGE(estep!G{t}:G{b})")
        if slip == "one" and step == 7:
            d.put(f"state!B{s + 1}", f"=LOG(SUM({r}))-LN(n_samples)")
    d.put("state!L3:L11", "=K3-K2")
    d.put("state!M3:M11", "=ABS(L3)<tol")
    d.put("state!A14:A17", ["result", "weights_", "means_", "sigmas_"])
    d.put("state!B15:D15", "=EXP(B12)")
    d.put("state!B16:D16", "=E12")
    d.put("state!B17:D17", "=H12")
    d.results = d.keys("state!B15:D17")
    return d


@layout(
    one="one mean of the second plant is divided by the first plant's total",
    filled="the second plant's squared deviations are all taken from the first plant's mean",
)
def turkish_engineer(slip):
    """Concrete strengths from two plants, in eight stacked tables with parameters to the right."""
    d = Draft(24, 2, sheet="Hesap")
    d.put("Veriler!A1", "Beton küp numuneleri, 28 günlük deney")
    d.put("Veriler!A3:B3", ["Numune no", "Mukavemet (MPa)"])
    d.put("Veriler!A4:A27", list(range(1, 25)))
    d.put("Veriler!B4:B27", sample(704, 1, (14, 30, 2.4), (10, 38, 3)))
    d.put("A1", "Beklenti maksimizasyonu (EM) ile iki santralin tahmini")
    labels = ["Oran", "Ortalama", "Standart sapma"]
    heads = ["x", "Yoğunluk 1", "Yoğunluk 2", "Üyelik 1", "Üyelik 2"]
    heads += ["Üyelik 1 * x", "Üyelik 2 * x", "Kare fark 1", "Kare fark 2"]
    for step in range(8):
        t = 5 + 29 * step
        b, s = t + 23, t + 24
        d.put(f"A{t - 2}", f"{step + 1}. İterasyon")
        d.put(f"A{t - 1}:I{t - 1}", heads)
        for row, title in ((t, "Eski değerler"), (t + 5, "Yeni değerler")):
            d.put(f"K{row - 1}:M{row - 1}", [title, "1. santral", "2. santral"])
            d.put(f"K{row}:K{row + 2}", labels)
        if step:
            d.put(f"L{t}:M{t + 2}", f"=L{t - 24}")
        else:
            d.put("L5:M7", [0.5, 0.5, 27, 41, 4, 4], start=True)
        d.put(f"A{t}:A{b}", "=Veriler!$B4")
        d.put(f"B{t}:C{b}", f"=_xlfn.NORM.DIST($A{t},L${t + 1},L${t + 2},0)")
        d.put(f"D{t}:D{b}", f"=($L${t}*B{t})/($L${t}*B{t}+$M${t}*C{t})")
        d.put(f"E{t}:E{b}", f"=1-D{t}")
        d.put(f"F{t}:G{b}", f"=D{t}*$A{t}")
        d.put(f"H{t}:I{b}", f"=D{t}*($A{t}-{'$' if slip == 'filled' else ''}L${t + 6})^2")
        d.put(f"A{s}", "TOPLAM")
        d.put(f"D{s}:I{s}", f"=SUM(D{t}:D{b})")
        d.put(f"L{t + 5}:M{t + 5}", f"=D{s}/($D{s}+$E{s})")
        d.put(f"L{t + 6}:M{t + 6}", f"=F{s}/D{s}")
        d.put(f"L{t + 7}:M{t + 7}", f"=(H{s}/D{s})^0.5")
        d.put(f"K{t + 9}", "Değişim")
        d.put(f"L{t + 9}:M{t + 9}", f"=ABS(L{t + 6}-L{t + 1})")
        if slip == "one" and step == 5:
            d.put(f"M{t + 6}", f"=G{s}/D{s}")
    d.put("Sonuç!A1:C1", ["SONUÇLAR", "1. santral", "2. santral"])
    d.put("Sonuç!A2:A5", [*labels, "Karakteristik mukavemet"])
    d.put("Sonuç!B2:C4", "=Hesap!L213")
    d.put("Sonuç!B5:C5", "=B3-1.64*B4")
    d.results = d.keys("Sonuç!B2:C4")
    return d


@layout(
    one="one invoice's share is typed over with 1",
    filled="both new shares are divided by a count that takes in the totals row",
)
def bookkeeper(slip):
    """One pass over the invoices. New figures are pasted over the current ones, and into a log."""
    d = Draft(36, 2, sheet="Workings")
    x = sample(706, 2, (23, 135, 35), (13, 290, 70))
    d.put("A1", "Supplier invoices: small orders and stock orders")
    d.put("A2", "Copy F5:G7, Paste Special > Values into B5, repeat until the difference is nil")
    labels = ["Share", "Average", "Std dev"]
    for area, title in (("A4:C4", "CURRENT"), ("E4:G4", "NEW"), ("I4:K4", "Difference")):
        d.put(area, [title, "Small", "Stock"])
        d.put(f"{area[0]}5:{area[0]}7", labels)
    d.put("Log!A1:G1", ["Pass", *(f"{a} {b}" for a in labels for b in ("small", "stock"))])
    fit = np.array([[0.5, 0.5], [100, 350], [60, 60]])
    for step in range(6):
        fit = stepped(x, *fit) if step else fit
        d.put(f"Log!A{2 + step}:G{2 + step}", [step, *np.ravel(fit)])
    d.put("B5:C7", np.ravel(fit), start=True)
    heads = ["Invoice", "Amount", "Small", "Stock", "Total", "% small", "% stock"]
    d.put("A10:K10", [*heads, "To small", "To stock", "Sq. small", "Sq. stock"])
    d.put("A11:A47", [*(f"INV-{5120 + 3 * i}" for i in range(36)), "Totals"])
    d.put("B11:B46", x)
    d.put("C11:C46", "=+$B$5*NORMDIST(B11,$B$6,$B$7,FALSE)")
    d.put("D11:D46", "=+$C$5*NORMDIST(B11,$C$6,$C$7,FALSE)")
    d.put("E11:E46", "=SUM(C11+D11)")
    d.put("F11:G46", "=+C11/$E11")
    d.put("H11:I46", "=+$B11*F11")
    d.put("J11:K46", "=+F11*($B11-F$6)*($B11-F$6)")
    d.put("B47", "=SUM(B11:B46)")
    d.put("F47:K47", "=SUM(F11:F46)")
    d.put("F5:G5", f"=+F47/COUNT($B$11:$B${47 if slip == 'filled' else 46})")
    d.put("F6:G6", "=+H47/F47")
    d.put("F7:G7", "=SQRT(J47/F47)")
    d.put("J5:K7", "=ROUND(F5-B5,2)")
    d.put("A49", "Allocated less invoiced (should be nil)")
    d.put("B49", "=ROUND(H47+I47-B47,2)")
    if slip == "one":
        d.put(f"F{11 + np.abs(x - 200).argmin()}", 1)
    d.results = d.keys("F5:G7")
    return d


@layout(
    one="one standard deviation is taken about the previous iteration's mean",
    filled="new specimens are all scored with the starting standard deviations",
)
def biologist(slip):
    """Head widths of three larval instars, EM across a sheet, and a tab to score a new catch."""
    d = Draft(54, 3, sheet="EM")
    instars = ["II", "III", "IV"]
    d.put("A1", "Caddisfly larvae, head capsule width (mm)")
    d.put("A8:B8", ["Specimen", "Width"])
    d.put("A9:A62", [f"T{i:03}" for i in range(1, 55)])
    d.put("B9:B62", sample(707, 2, (20, 0.62, 0.06), (19, 0.9, 0.08), (15, 1.3, 0.13)))
    d.put("C3:C6", ["Instar", "Mean", "SD", "Proportion"])
    d.put("D2", "Guess from histogram")
    d.put("D3:F3", instars)
    d.put("D4:F6", [0.6, 1, 1.4, 0.1, 0.1, 0.1, 0.4, 0.3, 0.3], start=True)
    for step in range(8):
        a, b, c, p, _, r, new, _, last = (column(4 + 7 * step + i + (i > 5)) for i in range(9))
        d.put(f"{a}8:{r}8", [f"{kind} {one}" for kind in ("Dens.", "Prob.") for one in instars])
        d.put(f"{a}9:{c}62", f"={a}$6*_xlfn.NORM.DIST($B9,{a}$4,{a}$5,FALSE)")
        d.put(f"{p}9:{r}62", f"={a}9/SUM(${a}9:${c}9)")
        d.put(f"{new}2", f"After iteration {step + 1}")
        d.put(f"{new}3:{last}3", instars)
        share = f"{p}9:{p}62"
        d.put(f"{new}4:{last}4", f"=SUMPRODUCT($B9:$B62,{share})/SUM({share})")
        d.put(f"{new}5:{last}5", f"=SQRT(SUMPRODUCT(($B9:$B62-{new}4)^2,{share})/SUM({share}))")
        d.put(f"{new}6:{last}6", f"=AVERAGE({share})")
        if slip == "one" and step == 1:
            key, mean = d.keys(f"{column(12 + 7 * step)}5")[0], f"{column(12 + 7 * step)}4"
            d.cells[key] = d.cells[key].replace(f"-{mean})", f"-{b}4)")
    d.put("New catch!A1", "June sample, scored with the fitted model")
    d.put("New catch!B2:E2", ["Instar", *instars])
    d.put("New catch!B3:B6", ["Mean", "SD", "Proportion", "Dyar's ratio"])
    d.put("New catch!C3:E5", "=EM!BH4")
    d.put("New catch!D6:E6", "=D3/C3")
    heads = [f"{kind} {one}" for kind in ("Dens.", "Prob.") for one in instars]
    d.put("New catch!A8:J8", ["Specimen", "Width", *heads, "Instar", "Remeasure?"])
    d.put("New catch!A9:A18", [f"J{i:02}" for i in range(1, 11)])
    d.put("New catch!B9:B18", [0.58, 0.74, 1.21, 0.93, 1.07, 0.67, 1.44, 0.79, 0.86, 1.12])
    sd = "EM!D$5" if slip == "filled" else "C$4"
    d.put("New catch!C9:E18", f"=C$5*_xlfn.NORM.DIST($B9,C$3,{sd},FALSE)")
    d.put("New catch!F9:H18", "=C9/SUM($C9:$E9)")
    d.put("New catch!I9:I18", "=INDEX($C$2:$E$2,MATCH(MAX(F9:H9),F9:H9,0))")
    d.put("New catch!J9:J18", '=IF(MAX(F9:H9)<0.9,"yes","")')
    d.put("New catch!B20", "Count")
    d.put("New catch!C20:E20", "=COUNTIF($I9:$I18,C2)")
    d.results = d.keys("New catch!C3:E5")
    return d


@layout(
    one="one step's LET gives the large deals the small deals' standard deviation",
    filled="every deal's segment is named the wrong way round",
)
def sales_analyst(slip):
    """A table of deals, and one LET for each step that spills its six parameters along a row."""
    d = Draft(50, 2, sheet="Model")
    heads = ("Deal", "Region", "Value", "Enterprise odds", "Segment")
    d.tables["Deals"] = [SheetTable("Deals", Area.parse("A2:E51"), heads)]
    d.put("Deals!A1:E1", list(heads))
    d.put("Deals!A2:A51", [f"OPP-{3300 + 7 * i}" for i in range(50)])
    d.put("Deals!B2:B51", [("North", "South", "Export")[i * i % 7 % 3] for i in range(50)])
    d.put("Deals!C2:C51", sample(708, 1, (33, 19, 5), (17, 41, 10)))
    d.put("A1", "Deal size segments ($k)")
    names = [f"{a} {b}" for a in ("SMB", "Enterprise") for b in ("mix", "avg", "sd")]
    d.put("A3:H3", ["Step", *names, "Shift"])
    d.put("A4:A16", list(range(13)))
    d.put("B4:G4", [0.5, 12, 8, 0.5, 50, 12], start=True)
    for r in range(4, 16):
        sd = "D" if slip == "one" and r == 13 else "G"
        let = (
            f"@x,Deals[Value],@smb,B{r}*_xlfn.NORM.DIST(@x,C{r},D{r},FALSE),"
            f"@ent,E{r}*_xlfn.NORM.DIST(@x,F{r},{sd}{r},FALSE),"
            "@p,@smb/(@smb+@ent),@q,1-@p,"
            "@avgS,SUM(@p*@x)/SUM(@p),@avgE,SUM(@q*@x)/SUM(@q),"
            "_xlfn.HSTACK(AVERAGE(@p),@avgS,SQRT(SUM(@p*(@x-@avgS)^2)/SUM(@p)),"
            "AVERAGE(@q),@avgE,SQRT(SUM(@q*(@x-@avgE)^2)/SUM(@q)))"
        ).replace("@", "_xlpm.")
        d.put(f"B{r + 1}:G{r + 1}", f"{{=_xlfn.LET({let})}}")
    d.put("H5:H16", "=ABS(C5-C4)+ABS(F5-F4)")
    d.put("J3:P3", ["Final", *names])
    d.put("K4:P4", "{=_xlfn.ANCHORARRAY(B16)}")
    let = (
        "@v,Deals[[#This Row],[Value]],"
        "@smb,Model!$K$4*_xlfn.NORM.DIST(@v,Model!$L$4,Model!$M$4,FALSE),"
        "@ent,Model!$N$4*_xlfn.NORM.DIST(@v,Model!$O$4,Model!$P$4,FALSE),@ent/(@smb+@ent)"
    ).replace("@", "_xlpm.")
    d.put("Deals!D2:D51", f"=_xlfn.LET({let})")
    test = "<" if slip == "filled" else ">"
    d.put("Deals!E2:E51", f'=IF(Deals[[#This Row],[Enterprise odds]]{test}0.5,"Enterprise","SMB")')
    d.put("J7:L7", ["Segment", "Deals", "Revenue"])
    d.put("J8:J9", ["SMB", "Enterprise"])
    d.put("K8:K9", "=COUNTIFS(Deals[Segment],J8)")
    d.put("L8:L9", "=SUMIFS(Deals[Value],Deals[Segment],J8)")
    d.results = d.keys("K4:P4")
    return d


@layout(
    one="the objective's sum starts at the second event",
    filled="the second peak is normalised with the first peak's width in every row",
)
def physicist(slip):
    """An unbinned fit of two peaks: Solver minimises -2 ln L over five named cells."""
    d = Draft(70, 2, sheet="fit")
    x = sample(709, 1, (44, 511, 14), (26, 565, 19))
    fit = np.array([[0.5, 0.5], [500, 580], [20, 20]])
    for _ in range(2000):
        fit = stepped(x, *fit)
    weights, means, sds = fit
    d.put("A1", "Two overlapping lines, unbinned maximum likelihood")
    d.put("A2", "Solver: min H10 by changing H4:H8, GRG Nonlinear, 0 <= frac <= 1, widths >= 0.1")
    d.put("A3:E3", ["E / keV", "g1", "g2", "pdf", "ln pdf"])
    d.put("A4:A73", x)
    names = ["frac", "mu_1", "sigma_1", "mu_2", "sigma_2"]
    d.names.update({name: f"fit!$H${4 + i}" for i, name in enumerate(names)})
    d.put("G3:H3", ["parameter", "value"])
    d.put("G4:G8", names)
    d.put("H4:H8", np.round([weights[0], means[0], sds[0], means[1], sds[1]], 6), start=True)
    d.put("B4:B73", "=EXP(-0.5*((A4-mu_1)/sigma_1)^2)/(sigma_1*SQRT(2*PI()))")
    width = "sigma_1" if slip == "filled" else "sigma_2"
    d.put("C4:C73", f"=EXP(-0.5*((A4-mu_2)/sigma_2)^2)/({width}*SQRT(2*PI()))")
    d.put("D4:D73", "=frac*B4+(1-frac)*C4")
    d.put("E4:E73", "=LN(D4)")
    d.put("G10:G14", ["-2 ln L", "events", "yield 1", "FWHM 1", "FWHM 2"])
    d.put("H10", f"=-2*SUM(E{5 if slip == 'one' else 4}:E73)")
    d.put("H11", "=COUNT(A4:A73)")
    d.put("H12", "=frac*H11")
    d.put("H13", "=2.355*sigma_1")
    d.put("H14", "=2.355*sigma_2")
    d.put("J3:L3", ["bin centre", "counts", "model"])
    d.put("J4:J19", list(range(465, 625, 10)))
    d.put("K4:K19", '=COUNTIFS($A$4:$A$73,">="&J4-5,$A$4:$A$73,"<"&J4+5)')
    peaks = "frac*NORMDIST(J4,mu_1,sigma_1,0)+(1-frac)*NORMDIST(J4,mu_2,sigma_2,0)"
    d.put("L4:L19", f"=10*$H$11*({peaks})")
    d.results = d.keys("H10")
    return d


@layout(
    one="the mixture's BIC has the log-likelihood without its factor of two",
    filled="every row of the final log-likelihood is a logarithm to base 10",
)
def economist(slip):
    """Log wages in two sectors: a posterior column for each iteration, then a results table."""
    d = Draft(64, 2, sheet="EM")
    d.put("Data!A1:C1", ["id", "wage", "lwage"])
    d.put("Data!A2:A65", list(range(1, 65)))
    d.put("Data!B2:B65", np.exp(sample(710, 4, (38, 2.4, 0.2), (26, 3.2, 0.28))).round(2))
    d.put("Data!C2:C65", "=LN(B2)")
    d.put("A1", "Dual labour market: two-component normal mixture for log hourly wages")
    d.put("A2:V2", ["t", *range(21)])
    d.put("A3:A7", ["lambda", "mu_L", "mu_H", "sigma_L", "sigma_H"])
    d.put("B3", 0.5, start=True)
    d.put("B4", "=QUARTILE(A10:A73,1)", start=True)
    d.put("B5", "=QUARTILE(A10:A73,3)", start=True)
    d.put("B6:B7", "=STDEV($A$10:$A$73)", start=True)
    d.put("A9:B9", ["lwage", "Pr(L | w), given the parameters above"])
    d.put("A10:A73", "=Data!C2")
    low = "B$3*_xlfn.NORM.DIST($A10,B$4,B$6,FALSE)"
    d.put("B10:V73", f"={low}/({low}+(1-B$3)*_xlfn.NORM.DIST($A10,B$5,B$7,FALSE))")
    d.put("C3:V3", "=AVERAGE(B10:B73)")
    for r, share in ((4, "B10:B73"), (5, "1-B10:B73")):
        total = f"SUMPRODUCT({share})"
        d.put(f"C{r}:V{r}", f"=SUMPRODUCT({share},$A10:$A73)/{total}")
        d.put(f"C{r + 2}:V{r + 2}", f"=SQRT(SUMPRODUCT({share},($A10:$A73-C{r})^2)/{total})")
    d.put("Data!D1:F1", ["ll_mixture", "ll_normal", "sector"])
    low = "Results!$B$3*_xlfn.NORM.DIST(C2,Results!$B$4,Results!$B$6,FALSE)"
    high = "(1-Results!$B$3)*_xlfn.NORM.DIST(C2,Results!$B$5,Results!$B$7,FALSE)"
    d.put("Data!D2:D65", f"={'LOG' if slip == 'filled' else 'LN'}({low}+{high})")
    d.put("Data!E2:E65", "=LN(_xlfn.NORM.DIST(C2,Results!$C$4,Results!$C$6,FALSE))")
    d.put("Data!F2:F65", '=IF(C2<Results!$B$19,"Secondary","Primary")')
    d.put("Results!A1", "Table 1. Maximum likelihood estimates")
    d.put("Results!B2:C2", ["(1) Mixture", "(2) Normal"])
    d.put("Results!A3:A7", "=EM!A3")
    d.put("Results!B3:B7", "=EM!V3")
    d.put("Results!C4", "=AVERAGE(Data!C2:C65)")
    d.put("Results!C6", "=_xlfn.STDEV.P(Data!C2:C65)")
    d.put("Results!A9:A13", ["Observations", "Parameters", "Log-likelihood", "AIC", "BIC"])
    d.put("Results!B9:C9", "=COUNT(Data!$C2:$C65)")
    d.put("Results!B10:C10", [5, 2])
    d.put("Results!B11:C11", "=SUM(Data!D2:D65)")
    d.put("Results!B12:C12", "=2*B10-2*B11")
    d.put("Results!B13:C13", "=B10*LN(B9)-2*B11")
    if slip == "one":
        d.put("Results!B13", "=B10*LN(B9)-B11")
    d.put("Results!A15", "Threshold at which Pr(L | w) = 1/2")
    d.put("Results!A16:A20", ["a", "b", "c", "Cutoff (log wage)", "Cutoff (wage)"])
    d.put("Results!B16", "=1/(2*B7^2)-1/(2*B6^2)")
    d.put("Results!B17", "=B4/B6^2-B5/B7^2")
    d.put("Results!B18", "=B5^2/(2*B7^2)-B4^2/(2*B6^2)+LN(B3*B7/((1-B3)*B6))")
    d.put("Results!B19", "=(-B17-SQRT(B17^2-4*B16*B18))/(2*B16)")
    d.put("Results!B20", "=EXP(B19)")
    d.results = d.keys("Results!B3:B7")
    return d
