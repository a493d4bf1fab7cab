"""The traps that a codebook can hide, and drafting one, on surveys whose truth is known."""

import tomllib

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixbias import InputError
from mixbias.survey import draft_codebook, read_codebook, read_survey
from mixbias.survey.vocabulary import places

SCALES = {
    "calm": {"items": [f"calm_{n}" for n in range(1, 7)], "reverse": ["calm_2", "calm_5"]},
    "bold": {"items": [f"bold_{n}" for n in range(1, 7)], "reverse": ["bold_6"]},
}
REVERSED = ["calm_2", "calm_5", "bold_6"]
AGREE = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]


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


def drafted(source):
    return tomllib.loads(draft_codebook(source))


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


def test_an_unused_end_is_noted():
    notes = read_survey(honest(), book(range=[0, 5])).notes
    assert [note.split(".")[0] for note in notes] == [f'Nobody chose 0 in "{it}"' for it in SCALES]


def test_a_slider_may_skip_values():
    frame = honest(40) * 20 - np.random.default_rng(0).integers(0, 4, (40, 12))
    assert read_survey(frame, book(range=[0, 100])).points.tolist() == [101] * 12


def test_draft_finds_scales_and_copies_nothing_private(tmp_path, run):
    rng, frame = np.random.default_rng(1), recoded(honest(), AGREE)
    frame.iloc[:9, :2] = "Prefer not to say"
    frame.iloc[9, 0] = "Agree, says Secret Person"
    others = {
        "ResponseId": [f"R_secret{n}" for n in range(400)],
        **{f"contact_{n}": rng.choice(["a@secret.org", "b@secret.org"], 400) for n in range(3)},
        **{f"host_{n}": rng.choice(["10.0.0.1", "10.0.0.2"], 400) for n in range(3)},
        **{f"friend_{n}": rng.choice(["Ann Secret", "Bo Secret"], 400) for n in range(3)},
        **{f"page{n}_Click Count": rng.integers(1, 6, 400) for n in range(3)},
        **{name: rng.integers(1, 6, 400) for name in ("gender", "education", "income")},
        "age": rng.integers(18, 80, 400),
    }
    path = tmp_path / "export.csv"
    frame.assign(**others).to_csv(path, index=False)
    text = run("init", path).stdout
    assert "secret" not in text.lower() and "10.0" not in text
    draft = tomllib.loads(text)
    assert draft["scales"]["calm"].pop("missing") == ["Prefer not to say"]
    assert draft == book({"draft": True}, levels=AGREE)
    assert text.count("# GUESS") >= 7 and "1 rare text" in text and '# id = "ResponseId"' in text


def test_init_keeps_earlier_files(tmp_path, run, reference):
    out, data = tmp_path / "book.toml", reference / "synthetic.csv"
    assert run("init", data, "--out", out).exit_code == 0
    assert read_codebook(out).scales == read_codebook(reference / "synthetic.toml").scales
    assert "is a draft" in read_survey(data, out).notes[0]
    assert "already exists" in run("init", data, "--out", out).output
    assert run("init", data, "--out", out, "--force").exit_code == 0


@pytest.mark.parametrize("gap", [-99, -1, 0, 9, 99, 999])
def test_draft_guesses_missing_codes(gap):
    frame = honest()
    frame.iloc[::40] = gap
    assert drafted(frame)["scales"] == book(range=[1, 5], missing=[gap])["scales"]


@pytest.mark.parametrize(
    "codes", [[0, 1, 2, 3, 4], [-2, -1, 0, 1, 2], [0, 25, 50, 75, 100], [1, 6, 2, 3, 4]]
)
def test_drafted_codes_restore_the_answers(codes):
    frame = recoded(honest(), codes)
    confirmed = drafted(frame) | {"draft": False}
    np.testing.assert_array_equal(read_survey(frame, confirmed).answers, honest())


def test_draft_orders_unknown_labels_by_the_answers():
    labels = ["ei", "vähän", "jonkin verran", "paljon", "erittäin paljon"]
    for scale in drafted(recoded(honest(), labels))["scales"].values():
        assert scale["levels"] in (labels, labels[::-1])


def test_draft_splits_one_run_of_names_by_correlations_and_options():
    frame = honest().iloc[:, [0, 6, 1, 7, 2, 8, 3, 9, 4, 10, 5, 11]]
    frame = pd.concat([frame, (honest(seed=1).iloc[:, 6:10] > 3).astype(int)], axis=1)
    scales = drafted(frame.set_axis([f"Q{n}" for n in range(16)], axis=1))["scales"].values()
    numbers = [[int(item[1:]) for item in scale["items"]] for scale in scales]
    assert numbers == [list(range(0, 12, 2)), list(range(1, 12, 2)), list(range(12, 16))]
    assert [scale["range"] for scale in scales] == [[1, 5], [1, 5], [0, 1]]


@pytest.mark.parametrize(
    "name", ["How do you feel? [{}]", "I think that {} is how I am.", "grid[SQ00{}]", "V{}"]
)
def test_draft_groups_platforms_names(name):
    frame = honest().iloc[:, :6]
    names = [name.format(part) for part in ("123456" if name[-3] in "0V{" else "abcdef")]
    (scale,) = drafted(frame.set_axis(names, axis=1))["scales"].values()
    assert (scale["items"], scale["reverse"]) == (names, [names[1], names[4]])


def test_draft_sees_that_items_named_reversed_were_scored():
    text = draft_codebook(scored(honest()).rename(columns={"bold_6": "bold_6r"}))
    assert '# reverse = ["bold_6r"]' in text
    assert not any("reverse" in scale for scale in tomllib.loads(text)["scales"].values())


def test_draft_reads_value_labels(tmp_path):
    frame, codes = honest(), [2, 4, 1, 5, 3]
    labels = dict(zip(codes, AGREE, strict=True)) | {6: "Don't know"}
    stored = recoded(frame, codes).mask(frame.index.to_series() < 5, 6, axis=0)
    pyreadstat.write_sav(
        stored, tmp_path / "s.sav", variable_value_labels=dict.fromkeys(frame, labels)
    )
    assert drafted(tmp_path / "s.sav")["scales"] == book(levels=codes, missing=[6])["scales"]


@pytest.mark.parametrize(
    "labels",
    [
        "Disagree strongly|Disagree moderately|Disagree a little|Agree a little|Agree strongly",
        "Strongly disagree|Disagree|Somewhat disagree|Undecided|Somewhat agree|Strongly agree",
        "Never|Almost never|Rarely|Sometimes|Fairly often|Often|Very often|Always",
        "Not at all|Several days|More than half the days|Nearly every day",
        "Very slightly or not at all|A little|Moderately|Quite a bit|Extremely",
        "None of the time|A little of the time|Some of the time|Most of the time|All of the time",
        "Very inaccurate|Moderately inaccurate|Neither|Moderately accurate|Very accurate",
        "Extremely dissatisfied|Somewhat dissatisfied|Somewhat satisfied|Extremely satisfied",
        "Not at all important|Slightly important|Moderately important|Important|Very important",
        "Very unlikely|Unlikely|Likely|Very likely",
        "Not like me at all|Not much like me|Somewhat like me|Mostly like me|Very much like me",
        "Never|Sometimes|About half the time|Most of the time|Always",
        "None at all|A little|A moderate amount|A lot|A great deal",
        "Definitely not|Probably not|Might or might not|Probably yes|Definitely yes",
        "Very poor|Poor|Fair|Good|Very good|Excellent",
        "None|Mild|Moderate|Severe|Very severe",
        "Not true|Somewhat true|Certainly true",
        "stimme gar nicht zu|stimme eher nicht zu|teils/teils|stimme eher zu|stimme voll zu",
        "Totalmente en desacuerdo|En desacuerdo|Ni de acuerdo ni en desacuerdo|De acuerdo",
        "1 - Awful|2|3|4 = Superb",
        "D2|D1|N0|A1|A2",
        "AO01|AO02|AO10",
        "No|Yes",
    ],
)
def test_common_vocabularies_are_ordered(labels):
    assert (np.diff(places(labels.split("|"))) > 0).all()


CELLS = st.sampled_from([1, 2, 3, 0, -9, 99, 1e20, 2.5, "", "Agree", "disagree", "N/A", "x", "A1"])


@given(
    st.text(max_size=6),
    st.lists(st.lists(CELLS, min_size=4, max_size=4), min_size=1, max_size=5),
    st.sampled_from([1, 12]),
)
def test_any_draft_is_a_valid_codebook(stem, rows, repeats):
    frame = pd.DataFrame(rows * repeats, columns=[f"{stem}{n}" for n in range(4)])
    draft = drafted(frame)
    if set(draft) != {"draft"}:
        assert set(read_codebook(draft).items) <= {name.strip() for name in frame}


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


def test_draft_leaves_out_redcaps_own_columns():
    rng = np.random.default_rng(0)
    boxes = {f"race___{n}": rng.integers(0, 2, 400) for n in range(1, 7)}
    frame = honest().assign(calm_complete=rng.integers(1, 3, 400), **boxes)
    assert drafted(frame)["scales"] == book()["scales"]


def test_init_says_when_it_found_no_items(tmp_path, run):
    (data := tmp_path / "spaces.txt").write_text("a b c\n1 2 3\n2 2 1\n")
    assert "No rating items" in run("init", data, "--out", tmp_path / "book.toml").output


def test_a_few_straight_liners_make_no_hole():
    frame = pd.DataFrame(np.repeat([[1], [1], [3], [3], [4], [5]], 12, 1), columns=honest().columns)
    np.testing.assert_array_equal(read_survey(frame, book()).answers, frame)


@pytest.mark.parametrize("run_of", ["9", " ", "[", "_", "a", "1."])
def test_a_very_long_cell_or_name_is_no_burden(run_of):
    long = f"x{run_of * 120_000}x"[run_of == "9" :]
    frame = honest(30).astype(str).assign(**{long: ["1", "2"] * 15})
    frame.iloc[:6, :2] = long
    assert "draft = true" in draft_codebook(frame)
    with pytest.raises(InputError, match="does not explain"):
        read_survey(frame, book())
