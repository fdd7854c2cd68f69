"""LibreOffice recalculates the analyst workbooks, and must get what plain NumPy gets."""

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import xlgmm
from tests.workbooks import Book, Reference, assert_same_cells, edited


def blobs(n, centres, seed, sd=1.0):
    random = np.random.default_rng(seed)
    centres = np.array(centres, dtype=float).reshape(len(centres), -1)
    return centres[np.arange(n) % len(centres)] + random.normal(0, sd, (n, centres.shape[1]))


def case(name, data_folder):
    faithful, iris = (pd.read_csv(data_folder / f"{file}.csv") for file in ("faithful", "iris"))
    lengths = np.arange(10.0, 40.0)
    frequencies = np.round(
        40 * np.exp(-((lengths - 17) ** 2) / 12) + 25 * np.exp(-((lengths - 31) ** 2) / 20)
    )
    return {
        "eight points": ([6.0, 2.3, 4.2, 7.3, 1.9, 3.2, 6.8, 2.8], {"k": 2}),
        "faithful": (faithful.waiting, {"k": 2}),
        "faithful tied": (faithful.waiting, {"k": 2, "covariance": "tied"}),
        "one cluster": (blobs(60, [5], 1), {"k": 1}),
        "galaxies": (pd.read_csv(data_folder / "galaxies.csv"), {"k": 3}),
        "five clusters": (blobs(300, [0, 7, 15, 22, 30], 2), {"k": 5}),
        "nine clusters": (blobs(180, np.arange(9) * 10, 9), {"k": 9}),
        "5000 points": (blobs(5000, [10, 17], 3), {"k": 2}),
        "log": (np.exp(blobs(120, [-2, 1], 4, sd=0.5)), {"k": 2, "log": True}),
        "counts": (lengths, {"k": 2, "counts": frequencies}),
        "two columns": (faithful, {"k": 2}),
        "iris full": (iris.iloc[:, :4], {"k": 3}),
        "iris tied": (iris.iloc[:, :4], {"k": 3, "covariance": "tied"}),
        "iris diag": (iris.iloc[:, :4], {"k": 3, "covariance": "diag"}),
        "iris spherical": (iris.iloc[:, :4], {"k": 3, "covariance": "spherical"}),
        "six by five": (blobs(197, 7 * np.eye(6)[:5] + np.arange(5)[:, None], 5), {"k": 5}),
    }[name]


CASES = [
    *("eight points", "faithful", "faithful tied", "one cluster", "galaxies", "five clusters"),
    *("5000 points", "log", "counts", "two columns", "iris full", "iris tied", "iris diag"),
    *("iris spherical", "six by five", "nine clusters"),
]


def change_clear_and_add(book):
    data = book.numbers("gmm_data")
    used = int(np.isfinite(data[:, 0]).sum())
    book.type_in("gmm_data", [data[0] * 1.03, [None] * data.shape[1]])
    book.type_in("gmm_data", [data[2] * 0.98], first_row=used + 3)
    if "gmm_counts" in book.file.defined_names:
        book.type_in("gmm_counts", [5, None])
        book.type_in("gmm_counts", [3], first_row=used + 3)


def assert_matches_numpy(book, options):
    shape, k = options.get("covariance", "full"), options["k"]
    data = book.numbers("gmm_data")
    rows = np.isfinite(data).all(axis=1)
    counts = np.ones(len(data), dtype=int)
    if "counts" in options:
        counts = np.nan_to_num(book.numbers("gmm_counts")[:, 0]).astype(int)
        rows &= counts > 0
    points = np.log(data[rows]) if options.get("log") else data[rows]
    x = np.repeat(points, counts[rows], axis=0)
    start = Reference.evenly_spaced(x, k, shape)
    if book["gmm_start"] == "Typed":
        start = Reference.typed_in(book, k, x.shape[1])
    steps = max(book.steps("Step"))
    expected = start.after(steps, x, shape)

    def close(found, wanted):
        np.testing.assert_allclose(np.ravel(found), np.ravel(wanted), rtol=1e-9, atol=1e-9)

    assert book.errors() == []
    close(book.numbers("gmm_weights"), expected.weights)
    close(book.numbers("gmm_means"), expected.means)
    close(book.numbers("gmm_sds"), expected.sds)
    close(book["gmm_loglik"], expected.log_density(x).sum())
    if x.shape[1] > 1:
        close(book.numbers("gmm_covariances"), expected.covariances)
    elif k > 1:
        cutoffs = book.numbers("gmm_cutoffs")
        scores = expected.scores(np.log(cutoffs) if options.get("log") else cutoffs)
        close(np.diagonal(scores), np.diagonal(scores, 1))

    def results(header):
        return np.array(book.column("Data", header), dtype=object)[rows].astype(float)

    close(results("Log density"), expected.log_density(points))
    # The steps stop once nothing moves by 1e-10, and the reference goes on.
    assert results(f"P(cluster {k})") == pytest.approx(
        expected.probabilities(points)[:, -1], abs=1e-8
    )
    close(results("Cluster"), expected.probabilities(points).argmax(axis=1) + 1)
    assert book["gmm_ok"] is True, book.text("Summary")


@pytest.mark.parametrize("name", CASES)
def test_as_generated_and_after_edits(name, data_folder, tmp_path, recalculate):
    data, options = case(name, data_folder)
    fit = xlgmm.build(data, tmp_path / "built.xlsx", bootstrap=23, **options)
    files = fit.output, edited(fit.output, tmp_path / "edited.xlsx", change_clear_and_add)
    for threaded in (False, True):
        built, changed = map(Book, recalculate(files, threaded=threaded))
        assert_matches_numpy(built, options)
        assert_matches_numpy(changed, options)
        np.testing.assert_allclose(
            built.numbers("gmm_means").ravel(), np.ravel(fit.means), 1e-7, 1e-7
        )
        assert changed["gmm_loglik"] != pytest.approx(built["gmm_loglik"])
        assert (built["as_built"], changed["as_built"]) == (True, False)
    assert_same_cells(Book(fit.output), built)


@pytest.mark.parametrize("k", [4, 6, 7, 8, 12])
def test_every_k(k, tmp_path, office):
    """The cases above have the other numbers up to 9, and 12 is the most that get live steps."""
    x = blobs(20 * k, np.arange(k) * 10, k)
    office.open(xlgmm.build(x, tmp_path / "k.xlsx", k=k, bootstrap=0, spare=0).output)
    x[0] += 0.5
    office.type_in("gmm_data", 0, 0, x[0, 0])
    office.recalculate()
    shown, groups = Reference.of_names(lambda name: office.named(name)[0], 1), x.reshape(-1, k)
    assert (office.named("gmm_ok"), office.errors()) == ([[[True]]], [])
    assert shown.means.ravel() == pytest.approx(groups.mean(axis=0), abs=1e-7)
    assert shown.sds.ravel() == pytest.approx(groups.std(axis=0), abs=1e-7)


def test_libreoffice_really_recalculates(tmp_path, recalculate, worked_out):
    with xlsxwriter.Workbook(tmp_path / "planted.xlsx") as file:
        file.add_worksheet("Planted").write_formula("A1", "=6*7", value=1)
    assert Book(tmp_path / "planted.xlsx").file["Planted"]["A1"].value == 1
    (again,) = recalculate([tmp_path / "planted.xlsx"])
    assert Book(again).file["Planted"]["A1"].value == 42
    assert worked_out(tmp_path / "planted.xlsx").file["Planted"]["A1"].value == 42
