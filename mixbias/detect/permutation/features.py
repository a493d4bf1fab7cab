"""What is measured on a row and its arrangements, and how the measures become one statistic."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Bools, Floats
from mixbias.detect.permutation.arrangements import Implied, Listed
from mixbias.detect.permutation.formulas import left_out_mean, left_out_squared_distance
from mixbias.detect.permutation.reference import Marginal
from mixbias.errors import InputError

# Takes arrangements (k, answered) and the other rows (rows - 1, answered); returns (k,).
CustomFeature: TypeAlias = Callable[[Floats, Floats], ArrayLike]
Feature: TypeAlias = str | CustomFeature

IDEALS = {"mahalanobis": 0.0, "correlation": 1.0, "cosine": 1.0}
NOISE = 1e-9  # spread below this share of a quantity's size is rounding noise


@dataclass(frozen=True)
class FeatureSet:
    """Features, and the value that each takes for the most typical respondent."""

    features: tuple[Feature, ...]
    ideal: tuple[float, ...]

    @classmethod
    def checked(cls, features: str | Sequence[Feature], ideal: Sequence[float] | None) -> Self:
        if isinstance(features, str) and IDEALS.get(features):
            features = ("mahalanobis", features)
        chosen = (features,) if isinstance(features, str) or callable(features) else tuple(features)
        unknown = [f for f in chosen if not callable(f) and f not in list(IDEALS)]
        if unknown or not chosen:
            raise InputError(f"Features must be functions or among {list(IDEALS)}, not {features}.")
        if ideal is None:
            if len(chosen) != 2 and any(map(callable, chosen)):
                raise InputError("Give `ideal`: each feature's value for the most typical row.")
            ideal = [IDEALS[f] if isinstance(f, str) else place for place, f in enumerate(chosen)]
        if np.shape(ideal) != (len(chosen),) or not np.isfinite(ideal).all():
            raise InputError(f"`ideal` needs one finite number per feature, not {ideal!r}.")
        return cls(chosen, tuple(map(float, ideal)))

    @property
    def names(self) -> list[str]:
        return [feature for feature in self.features if isinstance(feature, str)]

    @property
    def custom(self) -> bool:
        return any(map(callable, self.features))


def named_features(
    names: Sequence[str], rows: Floats, arranged: Listed | Implied, reference: Marginal
) -> dict[str, Floats]:
    """Mahalanobis distance and the named similarities (r, k), each row left out of its reference.

    `rows` (r, m) hold 0 for a gap. All that depends on the row left out is linear in the
    arrangement, so it takes one call of `arranged.dot`.
    """
    answered = rows > 0
    similarities = [name for name in names if name != "mahalanobis"]
    others = left_out_mean(reference.mean, rows, reference.rows) * answered
    axes = [_similarity_weights(name, rows, others, answered) for name in similarities]

    weights = np.concatenate(
        [np.stack([*axes, reference.gradient], axis=1), reference.gap_directions], axis=1
    )
    linear = arranged.dot(weights)

    centred = linear[:, len(axes) :]
    centred -= weights[:, len(axes) :] @ reference.mean[..., None]
    cross, along_gaps = centred[:, 0], centred[:, 1:]
    square = arranged.squared_norms(reference.whitening, reference.mean)
    if along_gaps.size:
        square -= np.einsum("rgk,rgk->rk", along_gaps, along_gaps)
    distance = left_out_squared_distance(square, cross, reference.leverage[:, None], reference.rows)
    distance[distance < NOISE] = 0

    values = {"mahalanobis": np.sqrt(distance, out=distance)}
    for place, name in enumerate(similarities):
        # As in detranli, a correlation with a constant counts as the worst.
        linear[~axes[place].any(axis=1), place] = -1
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

    Features are made uncorrelated one by one; one that adds no variation is left out.
    """
    done: list[tuple[Floats, Floats]] = []
    total = np.zeros_like(features[0])
    for values, best in zip(features, ideal, strict=True):
        mean = values.mean(axis=1, keepdims=True)
        spread, offset = values - mean, mean - best
        size = np.abs(mean) + np.abs(offset) + np.sqrt(np.vecdot(spread, spread))[:, None]
        for earlier_spread, earlier_offset in done:
            slope = np.vecdot(spread, earlier_spread)[:, None]
            spread -= slope * earlier_spread
            offset -= slope * earlier_offset
        length = np.sqrt(np.vecdot(spread, spread))[:, None]
        scale = 1 / np.where(length > NOISE * size, length, np.inf)
        spread *= scale
        offset *= scale
        done.append((spread, offset))
        total += np.square(spread + offset)
    total *= total.shape[1] - 1
    return total
