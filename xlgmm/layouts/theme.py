"""The colours, cell styles and number formats that every workbook shares."""

import math
from dataclasses import replace

from xlgmm.sheet.look import Style

NAVY, GREY, HAIRLINE = "#1F3864", "#595959", "#D9DEE6"
BARS, ZONE, INK = "#B4CDE6", "#E4E4E4", "#222222"
PILE = "#5B7FA6"
SECOND_BAND, FAINT = "#BFCDE6", "#BFBFBF"
RESULT_TAB, INPUT_TAB, WORKING_TAB = NAVY, "#E69F00", "#A6A6A6"

# Okabe and Ito's palette for colour-blind readers, then three of Paul Tol's.
_CLUSTER_COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"),
    *("#332288", "#999933", "#882255"),
)

TITLE = Style(bold=True, size=18, colour=NAVY, vertical="vcenter")
HEADING = Style(bold=True, size=12, colour=NAVY)
PROSE = Style(wrap=True, vertical="top", align="left")
NOTE = replace(PROSE, colour=GREY, size=10)
LEAD = replace(PROSE, size=12)
BANNER = replace(PROSE, bold=True, vertical="vcenter", indent=1)
HEADER = Style(bold=True, colour="#FFFFFF", fill=NAVY, wrap=True, align="right", vertical="vcenter")
BAND = Style(bold=True, colour=NAVY, fill="#DDE4F0", align="left", indent=1)
LABEL = Style(align="left", rule=HAIRLINE, vertical="vcenter")
WORDS = replace(LABEL, wrap=True, indent=1)
CELL = replace(LABEL, align="right")
ASIDE = replace(CELL, colour=GREY)
LINK = Style(colour="#0563C1")

GOOD = Style(colour="#1E5C2E", fill="#E2F2E5")
BAD = Style(colour="#9C0006", fill="#FDE3E3")
CAUTION = Style(colour="#6B4E00", fill="#FFF4D6")
CHOSEN = Style(bold=True, fill="#E8EEF8")


def number(number_format: str) -> Style:
    return replace(CELL, number_format=number_format)


def typed(style: Style = CELL) -> Style:
    """The look of a cell that the reader may change."""
    return replace(style, colour="#0000FF", fill="#FFFBE6")


def working(style: Style) -> Style:
    return replace(style, colour=GREY)


WHOLE = number("#,##0")
PERCENT = number("0.0%")
RATE = number("0.00%")
SHARE = number("0.0000")
LIKELIHOOD = number("#,##0.0000")
TINY = number("0.0E+00")
# For a template, whose data are not known. See polish.py.
ANY_SCALE = number("#,##0.000;-#,##0.000")


def measured(spread: float) -> Style:
    """A format that shows `spread` to four digits."""
    decimals = max(0, 3 - math.floor(math.log10(spread)))
    if decimals > 9 or spread > 1e10:
        return number("0.00000E+00")
    return number("#,##0" + ("." + "0" * decimals if decimals else ""))


def cluster_colour(index: int) -> str:
    return _CLUSTER_COLOURS[index % len(_CLUSTER_COLOURS)]
