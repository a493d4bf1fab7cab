"""The one function from the page's state to what the page shows."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from mixbias.errors import InputError
from mixbias.explorer.tabs import classify, explore, verify

TABS = {"explore": explore.show, "classify": classify.show, "verify": verify.show}


def show(state: Mapping[str, str]) -> dict[str, Any]:
    """Work out what the explorer's page shows. The same state always gives the same result.

    Parameters
    ----------
    state : dict of str
        The keys and values of the page's address, such as "preset", "items" and "tab".

    Returns
    -------
    dict
        The tab's controls, sentences and charts. Bad input gives an "error" in their place.

    Examples
    --------
    >>> show({"preset": "alpha-5", "items": "31"})["heading"]
    'Deflates, then inflates (case 5)'
    >>> show({"tab": "classify", "table": "a,b\\n1,x"})["error"]
    "Row 1 (counting sets from 1), column b, has 'x'. Give a finite number."
    """
    try:
        return TABS.get(state.get("tab", ""), explore.show)(state)
    except InputError as error:
        return {"error": str(error)}


def answer(state: str | bytes) -> str:
    """`show`, from JSON to JSON. It always answers, since a page that hears nothing asks again."""
    try:
        texts = {key: str(value) for key, value in json.loads(state).items()}
        return json.dumps(show(texts), default=_listed, allow_nan=False)
    except Exception as error:
        return json.dumps({"error": f"This could not be worked out: {error!r}"})


def _listed(numbers: Any) -> Any:
    """JSON has no NaN."""
    return np.where(np.isfinite(numbers), numbers, np.array(None)).tolist()
