"""The result of checking one entry, and the verdict that its evidence allows."""

from collections.abc import Iterator
from dataclasses import dataclass

from mixbias.proofs.printing import plain_prose
from mixbias.proofs.steps import Evidence, Step

# An entry is only as strong as its weakest step, and only the two strongest kinds are proofs.
VERDICTS = {
    Evidence.IDENTITY: "proved",
    Evidence.DECISION: "proved",
    Evidence.FINITE: "checked exactly",
    Evidence.NUMERICAL: "checked numerically",
    Evidence.ASSUMED: "holds given assumed steps",
}
FAILED, UNDECIDED = "FAILED", "UNDECIDED"
AUTHORS = ("Camper", "Ilagan and Falk")
AS_PRINTED = {True: "true as printed", False: "false as printed; holds as corrected"}


@dataclass(frozen=True, repr=False)
class Result:
    """One entry of the catalogue: a claim with its checked steps. It is true if it holds.

    Attributes
    ----------
    name, title, source : str
        What `verify` calls the entry, its claim in a line, and where the claim comes from.
    statement, assumptions : str
        What is checked. In an erratum it corrects what is `printed`, and `conclusion` says what
        survives.
    steps : tuple of Step
        The argument, as far as it was run.
    verdict : str
        "proved", "checked exactly", "checked numerically", "holds given assumed steps", "FAILED"
        or "UNDECIDED". It goes by the weakest kind in `evidence`.
    holds, failed : bool
        Both are false for an undecided entry.
    as_printed : bool or None
        Whether a paper's claim is true in the paper's own words.
    errata : tuple of str
        The errata that refute this claim as its source prints it.
    covers : tuple of str
        The library's functions that the steps call and check.
    rests_on : tuple of Result
        The entries that the argument cites. Their evidence and their failures count as its own.
    error : str
        What stopped the check, if anything did. If `undecided`, it was no fault of the claim.
    """

    name: str
    title: str
    source: str
    statement: str
    assumptions: str = ""
    printed: str = ""
    conclusion: str = ""
    errata: tuple[str, ...] = ()
    covers: tuple[str, ...] = ()
    rests_on: tuple[Result, ...] = ()
    steps: tuple[Step, ...] = ()
    error: str = ""
    undecided: bool = False

    @property
    def holds(self) -> bool:
        """Whether every step, here and in the cited entries, was reached and passed."""
        return bool(self.steps) and not self.error and all(self.rests_on) and self._steps_pass

    @property
    def failed(self) -> bool:
        """Whether a step was refuted or broke. An undecided entry neither holds nor has failed."""
        broken = not self.undecided and (bool(self.error) or not self.steps)
        return broken or not self._steps_pass or any(cited.failed for cited in self.rests_on)

    @property
    def as_printed(self) -> bool | None:
        """Whether the source's claim is true as printed; None if no paper's claim was settled."""
        if not (self.holds and self.source.startswith(AUTHORS)):
            return None
        return not (self.printed or self.errata)

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        """The kinds of evidence used, here or in a cited entry, from the strongest down."""
        kinds = {step.evidence for step in self.steps}
        kinds.update(*(cited.evidence for cited in self.rests_on))
        return tuple(kind for kind in Evidence if kind in kinds)

    @property
    def verdict(self) -> str:
        """The outcome in words, which go by the weakest evidence."""
        if self.holds:
            return VERDICTS[self.evidence[-1]]
        return FAILED if self.failed else UNDECIDED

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

    @property
    def _steps_pass(self) -> bool:
        return all(step.holds for step in self.steps)

    def _facts(self) -> Iterator[tuple[str, str]]:
        printed = "" if self.as_printed is None else f" ({AS_PRINTED[self.as_printed]})"
        facts = {
            "Source": self.source + printed,
            "Errata": ", ".join(f"`{name}`" for name in self.errata),
            "Printed": self.printed,
            "Corrected" if self.printed or self.errata else "Statement": self.statement,
            "Assumptions": self.assumptions,
            "Conclusion": self.conclusion,
            "Rests on": ", ".join(f"`{cited.name}` ({cited.verdict})" for cited in self.rests_on),
            "Library code": ", ".join(f"`{name}`" for name in self.covers),
            "Evidence": ", ".join(self.evidence),
            "Verdict": self.verdict,
            "Stopped": self.error,
        }
        return ((label, text) for label, text in facts.items() if text)
