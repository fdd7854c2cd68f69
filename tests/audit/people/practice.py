"""Script-made layouts of ten imagined people, from an optometrist to a psychology undergraduate."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable


def sample(seed, digits, *groups):
    """Shuffled, rounded draws from groups given as (count, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, count) for count, mean, sd in groups])
    return rng.permutation(values).round(digits)


def letters(first, count):
    return [xl_col_to_name(first + offset) for offset in range(count)]


def form(d, column, row, *lines):
    """Labels down the column with this index, and each label's value or formula to its right."""
    left, right = letters(column, 2)
    for at, (label, content) in enumerate(lines, row):
        d.put(f"{left}{at}", label)
        d.put(f"{right}{at}", content)


@layout(
    one="one round's myope SD is taken around the other group's mean",
    filled="the look-up for new patients leaves out the two shares",
)
def optometrist(slip):
    """Spherical equivalents from prescriptions, rounds side by side, a look-up for new patients."""
    d = Draft(40, 2, sheet="Refractions")
    d.put("A1", "Right-eye refractions, ages 18 to 30")
    d.put("A8:D8", ["Record", "Sphere", "Cyl", "SE (D)"])
    d.put("A9:A48", np.arange(2101, 2141))
    d.put("B9:B48", (sample(11, 2, (15, -3.2, 1.4), (25, 0.5, 0.7)) * 4).round() / 4)
    d.put("C9:C48", np.random.default_rng(12).integers(-5, 1, 40) / 4)
    d.put("D9:D48", "=B9+C9/2")
    d.put("E4:E6", ["Share", "Mean", "SD"])
    d.put("F4:G6", [0.5, 0.5, -3, 0, 1.5, 1], start=True)
    for step in range(9):
        a, b, p, q = letters(5 + 5 * step, 4)
        d.put(f"{a}2", f"Round {step}" if step else "First guess")
        d.put(f"{a}3:{b}3", ["Myopes", "Others"])
        if step:
            u = xl_col_to_name(2 + 5 * step)
            r, x = f"{u}9:{u}48", "$D$9:$D$48"
            d.put(f"{a}4:{b}4", f"=AVERAGE({r})")
            d.put(f"{a}5:{b}5", f"=SUMPRODUCT({r},{x})/SUM({r})")
            d.put(f"{a}6:{b}6", f"=SQRT(SUMPRODUCT({r},({x}-{a}5)^2)/SUM({r}))")
            if slip == "one" and step == 6:
                d.put(f"{a}6", f"=SQRT(SUMPRODUCT({r},({x}-{b}5)^2)/SUM({r}))")
        d.put(f"{a}8:{q}8", ["Curve M", "Curve O", "P(myope)", "P(other)"])
        d.put(f"{a}9:{b}48", f"={a}$4*_xlfn.NORM.DIST($D9,{a}$5,{a}$6,FALSE)")
        d.put(f"{p}9:{q}48", f"={a}9/(${a}9+${b}9)")
    d.results = d.keys(f"{a}4:{b}6")
    d.sheet = "Look-up"
    d.put("A1:C1", ["Fitted", "Myopes", "Others"])
    d.put("A2:A4", ["Share", "Mean", "SD"])
    d.put("B2:C4", f"=Refractions!{a}4")
    d.put("A6:D6", ["New patient SE", "Curve M", "Curve O", "Chance myopic group"])
    d.put("A7:A13", np.arange(-2.5, 0.6, 0.5))
    share = "" if slip == "filled" else "B$2*"
    d.put("B7:C13", f"={share}_xlfn.NORM.DIST($A7,B$3,B$4,FALSE)")
    d.put("D7:D13", "=B7/(B7+C7)")
    return d


@layout(
    one="one round's mean takes the bands' lower edges for their midpoints",
    filled="every SD sums over the proportions instead of the clients",
)
def dietitian(slip):
    """A tally of daily fibre in bands, with a copy of the working tab for each round."""
    counts = [2, 6, 11, 13, 8, 5, 5, 8, 7, 4, 2, 1]
    d = Draft(sum(counts), 2, sheet="Tally")
    d.put("A1", "Fibre intake from food diaries (g a day)")
    d.put("A3:D3", ["From", "To", "Midpoint", "Clients"])
    d.put("A4:A15", np.arange(6, 42, 3))
    d.put("B4:B15", "=A4+3")
    d.put("C4:C15", "=AVERAGE(A4:B4)")
    d.put("D4:D15", counts)
    d.put("C16", "Total")
    d.put("D16", "=SUM(D4:D15)")
    for step in range(1, 7):
        d.sheet = f"Round {step}"
        d.put("A1:C1", ["Going in", "Low fibre", "High fibre"])
        d.put("A2:A4", ["Proportion", "Mean", "SD"])
        if step == 1:
            d.put("B2:C4", [0.6, 0.4, 15, 30, 5, 5], start=True)
        else:
            d.put("B2:C4", f"='Round {step - 1}'!B22")
        d.put("A6:E6", ["g a day", "Clients", "Low curve", "High curve", "Both"])
        d.put("F6:I6", ["Low part", "High part", "Low clients", "High clients"])
        d.put("A7:B18", "=Tally!C4")
        d.put("C7:D18", "=B$2*NORMDIST($A7,B$3,B$4,0)")
        d.put("E7:E18", "=C7+D7")
        d.put("F7:G18", "=C7/$E7")
        d.put("H7:I18", "=F7*$B7")
        d.put("A19", "Total")
        d.put("B19", "=SUM(B7:B18)")
        d.put("H19:I19", "=SUM(H7:H18)")
        d.put("A21:C21", ["Coming out", "Low fibre", "High fibre"])
        d.put("A22:A24", ["Proportion", "Mean", "SD"])
        d.put("B22:C22", "=H19/$B19")
        d.put("B23:C23", "=SUMPRODUCT($A7:$A18,H7:H18)/H19")
        if slip == "one" and step == 5:
            d.put("C23", "=SUMPRODUCT(Tally!$A4:$A15,I7:I18)/I19")
        by = "F7:F18" if slip == "filled" else "H7:H18"
        d.put("B24:C24", f"=(SUMPRODUCT(($A7:$A18-B23)^2,{by})/H19)^0.5")
    d.results = d.keys("B22:C24")
    form(d, 4, 22, ("Reaching 30 g", "=1-B22*NORMDIST(30,B23,B24,1)-C22*NORMDIST(30,C23,C24,1)"))
    return d


@layout(
    one="one row's squad head count has 0.5 typed in for both shares",
    filled="the club swimmers' mean is divided by the squad's head count",
)
def swimming_club_statistician(slip):
    """Gala times in minutes and seconds under a defined name, and one row for each iteration."""
    d = Draft(54, 2, sheet="Gala")
    times = sample(21, 2, (22, 63, 2.8), (32, 75, 6))
    d.put("A1:F1", ["Heat", "Lane", "Min", "Sec", "100 free (s)", "Swims like"])
    d.put("A2:A55", np.repeat(np.arange(1, 10), 6))
    d.put("B2:B55", np.tile(np.arange(1, 7), 9))
    d.put("C2:C55", times // 60)
    d.put("D2:D55", (times % 60).round(2))
    d.put("E2:E55", "=C2*60+D2")
    d.names["Times"] = "Gala!$E$2:$E$55"
    d.put(
        "F2:F55",
        "=IF(Model!$B$24*NORMDIST(E2,Model!$C$24,Model!$D$24,FALSE)>"
        '(1-Model!$B$24)*NORMDIST(E2,Model!$E$24,Model!$F$24,FALSE),"Squad","Club")',
    )
    d.sheet = "Model"
    d.put("A1", "Squad and club swimmers, 100 m freestyle")
    d.put("A3:F3", ["Iter", "Squad share", "Squad mean", "Squad SD", "Club mean", "Club SD"])
    d.put("G3:J3", ["Squad n", "Club n", "Log-lik", "Gain"])
    d.put("A4", 0)
    d.put("A5:A24", "=A4+1")
    d.put("B4", 0.5, start=True)
    d.put("C4", "=QUARTILE(Times,1)", start=True)
    d.put("E4", "=QUARTILE(Times,3)", start=True)
    for cell in ("D4", "F4"):
        d.put(cell, "=STDEV(Times)/2", start=True)
    squad, club = "B4*NORMDIST(Times,C4,D4,FALSE)", "(1-B4)*NORMDIST(Times,E4,F4,FALSE)"
    both = f"({squad}+{club})"
    d.put("G5:G24", f"=SUMPRODUCT({squad}/{both})")
    if slip == "one":
        fast, slow = "0.5*NORMDIST(Times,C21,D21,FALSE)", "0.5*NORMDIST(Times,E21,F21,FALSE)"
        d.put("G22", f"=SUMPRODUCT({fast}/({fast}+{slow}))")
    d.put("H5:H24", "=COUNT(Times)-G5")
    d.put("B5:B24", "=G5/COUNT(Times)")
    d.put("C5:C24", f"=SUMPRODUCT(Times*{squad}/{both})/G5")
    d.put("D5:D24", f"=SQRT(SUMPRODUCT((Times-C5)^2*{squad}/{both})/G5)")
    d.put("E5:E24", f"=SUMPRODUCT(Times*{club}/{both})/{'G5' if slip == 'filled' else 'H5'}")
    d.put("F5:F24", f"=SQRT(SUMPRODUCT((Times-E5)^2*{club}/{both})/H5)")
    d.put("I4:I24", f"=SUMPRODUCT(LN{both})")
    d.put("J5:J24", "=I5-I4")
    d.results = d.keys("B24:F24")
    return d


@layout(
    one="the share of damp readings is one minus the dry SD instead of the dry share",
    filled="the damp curve is the cumulative distribution",
)
def building_surveyor(slip):
    """Timber moisture readings in a table, with named cells that Solver has set."""
    d = Draft(36, 2, sheet="Readings")
    x = sample(31, 1, (24, 13.5, 0.9), (12, 21, 3.4))
    columns = ("Point", "Floor", "WME", "Dry", "Damp", "LogL", "Verdict")
    d.tables["Readings"] = [SheetTable("Survey", Area.parse("A4:G39"), columns)]
    d.put("A1", "Damp survey: joist ends, % wood moisture equivalent")
    d.put("A3:G3", list(columns))
    d.put("A4:A39", [f"J{point:02}" for point in range(1, 37)])
    d.put("B4:B39", ["Ground"] * 20 + ["First"] * 16)
    d.put("C4:C39", x)
    wme, dry, damp = (f"Survey[[#This Row],[{name}]]" for name in columns[2:5])
    cumulative = "TRUE" if slip == "filled" else "FALSE"
    d.put("D4:D39", f"=DryShare*_xlfn.NORM.DIST({wme},DryMean,DrySD,FALSE)")
    d.put("E4:E39", f"=DampShare*_xlfn.NORM.DIST({wme},DampMean,DampSD,{cumulative})")
    d.put("F4:F39", f"=LN({dry}+{damp})")
    d.put("G4:G39", f'=IF({damp}>{dry},"Investigate","OK")')
    share, mean, sd = np.array([0.6, 0.4]), np.array([13.0, 21.0]), np.array([1.0, 3.0])
    for _ in range(500):
        r = share * np.exp(-0.5 * ((x[:, None] - mean) / sd) ** 2) / sd
        r /= r.sum(1, keepdims=True)
        share, mean = r.mean(0), x @ r / r.sum(0)
        sd = np.sqrt((r * (x[:, None] - mean) ** 2).sum(0) / r.sum(0))
    d.sheet = "Solver"
    d.put("A1", "Maximise B10 by changing B3:B7 (GRG Nonlinear)")
    d.put("A3:A8", ["Dry mean", "Dry SD", "Damp mean", "Damp SD", "Dry share", "Damp share"])
    d.put("B3:B7", np.round([mean[0], sd[0], mean[1], sd[1], share[0]], 7), start=True)
    d.put("B8", "=1-DrySD" if slip == "one" else "=1-DryShare")
    names = ("DryMean", "DrySD", "DampMean", "DampSD", "DryShare", "DampShare")
    d.names.update({name: f"Solver!$B${row}" for row, name in enumerate(names, 3)})
    form(
        d,
        0,
        10,
        ("Log-likelihood", "=SUM(Survey[LogL])"),
        ("Points to investigate", '=COUNTIF(Survey[Verdict],"Investigate")'),
        ("Points over 20%", '=COUNTIF(Survey[WME],">20")'),
    )
    d.results = d.keys("B10")
    return d


@layout(
    one="the BIC counts nine parameters",
    filled="the exponent of every density lacks the 2 under the variance",
)
def civil_engineering_student(slip):
    """Cube strengths from three mixes, with the density typed out and iterations down the page."""
    d = Draft(24, 3, sheet="Q3")
    d.put("A1", "Coursework 2, Q3: concrete cubes from three unlabelled mixes")
    form(d, 0, 2, ("Side (mm)", 150), ("n", "=COUNT(Lab!B2:B25)"))
    d.put("Lab!A1:C1", ["Cube", "Failure load (kN)", "fc (MPa)"])
    d.put("Lab!A2:A25", np.arange(1, 25))
    d.put("Lab!B2:B25", sample(41, 0, (8, 620, 50), (9, 830, 55), (7, 1080, 70)))
    d.put("Lab!C2:C25", "=B2*1000/'Q3'!$B$2^2")
    d.put("B5:D7", [0.3, 0.4, 0.3, 25, 35, 50, 16, 16, 16], start=True)
    for step in range(7):
        w = 5 + 32 * step
        m, v, top, end = w + 1, w + 2, w + 5, w + 28
        d.put(f"A{w - 1}:D{w - 1}", [f"Iteration {step}", "Mix A", "Mix B", "Mix C"])
        d.put(f"A{w}:A{v}", ["π", "μ", "σ²"])
        if step:
            r, x, total = f"F{top - 32}:F{end - 32}", f"$A{top - 32}:$A{end - 32}", f"F{end - 31}"
            d.put(f"B{w}:D{w}", f"={total}/$B$3")
            d.put(f"B{m}:D{m}", f"=SUMPRODUCT({r},{x})/{total}")
            d.put(f"B{v}:D{v}", f"=SUMPRODUCT({r},{x},{x})/{total}-B{m}^2")
        d.put(f"A{top - 1}:I{top - 1}", ["fc", "πf A", "πf B", "πf C", "Σ", "γA", "γB", "γC", "ln"])
        d.put(f"A{top}:A{end}", "=Lab!C2")
        under = f"B${v}" if slip == "filled" else f"(2*B${v})"
        d.put(f"B{top}:D{end}", f"=B${w}/SQRT(2*PI()*B${v})*EXP(-(($A{top}-B${m})^2)/{under})")
        d.put(f"E{top}:E{end}", f"=SUM(B{top}:D{top})")
        d.put(f"F{top}:H{end}", f"=B{top}/$E{top}")
        d.put(f"I{top}:I{end}", f"=LN(E{top})")
        d.put(f"E{end + 1}", "Sum")
        d.put(f"F{end + 1}:I{end + 1}", f"=SUM(F{top}:F{end})")
    d.results = d.keys(f"B{w}:D{v}")
    d.put("K4:N4", ["Answers", "Mix A", "Mix B", "Mix C"])
    d.put("K5:K7", ["Mean", "s", "fck"])
    d.put("L5:N5", f"=B{m}")
    d.put("L6:N6", f"=SQRT(B{v})")
    d.put("L7:N7", "=L5-1.645*L6")
    bic = f"=-2*L9+{9 if slip == 'one' else 8}*LN(B3)"
    form(d, 10, 9, ("ln L", f"=I{end + 1}"), ("BIC", bic))
    return d


@layout(
    one="one animal's adult share in the fourth pass is typed over with 1",
    filled="the age class is that of the smallest share",
)
def zoo_registrar(slip):
    """Confiscated tortoises across the columns, first sorted into age classes by eye."""
    d = Draft(20, 3, sheet="Intake")
    x = sample(51, 0, (7, 95, 14), (7, 150, 17), (6, 215, 22))
    classes = ["Juvenile", "Subadult", "Adult"]
    d.put("A1", "Confiscated tortoises: age class from carapace length")
    d.put("A3:A5", ["Accession", "Carapace (mm)", "Keeper's guess"])
    d.put("B3:U3", [f"R24-{number:03}" for number in range(41, 61)])
    d.put("B4:U4", x)
    d.put("B5:U5", [classes[index] for index in np.digitize(x, [115, 170])], start=True)
    d.put("B8:U10", "=IF(B$5=$A8,1,0)", start=True)
    for step in range(7):
        a = 8 + 5 * step
        z = a + 2
        d.put(f"A{a - 1}", f"Pass {step}" if step else "By eye")
        d.put(f"A{a}:A{z}", classes)
        if step:
            curves = [f"$X${j}*NORMDIST(B$4,$Y${j},$Z${j},FALSE)" for j in range(a - 5, a - 2)]
            own = f"$X{a - 5}*NORMDIST(B$4,$Y{a - 5},$Z{a - 5},FALSE)"
            d.put(f"B{a}:U{z}", f"={own}/({'+'.join(curves)})")
        if slip == "one" and step == 4:
            d.put(f"{xl_col_to_name(1 + int(np.abs(x - 150).argmin()))}{z}", 1)
        d.put(f"W{a - 1}:Z{a - 1}", ["Animals", "Fraction", "Average", "Spread"])
        d.put(f"W{a}:W{z}", f"=SUM(B{a}:U{a})")
        d.put(f"X{a}:X{z}", f"=W{a}/SUM(W${a}:W${z})")
        d.put(f"Y{a}:Y{z}", f"=SUMPRODUCT(B{a}:U{a},$B$4:$U$4)/W{a}")
        d.put(f"Z{a}:Z{z}", f"=SQRT(SUMPRODUCT(B{a}:U{a}*($B$4:$U$4-Y{a})^2)/W{a})")
    d.results = d.keys("X38:Z40")
    pick = "MIN" if slip == "filled" else "MAX"
    d.put("A42:A43", ["Class for the record", "Differs from keeper"])
    d.put("B42:U42", f"=INDEX($A$38:$A$40,MATCH({pick}(B38:B40),B38:B40,0))")
    d.put("B43:U43", '=IF(B42=B5,"","check")')
    d.put("A45:A47", classes)
    d.put("B45:B47", "=COUNTIF($B$42:$U$42,A45)")
    return d


@layout(
    one="one E-step reads the standard deviations of the iteration before",
    filled="every M-step divides the squares by the cluster size less one",
)
def biostatistics_teaching_assistant(slip):
    """A solution key in matrix form: an array formula for each E-step, and a trace of the fits."""
    d = Draft(60, 3, sheet="Data")
    d.put("A1:B1", ["id", "fasting glucose (mmol/L)"])
    d.put("A2:A61", np.arange(1, 61))
    d.put("B2:B61", sample(61, 1, (32, 5, 0.4), (17, 6.5, 0.5), (11, 9.3, 1.3)))
    d.names.update(y="Data!$B$2:$B$61", ones="Data!$D$2:$D$4")
    d.put("D1:D4", ["ones", 1, 1, 1])
    d.sheet = "Trace"
    d.put("A1", "Lab 9 solution key: EM for a three-component normal mixture")
    heads = [f"{name}{j}" for name in ("pi", "mu", "sigma") for j in (1, 2, 3)]
    d.put("A3:M3", ["t", *heads, "loglik", "change", "ascent?"])
    d.put("A4:A16", np.arange(13))
    d.put("B4:D4", "=1/3", start=True)
    d.put("E4:J4", [4.5, 7, 10, 1, 1, 1], start=True)
    for step in range(13):
        row = 4 + step
        a, _, c = letters(4 * step, 3)
        sd = row - (slip == "one" and step == 9)
        joint = (
            f"Trace!B{row}:D{row}*_xlfn.NORM.DIST(y,Trace!E{row}:G{row},Trace!H{sd}:J{sd},FALSE)"
        )
        own = f"B{row}:D{row}*_xlfn.NORM.DIST(y,E{row}:G{row},H{row}:J{row},FALSE)"
        d.put(f"K{row}", f"{{=SUM(LN(MMULT({own},ones)))}}")
        if step == 12:
            break
        d.sheet = "Estep"
        d.put(f"{a}1", f"t = {step + 1}")
        d.put(f"{a}2:{c}2", ["w1", "w2", "w3"])
        d.put(f"{a}3:{c}62", f"{{={joint}/MMULT({joint},ones)}}")
        d.put(f"{a}64:{c}64", f"=SUM({a}3:{a}62)")
        d.sheet, row = "Trace", row + 1
        d.put(f"B{row}:D{row}", f"=Estep!{a}64/ROWS(y)")
        d.put(f"E{row}:G{row}", f"{{=MMULT(TRANSPOSE(y),Estep!{a}3:{c}62)/Estep!{a}64:{c}64}}")
        size = f"(Estep!{a}64-1)" if slip == "filled" else f"Estep!{a}64"
        d.put(f"H{row}:J{row}", f"=SQRT(SUMPRODUCT(Estep!{a}3:{a}62,(y-E{row})^2)/{size})")
    d.put("L5:L16", "=K5-K4")
    d.put("M5:M16", "=L5>=0")
    form(d, 0, 18, ("df", "=3*3-1"), ("AIC", "=2*B18-2*K16"), ("BIC", "=B18*LN(ROWS(y))-2*K16"))
    d.results = d.keys("B16:J16")
    return d


@layout(
    one="one pass's mean of the high claims sums the pass before",
    filled="the high claims' density looks up the routine claims' SD",
)
def payroll_auditor(slip):
    """Logs of overtime claims in one long ledger, rolled up by pass with SUMIFS and tied out."""
    d = Draft(30, 2, sheet="Claims")
    d.put("A1:C1", ["Employee no.", "Overtime paid", "Log"])
    d.put("A2:A31", [f"E{4100 + 7 * index}" for index in range(30)])
    d.put("B2:B31", np.exp(sample(71, 6, (21, 5.1, 0.45), (9, 6.5, 0.35))).round(2))
    d.put("C2:C31", "=LN(B2)")
    form(d, 4, 1, ("Population", "=COUNT(B2:B31)"), ("Control total", "=SUM(B2:B31)"))
    d.sheet = "Ledger"
    d.put("A1:G1", ["Pass", "Employee", "Log", "f routine", "f high", "P routine", "P high"])
    d.put("H1:K1", ["P x routine", "P x high", "Sq routine", "Sq high"])
    d.put("A2:A151", np.repeat(np.arange(1, 6), 30))
    for top in range(2, 152, 30):
        d.put(f"B{top}:B{top + 29}", "=Claims!A2")
    d.put("C2:C151", "=VLOOKUP(B2,Claims!$A$2:$C$31,3,FALSE)")
    for step in range(5):
        a, z, row = 2 + 30 * step, 31 + 30 * step, 5 + step
        for column, fields in (("D", (2, 4, 6)), ("E", (3, 5, 6 if slip == "filled" else 7))):
            w, m, s = (f"VLOOKUP($A{a}-1,Lead!$A$4:$G${row - 1},{j},FALSE)" for j in fields)
            d.put(f"{column}{a}:{column}{z}", f"={w}*_xlfn.NORM.DIST($C{a},{m},{s},FALSE)")
        d.put(f"J{a}:K{z}", f"=F{a}*($C{a}-Lead!D${row})^2")
    d.put("F2:G151", "=D2/SUM($D2:$E2)")
    d.put("H2:I151", "=F2*$C2")
    d.sheet = "Lead"
    d.put("A1", "WP 7.3: stratification of overtime claims")
    d.put("A3:E3", ["Pass", "% routine", "% high", "Mean routine", "Mean high"])
    d.put("F3:J3", ["SD routine", "SD high", "No. routine", "No. high", "Ties?"])
    d.put("A4:A9", np.arange(6))
    d.put("B4:G4", [0.8, 0.2, 5, 6.5, 0.5, 0.5], start=True)
    for row in range(5, 10):
        end = 1 + 30 * (row - 4)
        total = {c: f"SUMIFS(Ledger!{c}$2:{c}${end},Ledger!$A$2:$A${end},$A{row})" for c in "FHIJ"}
        d.put(f"H{row}:I{row}", f"={total['F']}")
        d.put(f"D{row}:E{row}", f"={total['H']}/H{row}")
        d.put(f"F{row}:G{row}", f"=SQRT({total['J']}/H{row})")
        if slip == "one" and row == 8:
            d.put("E8", f"={total['I'].replace('$A8', '$A7')}/I8")
    d.put("B5:C9", "=H5/Claims!$F$1")
    d.put("J5:J9", '=IF(ABS(H5+I5-Claims!$F$1)<0.001,"Agreed","Query")')
    form(
        d,
        0,
        11,
        ("Typical routine claim", "=EXP(D9)"),
        ("Typical high claim", "=EXP(E9)"),
        ("Claims to vouch", '=COUNTIF(Ledger!G122:G151,">0.5")'),
    )
    d.results = d.keys("B9:G9")
    return d


@layout(
    one="one style's new mean leaves out the last three tanks",
    filled="the total of the curves leaves out the fourth style",
)
def wine_lab_technician(slip):
    """Duplicate sugar assays in four styles: one step, whose output is pasted back as values."""
    d = Draft(44, 4, sheet="RS")
    x = sample(81, 2, (16, 3, 0.9), (12, 8, 1.6), (9, 17, 3), (7, 29, 4.5))
    error = np.random.default_rng(82).normal(0, 0.08, 44)
    styles = ["Dry", "Off-dry", "Medium", "Sweet"]
    d.put("A1", "Residual sugar (g/L). Paste NEW over CURRENT as values until it says STOP.")
    d.put("A3:E3", ["CURRENT", "Fraction", "Mean", "SD", "CV %"])
    d.put("A4:A7", styles)
    now = [0.36, 3.1, 0.95, 0.27, 8.2, 1.7, 0.21, 16.5, 3.1, 0.16, 28.4, 4.8]
    d.put("B4:D7", now, start=True)
    d.put("E4:E7", "=100*D4/C4")
    d.put("A10:E10", ["Tank", "Rep 1", "Rep 2", "RS", "Reps agree"])
    d.put("F10:N10", [*styles, "Total", *(f"P {style}" for style in styles)])
    d.put("A11:A54", [f"T{tank}" for tank in range(101, 145)])
    d.put("B11:B54", (x + error).round(2))
    d.put("C11:C54", (x - error).round(2))
    d.put("D11:D54", "=AVERAGE(B11:C11)")
    d.put("E11:E54", '=IF(ABS(B11-C11)<=0.3,"ok","repeat")')
    d.put("G3:K3", ["NEW", "Fraction", "Mean", "SD", "Tanks"])
    d.put("G4:G7", "=A4")
    for row, curve, p in zip(range(4, 8), "FGHI", "KLMN", strict=True):
        d.put(f"{curve}11:{curve}54", f"=_xlfn.NORM.DIST(D11,$C${row},$D${row},FALSE)*$B${row}")
        d.put(f"{p}11:{p}54", f"={curve}11/J11")
        end = 51 if slip == "one" and row == 4 else 54
        d.put(f"K{row}", f"=SUM({p}11:{p}54)")
        d.put(f"I{row}", f"=SUMPRODUCT(D11:D{end},{p}11:{p}{end})/K{row}")
        d.put(f"J{row}", f"=SQRT(SUMPRODUCT(POWER(D11:D54-I{row},2),{p}11:{p}54)/K{row})")
    d.put("J11:J54", "=SUM(F11:H11)" if slip == "filled" else "=SUM(F11:I11)")
    d.put("H4:H7", "=K4/COUNT($D$11:$D$54)")
    form(d, 12, 4, ("Shift", "=SQRT(SUMXMY2(B4:D7,H4:J7))"), ("Do", '=IF(N4<0.001,"STOP","again")'))
    d.results = d.keys("H4:J7")
    return d


@layout(
    one="the final log-likelihood adds up the column of the third go",
    filled="the squared differences are taken from the old means",
)
def psychology_undergraduate(slip):
    """Reaction times with a column for every small step, totals underneath and four goes across."""
    d = Draft(28, 2, sheet="Sheet1")
    d.put("A1", "Lexical decision: fast guesses v real responses")
    d.put("A2:B2", ["Trial", "RT (ms)"])
    d.put("A3:A30", np.arange(1, 29))
    d.put("B3:B30", sample(91, 0, (9, 340, 70), (19, 560, 130)))
    form(d, 0, 33, ("M", "=AVERAGE(B3:B30)"), ("SD", "=_xlfn.STDEV.S(B3:B30)"), ("N", 28))
    d.put("A37:A41", ["p guess", "M guess", "M real", "SD guess", "SD real"])
    d.put("B37:B41", [0.5, 250, 700, 100, 100], start=True)
    old, logs = "B", []
    for step in range(5):
        f, g, total, log, p, q, px, qx, ps, qs = letters(3 + 11 * step, 10)
        d.put(f"{f}1", f"Go {step + 1}" if step < 4 else "FINAL")
        d.put(f"{f}2:{q}2", ["lik guess", "lik real", "total", "log", "p guess", "p real"])
        d.put(f"{f}3:{f}30", f"=_xlfn.NORM.DIST(B3,${old}$38,${old}$40,FALSE)")
        d.put(f"{g}3:{g}30", f"=_xlfn.NORM.DIST(B3,${old}$39,${old}$41,FALSE)")
        d.put(f"{total}3:{total}30", f"=({f}3*${old}$37)+({g}3*(1-${old}$37))")
        d.put(f"{log}3:{log}30", f"=LN({total}3)")
        d.put(f"{p}3:{p}30", f"=({f}3*${old}$37)/{total}3")
        d.put(f"{q}3:{q}30", f"=1-{p}3")
        logs.append(log)
        if step == 4:
            break
        d.put(f"{px}2:{qs}2", ["p*RT guess", "p*RT real", "p*diff sq guess", "p*diff sq real"])
        centre = old if slip == "filled" else g
        for share, product, square, row in ((p, px, ps, 38), (q, qx, qs, 39)):
            d.put(f"{product}3:{product}30", f"={share}3*B3")
            d.put(f"{square}3:{square}30", f"={share}3*(B3-${centre}${row})*(B3-${centre}${row})")
            d.put(f"{g}{row}", f"={product}31/{share}31")
            d.put(f"{g}{row + 2}", f"=SQRT({square}31/{share}31)")
        d.put(f"{log}31:{qs}31", f"=SUM({log}3:{log}30)")
        d.put(f"{f}37:{f}41", ["new p", "new M guess", "new M real", "new SD guess", "new SD real"])
        d.put(f"{g}37", f"={p}31/28")
        old = g
    d.results = d.keys(f"{old}37:{old}41")
    d.put(f"{px}2", "exclude?")
    d.put(f"{px}3:{px}30", f"=IF({p}3>0.5,1,0)")
    log = logs[2 if slip == "one" else 4]
    form(
        d,
        0,
        44,
        ("Final LL", f"=SUM({log}3:{log}30)"),
        ("AIC", "=(2*5)-(2*B44)"),
        ("Trials excluded", f"=SUM({px}3:{px}30)"),
        ("M of the rest", f"=AVERAGEIF({px}3:{px}30,0,B3:B30)"),
    )
    return d
