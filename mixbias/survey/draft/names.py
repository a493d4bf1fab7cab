"""What columns' names say: which could be items, and which belong together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from mixbias.survey.display_order import DISPLAY_ORDER
from mixbias.survey.spelling import name_key
from mixbias.survey.table import Table

# The patterns below take a time that grows with the square of a name's length.
LONGEST_NAME = 2_000
SHORT_NAME_WORDS = 3
# Timers, free text, and REDCap's own columns and tick boxes.
NEVER_ITEMS = re.compile(
    r"\b(click|page submit|duration|seconds|latency|timing|timer|elapsed?|rt|text|comments?"
    r"|e ?mail|name|complete$|\d time$)\b|^(group )?time \d{3,}$"
)
CHECK_NAME = re.compile(r"\b(attention|attn|check|catch|imc|bogus|instructed|trap)\b")
POSITION_WORDS = ("position", "pos", "order")
TICK_BOX = re.compile(r"___\w+$")
# A numbered block may still be about one of these, as time_pressure_1 to time_pressure_5 are.
SELDOM_ITEMS = re.compile(
    r"\b(id|row|index|status|progress|finished|date|time|year|month|day|page|lastpage|seed|wave"
    r"|language|consent|screening|condition|group|arm|site|attention|check|flag|random|weight"
    r"|total|sum|mean|avg|score|age|gender|sex|race|ethnicity|edu|educ|education|income|marital"
    r"|married|religion|country|region|state|zip|urban|employment|occupation|children|hand"
    r"|orientation|voted|familysize|engnat|source|phone|address|ip)\b"
)
BRACKETED = re.compile(r"(.+?)\s*(?:\[.+\]| - .+)")
MARKED_REVERSED = re.compile(r"((?<=\d) ?| )(r|rev|reversed?|recoded?)$")
# What tells one item of a block from the next: a number, or a letter after a number.
COUNTER = re.compile(r"\d+|(?<=\d)[a-z]\b|(?<=\d )[a-z]\b")
WAVE = re.compile(r"(\b|(?<=\d))(t|w|wave|time) ?$")


def find_blocks(table: Table) -> dict[str, list[int]]:
    """Return the positions of possible items by their names' shared stem, or "" for none."""
    names = {at: name for at, name in enumerate(table.columns) if _may_be_item(table, at)}
    templates = _templates(table, names)
    sizes = Counter(templates.values())
    blocks = defaultdict(list)
    for position, name in names.items():
        stem = templates[position] if sizes[templates[position]] > 1 else ""
        numbered = stem and sizes[stem] > 2 and re.search(r"\d", name)
        about_the_person = SELDOM_ITEMS.fullmatch(name_key(table.wording(position)))
        if not about_the_person and (numbered or not is_named(SELDOM_ITEMS, name)):
            blocks[stem].append(position)
    return blocks


def is_named(pattern: re.Pattern[str], name: str) -> bool:
    """Whether a short name has one of the words. A whole question may mention anything."""
    words = name_key(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)", " ", name))
    return len(name.split()) <= SHORT_NAME_WORDS and bool(pattern.search(words))


def _may_be_item(table: Table, position: int) -> bool:
    name = table.columns[position]
    if not 0 < len(name) <= LONGEST_NAME or table.positions(name) != [position]:
        return False
    item, _, suffix = name.rpartition("_")
    if suffix.lower() in POSITION_WORDS and item in table:
        return False
    return not (is_named(NEVER_ITEMS, name) or TICK_BOX.search(name) or DISPLAY_ORDER.match(name))


def _templates(table: Table, names: dict[int, str]) -> dict[int, str]:
    """Return each name with # for its counter. Of two counters, neighbours differ in the item's."""
    options = {position: list(_candidates(table, position)) for position in names}
    sizes = Counter(it for templates in options.values() for it in templates)
    neighbours = Counter(
        it for at, templates in options.items() for it in templates if it in options.get(at + 1, ())
    )
    return {
        position: max(templates, key=lambda it: (neighbours[it] > 1, sizes[it]), default="")
        for position, templates in options.items()
    }


def _candidates(table: Table, position: int) -> Iterator[str]:
    """Yield the templates that a column's name could follow."""
    name = table.columns[position]
    key = MARKED_REVERSED.sub("", name_key(name))
    if table.header.questions and table.header.questions[position]:
        yield table.header.questions[position]
    elif match := BRACKETED.fullmatch(name):
        yield match[1]
    elif len(name.split()) <= SHORT_NAME_WORDS and (counters := list(COUNTER.finditer(key))):
        others = [it for it in counters if not WAVE.search(key, 0, it.start())]
        for counter in reversed(others or counters):
            yield f"{key[: counter.start()]}#{key[counter.end() :]}"
    elif match := re.fullmatch(r"(\S+?)[_.]\S+", name):
        yield name_key(match[1])
