"""Checks for the notebooks' exercises.

Each tries the answer on the problem, so the solutions are not written here. To add an exercise,
write a generator that yields a hint for each thing that is wrong with an answer. A checker imports
SymPy, SciPy or pandas itself, so that a lesson does not wait for what it never uses.
"""

from . import graduate, surveys, theory  # noqa: F401 (they register their exercises)
from .checking import check

__all__ = ["check"]
