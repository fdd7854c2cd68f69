"""Ten people in and around a research institute."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letter

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable


def sample(seed, digits, *groups):
    """Shuffled, rounded draws from groups of (size, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, size) for size, mean, sd in groups])
    return rng.permutation(values).round(digits)


def write(d, address, entries, across=True):
    """Type entries one after another from a cell, leaving a gap for each None."""
    sheet, row, column = d.keys(address)[0]
    for i, entry in enumerate(entries):
        if entry is not None:
            r, c = (row, column + i) if across else (row + i, column)
            d.put(f"{sheet}!{letter(c)}{r + 1}", entry)


@layout(
    one="the treatment threshold is transformed back without taking off the offset",
    filled="the high shedders' variance leaves out the number of ewes at each count",
)
def parasitologist(slip):
    """A tally of McMaster slide counts, turned into ln(epg + 25). Rounds run to the right, with
    their estimates underneath, and end in a threshold for treatment."""
    eggs = [0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 19, 23, 28, 35, 47]
    ewes = [3, 9, 13, 10, 7, 4, 3, 2, 2, 3, 5, 6, 4, 3, 2, 1]
    d = Draft(sum(ewes), 2, sheet="FEC")
    d.put("A1", "Strongyle faecal egg counts, ewes at lambing")
    write(d, "A2", ["epg per egg", 50, "offset", 25])
    write(d, "A5", ["Eggs seen", "Ewes", "epg", "ln(epg+25)"])
    d.put("A6:A21", eggs)
    d.put("B6:B21", ewes)
    d.put("C6:C21", "=A6*$B$2")
    d.put("D6:D21", "=LN(C6+$D$2)")
    write(d, "A22", ["Total", "=SUM(B6:B21)"])
    write(d, "A24", ["Flock mean epg", "=SUMPRODUCT(B6:B21,C6:C21)/B22"])
    write(d, "C24", ["Guess", "share", "mean", "variance"], across=False)
    write(d, "D24", ["low", "high"])
    d.put("D25:E27", [0.5, 0.5, 4.5, 6.5, 1, 1], start=True)
    low, high = "D", "E"
    x, f = "$D$6:$D$21", "$B$6:$B$21"
    for step in range(8):
        a, b, c, e = (letter(6 + 5 * step + i) for i in range(4))
        d.put(f"{a}4", f"Round {step + 1}")
        write(d, f"{a}5", ["f low", "f high", "P(low)", "P(high)"])
        d.put(f"{a}6:{b}21", f"={low}$25*NORMDIST($D6,{low}$26,SQRT({low}$27),FALSE)")
        d.put(f"{c}6:{c}21", f"={a}6/({a}6+{b}6)")
        d.put(f"{e}6:{e}21", f"=1-{c}6")
        write(d, f"{b}24", ["ewes", "share", "mean", "variance"], across=False)
        d.put(f"{c}24:{e}24", f"=SUMPRODUCT({f},{c}6:{c}21)")
        d.put(f"{c}25:{e}25", f"={c}24/$B$22")
        d.put(f"{c}26:{e}26", f"=SUMPRODUCT({f},{c}6:{c}21,{x})/{c}24")
        d.put(f"{c}27:{e}27", f"=SUMPRODUCT({f},{c}6:{c}21,({x}-{c}26)^2)/{c}24")
        if slip == "filled":
            d.put(f"{e}27", f"=SUMPRODUCT({e}6:{e}21,({x}-{e}26)^2)/{e}24")
        low, high = c, e
    write(d, "A30", ["Result", "low", "high"])
    write(d, "A31", ["% of flock", "Geometric mean epg", "Treat above (epg)"], across=False)
    d.put("B31:C31", f"=100*{low}25")
    d.put("B32:C32", f"=EXP({low}26)-$D$2")
    offset = "" if slip == "one" else "-$D$2"
    d.put("B33", f"=EXP({low}26+2*SQRT({low}27)){offset}")
    d.put("C33", "low shedders' mean + 2 SD")
    d.results = d.keys(f"{low}25:{high}27") + d.keys("B33")
    return d


@layout(
    one="the fourth pass still takes the loam's SD from the first guesses",
    filled="the spread is the weighted mean absolute deviation",
)
def soil_scientist(slip):
    """Bulk density from core masses, and a copied sheet for each pass. Three soil types have a
    row each beside the data, and helper columns are totalled at the foot."""
    d = Draft(36, 3, sheet="Cores")
    density = sample(2, 4, (9, 0.85, 0.1), (16, 1.25, 0.1), (11, 1.58, 0.08))
    write(d, "A1", ["Topsoil cores, 0-10 cm", None, "Ring volume (cm3)", 98.2])
    write(d, "A3", ["Core", "Tin (g)", "Tin + dry soil (g)", "BD (g/cm3)"])
    tins = sample(3, 1, (36, 31, 0.6))
    d.put("A4:A39", [f"T{i // 6 + 1}-{i % 6 + 1}" for i in range(36)])
    d.put("B4:B39", tins)
    d.put("C4:C39", (tins + 98.2 * density).round(1))
    d.put("D4:D39", "=(C4-B4)/$D$1")
    soils = ["Peaty", "Loam", "Compacted"]
    write(d, "F3", ["First guess", *soils], across=False)
    write(d, "G3", ["Mean", "SD", "Fraction"])
    d.put("G4:I6", [0.9, 0.2, 0.3, 1.2, 0.2, 0.4, 1.6, 0.2, 0.3], start=True)
    source = "Cores!G4"
    for step in range(1, 7):
        s = f"Pass{step}_BD!"
        heads = [f"{what} {soil}" for what in ("p", "w", "w*dev2") for soil in soils]
        write(d, s + "A1", ["BD", *heads[:3], "Sum", *heads[3:]])
        d.put(s + "A2:A37", "=Cores!D4")
        for top, title in ((1, "In"), (7, "Out")):
            write(d, f"{s}M{top}", [title, *soils], across=False)
            write(d, f"{s}N{top}", ["Mean", "SD", "Fraction"])
        d.put(s + "N2:P4", "=" + source)
        d.put(s + "E2:E37", "=SUM(B2:D2)")
        d.put(s + "F2:H37", "=B2/$E2")
        d.put(s + "A38", "Total")
        d.put(s + "F38:K38", "=SUM(F2:F37)")
        for j, (p, w, q) in enumerate(("BFI", "CGJ", "DHK")):
            i, o = 2 + j, 8 + j
            d.put(f"{s}{p}2:{p}37", f"=$P${i}*_xlfn.NORM.DIST(A2,$N${i},$O${i},0)")
            gap = f"ABS(A2-$N${o})" if slip == "filled" else f"(A2-$N${o})^2"
            d.put(f"{s}{q}2:{q}37", f"={w}2*{gap}")
            d.put(f"{s}N{o}", f"=SUMPRODUCT(A2:A37,{w}2:{w}37)/{w}38")
            d.put(f"{s}O{o}", f"={q}38/{w}38" if slip == "filled" else f"=SQRT({q}38/{w}38)")
            d.put(f"{s}P{o}", f"={w}38/COUNT(A2:A37)")
        write(d, s + "M12", ["Largest move", "=MAX(ABS(N8-N2),ABS(N9-N3),ABS(N10-N4))"])
        source = s + "N8"
    if slip == "one":
        d.put("Pass4_BD!O3", "=Cores!H5")
    write(d, "F9", ["Fitted", *soils], across=False)
    write(d, "G9", ["Mean", "SD", "Fraction", "Porosity"])
    d.put("G10:I12", "=" + source)
    d.put("J10:J12", "=1-G10/2.65")
    d.results = d.keys(s + "N8:P10")
    return d


@layout(
    one="one iteration's second-order statistic for speech squares the posterior too",
    filled="the log-sum-exp never adds the maximum back",
)
def speech_student(slip):
    """A voice-activity detector on frame energies, in the log domain as in the toolkits: gconst,
    log-sum-exp, zeroth- to second-order statistics and a variance floor, in stacked blocks."""
    d = Draft(40, 2, sheet="feats")
    write(d, "A1", ["frame", "t (s)", "energy (dB)", "vad"])
    d.put("A2:A41", list(range(40)))
    d.put("B2:B41", "=A2*0.01")
    d.put("C2:C41", sample(4, 2, (16, -48, 4), (24, -30, 7)))
    write(d, "train!A1", ["2-mix GMM for VAD", None, "var_floor", 0.001])
    write(d, "train!A3", ["init", "w", "mu", "var"])
    write(d, "train!A4", ["sil", "speech"], across=False)
    d.put("train!B4:D5", [0.5, -55, 100, 0.5, -20, 100], start=True)
    p = 4
    for step in range(6):
        t = 8 + 48 * step
        a, z, o = t + 1, t + 40, t + 44
        heads = ["logp_sil", "logp_sp", "max", "logsumexp", "gamma_sil", "gamma_sp"]
        write(d, f"train!A{t}", [f"iter {step + 1}: x", *heads, None, "gconst"])
        d.put(f"train!A{a}:A{z}", "=feats!C2")
        d.put(f"train!I{a}:I{a + 1}", f"=LN(B{p})-0.5*LN(2*PI()*D{p})")
        write(d, f"train!A{o - 1}", ["update", "w", "mu", "var", "occ", "sum_x", "sum_x2"])
        for j, (c, g) in enumerate(("BF", "CG")):
            formula = f"=$I${a + j}-0.5*(A{a}-$C${p + j})^2/$D${p + j}"
            d.put(f"train!{c}{a}:{c}{z}", formula)
            gamma, x = f"{g}{a}:{g}{z}", f"A{a}:A{z}"
            second = f"=SUMPRODUCT({gamma},{x}^2)"
            if slip == "one" and (step, j) == (3, 1):
                second = f"=SUMPRODUCT(({gamma}*{x})^2)"
            d.put(f"train!A{o + j}", ["sil", "speech"][j])
            write(d, f"train!E{o + j}", [f"=SUM({gamma})", f"=SUMPRODUCT({gamma},{x})", second])
        d.put(f"train!D{a}:D{z}", f"=MAX(B{a}:C{a})")
        back = "" if slip == "filled" else f"D{a}+"
        d.put(f"train!E{a}:E{z}", f"={back}LN(EXP(B{a}-D{a})+EXP(C{a}-D{a}))")
        d.put(f"train!F{a}:G{z}", f"=EXP(B{a}-$E{a})")
        write(d, f"train!D{z + 1}", ["avg ll/frame", f"=AVERAGE(E{a}:E{z})"])
        d.put(f"train!B{o}:B{o + 1}", f"=E{o}/SUM(E${o}:E${o + 1})")
        d.put(f"train!C{o}:C{o + 1}", f"=F{o}/E{o}")
        d.put(f"train!D{o}:D{o + 1}", f"=MAX(G{o}/E{o}-C{o}^2,$D$1)")
        p = o
    d.put("D2:D41", f"=IF(train!G{a}>0.5,1,0)")
    write(d, "F1", ["speech frames", "=SUM(D2:D41)"])
    d.results = d.keys(f"train!B{p}:D{p + 1}")
    return d


@layout(
    one="the BIC takes the number of age groups for the number of women",
    filled="the later schedule's mean uses the lower bounds of the age groups, not the midpoints",
)
def demographer(slip):
    """First births by two-year age group, ages across the page. Each iteration is one row of a
    parameter sheet and the same row of an age-by-iteration grid of shares."""
    births = [2, 7, 11, 8, 5, 5, 8, 11, 10, 6, 4, 2, 1]
    d = Draft(sum(births), 2, sheet="Ages")
    d.put("A1", "Age at first birth, village survey, women born 1970-74")
    write(d, "A2", ["Age x", *range(16, 42, 2), "All"])
    d.put("A3", "Midpoint")
    d.put("B3:N3", "=B2+1")
    write(d, "A4", ["First births", *births, "=SUM(B4:N4)"])
    d.put("A6", "Share of births in the early schedule, by iteration")
    d.put("A7:A26", "=Model!A7")
    early = "Model!$B7*_xlfn.NORM.DIST(B$3,Model!$C7,Model!$D7,FALSE)"
    late = "(1-Model!$B7)*_xlfn.NORM.DIST(B$3,Model!$E7,Model!$F7,FALSE)"
    d.put("B7:N26", f"={early}/({early}+{late})")
    d.put("O7:O26", "=SUMPRODUCT(B7:N7,$B$4:$N$4)")
    x, f, r = "Ages!$B$3:$N$3", "Ages!$B$4:$N$4", "Ages!B7:N7"
    d.put("Model!A1", "Early and later schedules of first birth")
    write(d, "Model!A3", ["Crude mean age", f"=SUMPRODUCT({x},{f})/Ages!O4"])
    heads = ["Iteration", "p early", "Mean early", "SD early", "Mean later", "SD later", "ln L"]
    write(d, "Model!A6", heads)
    d.put("Model!A7", 0)
    d.put("Model!A8:A27", "=A7+1")
    d.put("Model!B7:F7", [0.5, 20, 4, 30, 4], start=True)
    rest = "(Ages!$O$4-Ages!O7)"
    ages = "Ages!$B$2:$N$2" if slip == "filled" else x
    d.put("Model!B8:B27", "=Ages!O7/Ages!$O$4")
    d.put("Model!C8:C27", f"=SUMPRODUCT({f}*{r}*{x})/Ages!O7")
    d.put("Model!D8:D27", f"=SQRT(SUMPRODUCT({f}*{r}*({x}-C8)^2)/Ages!O7)")
    d.put("Model!E8:E27", f"=SUMPRODUCT({f}*(1-{r})*{ages})/{rest}")
    d.put("Model!F8:F27", f"=SQRT(SUMPRODUCT({f}*(1-{r})*({x}-E8)^2)/{rest})")
    mix = f"B7*_xlfn.NORM.DIST({x},C7,D7,FALSE)+(1-B7)*_xlfn.NORM.DIST({x},E7,F7,FALSE)"
    d.put("Model!G7:G27", f"=SUMPRODUCT({f},LN({mix}))")
    n = f"COUNT({f})" if slip == "one" else "Ages!O4"
    write(d, "Model!A29", ["BIC", f"=-2*G27+5*LN({n})"])
    write(d, "Model!A30", ["Gap (years)", "=E27-C27"])
    d.results = d.keys("Model!B27:F27") + d.keys("Model!B29")
    return d


@layout(
    one="the fraction of the second grade is typed in from an earlier run",
    filled="the second peak's height is divided by the first peak's width",
)
def polymer_chemist(slip):
    """Melting points of recycled polyethylene flakes, fitted with Solver. Named cells, Gaussians
    written out as peaks, and a curve for the chart."""
    d = Draft(45, 2, sheet="DSC")
    x = sample(5, 1, (17, 112, 3.2), (28, 129, 2.4))
    w, mean, sd = np.array([0.5, 0.5]), np.array([110.0, 130.0]), np.array([4.0, 4.0])
    for _ in range(200):
        r = w / sd * np.exp(-0.5 * ((x[:, None] - mean) / sd) ** 2)
        r /= r.sum(1, keepdims=True)
        w, mean = r.mean(0), x @ r / r.sum(0)
        sd = np.sqrt((r * (x[:, None] - mean) ** 2).sum(0) / r.sum(0))
    d.put("A1", "Recyclate lot 14: peak melting point, second heat, 10 K/min")
    write(d, "A3", ["Flake", "Tm (°C)", "LDPE peak", "HDPE peak", "-ln(sum)", "Grade"])
    d.put("A4:A48", list(range(1, 46)))
    d.put("B4:B48", x)
    names = ["Tm_LD", "sig_LD", "Tm_HD", "sig_HD", "phi_LD", "phi_HD"]
    write(d, "H3", ["Solver changes I4:I8", *names], across=False)
    d.names = {name: f"DSC!$I${4 + i}" for i, name in enumerate(names)}
    d.put("I4:I8", np.round([mean[0], sd[0], mean[1], sd[1], w[0]], 6), start=True)
    d.put("I9", 0.65 if slip == "one" else "=1-phi_LD")
    peak = "phi_{0}/(sig_{1}*SQRT(2*PI()))*EXP(-(({2}-Tm_{0})^2)/(2*sig_{0}^2))".format
    d.put("C4:C48", "=" + peak("LD", "LD", "B4"))
    d.put("D4:D48", "=" + peak("HD", "LD" if slip == "filled" else "HD", "B4"))
    d.put("E4:E48", "=-LN(C4+D4)")
    d.put("F4:F48", '=IF(C4>D4,"LDPE","HDPE")')
    write(d, "H11", ["Minimise", "=SUM(E4:E48)"])
    write(d, "H13", ["FWHM LD (K)", "=2.355*sig_LD"])
    write(d, "H14", ["FWHM HD (K)", "=2.355*sig_HD"])
    write(d, "H15", ["LDPE flakes", '=COUNTIF(F4:F48,"LDPE")'])
    write(d, "K3", ["T", "Flakes counted", "Model"])
    d.put("K4:K21", list(range(103, 139, 2)))
    d.put("L4:L21", '=COUNTIFS($B$4:$B$48,">="&K4-1,$B$4:$B$48,"<"&K4+1)')
    d.put("M4:M21", f"=2*COUNT($B$4:$B$48)*({peak('LD', 'LD', 'K4')}+{peak('HD', 'HD', 'K4')})")
    d.results = d.keys("I11")
    return d


@layout(
    one="one size class in the third run shares out the count of the row above",
    filled="the curves are cumulative",
)
def crab_observer(slip):
    """A deck tally in 5 mm classes. Each run is pasted below the last, shares the crabs of each
    class among three moult groups, and keeps the shares in per cent."""
    crabs = [1, 4, 8, 6, 3, 4, 9, 12, 8, 4, 4, 6, 5, 3, 1]
    d = Draft(sum(crabs), 3, sheet="Trip 7")
    d.put("A1", "Male carapace width, string 3, pots 1-12")
    write(d, "A2", ["Legal size (mm)", 140])
    groups = ["Small", "Middle", "Large"]
    write(d, "B4", ["By eye", *groups])
    write(d, "B5", ["% of catch", "Mean CW", "SD"], across=False)
    d.put("C5:E7", [30, 40, 30, 110, 135, 160, 8, 8, 8], start=True)
    p, left = 5, "C"
    cumulative = "TRUE" if slip == "filled" else "FALSE"
    for step in range(7):
        t = 10 + 24 * step
        a, z = t + 1, t + 15
        d.put(f"A{t - 1}", f"RUN {step + 1}")
        heads = [*(f"{g} curve" for g in groups), "All", *(f"No. {g}" for g in groups)]
        write(d, f"A{t}", ["CW mid", "Crabs", *heads])
        if step:
            d.put(f"A{a}:B{z}", f"=A{a - 24}")
        else:
            d.put(f"A{a}:A{z}", np.arange(102.5, 175, 5))
            d.put(f"B{a}:B{z}", crabs)
        curve = f"={left}${p}/100*NORMDIST($A{a},{left}${p + 1},{left}${p + 2},{cumulative})"
        d.put(f"C{a}:E{z}", curve)
        d.put(f"F{a}:F{z}", f"=SUM(C{a}:E{a})")
        d.put(f"G{a}:I{z}", f"=$B{a}*C{a}/$F{a}")
        if slip == "one" and step == 2:
            d.put(f"H{a + 7}", f"=$B{a + 6}*D{a + 7}/$F{a + 7}")
        write(d, f"A{z + 1}", ["Total", f"=SUM(B{a}:B{z})"])
        write(d, f"F{z + 1}", ["Crabs", "% of catch", "Mean CW", "SD"], across=False)
        x, n, total = f"$A{a}:$A{z}", f"G{a}:G{z}", f"G{z + 1}"
        p, left = z + 2, "G"
        d.put(f"{total}:I{z + 1}", f"=SUM({n})")
        d.put(f"G{p}:I{p}", f"={total}/$B{z + 1}*100")
        d.put(f"G{p + 1}:I{p + 1}", f"=SUMPRODUCT({x},{n})/{total}")
        d.put(f"G{p + 2}:I{p + 2}", f"=(SUMPRODUCT({x},{x},{n})/{total}-G{p + 1}^2)^0.5")
    write(d, "K4", ["For the trip report", *groups, "Total"])
    write(d, "K5", ["% of catch", "Mean CW", "SD", "% legal"], across=False)
    d.put("L5:N7", f"=G{p}")
    d.put("L8:N8", "=L5*(1-NORMDIST($B$2,L6,L7,TRUE))")
    d.put("O8", "=SUM(L8:N8)")
    d.results = d.keys(f"G{p}:I{p + 2}")
    return d


@layout(
    one="one round's carrier SD is centred on the non-carrier mean",
    filled="the referrals' carrier probabilities leave out the fitted proportions",
)
def genetics_analyst(slip):
    """Enzyme activity in a table that gains a carrier-probability column each round. Rounds are
    columns of a model sheet, and a third sheet scores new referrals."""
    d = Draft(48, 2, sheet="Panel")
    columns = ("Sample", "HexA", *(f"Round{i}" for i in range(1, 9)))
    d.tables["Panel"] = [SheetTable("Assay", Area.parse("A2:J49"), columns)]
    write(d, "A1", columns)
    d.put("A2:A49", [f"S-{2101 + i}" for i in range(48)])
    d.put("B2:B49", sample(7, 1, (14, 46, 5), (34, 64, 5.5)))
    d.put("Model!A1", "Hexosaminidase A (% of total), family screening panel")
    labels = ["Carrier proportion", "Carrier mean", "Carrier SD", "Non-carrier proportion"]
    write(d, "Model!A4", [*labels, "Non-carrier mean", "Non-carrier SD"], across=False)
    write(d, "Model!B3", ["Kit insert", *columns[2:]])
    d.put("Model!B4:B9", [0.25, 42, 7, 0.75, 66, 7], start=True)

    def risk(x, c, weighted=True):
        carrier, other = (
            (f"Model!${c}${r}*" if weighted else "")
            + f"_xlfn.NORM.DIST({x},Model!${c}${r + 1},Model!${c}${r + 2},FALSE)"
            for r in (4, 7)
        )
        return f"=IFERROR({carrier}/({carrier}+{other}),0)"

    for step in range(1, 9):
        c, r, x = letter(1 + step), f"Assay[Round{step}]", "Assay[HexA]"
        d.put(f"{c}2:{c}49", risk("Assay[[#This Row],[HexA]]", letter(step)))
        centre = 8 if slip == "one" and step == 6 else 5
        update = [
            f"=AVERAGE({r})",
            f"=SUMPRODUCT({r},{x})/SUM({r})",
            f"=SQRT(SUMPRODUCT({r},({x}-{c}{centre})^2)/SUM({r}))",
            f"=1-{c}4",
            f"=SUMPRODUCT(1-{r},{x})/(ROWS({x})-SUM({r}))",
            f"=SQRT(SUMPRODUCT(1-{r},({x}-{c}8)^2)/(ROWS({x})-SUM({r})))",
        ]
        write(d, f"Model!{c}4", update, across=False)
    write(d, "Referrals!A1", ["Referral", "HexA", "P(carrier)", "For the counsellor"])
    d.put("Referrals!A2:A7", [f"R-{31 + i}" for i in range(6)])
    d.put("Referrals!B2:B7", [44.2, 52.8, 55.1, 67.3, 49.6, 58.4])
    d.put("Referrals!C2:C7", risk("B2", "J", slip != "filled"))
    d.put("Referrals!D2:D7", '=IF(C2>=0.9,"Likely carrier",IF(C2<=0.1,"Unlikely","DNA test"))')
    d.results = d.keys("Model!J4:J9") + d.keys("Referrals!C2:C7")
    return d


@layout(
    one="the last iteration's variances are taken about the previous means",
    filled="the density is given the variance where it wants the standard deviation",
)
def operations_lecturer(slip):
    """A teaching sheet for service times of four job classes, in matrix form: array formulas
    with MMULT, a column of ones, and a convergence table."""
    d = Draft(60, 4, sheet="EM")
    d.put("A1", "Week 9: input modelling. Service times as a mixture of four normals")
    write(d, "A10", ["t (min)", None, "e"])
    d.put("A11:A70", sample(8, 1, (18, 6, 1.2), (17, 12, 1.8), (15, 20, 2.2), (10, 31, 3)))
    d.put("C11:C14", [1, 1, 1, 1])
    d.names = {"times": "EM!$A$11:$A$70", "ones": "EM!$C$11:$C$14"}
    write(d, "A3", ["Initial", "π", "μ", "σ²"], across=False)
    d.put("B4:E6", [0.25] * 4 + [5, 13, 21, 29] + [9] * 4, start=True)
    write(d, "Summary!A1", ["Iteration", "ℓ at its start", "Improvement"])
    pi, mu, var = (f"B{r}:E{r}" for r in (4, 5, 6))
    for step in range(5):
        a, z, s, b, y = (letter(6 + 10 * step + i) for i in (0, 3, 4, 5, 8))
        joint, total, g = f"{a}11:{z}70", f"{s}11:{s}70", f"{b}11:{y}70"
        d.put(f"{a}2", f"Iteration {step + 1}")
        write(d, f"{a}10", ["A = π f(t)", None, None, None, "A e", "Γ"])
        write(d, f"{s}3", ["N", "π", "μ", "σ²"], across=False)
        sd = var if slip == "filled" else f"SQRT({var})"
        d.put(joint, f"{{={pi}*_xlfn.NORM.DIST(times,{mu},{sd},FALSE)}}")
        d.put(total, f"{{=MMULT({joint},ones)}}")
        d.put(g, f"{{={joint}/{total}}}")
        old = mu
        size, pi, mu, var = (f"{b}{r}:{y}{r}" for r in (3, 4, 5, 6))
        centre = old if slip == "one" and step == 4 else mu
        d.put(size, f"=SUM({b}11:{b}70)")
        d.put(pi, f"{{={size}/ROWS(times)}}")
        d.put(mu, f"{{=MMULT(TRANSPOSE(times),{g})/{size}}}")
        squares = f"{g}*(times-{centre})^2"
        d.put(var, f"{{=MMULT(TRANSPOSE(times^0),{squares})/{size}}}")
        write(d, f"Summary!A{step + 2}", [step + 1, f"=SUMPRODUCT(LN(EM!{total}))"])
    d.put("Summary!C3:C6", "=B3-B2")
    write(d, "Summary!A8", ["E[S]", f"=SUMPRODUCT(EM!{pi},EM!{mu})"])
    write(d, "Summary!A9", ["E[S²]", f"=SUMPRODUCT(EM!{pi},EM!{var}+EM!{mu}^2)"])
    write(d, "Summary!A10", ["Arrivals per min", 0.05])
    write(d, "Summary!A11", ["M/G/1 wait", "=B10*B9/(2*(1-B10*B8))"])
    d.results = d.keys(f"{b}4:{y}6")
    return d


@layout(
    one="one iteration's sum of expansion probabilities stops at the last quarter but one",
    filled="the exponent of the density lacks its half",
)
def economics_undergraduate(slip):
    """Coursework on recession and expansion regimes. Growth comes from a GDP index, every bit of
    arithmetic has a column, and the parameters are a labelled list above each block."""
    d = Draft(28, 2)
    growth = sample(9, 3, (8, -0.9, 0.6), (20, 0.8, 0.4))
    d.put("A1", "Assignment 2, Q3: two regimes of GDP growth")
    write(d, "A11", ["Quarter", "Real GDP", "Growth %"])
    d.put("A12:A40", [f"Year {(i + 3) // 4} Q{(i + 3) % 4 + 1}" for i in range(29)])
    d.put("B12:B40", (100 * np.cumprod([1, *(1 + growth / 100)])).round(2))
    d.put("C13:C40", "=(B13-B12)/B12*100")
    write(d, "A3", ["average", "=AVERAGE(C13:C40)"])
    write(d, "A4", ["st dev", "=_xlfn.STDEV.S(C13:C40)"])
    labels = ["mu1", "mu2", "sigma1", "sigma2", "p"]
    write(d, "E3", ["Starting values", *labels], across=False)
    write(d, "F4", ["=B3-B4", "=B3+B4", "=B4", "=B4", 0.5], across=False)
    d.starts.update(d.keys("F4:F8"))
    heads = ["z1", "z2", "f1", "f2", "P(rec)", "P(exp)", "P*g", "P*g", "P*dev^2", "P*dev^2", "ln L"]
    for step in range(5):
        z1, z2, f1, f2, p1, p2, g1, g2, s1, s2, ll, _, label, new = (
            letter(4 + 12 * step + i) for i in range(14)
        )
        write(d, f"{z1}11", heads)
        for j, (z, f, p, g, s) in enumerate(((z1, f1, p1, g1, s1), (z2, f2, p2, g2, s2))):
            d.put(f"{z}13:{z}40", f"=(C13-${z2}${4 + j})/${z2}${6 + j}")
            power = f"-({z}13^2)" if slip == "filled" else f"-({z}13^2)/2"
            d.put(f"{f}13:{f}40", f"=EXP({power})/(${z2}${6 + j}*SQRT(2*PI()))")
            d.put(f"{g}13:{g}40", f"={p}13*C13")
            d.put(f"{s}13:{s}40", f"={p}13*(C13-${new}${4 + j})^2")
            d.put(f"{new}{4 + j}", f"={g}42/{p}42")
            d.put(f"{new}{6 + j}", f"=SQRT({s}42/{p}42)")
        first, second = f"${z2}$8*{f1}13", f"(1-${z2}$8)*{f2}13"
        d.put(f"{p1}13:{p1}40", f"=({first})/(({first})+({second}))")
        d.put(f"{p2}13:{p2}40", f"=1-{p1}13")
        d.put(f"{ll}13:{ll}40", f"=LN({first}+{second})")
        d.put(f"{f2}42", "SUM")
        d.put(f"{p1}42:{ll}42", f"=SUM({p1}13:{p1}40)")
        if slip == "one" and step == 3:
            d.put(f"{p2}42", f"=SUM({p2}13:{p2}39)")
        write(d, f"{label}3", [f"After iteration {step + 1}", *labels], across=False)
        d.put(f"{new}8", f"={p1}42/28")
    write(d, "A6", ["Answer: recession share", f"=ROUND({new}8,2)"])
    d.results = d.keys(f"{new}4:{new}8")
    return d


@layout(
    one="one cycle's cereal mean is a link to the cycle before",
    filled="the shares are divided by all the grains on the slide, measured or not",
)
def pollen_analyst(slip):
    """Grass grain diameters in eyepiece units. One long list holds every grain in every cycle,
    looks the diameters up by grain number, and is summed cycle by cycle with SUMIF."""
    d = Draft(30, 2, sheet="Slide")
    d.put("A1", "Poaceae grain diameters, core 2, 148 cm, x400, silicone oil")
    write(d, "A2", ["µm per unit", 2.5, "Poaceae counted", 34, "4 too crumpled to measure"])
    write(d, "A4", ["Grain", "Eyepiece units", "µm"])
    d.put("A5:A34", list(range(1, 31)))
    d.put("B5:B34", sample(10, 1, (20, 11.2, 1.5), (10, 16.4, 1.7)))
    d.put("C5:C34", "=B5*$B$2")
    heads = ["Wild share", "Wild mean", "Wild SD", "Cereal share", "Cereal mean", "Cereal SD"]
    write(d, "Cycles!A1", ["Cycle", *heads])
    d.put("Cycles!A2:A10", list(range(9)))
    d.put("Cycles!B2:G2", [0.7, 26, 5, 0.3, 44, 5], start=True)
    heads = ["Wild", "Cereal", "P wild", "P cereal", "Pw x", "Pc x", "Pw x²", "Pc x²"]
    write(d, "Working!A1", ["Cycle", "Grain", "µm", *heads])
    d.put("Working!A2:A241", np.repeat(np.arange(1, 9), 30))
    d.put("Working!B2:B241", np.tile(np.arange(1, 31), 8))
    d.put("Working!C2:C241", "=VLOOKUP(B2,Slide!$A$5:$C$34,3,FALSE)")
    d.put("Working!H2:I241", "=F2*$C2")
    d.put("Working!J2:K241", "=F2*$C2^2")
    d.put("Working!F2:G241", "=D2/($D2+$E2)")
    n = "Slide!$D$2" if slip == "filled" else "COUNT(Slide!$C$5:$C$34)"
    for step in range(1, 9):
        a, z, r = 30 * step - 28, 30 * step + 1, step + 2
        for c, sums, (w, m, s) in (("D", "FHJ", "BCD"), ("E", "GIK", "EFG")):
            share, mean, sd = (f"Cycles!${p}${r - 1}" for p in (w, m, s))
            d.put(f"Working!{c}{a}:{c}{z}", f"={share}*_xlfn.NORM.DIST(C{a},{mean},{sd},FALSE)")
            size, first, second = (
                f"SUMIF(Working!$A${a}:$A${z},$A{r},Working!${q}${a}:${q}${z})" for q in sums
            )
            d.put(f"Cycles!{w}{r}", f"={size}/{n}")
            d.put(f"Cycles!{m}{r}", f"={first}/{size}")
            d.put(f"Cycles!{s}{r}", f"=SQRT({second}/{size}-{m}{r}^2)")
    if slip == "one":
        d.put("Cycles!F8", "=F7")
    write(d, "E5", ["Cereal-type (%)", "=100*Cycles!E10"])
    write(d, "E6", ["Grains over 37 µm", '=COUNTIF(C5:C34,">37")'])
    d.results = d.keys("Cycles!B10:G10")
    return d
