"""The traps that a codebook can hide, on surveys whose truth is known."""

import numpy as np
import pandas as pd
import pytest

from mixbias import InputError
from mixbias.survey import draft_codebook, read_survey

SCALES = {
    "calm": {"items": [f"calm_{n}" for n in range(1, 7)], "reverse": ["calm_2", "calm_5"]},
    "bold": {"items": [f"bold_{n}" for n in range(1, 7)], "reverse": ["bold_6"]},
}
REVERSED = ["calm_2", "calm_5", "bold_6"]


def book(top=None, **options):
    options = options or {"range": [1, 5]}
    return {"scales": {name: scale | options for name, scale in SCALES.items()}} | (top or {})


def honest(rows=400, seed=0, loading=0.75):
    rng, columns = np.random.default_rng(seed), {}
    for scale in SCALES.values():
        trait = rng.normal(size=rows)
        for item in scale["items"]:
            value = loading * trait + np.sqrt(1 - loading**2) * rng.normal(size=rows)
            answer = np.digitize(value, [-1.4, -0.6, 0.1, 1]) + 1
            columns[item] = 6 - answer if item in REVERSED else answer
    return pd.DataFrame(columns)


def scored(frame):
    return frame.assign(**{item: 6 - frame[item] for item in REVERSED})


def recoded(frame, codes):
    return frame.map(lambda answer: codes[answer - 1])


RESPONDERS = {
    "uniform": lambda rng, shape: rng.integers(1, 6, shape),
    "binomial": lambda rng, shape: 1 + rng.binomial(4, 0.5, shape),
    "straight": lambda rng, shape: rng.integers(1, 6, (shape[0], 1)) * np.ones(shape, int),
    "agreeing": lambda rng, shape: rng.integers(4, 6, shape),
    "extreme": lambda rng, shape: rng.choice([1, 5], shape),
}


@pytest.mark.parametrize("kind", RESPONDERS)
@pytest.mark.parametrize("rows", [12, 60, 900])
def test_a_right_codebook_is_never_stopped(kind, rows):
    rng = np.random.default_rng(rows)
    for share, loading in [(0, 0.2), (0.25, 0.75), (0.5, 0.3), (0.75, 0.75)]:
        frame = honest(rows, rows, loading)
        count = int(share * rows)
        frame.iloc[:count] = RESPONDERS[kind](rng, (count, 12))
        np.testing.assert_array_equal(read_survey(frame, book()).answers, frame)


def test_reverse_scored_data_stops_until_it_is_declared():
    raw = honest()
    with pytest.raises(InputError, match=r'(?s)"calm_2", "calm_5".*already_reversed = true'):
        read_survey(scored(raw), book())
    for stated in (True, REVERSED):
        survey = read_survey(scored(raw), book({"already_reversed": stated}))
        np.testing.assert_array_equal(survey.answers, raw)
        assert survey.notes == ()
    with pytest.raises(InputError, match="remove already_reversed"):
        read_survey(raw, book({"already_reversed": True}))
    assert len(read_survey(scored(raw), book({"check_keying": False}))) == 400


def test_straight_liners_do_not_hide_reverse_scoring():
    raw = honest()
    raw.iloc[:120] = RESPONDERS["straight"](np.random.default_rng(0), (120, 12))
    with pytest.raises(InputError, match="already_reversed = true"):
        read_survey(scored(raw), book())


def test_a_checklist_of_rare_symptoms_is_not_taken_as_reverse_scored():
    rng = np.random.default_rng(0)
    keyed = 0.3 * rng.normal(size=(5000, 1)) + rng.normal(size=(5000, 6)) > 1
    frame = pd.DataFrame((keyed != [False, True] * 3).astype(int), columns=list("abcdef"))
    scale = {"items": list("abcdef"), "range": [0, 1], "reverse": list("bdf")}
    np.testing.assert_array_equal(
        read_survey(frame, {"scales": {"s": scale}}).keyed("s"), keyed + 1
    )


def test_one_wrongly_reversed_item_is_named():
    with pytest.raises(InputError, match=r'answers to "calm_2" \(listed'):
        read_survey(honest().assign(calm_2=lambda it: 6 - it.calm_2), book())


def test_a_forgotten_reversal_is_noted():
    (note,) = read_survey(honest().assign(bold_1=lambda it: 6 - it.bold_1), book()).notes
    assert '"bold_1" correlates negatively' in note


@pytest.mark.parametrize(
    ("codes", "message"),
    [
        ([1, 6, 2, 3, 4], "has a hole: nobody gave 5"),
        ([1, 2, 3, 4, 18], "has a hole"),
        ([1, 5, 2, 3, 4], "in the order 1, 5, 2, 3, 4"),
        ([5, 1, 2, 3, 4], "in the order 5, 1, 2, 3, 4"),
        ([1, 2, 5, 3, 4], "in the order 1, 2, 5, 3, 4"),
    ],
)
def test_codes_out_of_order_stop_until_they_are_listed(codes, message):
    frame = recoded(honest(), codes)
    with pytest.raises(InputError, match=message):
        read_survey(frame, book(range=[1, max(codes)]))
    np.testing.assert_array_equal(read_survey(frame, book(levels=codes)).answers, honest())


@pytest.mark.parametrize("items", [["bold_1", "bold_2"], ["bold_1", "bold_2", "bold_3"]])
def test_a_short_weak_scale_is_not_said_to_be_keyed_wrongly(items):
    frame = (honest(5000, loading=0.4) + 1) // 2
    assert frame[items].corr().min(axis=None) > 0
    assert read_survey(frame, {"scales": {"s": {"items": items, "range": [1, 3]}}}).notes == ()


def test_an_unused_end_is_noted():
    notes = read_survey(honest(), book(range=[0, 5])).notes
    assert [note.split(".")[0] for note in notes] == [f'Nobody chose 0 in "{it}"' for it in SCALES]


def test_a_slider_may_skip_values():
    frame = honest(40) * 20 - np.random.default_rng(0).integers(0, 4, (40, 12))
    assert read_survey(frame, book(range=[0, 100])).points.tolist() == [101] * 12


PATTERNS = {
    "zigzag": lambda rng, n, k: np.where((np.arange(k) + rng.integers(0, 2, (n, 1))) % 2, 1, 5),
    "stairs": lambda rng, n, k: (np.arange(k) + rng.integers(0, 5, (n, 1))) % 5 + 1,
    "uniform": lambda rng, n, k: rng.integers(1, 6, (n, k)),
}


@pytest.mark.parametrize("kind", PATTERNS)
@pytest.mark.parametrize("share", [0.25, 0.45])
def test_agreement_that_random_rows_make_does_not_stop_a_right_codebook(kind, share):
    # Each scale is every second item, and all its means lie at one end, whatever the keying.
    rng, names = np.random.default_rng(0), [f"q{n}" for n in range(24)]
    signs = np.where(np.arange(24) % 6 < 2, -1, 1)
    traits = np.tile(rng.normal(size=(600, 2)), 12)
    values = np.resize([1, 5], 24) + 0.4 * signs * traits + 0.5 * rng.normal(size=(600, 24))
    answers = np.clip(values.round(), 1, 5)
    answers[: int(600 * share)] = PATTERNS[kind](rng, int(600 * share), 24)
    scales = {
        f"s{at}": {"items": names[at::2], "range": [1, 5], "reverse": names[at::6]} for at in (0, 1)
    }
    survey = read_survey(pd.DataFrame(answers, columns=names), {"scales": scales})
    np.testing.assert_array_equal(survey.answers, answers)


def test_noise_on_few_items_is_not_codes_out_of_order():
    rng = np.random.default_rng(0)
    scales = {name: {"items": list(name), "range": [1, 7]} for name in ("ab", "cd")}
    for rows in [30, 100] * 60:
        answers = np.clip(rng.normal(4, 1.5, (rows, 4)).round(), 1, 7)
        assert read_survey(pd.DataFrame(answers, columns=list("abcd")), {"scales": scales})


@pytest.mark.parametrize("codes", [[1, 2, 2, 4, 5], [1, 1, 1, 5, 5]])
def test_an_unused_middle_is_only_noted(codes):
    frame = recoded(honest(), codes)
    survey = read_survey(frame, book())
    np.testing.assert_array_equal(survey.answers, frame)
    assert "Nobody chose" in survey.notes[0] and "3" in survey.notes[0]


def test_a_few_straight_liners_make_no_hole():
    frame = pd.DataFrame(np.repeat([[1], [1], [3], [3], [4], [5]], 12, 1), columns=honest().columns)
    np.testing.assert_array_equal(read_survey(frame, book()).answers, frame)


@pytest.mark.parametrize("run_of", ["9", " ", "[", "_", "a", "1."])
def test_a_very_long_cell_or_name_is_no_burden(run_of):
    long = f"x{run_of * 120_000}x"[run_of == "9" :]
    frame = honest(30).astype(str).assign(**{long: ["1", "2"] * 15})
    frame.iloc[:6, :2] = long
    assert "confirm = [" in draft_codebook(frame)
    with pytest.raises(InputError, match="does not explain"):
        read_survey(frame, book())
