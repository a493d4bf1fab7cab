"""What common answer labels mean. A label is understood whole, or not at all."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import pairwise

from mixbias.survey.spelling import folded

NO_ANSWER = re.compile(
    r"\b(n/a|n\.a|not applicable|does(n't| not) apply$|do(n't| not) know|dont know|dk|no answer"
    r"|not answered|no response|prefer not|rather not say|refus(ed|al)|declined?|missing|skipped"
    r"|unfamiliar \(|can(no|')t (say|choose|judge)|not asked|weiss nicht|keine angabe|ns/nc"
    r"|nicht beantwortet|no sabe|ne sai[st] pas)|^na$"
)
# Options from lowest to highest. Those of one step, between bars, have no agreed order.
SEQUENCES = [
    "never < almost never|hardly ever|very rarely < rarely|seldom < occasionally|sometimes"
    " < about half the time < fairly often < often|frequently|usually|most of the time"
    " < very often|very frequently < almost always|nearly always < always",
    "none of the time < a little of the time < some of the time < a good bit of the time"
    " < most of the time < all of the time",
    "not at all < several days < more than half the days < nearly every day",
    "not at all|none|none at all|very slightly or not at all < very little"
    " < a little|a little bit|slightly|mild|mildly"
    " < somewhat|some|moderate|moderately|a moderate amount < quite a bit|quite a lot|a lot|severe"
    " < very|very much|very severe < extremely|a great deal|completely",
    "very poor|terrible < poor < fair|average < good < very good < excellent",
    "very low < low < medium|moderate|average < high < very high",
    "definitely not < probably not < might or might not|maybe < probably yes < definitely yes",
    "no|false|nein|falsch|non|faux|falso|n < yes|true|ja|wahr|oui|vrai|sí|verdadero|y",
    "sd < d < n < a < sa",
    "d4 < d3 < d2 < d1 < n0 < a1 < a2 < a3 < a4",
    "nie < selten < gelegentlich|manchmal < oft|häufig < sehr oft < immer",
    "nunca < casi nunca < a veces < a menudo < casi siempre < siempre",
    "jamais < rarement < parfois < souvent < toujours",
    "stimme überhaupt nicht zu|stimme gar nicht zu < stimme nicht zu < stimme eher nicht zu"
    " < teils/teils|weder noch|neutral < stimme eher zu < stimme zu"
    " < stimme voll zu|stimme voll und ganz zu",
    "totalmente en desacuerdo|muy en desacuerdo < en desacuerdo"
    " < ni de acuerdo ni en desacuerdo|neutral < de acuerdo < totalmente de acuerdo|muy de acuerdo",
]
PLACES = [
    {label: at for at, step in enumerate(sequence.split(" < "), 1) for label in step.split("|")}
    for sequence in SEQUENCES
]
# How far an adverb takes a word such as "agree" from the middle.
STRENGTHS = {
    "slightly|a little|a bit|mildly|not very|not much": 1,
    "somewhat|moderately|fairly|partly|tend to|probably": 2,
    "|mostly|quite": 3,
    "very|very much|strongly|definitely|certainly": 4,
    "very strongly|extremely|completely|totally|absolutely|entirely|not at all": 5,
}
QUALITIES = (
    "agree|true|satisfied|likely|important|accurate|favou?rabl[ey]|like me|characteristic"
    "|comfortable|confident|concerned|interested|happy|helpful|useful|effective|appropriate"
    "|acceptable|familiar|approve|willing"
)
MIDDLE = re.compile(r"neutral|undecided|neither( .+ nor .+?)?( \(neutral\))?")
# The words most often mistyped.
SPELLINGS = ["strongly", "somewhat", "slightly", "moderately", "extremely", "disagree", "neutral"]
# A label's own number, as in "3", "3 - Often", "Often (3)" or LimeSurvey's "AO03".
NUMBERED = re.compile(r"^\(?([-+]?\d+)(?:$|\s*[).:=]\s*|\s+-\s+|\s+(?=[a-z]))|\s*\(([-+]?\d+)\)$")
CODE = re.compile(r"(?:a|ao|l)(\d{1,3})")


def is_no_answer(label: str) -> bool:
    """Whether a label such as "Don't know" stands outside the scale."""
    return bool(NO_ANSWER.search(folded(label)))


def places(labels: Sequence[str]) -> list[int] | None:
    """Return numbers that order labels by their wording, or None if that leaves any doubt.

    A neutral middle is 0.

    >>> places(["Stronlgy disagree", "Agree (5)", "Neutral", "Agree a little"])
    [-4, 3, 0, 1]
    >>> places(["Somewhat agree", "Moderately agree"]), places(["Red", "Blue"])
    (None, None)
    """
    texts = [NUMBERED.sub("", folded(it)) for it in labels]
    graded = {text: place for text in texts if (place := _graded(text)) is not None}
    for reading in (graded, *PLACES):
        known = [reading[text] for text in texts if text in reading]
        if len(set(known)) == len(labels):
            return known
    return None


def own_numbers(labels: Sequence[str]) -> list[int] | None:
    """Return the different numbers that labels carry, if each has one."""
    found = (CODE.fullmatch(text) or NUMBERED.search(text) for text in map(folded, labels))
    numbers = [int(match[1] or match[2]) for match in found if match]
    return numbers if len(set(numbers)) == len(labels) else None


def is_out_of_order(labels: Sequence[str]) -> bool:
    """Whether labels are all understood, and both rise and fall."""
    return len({low < high for low, high in pairwise(places(labels) or [])}) > 1


def _graded(text: str) -> int | None:
    """Read a quality, or its opposite, with an adverb before or after it."""
    text = re.sub(r"[a-z]{6,}", _respelled, text)
    if MIDDLE.fullmatch(text):
        return 0
    text = text.removesuffix(" of me").replace("false", "untrue")
    text = text.replace("not like me at all", "not at all like me")
    match = re.fullmatch(rf"(.*?)\b(dis|un|in|not )?(?:{QUALITIES})\b(.*)", text)
    if match is None:
        return None
    adverb = f"{match[1]}{match[3]}".strip()
    negations = bool(match[2]) + adverb.startswith("not ")
    for adverbs, strength in STRENGTHS.items():
        if adverb in adverbs.split("|") and negations < 2:
            return -strength if negations else strength
    return None


def _respelled(word: re.Match[str]) -> str:
    return next(iter(get_close_matches(word[0], SPELLINGS, n=1, cutoff=0.85)), word[0])
