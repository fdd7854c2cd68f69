"""Layouts from the food and drink trade."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable

NORM = "_xlfn.NORM.DIST"


def sample(seed, digits, *groups):
    """Shuffled, rounded draws from groups of (count, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, count) for count, mean, sd in groups])
    return rng.permutation(values).round(digits)


def letters(first, count):
    return [xl_col_to_name(first + i) for i in range(count)]


@layout(
    one="one pass's spread for the older flock is taken about the young flock's mean",
    filled="the spreads divide by all the eggs, not by the flock's eggs",
)
def egg_packer(slip):
    """A quality manager's six passes side by side, each under the figures that it uses."""
    d = Draft(48, 2, sheet="Flock split")
    d.put("A1", "Mixed pallet 0417: young and older flock by egg weight")
    d.put("A9:C9", ["Egg", "Weight (g)", "Size"])
    d.put("A10:A57", np.arange(1, 49))
    d.put("B10:B57", sample(11, 1, (20, 55, 3), (28, 66, 3.8)))
    d.put("C10:C57", '=IF(B10<53,"S",IF(B10<63,"M",IF(B10<73,"L","XL")))')
    d.put("A59:A60", ["Eggs", "Average"])
    d.put("B59", "=COUNT(B10:B57)")
    d.put("B60", "=AVERAGE(B10:B57)")
    d.put("F4:G6", [52, 70, 5, 5, 0.5, 0.5], start=True)
    x = "$B$10:$B$57"
    for step in range(7):
        label, a, b, total, p, q = letters(4 + 7 * step, 6)
        d.put(f"{label}3:{b}3", [f"Pass {step + 1}" if step < 6 else "Result", "Young", "Older"])
        d.put(f"{label}4:{label}6", ["Mean", "SD", "Share"])
        if step == 6:
            break
        d.put(f"{a}9:{q}9", ["Young", "Older", "Both", "% young", "% older"])
        d.put(f"{a}10:{b}57", f"={a}$6*{NORM}($B10,{a}$4,{a}$5,FALSE)")
        d.put(f"{total}10:{total}57", f"={a}10+{b}10")
        d.put(f"{p}10:{q}57", f"={a}10/${total}10")
        d.put(f"{total}59", "Eggs")
        d.put(f"{p}59:{q}59", f"=SUM({p}10:{p}57)")
        u, v = letters(12 + 7 * step, 2)
        eggs = "$B$59" if slip == "filled" else f"{p}59"
        d.put(f"{u}4:{v}4", f"=SUMPRODUCT({p}10:{p}57,{x})/{p}59")
        d.put(f"{u}5:{v}5", f"=SQRT(SUMPRODUCT({p}10:{p}57,({x}-{u}4)^2)/{eggs})")
        d.put(f"{u}6:{v}6", f"={p}59/$B$59")
        if slip == "one" and step == 3:
            d.put(f"{v}5", f"=SQRT(SUMPRODUCT({q}10:{q}57,({x}-{u}4)^2)/{q}59)")
    d.put(f"{label}8:{label}9", ["Under 53 g", "Smalls per 1000"])
    d.put(f"{a}8:{b}8", f"={NORM}(53,{a}4,{a}5,TRUE)")
    d.put(f"{a}9", f"=ROUND(1000*SUMPRODUCT({a}6:{b}6,{a}8:{b}8),0)")
    d.results = d.keys(f"{a}4:{b}6")
    return d


@layout(
    one="one round's share divides by the number of screens, not of beans",
    filled="the squared deviations are weighted by the fraction, without the bean count",
)
def coffee_roaster(slip):
    """Beans held on each screen, with five rounds pasted down the sheet and totals under each."""
    d = Draft(80, 2, sheet="Sieves")
    d.put("A1", "Green sample, lot 22: is it two coffees?")
    d.put("A3:D3", ["Screen (1/64 in)", "Beans held", "Mid size (mm)", "% of sample"])
    d.put("A4:A12", np.arange(20, 11, -1))
    d.put("B4:B12", [2, 10, 21, 14, 6, 8, 12, 5, 2])
    d.put("C4:C12", "=(A4+0.5)*25.4/64")
    d.put("D4:D12", "=B4/B$13*100")
    d.put("A13", "Total")
    d.put("B13", "=SUM(B4:B12)")
    d.put("Rounds!A1:D1", ["Guess", "Size", "Spread", "Share"])
    d.put("Rounds!A2:A3", ["Small bean", "Bold bean"])
    d.put("Rounds!B2:D3", [5.5, 0.6, 0.5, 7.5, 0.6, 0.5], start=True)
    heads = ["mm", "Beans", "Curve small", "Curve bold", "Fraction small", "Small", "Bold"]
    for step in range(5):
        old = 2 + 17 * step
        top, end, total, new = old + 5, old + 13, old + 14, old + 17
        d.put(f"Rounds!A{top - 2}", f"Round {step + 1}")
        d.put(f"Rounds!A{top - 1}:K{top - 1}", [*heads, "S x mm", "B x mm", "S dev2", "B dev2"])
        small, bold = (f"E{top}", f"(1-E{top})") if slip == "filled" else (f"F{top}", f"G{top}")
        columns = {
            "A": "=Sieves!C4",
            "B": "=Sieves!B4",
            "C": f"=D${old}*NORMDIST(A{top},B${old},C${old},0)",
            "D": f"=D${old + 1}*NORMDIST(A{top},B${old + 1},C${old + 1},0)",
            "E": f"=C{top}/(C{top}+D{top})",
            "F": f"=B{top}*E{top}",
            "G": f"=B{top}-F{top}",
            "H": f"=F{top}*A{top}",
            "I": f"=G{top}*A{top}",
            "J": f"={small}*(A{top}-B${new})^2",
            "K": f"={bold}*(A{top}-B${new + 1})^2",
        }
        for column, formula in columns.items():
            d.put(f"Rounds!{column}{top}:{column}{end}", formula)
        d.put(f"Rounds!A{total}", "Total")
        d.put(f"Rounds!B{total}", f"=SUM(B{top}:B{end})")
        d.put(f"Rounds!F{total}:K{total}", f"=SUM(F{top}:F{end})")
        d.put(f"Rounds!A{new - 1}:D{new - 1}", ["Better guess", "Size", "Spread", "Share"])
        d.put(f"Rounds!A{new}:A{new + 1}", ["Small bean", "Bold bean"])
        for row, (beans, size, squares) in enumerate(["FHJ", "GIK"], new):
            d.put(f"Rounds!B{row}", f"={size}{total}/{beans}{total}")
            d.put(f"Rounds!C{row}", f"=SQRT({squares}{total}/{beans}{total})")
            d.put(f"Rounds!D{row}", f"={beans}{total}/B{total}")
        if slip == "one" and step == 2:
            d.put(f"Rounds!D{new}", f"=F{total}/COUNT(B{top}:B{end})")
    d.put("F3:H3", ["Coffee", "Screen", "kg in a 60 kg bag"])
    d.put("F4:F5", ["Small bean", "Bold bean"])
    d.put("G4:G5", f"=Rounds!B{new}*64/25.4")
    d.put("H4:H5", f"=60*Rounds!D{new}*Rounds!B{new}^3/$H$7")
    d.put("G7", "Bulk")
    d.put("H7", f"=SUMPRODUCT(Rounds!D{new}:D{new + 1},Rounds!B{new}:B{new + 1}^3)")
    d.results = d.keys(f"Rounds!B{new}:D{new + 1}")
    return d


@layout(
    one="the cutoff's log term has the two proportions the wrong way round",
    filled="every cycle's positive density uses the negative SD",
)
def dairy_analyst(slip):
    """Milk ELISA results, a tab for each cycle, and a report that solves for the cutoff."""
    d = Draft(44, 2, sheet="Plate")
    d.put("A1", "Milk antibody ELISA, plate 3")
    d.put("A2:B3", ["Negative control OD", 0.062, "Positive control OD", 1.48])
    d.put("A5:D5", ["Sample", "OD 450", "S/P %", "Result"])
    d.put("A6:A49", [f"M{300 + i}" for i in range(44)])
    d.put("B6:B49", sample(12, 3, (30, 0.33, 0.09), (14, 0.85, 0.22)))
    d.put("C6:C49", "=100*(B6-$B$2)/($B$3-$B$2)")
    d.put("D6:D49", '=IF(C6>=Report!$B$12,"POS","NEG")')
    for step in range(1, 6):
        s = f"'Cycle {step}'!"
        tab = f"Cycle {step}!"
        d.put(f"{tab}A1:E1", ["S/P %", "f neg", "f pos", "P(neg)", "P(pos)"])
        d.put(f"{tab}G1:I1", ["In", "Negative", "Positive"])
        d.put(f"{tab}G2:G4", ["Proportion", "Mean", "SD"])
        if step == 1:
            d.put(f"{tab}H2:I4", [0.7, 0.3, 15, 65, 10, 20], start=True)
        else:
            d.put(f"{tab}H2:I4", f"='Cycle {step - 1}'!H7")
        d.put(f"{tab}A2:A45", "=Plate!C6")
        d.put(f"{tab}B2:B45", f"={NORM}(A2,$H$3,$H$4,FALSE)")
        d.put(f"{tab}C2:C45", f"={NORM}(A2,$I$3,{'$H$4' if slip == 'filled' else '$I$4'},FALSE)")
        d.put(f"{tab}D2:D45", "=$H$2*B2/($H$2*B2+$I$2*C2)")
        d.put(f"{tab}E2:E45", "=1-D2")
        d.put(f"{tab}G6:I6", ["Out", "Negative", "Positive"])
        d.put(f"{tab}G7:G9", ["Proportion", "Mean", "SD"])
        d.put(f"{tab}H7:I7", "=AVERAGE(D2:D45)")
        d.put(f"{tab}H8:I8", "=SUMPRODUCT(D2:D45,$A2:$A45)/SUM(D2:D45)")
        d.put(f"{tab}H9:I9", "=SQRT(SUMPRODUCT(D2:D45*($A2:$A45-H8)^2)/SUM(D2:D45))")
    d.put("Report!A1", "In-house cutoff: where positive and negative are equally likely")
    d.put("Report!B3:C3", ["Negative", "Positive"])
    d.put("Report!A4:A6", ["Proportion", "Mean", "SD"])
    d.put("Report!B4:C6", f"={s}H7")
    d.put("Report!A8:A10", ["a", "b", "c"])
    d.put("Report!B8", "=1/B6^2-1/C6^2")
    d.put("Report!B9", "=2*(C5/C6^2-B5/B6^2)")
    odds = "C4*C6/(B4*B6)" if slip == "one" else "B4*C6/(C4*B6)"
    d.put("Report!B10", f"=B5^2/B6^2-C5^2/C6^2-2*LN({odds})")
    d.put("Report!A12:A16", ["Cutoff S/P %", "Sensitivity", "Specificity", "Mean+3SD", "Positives"])
    d.put("Report!B12", "=(-B9+SQRT(B9^2-4*B8*B10))/(2*B8)")
    d.put("Report!B13", f"=1-{NORM}(B12,C5,C6,TRUE)")
    d.put("Report!B14", f"={NORM}(B12,B5,B6,TRUE)")
    d.put("Report!B15", "=B5+3*B6")
    d.put("Report!B16", '=COUNTIF(Plate!D6:D49,"POS")')
    d.results = d.keys("Report!B4:C6")
    return d


@layout(
    one="one posterior is typed over with the handout's rounded answer",
    filled="the density's exponent squares a variance that is already squared",
)
def food_technology_student(slip):
    """The handout's numbered steps for three iterations, with the density typed out in full."""
    d = Draft(12, 2)
    d.put("A1", "Practical 6: moisture of biscuits from two ovens (EM algorithm)")
    d.put("A3", "Table 1. Moisture (%)")
    d.put("B3:M3", sample(13, 1, (7, 3.0, 0.5), (5, 4.8, 0.5)))
    d.put("A4:B4", ["N", 12])
    d.put("A6", "Step 1: initial values")
    symbols = ["μ1", "σ1²", "μ2", "σ2²", "P(oven 1)", "P(oven 2)"]
    d.put("B6:G6", symbols)
    d.put("B7:G7", [2.5, 0.8, 5, 0.8, 0.5, 0.5], start=True)
    for step in range(3):
        old = 7 + 15 * step
        f, g, p, a, b, ax, bx, av, bv = range(old + 3, old + 12)
        new = old + 15
        d.put(f"A{old + 2}", f"ITERATION {step + 1}")
        rows = ["Step 2: p(x|1)", "p(x|2)", "p(x)", "Step 3: a = P(1|x)", "b = P(2|x)"]
        d.put(f"A{f}:A{bv}", [*rows, "Step 4: a.x", "b.x", "a.(x-mean)²", "b.(x-mean)²"])
        power = "^2" if slip == "filled" else ""
        for row, mean, var in (f, f"$B{old}", f"$C{old}"), (g, f"$D{old}", f"$E{old}"):
            curve = f"EXP(-((B$3-{mean})^2)/(2*{var}{power}))"
            d.put(f"B{row}:M{row}", f"=(1/SQRT(2*PI()*{var}))*{curve}")
        d.put(f"B{p}:M{p}", f"=B{f}*$F{old}+B{g}*$G{old}")
        d.put(f"B{a}:M{a}", f"=B{f}*$F{old}/B{p}")
        d.put(f"B{b}:M{b}", f"=B{g}*$G{old}/B{p}")
        d.put(f"B{ax}:M{bx}", f"=B{a}*B$3")
        d.put(f"B{av}:M{av}", f"=B{a}*(B$3-$B{new})^2")
        d.put(f"B{bv}:M{bv}", f"=B{b}*(B$3-$D{new})^2")
        d.put(f"N{p}", "Σ")
        d.put(f"N{a}:N{bv}", f"=SUM(B{a}:M{a})")
        d.put(f"A{new - 1}:G{new - 1}", ["Step 5: update", *symbols])
        for column, (above, below) in zip(
            "BCDE", [(ax, a), (av, a), (bx, b), (bv, b)], strict=True
        ):
            d.put(f"{column}{new}", f"=N{above}/N{below}")
        d.put(f"F{new}", f"=N{a}/$B$4")
        d.put(f"G{new}", f"=1-F{new}")
    if slip == "one":
        d.put("D13", 0.4)
    d.put("A54:A55", ["Q1. Difference between ovens", "Q2. SD of oven 1"])
    d.put("B54", "=ROUND(D52-B52,2)")
    d.put("B55", "=SQRT(C52)")
    d.results = d.keys("B52:G52")
    return d


@layout(
    one="the objective's sum misses the last four bottles",
    filled="the densities are cumulative",
)
def brewer(slip):
    """Bottle fills from a two-head filler. Solver has minimised the negative log-likelihood."""
    x = sample(14, 1, (22, 497, 1.6), (18, 504, 2.1))
    w, mean, sd = np.array([0.5, 0.5]), np.array([495.0, 505.0]), np.array([3.0, 3.0])
    for _ in range(500):
        r = w / sd * np.exp(-(((x[:, None] - mean) / sd) ** 2) / 2)
        r /= r.sum(axis=1, keepdims=True)
        w, mean = r.mean(axis=0), x @ r / r.sum(axis=0)
        sd = np.sqrt((r * (x[:, None] - mean) ** 2).sum(axis=0) / r.sum(axis=0))
    d = Draft(40, 2, sheet="Fills")
    d.put("A1", "Best bitter, gyle 118: 500 ml fill check")
    d.put("A3:F3", ["Bottle", "ml", "Head A", "Head B", "ln L", "Chance of A"])
    d.put("A4:A43", np.arange(1, 41))
    d.put("B4:B43", x)
    d.put("I3:J3", ["Head A", "Head B"])
    d.put("H4:H6", ["Mean fill", "SD", "Fraction"])
    d.put("I4:J5", [*mean, *sd], start=True)
    d.put("I6", w[0], start=True)
    d.put("J6", "=1-I6")
    d.put("C4:D43", f"={NORM}($B4,I$4,I$5,{'TRUE' if slip == 'filled' else 'FALSE'})")
    d.put("E4:E43", "=LN($I$6*C4+$J$6*D4)")
    d.put("F4:F43", "=$I$6*C4/EXP(E4)")
    d.put("H8", "Minimise this")
    d.put("I8", "=-SUM(E4:E39)" if slip == "one" else "=-SUM(E4:E43)")
    d.put("H9", "Data > Solver, GRG Nonlinear. Keep SD >= 0.1 and fraction 0.05 to 0.95")
    d.put("H11:I11", ["Label (ml)", 500])
    d.put("H12:H14", ["Adjust head by", "Under 485 ml", "Average of all"])
    d.put("I12:J12", "=$I$11-I4")
    d.put("I13:J13", f"={NORM}($I$11*0.97,I4,I5,TRUE)")
    d.put("I14", "=AVERAGE(B4:B43)")
    solver = {"adj": "Fills!$I$4:$J$5,Fills!$I$6", "opt": "Fills!$I$8", "typ": "2"}
    d.names = {f"solver_{name}": text for name, text in solver.items()}
    d.results = d.keys("I8")
    return d


@layout(
    one="the BIC counts the three segments as its parameters",
    filled="every pasted block still points at the starting mix",
)
def category_analyst(slip):
    """A summary row for each of eight iterations, fed by a wide Calc tab, with a BIC under it."""
    d = Draft(60, 3, sheet="Summary")
    kinds = ["Food to go", "Top-up", "Big shop"]
    d.put("A1", "Basket missions, store 214, week 32")
    d.put("Baskets!A1:B1", ["Transaction", "Spend (£)"])
    d.put("Baskets!A2:A61", 880100 + 7 * np.arange(60))
    d.put("Baskets!B2:B61", sample(15, 2, (20, 8, 2.5), (24, 26, 7), (16, 70, 17)))
    d.put("A4:A13", ["Iteration", *range(9)])
    d.put("B4:K4", [*kinds * 3, "Log-lik"])
    for cell, title in ("B3", "Mix %"), ("E3", "Avg spend"), ("H3", "Std dev"):
        d.put(cell, title)
    d.put("B5:J5", [0.3, 0.4, 0.3, 10, 30, 60, 6, 12, 20], start=True)
    x = "Baskets!$B$2:$B$61"
    d.put("Calc!A2", "Spend")
    d.put("Calc!A3:A62", "=Baskets!B2")
    for step in range(9):
        a, _, c, total, p, _, q = letters(2 + 8 * step, 7)
        old, new = 5 + step, 6 + step
        d.put(f"Calc!{a}1", f"Iteration {step}")
        d.put(f"Calc!{a}2:{q}2", [*kinds, "Total", *(f"P({kind})" for kind in kinds)])
        density = f"{NORM}($A3,Summary!E${old},Summary!H${old},0)"
        d.put(f"Calc!{a}3:{c}62", f"=Summary!B${5 if slip == 'filled' else old}*{density}")
        d.put(f"Calc!{total}3:{total}62", f"=SUM({a}3:{c}3)")
        d.put(f"Calc!{p}3:{q}62", f"={a}3/${total}3")
        d.put(f"K{old}", f"=SUMPRODUCT(LN(Calc!{total}3:{total}62))")
        if step < 8:
            r = f"Calc!{p}$3:{p}$62"
            d.put(f"B{new}:D{new}", f"=SUM({r})/COUNT({x})")
            d.put(f"E{new}:G{new}", f"=SUMPRODUCT({r},{x})/SUM({r})")
            d.put(f"H{new}:J{new}", f"=SQRT(SUMPRODUCT({r},{x},{x})/SUM({r})-E{new}^2)")
    d.put("A16:D16", ["Mission", *kinds])
    d.put("A17:A18", ["Baskets per 1,000", "Share of sales"])
    d.put("B17:D17", "=1000*B13")
    d.put("B18:D18", "=B13*E13/SUMPRODUCT($B13:$D13,$E13:$G13)")
    d.put("A20:A21", ["Baskets", "BIC"])
    d.put("B20", f"=COUNT({x})")
    d.put("B21", f"=-2*K13+{3 if slip == 'one' else 8}*LN(B20)")
    d.results = d.keys("B13:J13")
    return d


@layout(
    one="one fillet's chance in the second go reads the weight on the row below",
    filled="the grading scores use the first guesses, not the final figures",
)
def fish_grader(slip):
    """One long formula per go for the chance of large, sums beneath, and a grade per fillet."""
    d = Draft(36, 2, sheet="Workings")
    d.put("A1", "Haddock fillets, line 2, morning landing")
    d.put("A3:I3", ["Tag", "Grams", *(f"Go {i}" for i in range(1, 8))])
    d.put("A4:A39", [f"F{i:02}" for i in range(1, 37)])
    x = sample(16, 0, (21, 135, 18), (15, 205, 27))
    d.put("B4:B39", x)
    d.put("B41:I41", ["Guess", *(f"After {i}" for i in range(1, 8))])
    d.put("A42:A46", ["Part large", "Large avg", "Large SD", "Small avg", "Small SD"])
    d.put("B42:B46", [0.5, 250, 30, 140, 30], start=True)
    large, small = "B$42*NORMDIST($B4,B$43,B$44,FALSE)", "(1-B$42)*NORMDIST($B4,B$45,B$46,FALSE)"
    d.put("C4:I39", f"={large}/({large}+{small})")
    if slip == "one":
        row = 4 + int(np.argmax(abs(np.diff(x))))
        (key,) = d.keys(f"D{row}")
        d.cells[key] = d.cells[key].replace(f"$B{row}", f"$B{row + 1}")
    grams = "$B4:$B39"
    d.put("C42:I42", "=SUM(C4:C39)/36")
    d.put("C43:I43", f"=SUMPRODUCT({grams},C4:C39)/SUM(C4:C39)")
    d.put("C44:I44", f"=(SUMPRODUCT(({grams}-C43)^2,C4:C39)/SUM(C4:C39))^0.5")
    d.put("C45:I45", f"=SUMPRODUCT({grams},1-C4:C39)/(36-SUM(C4:C39))")
    d.put("C46:I46", f"=(SUMPRODUCT(({grams}-C45)^2,1-C4:C39)/(36-SUM(C4:C39)))^0.5")
    at = "Workings!$B" if slip == "filled" else "Workings!$I"
    d.put("Grades!A1:G1", ["Tag", "Grams", "Small", "Large", "Grade", "How sure", "Look again"])
    d.put("Grades!A2:B37", "=Workings!A4")
    d.put("Grades!C2:C37", f"=(1-{at}$42)*NORMDIST(B2,{at}$45,{at}$46,FALSE)")
    d.put("Grades!D2:D37", f"={at}$42*NORMDIST(B2,{at}$43,{at}$44,FALSE)")
    d.put("Grades!E2:E37", '=IF(D2>C2,"Large","Small")')
    d.put("Grades!F2:F37", "=MAX(C2:D2)/SUM(C2:D2)")
    d.put("Grades!G2:G37", '=IF(F2<0.8,"check","")')
    d.put("Grades!I1:K1", ["Box", "Fillets", "kg"])
    d.put("Grades!I2:I3", ["Small", "Large"])
    d.put("Grades!J2:J3", "=COUNTIF(E:E,I2)")
    d.put("Grades!K2:K3", "=SUMIF(E:E,I2,B:B)/1000")
    d.results = d.keys("Workings!I42:I46")
    return d


@layout(
    one="a new jar's count is put through LN, though the fit is in LOG10",
    filled="the means are averaged over the jars, not divided by the summed memberships",
)
def honey_tester(slip):
    """Log10 pollen counts, with array formulas for each step's memberships, and three new jars."""
    d = Draft(30, 2, sheet="Pollen")
    d.put("A1", "Pollen grains per 10 g: filtered or unfiltered honey")
    d.put("A9:C9", ["Jar", "Grains", "log10"])
    d.put("A10:A39", [f"H-{i}" for i in range(101, 131)])
    d.put("B10:B39", (10 ** sample(17, 4, (10, 3.5, 0.35), (20, 4.7, 0.3))).round(-1))
    d.put("C10:C39", "=LOG10(B10)")
    d.put("D4:D7", ["weight", "mean (log)", "sd (log)", "geometric mean"])
    d.put("E4:F4", [0.5, 0.5], start=True)
    d.put("E5", "=QUARTILE(C10:C39,1)", start=True)
    d.put("F5", "=QUARTILE(C10:C39,3)", start=True)
    d.put("E6:F6", "=STDEV($C10:$C39)/2", start=True)
    x = "$C$10:$C$39"
    for step in range(9):
        a, b, _, u, v = letters(4 + 3 * step, 5)
        d.put(f"{a}2", f"Step {step}")
        d.put(f"{a}3:{b}3", ["Filtered", "Unfiltered"])
        d.put(f"{a}7:{b}7", f"=10^{a}5")
        if step == 8:
            break
        joint = f"{a}4:{b}4*{NORM}({x},{a}5:{b}5,{a}6:{b}6,FALSE)"
        d.put(f"{a}9:{b}9", ["member F", "member U"])
        d.put(f"{a}10:{b}39", f"{{={joint}/MMULT({joint},{{1;1}})}}")
        r = f"{a}10:{a}39"
        d.put(f"{u}4:{v}4", f"=AVERAGE({r})")
        for mean, sd, of in (f"{u}5", f"{u}6", r), (f"{v}5", f"{v}6", f"{b}10:{b}39"):
            average = f"AVERAGE({of}*{x})" if slip == "filled" else f"SUM({of}*{x})/SUM({of})"
            d.put(mean, f"{{={average}}}")
            d.put(sd, f"{{=SQRT(SUM({of}*({x}-{mean})^2)/SUM({of}))}}")
    d.put("New jars!A1:F1", ["Jar", "Grains", "log10", "Filtered", "Unfiltered", "P(filtered)"])
    d.put("New jars!A2:B4", ["H-131", 2400, "H-132", 13500, "H-133", 61000])
    d.put("New jars!C2:C4", "=LOG10(B2)")
    d.put("New jars!D2:E4", f"=Pollen!{a}$4*{NORM}($C2,Pollen!{a}$5,Pollen!{a}$6,FALSE)")
    d.put("New jars!F2:F4", "=D2/(D2+E2)")
    if slip == "one":
        d.put("New jars!C3", "=LN(B3)")
    d.results = d.keys(f"{a}4:{b}6")
    return d


@layout(
    one="one row's mean for the fortified group divides by the row above's group size",
    filled="the spreads are taken about the previous row's means",
)
def nutritionist(slip):
    """Twenty iterations, a row each, with the memberships inside SUMPRODUCT."""
    d = Draft(50, 2, sheet="EM")
    d.put("Diaries!A1:B1", ["Participant", "Folate (µg/day)"])
    d.put("Diaries!A2:A51", np.arange(1001, 1051))
    d.put("Diaries!B2:B51", sample(18, 0, (32, 220, 45), (18, 400, 75)))
    d.put("A1", "Folate intake: ordinary diet (1) and fortified foods (2)")
    heads = ["Iteration", "n1", "n2", "p1", "p2", "mean 1", "mean 2", "SD 1", "SD 2"]
    d.put("A3:K3", [*heads, "LL", "Gain"])
    d.put("A4", 0)
    d.put("A5:A24", "=A4+1")
    d.put("D4:I4", [0.5, 0.5, 180, 450, 80, 80], start=True)
    x = "Diaries!$B$2:$B$51"
    first, second = f"D4*{NORM}({x},F4,H4,FALSE)", f"E4*{NORM}({x},G4,I4,FALSE)"
    for part, (size, mean, sd) in (first, "BFH"), (second, "CGI"):
        r = f"{part}/({first}+{second})"
        about = f"{mean}{4 if slip == 'filled' else 5}"
        d.put(f"{size}5:{size}24", f"=SUMPRODUCT({r})")
        d.put(f"{mean}5:{mean}24", f"=SUMPRODUCT({x}*{r})/{size}5")
        d.put(f"{sd}5:{sd}24", f"=SQRT(SUMPRODUCT(({x}-{about})^2*{r})/{size}5)")
    d.put("D5:E24", "=B5/($B5+$C5)")
    d.put("J4:J24", f"=SUMPRODUCT(LN({first}+{second}))")
    d.put("K5:K24", "=J5-J4")
    if slip == "one":
        (key,) = d.keys("G19")
        d.cells[key] = d.cells[key].replace("/C19", "/C18")
    d.put("A26:A29", ["Settled?", "Reference intake", "Share below it", "AIC"])
    d.put("B26", '=IF(ABS(K24)<0.001,"yes","add rows")')
    d.put("B27", 200)
    d.put("B28", f"=D24*{NORM}(B27,F24,H24,TRUE)+E24*{NORM}(B27,G24,I24,TRUE)")
    d.put("B29", "=2*5-2*J24")
    d.results = d.keys("D24:I24")
    return d


@layout(
    one="one round's slow mean is weighted by the previous round's column",
    filled="both likelihoods are weighted by the standard share",
)
def improvement_lead(slip):
    """Changeovers in a table that gains three columns a round, and a name for every parameter."""
    d = Draft(32, 2, sheet="Model")
    d.put("A1", "Line 4 changeovers: standard work against the slow route")
    d.put("Log!A1", "Changeover log, last eight weeks")
    d.put("Log!A4:A35", [f"CO-{i:03}" for i in range(1, 33)])
    d.put("Log!B4:B35", ["Days", "Nights"] * 16)
    d.put("Log!C4:C35", sample(19, 1, (21, 24, 3.5), (11, 39, 6)))
    kinds = ["Std_Share", "Std_Mean", "Std_SD", "Slow_Share", "Slow_Mean", "Slow_SD"]
    d.put("A4:A9", [kind.replace("_", " ") for kind in kinds])
    d.put("B3:F3", ["Baseline", *(f"Round {i}" for i in range(1, 5))])
    d.put("B4:B9", [0.6, 20, 5, 0.4, 45, 8], start=True)
    for step, column in enumerate("BCDEF"):
        for row, kind in enumerate(kinds, 4):
            d.names[f"{kind}_{step}"] = f"Model!${column}${row}"
    d.put("A11:A12", ["Changeovers", "Line cost per minute"])
    d.put("B11", "=ROWS(tblCO[Minutes])")
    d.put("B12", 14.5)
    d.names |= {"Sample_Size": "Model!$B$11", "Line_Cost": "Model!$B$12"}
    columns, x = ["Ref", "Shift", "Minutes"], "tblCO[Minutes]"
    for step, column in enumerate("CDEF", 1):
        a, b, p = letters(len(columns), 3)
        columns += [f"LikStd{step}", f"LikSlow{step}", f"PSlow{step}"]
        for at, kind in (a, "Std"), (b, "Slow"):
            share = f"{'Std' if slip == 'filled' else kind}_Share_{step - 1}"
            curve = f"tblCO[[#This Row],[Minutes]],{kind}_Mean_{step - 1},{kind}_SD_{step - 1}"
            d.put(f"Log!{at}4:{at}35", f"={share}*{NORM}({curve},FALSE)")
        std, slow = (f"tblCO[[#This Row],[{name}]]" for name in columns[-3:-1])
        d.put(f"Log!{p}4:{p}35", f"={slow}/({std}+{slow})")
        r = f"tblCO[PSlow{step}]"
        d.put(f"{column}4", f"=1-Slow_Share_{step}")
        d.put(f"{column}7", f"=SUM({r})/Sample_Size")
        for row, kind, of in (5, "Std", f"1-{r}"), (8, "Slow", r):
            size = f"({kind}_Share_{step}*Sample_Size)"
            d.put(f"{column}{row}", f"=SUMPRODUCT({of},{x})/{size}")
            squares = f"SUMPRODUCT({of},({x}-{kind}_Mean_{step})^2)"
            d.put(f"{column}{row + 1}", f"=SQRT({squares}/{size})")
    if slip == "one":
        d.put("E8", f"=SUMPRODUCT(tblCO[PSlow2],{x})/(Slow_Share_3*Sample_Size)")
    d.put("Log!A3:O3", columns)
    d.tables["Log"] = [SheetTable("tblCO", Area.parse("A4:O35"), tuple(columns))]
    d.put("A14:A16", ["Minutes lost", "Opportunity (£)", "Slow share on nights"])
    d.put("B14", "=Sample_Size*Slow_Share_4*(Slow_Mean_4-Std_Mean_4)")
    d.put("B15", "=B14*Line_Cost")
    d.put("B16", '=AVERAGEIF(tblCO[Shift],"Nights",tblCO[PSlow4])')
    d.results = d.keys("F4:F9")
    return d
