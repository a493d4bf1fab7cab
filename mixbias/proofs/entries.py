"""An entry of the catalogue: a claim, and the argument that checks it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import TypedDict, Unpack

from mixbias.proofs.results import Result
from mixbias.proofs.solver import UndecidedError
from mixbias.proofs.steps import Step

Argument = Callable[[], Iterable[Step]]


@dataclass(frozen=True)
class Entry:
    """A claim that has not been checked yet, its argument, and the entries that this cites."""

    claim: Result
    argument: Argument
    cites: tuple[str, ...] = ()

    def check(self, rests_on: Iterable[Result] = ()) -> Result:
        """Run the argument, given the results of the entries that it cites."""
        steps: list[Step] = []
        result = replace(self.claim, rests_on=tuple(rests_on))
        try:
            steps.extend(self.argument())
        except (UndecidedError, ModuleNotFoundError) as cause:
            # A browser has no SciPy, so there the library's floating-point code cannot be run.
            result = replace(result, error=str(cause), undecided=True)
        except Exception as cause:
            result = replace(result, error=f"{type(cause).__name__}: {cause}")
        return replace(result, steps=tuple(steps))


class Details(TypedDict, total=False):
    """What an entry may say besides its statement. `Result` documents each."""

    assumptions: str
    printed: str
    conclusion: str
    errata: tuple[str, ...]
    covers: tuple[str, ...]


@dataclass(frozen=True)
class EntryGroup:
    """The entries of one module, in order."""

    entries: list[Entry] = field(default_factory=list)

    def entry(
        self,
        name: str,
        title: str,
        *,
        source: str,
        statement: str,
        cites: tuple[str, ...] = (),
        **details: Unpack[Details],
    ) -> Callable[[Argument], Argument]:
        """Return a decorator that registers an argument for this claim."""
        claim = Result(name, title, source, statement, **details)

        def register(argument: Argument) -> Argument:
            self.entries.append(Entry(claim, argument, cites))
            return argument

        return register
