"""The Method sheet: a short account that a reader can cite."""

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.page import Page

_SECTIONS = {
    "The model": (
        "The values are taken to come from a few clusters, each a normal distribution with its "
        "own weight, mean and spread. With full covariance every cluster has its own spread; with "
        "tied they share one; diag allows no correlation within a cluster; spherical has one "
        "deviation for all of a cluster's columns. On a log scale the model describes the natural "
        "logarithms, and cutoffs are turned back into the original units."
    ),
    "The fit": (
        "The parameters maximise the likelihood, and are found by the EM algorithm (Dempster, "
        "Laird and Rubin, 1977). The E step gives each value a share in each cluster by Bayes' "
        "rule. The M step sets each cluster's weight, mean and variance from those shares. "
        "Variances divide by the cluster's size, not by one less. EM finds the nearest peak of "
        "the likelihood, which need not be the highest, so xlgmm tries many starts when it builds "
        "a workbook from data."
    ),
    "Limits, piles and outliers": (
        "A value such as <3 or 10 to 20 adds to the likelihood the probability of that range, and "
        "to an EM step what each curve expects within it. A pile is one value that holds many "
        "rows: it is a cluster of its own, and the curves describe the rest. An outlier lies so "
        "far from every curve that 1 sample in 10,000 would have such a value. It is left out."
    ),
    "Probabilities and calls": (
        "A value's probability for a cluster is that cluster's weight times its density, over the "
        "sum for all clusters. Its cluster is the most probable one. Clusters that only trace one "
        "peak may form one class; otherwise each is a class. A value's call, with one column, is "
        "the class between whose cutoffs it falls. That is not its likeliest class under a rule "
        "other than Bayes, or far out where a wide cluster wins again; a note then says so. A "
        "value is grey where no class reaches the chosen probability."
    ),
    "Cutoff rules": (
        "Bayes: the classes below and those above are equally probable, which makes the fewest "
        "wrong calls. Equal density: the same, if every class had the same weight. Mean + m SD: m "
        "deviations above the mean of the class below. Specificity: the given share of all lower "
        "classes lies below. Posterior probability: the upper classes have that probability. "
        "Fixed value: a cutoff that you type."
    ),
    "What is live": (
        "Yellow cells are inputs. Change a value, clear it or type in a spare row, and the steps, "
        "results and charts follow. A blank is skipped, never read as 0. Bootstrap intervals and "
        "fits with other numbers of clusters are too much work for formulas: where they appear "
        "they are typed in, and say so when they are out of date. There are no macros."
    ),
    "Reading the formulas": (
        "The Scoring sheet reads the Data sheet row by row. There, x names the cleaned values, "
        "times how often each counts (0 for a blank row), and powers the columns that an EM step "
        "adds up. A score is the log of a cluster's weight times its density. Formulas in braces "
        "are array formulas: confirm an edit to one with Ctrl+Shift+Enter."
    ),
    "What it cannot show": (
        "Clusters describe the shape of the data. A skewed or heavy-tailed population also needs "
        "more than one normal curve, so a cluster is not proof of a separate group. Sensitivity "
        "and specificity hold only as far as the model does."
    ),
}


def lay_out(plans: dict[str, Plan]) -> Page:
    """`plans` are by their labels."""
    page = Page("Method", theme.WORKING_TAB, [90])
    page.look.pages_tall = int(len(plans) == 1)
    page.title("Method")
    for label, plan in plans.items():
        if plan.snapshot:
            page.heading(f"{label or 'This fit'}, as built")
            page.paragraph(plan.snapshot.methods, theme.PROSE)
    for heading, text in _SECTIONS.items():
        page.heading(heading)
        page.paragraph(text, theme.PROSE)
    return page
