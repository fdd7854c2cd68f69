import json
import random

import pytest

import xlgmm
from tests.audit import layouts
from tests.audit.mutations import trials, wrecked
from xlgmm.audit.audit import audit


@pytest.mark.parametrize("layout", layouts.LAYOUTS)
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_a_clean_layout_passes(layout, seed):
    draft = layout(seed=seed)
    report = audit(draft.book())
    assert (report.verdict, report.n, report.k) == ("pass", draft.n, draft.k), report.findings


def test_layouts_pass_as_files_and_as_libreoffice_saves_them(recalculate, tmp_path):
    chosen = [layout for layout in layouts.LAYOUTS if layout is not layouts.structured]
    paths = [layout().save(tmp_path / f"{layout.__name__}.xlsx") for layout in chosen]
    saved = recalculate(paths)
    # Some versions of LibreOffice have no LET.
    for path in [*paths, *saved, layouts.structured().save(tmp_path / "structured.xlsx")]:
        assert xlgmm.verify(path).verdict == "pass", path


def test_a_wrecked_sheet_still_gets_a_report():
    rng = random.Random(0)
    for layout in (layouts.compact, layouts.sideways, layouts.with_results) * 3:
        report = audit(wrecked(layout(n=6, steps=2), rng).book())
        assert report.verdict == "pass" or report.findings
        json.dumps(report.to_dict(), allow_nan=False)


def test_no_mutation_passes_and_nearly_all_are_located():
    results = [trial for layout in layouts.LAYOUTS for trial in trials(layout(), 100, 6)]
    assert [trial for trial in results if trial.verdict == "pass"] == []
    assert sum(trial.located for trial in results) >= 0.95 * len(results)
