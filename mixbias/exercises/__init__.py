"""Checks for the notebooks' exercises.

Each tries the answer on the problem, so the solutions are not written here. To add an exercise,
write a generator that yields a hint for each thing that is wrong with an answer.
"""

from . import graduate, surveys, theory
from .checking import check

__all__ = ["check", "graduate", "surveys", "theory"]
