"""Mixture fits from the shops and offices of a high street."""

import numpy as np

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable

NORM = "_xlfn.NORM.DIST"


def sample(seed, groups, digits):
    """Shuffled values from (count, mean, standard deviation) groups."""
    random = np.random.default_rng(seed)
    values = np.concatenate([random.normal(mean, sd, count) for count, mean, sd in groups])
    return random.permutation(values).round(digits)


def column(index):
    return (column(index // 26 - 1) if index >= 26 else "") + chr(65 + index % 26)


def line(d, address, *contents, down=False, start=False):
    """Type one thing in each cell, going right or down from the address."""
    ((sheet, row, left),) = d.keys(address)
    for i, content in enumerate(contents):
        cell = f"{column(left)}{row + 1 + i}" if down else f"{column(left + i)}{row + 1}"
        d.put(f"{sheet}!{cell}", content, start=start)


def joint(x, weights, means, sds):
    return weights * np.exp(-0.5 * ((x[:, None] - means) / sds) ** 2) / sds / np.sqrt(2 * np.pi)


def step(x, weights, means, sds):
    shares = joint(x, weights, means, sds)
    shares /= shares.sum(1, keepdims=True)
    sizes = shares.sum(0)
    means = x @ shares / sizes
    return sizes / len(x), means, np.sqrt((shares * (x[:, None] - means) ** 2).sum(0) / sizes)


@layout(
    one="in round 6 the rack oven's mean is divided by the deck oven's count",
    filled="every spread is taken around the previous round's mean",
)
def bakery_analyst(slip):
    """Loaf weights, with seven rounds side by side and each round's estimates above its columns."""
    d = Draft(40, 2, sheet="Loaves")
    d.put("A1", "800 g white tin: which oven baked it?")
    line(d, "B3", "Guess")
    line(d, "B4", "Deck", "Rack")
    d.put("A5:A8", ["Loaves", "Share", "Mean (g)", "SD (g)"])
    d.put("B6:C8", [0.5, 0.5, 795, 835, 15, 15], start=True)
    line(d, "A10", "Loaf", "Weight (g)", "Under 800?")
    d.put("A11:A50", np.arange(1, 41))
    d.put("B11:B50", sample(11, [(24, 804, 7), (16, 826, 9)], 0))
    d.put("C11:C50", '=IF(B11<800,"LIGHT","")')
    line(d, "A52", "Average", "=AVERAGE(B11:B50)", '=COUNTIF(C11:C50,"LIGHT")')
    x, before = "$B$11:$B$50", "BC"
    for i in range(7):
        a, b, p, q = (column(4 + 5 * i + j) for j in range(4))
        d.put(f"{a}3", f"Round {i + 1}")
        d.put(f"{p}4:{q}4", ["Deck", "Rack"])
        d.put(f"{b}5:{b}8", ["Loaves", "Share", "Mean (g)", "SD (g)"])
        line(d, f"{a}10", "Deck score", "Rack score", "P(deck)", "P(rack)")
        old = before[0]
        d.put(f"{a}11:{b}50", f"={old}$6*{NORM}($B11,{old}$7,{old}$8,FALSE)")
        d.put(f"{p}11:{p}50", f"={a}11/({a}11+{b}11)")
        d.put(f"{q}11:{q}50", f"=1-{p}11")
        d.put(f"{p}5:{q}5", f"=SUM({p}11:{p}50)")
        d.put(f"{p}6:{q}6", f"={p}5/COUNT({x})")
        d.put(f"{p}7:{q}7", f"=SUMPRODUCT({p}11:{p}50,{x})/{p}5")
        centre = old if slip == "filled" else p
        d.put(f"{p}8:{q}8", f"=SQRT(SUMPRODUCT({p}11:{p}50,({x}-{centre}7)^2)/{p}5)")
        if slip == "one" and i == 5:
            d.put(f"{q}7", f"=SUMPRODUCT({q}11:{q}50,{x})/{p}5")
        before = p, q
    line(d, "A54", "For production", "Deck", "Rack")
    d.put("A55:A57", ["Mean (g)", "Giveaway (g)", "Expected under 800 g"])
    d.put("B55:C55", f"=ROUND({p}7,1)")
    d.put("B56:C56", f"={p}7-800")
    d.put("B57:C57", f"={NORM}(800,{p}7,{p}8,TRUE)")
    d.results = d.keys(f"{p}6:{q}8")
    return d


@layout(
    one="the cutoff's constant term has the ratio inside its logarithm upside down",
    filled="the high segment's variance is divided by all accounts, not by its own share of them",
)
def credit_analyst(slip):
    """Log balances. A row for each iteration, posteriors on another tab, and a quadratic cutoff."""
    d = Draft(60, 2, sheet="Model")
    line(d, "Accounts!A1", "Account", "Balance (£)", "ln balance", "Segment")
    d.put("Accounts!A2:A61", [f"BS{40100 + 7 * i}" for i in range(60)])
    d.put("Accounts!B2:B61", np.exp(sample(12, [(38, 6.9, 0.7), (22, 9.2, 0.55)], 6)).round(2))
    d.put("Accounts!C2:C61", "=LN(B2)")
    d.names["LnBal"] = "Accounts!$C$2:$C$61"
    d.put("A1", "Unsecured balances: two-segment lognormal model")
    line(d, "A2", "Accounts", "=COUNT(LnBal)")
    line(d, "A4", "Iter", "w low", "w high", "mu low", "mu high", "var low", "var high", "Move")
    d.put("A5:A17", np.arange(13))
    quartiles = [f"=QUARTILE(LnBal,{q})" for q in (1, 3)]
    line(d, "B5", 0.5, 0.5, *quartiles, "=VARP(LnBal)/2", "=VARP(LnBal)/2", start=True)
    d.put("Posterior!A1", "P(high segment) by iteration")
    d.put("Posterior!A2", "ln balance")
    d.put("Posterior!A3:A62", "=Accounts!C2")
    for i in range(1, 13):
        c, r = column(i), 5 + i
        low, high = (
            f"Model!${w}${r - 1}*{NORM}($A3,Model!${m}${r - 1},SQRT(Model!${v}${r - 1}),0)"
            for w, m, v in ("BDF", "CEG")
        )
        d.put(f"Posterior!{c}2", i)
        d.put(f"Posterior!{c}3:{c}62", f"={high}/({low}+{high})")
        p = f"Posterior!{c}$3:{c}$62"
        size = "$B$2" if slip == "filled" else f"(C{r}*$B$2)"
        line(
            d,
            f"B{r}",
            f"=1-C{r}",
            f"=AVERAGE({p})",
            f"=SUMPRODUCT(1-{p},LnBal)/(B{r}*$B$2)",
            f"=SUMPRODUCT({p},LnBal)/(C{r}*$B$2)",
            f"=SUMPRODUCT(1-{p},(LnBal-D{r})^2)/(B{r}*$B$2)",
            f"=SUMPRODUCT({p},(LnBal-E{r})^2)/{size}",
        )
    d.put("H6:H17", "=MAX(ABS(D6-D5),ABS(E6-E5))")
    d.put("J4:J10", ["Cutoff", "a", "b", "c", "ln cutoff", "Cutoff (£)", "Exposure above (£)"])
    ratio = "C17*SQRT(F17)/(B17*SQRT(G17))" if slip == "one" else "B17*SQRT(G17)/(C17*SQRT(F17))"
    line(
        d,
        "K5",
        "=1/(2*G17)-1/(2*F17)",
        "=D17/F17-E17/G17",
        f"=E17^2/(2*G17)-D17^2/(2*F17)+LN({ratio})",
        "=(-K6-SQRT(K6^2-4*K5*K7))/(2*K5)",
        "=EXP(K8)",
        '=SUMIF(Accounts!B2:B61,">"&K9)',
        down=True,
    )
    d.put("Accounts!D2:D61", '=IF(B2>Model!$K$9,"High","Low")')
    d.results = d.keys("B17:G17")
    return d


@layout(
    one="in iteration 4 the second variance is weighted by the first component's responsibilities",
    filled="every density is given the variance where it needs the standard deviation",
)
def msc_student(slip):
    """Bishop's notation and equation numbers, in five blocks pasted one under another."""
    d = Draft(18, 3, sheet="EM")
    d.put("A1", "EM for Gaussian mixtures (PRML section 9.2.2), D = 1")
    line(d, "A2", "N", "=COUNT(B10:B27)", "K", 3)
    line(d, "F3", "Initialise", "k=1", "k=2", "k=3")
    d.put("F4:F6", ["μ_k", "Σ_k", "π_k"])
    d.put("G4:I5", [0, 4, 8, 2, 2, 2], start=True)
    d.put("G6:I6", "=1/$D$2", start=True)
    old = 4
    for i in range(5):
        t, e = 10 + 27 * i, 27 + 27 * i
        line(d, f"A{t - 2}", "Iteration", i + 1, "E step (9.23)")
        terms = [f"π_{k} N(x_n|μ_{k},Σ_{k})" for k in "123"]
        gammas = [f"γ(z_n{k})" for k in "123"]
        line(d, f"A{t - 1}", "n", "x_n", *terms, "p(x_n)", *gammas, "ln p(x_n)")
        d.put(f"A{t}:A{e}", np.arange(1, 19))
        values = sample(13, [(6, 1, 0.9), (7, 4.4, 0.9), (5, 8, 1.1)], 2)
        d.put(f"B{t}:B{e}", "=B10" if i else values)
        sd = f"G${old + 1}" if slip == "filled" else f"SQRT(G${old + 1})"
        d.put(f"C{t}:E{e}", f"=G${old + 2}*{NORM}($B{t},G${old},{sd},FALSE)")
        d.put(f"F{t}:F{e}", f"=SUM(C{t}:E{t})")
        d.put(f"G{t}:I{e}", f"=C{t}/$F{t}")
        d.put(f"J{t}:J{e}", f"=LN(F{t})")
        d.put(f"E{e + 2}", "M step")
        labels = ["N_k (9.27)", "μ_k new (9.24)", "Σ_k new (9.25)", "π_k new (9.26)"]
        d.put(f"F{e + 2}:F{e + 5}", labels)
        x, gamma, old = f"$B{t}:$B{e}", f"G{t}:G{e}", e + 3
        d.put(f"G{e + 2}:I{e + 2}", f"=SUM({gamma})")
        d.put(f"G{old}:I{old}", f"=(1/G{e + 2})*SUMPRODUCT({gamma},{x})")
        d.put(f"G{e + 4}:I{e + 4}", f"=(1/G{e + 2})*SUMPRODUCT({gamma},{x}-G{old},{x}-G{old})")
        d.put(f"G{e + 5}:I{e + 5}", f"=G{e + 2}/$B$2")
        if slip == "one" and i == 3:
            d.put(f"H{e + 4}", f"=(1/H{e + 2})*SUMPRODUCT({gamma},{x}-H{old},{x}-H{old})")
        line(d, f"A{e + 2}", "ln p(X|μ,Σ,π) (9.28)", f"=SUM(J{t}:J{e})")
        line(d, f"L{3 + i}", i + 1, f"=B{e + 2}")
    line(d, "L2", "Iteration", "ln p(X)", "Went up?")
    d.put("N4:N7", "=M4>=M3")
    d.results = d.keys(f"G{old}:I{old + 2}")
    return d


@layout(
    one="the copied tab for step 5 still takes one standard deviation from step 3",
    filled="the final labels compare the two probabilities the wrong way round",
)
def gym_data_person(slip):
    """Resting heart rates. Each step is a copy of the last tab, relinked at the top."""
    d = Draft(36, 2, sheet="Members")
    line(d, "A1", "Member", "Resting HR")
    d.put("A2:A37", [f"M{2001 + 13 * i}" for i in range(36)])
    d.put("B2:B37", sample(14, [(13, 56, 4.5), (23, 72, 7)], 0))
    line(d, "E1", "First guess", "Mean", "SD", "Share")
    d.put("E2:E3", ["Trained", "Casual"])
    d.put("F2:H3", [50, 10, 0.5, 80, 10, 0.5], start=True)
    for i in range(1, 7):
        s = f"Step {i}!"
        line(d, s + "A1", "Coming in", "Mean", "SD", "Share")
        line(d, s + "F1", "Going out", "Mean", "SD", "Share")
        for c in "AF":
            d.put(f"{s}{c}2:{c}3", ["Trained", "Casual"])
        d.put(s + "B2:D3", f"='Step {i - 1}'!G2" if i > 1 else "=Members!F2")
        pairs = [f"{a} {b}" for a in ("Fit", "P", "P x HR", "P x dev²") for b in "TC"]
        line(d, s + "A5", "HR", *pairs)
        d.put(s + "A6:A41", "=Members!B2")
        for r, (f, p, m, v) in enumerate(("BDFH", "CEGI"), 2):
            d.put(f"{s}{f}6:{f}41", f"={NORM}(A6,$B${r},$C${r},FALSE)*$D${r}")
            d.put(f"{s}{p}6:{p}41", f"={f}6/SUM(B6:C6)")
            d.put(f"{s}{m}6:{m}41", f"={p}6*A6")
            d.put(f"{s}{v}6:{v}41", f"={p}6*(A6-$G${r})^2")
            line(d, f"{s}G{r}", f"={m}42/{p}42", f"=SQRT({v}42/{p}42)", f"={p}42/(D42+E42)")
        d.put(s + "A42", "Total")
        d.put(s + "D42:I42", "=SUM(D6:D41)")
    if slip == "one":
        d.put("Step 5!C3", "='Step 3'!H3")
    line(d, "Result!A1", "Member", "Resting HR", "P trained", "P casual", "Programme")
    d.put("Result!A2:B37", "=Members!A2")
    d.put("Result!C2:D37", "='Step 6'!D6")
    d.put("Result!E2:E37", f'=IF(C2{"<" if slip == "filled" else ">"}D2,"Trained","Casual")')
    line(d, "Result!G1", "Group", "Mean", "SD", "Share", "Members")
    d.put("Result!G2:J3", "='Step 6'!F2")
    d.put("Result!K2:K3", "=COUNTIF($E$2:$E$37,G2)")
    d.results = d.keys("Step 6!G2:I3")
    return d


@layout(
    one="one mean in the last cycle sums a range that starts a row late",
    filled="the log-likelihood counts each row of the table once, whatever its frequency",
)
def optician_researcher(slip):
    """Pupillary distances tallied by millimetre, with each count split between two groups."""
    counts = [1, 2, 4, 6, 7, 5, 4, 3, 4, 6, 9, 10, 8, 5, 3, 1]
    d = Draft(sum(counts), 2, sheet="PD survey")
    d.put("A1", "Pupillary distance at family appointments")
    line(d, "A4", "PD (mm)", "Patients")
    d.put("A5:A20", np.arange(52, 68))
    d.put("B5:B20", counts)
    line(d, "A21", "Total", "=SUM(B5:B20)")
    line(d, "A23", "Start", "Child", "Adult")
    d.put("A24:A26", ["Proportion", "Mean", "SD"])
    d.put("B24:C26", [0.5, 0.5, 55, 65, 3, 3], start=True)
    x, old = "$A$5:$A$20", "BC"
    for i in range(10):
        mix, a, b = (column(4 + 4 * i + j) for j in range(3))
        d.put(f"{mix}3", f"Cycle {i + 1}")
        line(d, f"{mix}4", "Mixture density", "Children", "Adults")
        terms = [f"{c}$24*NORMDIST($A5,{c}$25,{c}$26,FALSE)" for c in old]
        d.put(f"{mix}5:{mix}20", "=" + "+".join(terms))
        d.put(f"{a}5:{b}20", f"=$B5*{terms[0]}/${mix}5")
        d.put(f"{a}21:{b}21", f"=SUM({a}5:{a}20)")
        d.put(f"{mix}24:{mix}27", ["Proportion", "Mean", "SD", "Log L going in"])
        d.put(f"{a}24:{b}24", f"={a}21/$B$21")
        d.put(f"{a}25:{b}25", f"=SUMPRODUCT({x},{a}5:{a}20)/{a}21")
        d.put(f"{a}26:{b}26", f"=SQRT(SUMPRODUCT({x}^2,{a}5:{a}20)/{a}21-{a}25^2)")
        frequency = "" if slip == "filled" else "$B$5:$B$20,"
        d.put(f"{a}27", f"=SUMPRODUCT({frequency}LN({mix}5:{mix}20))")
        old = a, b
    if slip == "one":
        d.put(f"{a}25", f"=SUMPRODUCT($A$6:$A$20,{a}6:{a}20)/{a}21")
    d.put("C4", "Expected")
    d.put("C5:C20", f"=$B$21*{mix}5")
    line(d, "A29", "For the poster", "Child", "Adult")
    d.put("A30:A34", ["Proportion", "Mean", "SD", "Log L", "Chi-square"])
    d.put("B30:C32", f"={a}24")
    line(d, "B33", f"={a}27", "=SUMPRODUCT((B5:B20-C5:C20)^2/C5:C20)", down=True)
    d.results = d.keys(f"{a}24:{b}26")
    return d


@layout(
    one="Solver's objective leaves out the last two clients",
    filled="the new clients' probabilities use the cumulative distribution for high mileage",
)
def insurance_broker(slip):
    """Annual mileages. Solver has maximised a log-likelihood, and a second tab scores enquiries."""
    d = Draft(50, 2, sheet="Book")
    x = sample(16, [(32, 7.5, 1.9), (18, 15.5, 3.2)], 1)
    fit = np.array([[0.5, 0.5], [7, 16], [3, 3]])
    for _ in range(1000):
        fit = step(x, *fit)
    weights, means, sds = np.round(fit, 7)
    d.put("A1", "Motor book: low and high mileage clients")
    line(d, "A3", "Policy", "Miles (000s)", "Low", "High", "Log likelihood")
    d.put("A4:A53", [f"MV-{7300 + 3 * i}" for i in range(50)])
    d.put("B4:B53", x)
    line(d, "G3", "Solver cells", "Low", "High")
    d.put("G4:G6", ["Average", "St dev", "Share of book"])
    d.put("H4:I5", [*means, *sds], start=True)
    d.put("H6", weights[0], start=True)
    d.put("I6", "=1-H6")
    d.put("C4:D53", f"={NORM}($B4,H$4,H$5,FALSE)")
    d.put("E4:E53", "=LN($H$6*C4+$I$6*D4)")
    line(d, "G8", "Total (maximise)", "=SUM(E4:E51)" if slip == "one" else "=SUM(E4:E53)")
    d.put("G10", "GRG Nonlinear, changing H4:I5 and H6. St dev >= 0.1, share 0.01 to 0.99.")
    d.names["Book!solver_opt"] = "Book!$H$8"
    d.names["Book!solver_adj"] = "Book!$H$4:$I$5,Book!$H$6"
    d.names["Book!solver_typ"] = "1"
    s = "New clients!"
    line(d, s + "A1", "Quote", "Miles (000s)", "Low", "High", "Chance high mileage", "Action")
    d.put(s + "A2:A7", [f"Q{501 + i}" for i in range(6)])
    d.put(s + "B2:B7", [6, 9.5, 11, 12, 14.5, 20])
    cumulative = "TRUE" if slip == "filled" else "FALSE"
    d.put(s + "C2:C7", f"=Book!$H$6*{NORM}(B2,Book!$H$4,Book!$H$5,FALSE)")
    d.put(s + "D2:D7", f"=Book!$I$6*{NORM}(B2,Book!$I$4,Book!$I$5,{cumulative})")
    d.put(s + "E2:E7", "=D2/(C2+D2)")
    d.put(s + "F2:F7", '=IF(E2>=0.8,"Business use quote",IF(E2>0.2,"Phone them","Standard"))')
    d.results = d.keys("H8")
    return d


@layout(
    one="a guess in round 3 is a typed, rounded copy of the result before it",
    filled="the bell curves lack the brackets round the square, so Excel squares the minus away",
)
def bookshop_owner(slip):
    """Till totals, worked down the page as a blog post does it, with the bell curve typed out."""
    d = Draft(16, 2)
    d.put("A1", "Browsers or gift buyers? Saturday till totals (method from the blog)")
    x = sample(17, [(10, 13, 4), (6, 29, 7)], 2)
    for i in range(4):
        r = 3 + 25 * i
        t, e, m, v, w = r + 6, r + 21, r + 1, r + 2, r + 3
        line(d, f"A{r}", f"ROUND {i + 1}", "Browser", "Gift")
        line(d, f"E{r}", "Better guess", "Browser", "Gift")
        for c in "AE":
            d.put(f"{c}{m}:{c}{w}", ["average", "spread", "how common"])
        guess = f"=F{m - 25}" if i else [10, 30, 8, 8, 0.5, 0.5]
        d.put(f"B{m}:C{w}", guess, start=not i)
        heads = [f"{a} {b}" for a in ("bell", "x prior", "chance") for b in ("browser", "gift")]
        line(d, f"A{t - 1}", "Spend £", *heads, "adds to 1?")
        d.put(f"A{t}:A{e}", f"=A{t - 25}" if i else x)
        power = f"-($A{t}-B${m})^2" if slip == "filled" else f"-(($A{t}-B${m})^2)"
        d.put(f"B{t}:C{e}", f"=1/(B${v}*SQRT(2*PI()))*EXP({power}/(2*B${v}^2))")
        d.put(f"D{t}:E{e}", f"=B{t}*B${w}")
        d.put(f"F{t}:G{e}", f"=D{t}/($D{t}+$E{t})")
        d.put(f"H{t}:H{e}", f"=F{t}+G{t}")
        p, spend = f"F{t}:F{e}", f"$A{t}:$A{e}"
        d.put(f"F{m}:G{m}", f"=SUMPRODUCT({p},{spend})/SUM({p})")
        d.put(f"F{v}:G{v}", f"=(SUMPRODUCT({p}*({spend}-F{m})^2)/SUM({p}))^0.5")
        d.put(f"F{w}:G{w}", f"=SUM({p})/16")
    if slip == "one":
        fit = step(x, *step(x, *np.array([[0.5, 0.5], [10, 30], [8, 8]])))
        d.put("C54", round(fit[1][1]))
    line(d, "A103", "Gift buyers in 100 customers", f"=ROUND(100*G{w},0)")
    line(d, "A104", "They spend about", f'=TEXT(G{m},"£0.00")')
    d.results = d.keys(f"F{m}:G{w}")
    return d


@layout(
    one="the dashboard's BIC counts nine free parameters, not eight",
    filled="the complaints term in every total uses the upgrades share",
)
def regional_manager(slip):
    """Call times. A tab for each type of call, passes across the columns, and a dashboard."""
    d = Draft(66, 3, sheet="Dashboard")
    groups = {"Quick": 3, "Upgrades": 8, "Complaints": 13}
    d.put("A1", "Store calls, North region")
    line(d, "Calls!A1", "Store", "Minutes", *groups, "Type", "Log")
    d.put("Calls!A2:A67", ["High Street", "Retail Park", "Station"] * 22)
    d.put("Calls!B2:B67", sample(18, [(30, 2.6, 0.8), (23, 7.5, 1.7), (13, 15, 3)], 1))
    d.names["Minutes"] = "Calls!$B$2:$B$67"
    d.put("Model!A1", "Pass")
    d.put("Model!B1:L1", np.arange(11))
    terms = [f"Model!B${r}*{NORM}(Calls!$B2,Model!B${r + 1},Model!B${r + 2},0)" for r in (3, 8, 13)]
    last = terms[2].replace("B$13", "B$8") if slip == "filled" else terms[2]
    d.put("Total!B1:K1", "=Model!C1")
    d.put("Total!B2:K67", f"={terms[0]}+{terms[1]}+{last}")
    line(d, "A3", "Call type", "Share", "Avg minutes", "Spread", "Calls", "Staff hours", "Mix")
    for j, (name, r) in enumerate(groups.items()):
        d.put(f"Model!A{r - 1}:A{r + 2}", [name, "Share", "Average", "Spread"])
        d.put(f"Model!B{r}:B{r + 2}", [[0.4, 2, 2], [0.4, 6, 2], [0.2, 12, 4]][j], start=True)
        d.put(f"{name}!B1:K1", "=Model!C1")
        d.put(f"{name}!B2:K67", f"={terms[j]}/Total!B2")
        p = f"{name}!B$2:B$67"
        d.put(f"Model!C{r}:L{r}", f"=AVERAGE({p})")
        d.put(f"Model!C{r + 1}:L{r + 1}", f"=SUMPRODUCT({p},Minutes)/SUM({p})")
        d.put(f"Model!C{r + 2}:L{r + 2}", f"=SQRT(SUMPRODUCT({p},(Minutes-C{r + 1})^2)/SUM({p}))")
        finals = [f"=INDEX(Model!$B{r + i}:$L{r + i},$B$9+1)" for i in range(3)]
        line(d, f"A{4 + j}", name, *finals)
        w, m, s = (f"Dashboard!${c}${4 + j}" for c in "BCD")
        d.put(f"Calls!{'CDE'[j]}2:{'CDE'[j]}67", f"={w}*{NORM}($B2,{m},{s},0)")
    d.put("Calls!F2:F67", "=INDEX($C$1:$E$1,MATCH(MAX(C2:E2),C2:E2,0))")
    d.put("Calls!G2:G67", "=LN(SUM(C2:E2))")
    d.put("E4:E6", "=COUNTIF(Calls!$F$2:$F$67,A4)")
    d.put("F4:F6", "=SUMIF(Calls!$F$2:$F$67,A4,Minutes)/60")
    d.put("G4:G6", '=REPT("|",ROUND(B4*40,0))')
    d.put("A9:A12", ["Show pass", "Fit score", "BIC", "Headline"])
    bic = f"={9 if slip == 'one' else 8}*LN(COUNT(Minutes))-2*B10"
    headline = '=TEXT(B6,"0%")&" of calls look like complaints"'
    line(d, "B9", 10, "=SUM(Calls!G2:G67)", bic, headline, down=True)
    line(d, "A14", "By store", *groups)
    d.put("A15:A17", ["High Street", "Retail Park", "Station"])
    d.put("B15:D17", "=COUNTIFS(Calls!$A$2:$A$67,$A15,Calls!$F$2:$F$67,B$14)")
    d.results = d.keys("Model!L3:L5") + d.keys("Model!L8:L10") + d.keys("Model!L13:L15")
    return d


@layout(
    one="the reported slow mean is offset by one column too few, and shows the fast mean",
    filled="both standard deviations divide by the group's size less one",
)
def recruitment_analyst(slip):
    """Days to fill a vacancy. The iterations are a table whose OFFSETs pick a column of weights."""
    d = Draft(45, 2, sheet="Iterations")
    x = sample(19, [(28, 24, 6), (17, 51, 11)], 0)
    line(d, "Roles!A1", "Job ref", "Days to fill")
    d.put("Roles!A2:A46", [f"J{880 + i}" for i in range(45)])
    d.put("Roles!B2:B46", x)
    d.names["Days"] = "Roles!$B$2:$B$46"
    heads = ("Iter", "ShareFast", "ShareSlow", "MeanFast", "MeanSlow", "SDFast", "SDSlow")
    d.put("A1", "Time to fill: fast and slow roles")
    line(d, "A3", *heads)
    d.tables["Iterations"] = [SheetTable("Steps", Area.parse("A4:G16"), heads)]
    d.put("A4:A16", np.arange(13))
    fit = np.array([[0.5, 0.5], [20, 60], [12, 12]])
    d.put("B4:G4", fit.ravel(), start=True)
    d.put("Roles!D1", "P(fast) at iteration")
    d.put("Roles!E1:P1", np.arange(1, 13))
    at = {c: f"OFFSET(Iterations!${c}$3,E$1,0)" for c in "BCDEFG"}
    fast, slow = (f"{at[w]}*{NORM}($B2,{at[m]},{at[s]},FALSE)" for w, m, s in ("BDF", "CEG"))
    d.put("Roles!E2:P46", f"={fast}/({fast}+{slow})")
    this = {head: f"Steps[[#This Row],[{head}]]" for head in heads}
    p = f"OFFSET(Roles!$D$2,0,{this['Iter']},ROWS(Days),1)"
    less = int(slip == "filled")
    for name, share, (w, m, s) in (("Fast", p, "BDF"), ("Slow", f"1-{p}", "CEG")):
        size = f"{this['Share' + name]}*ROWS(Days)"
        squares = f"SUMPRODUCT({share},(Days-{this['Mean' + name]})^2)"
        d.put(f"{w}5:{w}16", f"=SUMPRODUCT({share})/ROWS(Days)")
        d.put(f"{m}5:{m}16", f"=SUMPRODUCT({share},Days)/({size})")
        d.put(f"{s}5:{s}16", f"=SQRT({squares}/({size}{'-1' * less}))")
    for i in range(12):
        c, scores = column(4 + i), joint(x, *fit)
        shares = scores[:, 0] / scores.sum(1)
        fit = np.array(step(x, *fit))
        fit[2] *= np.sqrt(fit[0] * 45 / (fit[0] * 45 - less))
        d.stored.update(zip(d.keys(f"Roles!{c}2:{c}46"), shares.tolist(), strict=True))
        d.stored.update(zip(d.keys(f"B{5 + i}:G{5 + i}"), fit.ravel().tolist(), strict=True))
    d.put("I3:I7", ["Latest", "Slow roles", "Fast mean", "Slow mean", "Gap (days)"])
    for r, offset in ((4, 2), (5, 3), (6, 3 if slip == "one" else 4)):
        d.put(f"J{r}", f"=OFFSET($A$3,ROWS(Steps[Iter]),{offset})")
        d.stored[d.keys(f"J{r}")[0]] = float(fit.flat[offset - 1])
    d.put("J7", "=J6-J5")
    d.results = d.keys("B16:G16")
    return d


@layout(
    one="the last pass reads its opening figures from two rows up",
    filled="every pass leaves the weights out of the likelihoods",
)
def accountant(slip):
    """Debtor days, rolled forward like a schedule: one LET a row spills the six closing figures."""
    d = Draft(32, 2, sheet="Workings")
    line(d, "Ledger!A1", "Invoice", "Days to pay", "Amount", "P(late payer)", "Provision")
    d.put("Ledger!A2:A33", [f"SI-{1040 + i}" for i in range(32)])
    d.put("Ledger!B2:B33", sample(20, [(21, 31, 6), (11, 58, 12)], 0))
    d.put("Ledger!C2:C33", sample(21, [(32, 1800, 500)], 2))
    d.names["DebtorDays"] = "Ledger!$B$2:$B$33"
    d.put("A1", "Debtor days: prompt and late payers")
    line(d, "A2", "Loss rate, late", 0.04)
    heads = [f"{a} {b}" for a in ("Prompt", "Late") for b in ("weight", "mean", "SD")]
    line(d, "A4", "Pass", *heads, "Casts?")
    d.put("A5", "Opening")
    d.put("B5:G5", [0.5, 30, 10, 0.5, 60, 10], start=True)
    d.put("A6:A15", np.arange(1, 11))

    def let(result, **names):
        text = ",".join(f"~{name},{value}" for name, value in names.items())
        return f"_xlfn.LET({text},{result})".replace("~", "_xlpm.")

    for r in range(6, 16):
        b = r - 2 if slip == "one" and r == 15 else r - 1
        weights = ("", "") if slip == "filled" else (f"B{b}*", f"E{b}*")
        closing = let(
            "_xlfn.HSTACK(~nP/~n,~meanP,~sdP,~nL/~n,~meanL,~sdL)",
            x="DebtorDays",
            n="ROWS(~x)",
            likeP=f"{weights[0]}{NORM}(~x,C{b},D{b},FALSE)",
            likeL=f"{weights[1]}{NORM}(~x,F{b},G{b},FALSE)",
            prompt="~likeP/(~likeP+~likeL)",
            late="1-~prompt",
            nP="SUM(~prompt)",
            nL="SUM(~late)",
            meanP="SUM(~prompt*~x)/~nP",
            meanL="SUM(~late*~x)/~nL",
            sdP="SQRT(SUM(~prompt*(~x-~meanP)^2)/~nP)",
            sdL="SQRT(SUM(~late*(~x-~meanL)^2)/~nL)",
        )
        d.put(f"B{r}:G{r}", "{=" + closing + "}")
    d.put("H6:H15", '=IF(ABS(B6*C6+E6*F6-AVERAGE(DebtorDays))<0.005,"OK","CHECK")')
    final = {c: f"Workings!${c}$15" for c in "BCDEFG"}
    chance = let(
        "~late/(~prompt+~late)",
        prompt=f"{final['B']}*{NORM}(DebtorDays,{final['C']},{final['D']},FALSE)",
        late=f"{final['E']}*{NORM}(DebtorDays,{final['F']},{final['G']},FALSE)",
    )
    d.put("Ledger!D2:D33", "{=" + chance + "}")
    d.put("Ledger!E2:E33", "{=C2:C33*_xlfn.ANCHORARRAY(D2)*Workings!B2}")
    line(d, "A17", "Provision c/f", "=ROUND(SUM(_xlfn.ANCHORARRAY(Ledger!E2)),2)")
    d.results = d.keys("B15:G15")
    return d
