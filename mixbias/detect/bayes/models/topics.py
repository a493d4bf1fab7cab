"""A change of topic, at which honest people may change their style or have no opinion."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mixbias.arrays import Bools, Floats, Ints
from mixbias.detect.bayes.data.layout import GAP
from mixbias.detect.bayes.data.rows import Rows
from mixbias.detect.bayes.models.normal import Moments, ShrunkNormal, pairwise_moments
from mixbias.detect.bayes.models.traits import Traits

NEIGHBOURS = 8  # items on each side
MIDDLE = 0.4  # of scores: wide enough for the two middle options of four


@dataclass(frozen=True)
class NewTopic:
    rows: Rows
    moments: Moments
    later: Bools  # (rows, items) those from its start on

    @classmethod
    def near(cls, position: int, rows: Rows, honest: Floats) -> Self | None:
        """The one whose start shows within an item of `position`, if any does.

        It may have begun a few items sooner, since a start lowers the likeness all around it.
        """
        moments = pairwise_moments(rows.layout.scores(rows.codes), rows.codes == GAP, honest)
        shown = np.argsort(rows.sequence, axis=1)
        starts, alike = position + np.arange(-NEIGHBOURS // 2, 2), abs(moments.correlations)
        likeness = np.array([_likeness(alike, shown[rows.few] - start) for start in starts])
        if likeness[abs(starts - position) <= 1].min() >= 1:
            return None
        return cls(rows, moments, shown >= starts[likeness.argmin()])

    def log_neutral(self, honest: Floats) -> Floats:
        """Each row's log likelihood ratio of a neutral order to a blind one, from the start on.

        As far as the earlier items measure the same traits, they show who is neutral: by the ratio
        P(earlier answers | midpoints later) / P(earlier answers).
        """
        layout, later, normal = self.rows.layout, self.later, ShrunkNormal.of(self.moments)
        scores, gaps = layout.scores(self.rows.codes), self.rows.codes == GAP
        both, earlier, midpoints = (
            normal.log_density(scores * ~later, gaps | hidden) for hidden in (False, later, ~later)
        )
        logs, hidden = both - earlier - midpoints, gaps | ~later
        for own in (scale.columns for scale in layout.scales):
            traits = Traits.fit(scores[:, own], gaps[:, own], honest)
            logs += traits.log_evidence(scores[:, own], hidden[:, own])[0]
        return logs

    def log_middle(self) -> Floats:
        """0 for the rows whose later answers lie in the middle, and minus infinity for the rest."""
        answered = self.later & (self.rows.codes != GAP)
        totals = (self.rows.layout.scores(self.rows.codes) * answered).sum(axis=1)
        return np.where(abs(totals) <= MIDDLE * answered.sum(axis=1), 0, -np.inf)


def _likeness(alike: Floats, places: Ints) -> float:
    """How alike the items around place 0 are across it, over how alike they are on either side."""
    others = 1 - np.eye(len(alike))
    before, after = (1.0 * (places // NEIGHBOURS == side) for side in (-1, 0))
    across, *within = (
        (first @ alike * second).sum() / (first @ others * second).sum()
        for first, second in ((before, after), (before, before), (after, after))
    )
    return float(across / np.sqrt(np.prod(within) + 1e-12))
