"""The parameter sets printed in Camper (2019), each under the case that the thesis gives it."""

from typing import NamedTuple

from mixbias import populations


class AlphaSet(NamedTuple):
    """The summaries of two populations. The means repeat along the items."""

    items: int
    mean_v: tuple[float, ...]
    var_v: float
    cov_v: float
    mean_c: tuple[float, ...]
    var_c: float
    cov_c: float

    def normals(self) -> tuple[populations.Normal, populations.Normal]:
        """The valid population and the contaminant, before any rounding."""
        build = populations.Normal.from_summaries
        return build(self.items, *self[1:4]), build(self.items, *self[4:])


class SpearmanSet(NamedTuple):
    """Two bivariate normal populations."""

    mean_v1: float
    mean_v2: float
    var_v1: float
    var_v2: float
    cov_v: float
    mean_c1: float
    mean_c2: float
    var_c1: float
    var_c2: float
    cov_c: float

    def normals(self) -> tuple[populations.Normal, populations.Normal]:
        """The valid population and the contaminant."""
        valid, contaminant = (
            populations.Normal([mean1, mean2], [[var1, cov], [cov, var2]])
            for mean1, mean2, var1, var2, cov in (self[:5], self[5:])
        )
        return valid, contaminant


# The thesis rounds these to 1..5.
TABLE_2_1 = {
    "1": AlphaSet(20, (3,), 2, 1, (3,), 2, 1),
    "2": AlphaSet(20, (2,), 1, 0, (4,), 1, 0),
    "3": AlphaSet(20, (2,), 2, 1.5, (4,), 6, 0),
    "4": AlphaSet(20, (2,), 1, 0.5, (4,), 1, 0),
    "5": AlphaSet(20, (3,), 1, 0.2, (1, 5), 1, 0.8),
}

# The thesis rounds these to 0 or 1.
TABLE_2_2 = {
    "1": AlphaSet(20, (0.5,), 1, 0.5, (0.5,), 1, 0.5),
    "2": AlphaSet(20, (0.4,), 1, 0, (0.6,), 1, 0.8),
    "3": AlphaSet(20, (0.4,), 0.5, 0.4, (0.6,), 1, 0),
    "4": AlphaSet(20, (0.2,), 0.3, 0.1, (0.8,), 0.3, 0),
    "5": AlphaSet(20, (0.5,), 1, 0.3, (0, 1), 0.5, 0.2),
}

# Ten respondents' answers to five items.
TABLE_2_3 = {
    "valid": (
        (3, 1, 3, 1, 1),
        (1, 1, 1, 1, 2),
        (1, 2, 4, 2, 1),
        (1, 1, 1, 1, 2),
        (2, 3, 1, 2, 2),
        (2, 2, 4, 2, 1),
    ),
    "contaminant": ((4, 5, 4, 3, 4), (4, 4, 3, 2, 4), (3, 5, 3, 5, 5), (3, 5, 3, 4, 3)),
}

# Section 3.4. The set printed as 2c falls in case 2d, and the one printed as 5 in case 1a.
SPEARMAN_SETS = {
    "1a": SpearmanSet(5, 3, 1.880, 2.180, -2.010, -1, 5, 2.850, 2.270, 1.240),
    "1b": SpearmanSet(-5, -1, 2.913, 2.186, 0.092, 0, 4, 2.646, 2.246, 0.459),
    "1c": SpearmanSet(1, -3, 2.170, 1.200, -1.000, 0, 0, 1.555, 1.594, 0.362),
    "1d": SpearmanSet(-2, -4, 2.010, 2.530, -1.460, 0, -4, 1.629, 2.170, 0.651),
    "2a": SpearmanSet(-5, 5, 1.920, 2.960, 1.260, -4, 3, 2.790, 2.210, -2.390),
    "2b": SpearmanSet(3, -5, 2.360, 1.740, 1.890, -1, -2, 2.926, 2.938, -0.365),
    "2c": SpearmanSet(-5, 1, 2.950, 1.050, -1.140, 4, 0, 2.830, 1.340, -1.790),
    "2d": SpearmanSet(1, -5, 2.290, 2.900, 1.270, -5, -5, 1.852, 1.680, 0.028),
    "3a": SpearmanSet(-4, 3, 1.690, 1.020, -1.060, 0, 3, 1.020, 2.390, -1.550),
    "3b": SpearmanSet(-1, 3, 2.840, 2.610, -1.060, 2, 4, 1.172, 1.949, -0.647),
    "4a": SpearmanSet(-2, -1, 2.743, 1.523, -0.525, -1, -4, 1.714, 2.626, -0.507),
    "4b": SpearmanSet(-1, 1, 1.449, 2.029, -0.091, -4, 2, 2.707, 1.993, 0.057),
    "5": SpearmanSet(0, -2, 2.150, 1.630, -1.540, -2, 4, 2.860, 1.190, -1.470),
    "6": SpearmanSet(5, -4, 2.120, 2.840, -2.130, -4, -2, 2.750, 1.120, -1.570),
}
