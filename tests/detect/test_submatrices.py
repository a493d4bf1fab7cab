import numpy as np
import pytest

from mixbias.detect.bayes.models.normal import ShrunkNormal


@pytest.mark.parametrize("missing", [0.1, 0.8], ids=["few gaps", "few answers"])
def test_distances_and_forecasts_use_only_the_answered_items(missing):
    rng = np.random.default_rng(0)
    covariance, mean = np.cov(rng.normal(size=(15, 40))), rng.normal(size=15)
    normal = ShrunkNormal(mean, covariance)
    rows, gaps = rng.normal(size=(12, 2, 15)), rng.random((12, 15)) < missing
    gaps[:, 7] = False
    distances = normal.distances(rows.mT, gaps)
    surprises, spreads, _ = normal.innovations(rows[:, 0], gaps, np.zeros(15, int))
    for row, seen in enumerate(map(np.flatnonzero, ~gaps)):
        centred = (rows[row] - mean)[:, seen]
        inverse = np.linalg.inv(covariance[np.ix_(seen, seen)])
        np.testing.assert_allclose(distances[row], np.vecdot(centred @ inverse, centred))
        # The last answer's regression on the others is the last row of the inverse.
        residual = centred @ inverse[-1] / inverse[-1, -1]
        assert (surprises * spreads)[row, seen[-1]] == pytest.approx(residual[0])
        assert spreads[row, seen[-1]] ** 2 == pytest.approx(1 / inverse[-1, -1])
