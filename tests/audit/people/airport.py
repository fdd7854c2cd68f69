"""Ten people who work at an airport."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letter

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable


def sample(seed, digits, *groups):
    """Shuffled values from groups of (count, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, count) for count, mean, sd in groups])
    return rng.permutation(values).round(digits)


def rows(d, corner, *lines):
    """Type lines of labels, values and formulas, from a top left cell."""
    [(sheet, top, left)] = d.keys(corner)
    for row, line in enumerate(lines, top + 1):
        for column, content in enumerate(line, left):
            if content is not None:
                d.put(f"{sheet}!{letter(column)}{row}", content)


@layout(
    one="one pass measures the heavy bags' spread around the light bags' mean",
    filled="the heavy bags' mean is divided by the light bags' count in every pass",
)
def baggage_analyst(slip):
    """Bags in an Excel table, and eight passes side by side with their parameters on top."""
    d = Draft(48, 2, sheet="Split")
    rows(d, "Bags!A1", ["Tag", "Flight", "Kg"])
    d.put("Bags!A2:A49", [f"T{40211 + 7 * i}" for i in range(48)])
    d.put("Bags!B2:B49", [f"XA{(114, 208, 561)[i // 16]}" for i in range(48)])
    d.put("Bags!C2:C49", sample(1, 1, (19, 12.5, 2.8), (29, 20.6, 2.1)))
    d.tables["Bags"] = [SheetTable("Hold", Area.parse("A2:C49"), ("Tag", "Flight", "Kg"))]
    d.put("A1", "Hold bag weights, light and heavy, morning wave")
    d.put("A5:A9", ["Bags", "Share", "Mean kg", "SD kg", "Kg"])
    d.put("A10:A57", "=Bags!C2")
    d.put("B6:C8", [0.5, 0.5, 10, 23, 4, 4], start=True)
    for step in range(9):
        a, b, p, q = (letter(1 + 5 * step + i) for i in range(4))
        rows(d, f"{a}3", [f"After pass {step}" if step else "First guess"], ["Light", "Heavy"])
        rows(d, f"{a}9", ["Light curve", "Heavy curve", "P light", "P heavy"])
        d.put(f"{a}10:{b}57", f"={a}$6*_xlfn.NORM.DIST($A10,{a}$7,{a}$8,FALSE)")
        d.put(f"{p}10:{q}57", f"={a}10/SUM(${a}10:${b}10)")
        if step == 8:
            break
        u, v, r = letter(6 + 5 * step), letter(7 + 5 * step), f"{p}10:{p}57"
        d.put(f"{u}5:{v}5", f"=SUM({r})")
        d.put(f"{u}6:{v}6", f"={u}5/ROWS(Hold[Kg])")
        d.put(f"{u}7:{v}7", f"=SUMPRODUCT({r},$A10:$A57)/{u}5")
        d.put(f"{u}8:{v}8", f"=SQRT(SUMPRODUCT({r},($A10:$A57-{u}7)^2)/{u}5)")
        if slip == "filled":
            d.put(f"{v}7", f"=SUMPRODUCT({q}10:{q}57,$A10:$A57)/{u}5")
        if slip == "one" and step == 5:
            d.put(f"{v}8", f"=SQRT(SUMPRODUCT({q}10:{q}57,($A10:$A57-{u}7)^2)/{v}5)")
    rows(
        d,
        "Bags!E1",
        ["Planning figures"],
        ["Mean bag, kg", "=AVERAGE(Hold[Kg])"],
        ["Over 23 kg, seen", '=COUNTIF(Hold[Kg],">23")'],
        ["Heavy share", "=Split!AQ6"],
        ["Load for 150 bags, kg", "=150*SUMPRODUCT(Split!AP6:AQ6,Split!AP7:AQ7)"],
    )
    d.results = d.keys("AP6:AQ8")
    return d


@layout(
    one="one round's tab still takes a mean from the tab two rounds back",
    filled="the spreads use LOG, to base 10, where everything else uses LN",
)
def security_planner(slip):
    """Lognormal densities of screening seconds, with a copied tab for each of six rounds."""
    d = Draft(40, 2, sheet="Times")
    rows(d, "A1", ["Lane 3 screening times"], [], ["Passenger", "Seconds"])
    d.put("A4:A43", np.arange(1, 41))
    d.put("B4:B43", np.exp(sample(2, 4, (28, 3.5, 0.3), (12, 4.6, 0.35))).round())
    for step in range(1, 7):
        d.sheet = f"Round {step}"
        rows(d, "A1", ["Seconds", "ln", "Clear", "Searched", "P clear", "P searched"])
        d.put("A2:A41", "=Times!B4")
        d.put("B2:B41", "=LN(A2)")
        d.put("C2:D41", "=I$2*_xlfn.LOGNORM.DIST($A2,I$3,I$4,FALSE)")
        d.put("E2:F41", "=C2/($C2+$D2)")
        rows(d, "H1", ["In", "Clear", "Searched"], ["share"], ["mu"], ["sigma"], [])
        rows(d, "H6", ["Out", "Clear", "Searched"], ["share"], ["mu"], ["sigma"])
        if step == 1:
            d.put("I2:J4", [0.6, 0.4, 3.2, 4.3, 0.5, 0.5], start=True)
        else:
            d.put("I2:J4", f"='Round {step - 1}'!I7")
        logs = "LOG($A2:$A41)" if slip == "filled" else "LN($A2:$A41)"
        d.put("I7:J7", "=AVERAGE(E2:E41)")
        d.put("I8:J8", "=SUMPRODUCT(E2:E41,$B2:$B41)/SUM(E2:E41)")
        d.put("I9:J9", f"=SQRT(SUMPRODUCT(E2:E41*({logs}-I8)^2)/SUM(E2:E41))")
        rows(d, "H11", ["Log-likelihood", "=SUMPRODUCT(LN(C2:C41+D2:D41))"])
    if slip == "one":
        d.put("Round 4!J3", "='Round 2'!J8")
    d.sheet = "Times"
    rows(d, "D3", ["Result", "Clear", "Searched"])
    d.put("D4:D9", ["Share", "mu", "sigma", "Median, s", "Mean, s", "95th percentile, s"])
    d.put("E4:F6", "='Round 6'!I7")
    d.put("E7:F7", "=EXP(E5)")
    d.put("E8:F8", "=EXP(E5+E6^2/2)")
    d.put("E9:F9", "=_xlfn.LOGNORM.INV(0.95,E5,E6)")
    rows(d, "D11", ["Passengers per position per hour", "=3600/SUMPRODUCT(E4:F4,E8:F8)"])
    d.results = d.keys("Round 6!I7:J9")
    return d


@layout(
    one="the BIC counts the rows of the table, not the bookings",
    filled="the shares average the probabilities of the rows, ignoring the counts",
)
def revenue_analyst(slip):
    """Bookings counted by days before departure, with five runs stacked down the sheet."""
    d = Draft(76, 3, sheet="Segments")
    days = [2, 5, 8, 11, 15, 20, 25, 30, 35, 42, 50, 60, 70, 80, 90]
    counts = [5, 9, 7, 4, 3, 6, 9, 8, 5, 3, 3, 5, 5, 3, 1]
    names = ["Business", "Visiting", "Holiday"]
    rows(d, "A1", ["Booking lead time by segment"], ["Bookings", "=SUM(B6:B20)"])
    for step in range(6):
        t = 6 + 19 * step
        e = t + 14
        d.put(f"A{t - 2}", f"Run {step + 1}" if step < 5 else "Final")
        heads = ["Days out", "Bookings", *names, "Mix", *(f"% {name}" for name in names)]
        rows(d, f"A{t - 1}", [*heads, None, "Parameters", *names])
        d.put(f"K{t}:K{t + 2}", ["Share", "Mean", "SD"])
        if step == 0:
            d.put("A6:A20", days)
            d.put("B6:B20", counts)
            d.put("L6:N8", [0.3, 0.4, 0.3, 5, 30, 75, 5, 10, 15], start=True)
        else:
            d.put(f"A{t}:B{e}", f"=A{t - 19}")
            x, f = f"$A{t - 19}:$A{e - 19}", f"$B{t - 19}:$B{e - 19}"
            r, size = f"G{t - 19}:G{e - 19}", f"G{e - 18}"
            d.put(f"L{t}:N{t}", f"=AVERAGE({r})" if slip == "filled" else f"={size}/$B$2")
            d.put(f"L{t + 1}:N{t + 1}", f"=SUMPRODUCT({f},{r},{x})/{size}")
            d.put(f"L{t + 2}:N{t + 2}", f"=SQRT(SUMPRODUCT({f},{r},({x}-L{t + 1})^2)/{size})")
        d.put(f"C{t}:E{e}", f"=_xlfn.NORM.DIST($A{t},L${t + 1},L${t + 2},0)")
        d.put(f"F{t}:F{e}", f"=SUMPRODUCT(C{t}:E{t},L${t}:N${t})")
        d.put(f"G{t}:I{e}", f"=C{t}*L${t}/$F{t}")
        d.put(f"A{e + 1}", "Bookings by segment")
        d.put(f"G{e + 1}:I{e + 1}", f"=SUMPRODUCT($B{t}:$B{e},G{t}:G{e})")
        rows(d, f"K{t + 4}", ["LL", f"=SUMPRODUCT(B{t}:B{e},LN(F{t}:F{e}))"])
    size = "COUNT(B101:B115)" if slip == "one" else "B2"
    rows(
        d,
        "K106",
        ["Free parameters", 8],
        ["AIC", "=2*L106-2*L105"],
        ["BIC", f"=L106*LN({size})-2*L105"],
        [],
        ["Average fare", 310, 175, 119],
        ["Expected fare", "=SUMPRODUCT(L101:N101,L110:N110)"],
    )
    d.results = d.keys("L101:N103")
    return d


@layout(
    one="the reject limit's constant term has the two spreads the wrong way up",
    filled="the spreads are taken around the means of the row above",
)
def maintenance_engineer(slip):
    """One row per iteration over a named range of torques, and a limit from a quadratic."""
    d = Draft(36, 2, sheet="Fit")
    rows(d, "Readings!A1", ["Flap track fairing bolts, breakaway torque"], [])
    rows(d, "Readings!A3", ["Position", "Torque Nm", "Disposition"])
    d.put("Readings!A4:A39", [f"{side}-{i:02}" for side in ("LH", "RH") for i in range(1, 19)])
    d.put("Readings!B4:B39", sample(4, 1, (10, 27.5, 2.8), (26, 34, 1.5)))
    d.put("Readings!C4:C39", '=IF(B4<Limit,"REJECT","OK")')
    d.names = {"Torque": "Readings!$B$4:$B$39", "Limit": "Fit!$K$8"}
    d.put("A1", "Relaxed (1) and sound (2) fasteners")
    rows(d, "A3", ["Iter", "w1", "w2", "mean1", "mean2", "sd1", "sd2", "lnL"])
    d.put("A4:A19", np.arange(16))
    d.put("B4:G4", [0.5, 0.5, 26, 35, 3, 3], start=True)
    both = "($B4*NORMDIST(Torque,$D4,$F4,FALSE)+$C4*NORMDIST(Torque,$E4,$G4,FALSE))"
    r = f"B4*NORMDIST(Torque,D4,F4,FALSE)/{both}"
    centre = "D4" if slip == "filled" else "D5"
    d.put("B5:C19", f"=SUMPRODUCT({r})/COUNT(Torque)")
    d.put("D5:E19", f"=SUMPRODUCT(Torque*{r})/(B5*COUNT(Torque))")
    d.put("F5:G19", f"=SQRT(SUMPRODUCT((Torque-{centre})^2*{r})/(B5*COUNT(Torque)))")
    d.put("H4:H19", f"=SUMPRODUCT(LN{both})")
    ratio = "B19*F19/(C19*G19)" if slip == "one" else "B19*G19/(C19*F19)"
    rows(
        d,
        "J3",
        ["Where the two curves cross"],
        ["a", "=1/(2*G19^2)-1/(2*F19^2)"],
        ["b", "=D19/F19^2-E19/G19^2"],
        ["c", f"=E19^2/(2*G19^2)-D19^2/(2*F19^2)+LN({ratio})"],
        ["Discriminant", "=K5^2-4*K4*K6"],
        ["Reject below, Nm", "=(-K5-SQRT(K7))/(2*K4)"],
        ["Limit, lbf in", "=Limit*8.8507"],
        ["Rejected", '=COUNTIF(Readings!C4:C39,"REJECT")'],
        ["Relaxed bolts missed", "=1-NORMDIST(Limit,D19,F19,TRUE)"],
    )
    d.results = d.keys("B19:G19")
    return d


@layout(
    one="one squared deviation is typed in, worked out from the starting mean",
    filled="the exponent squares the variance, as if it were the standard deviation",
)
def trainee_meteorologist(slip):
    """Every equation of the course notes in its own column, for three iterations."""
    d = Draft(14, 2, sheet="Exercise 6")
    rows(d, "A1", ["Exercise 6: afternoon temperature with and without a sea breeze"])
    heads = ["Day", "T (deg C)", "f1 (6.1)", "f2 (6.1)", "p(T) (6.2)", "g1 (6.3)", "g2 (6.3)"]
    heads += ["g1*T", "g2*T", "(T-mu1)^2", "(T-mu2)^2", "g1*dev^2", "g2*dev^2", "ln p(T)"]
    rows(d, "A3", ["Step 0", "Breeze", "No breeze"], ["prior"], ["mu"], ["variance"])
    d.put("B4:C6", [0.5, 0.5, 17, 25, 6, 6], start=True)
    for step in range(3):
        p = 4 + 23 * step
        t, e, s, q = p + 6, p + 19, p + 20, p + 23
        rows(d, f"A{t - 2}", [f"Iteration {step + 1}: E step"], heads)
        d.put(f"A{t}:A{e}", np.arange(1, 15))
        d.put(f"B{t}:B{e}", "=$B10" if step else sample(5, 1, (6, 18.5, 1.5), (8, 23.5, 2)))
        v = f"B${p + 2}"
        under = f"{v}^2" if slip == "filled" else v
        d.put(f"C{t}:D{e}", f"=1/SQRT(2*PI()*{v})*EXP(-(($B{t}-B${p + 1})^2)/(2*{under}))")
        d.put(f"E{t}:E{e}", f"=$B${p}*C{t}+$C${p}*D{t}")
        d.put(f"F{t}:G{e}", f"=B${p}*C{t}/$E{t}")
        d.put(f"H{t}:I{e}", f"=F{t}*$B{t}")
        d.put(f"J{t}:K{e}", f"=($B{t}-B${q + 1})^2")
        d.put(f"L{t}:M{e}", f"=F{t}*J{t}")
        d.put(f"N{t}:N{e}", f"=LN(E{t})")
        d.put(f"A{s}", "Sum")
        d.put(f"F{s}:N{s}", f"=SUM(F{t}:F{e})")
        rows(d, f"A{q - 1}", [f"Iteration {step + 1}: M step", "Breeze", "No breeze"])
        d.put(f"A{q}:A{q + 2}", ["prior (6.4)", "mu (6.5)", "variance (6.6)"])
        d.put(f"B{q}:C{q}", f"=F{s}/14")
        d.put(f"B{q + 1}:C{q + 1}", f"=H{s}/F{s}")
        d.put(f"B{q + 2}:C{q + 2}", f"=L{s}/F{s}")
    if slip == "one":
        d.put("K35", round((d.cells[d.keys("B12")[0]] - 25) ** 2, 1))
    rows(
        d,
        "A77",
        ["Standard deviation", "=SQRT(B75)", "=SQRT(C75)"],
        ["Q1: cooling by the breeze", "=C74-B74"],
        ["Q2: does ln L rise?", '=IF(AND(N47>N24,N70>N47),"yes","no")'],
    )
    d.results = d.keys("B73:C75")
    return d


@layout(
    one="one mean's ranges stop a column short of the last flight",
    filled="the densities are cumulative",
)
def noise_officer(slip):
    """A column for each flight, and two rows for each of ten passes with parameters at the left."""
    d = Draft(28, 2, sheet="Monitor 2")
    d.put("A1", "Night movements at monitor 2, LAmax in dB")
    d.put("G3:G4", ["Event", "LAmax"])
    d.put("H3:AI3", np.arange(1, 29))
    d.put("H4:AI4", sample(6, 1, (16, 68, 2.4), (12, 76, 2.8)))
    rows(d, "A5", ["Pass", "Fleet", "Share", "Mean", "SD", "Events"])
    d.put("C6:E7", [0.5, 65, 4, 0.5, 80, 4], start=True)
    kind = "TRUE" if slip == "filled" else "FALSE"
    for step in range(11):
        a, b = 6 + 3 * step, 7 + 3 * step
        rows(d, f"A{a}", [step, "Quiet"], [None, "Loud"])
        d.put(f"G{a}:G{b}", ["P quiet", "P loud"])
        quiet, loud = (f"$C{i}*_xlfn.NORM.DIST(H$4,$D{i},$E{i},{kind})" for i in (a, b))
        d.put(f"H{a}:AI{a}", f"={quiet}/({quiet}+{loud})")
        d.put(f"H{b}:AI{b}", f"=1-H{a}")
        d.put(f"F{a}:F{b}", f"=SUM(H{a}:AI{a})")
        if step:
            r, size = f"H{a - 3}:AI{a - 3}", f"F{a - 3}"
            d.put(f"C{a}:C{b}", f"={size}/COUNT($H$4:$AI$4)")
            d.put(f"D{a}:D{b}", f"=SUMPRODUCT({r},$H$4:$AI$4)/{size}")
            d.put(f"E{a}:E{b}", f"=(SUMPRODUCT({r},($H$4:$AI$4-D{a})^2)/{size})^0.5")
    if slip == "one":
        d.put("D28", "=SUMPRODUCT(H25:AH25,$H$4:$AH$4)/F25")
    d.put("G39", "Fleet")
    d.put("H39:AI39", '=IF(H37>0.5,"Loud","Quiet")')
    rows(
        d,
        "A41",
        ["Loud events", '=COUNTIF(H39:AI39,"Loud")'],
        ["Energy average, dB", "=10*LOG10(SUMPRODUCT(10^(H4:AI4/10))/COUNT(H4:AI4))"],
        ["Loud fleet over 80 dB", "=1-_xlfn.NORM.DIST(80,D37,E37,TRUE)"],
    )
    d.results = d.keys("C36:E37")
    return d


@layout(
    one="the log-likelihood's sum starts below the first invoice",
    filled="the spot density uses the contract standard deviation",
)
def fuel_buyer(slip):
    """Solver maximises the log-likelihood of price premiums, beside a single normal for scale."""
    d = Draft(45, 2, sheet="Premiums")
    d.put("A1", "Jet A-1 premium over the index, USD per tonne")
    d.put("A2", "Solver: max J10 by changing J4 and J5:K6, GRG Nonlinear, 0.01 <= J4 <= 0.99")
    rows(d, "A3", ["Invoice", "Paid", "Index", "Premium", "Contract", "Spot", "ln L"])
    index = sample(70, 0, (45, 780, 25))
    premium = sample(7, 0, (30, 42, 6), (15, 71, 12))
    d.put("A4:A48", [f"F-{2301 + i}" for i in range(45)])
    d.put("B4:B48", index + premium)
    d.put("C4:C48", index)
    d.put("D4:D48", "=B4-C4")
    d.put("E4:E48", "=_xlfn.NORM.DIST(D4,$J$5,$J$6,FALSE)")
    d.put("F4:F48", f"=_xlfn.NORM.DIST(D4,$K$5,${'J' if slip == 'filled' else 'K'}$6,FALSE)")
    d.put("G4:G48", "=LN($J$4*E4+$K$4*F4)")
    rows(d, "I3", [None, "Contract", "Spot"], ["Share", None, "=1-J4"], ["Mean"], ["SD"])
    x, share, mean, sd = premium[:, None], np.full(2, 0.5), np.array([40, 70]), np.full(2, 10)
    for _ in range(500):
        r = share / sd * np.exp(-0.5 * ((x - mean) / sd) ** 2)
        r /= r.sum(1, keepdims=True)
        share, mean = r.mean(0), (r * x).sum(0) / r.sum(0)
        sd = np.sqrt((r * (x - mean) ** 2).sum(0) / r.sum(0))
    d.put("J4", share[0].round(7), start=True)
    d.put("J5:K6", np.r_[mean, sd].round(6), start=True)
    single = "=SUMPRODUCT(LN(_xlfn.NORM.DIST(D4:D48,AVERAGE(D4:D48),_xlfn.STDEV.P(D4:D48),FALSE)))"
    rows(
        d,
        "I9",
        [None, "Two groups", "One group"],
        ["Log-likelihood", "=SUM(G5:G48)" if slip == "one" else "=SUM(G4:G48)", single],
        ["Parameters", 5, 2],
        ["AIC", "=2*J11-2*J10", "=2*K11-2*K10"],
        [],
        ["Tonnes a year", 18000],
        ["Saving if all on contract", "=J14*K4*(K5-J5)"],
    )
    d.results = d.keys("J10")
    return d


@layout(
    one="one round's share of the raised group is copied from the round before",
    filled="the new staff are scored with the first guess of the spreads",
)
def occupational_health_nurse(slip):
    """A column of chances per round, group figures on a second sheet, new staff on a third."""
    d = Draft(34, 2, sheet="Audiograms")
    d.put("A1", "Ramp staff, threshold at 4 kHz (dB HL), and chance of the raised group")
    rows(
        d, "A3", ["Staff no.", "Left", "Right", "Both ears", *(f"Round {i + 1}" for i in range(9))]
    )
    level, gap = sample(8, 1, (22, 13, 5), (12, 37, 9)), sample(80, 1, (34, 0, 3))
    d.put("A4:A37", [f"R{310 + 3 * i}" for i in range(34)])
    d.put("B4:B37", 5 * ((level + gap) / 5).round())
    d.put("C4:C37", 5 * ((level - gap) / 5).round())
    d.put("D4:D37", "=AVERAGE(B4:C4)")
    d.put("Groups!A1:K1", ["Round", "First guess", *range(1, 10)])
    labels = ["Raised share", "Raised mean", "Raised SD", "Normal mean", "Normal SD"]
    d.put("Groups!A2:A6", labels)
    d.put("Groups!B2:B6", [0.3, 40, 10, 10, 10], start=True)
    raised = "Groups!B$2*_xlfn.NORM.DIST($D4,Groups!B$3,Groups!B$4,FALSE)"
    normal = "(1-Groups!B$2)*_xlfn.NORM.DIST($D4,Groups!B$5,Groups!B$6,FALSE)"
    d.put("E4:M37", f"={raised}/({raised}+{normal})")
    x, r = "Audiograms!$D$4:$D$37", "Audiograms!E$4:E$37"
    d.put("Groups!C2:K2", f"=AVERAGE({r})")
    d.put("Groups!C3:K3", f"=SUMPRODUCT({r},{x})/SUM({r})")
    d.put("Groups!C4:K4", f"=SQRT(SUMPRODUCT({r},({x}-C3)^2)/SUM({r}))")
    d.put("Groups!C5:K5", f"=SUMPRODUCT(1-{r},{x})/(34-SUM({r}))")
    d.put("Groups!C6:K6", f"=SQRT(SUMPRODUCT(1-{r},({x}-C5)^2)/(34-SUM({r})))")
    if slip == "one":
        d.put("Groups!H2", "=G2")
    d.sheet = "New staff"
    rows(
        d, "A1", ["Staff no.", "Left", "Right", "Both ears", "Raised", "Normal", "Chance", "Action"]
    )
    d.put("A2:A7", [f"R{501 + i}" for i in range(6)])
    d.put("B2:C7", [10, 5, 20, 25, 35, 45, 15, 15, 25, 30, 20, 15])
    d.put("D2:D7", "=AVERAGE(B2:C2)")
    c = "B" if slip == "filled" else "K"
    d.put("E2:E7", f"=Groups!$K$2*_xlfn.NORM.DIST(D2,Groups!$K$3,Groups!${c}$4,FALSE)")
    d.put("F2:F7", f"=(1-Groups!$K$2)*_xlfn.NORM.DIST(D2,Groups!$K$5,Groups!${c}$6,FALSE)")
    d.put("G2:G7", "=E2/(E2+F2)")
    d.put("H2:H7", '=IF(G2>=0.8,"Refer",IF(G2>=0.3,"Retest in 6 months","Routine"))')
    d.results = d.keys("Groups!K2:K6")
    return d


@layout(
    one="one iteration's statistics multiply the responsibilities of the iteration before",
    filled="the variance subtracts the mean, not its square",
)
def operations_research_graduate(slip):
    """Rows of (1, x, x^2) times natural parameters, a softmax, and statistics by MMULT."""
    d = Draft(54, 3, sheet="EM")
    rows(d, "A1", ["Taxi-out minutes, K = 3"], ["n", "=ROWS(Phi)"])
    rows(d, "A16", ["1", "x", "x^2"])
    d.put("A17:A70", [1] * 54)
    d.put("B17:B70", sample(9, 1, (22, 9, 1.4), (20, 15, 2), (12, 24, 3.2)))
    d.put("C17:C70", "=B17^2")
    d.names = {"Phi": "EM!$A$17:$C$70"}
    d.put(
        "D3:D14", ["t", "pi", "mu", "var", "eta0", "eta1", "eta2", "S0", "S1", "S2", "ll", "gain"]
    )
    d.put("E4:F4", [0.4, 0.3], start=True)
    d.put("G4:G6", [0.3, 26, 9], start=True)
    d.put("E5:F6", [8, 16, 9, 9], start=True)
    for step in range(8):
        a, _, c, total, p, _, q, _, u, _, w = (letter(4 + 8 * step + i) for i in range(11))
        d.put(f"{a}3", step)
        if step == 7:
            break
        rows(d, f"{a}16", ["log p1", "log p2", "log p3", "logsumexp", "r1", "r2", "r3"])
        d.put(f"{a}7:{c}7", f"=LN({a}4)-0.5*LN(2*PI()*{a}6)-{a}5^2/(2*{a}6)")
        d.put(f"{a}8:{c}8", f"={a}5/{a}6")
        d.put(f"{a}9:{c}9", f"=-1/(2*{a}6)")
        d.put(f"{a}17:{c}70", f"{{=MMULT(Phi,{a}7:{c}9)}}")
        z = f"{a}17:{c}17"
        d.put(f"{total}17:{total}70", f"=MAX({z})+LN(SUMPRODUCT(EXP({z}-MAX({z}))))")
        d.put(f"{p}17:{q}70", f"=EXP({a}17-${total}17)")
        r = "AG17:AI70" if slip == "one" and step == 4 else f"{p}17:{q}70"
        d.put(f"{a}10:{c}12", f"{{=MMULT(TRANSPOSE(Phi),{r})}}")
        d.put(f"{a}13", f"=SUM({total}17:{total}70)")
        if step:
            d.put(f"{a}14", f"={a}13-{letter(8 * step - 4)}13")
        d.put(f"{u}4:{w}4", f"={a}10/$B$2")
        d.put(f"{u}5:{w}5", f"={a}11/{a}10")
        d.put(f"{u}6:{w}6", f"={a}12/{a}10-{u}5" + ("" if slip == "filled" else "^2"))
    d.results = d.keys("BI4:BK6")
    return d


@layout(
    one="one group's size sums down to the totals row, and so counts twice",
    filled="the final label calls a turn slow when the routine probability is above a half",
)
def duty_manager(slip):
    """A colleague's template with spare rows, plus added totals, checks and a handover note."""
    d = Draft(31, 2, sheet="Turns (2)")
    rows(d, "A1", ["Turnaround minutes, pier B (copy of the pier A sheet)"], ["Paste into B10:B49"])
    rows(d, "A3", ["Turns", "=COUNT(B10:B49)"])
    d.put("B5:B7", ["Share", "Average", "Spread"])
    rows(d, "A9", ["Stand", "Minutes"])
    d.put("A10:A40", [f"B{1 + 5 * i % 12}" for i in range(31)])
    d.put("B10:B40", sample(10, 0, (21, 36, 4), (10, 54, 8)))
    rows(d, "A50", ["TOTAL", "=SUM(B10:B49)"], ["Turns add up?"], ["Shares add up?"])
    d.put("A53", "Minutes add up?")
    d.put("C5:D7", [0.5, 0.5, 35, 60, 8, 8], start=True)
    for step in range(7):
        a, b, p, q, check = (letter(2 + 6 * step + i) for i in range(5))
        rows(d, f"{a}3", [f"Go {step + 1}" if step < 6 else "FINAL"], ["Routine", "Slow"])
        rows(d, f"{a}9", ["Routine", "Slow", "% routine", "% slow", "Check"])
        d.put(f"{a}10:{b}49", f'=IF($B10="","",{a}$5*NORMDIST($B10,{a}$6,{a}$7,FALSE))')
        d.put(f"{p}10:{q}49", f'=IF($B10="","",{a}10/(${a}10+${b}10))')
        d.put(f"{check}10:{check}49", f'=IF($B10="","",{p}10+{q}10)')
        d.put(f"{p}50:{check}50", f"=SUM({p}10:{p}49)")
        d.put(f"{check}51", f'=IF(ABS({check}50-$B$3)<0.001,"OK","CHECK")')
        d.put(f"{check}52", f'=IF(ROUND({a}5+{b}5,6)=1,"OK","CHECK")')
        if step:
            d.put(
                f"{check}53", f'=IF(ABS(SUMPRODUCT({a}5:{b}5,{a}6:{b}6)*$B$3-$B$50)<1,"OK","CHECK")'
            )
        if step < 6:
            u, v, r = letter(8 + 6 * step), letter(9 + 6 * step), f"{p}10:{p}49"
            d.put(f"{u}5:{v}5", f"=SUM({r})/$B$3")
            d.put(f"{u}6:{v}6", f"=SUMPRODUCT({r},$B10:$B49)/SUM({r})")
            d.put(f"{u}7:{v}7", f"=SQRT(SUMPRODUCT({r},($B10:$B49-{u}6)^2)/SUM({r}))")
    if slip == "one":
        d.put("AB5", "=SUM(X10:X50)/$B$3")
    d.put("AR9", "Type")
    d.put(
        "AR10:AR49",
        f'=IF(B10="","",IF({"AO" if slip == "filled" else "AP"}10>0.5,"Slow","Routine"))',
    )
    tab = "'Turns (2)'!"
    rows(
        d,
        "Handover!A1",
        ["Pier B handover", "Turns", "Minutes"],
        ["Routine"],
        ["Slow"],
        ["Total", "=SUM(B2:B3)", "=SUM(C2:C3)"],
        ["All turns counted?", f'=IF(B4={tab}B3,"OK","CHECK")'],
        ["Failed checks", f'=COUNTIF({tab}C51:AQ53,"CHECK")'],
        ["Extra minutes on a slow turn", f"=ROUND({tab}AN6-{tab}AM6,0)"],
    )
    d.put("Handover!B2:B3", f"=COUNTIF({tab}$AR$10:$AR$49,A2)")
    d.put("Handover!C2:C3", f"=SUMIF({tab}$AR$10:$AR$49,A2,{tab}$B$10:$B$49)")
    d.results = d.keys("AM5:AN7")
    return d
