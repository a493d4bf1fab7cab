"""A draft codebook with its open questions, and its TOML text."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import tomlkit

from mixbias.survey.codebook import FORMAT_VERSION
from mixbias.survey.codebook_file import read_codebook

type Keys = tuple[str, ...]


@dataclass(frozen=True)
class Question:
    """A question to which "yes" leaves the draft as it is, and the entries that "no" changes."""

    text: str
    entries: Sequence[Keys] = ()


@dataclass
class Draft:
    """A codebook's values by their keys, such as ("scales", "mood", "items")."""

    values: dict[Keys, Any] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)

    def ask(self, text: str, *entries: Keys) -> None:
        self.questions.append(Question(text, entries))

    @property
    def items(self) -> list[str]:
        """The columns that are drafted as items."""
        return [it for scale in self.content().get("scales", {}).values() for it in scale["items"]]

    def answer(self, question: Question, changes: Mapping[Keys, Any]) -> None:
        """Close a question, unless the changes would make the codebook invalid."""
        if changes:
            read_codebook(Draft({**self.values, **changes}).content())
        self.values.update(changes)
        self.questions.remove(question)

    def content(self) -> dict[str, Any]:
        """Return the codebook without its questions and empty values, as nested dictionaries."""
        content: dict[str, Any] = {"format_version": FORMAT_VERSION}
        for (*path, key), value in self.values.items():
            if value and (path[:1] != ["scales"] or self.values[*path, "items"]):
                if key == "levels" and isinstance(low := value[0], int):
                    is_range = value == list(range(low, low + len(value)))
                    key, value = ("range", [low, value[-1]]) if is_range else (key, value)
                table = content
                for name in path:
                    table = table.setdefault(name, {})
                table[key] = value
        return content

    def __str__(self) -> str:
        book = tomlkit.document()
        for line in (line for text in self.comments for line in textwrap.wrap(text, 94)):
            book.add(tomlkit.comment("".join(filter(str.isprintable, line))))
        if texts := [question.text for question in self.questions]:
            book.add(
                tomlkit.comment(
                    "Correct the codebook if the answer is no, and delete the question."
                )
            )
            # A literal string needs no backslash before each quotation mark.
            quoted = [
                tomlkit.string(it, literal="'" not in it and it.isprintable()) for it in texts
            ]
            book["confirm"] = tomlkit.item(quoted).multiline(True)
        book.update(self.content())
        return tomlkit.dumps(book)
