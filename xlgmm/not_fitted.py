"""Apart from the estimator, which must not wait for scikit-learn to be imported."""

from sklearn import exceptions

from xlgmm.errors import XlgmmError


class NotFittedError(XlgmmError, exceptions.NotFittedError):  # type: ignore[misc]
    """Caught under either name."""
