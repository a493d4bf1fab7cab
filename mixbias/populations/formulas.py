"""The moments of a mixture, in arithmetic that accepts any kind of number."""

from mixbias.populations.numbers import Number


def mixed_mean(p: Number, valid: Number, contaminant: Number) -> Number:
    """The mean of a mixture whose share of the contaminant is `p`."""
    return (1 - p) * valid + p * contaminant


def mixed_covariance(p: Number, valid: Number, contaminant: Number, gaps: Number) -> Number:
    """A covariance of the mixture (Lemma 2.0.1), or a variance, or an average of either.

    `gaps` is the product of the two items' differences in mean between the populations.

    >>> mixed_covariance(0.5, 0, 0, 2 * 2)
    1.0
    """
    return mixed_mean(p, valid, contaminant) + p * (1 - p) * gaps
