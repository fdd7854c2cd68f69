"""Mixture fits as people in public agencies and field surveys lay them out."""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as col

from tests.audit.draft import Draft
from tests.audit.people import layout
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import SheetTable


def sample(seed, digits, *groups):
    """Shuffled, rounded draws from groups given as (count, mean, standard deviation)."""
    rng = np.random.default_rng(seed)
    values = np.concatenate([rng.normal(mean, sd, count) for count, mean, sd in groups])
    return rng.permutation(values).round(digits)


def write(d, sheet="", **cells):
    """Put each keyword's content at its address, where A1_B2 stands for A1:B2."""
    for address, content in cells.items():
        d.put(f"{sheet or d.sheet}!{address.replace('_', ':')}", content)


@layout(
    one="one pass divides a weight by the number of speed bins instead of the vehicles",
    filled="every standard deviation is taken about the previous pass's mean",
)
def traffic_engineer(slip):
    """A tube counter's speed bins, with six passes side by side and their parameters on top."""
    counts = [2, 5, 9, 8, 5, 6, 11, 15, 10, 5, 2, 1]
    d = Draft(sum(counts), 2, sheet="Site 14 NB")
    write(d, A1="Spot speeds, site 14 northbound, 07:45 to 08:00", A2_B2=["Limit km/h", 60])
    write(d, B4_D4=["Start", "Platoon", "Free flow"], B5_B7=["Share", "Mean", "SD"])
    d.put("C5:D7", [0.5, 0.5, 35, 55, 9, 9], start=True)
    write(d, A9_D9=["From", "To", "Mid", "Vehicles"], A10_A21=np.arange(20, 80, 5))
    write(d, B10_B21="=A10+5", C10_C21="=(A10+B10)/2", D10_D21=counts)
    write(d, A22="Total", D22="=SUM(D10:D21)")
    for step in range(6):
        a, b, total, p, q = (col(5 + 6 * step + i) for i in range(5))
        old = col(2 + 6 * step)
        d.put(f"{total}4:{q}4", [f"Pass {step + 1}", "Platoon", "Free flow"])
        d.put(f"{total}5:{total}7", ["Share", "Mean", "SD"])
        d.put(f"{a}9:{q}9", ["f platoon", "f free", "f total", "Veh platoon", "Veh free"])
        d.put(f"{a}10:{b}21", f"={old}$5*NORMDIST($C10,{old}$6,{old}$7,FALSE)")
        d.put(f"{total}10:{total}21", f"={a}10+{b}10")
        d.put(f"{p}10:{q}21", f"=$D10*{a}10/${total}10")
        d.put(f"{p}22:{q}22", f"=SUM({p}10:{p}21)")
        d.put(f"{p}5:{q}5", f"={p}22/$D$22")
        d.put(f"{p}6:{q}6", f"=SUMPRODUCT($C$10:$C$21,{p}10:{p}21)/{p}22")
        mean = old if slip == "filled" else p
        d.put(f"{p}7:{q}7", f"=SQRT(SUMPRODUCT(($C$10:$C$21-{mean}6)^2,{p}10:{p}21)/{p}22)")
        if slip == "one" and step == 3:
            d.put(f"{q}5", f"={q}22/COUNT($D$10:$D$21)")
    write(d, A24_A26=["Mean, all vehicles", "V85, free flow", "Free flow over the limit"])
    write(d, D24="=SUMPRODUCT(C10:C21,D10:D21)/D22", D25=f"=ROUND(NORMINV(0.85,{q}6,{q}7),1)")
    write(d, D26=f"=1-NORMDIST(B2,{q}6,{q}7,TRUE)")
    d.results = d.keys(f"{p}5:{q}7")
    return d


@layout(
    one="one stem's diameter in one block is a typed number with its digits swapped",
    filled="every copied block still takes its variances from the starting guesses",
)
def forester(slip):
    """Taped girths become diameters, and a three-cohort block is copied down the page."""
    girths = (np.pi * sample(2, 2, (12, 15, 3.5), (11, 29, 5), (7, 48, 6))).round()
    d = Draft(30, 3, sheet="Cohorts")
    write(d, "Plot", A1="Compartment 7b, oak", A2_B2=["Plot ha", 0.1])
    write(d, "Plot", A4_D4=["Tag", "Girth cm", "DBH cm", "Basal area m2"], B5_B34=girths)
    write(d, "Plot", A5_A34=np.arange(701, 731), C5_C34="=B5/PI()", D5_D34="=PI()*(C5/200)^2")
    write(d, "Plot", C36="BA per ha", D36="=SUM(D5:D34)/B2")
    cohorts, rows = ["Understorey", "Main crop", "Standards"], ["Proportion", "Mean", "Variance"]
    write(d, A1="Guesses", B1_D1=cohorts, A2_A4=rows)
    d.put("B2:D4", [0.4, 0.4, 0.2, 12, 30, 50, 25, 25, 25], start=True)
    old = 2
    for step in range(5):
        top = 8 + 38 * step
        end, new = top + 29, top + 32
        var = 4 if slip == "filled" else old + 2
        d.put(f"A{top - 2}", f"Round {step + 1}")
        d.put(f"A{top - 1}:H{top - 1}", ["DBH", "U", "M", "S", "Sum", "p U", "p M", "p S"])
        d.put(f"A{top}:A{end}", "=Plot!C5")
        curve = f"EXP(-(($A{top}-B${old + 1})^2)/(2*B${var}))/SQRT(2*PI()*B${var})"
        d.put(f"B{top}:D{end}", f"=B${old}*{curve}")
        d.put(f"E{top}:E{end}", f"=SUM(B{top}:D{top})")
        d.put(f"F{top}:H{end}", f"=B{top}/$E{top}")
        x, p, stems = f"$A{top}:$A{end}", f"F{top}:F{end}", f"F{end + 1}"
        d.put(f"E{end + 1}", "Stems")
        d.put(f"{stems}:H{end + 1}", f"=SUM({p})")
        d.put(f"B{new - 1}:D{new - 1}", cohorts)
        d.put(f"A{new}:A{new + 2}", rows)
        d.put(f"B{new}:D{new}", f"={stems}/COUNT({x})")
        d.put(f"B{new + 1}:D{new + 1}", f"=SUMPRODUCT({p},{x})/{stems}")
        d.put(f"B{new + 2}:D{new + 2}", f"=SUMPRODUCT({p},{x},{x})/{stems}-B{new + 1}^2")
        old = new
    if slip == "one":
        d.put("A125", int(f"{girths[3] / np.pi:02.0f}"[::-1]))
    write(d, "Plot", G4_I4=cohorts, F5_F7=["Stems per ha", "Mean DBH", "Quadratic mean DBH"])
    write(d, "Plot", G5_I5=f"=Cohorts!B{old}*COUNT($C5:$C34)/$B2", G6_I6=f"=Cohorts!B{old + 1}")
    write(d, "Plot", G7_I7=f"=SQRT(G6^2+Cohorts!B{old + 2})")
    d.results = d.keys(f"B{old}:D{old + 2}")
    return d


@layout(
    one="the objective sums the mixture densities and takes one logarithm of the total",
    filled="the polluted density uses the background's standard deviation in every row",
)
def water_quality_officer(slip):
    """A table of nitrate samples, named Solver cells and a flag for each sample."""
    d = Draft(44, 2, sheet="Samples")
    columns = ("Sample", "Nitrate", "LogN", "Background", "Polluted", "LnL", "Chance", "Flag")
    d.tables["Samples"] = [SheetTable("Wells", Area.parse("A4:H47"), columns)]
    this = {name: f"Wells[[#This Row],[{name}]]" for name in columns}
    write(d, A1="Borehole nitrate, mg/l, spring round", A3_H3=list(columns))
    write(d, A4_A47=[f"BH{i:02}" for i in range(1, 45)], C4_C47=f"=LOG10({this['Nitrate']})")
    write(d, B4_B47=(10 ** sample(3, 4, (29, 0.6, 0.24), (15, 1.55, 0.17))).round(1))
    sd = "sd_bg" if slip == "filled" else "sd_poll"
    write(d, D4_D47=f"=share_bg*_xlfn.NORM.DIST({this['LogN']},mean_bg,sd_bg,FALSE)")
    write(d, E4_E47=f"=(1-share_bg)*_xlfn.NORM.DIST({this['LogN']},mean_poll,{sd},FALSE)")
    both = f"{this['Background']}+{this['Polluted']}"
    write(d, F4_F47=f"=LN({both})", G4_G47=f"={this['Polluted']}/({both})")
    write(d, H4_H47=f'=IF({this["Chance"]}>0.5,"Investigate","")')
    names = ["share_bg", "mean_bg", "sd_bg", "mean_poll", "sd_poll"]
    d.names = {name: f"Fit!$B${row}" for row, name in enumerate(names, 3)}
    write(d, "Fit", A1="Solver: maximise B9 by changing B3:B7", A3_A7=names, A9="Log-likelihood")
    d.put("Fit!B3:B7", [0.6612885, 0.5988222, 0.2503474, 1.5385445, 0.1476147], start=True)
    wrong = "=LN(SUM(Wells[Background],Wells[Polluted]))"
    write(d, "Fit", B9=wrong if slip == "one" else "=SUM(Wells[LnL])")
    write(d, "Fit", A11_A13=["Background level, 90th percentile", "To investigate", "Over 50 mg/l"])
    write(d, "Fit", B11="=10^_xlfn.NORM.INV(0.9,mean_bg,sd_bg)")
    write(d, "Fit", B12='=COUNTIF(Wells[Flag],"Investigate")', B13='=COUNTIF(Wells[Nitrate],">50")')
    d.results = d.keys("Fit!B9")
    return d


@layout(
    one="the BIC counts six free parameters instead of five",
    filled="the full-time mean is divided by the part-time head count in every iteration",
)
def labour_economist(slip):
    """One row for each iteration, with a named range of hours and no helper columns."""
    d = Draft(70, 2, sheet="EM")
    write(d, "LFS", A1_C1=["pid", "female", "uhours"], A2_A71=np.arange(10001, 10071))
    write(d, "LFS", B2_B71=np.random.default_rng(4).integers(0, 2, 70))
    write(d, "LFS", C2_C71=sample(4, 0, (23, 21, 6.5), (47, 39, 4.5)))
    d.names = {"hours": "LFS!$C$2:$C$71", "obs": "EM!$B$2"}
    write(d, A1="Usual weekly hours: two latent types", A2="N", B2="=COUNT(hours)")
    write(d, A4_E4=["t", "lambda", "mu_PT", "mu_FT", "sigma_PT"], A5=0, A6_A25="=A5+1")
    write(d, F4_I4=["sigma_FT", "N_PT", "lnL", "change"])
    d.put("B5", 0.5, start=True)
    d.put("C5", "=QUARTILE(hours,1)", start=True)
    d.put("D5", "=QUARTILE(hours,3)", start=True)
    d.put("E5:F5", "=STDEV(hours)", start=True)
    part, full = "B5*_xlfn.NORM.DIST(hours,C5,E5,0)", "(1-B5)*_xlfn.NORM.DIST(hours,D5,F5,0)"
    mix, heads = f"({part}+{full})", "G6" if slip == "filled" else "(obs-G6)"
    write(d, G6_G25=f"=SUMPRODUCT({part}/{mix})", B6_B25="=G6/obs")
    write(d, C6_C25=f"=SUMPRODUCT(hours*{part}/{mix})/G6")
    write(d, D6_D25=f"=SUMPRODUCT(hours*{full}/{mix})/{heads}")
    write(d, E6_E25=f"=(SUMPRODUCT((hours-C6)^2*{part}/{mix})/G6)^0.5")
    write(d, F6_F25=f"=(SUMPRODUCT((hours-D6)^2*{full}/{mix})/(obs-G6))^0.5")
    write(d, H5_H25=f"=SUMPRODUCT(LN{mix})", I6_I25="=H6-H5")
    write(d, L4_M4=["One type", "Two types"], K5_K7=["lnL", "AIC", "BIC"], M5="=H25")
    write(d, L5="=-obs/2*(LN(2*PI()*VARP(hours))+1)", L6="=-2*L5+2*2", L7="=-2*L5+2*LN(obs)")
    write(d, M6="=-2*M5+2*5", M7=f"=-2*M5+{6 if slip == 'one' else 5}*LN(obs)")
    write(d, K9="Share under 30 hours", L9='=COUNTIF(hours,"<30")/obs')
    d.results = d.keys("B25:F25")
    return d


@layout(
    one="a copied sheet takes one mean from two sheets back",
    filled="every standard deviation divides by the head's pack count less one",
)
def measures_inspector(slip):
    """Pack errors from two filling heads, with a copied sheet for each trial."""
    d = Draft(32, 2, sheet="Weighings")
    write(
        d, A1="Reference test: ground coffee", A2_B4=["Nominal g", 500, "Tare g", 12.4, "TNE", 15]
    )
    write(d, A6_E6=["Pack", "Gross g", "Net g", "Error g", "Below T1"], A7_A38=np.arange(1, 33))
    write(d, B7_B38=sample(5, 1, (13, 504, 3.6), (19, 515.5, 3)), C7_C38="=B7-$B$3")
    write(d, D7_D38="=C7-$B$2", E7_E38='=IF(D7<-$B$4,"T1","")')
    heads, labels = ["Light head", "Heavy head"], ["Fraction", "Mean error", "Std dev"]
    for step in range(1, 6):
        s = f"Trial{step}"
        write(d, s, A1=f"Trial {step}", B2_C2=heads, A3_A5=labels, E3_E5=labels, F2_G2=heads)
        write(d, s, A2="Brought forward", E2="Carried forward")
        if step == 1:
            d.put(f"{s}!B3:C5", [0.5, 0.5, -5, 5, 5, 5], start=True)
        else:
            write(d, s, B3_C5=f"=Trial{step - 1}!F3")
        write(d, s, A7_E7=["Error", "z light", "z heavy", "Light", "Heavy"])
        write(d, s, F7_K7=["P light", "P heavy", "PL x e", "PH x e", "PL x d2", "PH x d2"])
        write(d, s, A8_A39="=Weighings!D7", B8_C39="=STANDARDIZE($A8,B$4,B$5)")
        write(d, s, D8_E39="=B$3*_xlfn.NORM.S.DIST(B8,FALSE)/B$5", F8_G39="=D8/SUM($D8:$E8)")
        write(d, s, H8_I39="=F8*$A8", J8_K39="=F8*POWER($A8-F$4,2)")
        write(d, s, E40="Totals", F40_K40="=SUM(F8:F39)")
        write(d, s, F3_G3="=F40/SUM($F40:$G40)", F4_G4="=H40/F40")
        write(d, s, F5_G5="=SQRT(J40/(F40-1))" if slip == "filled" else "=SQRT(J40/F40)")
    if slip == "one":
        d.put("Trial4!B4", "=Trial2!F4")
    write(d, H6_I6=heads, G7_G9=["Mean net g", "Expected below T1", "Average rule"])
    write(d, H7_I7="=$B2+Trial5!F4", H8_I8="=_xlfn.NORM.DIST(-$B4,Trial5!F4,Trial5!F5,TRUE)")
    write(d, H9_I9='=IF(H7>=$B2,"Pass","Fail")')
    d.results = d.keys("Trial5!F3:G5")
    return d


@layout(
    one="one round's male mean leaves out the longest wing class",
    filled="new birds are sexed from the two curves without the sex ratio",
)
def bird_ringer(slip):
    """A tally of wings runs across the page, with four rows for each round beneath it."""
    tally = [1, 2, 5, 8, 7, 4, 3, 5, 9, 11, 8, 4, 2]
    d = Draft(sum(tally), 2, sheet="Wings")
    write(d, A1="Willow Warbler, adults, maximum chord", A3_A4=["Wing mm", "Birds"])
    write(d, B3_N3=np.arange(59, 72), B4_N4=tally, O3="All", O4="=SUM(B4:N4)")
    write(d, Q3_T3=["Sex", "Ratio", "Mean", "SD"], Q4_Q5=["F guess", "M guess"])
    d.put("R4:T5", [0.5, 62, 2, 0.5, 67, 2], start=True)
    old = 4
    for step in range(8):
        r = 8 + 6 * step
        f, m = r + 2, r + 3
        d.put(f"A{r - 1}:A{m}", [f"Round {step + 1}", "F curve", "M curve", "Females", "Males"])
        d.put(f"B{r}:N{r + 1}", f"=$R{old}*NORMDIST(B$3,$S{old},$T{old},0)")
        d.put(f"B{f}:N{f}", f"=B$4*B{r}/(B{r}+B{r + 1})")
        d.put(f"B{m}:N{m}", f"=B$4-B{f}")
        d.put(f"O{f}:O{m}", f"=SUM(B{f}:N{f})")
        d.put(f"Q{f}:Q{m}", ["F", "M"])
        d.put(f"R{f}:R{m}", f"=O{f}/O$4")
        d.put(f"S{f}:S{m}", f"=SUMPRODUCT(B$3:N$3,B{f}:N{f})/O{f}")
        d.put(f"T{f}:T{m}", f"=SQRT(SUMPRODUCT(B{f}:N{f}*(B$3:N$3-S{f})^2)/O{f})")
        if slip == "one" and step == 5:
            d.put(f"S{m}", f"=SUMPRODUCT(B$3:M$3,B{m}:M{m})/O{m}")
        old = f
    write(d, "Today", A1_F1=["Ring", "Wing", "F curve", "M curve", "P male", "Sex"])
    write(d, "Today", A2_A7=[f"KLT{i}" for i in range(411, 417)], B2_B7=[66, 61, 65, 69, 64.5, 63])
    for column, row in (("C", f), ("D", m)):
        ratio = "" if slip == "filled" else f"Wings!$R${row}*"
        curve = f"NORMDIST(B2,Wings!$S${row},Wings!$T${row},0)"
        d.put(f"Today!{column}2:{column}7", f"={ratio}{curve}")
    write(d, "Today", E2_E7="=D2/(C2+D2)", F2_F7='=IF(E2>=0.95,"M",IF(E2<=0.05,"F","U"))')
    d.results = d.keys(f"R{f}:T{m}")
    return d


@layout(
    one="one step's memberships are divided by the grand total instead of each event's total",
    filled="every density's exponent lacks its factor of one half",
)
def seismology_assistant(slip):
    """Hypocentre depths in three layers, as matrix formulas with MMULT and TRANSPOSE."""
    d = Draft(54, 3, sheet="Matrix")
    write(d, "Catalogue", A1_C1=["Event", "ML", "Depth km"], A2_A55=np.arange(240101, 240155))
    write(d, "Catalogue", B2_B55=(1 + np.random.default_rng(7).exponential(0.45, 54)).round(1))
    write(d, "Catalogue", C2_C55=sample(7, 1, (22, 6, 1.8), (20, 14, 2.6), (12, 27, 4)))
    d.names = {"depth": "Catalogue!$C$2:$C$55"}
    layers = ["Shallow", "Middle", "Deep"]
    write(d, A1="Depth populations of the swarm", A3_D3=["Initial", *layers])
    write(d, A4_A7=["Events", "w", "mu", "sigma"])
    d.put("B5:D5", "=1/3", start=True)
    d.put("B6:D7", [5, 15, 25, 4, 4, 4], start=True)
    for step in range(6):
        a, c, total, e, g = (col(5 + 8 * step + i) for i in (0, 2, 3, 4, 6))
        w, mu, sd = (f"{col(1 + 8 * step)}{r}:{col(3 + 8 * step)}{r}" for r in (5, 6, 7))
        joint, gamma, count = f"{a}10:{c}63", f"{e}10:{g}63", f"{e}4:{g}4"
        d.put(f"{total}3:{g}3", [f"Step {step + 1}", *layers])
        d.put(f"{total}4:{total}8", ["Events", "w", "mu", "sigma", "ln L before"])
        d.put(f"{a}9:{g}9", ["wf1", "wf2", "wf3", "p(z)", "g1", "g2", "g3"])
        half = "" if slip == "filled" else "0.5*"
        d.put(joint, f"{{={w}/({sd}*SQRT(2*PI()))*EXP(-({half}((depth-{mu})/{sd})^2))}}")
        sums = f"{total}10:{total}63"
        d.put(sums, f"{{=MMULT({joint},{{1;1;1}})}}")
        divisor = f"SUM({joint})" if slip == "one" and step == 4 else sums
        d.put(gamma, f"{{={joint}/{divisor}}}")
        d.put(count, f"=SUM({e}10:{e}63)")
        d.put(f"{e}5:{g}5", f"{{={count}/ROWS(depth)}}")
        d.put(f"{e}6:{g}6", f"{{=MMULT(TRANSPOSE(depth),{gamma})/{count}}}")
        d.put(f"{e}7:{g}7", f"{{=SQRT(MMULT(TRANSPOSE(depth^2),{gamma})/{count}-{e}6:{g}6^2)}}")
        d.put(f"{e}8", f"{{=SUM(LN({sums}))}}")
    row = f"Matrix!{e}10:{g}10"
    write(d, "Catalogue", D1="Layer", D2_D55=f"=INDEX(Matrix!$B$3:$D$3,MATCH(MAX({row}),{row},0))")
    write(d, "Catalogue", F1_G1=["Layer", "Events"], F2_F4=layers, G2_G4="=COUNTIF(D$2:D$55,F2)")
    d.results = d.keys(f"{e}5:{g}7")
    return d


@layout(
    one="the cutoff adds three of the positives' standard deviations to the negatives' mean",
    filled="every seropositive probability uses the cumulative distribution for the negatives",
)
def immunisation_officer(slip):
    """Starts from the kit's verdicts, then keeps one column of probabilities for each cycle."""
    d = Draft(60, 2, sheet="Serosurvey")
    write(d, A1="Measles IgG, children aged 1 to 4", A2_B2=["Kit cutoff mIU/ml", 200])
    write(d, D3="Cycle", E3=0, F3_Q3="=E3+1", A11_D11=["Specimen", "Cluster", "mIU/ml", "ln IgG"])
    write(d, D4_D8=["Prevalence", "Mean pos", "SD pos", "Mean neg", "SD neg"])
    write(d, A12_A71=[f"MS-{i:03}" for i in range(1, 61)], B12_B71=np.arange(60) // 10 + 1)
    write(d, C12_C71=np.exp(sample(8, 4, (17, 3.9, 0.65), (43, 6.7, 0.95))).round())
    write(d, D12_D71="=LN(C12)", E11="Kit positive", F11_Q11='="P(pos) "&F3')
    d.put("E12:E71", "=IF(C12>=$B$2,1,0)", start=True)
    pos = "E$4*_xlfn.NORM.DIST($D12,E$5,E$6,FALSE)"
    neg = f"(1-E$4)*_xlfn.NORM.DIST($D12,E$7,E$8,{'TRUE' if slip == 'filled' else 'FALSE'})"
    write(d, F12_Q71=f"={pos}/({pos}+{neg})")
    x, p = "$D$12:$D$71", "E12:E71"
    write(d, E4_Q4=f"=AVERAGE({p})", E5_Q5=f"=SUMPRODUCT({p},{x})/SUM({p})")
    write(d, E6_Q6=f"=SQRT(SUMPRODUCT({p},({x}-E5)^2)/SUM({p}))")
    write(d, E7_Q7=f"=SUMPRODUCT(1-{p},{x})/SUMPRODUCT(1-{p})")
    write(d, E8_Q8=f"=SQRT(SUMPRODUCT(1-{p},({x}-E7)^2)/SUMPRODUCT(1-{p}))")
    write(d, D9="Change", F9_Q9="=ABS(F4-E4)")
    write(d, "Report", A1_A3=["Seroprevalence, kit", "Seroprevalence, mixture", "GMC, positives"])
    write(d, "Report", B1="=Serosurvey!E4", B2="=Serosurvey!Q4", B3="=EXP(Serosurvey!Q5)")
    write(d, "Report", A4_A5=["Cutoff, negative mean + 3 SD", "Children above the cutoff"])
    write(d, "Report", B4=f"=EXP(Serosurvey!Q7+3*Serosurvey!Q{6 if slip == 'one' else 8})")
    write(d, "Report", B5='=COUNTIF(Serosurvey!C12:C71,">"&B4)')
    d.results = d.keys("Q4:Q8")
    return d


@layout(
    one="one group's spread is left as a variance, without its square root",
    filled="each pupil's total leaves out the third group",
)
def school_inspector(slip):
    """One step for three attainment groups, whose new figures are pasted over the current ones."""
    d = Draft(48, 3, sheet="Year 9 maths")
    marks = sample(9, 0, (12, 30, 6), (24, 55, 7), (12, 79, 5))
    first = (marks / 2 + np.random.default_rng(9).normal(0, 3, 48)).round()
    groups, labels = ["Below", "Expected", "Greater depth"], ["Share", "Average", "Spread"]
    write(d, A1="Year 9 mathematics", A2="Copy G5:I7 and paste values into B5 until settled")
    write(d, A4_D4=["Current", *labels], A5_A7=groups, F4_J4=["New", *labels, "Pupils"])
    d.put("B5:D7", [0.25, 32, 8, 0.5, 55, 8, 0.25, 76, 8], start=True)
    write(d, F5_F7="=A5", A10_D10=["Pupil", "Paper 1", "Paper 2", "Total"], E10_G10=groups)
    write(d, H10_L10=["All", "% below", "% expected", "% greater depth", "Group"])
    write(d, A11_A58=[f"Pupil {i}" for i in range(1, 49)], B11_B58=first, C11_C58=marks - first)
    write(d, D11_D58="=B11+C11", H11_H58=f"=SUM(E11:{'F' if slip == 'filled' else 'G'}11)")
    write(d, I11_K58="=100*E11/$H11")
    for row, density, share in zip((5, 6, 7), "EFG", "IJK", strict=True):
        mean, sd, weight = (f"VLOOKUP({density}$10,$A$5:$D$7,{i},FALSE)" for i in (3, 4, 2))
        d.put(f"{density}11:{density}58", f"=_xlfn.NORM.DIST($D11,{mean},{sd},FALSE)*{weight}")
        p = f"{share}11:{share}58"
        d.put(f"J{row}", f"=SUM({p})/100")
        d.put(f"H{row}", f"=SUMPRODUCT(D11:D58,{p})/SUM({p})")
        variance = f"SUMPRODUCT((D11:D58-H{row})^2,{p})/SUM({p})"
        d.put(f"I{row}", f"={variance}" if slip == "one" and row == 7 else f"=SQRT({variance})")
    write(d, G5_G7="=J5/COUNTA($A$11:$A$58)", F8="Check", G8="=SUM(G5:G7)", J8="=SUM(J5:J7)")
    write(d, L11_L58="=IF(I11=MAX(I11:K11),$A$5,IF(J11=MAX(I11:K11),$A$6,$A$7))")
    write(d, L4="Settled?", L5='=IF(SUMXMY2(B5:D7,G5:I7)<0.0001,"Yes","Paste again")')
    write(d, A60="Year average", D60="=AVERAGE(D11:D58)")
    d.results = d.keys("G5:I7")
    return d


@layout(
    one="one run's delayed mean sums the rows of the run before",
    filled="every run's log-likelihood adds base-10 logarithms",
)
def ambulance_analyst(slip):
    """Handover times stacked once for each run, with lookups into a sheet of subtotals."""
    n, runs = 28, 6
    d = Draft(n, 2, sheet="Params")
    arrived = np.sort(np.random.default_rng(10).integers(420, 1300, n))
    minutes = sample(10, 0, (18, 15, 4), (10, 38, 11))
    write(d, "CAD", A1_D1=["Incident", "At hospital", "Handover", "Minutes"])
    write(d, "CAD", A2_A29=np.arange(880101, 880101 + n), B2_B29=arrived / 1440)
    write(d, "CAD", C2_C29=(arrived + minutes) / 1440, D2_D29="=ROUND((C2-B2)*1440,0)")
    write(d, A1_E1=["Run", "Routine %", "Routine mean", "Routine SD", "Delayed %"])
    write(d, F1_J1=["Delayed mean", "Delayed SD", "Routine n", "Delayed n", "LL going in"])
    write(d, A2_A8=np.arange(runs + 1))
    d.put("B2:G2", [0.7, 15, 8, 0.3, 45, 15], start=True)
    write(d, "Calc", A1_F1=["Run", "Incident", "Minutes", "Routine", "Delayed", "P routine"])
    write(d, "Calc", G1_L1=["P delayed", "Routine min", "Delayed min", "Sq R", "Sq D", "LL"])
    for run in range(runs):
        top, end = 2 + n * run, 1 + n * (run + 1)
        d.put(f"Calc!A{top}:A{end}", [run + 1] * n)
        d.put(f"Calc!B{top}:B{end}", "=CAD!A2")
    write(d, "Calc", C2_C169="=VLOOKUP(B2,CAD!$A$2:$D$29,4,FALSE)")
    for column, source in (("D", "BCD"), ("E", "EFG")):
        w, mean, sd = (f"INDEX(Params!${c}$2:${c}$8,$A2)" for c in source)
        d.put(f"Calc!{column}2:{column}169", f"={w}*_xlfn.NORM.DIST($C2,{mean},{sd},FALSE)")
    write(d, "Calc", F2_G169="=D2/($D2+$E2)", H2_I169="=F2*$C2", J2_K169="=F2*$C2^2")
    write(d, "Calc", L2_L169="=LOG(D2+E2)" if slip == "filled" else "=LN(D2+E2)")
    for (w, mean, sd, count), source in (("BCDH", "FHJ"), ("EFGI", "GIK")):
        for row in range(3, 9):
            p, px, pxx = (
                f"SUM(Calc!{s}{2 + n * (row - 3)}:{s}{1 + n * (row - 2)})" for s in source
            )
            if slip == "one" and (mean, row) == ("F", 7):
                px = f"SUM(Calc!I{2 + n * 3}:I{1 + n * 4})"
            d.put(f"{count}{row}", f"={p}")
            d.put(f"{w}{row}", f"={count}{row}/COUNT(CAD!$D:$D)")
            d.put(f"{mean}{row}", f"={px}/{count}{row}")
            d.put(f"{sd}{row}", f"=SQRT({pxx}/{count}{row}-{mean}{row}^2)")
    write(d, J3_J8="=SUMIFS(Calc!$L:$L,Calc!$A:$A,$A3)")
    write(d, A10_A11=["Crew hours lost to delays", "Handovers over 30 minutes"])
    write(d, D10="=I8*(F8-C8)/60", D11='=COUNTIF(CAD!D:D,">30")')
    d.results = d.keys("B8:G8")
    return d
