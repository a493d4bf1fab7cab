"""What each of the detector's reasons means, for the report."""

# By a phrase of the detector's reason.
MEANINGS = {
    "spread evenly": "Each option turns up about as often, whatever the item asks, as from a die.",
    "around the middle": "Most answers are near the midpoint, and do not follow what items ask.",
    "favourite options": "A few options are used again and again, whatever the item asks.",
    "all the same": "One option is given almost throughout, also where honest people switch.",
    "repeating pattern": "The answers zigzag or cycle through the options.",
    "in runs": "One option is held for a stretch of items, and then another.",
    "like honest ones": "The mix of options is usual, but they fall on the wrong items.",
    "many rows share": "Many rows use the same unusual mix of options, on no items in particular.",
    "honest at first": "The person seems to have given up part-way. The correction leaves out "
    "only the underlined answers.",
    "other evidence": "The answers alone would pass, but checks or times show inattention.",
    "when shuffled": "The rule that you chose flags rows whose order shows no honest pattern, "
    "and many of those are honest.",
}


def meaning(reason: str) -> str:
    return next((text for phrase, text in MEANINGS.items() if phrase in reason), "")
