"""Type names shared by the whole package."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Bools: TypeAlias = NDArray[np.bool_]
Seed: TypeAlias = "int | np.random.SeedSequence | np.random.Generator | None"
# Called now and then with the units of work finished so far and their total.
Progress: TypeAlias = Callable[[int, int], None]
