"""The samples that an audit compares, each as weights on the rows of its `Scores`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mixbias.arrays import Floats, Ints
from mixbias.audit.exclusions import Exclusions
from mixbias.audit.scores import Scores
from mixbias.detect import PosteriorResult
from mixbias.threads import batches

RESAMPLES = 400
CELLS_PER_BLOCK = 2**24
CURVE_POINTS = 21
SAMPLES = ("observed", "cleaned", "corrected")
# A resample's weightings: `SAMPLES` in a bootstrap sample, and the honest rows of this very sample.
OBSERVED, CLEANED, CORRECTED, OWN_HONEST = range(4)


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
        if not self.detection.conclusive:
            return np.full(len(self.detection.weights), np.nan)
        return self._allowed(self.detection.weights)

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
        samples = np.zeros((len(self.scores.respondent), 3))
        samples[:respondents, OBSERVED] = 1
        samples[:respondents, CLEANED] = ~self.screening.excluded
        if self.detection.conclusive:
            samples[self.scores.corrected_rows, CORRECTED] = self.weights
        else:
            samples[:, CORRECTED] = samples[:, CLEANED]
        return samples

    @property
    def mixtures(self) -> Floats:
        """Weights (rows, shares) that mix the honest rows and the rest in other proportions."""
        parts, shares = np.column_stack([self.honest, 1 - self.honest]), self.curve_shares
        weights = np.zeros((len(self.scores.respondent), len(shares)))
        normalized = parts / np.maximum(parts.mean(axis=0), np.finfo(float).tiny)
        weights[: len(parts)] = normalized @ [1 - shares, shares]
        return weights

    def resamples(self, rng: np.random.Generator) -> Iterator[Floats]:
        """Blocks of weights (rows, 4, resamples). Who is honest is drawn afresh for each."""
        owners, detection = self.scores.respondent, self.detection
        respondents = len(self.weights)
        gave_up = owners[respondents:]
        # Given that one of them is careless, the probability that the early answers are honest.
        early_honest = 1 - (1 - detection.weights[gave_up]) / detection.probability[gave_up]
        early_honest[self.screening.ruled_out[gave_up]] = 0
        for batch in batches(RESAMPLES, 4 * len(owners), CELLS_PER_BLOCK):
            count = batch.stop - batch.start
            counts = _bootstrap_counts(respondents, count, rng)[owners]
            careless = detection.draws(count, rng)
            early = careless[:, gave_up] * (rng.random((count, len(gave_up))) < early_honest)
            weights = np.empty((len(owners), 4, count))
            weights[:, OWN_HONEST] = np.hstack([self._allowed(1 - careless), early]).T
            weights[:, OBSERVED] = counts * self.samples[:, [OBSERVED]]
            weights[:, CLEANED] = counts * self.samples[:, [CLEANED]]
            weights[:, CORRECTED] = counts * weights[:, OWN_HONEST]
            yield weights


def _bootstrap_counts(rows: int, resamples: int, rng: np.random.Generator) -> Ints:
    """How often each row is drawn in each resample: (rows, resamples)."""
    picks = rng.integers(rows, size=(rows, resamples))
    cells = picks * resamples + np.arange(resamples)
    return np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape)
