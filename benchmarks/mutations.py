"""How often `verify` catches and locates a changed formula: python -m benchmarks.mutations SEED"""

import sys
from pathlib import Path

from tests.audit import layouts
from tests.audit.mutations import trials

SHEETS = Path(layouts.__file__).parents[1] / "data" / "sheets"
FINAL_PARAMETERS = {
    "rows": "GMM!H17:M17",
    "across": "EM fit!AM3:AN5",
    "tabs": "Step 5!F2:H4",
    "longhand": "G52:H54",
}


def main(seed):
    drafts = {layout.__name__: layout() for layout in layouts.LAYOUTS}
    for name, cells in FINAL_PARAMETERS.items():
        drafts[name] = layouts.from_file(SHEETS / f"{name}.clean.xlsx", cells)
    for changed, count, filled in (
        ("One cell", 30, False),
        ("Every copy of one formula", 10, True),
    ):
        done = [(name, t) for name, d in drafts.items() for t in trials(d, seed, count, filled)]
        passed = [(name, trial) for name, trial in done if trial.verdict == "pass"]
        located = sum(trial.located for _, trial in done)
        innocent = [trial.innocent for _, trial in done]
        blamed = f"{sum(innocent)} in {sum(map(bool, innocent))} reports"
        print(f"| {changed} | {len(done)} | {len(passed)} | {located} | {blamed} |", flush=True)
        for name, trial in passed:
            print("Passed wrongly:", name, trial, flush=True)


main(int(sys.argv[1]))
