"""A draft codebook with its open questions, and its TOML text."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from mixbias.survey.codebook_file import FORMAT_VERSION, read_codebook

WIDTH = 96
Keys: TypeAlias = tuple[str, ...]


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
        scales = (it for key, it in self.values.items() if key[::2] == ("scales", "items"))
        return [item for items in scales for item in items]

    def answer(self, question: Question, changes: Mapping[Keys, Any]) -> None:
        """Close a question, unless the changes would make the codebook invalid."""
        changed = Draft(self.values | dict(changes))
        if changes:
            read_codebook(changed.content())
        self.values = changed.values
        self.questions.remove(question)

    def content(self) -> dict[str, Any]:
        """Return the codebook, without its questions, as nested dictionaries."""
        content: dict[str, Any] = {}
        for path, key, value in self._entries():
            table = content
            for name in path:
                table = table.setdefault(name, {})
            table[key] = value
        return content

    def __str__(self) -> str:
        lines = [*map(_comment, self.comments), f"format_version = {FORMAT_VERSION}"]
        if self.questions:
            lines += [
                "",
                "# Correct the codebook where the answer is no. Then delete the question.",
            ]
            lines += ["confirm = [", *(f"    {_toml(it.text)}," for it in self.questions), "]"]
        tables: dict[Keys, list[str]] = {(): []}
        for path, key, value in self._entries():
            tables.setdefault(path, []).append(_line(key, value))
        for path, entries in tables.items():
            lines += [f"\n[{'.'.join(map(_key, path))}]", *entries] if path else entries
        return "\n".join(lines) + "\n"

    def _entries(self) -> Iterator[tuple[Keys, str, Any]]:
        """Leave out what is empty, and spell a run of whole numbers as a range."""
        for keys, value in self.values.items():
            path, key = keys[:-1], keys[-1]
            if not value or (path[:1] == ("scales",) and not self.values[*path, "items"]):
                continue
            is_run = key == "levels" and isinstance(value[0], int)
            if is_run and value == list(range(value[0], value[0] + len(value))):
                key, value = "range", [value[0], value[-1]]
            yield path, key, value


def _line(key: str, value: Any) -> str:
    if not isinstance(value, list):
        return f"{_key(key)} = {_toml(value)}"
    lines = [f"{_key(key)} = ["]
    for text in map(_toml, value):
        if len(lines[-1]) + len(text) > WIDTH:
            lines.append("    ")
        lines[-1] += f"{text}, "
    return "\n".join(map(str.rstrip, lines)).removesuffix(",") + "]"


def _comment(text: str) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.fill(printable, WIDTH, initial_indent="# ", subsequent_indent="# ")


def _key(name: str) -> str:
    return name if re.fullmatch(r"\w+", name, re.ASCII) else _toml(name)


def _toml(value: str | float) -> str:
    # TOML's strings are JSON's, except that no control character may stand bare.
    text = json.dumps(value, ensure_ascii=False)
    if '"' in str(value) and "'" not in str(value) and str(value).isprintable():
        return f"'{value}'"
    return re.sub("[\x7f-\xa0]", lambda match: f"\\u{ord(match[0]):04x}", text)
