"""Compare the calculator with the results that Excel stored in a folder of workbooks.

python benchmarks/excel_saved.py FOLDER [--list]
"""

import argparse
import math
from collections import Counter
from pathlib import Path

import numpy as np

from xlgmm.sheet.address import Area
from xlgmm.sheet.calculator import calculate
from xlgmm.sheet.reader import read_workbook
from xlgmm.sheet.references import shift

OUTCOMES = ("agree", "differ", "refused", "depend on a refused cell")


def agrees(ours, stored):
    if type(ours) is type(stored) is float:
        return math.isclose(ours, stored, rel_tol=1e-9, abs_tol=1e-14)
    return type(ours) is type(stored) and ours == stored


def compared(path):
    """Each formula cell that has a stored result, as its outcome and a description."""
    values = calculate(read_workbook(path), strict=False)
    reasons = {refusal.piece: refusal.reason for refusal in values.refusals}
    tainted = {name: np.zeros(store.bits.shape, bool) for name, store in values.stores.items()}
    for piece in values.order:
        sheet, block = piece.filled.sheet, piece.filled.block
        depends = any(
            tainted[one.sheet][values.stores[one.sheet].window(piece.reach(one))].any()
            for one in piece.filled.references
        )
        tainted[sheet][values.stores[sheet].window(piece.area)] = depends or piece in reasons
        if block.stored is None or sheet in values.passes:
            continue
        for row, column in piece.area.cells():
            down, across = row - block.area.top, column - block.area.left
            stored = block.stored[down : down + 1, across].tolist()[0]
            if stored is None or stored != stored:
                continue
            cell = Area.at(row, column)
            ours = values.grid(sheet, cell)[0, 0]
            if piece in reasons:
                yield "refused", reasons[piece]
            elif depends:
                yield OUTCOMES[3], ""
            elif agrees(ours, stored):
                yield "agree", ""
            else:
                text = block.text if block.array else shift(block.text, down, across)
                yield "differ", f"{sheet}!{cell.a1()} ={text[:100]} is {ours!r}, not {stored!r}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--list", action="store_true", help="name each difference and refusal")
    options = parser.parse_args()
    totals = Counter()
    for path in sorted(options.folder.glob("*.xlsx")):
        for (outcome, description), cells in Counter(compared(path)).items():
            totals[outcome] += cells
            if options.list and description:
                print(f"{path.name}: {cells} {outcome}: {description}")
    for outcome in OUTCOMES:
        print(f"{totals[outcome]:>9,} {outcome}")


if __name__ == "__main__":
    main()
