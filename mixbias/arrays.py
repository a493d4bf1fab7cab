"""Type names shared by the whole package."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.intp]
type Bools = NDArray[np.bool_]
type Seed = int | np.random.SeedSequence | np.random.Generator | None
# Called now and then with the units of work finished so far and their total.
type Progress = Callable[[int, int], None]
