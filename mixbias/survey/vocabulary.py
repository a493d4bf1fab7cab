"""What common answer labels mean: where each stands from -5 to 5, or that it is no answer."""

import re
from difflib import get_close_matches
from itertools import pairwise

from mixbias.survey.spelling import folded

NO_ANSWER = re.compile(
    r"\b(n/a|n\.a|not applicable|does(n't| not) apply$|do(n't| not) know|dont know|dk|no answer"
    r"|not answered|no response|prefer not|rather not say|refus(ed|al)|declined?|missing|skipped"
    r"|unfamiliar \(|can(no|')t (say|choose|judge)|not asked|weiss nicht|keine angabe|ns/nc"
    r"|no sabe|ne sai[st] pas)|^na$"
)
# Phrases that fix a label's place. The longest one found in a label counts.
PLACES = {
    -5.0: "not at all|never|none|did not apply|terrible|nie|niemals|nunca|jamais|nooit|gar nicht"
    "|überhaupt nicht|pas du tout|nada",
    -4.5: "almost never|hardly ever|casi nunca|fast nie",
    -2.0: "not very|not so|not too|not really|not much|not often|below average",
    -1.0: "once in a while|a little of the time|once or twice",
    -0.5: "occasionally|several days|gelegentlich",
    0.0: "neither|neutral|undecided|unsure|not sure|uncertain|no opinion|sometimes|some of the time"
    "|medium|average|maybe|the same|no change|might or might not|weder|teils|manchmal|ni|nem"
    "|neutre|neutraal|a veces|parfois|soms|indiferente",
    0.5: "very little|fair",
    1.5: "some|some degree|about half the time|half of the time|a good bit of the time",
    2.5: "above average|more than half the days|considerable degree",
    3.0: "quite a bit|quite a lot",
    3.5: "a lot|usually|most of the time",
    4.5: "almost always|nearly always|nearly every day|a great deal|casi siempre|fast immer",
    5.0: "always|all of the time|all the time|every day|excellent|immer|siempre|toujours|altijd",
}
# Adverbs that say how far a label is from the middle.
STRENGTHS = {
    1.0: "slightly|a little|a bit|mildly|mild|weakly|un peu|un poco|etwas|wenig|poco",
    1.5: "somewhat|partly|partially|tend to|probably|rather|eher|plutôt|algo|parcialmente",
    2.0: "moderately|moderate|fairly|ziemlich",
    2.5: "mostly|quite|largely|bastante",
    4.0: "very|much|sehr|muy|muito|très|zeer|mucho",
    4.5: "strongly|very much|definitely|stark|fortement",
    5.0: "very strongly|extremely|completely|totally|absolutely|entirely|voll|völlig|totalmente"
    "|tout à fait|helemaal",
}
PLAIN_STRENGTH = 3.0
# Labels nearer than this, like "fairly" and "moderately", come in either order.
CLEAR_STEP = 1.0
NEGATIVE = re.compile(
    r"\b(dis(agree|satisf|approv|lik|trust|content|interest)|un(der)?(favo|lik|import|true|happ"
    r"|accept|comfort|character|willing|help|interest|concern|fair|safe|clear|pleas|satisf|famil)"
    r"|in(accur|appropr|effect|frequent|correct|adequ)|oppos|false|bad|poor|low|worse|less\b|no\b"
    r"|not\b|rarely|seldom|difficult|negative|nicht|nein|selten|lehne|desacuerdo|discordo"
    r"|désaccord|pas\b|oneens|non\b)"
)
POSITIVE = re.compile(
    r"\b(agree|satisf|approv|like|trust|content|interest|favo|import|true|happy|accept|comfort"
    r"|character|willing|helpful|concern|safe|clear|pleas|famil|accur|appropr|effect|frequent"
    r"|correct|adequ|support|good|high|better|more\b|yes|often|easy|positive|severe|confident"
    r"|useful|zu\b|ja\b|oft|häufig|acuerdo|concordo|accord|eens|souvent|a menudo|oui|sí)"
)
# The words most often mistyped.
SPELLINGS = ["strongly", "somewhat", "slightly", "moderately", "extremely", "disagree", "neutral"]
# LimeSurvey-style codes that count away from a neutral middle: D2, D1, N0, A1, A2.
SIDED_CODE = re.compile(r"([dna])(\d)")
LETTER_CODES = {"sd": -4.5, "d": -3.0, "n": 0.0, "a": 3.0, "sa": 4.5, "y": 3.0}
NUMBERED = re.compile(r"^\(?([-+]?\d+)(?:$|\s*[).:=]\s*\D|\s+-?\s*[^\d\s-])|\(([-+]?\d+)\)$")
# Beside the phrases above, the words and codes that a stock label may hold.
FILLERS = {
    "nor",
    "and",
    "applied",
    "applies",
    "don",
    "know",
    "applicable",
    "prefer",
    "say",
    "answer",
}
CODE_WORD = re.compile(r"[a-z]{0,2}\d{1,2}|[a-z]{1,2}")
CODE = re.compile(r"[a-z]{1,2}(\d{1,3})")


def is_no_answer(label: str) -> bool:
    """Whether a label such as "Don't know" stands outside the scale."""
    return bool(NO_ANSWER.search(folded(label)))


def place(label: str) -> float | None:
    """Return a worded label's place from -5 to 5, or None if its words are not known.

    >>> [place(label) for label in ("Stronlgy disagree", "Neutral", "Agree a little", "Blue")]
    [-4.5, 0.0, 1.0, None]
    """
    text = re.sub(r"[^\W\d]{6,}", _respelled, folded(label))
    fixed = _longest(PLACES, text)
    if fixed is not None:
        return fixed
    strength = _longest(STRENGTHS, text)
    if NEGATIVE.search(text):
        return -(strength or PLAIN_STRENGTH)
    return strength or (PLAIN_STRENGTH if POSITIVE.search(text) else None)


def places(labels: list[str]) -> list[float] | None:
    """Return numbers that order a set of labels or codes, or None if any is not understood."""
    texts = list(map(folded, labels))
    if all(numbered := [NUMBERED.search(text) for text in texts]):
        return [float(match[1] or match[2]) for match in numbered if match]
    if all(sided := [SIDED_CODE.fullmatch(text) for text in texts]):
        return [int(it[2]) * ("dna".index(it[1]) - 1.0) for it in sided if it]
    if all(codes := [CODE.fullmatch(text) for text in texts]):
        return [float(code[1]) for code in codes if code]
    if set(texts) <= set(LETTER_CODES):
        return [LETTER_CODES[text] for text in texts]
    known = [it for it in map(place, texts) if it is not None]
    return known if len(known) == len(texts) else None


def is_out_of_order(labels: list[str]) -> bool:
    """Whether labels are all understood and clearly both rise and fall."""
    steps = [high - low for low, high in pairwise(places(labels) or [])]
    return bool(steps) and max(steps) > CLEAR_STEP and min(steps) < -CLEAR_STEP


def is_stock(label: str) -> bool:
    """Whether a label holds only the words of rating scales, and so nothing private."""
    words = re.findall(r"\w+", re.sub(r"[^\W\d]{6,}", _respelled, folded(label)))
    known = {*re.findall(r"\w+", " ".join([*PLACES.values(), *STRENGTHS.values()])), *FILLERS}
    return len(words) < 10 and all(
        word in known or CODE_WORD.fullmatch(word) or NEGATIVE.match(word) or POSITIVE.match(word)
        for word in words
    )


def _respelled(word: re.Match[str]) -> str:
    return next(iter(get_close_matches(word[0], SPELLINGS, n=1, cutoff=0.85)), word[0])


def _longest(phrases: dict[float, str], text: str) -> float | None:
    found = [
        (len(phrase), value)
        for value, pattern in phrases.items()
        for phrase in re.findall(rf"\b(?:{pattern})\b", text)
    ]
    return max(found)[1] if found else None
