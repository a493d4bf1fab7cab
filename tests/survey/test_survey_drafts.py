"""Drafts of surveys whose truth is known: each is right, or asks."""

import tomllib

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from mixbias import InputError, example_survey
from mixbias.cli import main
from mixbias.survey import draft_codebook, read_codebook, read_survey
from mixbias.survey.vocabulary import places

AGREE = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]
NAMES = [f"calm_{n}" for n in range(1, 7)]
CALM = {"items": NAMES, "range": [1, 5], "reverse": ["calm_2", "calm_5"]}


def block(names=NAMES, *, rows=400, seed=0, reverse=(1, 4), loading=0.75, points=5):
    rng = np.random.default_rng(seed)
    noise = np.sqrt(1 - loading**2) * rng.normal(size=(rows, len(names)))
    cuts = np.linspace(-1.4, 1.1, points - 1)
    answers = np.digitize(loading * rng.normal(size=(rows, 1)) + noise, cuts) + 1
    answers[:, list(reverse)] = points + 1 - answers[:, list(reverse)]
    return pd.DataFrame(answers, columns=names)


def recoded(frame, codes):
    return frame.map(lambda answer: codes[answer - 1])


def drafted(source):
    """Return the draft without its questions, and the questions as one text."""
    draft = tomllib.loads(draft_codebook(source))
    return draft, "\n".join(draft.pop("confirm", []))


def test_a_clean_file_needs_no_question(reference):
    example = example_survey()
    for source, book in [
        (example.table, example.codebook),
        (reference / "synthetic.csv", reference / "synthetic.toml"),
    ]:
        draft, questions = drafted(source)
        assert not questions
        assert read_codebook(draft).scales == read_codebook(book).scales
        assert read_survey(source, draft).notes == ()


def test_an_old_draft_still_opens_with_a_note():
    (note,) = read_survey(block(), {"draft": True, "scales": {"calm": CALM}}).notes
    assert "draft of release 0.1.0" in note


def test_nothing_private_or_personal_is_drafted():
    rng, frame = np.random.default_rng(1), recoded(block(), AGREE)
    frame.iloc[:9, :2] = "Prefer not to say"
    frame.iloc[9, 0] = "Agree, says Secret Person"
    others = {
        "ResponseId": [f"R_secret{n}" for n in range(400)],
        **{f"contact_{n}": rng.choice([f"{it}@secret.org" for it in "abc"], 400) for n in range(3)},
        **{f"friend_{n}": rng.choice(["Ann Secret", "Bo Secret"], 400) for n in range(3)},
        **{f"page{n}_Click Count": rng.integers(1, 6, 400) for n in range(3)},
        **{f"race___{n}": rng.integers(0, 2, 400) for n in range(6)},
        **{name: rng.integers(1, 6, 400) for name in ("gender", "education", "calm_complete")},
    }
    text = draft_codebook(frame.assign(**others))
    assert "secret" not in text.lower()
    assert "1 rare text" in text and 'id = "ResponseId"' in text
    calm = {"items": NAMES, "levels": AGREE, "reverse": CALM["reverse"]}
    assert tomllib.loads(text)["scales"] == {"calm": calm | {"missing": ["Prefer not to say"]}}


@pytest.mark.parametrize(
    ("gap", "asks"), [(-99, False), (-9, False), (-1, False), (99, False), (0, True), (9, True)]
)
def test_missing_codes(gap, asks):
    frame = block()
    frame.iloc[::40] = gap
    draft, questions = drafted(frame)
    assert draft["scales"] == {"calm": CALM | {"missing": [gap]}}
    assert questions == f'Scale "calm": Does the code {gap} mean no answer?' * asks


@pytest.mark.parametrize(
    "codes",
    [
        [0, 1, 2, 3, 4],
        [-2, -1, 0, 1, 2],
        [0, 25, 50, 75, 100],
        ["1 - Awful", "2", "3", "4", "5 = Superb"],
        ["AO01", "AO02", "AO03", "AO04", "AO05"],
        [f"{label} ({code})" for label, code in zip(AGREE, [1, 2, 9, 3, 4], strict=True)],
    ],
)
def test_stated_orders_need_no_question(codes):
    frame = recoded(block(), codes)
    book = tomllib.loads(draft_codebook(frame))
    np.testing.assert_array_equal(read_survey(frame, book).answers, block())


@pytest.mark.parametrize(
    ("codes", "question"),
    [
        ([1, 6, 2, 3, 4], "Nobody gave 5"),
        ([1, 5, 2, 3, 4], "in this order"),
        ([1, 2, 3, 5, 4], "agree better as 1, 2, 3, 5, 4"),
        ([2, 3, 4, 5, 6], "run from 2 to 6"),
        (["ei", "vähän", "jonkin verran", "paljon", "erittäin paljon"], "by the alphabet"),
        (["ei (1)", "vähän (7)", "jonkin (2)", "paljon (3)", "erittäin (4)"], "in this order"),
        ([*AGREE[:2], "Don't know", *AGREE[3:]], "not the middle option"),
        ([AGREE[1], *AGREE[1:]], "all the options"),
    ],
)
def test_doubtful_options_stop_the_run(codes, question):
    frame = recoded(block(reverse=()), codes)
    with pytest.raises(InputError, match=question):
        read_survey(frame, tomllib.loads(draft_codebook(frame)))


@pytest.mark.parametrize(
    "pattern",
    [
        "Q{block}{letter}",
        "Q{block}_{n}",
        "s{n}_t{block}",
        "w{block}_s{n}",
        "Grid {block} [{letter}]",
    ],
)
def test_names_say_which_items_belong_together(pattern):
    names = [
        [pattern.format(block=at, n=n, letter=letter) for n, letter in enumerate("ABCDE", 1)]
        for at in (1, 2, 3)
    ]
    frame = pd.concat([block(it, seed=at, reverse=[1]) for at, it in enumerate(names)], axis=1)
    draft, questions = drafted(frame)
    assert [scale["items"] for scale in draft["scales"].values()] == names
    assert not questions


def test_interleaved_waves_stay_apart():
    waves = [block([f"s{n}_t{wave}" for n in range(6)], seed=wave) for wave in (1, 2, 3)]
    draft, _ = drafted(pd.concat(waves, axis=1).sort_index(axis=1))
    assert [scale["items"] for scale in draft["scales"].values()] == list(map(list, waves))


def test_copies_totals_and_constants_are_no_items():
    frame = block().assign(
        calm_2r=lambda it: 6 - it.calm_2,
        Rcalm_2=lambda it: 6 - it.calm_2,
        Rcalm_5=lambda it: 6 - it.calm_5,
        t1=lambda it: it[NAMES].sum(axis=1),
        t2=lambda it: it[NAMES[1:]].sum(axis=1),
        TR_1=1,
        TR_2=1,
    )
    assert drafted(frame) == ({"format_version": 2, "scales": {"calm": CALM}}, "")


def test_coarser_recodings_are_no_items_even_before_their_sources():
    halves = (block() > 3).astype(int).add_suffix("_high")
    assert drafted(halves.join(block())) == ({"format_version": 2, "scales": {"calm": CALM}}, "")


def test_an_ordered_factor_states_its_order():
    labels = ["Ei", "Vähän", "Jonkin verran", "Paljon", "Erittäin paljon"]
    draft, questions = drafted(recoded(block(), labels).astype(pd.CategoricalDtype(labels, True)))
    assert (draft["scales"]["calm"]["levels"], questions) == (labels, "")


@pytest.mark.parametrize("seed", range(8))
def test_a_small_sample_shows_swapped_codes_and_an_unlabelled_dont_know(seed):
    frame = block(rows=60, seed=seed)
    assert drafted(recoded(frame, [1, 2, 3, 5, 4]))[1]
    assert drafted(frame.mask(np.random.default_rng(seed).random(frame.shape) < 0.06, 6))[1]


@pytest.mark.parametrize("rows", [70, 300])
@pytest.mark.parametrize("people", [1, 0.04], ids=["from anyone", "from a few people"])
def test_a_rare_dont_know_is_asked_about(rows, people):
    asked = []
    for seed in range(10):
        rng, frame = np.random.default_rng(seed), block(rows=rows, seed=seed, reverse=())
        chances = np.where(np.arange(rows) < people * rows, 0.02 / people, 0)
        unsure = rng.random(frame.shape) < chances[:, None]
        asked.append(bool(drafted(frame.mask(unsure, 6))[1]))
    assert sum(asked) >= 9


def test_a_rare_highest_option_needs_no_question():
    rng = np.random.default_rng(0)
    latent = 0.75 * rng.normal(size=(400, 1)) + 0.66 * rng.normal(size=(400, 6))
    frame = pd.DataFrame(np.digitize(latent, [-0.5, 0.4, 1.2, 2.2]) + 1, columns=NAMES)
    assert 0 < (frame == 5).mean(axis=None) < 0.03
    assert drafted(frame)[1] == ""


@pytest.mark.parametrize("seed", range(8))
def test_a_small_sample_shows_one_misordered_item(seed):
    frame = block(rows=70, seed=seed)
    assert drafted(frame.assign(calm_3=recoded(frame.calm_3, [1, 2, 5, 3, 4])))[1]


@pytest.mark.parametrize("share", [0.15, 0.3])
def test_random_responders_do_not_make_a_large_samples_items_look_misordered(share):
    assert drafted(example_survey(5000, share).table)[1] == ""


def test_an_item_that_uses_part_of_the_range_stays():
    draft, _ = drafted(block().assign(calm_3=lambda it: it.calm_3.clip(upper=2)))
    assert draft["scales"] == {"calm": CALM}


@pytest.mark.parametrize(
    ("change", "question"),
    [
        (lambda it: it.assign(calm_7=block(seed=1).calm_1), 'leave "calm_7" in doubt'),
        (lambda it: it.assign(calm_7=it.calm_1 / 2), '"calm_7": named like the items'),
        (lambda it: it.assign(calm_1=[6, *it.calm_1[1:]]), "6 is in only 1 cell"),
        (lambda it: it.join(block([f"calm_{n}" for n in range(7, 13)], seed=1)), "several things"),
        (lambda it: it.rename(columns={"calm_6": "calm_6r"}), '"calm_6r": named as reversed'),
        (lambda it: it.assign(calm_6=6 - it.calm_6), "Half of the items"),
        (lambda it: it.set_axis(list("uvwxyz"), axis=1), "only neighbours"),
        (lambda it: it.rename(columns={"calm_3": "calm3_new"}), '"calm3_new": answered like'),
        (
            lambda it: it.mask(np.random.default_rng(0).random(it.shape) < 0.05, 6),
            "agree better as",
        ),
        (lambda it: it.rename(columns={"calm_6": "calm_attention"}), "answered like"),
        (lambda it: it[NAMES[:5]].assign(age=1, calm_6b_new=it.calm_6), "answered like"),
        (lambda it: it.set_axis([f"time_{n}" for n in range(6)], axis=1), "other than ratings"),
        (lambda it: it.set_axis([f"s{n}_{t}" for n in "123" for t in "12"], axis=1), "answered"),
        (lambda it: it.assign(calm_3=recoded(it.calm_3, [1, 2, 5, 3, 4])), 'codes of "calm_3"'),
        (lambda it: it + 17, "run from 18 to 22"),
        (lambda it: it.head(12), "in doubt"),
    ],
)
def test_doubtful_items_are_asked_about(change, question):
    assert question in drafted(change(block()))[1]


def test_a_check_in_a_grid():
    check = np.where(np.arange(400) % 10, 2, np.arange(400) // 10 % 5 + 1)
    draft, questions = drafted(block().assign(calm_7=check))
    assert (draft["scales"], draft["screening"]) == ({"calm": CALM}, {"checks": {"calm_7": [2]}})
    assert '"calm_7" no item but an attention check' in questions


def test_stated_times_orders_and_groups():
    rng = np.random.default_rng(0)
    ranks = rng.permuted(np.tile(np.arange(1, 7), (400, 1)), axis=1)
    frame = block().assign(
        **{f"calm_DO_{n + 1}": ranks[:, n] for n in range(6)},
        **{"Duration (in seconds)": 99, "t_Page Submit": rng.random(400), "t_Click Count": 3},
        condition=rng.integers(1, 4, 400),
    )
    draft, questions = drafted(frame)
    assert not questions
    assert draft["screening"] == {
        "seconds": ["t_Page Submit"],
        "order": "calm_DO",
        "group": "condition",
    }
    np.testing.assert_array_equal(read_survey(frame, draft).positions, ranks)
    assert "in seconds?" in drafted(block().assign(calm_rt=rng.random(400)))[1]


def test_value_labels(tmp_path):
    codes, path = [2, 4, 1, 5, 3], tmp_path / "s.sav"
    labels = dict.fromkeys(NAMES, dict(zip(codes, AGREE, strict=True)) | {6: "Don't know"})
    frame = recoded(block(), codes).assign(calm_40=np.arange(400) % 8)
    frame.iloc[:5] = 6
    schooling = {"calm_40": {code: f"Stage {code}" for code in range(8)}}
    pyreadstat.write_sav(frame, path, variable_value_labels=labels | schooling)
    calm = {"items": NAMES, "levels": codes, "reverse": CALM["reverse"], "missing": [6]}
    assert drafted(path) == ({"format_version": 2, "scales": {"calm": calm}}, "")


@pytest.mark.parametrize(
    "labels",
    [
        "Disagree strongly|Disagree moderately|Disagree a little|Agree a little|Agree strongly",
        "Strongly disagree|Disagree|Somewhat disagree|Undecided|Somewhat agree|Strongly agree",
        "Never|Almost never|Rarely|Sometimes|Fairly often|Often|Very often|Always",
        "Not at all|Several days|More than half the days|Nearly every day",
        "Very slightly or not at all|A little|Moderately|Quite a bit|Extremely",
        "Very inaccurate|Moderately inaccurate|Neither|Moderately accurate|Very accurate",
        "Not at all important|Slightly important|Moderately important|Important|Very important",
        "Not like me at all|Not much like me|Somewhat like me|Mostly like me|Very much like me",
        "Never|Sometimes|About half the time|Most of the time|Always",
        "None at all|A little|A moderate amount|A lot|A great deal",
        "Definitely false|Probably false|Probably true|Definitely true",
        "Not true|Somewhat true|Certainly true",
        "stimme gar nicht zu|stimme eher nicht zu|teils/teils|stimme eher zu|stimme voll zu",
        "No|Yes",
    ],
)
def test_common_vocabularies_are_ordered(labels):
    assert (np.diff(places(labels.split("|"))) > 0).all()


@pytest.mark.parametrize(
    "labels",
    [
        "Completamente falso|Algo falso|Algo verdadero|Completamente verdadero",
        "Agree|Mostly agree|Disagree",
        "Never|Sometimes|Occasionally|Often",
        "Never true|Rarely|Always",
        "Not unlikely|Likely",
    ],
)
def test_labels_are_understood_whole_or_not_at_all(labels):
    assert places(labels.split("|")) is None


def test_init_asks_and_applies_the_answers(tmp_path):
    labels = ["ei", "vähän, ehkä", "jonkin", "paljon", "erittäin"]
    data, out = tmp_path / "s.csv", tmp_path / "s.toml"
    recoded(block(reverse=()), labels).to_csv(data, index=False)

    def init(typed):
        words = ["init", str(data), "--out", str(out), "--ask", "--force"]
        return CliRunner().invoke(main, words, input=typed, catch_exceptions=False).output

    assert "Settle the 1 question" in init("y\nl\n")
    assert "stays open" in init("y\nn\nei, ei\n\n")
    assert "Settle" not in init('y\nn\nei, "vähän, ehkä", jonkin, paljon, erittäin\n\n')
    np.testing.assert_array_equal(read_survey(data, out).answers, block(reverse=()))
    assert "Settle" not in init("y\ny\n")


def test_init_keeps_earlier_files_and_says_when_it_found_no_items(tmp_path, run):
    (data := tmp_path / "spaces.txt").write_text("a b c\n1 2 3\n2 2 1\n")
    assert "No rating items" in run("init", data, "--out", tmp_path / "book.toml").output
    assert "already exists" in run("init", data, "--out", tmp_path / "book.toml").output


CELLS = st.sampled_from([1, 2, 3, 0, -9, 99, 1e20, 2.5, "", "Agree", "disagree", "N/A", "x", "A1"])


@settings(max_examples=200)
@given(
    st.text(max_size=6),
    st.lists(st.lists(CELLS, min_size=4, max_size=4), min_size=1, max_size=5),
    st.sampled_from([1, 12]),
)
def test_any_draft_is_a_valid_codebook_that_runs_or_asks(stem, rows, repeats):
    frame = pd.DataFrame(rows * repeats, columns=[f"{stem}{n}" for n in range(4)])
    book = read_codebook(tomllib.loads(draft_codebook(frame)))
    assert set(book.items) <= {name.strip() for name in frame}
    assert book.confirm or len(read_survey(frame, book))


@settings(max_examples=150)
@given(
    st.sampled_from([15, 40, 150, 600]),
    st.sampled_from([0.2, 0.5, 0.8]),
    st.sampled_from([2, 4, 5, 7]),
    st.sets(st.integers(0, 5), max_size=2),
    st.sampled_from([0, 0.3]),
    st.integers(0, 1000),
)
def test_a_draft_without_questions_is_right(rows, loading, points, reverse, random, seed):
    frame = block(rows=rows, seed=seed, reverse=reverse, loading=loading, points=points)
    count = int(random * rows)
    frame.iloc[:count] = np.random.default_rng(seed).integers(1, points + 1, (count, 6))
    draft, questions = drafted(frame)
    if not questions:
        scale = read_codebook(draft).scales["calm"]
        assert (scale.items, scale.points) == (tuple(NAMES), points)
        assert scale.reverse == tuple(NAMES[at] for at in sorted(reverse))
