"""An entry of the catalogue, and the result of checking it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import overload

from mixbias.proofs.notation import plain_prose
from mixbias.proofs.steps import Evidence, Step

Argument = Callable[[], Iterable[Step]]

# An entry is only as strong as its weakest step, and only the two strongest kinds are proofs.
VERDICTS = {
    Evidence.IDENTITY: "proved",
    Evidence.DECISION: "proved",
    Evidence.FINITE: "checked exactly",
    Evidence.NUMERICAL: "checked numerically",
    Evidence.ASSUMED: "holds given assumed steps",
}


@dataclass(frozen=True, repr=False)
class Result:
    """A claim with its checked steps.

    In an erratum, `statement` corrects what is `printed`, and `conclusion` says what survives.
    `error` says what stopped the check, if anything did.
    """

    name: str
    title: str
    source: str
    statement: str
    assumptions: str = ""
    printed: str = ""
    conclusion: str = ""
    steps: tuple[Step, ...] = ()
    error: str = ""

    @property
    def holds(self) -> bool:
        """Whether every step was reached and passed."""
        return bool(self.steps) and not self.error and all(step.holds for step in self.steps)

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        """The kinds of evidence that the steps use, from the strongest to the weakest."""
        return tuple(kind for kind in Evidence if any(s.evidence is kind for s in self.steps))

    @property
    def verdict(self) -> str:
        """The outcome in words, which go by the weakest evidence."""
        return VERDICTS[self.evidence[-1]] if self.holds else "FAILED"

    def __bool__(self) -> bool:
        return self.holds

    def __repr__(self) -> str:
        facts = (f"{label}: {plain_prose(text)}" for label, text in self._facts())
        steps = (f"{number}. {step!r}" for number, step in enumerate(self.steps, 1))
        return "\n".join([f"{self.name}: {self.title}", *facts, "", *steps])

    def _repr_markdown_(self) -> str:
        facts = "\n".join(f"- **{label}:** {text}" for label, text in self._facts())
        steps = (f"**{n}.** {step._repr_markdown_()}" for n, step in enumerate(self.steps, 1))
        return "\n\n".join([f"**{self.title}**", facts, *steps])

    def _facts(self) -> Iterator[tuple[str, str]]:
        facts = {
            "Source": self.source,
            "Printed": self.printed,
            "Corrected" if self.printed else "Statement": self.statement,
            "Assumptions": self.assumptions,
            "Conclusion": self.conclusion,
            "Evidence": ", ".join(self.evidence),
            "Verdict": self.verdict,
            "Error": self.error,
        }
        return ((label, text) for label, text in facts.items() if text)


@dataclass(frozen=True, repr=False)
class Report(Sequence[Result]):
    """Results in the catalogue's order, indexed by position or by name."""

    results: tuple[Result, ...]

    @property
    def holds(self) -> bool:
        """Whether every result holds."""
        return all(result.holds for result in self.results)

    @property
    def summary(self) -> str:
        """One sentence that counts the results that hold."""
        return f"{sum(result.holds for result in self)} of {len(self)} entries hold."

    def __bool__(self) -> bool:
        return self.holds

    def __len__(self) -> int:
        return len(self.results)

    @overload
    def __getitem__(self, key: int | str) -> Result: ...
    @overload
    def __getitem__(self, key: slice) -> Sequence[Result]: ...
    def __getitem__(self, key: int | str | slice) -> Result | Sequence[Result]:
        if isinstance(key, str):
            return {result.name: result for result in self.results}[key]
        return self.results[key]

    def __repr__(self) -> str:
        if len(self) == 1:
            return repr(self[0])
        width = max(len(result.name) for result in self)
        lines = (f"{result.name:{width}}  {result.verdict}" for result in self)
        return "\n".join([*lines, self.summary])

    def _repr_markdown_(self) -> str:
        if len(self) == 1:
            return self[0]._repr_markdown_()
        rows = (f"| `{result.name}` | {result.title} | {result.verdict} |" for result in self)
        return "\n".join(["| Entry | Claim | Verdict |", "|---|---|---|", *rows, "", self.summary])


@dataclass(frozen=True)
class Entry:
    """A claim that has not been checked yet, and the argument for it."""

    claim: Result
    argument: Argument

    def check(self) -> Result:
        """Run the argument. An exception, such as a solver's "unknown", is a failure."""
        steps: list[Step] = []
        error = ""
        try:
            steps.extend(self.argument())
        except Exception as cause:
            error = f"{type(cause).__name__}: {cause}"
        return replace(self.claim, steps=tuple(steps), error=error)


@dataclass(frozen=True)
class Chapter:
    """The entries of one module, in order."""

    entries: list[Entry] = field(default_factory=list)

    def entry(
        self,
        name: str,
        title: str,
        *,
        source: str,
        statement: str,
        assumptions: str = "",
        printed: str = "",
        conclusion: str = "",
    ) -> Callable[[Argument], Argument]:
        """Return a decorator that files an argument for this claim."""
        claim = Result(name, title, source, statement, assumptions, printed, conclusion)

        def file(argument: Argument) -> Argument:
            self.entries.append(Entry(claim, argument))
            return argument

        return file
