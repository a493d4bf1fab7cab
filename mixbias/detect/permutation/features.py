"""What is measured on a row and its arrangements, and how the measures become one statistic."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Bools, Floats
from mixbias.detect.permutation.arrangements import Implied, Listed
from mixbias.detect.permutation.formulas import left_out_mean, left_out_squared_distance
from mixbias.detect.permutation.reference import Marginal
from mixbias.errors import InputError

# Takes arrangements (k, answered) and the other rows (rows - 1, answered); returns (k,).
type CustomFeature = Callable[[Floats, Floats], ArrayLike]
type Feature = str | CustomFeature

SIMILARITIES = ("correlation", "cosine")
IDEALS = {"mahalanobis": 0.0, "correlation": 1.0, "cosine": 1.0}
NOISE = 1e-9  # spread below this share of a quantity's size is rounding noise


@dataclass(frozen=True)
class FeatureSet:
    """Features, and the value that each takes for the most typical respondent."""

    features: tuple[Feature, ...]
    ideal: tuple[float, ...]

    @classmethod
    def checked(cls, features: str | Sequence[Feature], ideal: Sequence[float] | None) -> Self:
        if isinstance(features, str) and features in SIMILARITIES:
            features = ("mahalanobis", features)
        chosen = (features,) if isinstance(features, str) or callable(features) else tuple(features)
        unknown = [f for f in chosen if not callable(f) and f not in list(IDEALS)]
        if unknown or not chosen:
            raise InputError(f"Features must be functions or among {list(IDEALS)}, not {features}.")
        if ideal is None:
            ideal = _default_ideal(chosen)
        if np.shape(ideal) != (len(chosen),) or not np.isfinite(ideal).all():
            raise InputError(f"`ideal` needs one finite number per feature, not {ideal!r}.")
        return cls(chosen, tuple(map(float, ideal)))

    @property
    def names(self) -> list[str]:
        return [feature for feature in self.features if isinstance(feature, str)]

    @property
    def custom(self) -> bool:
        return any(map(callable, self.features))


def _default_ideal(features: Sequence[Feature]) -> list[float]:
    """As in detranli, a pair of features is a distance (best at 0) and a similarity (best at 1)."""
    if len(features) != 2 and any(map(callable, features)):
        raise InputError("Give `ideal`: each feature's value for the most typical row.")
    return [IDEALS[f] if isinstance(f, str) else (0.0, 1.0)[at] for at, f in enumerate(features)]


def named_features(
    names: Sequence[str], rows: Floats, arranged: Listed | Implied, reference: Marginal
) -> dict[str, Floats]:
    """Mahalanobis distance and the named similarities (r, k), each row left out of its reference.

    `rows` (r, m) hold 0 for a gap. All that depends on the row left out is linear in the
    arrangement, so it takes one call of `arranged.dot`.
    """
    answered = rows > 0
    similarities = [name for name in names if name in SIMILARITIES]
    others = left_out_mean(reference.mean, rows, reference.rows) * answered
    profiles = [_similarity_weights(name, rows, others, answered) for name in similarities]

    weights = np.concatenate(
        [np.stack([*profiles, reference.gradient], axis=1), reference.gap_directions], axis=1
    )
    linear = arranged.dot(weights)

    centred = linear[:, len(profiles) :]
    centred -= weights[:, len(profiles) :] @ reference.mean[..., None]
    cross, along_gaps = centred[:, 0], centred[:, 1:]
    square = arranged.squared_norms(reference.whitening, reference.mean)
    if along_gaps.size:
        square -= np.einsum("rgk,rgk->rk", along_gaps, along_gaps)
    distance = left_out_squared_distance(square, cross, reference.leverage[:, None], reference.rows)
    distance[distance < NOISE] = 0

    values = {"mahalanobis": np.sqrt(distance, out=distance)}
    for place, name in enumerate(similarities):
        # As in detranli, a correlation with a constant counts as the worst.
        linear[~profiles[place].any(axis=1), place] = -1
        values[name] = linear[:, place]
    return values


def _similarity_weights(name: str, rows: Floats, means: Floats, answered: Bools) -> Floats:
    """Weights whose product with an arrangement is its similarity to `means`; 0 if undefined."""
    size = np.sqrt(np.vecdot(rows, rows) * np.vecdot(means, means))
    if name == "correlation":
        count = answered.sum(axis=1, keepdims=True)
        rows, means = ((v - v.sum(axis=1, keepdims=True) / count) * answered for v in (rows, means))
    spread = np.sqrt(np.vecdot(rows, rows) * np.vecdot(means, means))
    weights: Floats = means / np.where(spread > NOISE * size, spread, np.inf)[:, None]
    return weights


def custom_feature(feature: CustomFeature, arrangements: Floats, others: Floats) -> Floats:
    """Call a user's feature for one row, and check what it returns."""
    values = np.asarray(feature(arrangements, others), dtype=float)
    if values.shape != (len(arrangements),):
        raise InputError(
            f"A feature must return one number for each of the {len(arrangements)} rows of its "
            f"first argument; {getattr(feature, '__name__', feature)} gave shape {values.shape}."
        )
    return np.where(np.isfinite(values), values, np.nan)


def distance_from_ideal(features: Sequence[Floats], ideal: Sequence[float]) -> Floats:
    """Squared Mahalanobis distance (r, k) from the ideal, under each row's feature covariance.

    Features are made uncorrelated one by one (Gram-Schmidt). One that adds no variation gets an
    infinite length, which leaves it out.
    """
    size = features[0].shape[1]
    average = np.full((size, 1), 1 / size)
    done: list[tuple[Floats, Floats, Floats]] = []
    total = np.zeros_like(features[0])
    for values, best in zip(features, ideal, strict=True):
        mean = values @ average
        deviations, offset = values - mean, mean - best
        length = _length(deviations)
        noise = NOISE * (np.abs(mean) + np.abs(offset) + length)
        for earlier, earlier_offset, earlier_length in done:
            slope = np.vecdot(deviations, earlier)[:, None] / earlier_length**2
            deviations -= slope * earlier
            offset -= slope * earlier_offset
            length = _length(deviations)
        length = np.where(length > noise, length, np.inf)
        done.append((deviations, offset, length))
        standardized = deviations + offset
        standardized *= np.sqrt(size - 1) / length
        total += np.square(standardized, out=standardized)
    return total


def _length(rows: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.vecdot(rows, rows))[:, None]
    return lengths
