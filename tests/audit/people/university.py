"""Students, teachers and research staff from ten departments of a university."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as column

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable

NORM = "_xlfn.NORM.DIST"


def sample(seed, digits, *groups):
    """Rounded and shuffled draws from groups of (count, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, count) for count, mean, sd in groups])
    return rng.permutation(values).round(digits)


def type_in(d, corner, *rows, start=False):
    """Enter rows of labels, numbers and formulas from a top left cell. None skips a cell."""
    sheet, top, left = d.keys(corner)[0]
    for r, row in enumerate(rows, top + 1):
        for c, content in enumerate(row, left):
            if content is not None:
                d.put(f"{sheet}!{column(c)}{r}", content, start=start)


@layout(
    one="in one round the males' SD is taken around the females' mean",
    filled="every bird's sex is read from the starting round's probabilities",
)
def zoology_masters_student(slip):
    """Wing lengths of unsexed birds. Eight rounds side by side, each with its estimates beneath."""
    d = Draft(44, 2, sheet="Wings")
    d.put("A1", "Reed bunting wing chord, autumn ringing: sexing by EM")
    type_in(d, "A8", ["Ring", "Wing (mm)"])
    d.put("A9:A52", [f"AX{4100 + 3 * i}" for i in range(44)])
    d.put("B9:B52", sample(11, 1, (24, 74.5, 1.9), (20, 80.5, 2.1)))
    type_in(d, "A54", ["n", "=COUNT(B9:B52)"], ["Overall SD", "=_xlfn.STDEV.S(B9:B52)"])
    wing = "$B$9:$B$52"
    for i in range(9):
        a, b, f, m = (column(3 + 5 * i + j) for j in range(4))
        head = [f"Round {i + 1}" if i < 8 else "Final", "Female", "Male"]
        type_in(d, f"{a}3", head, ["Mean"], ["SD"], ["Proportion"])
        if i:
            d.put(f"{b}4:{f}6", f"={column(5 * i)}55")
        else:
            type_in(d, "E4", [72, 79], ["=$B$55", "=$B$55"], [0.5, 0.5], start=True)
        type_in(d, f"{a}8", ["Lik F", "Lik M", "P(female)", "P(male)"])
        d.put(f"{a}9:{b}52", f"={b}$6*{NORM}($B9,{b}$4,{b}$5,FALSE)")
        d.put(f"{f}9:{f}52", f"={a}9/({a}9+{b}9)")
        d.put(f"{m}9:{m}52", f"=1-{f}9")
        if i == 8:
            break
        d.put(f"{b}54:{b}57", ["Birds", "New mean", "New SD", "New proportion"])
        d.put(f"{f}54:{m}54", f"=SUM({f}9:{f}52)")
        d.put(f"{f}55:{m}55", f"=SUMPRODUCT({f}9:{f}52,{wing})/{f}54")
        d.put(f"{f}56:{m}56", f"=SQRT(SUMPRODUCT({f}9:{f}52,({wing}-{f}55)^2)/{f}54)")
        d.put(f"{f}57:{m}57", f"={f}54/$B$54")
        if slip == "one" and i == 5:
            d.put(f"{m}56", f"=SQRT(SUMPRODUCT({m}9:{m}52,({wing}-{f}55)^2)/{m}54)")
    p = "F9" if slip == "filled" else "AT9"
    d.put("AV8", "Sex")
    d.put("AV9:AV52", f'=IF({p}>0.8,"F",IF({p}<0.2,"M","U"))')
    d.put("AU54:AU56", ["F", "M", "U"])
    d.put("AV54:AV56", "=COUNTIF($AV$9:$AV$52,AU54)")
    type_in(d, "AU57", ["Dimorphism (%)", "=100*(AT4-AS4)/AS4"])
    d.results = d.keys("AS4:AT6")
    return d


@layout(
    one="one calm density of the second iteration still reads the question's volatility",
    filled="the squared deviations are taken from the old means",
)
def finance_lecturer(slip):
    """A model answer: two iterations on twelve returns, one under the other, with marks."""
    d = Draft(12, 2, sheet="Solution")
    returns = [1.2, 0.8, -4.9, 1.9, 0.3, -7.4, 2.4, 1.1, -0.6, 3.8, -2.7, 1.5]
    d.put("Question!A1", "Financial Econometrics, Question 3: a two-regime model of returns")
    d.put("Question!A3:M3", ["Month", *range(1, 13)])
    d.put("Question!A4:M4", ["Return", *(round(r / 100, 3) for r in returns)])
    type_in(d, "Question!A6", ["Regime", "Probability", "Mean", "Volatility"], ["Calm"], ["Crisis"])
    type_in(d, "Question!B7", [0.7, 0.01, 0.015], ["=1-B7", -0.03, 0.04], start=True)
    d.put("A1", "Question 3: model answer (not for circulation)")
    head = ["t", "r", "f(r|calm)", "f(r|crisis)", "f(r)", "P(calm|r)", "P(crisis|r)"]
    head += ["P(calm) x r", "P(crisis) x r", "P(calm) x dev^2", "P(crisis) x dev^2", "ln f(r)"]
    old = [[f"Question!${c}${r}" for c in "BCD"] for r in (7, 8)]
    for i, top in enumerate((3, 24)):
        a, z, s = top + 2, top + 13, top + 14
        type_in(d, f"A{top}", [f"({'ab'[i]}) Iteration {i + 1} [8 marks]"], head)
        d.put(f"A{a}:A{z}", list(range(1, 13)))
        d.put(f"B{a}:B{z}", "=B5" if i else "=INDEX(Question!$B$4:$M$4,A5)")
        d.put(f"E{a}:E{z}", f"={old[0][0]}*C{a}+{old[1][0]}*D{a}")
        d.put(f"H{a}:I{z}", f"=F{a}*$B{a}")
        d.put(f"L{a}:L{z}", f"=LN(E{a})")
        d.put(f"A{s}", "Total")
        d.put(f"F{s}:L{s}", f"=SUM(F{a}:F{z})")
        type_in(d, f"A{s + 2}", ["Updated", "Probability", "Mean", "Volatility", "Variance"])
        for j, (f, p, first, second) in enumerate(("CFHJ", "DGIK")):
            (weight, mean, sd), r = old[j], s + 3 + j
            d.put(f"{f}{a}:{f}{z}", f"=NORMDIST(B{a},{mean},{sd},0)")
            d.put(f"{p}{a}:{p}{z}", f"={weight}*{f}{a}/E{a}")
            centre = mean if slip == "filled" else f"$C${r}"
            d.put(f"{second}{a}:{second}{z}", f"={p}{a}*(B{a}-{centre})^2")
            new = [f"={p}{s}/12", f"={first}{s}/{p}{s}", f"=SQRT(E{r})", f"={second}{s}/{p}{s}"]
            type_in(d, f"A{r}", [("Calm", "Crisis")[j], *new])
            old[j] = [f"${c}${r}" for c in "BCD"]
    if slip == "one":
        d.put("C26", "=NORMDIST(B26,$C$20,Question!$D$7,0)")
    type_in(
        d,
        "A45",
        ["(c) Interpretation [4 marks]"],
        ["Expected monthly return", "=SUMPRODUCT(B41:B42,C41:C42)"],
        ["Annualised crisis volatility", "=D42*SQRT(12)"],
        ["Loss threshold", -0.05],
        ["P(r < threshold)", "=B41*NORMDIST(B48,C41,D41,1)+B42*NORMDIST(B48,C42,D42,1)"],
        ["Accept answers to two significant figures."],
    )
    d.results = d.keys("B41:D42")
    return d


@layout(
    one="one variance is divided by the number of specimens, not by the class's share of them",
    filled="the density's constant has the variance outside the square root",
)
def italian_engineering_student(slip):
    """Concrete strengths. A copied sheet for each iteration, with the density written out."""
    d = Draft(30, 2, sheet="Dati")
    d.put("A1", "Esercitazione 4: resistenza a compressione di due getti di calcestruzzo")
    type_in(d, "A3", ["Provino", "Rc [MPa]", None, "Valori iniziali", "Getto A", "Getto B"])
    d.put("A4:A33", list(range(1, 31)))
    d.put("B4:B33", sample(12, 1, (17, 29, 2.4), (13, 37, 2.8)))
    labels = ["Peso", "Media", "Varianza"]
    d.put("D4:D6", labels)
    guesses = [0.5, 0.5, "=MIN(B4:B33)", "=MAX(B4:B33)", "=VARP(B4:B33)", "=VARP(B4:B33)"]
    d.put("E4:F6", guesses, start=True)
    type_in(d, "D8", ["Numero provini", "=COUNT(B4:B33)"])
    d.names["N_provini"] = "Dati!$E$8"
    previous = "Dati!E4"
    for i in range(1, 7):
        s = f"Iter {i}!"
        d.put(s + "A1", f"Iterazione {i}")
        type_in(d, s + "A2", ["Passo E", "Getto A", "Getto B"])
        type_in(d, s + "H2", ["Passo M", "Getto A", "Getto B"])
        d.put(s + "A3:A5", labels)
        d.put(s + "B3:C5", "=" + previous)
        d.put(s + "A8:F8", ["Rc", "Densità A", "Densità B", "Totale", "Resp. A", "Resp. B"])
        d.put(s + "A9:A38", "=Dati!B4")
        scale = "(SQRT(2*PI())*B$5)" if slip == "filled" else "SQRT(2*PI()*B$5)"
        d.put(s + "B9:C38", f"=1/{scale}*EXP(-(($A9-B$4)^2)/(2*B$5))")
        d.put(s + "D9:D38", "=$B$3*B9+$C$3*C9")
        d.put(s + "E9:F38", "=B$3*B9/$D9")
        d.put(s + "A39", "Somma")
        d.put(s + "E39:F39", "=SUM(E9:E38)")
        d.put(s + "H3:H6", [*labels, "Scarto tipo"])
        d.put(s + "I3:J3", "=E39/N_provini")
        d.put(s + "I4:J4", "=SUMPRODUCT(E9:E38,$A9:$A38)/E39")
        d.put(s + "I5:J5", "=SUMPRODUCT(E9:E38,POWER($A9:$A38-I4,2))/E39")
        d.put(s + "I6:J6", "=SQRT(I5)")
        check = '=IF(MAX(ABS(I4-B4),ABS(J4-C4))<0.05,"sì","no")'
        type_in(d, s + "H8", ["Convergenza?", check])
        previous = f"'Iter {i}'!I3"
    if slip == "one":
        d.put("Iter 4!J5", "=SUMPRODUCT(F9:F38,POWER($A9:$A38-J4,2))/N_provini")
    type_in(d, "Risultati!A1", ["Stima finale", "Getto A", "Getto B"])
    d.put("Risultati!A2:A6", [*labels, "Scarto tipo", "Rck (frattile 5%)"])
    d.put("Risultati!B2:C5", "=" + previous)
    d.put("Risultati!B6:C6", "=B3-1.645*B5")
    d.results = d.keys("Risultati!B2:C4")
    return d


@layout(
    one="one iteration's fast weight is divided by the last trial number, not the trials kept",
    filled="the log-likelihood trace uses LOG, which is base 10",
)
def neuroscience_doctoral_student(slip):
    """Log reaction times. A row of parameters for each iteration, and its columns on a sheet."""
    d = Draft(60, 2, sheet="params")
    times = np.exp(sample(13, 4, (18, 5.25, 0.16), (42, 5.95, 0.22))).round()
    type_in(d, "trials!A1", ["trial", "rt_ms", "log_rt"])
    d.put("trials!A2:A61", [t for t in range(1, 65) if t not in (7, 22, 23, 51)])
    d.put("trials!B2:B61", times)
    d.put("trials!C2:C61", "=LN(B2)")
    d.names["log_rt"] = "trials!$C$2:$C$61"
    d.put("A1", "sub-07, saccade latencies: express vs regular (blinks removed)")
    head = ["iter", "w_fast", "mu_fast", "sd_fast", "w_slow", "mu_slow", "sd_slow", "LL", "dLL"]
    type_in(d, "A3", head)
    d.put("A4:A19", list(range(16)))
    spread = "=_xlfn.STDEV.P(log_rt)"
    type_in(d, "B4", [0.5, "=LN(200)", spread, "=1-B4", "=LN(400)", spread], start=True)
    d.put("estep!A2", "log_rt")
    d.put("estep!A3:A62", "=trials!C2")
    log = "LOG" if slip == "filled" else "LN"
    for i in range(16):
        fast, slow, gamma = (column(1 + 3 * i + j) for j in range(3))
        r = 4 + i
        type_in(d, f"estep!{fast}1", [f"iter {i}"], ["p_fast", "p_slow", "gamma"])
        for c, (w, m, s) in ((fast, "BCD"), (slow, "EFG")):
            density = f"{NORM}($A3,params!${m}${r},params!${s}${r},FALSE)"
            d.put(f"estep!{c}3:{c}62", f"=params!${w}${r}*{density}")
        d.put(f"estep!{gamma}3:{gamma}62", f"={fast}3/SUM({fast}3:{slow}3)")
        d.put(f"H{r}", f"=SUMPRODUCT({log}(estep!{fast}3:{fast}62+estep!{slow}3:{slow}62))")
        if i == 15:
            break
        g, r = f"estep!{gamma}3:{gamma}62", r + 1
        d.put(f"B{r}", f"=SUM({g})/trials!A61" if slip == "one" and i == 13 else f"=AVERAGE({g})")
        d.put(f"C{r}", f"=SUMPRODUCT({g},log_rt)/SUM({g})")
        d.put(f"D{r}", f"=SQRT(SUMPRODUCT({g},(log_rt-C{r})^2)/SUM({g}))")
        d.put(f"F{r}", f"=SUMPRODUCT(1-{g},log_rt)/SUMPRODUCT(1-{g})")
        d.put(f"G{r}", f"=SQRT(SUMPRODUCT(1-{g},(log_rt-F{r})^2)/SUMPRODUCT(1-{g}))")
    d.put("E5:E19", "=1-B5")
    d.put("I5:I19", "=H5-H4")
    type_in(
        d,
        "K3",
        ["median express (ms)", "=EXP(C19)"],
        ["median regular (ms)", "=EXP(F19)"],
        ["% express", "=100*B19"],
        ["final LL", "=H19"],
        ["converged", "=ABS(I19)<0.001"],
    )
    d.results = d.keys("B19:G19")
    return d


@layout(
    one="one pass's total of storage jars leaves out the widest rims",
    filled="the standard deviations use each diameter's share without its sherd count",
)
def archaeology_student(slip):
    """Sherds tallied by whole centimetre from a rim chart. Three groups, five passes downwards."""
    rims = sample(14, 0, (24, 12, 1.6), (33, 19, 2.2), (19, 28, 2.8))
    sizes, counts = np.unique(rims, return_counts=True)
    d, rows = Draft(76, 3, sheet="Groups"), len(sizes)
    kinds = ["Cups", "Cooking pots", "Storage jars"]
    type_in(d, "Tally!A1", ["Trench 2 coarse ware rims"], [], ["Diameter (cm)", "Sherds"])
    d.put(f"Tally!A4:A{3 + rows}", sizes)
    d.put(f"Tally!B4:B{3 + rows}", counts)
    type_in(d, "Tally!D3", ["All sherds", f"=SUM(B4:B{3 + rows})"])
    type_in(d, "H1", ["By eye from the histogram", *kinds], ["Mean"], ["St dev"], ["Share"])
    d.put("I2:K4", [11, 20, 30, 3, 3, 3, "=1/3", "=1/3", "=1/3"], start=True)
    head = ["Diameter", "Sherds", *(f"Curve: {kind}" for kind in kinds)]
    head += [f"{what}: {kind}" for what in ("Prob", "Sherds") for kind in kinds]
    p = 2
    for i in range(5):
        a = p + 6
        z, s = a + rows - 1, a + rows
        type_in(d, f"A{a - 2}", [f"PASS {i + 1}"], head)
        d.put(f"A{a}:B{z}", "=Tally!A4")
        d.put(f"C{a}:E{z}", f"={NORM}($A{a},I${p},I${p + 1},FALSE)*I${p + 2}")
        d.put(f"F{a}:H{z}", f"=C{a}/SUM($C{a}:$E{a})")
        d.put(f"I{a}:K{z}", f"=F{a}*$B{a}")
        d.put(f"H{s}:H{s + 3}", ["Total", "Mean", "St dev", "Share"])
        d.put(f"I{s}:K{s}", f"=SUM(I{a}:I{z})")
        x, w = f"$A{a}:$A{z}", f"F{a}:F{z}" if slip == "filled" else f"I{a}:I{z}"
        d.put(f"I{s + 1}:K{s + 1}", f"=SUMPRODUCT({x},I{a}:I{z})/I{s}")
        d.put(f"I{s + 2}:K{s + 2}", f"=(SUMPRODUCT(({x}-I{s + 1})^2,{w})/I{s})^0.5")
        d.put(f"I{s + 3}:K{s + 3}", f"=I{s}/Tally!$E$3")
        if slip == "one" and i == 3:
            d.put(f"K{s}", f"=SUM(K{a}:K{z - 1})")
        p = s + 1
    type_in(d, "Table 5!A1", ["Table 5. Vessel size classes"], ["Class", "Mean (cm)", "SD", "%"])
    for r, (kind, c) in enumerate(zip(kinds, "IJK", strict=True), 3):
        shown = [f"{c}{p}", f"{c}{p + 1}", f"{c}{p + 2}*100"]
        type_in(d, f"Table 5!A{r}", [kind, *(f"=ROUND(Groups!{cell},1)" for cell in shown)])
    d.results = d.keys(f"I{p}:K{p + 2}")
    return d


@layout(
    one="one unknown is scored with the other batch's standard deviation",
    filled="the densities are cumulative",
)
def chemistry_demonstrator(slip):
    """Class titres in a table, six cycles across a sheet, and named results to score unknowns."""
    d = Draft(36, 2, sheet="Fit")
    d.put("Class data!A1", "Practical 6: titres for vinegar batches A and B (labels lost)")
    columns = ("Bench", "Initial", "Final", "Titre")
    d.put("Class data!A3:D3", list(columns))
    d.tables["Class data"] = [SheetTable("Titres", Area.parse("A4:D39"), columns)]
    initial = np.random.default_rng(15).integers(0, 30, 36) / 20
    titres = sample(15, 2, (21, 20.9, 0.35), (15, 22.1, 0.5))
    d.put("Class data!A4:A39", list(range(1, 37)))
    d.put("Class data!B4:B39", initial)
    d.put("Class data!C4:C39", (initial + titres).round(2))
    d.put("Class data!D4:D39", "=Titres[[#This Row],[Final]]-Titres[[#This Row],[Initial]]")
    d.put("A3:A5", ["mean / mL", "s / mL", "fraction"])
    d.put("A7", "Titre / mL")
    d.put("A8:A43", "='Class data'!D4")
    type_in(d, "B1", ["Estimate"], ["A", "B"])
    quartiles = [f"=QUARTILE(Titres[Titre],{q})" for q in (1, 3)]
    d.put("B3:C5", [*quartiles, 0.5, 0.5, 0.5, 0.5], start=True)
    flag = "TRUE" if slip == "filled" else "FALSE"
    for i in range(6):
        *before, a, b = (column(1 + 2 * i + j) for j in range(4))
        type_in(d, f"{a}1", [f"Cycle {i + 1}"], ["A", "B"])
        type_in(d, f"{a}7", ["P(A)", "P(B)"])
        terms = [f"{c}$5*{NORM}($A8,{c}$3,{c}$4,{flag})" for c in before]
        for c, term in zip((a, b), terms, strict=True):
            d.put(f"{c}8:{c}43", f"={term}/({'+'.join(terms)})")
        p = f"{a}8:{a}43"
        d.put(f"{a}3:{b}3", f"=SUMPRODUCT({p},$A8:$A43)/SUM({p})")
        d.put(f"{a}4:{b}4", f"=SQRT(SUMPRODUCT({p},$A8:$A43,$A8:$A43)/SUM({p})-{a}3^2)")
        d.put(f"{a}5:{b}5", f"=SUM({p})/ROWS(Titres[Titre])")
    for batch, c in ("AN", "BO"):
        for r, name in enumerate(("mean", "sd", "frac"), 3):
            d.names[f"{name}_{batch}"] = f"Fit!${c}${r}"
    head = ["Unknown", "Titre / mL", "Score A", "Score B", "P(A)", "Batch", "Answered", "Mark"]
    type_in(d, "Unknowns!A1", ["Marking sheet"], [], head)
    d.put("Unknowns!A4:A11", [f"U{i}" for i in range(1, 9)])
    d.put("Unknowns!B4:B11", [20.65, 22.4, 21.35, 21.6, 20.95, 22.85, 21.8, 21.15])
    for batch, c in ("AC", "BD"):
        d.put(f"Unknowns!{c}4:{c}11", f"=frac_{batch}*{NORM}(B4,mean_{batch},sd_{batch},FALSE)")
    if slip == "one":
        d.put("Unknowns!D6", f"=frac_B*{NORM}(B6,mean_B,sd_A,FALSE)")
    d.put("Unknowns!E4:E11", "=C4/(C4+D4)")
    d.put("Unknowns!F4:F11", '=IF(E4>=0.5,"A","B")')
    d.put("Unknowns!G4:G11", list("ABBAABBA"))
    d.put("Unknowns!H4:H11", "=IF(F4=G4,2,0)")
    d.results = d.keys("N3:O5")
    return d


@layout(
    one="one mean has a rounded number typed over its formula",
    filled="the variances divide by the effective count less one",
)
def statistics_tutor(slip):
    """Ten points across the top. Each row is a whole iteration, filled down twenty times."""
    d = Draft(10, 2)
    d.put("A1", "Tutorial 9: EM for two normals. Change the yellow cells and watch row 26.")
    type_in(d, "I3", ["x", 1.1, 1.9, 2.4, 2.8, 3.6, 4.7, 5.9, 6.4, 7.3, 8.6])
    head = ["t", "π", "μ1", "μ2", "var1", "var2", "n1", "n2", "ℓ(θ)"]
    type_in(d, "A5", [*head, *(f"γ{i}" for i in range(1, 11))])
    d.put("J4", "E-step: probability that each point is from component 1")
    d.put("A6", 0)
    d.put("A7:A26", "=A6+1")
    d.put("B6:F6", [0.5, 3, 5, 4, 4], start=True)
    first, second = f"$B6*{NORM}(@,$C6,SQRT($E6),0)", f"(1-$B6)*{NORM}(@,$D6,SQRT($F6),0)"
    x = "$J$3:$S$3"
    d.put("J6:S26", f"={first}/({first}+{second})".replace("@", "J$3"))
    d.put("G6:G26", "=SUM(J6:S6)")
    d.put("H6:H26", f"=COUNT({x})-G6")
    d.put("I6:I26", f"=SUMPRODUCT(LN({first}+{second}))".replace("@", x))
    d.put("B7:B26", "=G6/(G6+H6)")
    d.put("C7:C26", f"=SUMPRODUCT(J6:S6,{x})/G6")
    d.put("D7:D26", f"=SUMPRODUCT(1-J6:S6,{x})/H6")
    n1, n2 = ("(G6-1)", "(H6-1)") if slip == "filled" else ("G6", "H6")
    d.put("E7:E26", f"=SUMPRODUCT(J6:S6*({x}-C7)^2)/{n1}")
    d.put("F7:F26", f"=SUMPRODUCT((1-J6:S6)*({x}-D7)^2)/{n2}")
    if slip == "one":
        d.put("D22", 6.5)
    d.put("I28", "Component")
    d.put("J28:S28", "=IF(J26>0.5,1,2)")
    type_in(d, "A28", ["Never decreases?", None, "=SUMPRODUCT(--(I7:I26<I6:I25))=0"])
    d.results = d.keys("B26:F26")
    return d


@layout(
    one="one round's second prior divides the previous round's total",
    filled="the second posterior has the first cluster's prior on top",
)
def geography_student(slip):
    """Pebble sizes, with a video's names (a and b) and a column for every piece of the sums."""
    d = Draft(20, 2)
    d.put("A1", "Beach fieldwork - pebble long axis (mm) - storm ridge or foreshore?")
    d.put("A2", "method from the EM algorithm video, part 2 (starts 4:10)")
    pebbles = sample(17, 0, (12, 34, 7), (8, 63, 10))
    head = ["x", "P(x|a)", "P(x|b)", "a", "b", "a*x", "b*x", "(x-mu a)^2", "(x-mu b)^2"]
    head += ["times a", "times b"]
    labels = ["mu a", "sigma a", "P(a)", "mu b", "sigma b", "P(b)"]
    d.put("M4", "GUESSES")
    d.put("M5:M10", labels)
    d.put("N5:N10", [30, 10, 0.5, 55, 10, 0.5], start=True)
    p = 5
    for i in range(4):
        a = 5 + 25 * i
        z, s, q = a + 19, a + 20, a + 14
        type_in(d, f"A{a - 2}", [f"Round {i + 1}"], head)
        d.put(f"A{a}:A{z}", pebbles)
        d.put(f"B{a}:B{z}", f"={NORM}(A{a},$N${p},$N${p + 1},FALSE)")
        d.put(f"C{a}:C{z}", f"={NORM}(A{a},$N${p + 3},$N${p + 4},FALSE)")
        one, other = f"B{a}*$N${p + 2}", f"C{a}*$N${p + 5}"
        d.put(f"D{a}:D{z}", f"=({one})/({one}+{other})")
        top = f"C{a}*$N${p + 2}" if slip == "filled" else other
        d.put(f"E{a}:E{z}", f"=({top})/({one}+{other})")
        d.put(f"M{q - 1}", "NEW")
        d.put(f"M{q}:M{q + 5}", labels)
        for r, (g, gx, square, both) in ((q, "DFHJ"), (q + 3, "EGIK")):
            d.put(f"{gx}{a}:{gx}{z}", f"={g}{a}*A{a}")
            d.put(f"{square}{a}:{square}{z}", f"=(A{a}-$N${r})^2")
            d.put(f"{both}{a}:{both}{z}", f"={square}{a}*{g}{a}")
            new = [f"={gx}{s}/{g}{s}", f"=SQRT({both}{s}/{g}{s})", f"={g}{s}/20"]
            d.put(f"N{r}:N{r + 2}", new)
        d.put(f"A{s}", "total")
        d.put(f"D{s}:K{s}", f"=SUM(D{a}:D{z})")
        p = q
    if slip == "one":
        d.put("N74", "=E50/20")
    type_in(
        d,
        "P4",
        ["ANSWER"],
        ["foreshore (mm)", "=ROUND(N94,1)"],
        ["storm ridge (mm)", "=ROUND(N97,1)"],
        ["ridge pebbles", '=COUNTIF(E80:E99,">0.5")'],
        ["normal average", "=AVERAGE(A5:A24)"],
    )
    d.results = d.keys("N94:N99")
    return d


@layout(
    one="the two-population BIC counts six free parameters",
    filled="the red population's Gaussian is normalised with the blue one's width",
)
def astronomy_student(slip):
    """Globular cluster colours. Solver minimises -ln L, and BIC compares it with one Gaussian."""
    d = Draft(70, 2, sheet="GMM")
    colours = sample(18, 3, (42, 0.95, 0.07), (28, 1.33, 0.12))
    d.put("A1", "Is the globular cluster colour distribution bimodal?")
    head = ["ID", "g", "z", "g-z", "blue", "red", "L_i", "ln L_i", "P(red)", "ln L_i (k=1)"]
    type_in(d, "A3", head)
    magnitudes = sample(19, 3, (70, 22.1, 0.8))
    d.put("A4:A73", [f"GC-{i:03}" for i in range(1, 71)])
    d.put("B4:B73", (magnitudes + colours).round(3))
    d.put("C4:C73", magnitudes)
    d.put("D4:D73", "=B4-C4")
    d.put("L3", "Solver: min M11 by changing M4:M8 (GRG Nonlinear)")
    d.put("L4:L9", ["mu_blue", "sigma_blue", "mu_red", "sigma_red", "f_blue", "f_red"])
    d.put("M4:M8", [0.9559263, 0.0465739, 1.2449880, 0.1588943, 0.5102797], start=True)
    d.put("M9", "=1-M8")
    width = "$M$5" if slip == "filled" else "$M$7"
    d.put("E4:E73", "=$M$8/($M$5*SQRT(2*PI()))*EXP(-0.5*((D4-$M$4)/$M$5)^2)")
    d.put("F4:F73", f"=$M$9/({width}*SQRT(2*PI()))*EXP(-0.5*((D4-$M$6)/$M$7)^2)")
    d.put("G4:G73", "=E4+F4")
    d.put("H4:H73", "=LN(G4)")
    d.put("I4:I73", "=F4/G4")
    d.put("J4:J73", f"=LN({NORM}(D4,$M$14,$M$15,FALSE))")
    type_in(
        d,
        "L11",
        ["-ln L", "=-SUM(H4:H73)"],
        ["N", "=COUNT(D4:D73)"],
        [],
        ["mu (k=1)", "=AVERAGE(D4:D73)"],
        ["sigma (k=1)", "=_xlfn.STDEV.P(D4:D73)"],
        [],
        ["Model", "ln L", "BIC"],
        ["Unimodal", "=SUM(J4:J73)", "=2*LN(M12)-2*M18"],
        ["Bimodal", "=-M11", f"={6 if slip == 'one' else 5}*LN(M12)-2*M19"],
        ["Delta BIC", None, "=N18-N19"],
        ["Evidence", None, '=IF(N20>10,"very strong",IF(N20>6,"strong","weak"))'],
        ["Ashman's D", None, "=SQRT(2)*ABS(M6-M4)/SQRT(M5^2+M7^2)"],
    )
    d.results = d.keys("M11")
    return d


@layout(
    one="one step's variances are centred on the previous step's means",
    filled="the responsibilities are divided by their grand total, not by each row's",
)
def research_software_engineer(slip):
    """A port of a NumPy script: each step spills an n by k matrix and three rows of parameters."""
    d = Draft(48, 3, sheet="em")
    d.put("data!A1", "job_runtime_s")
    d.put("data!A2:A49", sample(20, 2, (18, 42, 4), (18, 58, 5), (12, 80, 7)))
    d.names["x"] = "data!$A$2:$A$49"
    d.put("A1", "Port of gmm.py: fit(x, k=3, n_iter=8), reg_covar=0")
    d.put("A3:A8", ["step", "nk", "weights", "means", "variances", "log_likelihood"])
    d.put("A10", "resp")
    d.put("B3", "init")
    d.put("B5:D5", "{=_xlfn.SEQUENCE(1,3,1/3,0)}", start=True)
    d.put("B6:D6", "{=_xlfn.PERCENTILE.INC(x,{0.2,0.5,0.8})}", start=True)
    d.put("B7:D7", "{=_xlfn.SEQUENCE(1,3,_xlfn.VAR.P(x)/3,0)}", start=True)

    def spill(c, *rows):
        return [f"_xlfn.ANCHORARRAY({c}{r})" for r in rows]

    def with_joint(c, body):
        w, mu, var = spill(c, 5, 6, 7)
        joint = f"{w}*EXP(-0.5*(x-{mu})^2/{var})/SQRT(2*PI()*{var})"
        return f"{{=_xlfn.LET(_xlpm.joint,{joint},{body})}}"

    rowsum, old = "MMULT(_xlpm.joint,_xlfn.SEQUENCE(3,1,1,0))", "B"
    for i in range(1, 9):
        c, z = column(1 + 4 * i), column(3 + 4 * i)
        nk, resp = spill(c, 4, 10)
        (mu,) = spill(old if slip == "one" and i == 6 else c, 6)
        total = "SUM(_xlpm.joint)" if slip == "filled" else rowsum
        d.put(f"{c}3", i)
        d.put(f"{c}10:{z}57", with_joint(old, f"_xlpm.joint/{total}"))
        d.put(f"{c}4:{z}4", f"{{=_xlfn.BYCOL({resp},_xlfn.LAMBDA(_xlpm.col,SUM(_xlpm.col)))}}")
        d.put(f"{c}5:{z}5", f"{{={nk}/ROWS(x)}}")
        d.put(f"{c}6:{z}6", f"{{=MMULT(TRANSPOSE(x),{resp})/{nk}}}")
        ones = "_xlfn.SEQUENCE(1,ROWS(x),1,0)"
        d.put(f"{c}7:{z}7", f"{{=MMULT({ones},{resp}*(x-{mu})^2)/{nk}}}")
        d.put(f"{c}8", with_joint(c, f"SUM(LN({rowsum}))"))
        old = c
    d.put("AL3:AL5", ["n_parameters", "aic", "weights sum to 1"])
    d.put("AM3:AM5", ["=3*3-1", "=-2*AH8+2*AM3", "=ABS(SUM(_xlfn.ANCHORARRAY(AH5))-1)<1E-12"])
    d.results = d.keys("AH5:AJ7")
    return d
