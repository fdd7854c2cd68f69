"""Editing and reading workbooks by their defined names, and plain EM to compare them with.

None of it uses xlgmm, so a comparison with it is independent.
"""

from dataclasses import dataclass

import numpy as np
import openpyxl
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal


class Book:
    def __init__(self, path, formulas=False):
        self.file = openpyxl.load_workbook(path, data_only=not formulas)

    def cells(self, name):
        ((sheet, area),) = self.file.defined_names[name].destinations
        found = self.file[sheet][area]
        return found if isinstance(found, tuple) else ((found,),)

    def __getitem__(self, name):
        rows = [[cell.value for cell in row] for row in self.cells(name)]
        return rows[0][0] if len(rows) == len(rows[0]) == 1 else rows

    def numbers(self, name):
        return np.array([[_number(cell.value) for cell in row] for row in self.cells(name)])

    def column(self, sheet, header, header_row=1):
        rows = self.file[sheet].iter_rows(min_row=header_row, values_only=True)
        place = next(rows).index(header)
        return [row[place] for row in rows]

    def steps(self, header):
        """A column of the Steps sheet, without its empty cells."""
        row = self.beside("Steps", "Step", 0).row
        return [cell for cell in self.column("Steps", header, row) if cell is not None]

    def beside(self, sheet, label, columns=1):
        """The cell to the right of the first one that holds the label."""
        rows = self.file[sheet].iter_rows()
        return next(c for row in rows for c in row if c.value == label).offset(0, columns)

    def text(self, sheet):
        rows = self.file[sheet].iter_rows(values_only=True)
        return "\n".join(cell for row in rows for cell in row if isinstance(cell, str))

    def errors(self):
        cells = (cell for sheet in self.file for row in sheet.iter_rows() for cell in row)
        return [f"{c.parent.title}!{c.coordinate}" for c in cells if c.data_type == "e"]

    def type_in(self, name, values, first_row=0):
        for row, typed in zip(self.cells(name)[first_row:], values, strict=False):
            typed = typed if isinstance(typed, list | np.ndarray) else [typed]
            for cell, value in zip(row, typed, strict=True):
                cell.value = value


def _number(value):
    return value if type(value) in (int, float) else np.nan


def edited(path, target, edit):
    """A copy with no stored results, as changed by edit(book)."""
    book = Book(path, formulas=True)
    edit(book)
    book.file.save(target)
    return target


@dataclass
class Reference:
    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray

    @classmethod
    def evenly_spaced(cls, x, k, shape):
        means = x.min(0) + (np.arange(k)[:, None] + 0.5) * np.ptp(x, axis=0) / k
        variances = x.var(0, ddof=1)
        variances = variances * 0 + variances.mean() if shape == "spherical" else variances
        return cls(np.full(k, 1 / k), means, np.array([np.diag(variances)] * k))

    @classmethod
    def typed_in(cls, book, k, d):
        first = book.beside("Start", "Typed start (an input)", 0).row + 2

        def read(row, rows, columns):
            cells = book.file["Start"].iter_rows(row, row + rows - 1, 2, 1 + columns, True)
            return np.array(list(cells), dtype=float)

        table = read(first, k, 3 if d == 1 else 1 + d)
        covariances = table[:, 2] ** 2 if d == 1 else read(first + k + 2, k * d, d)
        return cls(table[:, 0], table[:, 1 : 1 + d], covariances.reshape(k, d, d))

    @classmethod
    def of_names(cls, read, d):
        """The fit that a workbook shows. `read` gives the cells of a defined name."""
        weights, means, sds = (
            np.array(read(f"gmm_{n}"), float) for n in ("weights", "means", "sds")
        )
        covariances = sds**2 if d == 1 else np.array(read("gmm_covariances"), float)
        return cls(weights.ravel(), means, covariances.reshape(-1, d, d))

    @property
    def sds(self):
        return np.sqrt(np.einsum("kaa->ka", self.covariances))

    def scores(self, x):
        parts = zip(self.weights, self.means, self.covariances, strict=True)
        return np.column_stack(
            [np.log(w) + multivariate_normal(m, c).logpdf(x) for w, m, c in parts]
        )

    def log_density(self, x):
        return logsumexp(self.scores(x), axis=1)

    def probabilities(self, x):
        return np.exp(self.scores(x) - self.log_density(x)[:, None])

    def after(self, steps, x, shape, times=1):
        model, identity = self, np.eye(x.shape[1])
        for _ in range(steps):
            shares = model.probabilities(x) * np.reshape(times, (-1, 1))
            weights = shares.sum(0) / shares.sum()
            own = np.array([np.atleast_2d(np.cov(x.T, aweights=r, bias=True)) for r in shares.T])
            covariances = {
                "full": own,
                "tied": np.array([np.tensordot(weights, own, 1)] * len(own)),
                "diag": own * identity,
                "spherical": np.array([np.trace(c) / len(c) * identity for c in own]),
            }[shape]
            model = Reference(weights, shares.T @ x / shares.sum(0)[:, None], covariances)
        order = np.argsort(model.means[:, 0])
        return Reference(model.weights[order], model.means[order], model.covariances[order])


def assert_same_cells(stored, recalculated):
    """Every stored result, sentences and chart figures too, is what recalculation gives."""
    for sheet in stored.file:
        other = recalculated.file[sheet.title]
        for row in sheet.iter_rows():
            for cell in row:
                theirs, place = other[cell.coordinate].value, f"{sheet.title}!{cell.coordinate}"
                if theirs == cell.value:
                    continue
                if type(cell.value) in (int, float):
                    # What Goal Seek leaves of a gap is the rounding of scores that may be huge.
                    is_gap = cell.number_format == "0.00E+00"
                    noise = 1e-2 if is_gap else 1e-8
                    assert theirs == pytest.approx(cell.value, rel=1e-8, abs=noise), place
                else:
                    assert (theirs or None) == (cell.value or None), place
