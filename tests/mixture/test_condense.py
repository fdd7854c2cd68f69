import numpy as np
import pytest

from xlgmm.mixture import Mixture, Sample
from xlgmm.mixture.em.condense import quadrature
from xlgmm.mixture.em.points import Points

MODEL = Mixture.univariate([0.9, 0.1], [0, 3], [1, 0.5])


@pytest.mark.parametrize("decimals", [3, 12])
@pytest.mark.parametrize(("size", "error"), [(256, 0.05), (4096, 1e-5)])
def test_stand_ins_keep_the_moments_and_the_likelihood(size, error, decimals):
    x = MODEL.sample(200_000)[:, 0].round(decimals)
    nodes = quadrature(Points.distinct(Sample(x)), size)
    assert nodes.n < 1.02 * size
    assert (np.diff(nodes.x[0]) > 0).all()
    for power in range(4):
        assert nodes.x[0] ** power @ nodes.masses == pytest.approx((x**power).sum(), rel=1e-10)
    likelihood = MODEL.log_density(nodes.x[0]) @ nodes.masses
    assert likelihood == pytest.approx(MODEL.log_density(x).sum(), abs=error)
