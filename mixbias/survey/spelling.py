"""When two spellings mean the same column, label or number."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache

NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d{1,2})?", re.ASCII)
# What word processors make of apostrophes, quotes, dashes and the minus sign; invisible marks.
PLAIN = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2010\u2013\u2014\u2212", "''\"\"----", "\0\u200b\ufeff"
)


@lru_cache(2**12)  # Answers and names repeat from column to column.
def folded(text: str) -> str:
    """Return text without its letter case, typography, outer quotes and spare spaces."""
    plain = unicodedata.normalize("NFKC", text).translate(PLAIN).casefold()
    return " ".join(plain.split()).strip('" ')


def name_key(name: str) -> str:
    """Return what is left of a column's name when its punctuation is also disregarded.

    >>> name_key("Trust [1] ") == name_key("trust_1") != name_key("trust1")
    True
    """
    return re.sub(r"[\s_.\[\]()]+", " ", folded(name)).strip()


def value_key(value: str | float) -> str | float:
    """Return the number that a cell or code spells, or else its folded text with no full stop.

    >>> value_key(" 2,0"), value_key("Strongly  AGREE")
    (2.0, 'strongly agree')
    """
    text = folded(str(value))
    return float(text.replace(",", ".")) if NUMBER.fullmatch(text) else text.rstrip(".") or text


def shown(value: str | float) -> str:
    """Return a value as it would be typed in a codebook, shortened if it is long."""
    key = value_key(value)
    if isinstance(key, float):
        return f"{key:.15g}"
    spaced = " ".join(str(value).split())[:100]
    text = "".join(letter if letter.isprintable() else "\ufffd" for letter in spaced)
    return f'"{text}"' if len(text) <= 80 else f'"{text[:77]}..."'


def listed(values: Iterable[str | float], most: int = 12) -> str:
    """Return the first few values, separated by commas."""
    every = list(values)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(map(shown, every[:most])) + rest


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, as in "1 row" and "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggestion(word: str, options: Iterable[str]) -> str:
    """Return a sentence that offers the option nearest to a misspelt word, if one is near."""
    spellings = {folded(option): option for option in options}
    near = get_close_matches(folded(word)[:200], spellings, n=1, cutoff=0.75)
    return f" Did you mean {shown(spellings[near[0]])}?" if near else ""
