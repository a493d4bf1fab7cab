"""Several results, with what they say about the claim that was asked for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import overload

from mixbias.proofs.papers import Statement
from mixbias.proofs.results import AS_PRINTED, FAILED, UNDECIDED, VERDICTS, Result
from mixbias.proofs.steps import Evidence

ERRATUM = "erratum confirmed"
PLURALS = {ERRATUM: "errata confirmed", "holds given assumed steps": "hold given assumed steps"}
HINT = 'To read another entry\'s steps, give its name to verify, as in verify("{}").'


@dataclass(frozen=True, repr=False)
class Report(Sequence[Result]):
    """The answer of `verify`: a sequence of results, indexed by position or by an entry's name.

    Attributes
    ----------
    results : tuple of Result
    statement : Statement or None
        The paper's statement, if one was asked for.
    holds, failed : bool
        Whether every result holds, as corrected, and whether any failed. If a result is undecided,
        both may be false.
    as_printed : bool or None
        Whether what was asked for is true in the paper's own words. None if that is not settled.
    headline, summary : str
        What was found about the statement, and the number of results with each verdict.
    counts : dict
        Those numbers, by verdict.
    """

    results: tuple[Result, ...]
    statement: Statement | None = None

    @property
    def holds(self) -> bool:
        """Whether every result holds. That is as corrected, where there is an erratum."""
        return all(self.results)

    @property
    def failed(self) -> bool:
        """Whether any result failed, which is more than being undecided."""
        return any(result.failed for result in self)

    @property
    def as_printed(self) -> bool | None:
        """Whether the papers' claims are true as printed; None if none was asked for and settled.

        A slip in a statement's proof or example does not make the statement false.
        """
        found = {result.as_printed for result in self._asked}
        if False in found:
            # It takes a checked counterexample to call a paper's claim false.
            return False if all(result.holds for result in self if result.printed) else None
        return True if True in found and all(self._asked) else None

    @property
    def counts(self) -> dict[str, int]:
        """The number of results with each verdict. Errata are counted apart."""
        found = Counter(ERRATUM if each.printed and each.holds else each.verdict for each in self)
        order = [FAILED, UNDECIDED, *VERDICTS.values(), ERRATUM]
        return {kind: found[kind] for kind in order if found[kind]}

    @property
    def summary(self) -> str:
        """One sentence that counts the results of each kind."""
        parts = (f"{n} {PLURALS.get(k, k) if n > 1 else k}" for k, n in self.counts.items())
        return f"{', '.join(parts)}."

    @property
    def headline(self) -> str:
        """What was found about the paper's claim that was asked for; empty if none was."""
        if self.statement is None:
            printed = self.as_printed if len(self) == 1 else None
            return "" if printed is None else f"{AS_PRINTED[printed].capitalize()}."
        label = self.statement.label
        if self.as_printed is None or self.failed:
            return f"{label} is not confirmed: a check {'failed' if self.failed else 'stopped'}."
        sentences = [f"{label} is {AS_PRINTED[self.as_printed]}.", self.statement.note]
        if errata := ", ".join(result.name for result in self if result.printed):
            lead = "The text around it has a slip: see" if self.as_printed else "See"
            sentences.append(f"{lead} {errata}.")
        if any(Evidence.ASSUMED in result.evidence for result in self._asked):
            sentences.append("The argument has assumed steps.")
        return " ".join(filter(None, sentences))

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
        parts = [self.headline, *map(repr, self._detailed)]
        if len(self._detailed) < len(self):
            width = max(len(result.name) for result in self)
            lines = (f"{result.name:{width}}  {_outcome(result)}" for result in self)
            parts.append("\n".join([*lines, *self._hint, self.summary]))
        return "\n\n".join(filter(None, parts))

    def _repr_markdown_(self) -> str:
        parts = [f"**{self.headline}**"] if self.headline else []
        parts += [result._repr_markdown_() for result in self._detailed]
        if len(self._detailed) < len(self):
            rows = (f"| `{each.name}` | {each.title} | {_outcome(each)} |" for each in self)
            table = "\n".join(["| Entry | Claim | Verdict |", "|---|---|---|", *rows])
            parts += [table, *self._hint, self.summary]
        return "\n\n".join(parts)

    @property
    def _asked(self) -> Sequence[Result]:
        return [self[name] for name in self.statement.entries] if self.statement else self.results

    @property
    def _detailed(self) -> list[Result]:
        """The results that are shown step by step: a lone one, or a statement's and its errata."""
        if self.statement is None and len(self) > 1:
            return []
        return [self[0], *(result for result in self[1:] if result.printed)]

    @property
    def _hint(self) -> list[str]:
        brief = [result.name for result in self if result not in self._detailed]
        return [HINT.format(brief[0])] if self.statement else []


def _outcome(result: Result) -> str:
    if result.as_printed is False:
        return f"false as printed; as corrected, {result.verdict}"
    return result.verdict
