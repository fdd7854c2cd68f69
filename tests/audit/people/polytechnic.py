"""Students and a lecturer at a polytechnic."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as column

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable

NORM = "_xlfn.NORM.DIST"


def sample(seed, digits, *groups):
    """Shuffled, rounded draws from (count, mean, standard deviation) groups."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, count) for count, mean, sd in groups])
    return rng.permutation(values).round(digits)


def em(x, weights, means, sds, steps):
    """The weights, means and standard deviations that a person has pasted or solved for."""
    x = x[:, None]
    for _ in range(steps):
        r = np.exp(-0.5 * ((x - means) / sds) ** 2) * weights / sds
        r /= r.sum(axis=1, keepdims=True)
        weights, means = r.mean(axis=0), (r * x).sum(axis=0) / r.sum(axis=0)
        sds = np.sqrt((r * (x - means) ** 2).sum(axis=0) / r.sum(axis=0))
    return weights, means, sds


def numbered(pattern, count):
    return [pattern.format(i + 1) for i in range(count)]


@layout(
    one="one round's total for regular mince stops a row short",
    filled="the regular squared deviations are weighted by the lean probability",
)
def mince_fat(slip):
    """A food-science student: rounds side by side, with product columns and a row of totals."""
    d = Draft(26, 2, sheet="Fat")
    d.put("A1", "Practical 4: fat in beef mince by Soxhlet extraction")
    d.put("A3:C3", ["Guess", "Lean", "Regular"])
    d.put("A4:A6", ["Mean", "SD", "Proportion"])
    d.put("B4:C6", [8, 16, 3, 3, 0.5, 0.5], start=True)
    d.put("A8:D8", ["Sample", "Mince (g)", "Extract (g)", "Fat %"])
    mass = sample(100, 3, (26, 5, 0.06))
    d.put("A9:A34", numbered("M{:02}", 26))
    d.put("B9:B34", mass)
    d.put("C9:C34", (mass * sample(101, 2, (11, 9, 1.8), (15, 16.5, 2.8)) / 100).round(3))
    d.put("D9:D34", "=C9/B9*100")
    d.put("A35", "Total")
    lean = "B"
    for step in range(6):
        a, b, p, q, px, qx, pd, qd = (column(5 + 9 * step + i) for i in range(8))
        d.put(f"{a}3:{p}3", [f"Round {step + 1}", "Lean", "Regular"])
        d.put(f"{a}4:{a}6", ["Mean", "SD", "Proportion"])
        heads = ["Lean", "Regular", "P(lean)", "P(reg)", "P*fat L", "P*fat R", "Dev L", "Dev R"]
        d.put(f"{a}8:{qd}8", heads)
        d.put(f"{a}9:{b}34", f"={lean}$6*{NORM}($D9,{lean}$4,{lean}$5,FALSE)")
        d.put(f"{p}9:{p}34", f"={a}9/({a}9+{b}9)")
        d.put(f"{q}9:{q}34", f"={b}9/({a}9+{b}9)")
        d.put(f"{px}9:{qx}34", f"={p}9*$D9")
        d.put(f"{pd}9:{pd}34", f"={p}9*($D9-{b}$4)^2")
        d.put(f"{qd}9:{qd}34", f"={p if slip == 'filled' else q}9*($D9-{p}$4)^2")
        d.put(f"{p}35:{qd}35", f"=SUM({p}9:{p}34)")
        if slip == "one" and step == 4:
            d.put(f"{qx}35", f"=SUM({qx}9:{qx}33)")
        d.put(f"{b}4:{p}4", f"={px}35/{p}35")
        d.put(f"{b}5:{p}5", f"=SQRT({pd}35/{p}35)")
        d.put(f"{b}6:{p}6", f"={p}35/COUNT($D$9:$D$34)")
        lean = b
    d.put("A38:C38", ["Result", "Lean", "Regular"])
    d.put("A39:A42", ["Fat %", "SD", "Proportion", "CV %"])
    d.put("B39:C41", f"={lean}4")
    d.put("B42:C42", "=B40/B39*100")
    d.results = d.keys("B39:C41")
    return d


@layout(
    one="one variance is taken about the other plant's mean",
    filled="every density is given the variance for the standard deviation",
)
def cube_strengths(slip):
    """A civil-engineering student: trials stacked down a sheet, carrying variances."""
    d = Draft(20, 2, sheet="Calc")
    d.put("Cubes!A1", "28-day tests, 150 mm cubes (delivery tickets lost)")
    d.put("Cubes!A3:C3", ["Cube", "Load (kN)", "fc (MPa)"])
    d.put("Cubes!E3:F3", ["Area (mm2)", 22500])
    d.put("Cubes!A4:A23", numbered("C{}", 20))
    d.put("Cubes!B4:B23", sample(102, 0, (12, 760, 60), (8, 950, 70)))
    d.put("Cubes!C4:C23", "=B4*1000/$F$3")
    d.put("A1", "Separating the cubes of two batching plants")
    d.put("H3:K3", ["Assumed", "Share", "fcm", "Variance"])
    d.put("H4:H5", ["Plant A", "Plant B"])
    d.put("I4:K5", [0.5, 32, 16, 0.5, 44, 16], start=True)
    old = 4
    for step in range(5):
        top = 9 + 24 * step
        end = top + 19
        x = f"A{top}:A{end}"
        d.put(f"A{top - 2}", f"TRIAL {step + 1}")
        d.put(f"A{top - 1}:F{top - 1}", ["fc", "f A", "f B", "Mix", "w A", "w B"])
        d.put(f"H{top - 1}:K{top - 1}", ["Revised", "Share", "fcm", "Variance"])
        d.put(f"H{top}:H{top + 1}", ["Plant A", "Plant B"])
        d.put(x, "=Cubes!C4")
        d.put(f"D{top}:D{end}", f"=$I${old}*B{top}+$I${old + 1}*C{top}")
        for j, (f, c) in enumerate(("BE", "CF")):
            sd = f"$K${old + j}" if slip == "filled" else f"SQRT($K${old + j})"
            w, row = f"{c}{top}:{c}{end}", top + j
            d.put(f"{f}{top}:{f}{end}", f"={NORM}(A{top},$J${old + j},{sd},0)")
            d.put(w, f"=$I${old + j}*{f}{top}/D{top}")
            d.put(f"I{row}", f"=AVERAGE({w})")
            d.put(f"J{row}", f"=SUMPRODUCT({w},{x})/SUM({w})")
            about = top if slip == "one" and step == 3 else row
            d.put(f"K{row}", f"=SUMPRODUCT({w},({x}-J{about})^2)/SUM({w})")
        old = top
    d.put("Report!A1:F1", ["Plant", "Share", "fcm", "s", "fck", "Needs 30 MPa"])
    d.put("Report!A2:A3", ["A", "B"])
    d.put("Report!B2:C3", f"=Calc!I{old}")
    d.put("Report!D2:D3", f"=SQRT(Calc!K{old})")
    d.put("Report!E2:E3", "=C2-1.645*D2")
    d.put("Report!F2:F3", '=IF(E2>=30,"PASS","FAIL")')
    d.results = d.keys("Report!B2:D3")
    return d


@layout(
    one="a copied sheet still takes one standard deviation from two sheets back",
    filled="the final probabilities use the cumulative distribution",
)
def sprint_squad(slip):
    """A sports-science student: a copied sheet for each iteration, and a label for each athlete."""
    d = Draft(28, 2, sheet="Squad")
    d.put("A1", "30 m sprint, timing gates")
    d.put("A3:F3", ["Athlete", "Time (s)", "Fast", "Slow", "P(fast)", "Group"])
    d.put("A4:A31", numbered("A{:02}", 28))
    d.put("B4:B31", sample(103, 2, (11, 4.1, 0.1), (17, 4.52, 0.16)))
    for step in range(1, 7):
        d.sheet = f"Iter {step}"
        d.put("A1:E1", ["Time", "Fast", "Slow", "P(fast)", "P(slow)"])
        d.put("G1:J1", ["Old", "Mean", "SD", "Weight"])
        d.put("G5:J5", ["New", "Mean", "SD", "Weight"])
        d.put("G2:G3", ["Fast", "Slow"])
        d.put("G6:G7", ["Fast", "Slow"])
        if step == 1:
            d.put("H2:J3", [4, 0.2, 0.5, 4.7, 0.2, 0.5], start=True)
        else:
            d.put("H2:J3", f"='Iter {step - 1}'!H6")
        if slip == "one" and step == 4:
            d.put("I2", "='Iter 2'!I6")
        d.put("A2:A29", "=Squad!B4")
        d.put("B2:B29", f"={NORM}(A2,$H$2,$I$2,FALSE)*$J$2")
        d.put("C2:C29", f"={NORM}(A2,$H$3,$I$3,FALSE)*$J$3")
        d.put("D2:D29", "=B2/SUM(B2:C2)")
        d.put("E2:E29", "=1-D2")
        for row, w in ((6, "D2:D29"), (7, "E2:E29")):
            d.put(f"H{row}", f"=SUMPRODUCT(A2:A29,{w})/SUM({w})")
            d.put(f"I{row}", f"=SQRT(SUMPRODUCT({w}*(A2:A29-H{row})^2)/SUM({w}))")
            d.put(f"J{row}", f"=SUM({w})/28")
    d.sheet = "Squad"
    d.put("H3:M3", ["Group", "Mean", "SD", "Weight", "Athletes", "Speed (m/s)"])
    d.put("H4:H5", ["Fast", "Slow"])
    d.put("I4:K5", "='Iter 6'!H6")
    d.put("L4:L5", "=COUNTIF($F$4:$F$31,H4)")
    d.put("M4:M5", "=30/I4")
    cumulative = "TRUE" if slip == "filled" else "FALSE"
    d.put("C4:C31", f"={NORM}(B4,$I$4,$J$4,{cumulative})*$K$4")
    d.put("D4:D31", f"={NORM}(B4,$I$5,$J$5,{cumulative})*$K$5")
    d.put("E4:E31", "=C4/(C4+D4)")
    d.put("F4:F31", '=IF(E4>0.5,"Fast","Slow")')
    d.results = d.keys("I4:K5")
    return d


@layout(
    one="one variance is divided by the other component's effective count",
    filled="the exponents lack the brackets round 2 times the variance",
)
def lecture_template(slip):
    """A lecturer's template: a column for each iteration, named data, the density typed out."""
    d = Draft(15, 2, sheet="EM")
    d.put("Input!A1", "Tutorial 7: the EM algorithm")
    d.put("Input!A2", "Replace the yellow cells with your own data. Do not edit the EM sheet.")
    d.put("Input!A4:B4", ["i", "x"])
    d.put("Input!A5:A19", list(range(1, 16)))
    d.put("Input!B5:B19", sample(104, 1, (7, 12, 1.6), (8, 18, 2.2)))
    labels = ["π1", "π2", "μ1", "μ2", "σ1²", "σ2²"]
    d.put("Input!D4:F4", ["Parameter", "Initial", "Estimate"])
    d.put("Input!D5:D10", labels)
    d.put("Input!E5:E10", [0.5, 0.5, 10, 20, 9, 9], start=True)
    d.put("Input!D12", "n")
    d.put("Input!E12", "=COUNT(obs)")
    d.names = {"obs": "Input!$B$5:$B$19", "n_obs": "Input!$E$12"}
    d.put("A1:B1", ["Iteration t", 0])
    d.put("C1:L1", "=B1+1")
    d.put("A2:A9", [*labels, "N1", "N2"])
    d.put("B2:B7", "=Input!E5")
    for j, top in enumerate((12, 29)):
        d.put(f"A{top - 1}", f"Step 1: density of component {j + 1}")
        d.put(f"A{top + 33}", f"Step 2: responsibility of component {j + 1}")
        for row in (top, top + 34):
            d.put(f"A{row}:A{row + 14}", "=Input!B5")
        variance = f"B${6 + j}"
        below = f"2*{variance}" if slip == "filled" else f"(2*{variance})"
        density = f"=1/SQRT(2*PI()*{variance})*EXP(-(($A{top}-B${4 + j})^2)/{below})"
        d.put(f"B{top}:K{top + 14}", density)
        d.put(f"B{top + 34}:K{top + 48}", f"=B${2 + j}*B{top}/(B$2*B12+B$3*B29)")
        r = f"B{top + 34}:B{top + 48}"
        d.put(f"C{8 + j}:L{8 + j}", f"=SUM({r})")
        d.put(f"C{4 + j}:L{4 + j}", f"=SUMPRODUCT({r},obs)/C{8 + j}")
        d.put(f"C{6 + j}:L{6 + j}", f"=SUMPRODUCT({r},(obs-C{4 + j})^2)/C{8 + j}")
    d.put("C2:L3", "=C8/n_obs")
    if slip == "one":
        d.put("L7", "=SUMPRODUCT(K63:K77,(obs-L5)^2)/L8")
    d.put("Input!F5:F10", "=EM!L2")
    d.results = d.keys("Input!F5:F10")
    return d


@layout(
    one="the antimode's constant term takes LOG where LN is needed",
    filled="the extensive metabolisers' mean is taken of the raw ratios, not their logs",
)
def metabolic_ratios(slip):
    """A pharmacy student: cycles beside the log ratios, and the antimode from a quadratic."""
    d = Draft(45, 2, sheet="MR")
    d.put("A1", "CYP2D6 phenotyping: debrisoquine / 4-OH-debrisoquine in 8 h urine")
    d.put("A3:D3", ["Subject", "MR", "log MR", "Phenotype"])
    d.put("A4:A48", list(range(101, 146)))
    d.put("B4:B48", (10 ** sample(105, 4, (36, -0.1, 0.45), (9, 1.5, 0.3))).round(2))
    d.put("C4:C48", "=LOG10(B4)")
    d.put("Fit!A1:G1", ["Cycle", "Mean EM", "SD EM", "Mean PM", "SD PM", "Freq PM", "Freq EM"])
    d.put("Fit!A2:A10", list(range(9)))
    d.put("Fit!B2:F2", [0, 0.5, 1.2, 0.5, 0.1], start=True)
    d.put("Fit!G2:G10", "=1-F2")
    x = "MR!$C$4:$C$48"
    for step in range(8):
        c, old, row = column(5 + step), 2 + step, 3 + step
        poor = f"Fit!$F${old}*{NORM}($C4,Fit!$D${old},Fit!$E${old},FALSE)"
        extensive = f"Fit!$G${old}*{NORM}($C4,Fit!$B${old},Fit!$C${old},FALSE)"
        d.put(f"{c}3", f"P(PM) {step + 1}")
        d.put(f"{c}4:{c}48", f"={poor}/({poor}+{extensive})")
        p, averaged = f"MR!{c}4:{c}48", "MR!$B$4:$B$48" if slip == "filled" else x
        d.put(f"Fit!B{row}", f"=SUMPRODUCT(1-{p},{averaged})/(45-SUM({p}))")
        d.put(f"Fit!C{row}", f"=SQRT(SUMPRODUCT(1-{p},({x}-B{row})^2)/(45-SUM({p})))")
        d.put(f"Fit!D{row}", f"=SUMPRODUCT({p},{x})/SUM({p})")
        d.put(f"Fit!E{row}", f"=SQRT(SUMPRODUCT({p},({x}-D{row})^2)/SUM({p}))")
        d.put(f"Fit!F{row}", f"=SUM({p})/45")
    d.put("Fit!A12", "Antimode (where the two curves cross)")
    d.put("Fit!A13:A18", ["a", "b", "c", "log MR", "MR", "Poor metabolisers"])
    log = "LOG" if slip == "one" else "LN"
    d.put("Fit!B13", "=1/(2*C10^2)-1/(2*E10^2)")
    d.put("Fit!B14", "=D10/E10^2-B10/C10^2")
    d.put("Fit!B15", f"=B10^2/(2*C10^2)-D10^2/(2*E10^2)+{log}(F10*C10/(G10*E10))")
    d.put("Fit!B16", "=(-B14+SQRT(B14^2-4*B13*B15))/(2*B13)")
    d.put("Fit!B17", "=10^B16")
    d.put("Fit!B18", '=COUNTIF(MR!D4:D48,"PM")')
    d.put("D4:D48", '=IF(B4>Fit!$B$17,"PM","EM")')
    d.results = d.keys("Fit!B10:G10")
    return d


@layout(
    one="one share is divided by the number of classes, not of deliveries",
    filled="the expected counts leave out how many deliveries each class has",
)
def czasy_dostaw(slip):
    """A Polish-speaking logistics student: a frequency table, with parameters under each block."""
    counts = [2, 6, 12, 10, 5, 4, 6, 9, 8, 5, 2, 1]
    d = Draft(sum(counts), 2, sheet="Szereg rozdzielczy")
    d.put("A1", "Czas dostawy [h]: magazyn regionalny i centralny")
    d.put("A4:D4", ["Od", "Do", "Środek", "Liczba dostaw"])
    d.put("A5:A16", list(range(12, 60, 4)))
    d.put("B5:B16", "=A5+4")
    d.put("C5:C16", "=(A5+B5)/2")
    d.put("D5:D16", counts)
    d.put("A17", "Razem")
    d.put("D17", "=SUM(D5:D16)")
    d.put("C19:D19", ["Regionalny", "Centralny"])
    d.put("A19:A22", ["Wartości początkowe", "Udział", "Średnia", "Odchylenie std."])
    d.put("C20:D22", [0.5, 0.5, 20, 48, 8, 8], start=True)
    old = "C"
    for step in range(7):
        f, g, total, a, b = (column(5 + 6 * step + i) for i in range(5))
        d.put(f"{f}3", f"Iteracja {step + 1}")
        d.put(f"{f}4:{b}4", ["Gęstość 1", "Gęstość 2", "Suma", "Liczność 1", "Liczność 2"])
        d.put(f"{f}5:{g}16", f"={old}$20*NORMDIST($C5,{old}$21,{old}$22,0)")
        d.put(f"{total}5:{total}16", f"={f}5+{g}5")
        d.put(f"{a}5:{b}16", f"={'' if slip == 'filled' else '$D5*'}{f}5/${total}5")
        d.put(f"{a}17:{b}17", f"=SUM({a}5:{a}16)")
        d.put(f"{total}20:{total}22", ["Udział", "Średnia", "Odchylenie std."])
        d.put(f"{a}20:{b}20", f"={a}17/$D$17")
        if slip == "one" and step == 5:
            d.put(f"{a}20", f"={a}17/COUNT($D$5:$D$16)")
        d.put(f"{a}21:{b}21", f"=SUMPRODUCT($C$5:$C$16,{a}5:{a}16)/{a}17")
        d.put(f"{a}22:{b}22", f"=(SUMPRODUCT(($C$5:$C$16-{a}21)^2,{a}5:{a}16)/{a}17)^(1/2)")
        old = a
    d.put("Wyniki!A1:C1", ["Magazyn", "Regionalny", "Centralny"])
    d.put("Wyniki!A2:A5", ["Udział", "Średnia [h]", "Odchylenie [h]", "Ponad 48 h"])
    d.put("Wyniki!B2:C4", f"='Szereg rozdzielczy'!{old}20")
    d.put("Wyniki!B5:C5", "=1-NORMDIST(48,B3,B4,1)")
    d.results = d.keys("Wyniki!B2:C4")
    return d


@layout(
    one="the premium segment's new spread is taken about the mid segment's mean",
    filled="the mid score, copied from the budget score, keeps the budget segment's size",
)
def basket_segments(slip):
    """A marketing student: one step in a table, pasted back as values, with a log of the rounds."""
    d = Draft(48, 3, sheet="Segments")
    x = sample(107, 2, (20, 24, 6), (18, 52, 9), (10, 95, 15))
    segments = ["Budget", "Mid", "Premium"]
    heads = ["Customer", "Spend", *(f"{s} score" for s in segments), "Total", *segments, "Segment"]
    d.tables["Segments"] = [SheetTable("Shoppers", Area.parse("A11:J58"), tuple(heads))]

    def own(name):
        return f"Shoppers[[#This Row],[{name}]]"

    d.put("A1", "Loyalty card segments by average basket")
    d.put("A2", "Copy G5:I7, Paste Special > Values into B5. Repeat until the change is small.")
    d.put("A4:D4", ["CURRENT", *segments])
    d.put("F4:I4", ["NEW", *segments])
    for c in "AF":
        d.put(f"{c}5:{c}7", ["Size", "Avg spend", "Spread"])
    start = ([1 / 3] * 3, [20, 60, 100], [15, 15, 15])
    d.put("B5:D7", np.concatenate(em(x, *start, 7)), start=True)
    d.put("A10:J10", heads)
    d.put("A11:A58", numbered("LC{:04}", 48))
    d.put("B11:B58", x)
    for name, now, score, p, new in zip(segments, "BCD", "CDE", "GHI", "GHI", strict=True):
        density = f"{NORM}({own('Spend')},${now}$6,${now}$7,FALSE)"
        size = "B" if slip == "filled" and name == "Mid" else now
        d.put(f"{score}11:{score}58", f"=${size}$5*{density}")
        d.put(f"{p}11:{p}58", f"={own(name + ' score')}/{own('Total')}")
        w, about = f"Shoppers[{name}]", "H" if slip == "one" and new == "I" else new
        d.put(f"{new}5", f"=AVERAGE({w})")
        d.put(f"{new}6", f"=SUMPRODUCT({w},Shoppers[Spend])/SUM({w})")
        d.put(f"{new}7", f"=SQRT(SUMPRODUCT({w},(Shoppers[Spend]-{about}6)^2)/SUM({w}))")
    d.put("F11:F58", "=" + "+".join(own(f"{s} score") for s in segments))
    d.put("J11:J58", "=INDEX($G$10:$I$10,MATCH(MAX(G11:I11),G11:I11,0))")
    d.put("F8", "Customers")
    d.put("G8:I8", "=COUNTIF($J$11:$J$58,G4)")
    d.put("K5", "Change")
    d.put("L5", "=ABS(G6-B6)+ABS(H6-C6)+ABS(I6-D6)")
    d.put("Log!A1:D1", ["Paste", *(f"{s} avg" for s in segments)])
    for step in range(8):
        d.put(f"Log!A{step + 2}:D{step + 2}", [step, *em(x, *start, step)[1]])
    d.results = d.keys("G5:I7")
    return d


@layout(
    one="the objective's sum starts a row late",
    filled="the second reel's density uses the first reel's sigma",
)
def resistor_reels(slip):
    """An electronics student: Solver minimises the negative log-likelihood of resistances."""
    d = Draft(40, 2)
    x = sample(108, 0, (24, 4660, 22), (16, 4745, 32))
    weights, means, sds = em(x, [0.5, 0.5], [4650, 4750], [30, 30], 2000)
    d.put("A1", "Lab 2: 4k7 resistors from two mixed reels")
    d.put("A3:G3", ["No.", "R (ohm)", "Error %", "pdf1", "pdf2", "p(R)", "ln p"])
    d.put("A4:A43", list(range(1, 41)))
    d.put("B4:B43", x)
    d.put("I3", "Solver variables")
    d.put("I4:I9", ["mu1", "sigma1", "mu2", "sigma2", "w1", "w2"])
    d.put("J4:J8", [means[0], sds[0], means[1], sds[1], weights[0]], start=True)
    d.put("J9", "=1-J8")
    d.put("I14:J14", ["Nominal", 4700])
    d.put("C4:C43", "=(B4-$J$14)/$J$14*100")
    d.put("D4:D43", f"={NORM}(B4,$J$4,$J$5,FALSE)")
    d.put("E4:E43", f"={NORM}(B4,$J$6,$J${5 if slip == 'filled' else 7},FALSE)")
    d.put("F4:F43", "=$J$8*D4+$J$9*E4")
    d.put("G4:G43", "=LN(F4)")
    d.put("I11", "Cost (min)")
    d.put("J11", f"=-SUM(G{5 if slip == 'one' else 4}:G43)")
    d.put("I12", "GRG Nonlinear, 0<=w1<=1, sigmas>=1")
    d.put("I15:I16", ["Reel 1 within 1%", "Reel 2 within 1%"])
    for row, reel in ((15, "J4,J5"), (16, "J6,J7")):
        d.put(f"J{row}", f"={NORM}(J14*1.01,{reel},TRUE)-{NORM}(J14*0.99,{reel},TRUE)")
    for name, cells in (("adj", "$J$4:$J$8"), ("opt", "$J$11")):
        d.names[f"solver_{name}"] = f"Sheet1!{cells}"
    d.results = d.keys("J11")
    return d


@layout(
    one="one bone's membership is typed over with 1",
    filled="the new bones' male likelihood uses the female standard deviation",
)
def femoral_heads(slip):
    """A forensic-science student: bones across the page, passes below, and a sheet of new cases."""
    d = Draft(22, 2, sheet="Assemblage")
    x = sample(109, 1, (10, 42, 2), (12, 48.5, 2.4))
    d.put("A1", "Commingled remains: femoral head diameter")
    d.put("A3:A4", ["Bone", "Diameter (mm)"])
    d.put("F3:AA3", numbered("F-{}", 22))
    d.put("F4:AA4", x)
    d.put("A6:D6", ["Start", "Mean", "SD", "Prior"])
    d.put("A7:A8", ["Female", "Male"])
    d.put("B7:B8", [41, 49], start=True)
    d.put("C7:C8", "=_xlfn.STDEV.S($F$4:$AA$4)")
    d.starts.update(d.keys("C7:C8"))
    d.put("D7:D8", [0.5, 0.5], start=True)
    old, bones = 7, "$F$4:$AA$4"
    for step in range(8):
        top = 11 + 6 * step
        new = top + 2
        d.put(f"A{top - 1}", f"Pass {step + 1}")
        d.put(f"E{top}:E{top + 3}", ["L female", "L male", "P female", "P male"])
        d.put(f"F{top}:AA{top + 1}", f"=$D{old}*{NORM}(F$4,$B{old},$C{old},FALSE)")
        d.put(f"F{new}:AA{new + 1}", f"=F{top}/(F${top}+F${top + 1})")
        d.put(f"B{new - 1}:D{new - 1}", ["Mean", "SD", "Prior"])
        d.put(f"A{new}:A{new + 1}", ["Female", "Male"])
        p = f"F{new}:AA{new}"
        d.put(f"B{new}:B{new + 1}", f"=SUMPRODUCT({p},{bones})/SUM({p})")
        d.put(f"C{new}:C{new + 1}", f"=SQRT(SUMPRODUCT({p},{bones}^2)/SUM({p})-B{new}^2)")
        d.put(f"D{new}:D{new + 1}", f"=SUM({p})/COUNT({bones})")
        old = new
    if slip == "one":
        d.put(f"{column(5 + int(np.abs(x - 45).argmin()))}{old - 5}", 1)
    d.sheet = "New cases"
    d.put("A1:D1", ["Reference", "Mean", "SD", "Prior"])
    d.put("A2:A3", ["Female", "Male"])
    d.put("B2:D3", f"=Assemblage!B{old}")
    d.put("A5:G5", ["Exhibit", "Diameter", "L female", "L male", "LR", "P(male)", "Opinion"])
    d.put("A6:A10", numbered("EX/{}", 5))
    d.put("B6:B10", [40.8, 44.9, 46.3, 50.6, 43.5])
    d.put("C6:C10", f"={NORM}(B6,$B$2,$C$2,FALSE)")
    d.put("D6:D10", f"={NORM}(B6,$B$3,$C${2 if slip == 'filled' else 3},FALSE)")
    d.put("E6:E10", "=D6/C6")
    d.put("F6:F10", "=$D$3*D6/($D$2*C6+$D$3*D6)")
    d.put("G6:G10", '=IF(F6>=0.8,"Probable male",IF(F6<=0.2,"Probable female","Indeterminate"))')
    d.results = d.keys("B2:D3")
    return d


@layout(
    one="the parameter count has all three weights as free",
    filled="the weights are divided by n - 1",
)
def model_selection(slip):
    """A statistics student: three components, a likelihood trace, and a one-normal comparison."""
    d = Draft(60, 3, sheet="EM")
    d.put("A1", "Assignment 3, Q2: EM for a normal mixture with K = 3")
    d.put("A3:A7", ["pi", "mu", "sigma", "N_k", "log L"])
    d.put("A9", "y")
    d.put("A10:A69", sample(110, 2, (18, -3, 0.9), (27, 1, 1.1), (15, 5.5, 1.2)))
    d.put("C3:E5", [0.3, 0.4, 0.3, -2, 0, 4, 2, 2, 2], start=True)
    d.put("Answers!A9:C9", ["t", "log L", "Increase"])
    y, n = "$A$10:$A$69", "Answers!$B$1"
    for step in range(13):
        a, c, total, r, s = (column(2 + 8 * step + i) for i in (0, 2, 3, 4, 6))
        d.put(f"{a}2", f"t = {step}")
        d.put(f"{a}9:{total}9", [*numbered("pi*f{}", 3), "f(y)"])
        d.put(f"{a}10:{c}69", f"={a}$3*_xlfn.NORM.S.DIST(($A10-{a}$4)/{a}$5,FALSE)/{a}$5")
        d.put(f"{total}10:{total}69", f"=SUM({a}10:{c}10)")
        d.put(f"{total}7", f"{{=SUM(LN({total}10:{total}69))}}")
        d.put(f"Answers!A{10 + step}", step)
        d.put(f"Answers!B{10 + step}", f"=EM!{total}7")
        if step == 12:
            break
        u, v, w = column(10 + 8 * step), column(12 + 8 * step), f"{r}10:{r}69"
        d.put(f"{r}9:{s}9", numbered("gamma{}", 3))
        d.put(f"{r}10:{s}69", f"={a}10/${total}10")
        d.put(f"{r}6:{s}6", f"=SUM({w})")
        d.put(f"{u}3:{v}3", f"={r}6/({n}-1)" if slip == "filled" else f"={r}6/{n}")
        d.put(f"{u}4:{v}4", f"=SUMPRODUCT({w},{y})/{r}6")
        d.put(f"{u}5:{v}5", f"=SQRT(SUMPRODUCT({w},POWER({y}-{u}4,2))/{r}6)")
    d.results = d.keys(f"{a}3:{c}5")
    d.sheet, y = "Answers", "EM!A10:A69"
    d.put("A1", "n")
    d.put("B1", f"=COUNT({y})")
    d.put("A3:F3", ["Model", "K", "Parameters", "log L", "AIC", "BIC"])
    d.put("A4:B5", ["Single normal", 1, "Mixture", 3])
    d.put("C4", 2)
    d.put("C5", "=3*B5" if slip == "one" else "=3*B5-1")
    d.put("D4", f"=-B1/2*(LN(2*PI()*_xlfn.VAR.P({y}))+1)")
    d.put("D5", "=B22")
    d.put("E4:E5", "=2*C4-2*D4")
    d.put("F4:F5", "=C4*LN($B$1)-2*D4")
    d.put("A7", "Preferred by BIC")
    d.put("B7", "=IF(F5<F4,A5,A4)")
    d.put("C11:C22", "=B11-B10")
    return d
