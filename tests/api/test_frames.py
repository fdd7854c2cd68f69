import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import xlgmm
from xlgmm import XlgmmError

METHODS = ["predict", "predict_proba", "call", "log_density", "is_anomaly"]
BOTH = ["eruptions", "waiting"]


@pytest.fixture
def frame(data_folder):
    return pd.read_csv(data_folder / "faithful.csv")[BOTH].assign(g=["a"] * 100 + ["b"] * 172)


@pytest.mark.parametrize("columns", [["waiting"], BOTH])
@pytest.mark.parametrize("method", METHODS)
def test_every_method_takes_columns_by_name(frame, method, columns):
    use = getattr(xlgmm.fit(frame, column=columns, k=2), method)
    expected, turned = use(frame[columns].to_numpy()), frame.iloc[:, ::-1]
    assert len(expected) == 272
    for data in turned, dict(turned), turned.to_dict("records"), turned.to_records():
        assert_array_equal(use(data), expected)
    assert_allclose(use(turned.iloc[0]), expected[:1])
    with pytest.raises(XlgmmError, match='no column "waiting"'):
        use(frame[columns].rename(columns={"waiting": "age"}))


def test_series_are_aligned_by_index(frame):
    counts, labels = frame.eruptions.round(), frame.waiting > 70
    options = {"by": frame.g, "counts": counts, "init": labels, "iterations": 1}
    expected = xlgmm.fit(frame.waiting, **options)
    shuffled = xlgmm.fit(frame.waiting.sort_values(), **options)
    in_a_dict = xlgmm.fit(
        {"waiting": frame.waiting.sort_values(), "g": frame.g, "n": counts},
        **options | {"by": "g", "counts": "n"},
    )
    for label in "ab":
        assert shuffled[label].means == pytest.approx(expected[label].means)
        assert in_a_dict[label].means == pytest.approx(expected[label].means)
    assert xlgmm.fit(frame.waiting[50:], by=frame.g, k=1)["a"].n == 50


@pytest.mark.parametrize("index", [range(5, 277), [0] * 272])
def test_a_series_that_cannot_be_aligned_is_refused(frame, index):
    with pytest.raises(XlgmmError, match="index"):
        xlgmm.fit(frame.waiting, by=frame.g.set_axis(index))


def test_predictions_keep_the_index(frame):
    waiting = frame.waiting.sort_values()
    assert xlgmm.predict(xlgmm.fit(waiting, k=2), waiting).index.equals(waiting.index)


def test_models_meet_by_the_names_of_their_columns(frame):
    one, other = (xlgmm.fit(frame, column=columns, k=2) for columns in (BOTH, BOTH[::-1]))
    assert_allclose(xlgmm.predict(one, frame, against=other).log_likelihood_ratio, 0, atol=1e-5)
    assert_allclose(
        xlgmm.predict(one, frame, column=BOTH[::-1]).cluster.astype(int), one.predict(frame)
    )
    started = xlgmm.fit(frame, column=BOTH, init=other.model, iterations=0)
    assert_allclose(started.means, one.means, atol=1e-5)
    waiting, eruptions = (xlgmm.fit(frame, column=name, k=2) for name in BOTH[::-1])
    with pytest.raises(XlgmmError, match="waiting against eruptions"):
        xlgmm.predict(waiting, frame, against=eruptions)


def test_a_fit_has_its_fields_and_its_models_cutoffs(frame):
    fit = xlgmm.fit(frame.waiting, k=2)
    assert {name: getattr(fit, name) for name in fit.to_dict()} == fit.to_dict()
    assert fit.model.cutoffs[0].items() <= fit.cutoffs[0].items()


def test_warnings_are_sentences_with_a_kind():
    fit = xlgmm.fit(np.arange(20) ** 1.5, k=2, init="even", iterations=1)
    warning = pickle.loads(pickle.dumps(fit)).warnings[0]
    assert (warning.kind, warning[:25]) == ("not-converged", "The fit had not converged")
