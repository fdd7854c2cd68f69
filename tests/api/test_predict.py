import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xlgmm
from tests.workbooks import Book
from xlgmm import XlgmmError
from xlgmm.api.model_file import model_bytes

B = [1, 2, 3, 11, 12, 13]
FIT = xlgmm.fit({"od": B}, k=2)


def test_a_saved_model_scores_a_far_point(tmp_path):
    scored = xlgmm.predict(FIT.save(tmp_path / "m.json"), [100, None, 2, 7.01])
    assert scored.log_density[0] == pytest.approx(-5809.409, abs=1e-3)
    assert scored.p_cluster_2[0] == 1
    assert list(scored.anomaly) == [True, None, False, True]
    assert list(scored.grey_zone) == [False, None, False, True]


def test_other_columns_are_kept_and_text_stays_text(tmp_path):
    source = tmp_path / "new.csv"
    source.write_text("id;cluster;od\n007;=1+1;2,5\n008;b;NA\n009;c;12\n")
    xlgmm.predict(FIT, source, tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert lines[0].startswith("id;cluster;od;p_cluster_1;p_cluster_2;cluster_new;")
    assert [line.split(";")[:3] for line in lines[1:3]] == [
        ["007", "'=1+1", "2,5"],
        ["008", "b", "NA"],
    ]
    xlgmm.predict(FIT, source, tmp_path / "out.xlsx")
    book = Book(tmp_path / "out.xlsx", formulas=True)
    assert [(c.value, c.data_type) for c in book.file.active[2][:2]] == [
        ("007", "s"),
        ("=1+1", "s"),
    ]
    assert book.column("Predictions", "cluster_new") == [1, None, 2]
    xlgmm.predict(FIT, source, tmp_path / "out.tsv")
    assert (tmp_path / "out.tsv").read_text().startswith("id\tcluster\tod\t")


def test_a_column_of_another_name_is_not_guessed():
    with pytest.raises(XlgmmError, match='no column "od"'):
        xlgmm.predict(FIT, {"age": [40, 50]})
    assert list(xlgmm.predict(FIT, {"OD450": [1, 13]}, column="OD450").cluster) == [1, 2]


@pytest.mark.parametrize(
    "options",
    [
        {"column": "waiting", "log": True, "cutoff": "specificity:0.9"},
        {"column": "waiting", "layout": "walkthrough"},
        {"column": ["eruptions", "waiting"]},
        {"column": "waiting", "by": ["a", "b"] * 136},
    ],
)
def test_a_workbook_and_a_json_file_hold_the_same_model(data_folder, tmp_path, options):
    data = pd.read_csv(data_folder / "faithful.csv")
    fit = xlgmm.build(
        data, tmp_path / "b.xlsx", k=2, bootstrap=0, save=tmp_path / "m.json", **options
    )
    data["group"] = ["a", "b"] * 136
    expected = xlgmm.predict(fit, data)
    for source in ("b.xlsx", "m.json"):
        pd.testing.assert_frame_equal(xlgmm.predict(tmp_path / source, data), expected, atol=1e-7)


def test_an_empty_template_is_no_model(tmp_path):
    with pytest.raises(XlgmmError, match="no calculated fit"):
        xlgmm.predict(xlgmm.template(2, tmp_path / "t.xlsx", rows=10), B)


def test_adapting_and_the_likelihood_ratio(tmp_path):
    adapted = xlgmm.adapt(FIT, [3.0] * 4, tmp_path / "a.json", relevance=4)
    assert adapted.parameters()["means"] == pytest.approx([2.5, 12])
    ratios = xlgmm.predict(tmp_path / "a.json", [3, 12], against=FIT).log_likelihood_ratio
    assert list(ratios) == pytest.approx([(1 - 0.25) / (2 * 2 / 3), 0])


def test_a_model_stored_in_format_1_still_loads(data_folder):
    model = xlgmm.load(data_folder / "model-format-1.json")
    assert model.cutoffs[0].value == pytest.approx(66.583, abs=1e-3)


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / "m.json").write_text(
        json.dumps(json.loads(model_bytes(FIT.model)) | {"version": 3})
    )
    with pytest.raises(XlgmmError, match="upgrade"):
        xlgmm.load(tmp_path / "m.json")


STORED = json.loads(model_bytes(FIT.model))
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=4,
)
DAMAGED = st.dictionaries(
    st.sampled_from([*STORED, "groups", "by"]),
    ANYTHING | st.lists(st.floats(), min_size=2, max_size=2),
    min_size=1,
    max_size=2,
).map(lambda changes: json.dumps(STORED | changes).encode())


@settings(max_examples=400)
@given(DAMAGED | st.binary(max_size=30))
def test_a_damaged_model_gives_sound_scores_or_our_own_error(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_bytes(content)
    try:
        probabilities = xlgmm.load(path).predict_proba([2.0, 7.0])
    except XlgmmError:
        return
    assert np.allclose(probabilities.sum(axis=1), 1)


def test_a_workbook_stored_in_format_1_still_loads_and_verifies(data_folder):
    path = data_folder / "workbook-format-1.xlsx"
    assert xlgmm.load(path).cutoffs[0].value == pytest.approx(7)
    assert xlgmm.verify(path).verdict == "pass"


def test_every_row_of_a_long_table_gets_its_own_scores():
    model = xlgmm.fit(np.random.default_rng(0).normal([0, 5], size=(200, 2)).ravel(), k=2)
    x = np.random.default_rng(1).uniform(-2, 7, 70_000)
    x[::1000] = np.nan
    scores, present = xlgmm.predict(model, x), ~np.isnan(x)
    assert scores.p_cluster_1[~present].isna().all()
    assert scores.p_cluster_1[present].tolist() == model.predict_proba(x[present])[:, 0].tolist()
