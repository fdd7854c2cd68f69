"""Mixture fits from the bench and the field station."""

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


def settled(x, means, steps=500):
    """Weights, means and standard deviations after EM from equal weights."""
    x, k = np.asarray(x)[:, None], len(means)
    w, m, s = np.full(k, 1 / k), np.array(means), np.full(k, x.std() / k)
    for _ in range(steps):
        r = w / s * np.exp(-0.5 * ((x - m) / s) ** 2)
        r /= r.sum(1, keepdims=True)
        w, m = r.mean(0), (r * x).sum(0) / r.sum(0)
        s = np.sqrt((r * (x - m) ** 2).sum(0) / r.sum(0))
    return w, m, s


@layout(
    one="the third cycle's mean of the plump seeds starts a row late",
    filled="every SD is taken about the previous cycle's mean",
)
def plant_breeder(slip):
    """Six cycles side by side, parameters above their columns, and a test of the 3:1 ratio."""
    d = Draft(48, 2, sheet="F2 seed")
    d.put("A1", "Pea F2, cross 114 x 27: single seed weights")
    d.put("A4:A6", ["Proportion", "Mean", "SD"])
    d.put("A8:B8", ["Seed", "Weight (mg)"])
    d.put("A9:A56", np.arange(1, 49))
    d.put("B9:B56", sample(1, (13, 185, 16), (35, 246, 22)).round())
    d.put("D4:E6", [0.25, 0.75, 170, 260, 25, 25], start=True)
    x = "$B$9:$B$56"
    for step in range(7):
        a, b, total, p, q = (letter(3 + 6 * step + i) for i in range(5))
        d.put(f"{a}2", f"Cycle {step}" if step else "Guess")
        d.put(f"{a}3:{b}3", ["Shrunken", "Plump"])
        if step:
            old, r = letter(6 * step - 3), "{0}9:{0}56".format(letter(6 * step))
            centre = old if slip == "filled" else a
            d.put(f"{a}4:{b}4", f"=AVERAGE({r})")
            d.put(f"{a}5:{b}5", f"=SUMPRODUCT({r},{x})/SUM({r})")
            d.put(f"{a}6:{b}6", f"=SQRT(SUMPRODUCT({r},({x}-{centre}5)^2)/SUM({r}))")
        d.put(f"{a}8:{q}8", ["f shrunken", "f plump", "Sum", "P shrunken", "P plump"])
        d.put(f"{a}9:{b}56", f"={a}$4*_xlfn.NORM.DIST($B9,{a}$5,{a}$6,FALSE)")
        d.put(f"{total}9:{total}56", f"={a}9+{b}9")
        d.put(f"{p}9:{p}56", f"={a}9/{total}9")
        d.put(f"{q}9:{q}56", f"={b}9/{total}9")
    if slip == "one":
        d.put("W5", "=SUMPRODUCT(T10:T56,$B$10:$B$56)/SUM(T9:T56)")
    d.put("AS8", "Class")
    d.put("AS9:AS56", '=IF(AQ9>AR9,"shrunken","plump")')
    d.put("AU3:AX3", ["Class", "Observed", "Expected 1:3", "(O-E)^2/E"])
    d.put("AU4:AU7", ["shrunken", "plump", "Chi-square", "P"])
    d.put("AV4:AV5", "=COUNTIF($AS$9:$AS$56,AU4)")
    d.put("AW4:AW5", ["=SUM(AV4:AV5)/4", "=SUM(AV4:AV5)*3/4"])
    d.put("AX4:AX5", "=(AV4-AW4)^2/AW4")
    d.put("AX6:AX7", ["=AX4+AX5", "=_xlfn.CHISQ.DIST.RT(AX6,1)"])
    d.results = d.keys("AN4:AO6")
    return d


@layout(
    one="the fourth pass still takes the blades' mean from the second",
    filled="the squared deviations are weighted by the whole class, not by each type's part",
)
def archaeologist(slip):
    """A tally in 5 mm classes, one copied sheet a pass, every product in a column of its own."""
    edges = np.arange(10, 80, 5)
    counts, _ = np.histogram(sample(2, (46, 27, 6), (30, 51, 9)).clip(11, 74), edges)
    d = Draft(int(counts.sum()), 2, sheet="Tally")
    d.put("A1", "Trench 4, context 412: complete removals by length")
    d.put("A3:D3", ["From (mm)", "To (mm)", "Midpoint", "Pieces"])
    d.put("A4:A16", edges[:-1])
    d.put("B4:B16", "=A4+5")
    d.put("C4:C16", "=(A4+B4)/2")
    d.put("D4:D16", counts)
    d.put("C17:D17", ["Total", "=SUM(D4:D16)"])
    heads = ["Length", "Pieces", "Bladelet curve", "Blade curve", "Bladelets", "Blades"]
    heads += ["Bladelets x length", "Blades x length", "Bladelets x dev2", "Blades x dev2"]
    for step in range(1, 6):
        d.sheet = f"Pass {step}"
        for top, title in (1, "Going in"), (23, "Coming out"):
            d.put(f"B{top}:D{top}", [title, "Bladelets", "Blades"])
            d.put(f"B{top + 1}:B{top + 3}", ["Share", "Mean", "St dev"])
        if step == 1:
            d.put("C2:D4", [0.5, 0.5, 20, 60, 10, 10], start=True)
        else:
            d.put("C2:D4", f"='Pass {step - 1}'!C24")
        d.put("A7:J7", heads)
        d.put("A8:B20", "=Tally!C4")
        d.put("C8:D20", "=C$2*NORMDIST($A8,C$3,C$4,FALSE)")
        d.put("E8:F20", "=$B8*C8/($C8+$D8)")
        d.put("G8:H20", "=E8*$A8")
        d.put("I8:J20", "=$B8*($A8-C$25)^2" if slip == "filled" else "=E8*($A8-C$25)^2")
        d.put("A21:B21", ["Total", "=SUM(B8:B20)"])
        d.put("E21:J21", "=SUM(E8:E20)")
        d.put("C24:D24", "=E21/$B$21")
        d.put("C25:D25", "=G21/E21")
        d.put("C26:D26", "=SQRT(I21/E21)")
    if slip == "one":
        d.put("Pass 4!D3", "='Pass 2'!D25")
    d.put("Tally!F3:G3", ["Fitted", "Difference"])
    curve = "'Pass 5'!${0}$24*NORMDIST(C4,'Pass 5'!${0}$25,'Pass 5'!${0}$26,FALSE)"
    d.put("Tally!F4:F16", f"=$D$17*5*({curve.format('C')}+{curve.format('D')})")
    d.put("Tally!G4:G16", "=D4-F4")
    d.results = d.keys("C24:D26")
    return d


@layout(
    one="the objective's sum misses the last five events",
    filled="the bright population's density uses the dim population's SD",
)
def cytometry_technician(slip):
    """Solver on log intensities, with named cells, a third fraction by difference and a gate."""
    d = Draft(75, 3, sheet="Fit")
    raw = (10 ** sample(3, (36, 1.9, 0.2), (15, 3, 0.22), (24, 4.1, 0.13))).round()
    d.put("Events!A1:G1", ["Event", "FITC-A", "log FITC", "Neg", "Dim", "Bright", "ln L"])
    d.put("Events!A2:A76", np.arange(1, 76))
    d.put("Events!B2:B76", raw)
    d.put("Events!C2:C76", "=LOG10(B2)")
    d.put("A1", "CD4 FITC, tube 3. Solver: maximise B9 by changing B4:B5 and C4:D6")
    d.put("A3:G3", ["Population", "Fraction", "Mean (log)", "SD (log)", "% parent", "gMFI", "CV%"])
    d.put("A4:A6", ["Negative", "Dim", "Bright"])
    w, m, s = (v.round(6) for v in settled(np.log10(raw), [2, 3, 4]))
    d.put("B4:B5", w[:2], start=True)
    d.put("B6", "=1-B4-B5")
    d.put("C4:C6", m, start=True)
    d.put("D4:D6", s, start=True)
    for row, name, c in zip((4, 5, 6), ("neg", "dim", "bright"), "DEF", strict=True):
        for part, column in ("frac", "B"), ("mean", "C"), ("sd", "D"):
            d.names[f"{part}_{name}"] = f"Fit!${column}${row}"
        sd = "sd_dim" if slip == "filled" and name == "bright" else f"sd_{name}"
        d.put(f"Events!{c}2:{c}76", f"=frac_{name}*_xlfn.NORM.DIST(C2,mean_{name},{sd},FALSE)")
    d.put("Events!G2:G76", "=LN(SUM(D2:F2))")
    d.put("E4:E6", "=100*B4")
    d.put("F4:F6", "=10^C4")
    d.put("G4:G6", "=100*SQRT(EXP((D4*LN(10))^2)-1)")
    d.put("A8:B8", ["Events", "=COUNT(Events!B2:B76)"])
    d.put("A9:B9", ["Log-likelihood", f"=SUM(Events!G2:G{71 if slip == 'one' else 76})"])
    d.put("A11:B11", ["Stain index", "=(mean_bright-mean_neg)/(2*sd_neg)"])
    d.put("A12:B12", ["Gate (99.5% of neg)", "=10^_xlfn.NORM.INV(0.995,mean_neg,sd_neg)"])
    d.put("A13:B13", ["% above gate", '=100*COUNTIF(Events!B2:B76,">"&B12)/B8'])
    d.results = d.keys("B9")
    return d


@layout(
    one="the probability for an incoming lot leaves out the proportions",
    filled="the blended group's variance is divided by the genuine group's size",
)
def food_chemist(slip):
    """One row an iteration, with the E-step inside each SUMPRODUCT, then new lots screened."""
    d = Draft(40, 2, sheet="EM")
    d.put("Results!A1", "Honey survey: delta 13C by EA-IRMS (per mil, VPDB)")
    d.put("Results!A3:B3", ["Lab no.", "d13C"])
    d.put("Results!A4:A43", [f"H-{i}" for i in range(201, 241)])
    d.put("Results!B4:B43", sample(4, (28, -25.4, 0.8), (12, -22, 1.4)).round(2))
    d.names["delta"] = "Results!$B$4:$B$43"
    d.put("A1", "Genuine (1) and syrup-blended (2)")
    d.put("A3:J3", ["Iter", "p1", "mean1", "s1", "mean2", "s2", "n1", "n2", "logL", "Change"])
    d.put("A4", 0)
    d.put("A5:A19", "=A4+1")
    d.put("B4:F4", [0.5, -26, 1, -21, 1], start=True)
    f, g = "B4*NORMDIST(delta,C4,D4,0)", "(1-B4)*NORMDIST(delta,E4,F4,0)"
    d.put("G4:G19", f"=SUMPRODUCT({f}/({f}+{g}))")
    d.put("H4:H19", "=COUNT(delta)-G4")
    d.put("I4:I19", f"=SUMPRODUCT(LN({f}+{g}))")
    d.put("J5:J19", "=I5-I4")
    d.put("B5:B19", "=G4/COUNT(delta)")
    d.put("C5:C19", f"=SUMPRODUCT(delta*{f}/({f}+{g}))/G4")
    d.put("D5:D19", f"=SQRT(SUMPRODUCT((delta-C5)^2*{f}/({f}+{g}))/G4)")
    d.put("E5:E19", f"=SUMPRODUCT(delta*{g}/({f}+{g}))/H4")
    size = "G4" if slip == "filled" else "H4"
    d.put("F5:F19", f"=SQRT(SUMPRODUCT((delta-E5)^2*{g}/({f}+{g}))/{size})")
    d.put("A22:D22", ["New lot", "d13C", "P(blended)", "Action"])
    d.put("A23:A26", ["L-07", "L-08", "L-11", "L-12"])
    d.put("B23:B26", [-25.1, -23.6, -21.8, -24.2])
    f, g = "NORMDIST(B{0},$C$19,$D$19,0)", "NORMDIST(B{0},$E$19,$F$19,0)"
    d.put("C23:C26", f"=(1-$B$19)*{g}/($B$19*{f}+(1-$B$19)*{g})".format(23))
    if slip == "one":
        d.put("C24", f"={g}/({f}+{g})".format(24))
    d.put("D23:D26", '=IF(C23>0.5,"Protein test","Release")')
    d.results = d.keys("B19:F19")
    return d


@layout(
    one="the BIC counts nine parameters instead of eight",
    filled="the typed Gaussian lacks the 2 under its exponent",
)
def materials_scientist(slip):
    """Three lognormal modes in blocks down the sheet, with a typed Gaussian and variances."""
    d = Draft(45, 3, sheet="Deconvolution")
    d.put("TEM!A1:D1", ["Particle", "Area (nm2)", "d (nm)", "ln d"])
    d.put("TEM!A2:A46", np.arange(1, 46))
    size = np.exp(sample(5, (20, 2.1, 0.2), (15, 3, 0.22), (10, 3.9, 0.25)))
    d.put("TEM!B2:B46", (np.pi * size**2 / 4).round(1))
    d.put("TEM!C2:C46", "=2*SQRT(B2/PI())")
    d.put("TEM!D2:D46", "=LN(C2)")
    d.put("A1", "Ceria, calcined at 700 C: three lognormal modes")
    d.put("B4:D6", [0.4, 0.3, 0.3, 2, 3.2, 4.2, 0.1, 0.1, 0.1], start=True)
    two = "" if slip == "filled" else "2*"
    for step in range(6):
        t = 3 + 53 * step
        a, z = t + 6, t + 50
        d.put(f"A{t}:D{t}", [f"Iteration {step}", "Fine", "Medium", "Coarse"])
        d.put(f"A{t + 1}:A{t + 3}", ["phi", "mu", "sigma^2"])
        if step:
            r, x = f"F{a - 53}:F{z - 53}", f"$A{a - 53}:$A{z - 53}"
            d.put(f"B{t + 1}:D{t + 1}", f"=SUM({r})/COUNT({x})")
            d.put(f"B{t + 2}:D{t + 2}", f"=SUMPRODUCT({r},{x})/SUM({r})")
            d.put(f"B{t + 3}:D{t + 3}", f"=SUMPRODUCT({r},{x},{x})/SUM({r})-B{t + 2}^2")
        d.put(f"A{a - 1}:I{a - 1}", ["ln d", "g1", "g2", "g3", "g", "w1", "w2", "w3", "ln g"])
        d.put(f"A{a}:A{z}", "=TEM!$D2")
        bell = f"EXP(-(($A{a}-B${t + 2})^2)/({two}B${t + 3}))"
        d.put(f"B{a}:D{z}", f"=B${t + 1}/SQRT(2*PI()*B${t + 3})*{bell}")
        d.put(f"E{a}:E{z}", f"=SUM(B{a}:D{a})")
        d.put(f"F{a}:H{z}", f"=B{a}/$E{a}")
        d.put(f"I{a}:I{z}", f"=LN(E{a})")
        d.put(f"H{t}:I{t}", ["ln L", f"=SUM(I{a}:I{z})"])
    d.put("K3:N3", ["Result", "Fine", "Medium", "Coarse"])
    d.put("K4:K7", ["Number %", "Median (nm)", "GSD", "D[3,2] (nm)"])
    d.put("L4:N4", "=100*B269")
    d.put("L5:N5", "=EXP(B270)")
    d.put("L6:N6", "=EXP(SQRT(B271))")
    d.put("L7:N7", "=EXP(B270+2.5*B271)")
    d.put("K9:L9", ["BIC", f"=-2*I268+{9 if slip == 'one' else 8}*LN(COUNT(TEM!D2:D46))"])
    d.results = d.keys("B269:D271")
    return d


@layout(
    one="the last round's long-lag mean is weighted by the round before",
    filled="the posterior has no brackets round its denominator",
)
def linguist(slip):
    """A table of tokens that gains three columns a round, and the estimates on a second sheet."""
    d = Draft(44, 2, sheet="Tokens")
    vot = sample(6, (23, 15, 7), (21, 55, 16)).round(1)
    steps = range(1, 5)
    columns = ["token", "speaker", "vot"]
    columns += [f"{part}_{i}" for i in steps for part in ("short", "long", "post")] + ["category"]
    d.tables["Tokens"] = [SheetTable("Stops", Area.parse("A2:P45"), tuple(columns))]
    d.put("A1:P1", columns)
    d.put("A2:A45", np.arange(1, 45))
    d.put("B2:B45", [f"S0{1 + i // 11}" for i in range(44)])
    d.put("C2:C45", vot)
    d.put("Model!A1", "Word-initial bilabial stops: short-lag and long-lag VOT (ms)")
    heads = ["round", "prior short", "M short", "SD short", "prior long", "M long", "SD long"]
    d.put("Model!A3:G3", heads)
    d.put("Model!A4:A8", np.arange(5))
    d.put("Model!B4:G4", [0.5, 10, 15, 0.5, 70, 15], start=True)
    here = "Stops[[#This Row],[{}]]".format
    for i in steps:
        row, post = i + 3, f"Stops[post_{i}]"
        for j, (w, m, s) in enumerate(("BCD", "EFG")):
            c = letter(3 * i + j)
            w, m, s = (f"Model!${v}${row}" for v in (w, m, s))
            d.put(f"{c}2:{c}45", f"={w}*_xlfn.NORM.DIST({here('vot')},{m},{s},FALSE)")
        c, short, long = letter(3 * i + 2), here(f"short_{i}"), here(f"long_{i}")
        below = f"{long}+{short}" if slip == "filled" else f"({long}+{short})"
        d.put(f"{c}2:{c}45", f"={long}/{below}")
        row += 1
        d.put(f"Model!B{row}", f"=1-E{row}")
        d.put(f"Model!E{row}", f"=AVERAGE({post})")
        for r, m, s in (f"1-{post}", "C", "D"), (post, "F", "G"):
            d.put(f"Model!{m}{row}", f"=SUMPRODUCT({r},Stops[vot])/SUMPRODUCT({r})")
            spread = f"SUMPRODUCT({r},(Stops[vot]-{m}{row})^2)"
            d.put(f"Model!{s}{row}", f"=SQRT({spread}/SUMPRODUCT({r}))")
    if slip == "one":
        d.put("Model!F8", "=SUMPRODUCT(Stops[post_3],Stops[vot])/SUMPRODUCT(Stops[post_3])")
    d.put("P2:P45", f'=IF({here("post_4")}>0.5,"p","b")')
    d.put("Model!A10:B10", ["d prime", "=(F8-C8)/SQRT((D8^2+G8^2)/2)"])
    d.put("Model!A11:B11", ["tokens of /p/", '=COUNTIF(Stops[category],"p")'])
    d.results = d.keys("Model!B8:G8")
    return d


@layout(
    one="one larva's probability has been typed over with 1",
    filled="the probabilities are divided by the sum of only three instars",
)
def entomologist(slip):
    """Sorted micrometer readings, four instars in rows, a sheet a round, and Dyar's ratio."""
    d = Draft(64, 4, sheet="Larvae")
    units = sample(7, (14, 16, 1.3), (17, 23, 1.9), (18, 32, 2.8), (15, 45, 4))
    d.put("A1:B1", ["mm per eyepiece unit", 0.025])
    d.put("A3:D3", ["Larva", "Units", "Head width (mm)", "Instar"])
    d.put("A4:A67", np.arange(1, 65))
    d.put("B4:B67", np.sort((2 * units).round() / 2))
    d.put("C4:C67", "=B4*$B$1")
    d.put("F3:I3", ["Peaks by eye", "Share", "Mean", "SD"])
    d.put("F4:F7", ["I", "II", "III", "IV"])
    d.put("G4:G7", [0.25] * 4, start=True)
    d.put("H4:H7", [0.4, 0.55, 0.8, 1.1], start=True)
    d.put("I4:I7", [0.05, 0.06, 0.08, 0.1], start=True)
    for step in range(1, 5):
        d.sheet = f"Round{step}"
        old, (w, m, s) = (f"Round{step - 1}", "MNO") if step > 1 else ("Larvae", "GHI")
        d.put("A3:I3", ["Width", "L1", "L2", "L3", "L4", "P1", "P2", "P3", "P4"])
        d.put("A4:A67", "=Larvae!C4")
        d.put("K3:O3", ["Instar", "n", "Share", "Mean", "SD"])
        d.put("K4:K7", ["I", "II", "III", "IV"])
        for row, f, p in zip(range(4, 8), "BCDE", "FGHI", strict=True):
            curve = f"NORMDIST($A4,{old}!${m}${row},{old}!${s}${row},FALSE)"
            d.put(f"{f}4:{f}67", f"={old}!${w}${row}*{curve}")
            d.put(f"L{row}", f"=SUM({p}4:{p}67)")
            d.put(f"N{row}", f"=SUMPRODUCT(A4:A67,{p}4:{p}67)/L{row}")
            d.put(f"O{row}", f"{{=SQRT(SUM({p}4:{p}67*(A4:A67-N{row})^2)/L{row})}}")
        d.put("F4:I67", "=B4/SUM($C4:$E4)" if slip == "filled" else "=B4/SUM($B4:$E4)")
        d.put("K8:L8", ["All", "=SUM(L4:L7)"])
        d.put("M4:M7", "=L4/$L$8")
    if slip == "one":
        d.put("H52", 1)
    d.put("P3:Q3", ["Dyar's ratio", "Crosby (%)"])
    d.put("P5:P7", "=N5/N4")
    d.put("Q6:Q7", "=100*(P6-P5)/P5")
    d.put("Larvae!D4:D67", "=MATCH(MAX(Round4!F4:I4),Round4!F4:I4,0)")
    d.results = d.keys("M4:O7")
    return d


@layout(
    one="the sectioning point has the ratio of the proportions upside down",
    filled="the male squared deviations are weighted by the probability of female",
)
def forensic_anthropologist(slip):
    """One step with a pooled SD, its new values pasted back until they hold still."""
    d = Draft(34, 2, sheet="Femora")
    x = sample(8, (14, 41.5, 2), (20, 48, 2)).round(1)
    p, female, male, sd = 0.5, 41, 48, 2.5
    for _ in range(12):
        odds = (1 - p) / p * np.exp(((x - female) ** 2 - (x - male) ** 2) / (2 * sd**2))
        r = 1 / (1 + odds)
        p, female, male = r.mean(), np.average(x, weights=r), np.average(x, weights=1 - r)
        sd = np.sqrt(np.mean(r * (x - female) ** 2 + (1 - r) * (x - male) ** 2))
    d.put("A1", "Commingled remains, feature 2: left femoral head diameter")
    d.put("A2", "Paste C5:C8 as values into B5:B8 until D9 reads Stable")
    d.put("B4:D4", ["Current", "Updated", "Difference"])
    d.put("A5:A8", ["Proportion female", "Female mean", "Male mean", "Pooled SD"])
    d.put("B5:B8", [p, female, male, sd], start=True)
    heads = ["Element", "FHD (mm)", "Lik. F", "Lik. M", "P(F)", "P(M)", "SS F", "SS M", "Estimate"]
    d.put("A12:I12", heads)
    d.put("A13:A46", [f"FEM-{i:03}" for i in range(1, 35)])
    d.put("B13:B46", x)
    d.put("C13:C46", "=_xlfn.NORM.DIST(B13,$B$6,$B$8,FALSE)")
    d.put("D13:D46", "=_xlfn.NORM.DIST(B13,$B$7,$B$8,FALSE)")
    d.put("E13:E46", "=$B$5*C13/($B$5*C13+(1-$B$5)*D13)")
    d.put("F13:F46", "=1-E13")
    d.put("G13:G46", "=E13*(B13-$C$6)^2")
    d.put("H13:H46", f"={'E' if slip == 'filled' else 'F'}13*(B13-$C$7)^2")
    d.put("I13:I46", '=IF(E13>=0.8,"Female",IF(F13>=0.8,"Male","Indeterminate"))')
    d.put("A47", "Total")
    d.put("E47:H47", "=SUM(E13:E46)")
    d.put("C5", "=E47/COUNT(B13:B46)")
    d.put("C6", "=SUMPRODUCT(B13:B46,E13:E46)/E47")
    d.put("C7", "=SUMPRODUCT(B13:B46,F13:F46)/F47")
    d.put("C8", "=SQRT((G47+H47)/COUNT(B13:B46))")
    d.put("D5:D8", "=ABS(C5-B5)")
    d.put("D9", '=IF(MAX(D5:D8)<0.001,"Stable","Paste again")')
    ratio = "(1-C5)/C5" if slip == "one" else "C5/(1-C5)"
    d.put("F4:G4", ["Sectioning point", f"=(C6+C7)/2+C8^2*LN({ratio})/(C7-C6)"])
    d.put("F5:F7", ["Female", "Male", "Indeterminate"])
    d.put("G5:G7", "=COUNTIF($I$13:$I$46,F5)")
    d.results = d.keys("C5:C8")
    return d


@layout(
    one="one step's offshore fraction is divided by 30 days instead of 31",
    filled="the densities are cumulative",
)
def meteorologist(slip):
    """Days across as on the monthly return, four rows a step, parameters at the left."""
    d = Draft(31, 2, sheet="July")
    d.put("A1", "Coastal station, July maxima: sea-breeze and offshore days")
    d.put("G3:G4", ["Day", "Tmax (C)"])
    d.put("H3:AL3", np.arange(1, 32))
    d.put("H4:AL4", sample(9, (19, 20.5, 1.5), (12, 26.5, 2.4)).round(1))
    d.put("AM3:AO3", ["Mean", "Highest", "Days 25+"])
    d.put("AM4:AO4", ["=AVERAGE(H4:AL4)", "=MAX(H4:AL4)", '=COUNTIF(H4:AL4,">=25")'])
    d.put("A5:F5", ["Step", "Regime", "Fraction", "Mean", "Sigma", "Log-lik"])
    x, cumulative = "$H$4:$AL$4", "TRUE" if slip == "filled" else "FALSE"
    d.put("C6:C7", [0.5, 0.5], start=True)
    d.put("D6:D7", [f"=QUARTILE({x},1)", f"=QUARTILE({x},3)"], start=True)
    d.put("E6:E7", f"=STDEV({x})/2", start=True)
    for step in range(9):
        a, b = 6 + 5 * step, 7 + 5 * step
        d.put(f"A{a}", step)
        d.put(f"B{a}:B{b}", ["Sea breeze", "Offshore"])
        if step:
            r = f"H{a - 3}:AL{a - 3}"
            d.put(f"C{a}:C{b}", f"=AM{a - 3}/31")
            d.put(f"D{a}:D{b}", f"=SUMPRODUCT({r}*{x})/AM{a - 3}")
            d.put(f"E{a}:E{b}", f"=(SUMPRODUCT({r}*({x}-D{a})^2)/AM{a - 3})^0.5")
        d.put(f"G{a}:G{a + 3}", ["pdf sea", "pdf off", "P sea", "P off"])
        d.put(f"H{a}:AL{b}", f"=$C{a}*_xlfn.NORM.DIST(H$4,$D{a},$E{a},{cumulative})")
        d.put(f"H{a + 2}:AL{b + 2}", f"=H{a}/(H${a}+H${b})")
        d.put(f"AM{a + 2}:AM{b + 2}", f"=SUM(H{a + 2}:AL{a + 2})")
        d.put(f"F{a}", f"=SUMPRODUCT(LN(H{a}:AL{a}+H{b}:AL{b}))")
    if slip == "one":
        d.put("C37", "=AM34/30")
    d.put("G51", "Regime")
    d.put("H51:AL51", '=IF(H48>=0.5,"S","O")')
    d.put("B53:C53", ["P(Tmax > 30)", "=SUMPRODUCT(C46:C47,1-NORMDIST(30,D46:D47,E46:E47,TRUE))"])
    d.results = d.keys("C46:E47")
    return d


@layout(
    one="one step's spill reads the healthy mean for both groups",
    filled="the infected SD has no square root",
)
def dairy_scientist(slip):
    """Somatic cell scores, one spilled LET column a step, parameters in columns above."""
    d = Draft(60, 2, sheet="Herd test")
    d.put("A1", "March herd test: healthy and infected cows from somatic cell score")
    d.put("C4:C8", ["Prevalence", "Mean healthy", "SD healthy", "Mean infected", "SD infected"])
    d.put("A11:C11", ["Cow", "SCC (000/mL)", "SCS"])
    d.put("A12:A71", 3100 + 7 * np.arange(60))
    d.put("B12:B71", (100 * 2 ** (sample(10, (42, 2.1, 0.9), (18, 5.5, 1.2)) - 3)).round())
    d.put("C12:C71", "{=LOG(B12:B71/100,2)+3}")
    d.put("D3", "Start")
    d.put("D4:D8", [0.3, 2, 1, 5, 1], start=True)
    x = "_xlfn.ANCHORARRAY($C$12)"
    for step in range(11):
        c = letter(3 + step)
        if step:
            r = f"_xlfn.ANCHORARRAY({letter(2 + step)}12)"
            d.put(f"{c}3", f"Step {step}")
            d.put(f"{c}4", f"=AVERAGE({r})")
            d.put(f"{c}5", f"=SUMPRODUCT(1-{r},{x})/SUMPRODUCT(1-{r})")
            d.put(f"{c}6", f"=SQRT(SUMPRODUCT(1-{r},({x}-{c}5)^2)/SUMPRODUCT(1-{r}))")
            d.put(f"{c}7", f"=SUMPRODUCT({r},{x})/SUM({r})")
            spread = f"SUMPRODUCT({r},({x}-{c}7)^2)/SUM({r})"
            d.put(f"{c}8", f"={spread}" if slip == "filled" else f"=SQRT({spread})")
        mean = 5 if slip == "one" and step == 7 else 7
        well = f"_xlpm.well,(1-{c}4)*_xlfn.NORM.DIST(_xlpm.scs,{c}5,{c}6,FALSE)"
        sick = f"_xlpm.sick,{c}4*_xlfn.NORM.DIST(_xlpm.scs,{c}{mean},{c}8,FALSE)"
        post = "_xlpm.sick/(_xlpm.well+_xlpm.sick)"
        d.put(f"{c}11", "P(infected)")
        d.put(f"{c}12:{c}71", f"{{=_xlfn.LET(_xlpm.scs,{x},{well},{sick},{post})}}")
    d.put("O11", "Action")
    d.put("O12:O71", '=IF(N12>0.5,"Culture","")')
    d.put("P4:Q4", ["Healthy SCC (geo. mean)", "=100*2^(N5-3)"])
    d.put("P5:Q5", ["Infected SCC (geo. mean)", "=100*2^(N7-3)"])
    d.put("P6:Q6", ["Sensitivity at 200,000", "=1-_xlfn.NORM.DIST(4,N7,N8,TRUE)"])
    d.put("P7:Q7", ["Specificity at 200,000", "=_xlfn.NORM.DIST(4,N5,N6,TRUE)"])
    d.put("P8:Q8", ["Cows to culture", '=COUNTIF(O12:O71,"Culture")'])
    d.results = d.keys("N4:N8")
    return d
