"""The samples that an audit compares, each as weights on the rows of its `Scores`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mixbias.arrays import Floats
from mixbias.audit.exclusions import Exclusions
from mixbias.audit.scores import Scores
from mixbias.detect import PosteriorResult
from mixbias.threads import batches

RESAMPLES = 400
CELLS_PER_BLOCK = 2**24
CURVE_POINTS = 21
SAMPLES = ("observed", "cleaned", "corrected")


@dataclass(frozen=True, eq=False)
class Weighting:
    """All rows, the rows not excluded, and each row as much as it is likely to be honest.

    Dropping flagged rows also drops the honest people who least fit the pattern, and keeps the
    careless rows that best do, which biases a statistic anew. Weighting does neither.
    """

    scores: Scores
    screening: Exclusions
    detection: PosteriorResult

    @cached_property
    def weights(self) -> Floats:
        """How much each respondent counts in the correction. NaN if the sample cannot tell."""
        known = 1 if self.detection.conclusive else np.nan
        return known * self._allowed(self.detection.weights)

    @cached_property
    def honest(self) -> Floats:
        """Each respondent's probability of being honest throughout, or 0 if a rule excludes it."""
        return self._allowed(1 - self.detection.probability)

    def _allowed(self, honest: Floats) -> Floats:
        """A row too short to judge counts as the average one, and one ruled out not at all."""
        average = 1 - self.detection.share
        return np.where(self.detection.judged, honest, average) * ~self.screening.ruled_out

    @property
    def share(self) -> float:
        """The share of rows that are careless or ruled out."""
        return float(1 - self.honest.mean())

    @property
    def curve_shares(self) -> Floats:
        """The shares at which curves are shown: well past the estimated one."""
        return np.linspace(0, min(1, max(0.5, 1.5 * self.share)), CURVE_POINTS)

    @cached_property
    def samples(self) -> Floats:
        """Weights (rows, 3) for `SAMPLES`. If the sample cannot tell, the last is the cleaned."""
        respondents = len(self.weights)
        samples = np.zeros((len(self.scores.people), 3))
        samples[:respondents, 0] = 1
        samples[:respondents, 1] = ~self.screening.excluded
        if self.detection.conclusive:
            samples[self.scores.trusted, 2] = self.weights
        else:
            samples[:, 2] = samples[:, 1]
        return samples

    @property
    def mixtures(self) -> Floats:
        """Weights (rows, shares) that mix the honest rows and the rest in other proportions."""
        parts, shares = np.column_stack([self.honest, 1 - self.honest]), self.curve_shares
        weights = np.zeros((len(self.scores.people), len(shares)))
        weights[: len(parts)] = (
            parts / np.maximum(parts.mean(axis=0), 1e-300) @ [1 - shares, shares]
        )
        return weights

    def resamples(self, rng: np.random.Generator) -> Iterator[Floats]:
        """Blocks of weights (rows, 4, resamples): `SAMPLES` in a bootstrap sample of respondents,
        and then this very sample's honest rows. Who is honest is drawn afresh each time."""
        people, detection = self.scores.people, self.detection
        respondents = len(self.weights)
        quitters = people[respondents:]
        # If one of them is careless, the chance that the answers before the onset are honest.
        early = 1 - (1 - detection.weights[quitters]) / detection.probability[quitters]
        early[self.screening.ruled_out[quitters]] = 0
        for batch in batches(RESAMPLES, 4 * len(people), CELLS_PER_BLOCK):
            count = batch.stop - batch.start
            picks = rng.integers(respondents, size=(respondents, count)) * count + np.arange(count)
            counts = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)[people]
            careless = detection.draws(count, rng)
            gave_up = careless[:, quitters] * (rng.random((count, len(early))) < early)
            weights = np.empty((len(people), 4, count))
            weights[:respondents, 3] = self._allowed(1 - careless).T
            weights[respondents:, 3] = gave_up.T
            np.multiply(counts[:, None], self.samples[:, :2, None], out=weights[:, :2])
            np.multiply(counts, weights[:, 3], out=weights[:, 2])
            yield weights
