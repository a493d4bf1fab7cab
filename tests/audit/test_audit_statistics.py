"""The audit's numbers against pandas, SciPy, psych and the exact curves."""

import json
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import mixbias as mb
from mixbias import statistics
from mixbias.audit.effect import Effect, Label
from mixbias.audit.measures import scale_measures
from mixbias.audit.scores import Scores, scale_score
from mixbias.plots.traces import REGIONS


@pytest.fixture(scope="module")
def audit(reference):
    return mb.audit(reference / "synthetic.csv", reference / "synthetic.toml")


def alpha(frame):
    cov = frame.cov().to_numpy()
    return len(cov) / (len(cov) - 1) * (1 - cov.trace() / cov.sum())


def literal_statistics(survey):
    found, scores = {}, {}
    for name, scale in survey.scales.items():
        keyed = pd.DataFrame(survey.keyed(name), columns=scale.items)
        scores[name] = keyed.mean(axis=1).where(keyed.count(axis=1) >= len(scale.items) / 2)
        found["alpha", name, ""] = alpha(keyed)
        found["mean", name, ""], found["sd", name, ""] = scores[name].agg(["mean", "std"])
        for item in scale.items:
            cov, rest = keyed.cov(), keyed.drop(columns=item)
            spread = np.sqrt(cov.loc[item, item] * rest.cov().to_numpy().sum())
            found["item_rest", name, item] = cov[item].drop(item).sum() / spread
            found["alpha_without", name, item] = alpha(rest)
    for pair in [("a", "b"), ("a", "c"), ("b", "c")]:
        x, y = pd.concat([scores[name] for name in pair], axis=1).dropna().to_numpy().T
        found["spearman", *pair] = stats.spearmanr(x, y).statistic
        found["pearson", *pair] = stats.pearsonr(x, y).statistic
    return {Label(*label): value for label, value in found.items()}


def test_observed_alphas_equal_psych(audit):
    expected = [0.8170591053, 0.8505727758, 0.8703799125]
    np.testing.assert_allclose(audit.alphas["observed"], expected, atol=1e-9)
    observed = audit.statistics.set_index(["statistic", "scale", "other"])["observed"]
    r_drop = observed["item_rest", "a", "a1"], observed["item_rest", "a", "a3"]
    alpha_drop = observed["alpha_without", "a", "a1"], observed["alpha_without", "a", "a3"]
    assert r_drop == pytest.approx((0.6154746607, 0.4890675286), abs=1e-9)
    assert alpha_drop == pytest.approx((0.7844724846, 0.8026018280), abs=1e-9)


@settings(max_examples=8)
@given(seed=st.integers(0, 10**6), gaps=st.sampled_from([0, 0.35]))
def test_whole_weights_equal_repeating_the_rows(audit, seed, gaps):
    rng = np.random.default_rng(seed)
    answers = np.where(
        rng.random((150, 24)) < gaps, np.nan, np.nan_to_num(audit.survey.answers, nan=2)
    )
    # With gaps a weight is no count: it does not raise the n of Bessel's correction.
    counts = rng.poisson(1, 150).clip(0, 1 if gaps else None)
    scores = Scores(replace(audit.survey, answers=answers), np.zeros(answers.shape, bool))
    ours = {
        label: value
        for measure in scale_measures(scores)
        for label, (value,) in zip(
            measure.labels, measure.values(counts[:, None] * 1.0), strict=True
        )
    }
    expected = literal_statistics(replace(audit.survey, answers=answers.repeat(counts, axis=0)))
    assert {label: ours[label] for label in expected} == pytest.approx(expected, abs=1e-11)


def test_a_score_needs_half_of_the_answers():
    scores = scale_score(np.array([[1, 2, np.nan, np.nan], [3, np.nan, np.nan, np.nan]]))
    np.testing.assert_array_equal(scores, [1.5, np.nan])


def test_the_correction_recovers_the_honest_rows_statistics(audit, reference):
    honest = pd.read_csv(reference / "synthetic.csv")["random"].to_numpy() == 0
    truth = literal_statistics(replace(audit.survey, answers=audit.survey.answers[honest]))
    effects = {label: audit.effects[label] for label in truth}
    corrected = np.array([effect.corrected - truth[label] for label, effect in effects.items()])
    observed = np.array([effect.observed - truth[label] for label, effect in effects.items()])
    assert np.linalg.norm(corrected) < 0.15 * np.linalg.norm(observed)
    assert all(it.corrected_low < truth[label] < it.corrected_high for label, it in effects.items())


def test_the_bias_interval_covers_what_the_random_rows_did_to_this_sample():
    covered = []
    for seed in range(8):
        example = mb.example_survey(200, rng=seed)
        audit = mb.audit(example.table, example.codebook)
        for scale, row in audit.alphas.iterrows():
            honest = mb.cronbach_alpha(audit.survey.keyed(scale)[~example.random])
            covered.append(row["low"] <= row["observed"] - honest <= row["high"])
    assert np.mean(covered) > 0.85


@pytest.mark.parametrize("gaps", [0, 0.25])
def test_the_shown_curves_are_the_exact_ones(gaps):
    example = mb.example_survey(300)
    table = example.table.replace(-99, 1)
    items = [item for scale in example.codebook["scales"].values() for item in scale["items"]]
    missing = np.random.default_rng(0).random((300, len(items))) < gaps
    missing[0, 2:] = gaps > 0  # Too few answers to judge.
    table[items] = table[items].mask(missing)
    audit = mb.audit(table, example.codebook)
    share = audit.detection.share
    for label in [
        ("alpha", "worry", ""),
        *[(s, "worry", "fatigue") for s in ("spearman", "pearson")],
    ]:
        statistic, scale, other = label
        curve = audit.curve(scale, other, statistic=statistic) if other else audit.curve(scale)
        effect = audit.effects[Label(*label)]
        np.testing.assert_allclose(
            curve.value(audit.weighting.curve_shares), effect.curve, atol=1e-10
        )
        assert curve.value(share) == pytest.approx(effect.observed, abs=1e-10)
        # The curve has no use for the answers before an onset, which the correction keeps.
        error = 0.01 if (audit.detection.onset > 0).any() else 1e-10
        assert curve.baseline == pytest.approx(effect.corrected, abs=error)


def test_any_statistic_is_corrected_as_the_audits_own(audit):
    def alpha_of(rows, weights):
        return mb.cronbach_alpha(rows, weights=weights)

    for found, own in [
        (audit.correct(alpha_of, "a"), audit.effects[Label("alpha", "a")]),
        (audit.correct("pearson", "a", "b"), audit.effects[Label("pearson", "a", "b")]),
    ]:
        for name in ("observed", "cleaned", "corrected", "corrected_low", "low", "high"):
            assert getattr(found, name) == pytest.approx(getattr(own, name), abs=1e-10)
        assert found.verdict == own.verdict
    omega, curve = audit.correct(statistics.omega, "b"), audit.curve("b", statistic="omega")
    assert curve.baseline == pytest.approx(omega.corrected, abs=1e-8)
    assert curve(audit.detection.share) == pytest.approx(omega.bias, abs=1e-8)
    slope = audit.correct(statistics.slope(y=0, x=1, controls=[2]), "a", "b", "c")
    assert slope.low < slope.bias < slope.high
    with pytest.raises(mb.InputError, match="For 1 scale"):
        audit.curve("a", statistic="pearson")


@pytest.fixture(params=["generated", "cases/too-short"])
def too_short(request, shared, tmp_path):
    """The files of a survey with too few items to tell its 40% random rows from the others."""
    if request.param != "generated":
        return shared(f"{request.param}/survey.csv"), shared(f"{request.param}/codebook.toml")
    honest = mb.Rounded(mb.Normal.from_summaries(6, mean=3, var=1.5, cov=0.4), 5)
    rows = mb.Mixture([honest, mb.Uniform(5, 6)], [6, 4]).sample(150, rng=0)
    pd.DataFrame(rows, columns=list("uvwxyz"), dtype=int).to_csv(tmp_path / "s.csv", index=False)
    scales = {"a": list("uvw"), "b": list("xyz")}
    codebook = "".join(f"[scales.{k}]\nitems = {v}\nrange = [1, 5]\n" for k, v in scales.items())
    (tmp_path / "s.toml").write_text(codebook)
    return tmp_path / "s.csv", tmp_path / "s.toml"


def test_cannot_tell_means_it_everywhere(too_short, run, tmp_path):
    audit = mb.audit(*too_short)
    assert not audit.detection.conclusive
    assert set(audit.statistics["verdict"]) == {"cannot tell"}
    assert audit.statistics[["observed", "cleaned"]].notna().all(axis=None)
    assert audit.statistics.filter(regex="^(corrected|bias|low|high)").isna().all(axis=None)
    assert audit.scored["weight"].isna().all()
    assert audit.what_if.empty
    assert np.isnan(audit.correct(statistics.lambda2, "a").corrected)
    with pytest.raises(mb.UndefinedError, match="cannot tell"):
        audit.curve("a")

    printed = run("audit", too_short[0], "--codebook", too_short[1], "--out", tmp_path / "out")
    page = re.sub(r"(?s)<style>.*</style>|src=\S+", "", (tmp_path / "out/report.html").read_text())
    tables = (tmp_path / "out/tables.tex").read_text()
    for text in (printed.stdout, page, tables, audit.methods, repr(audit)):
        assert re.search("cannot tell|could not tell", text)
        assert not re.search(r"clear(ly)? change|Expect|Corrected|we corrected|<svg|[Ee]rase", text)
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    alpha_keys = summary["scales"]["a"]
    assert alpha_keys["alpha_verdict"] == "cannot tell"
    assert {
        *(summary[key] for key in ("share", "expected_honest_flagged", "expected_random_missed")),
        *(alpha_keys[key] for key in ("alpha_corrected", "alpha_bias")),
        *alpha_keys["alpha_bias_interval"],
    } == {None}


def test_what_only_random_rows_define_gets_no_verdict(audit):
    answers = audit.survey.answers.copy()
    answers[~audit.detection.flagged, :8] = 3
    found = mb.Audit.of(replace(audit.survey, answers=answers), audit.detection, 0)
    effect = found.effects[Label("alpha", "a")]
    assert np.isfinite(effect.observed) and np.isnan(effect.cleaned)
    assert effect.verdict == "undefined"
    assert "1 alpha cannot be judged: alpha of a." in repr(found)
    assert "are constant after cleaning" in effect.note


def thinned(audit, keep):
    """The audit of the same people, with gaps wherever `keep` is false."""
    survey = replace(audit.survey, answers=np.where(keep, audit.survey.answers, np.nan))
    return mb.Audit.of(survey, audit.detection, 0)


def test_what_rests_on_too_few_people_is_named(audit):
    keep = np.ones((150, 24), bool)
    whole = np.flatnonzero(np.isfinite(audit.survey.answers).all(axis=1))
    keep[::2, :8] = keep[1::2, 8:16] = False
    keep[whole[:2]] = True
    keep[::2, 16] = keep[1::2, 17] = False
    effects = thinned(audit, keep).effects
    pair, apart = effects[Label("pearson", "a", "b")], effects[Label("alpha", "c")]
    assert (pair.n, pair.verdict, pair.note) == (2, "undefined", "Only 2 people can be used.")
    assert np.isnan(pair.observed) and np.isnan(apart.observed)
    assert apart.note.startswith('Nobody answered both "c1" and "c2".')
    assert effects[Label("alpha", "a")].verdict != "undefined"


def test_an_alpha_above_one_is_undefined():
    example = mb.example_survey(60, share=0)
    gaps = np.full((60, 2), np.nan)
    gaps[:30, 0], gaps[30:, 1], gaps[:4] = 3, 3, [[1, 1], [5, 5], [1, 1], [5, 5]]
    cov = pd.DataFrame(gaps).cov().to_numpy()
    assert 2 * (1 - cov.trace() / cov.sum()) > 1
    codebook = example.codebook
    codebook["scales"]["thin"] = {"items": ["x", "y"], "range": [1, 5]}
    row = mb.audit(example.table.assign(x=gaps[:, 0], y=gaps[:, 1]), codebook).alphas.loc["thin"]
    assert np.isnan(row["observed"]) and row["verdict"] == "undefined"
    assert re.match('Only 4 people answered both "x" and "y".*above 1', row["note"])


def test_intervals_are_as_wide_as_theory_says():
    example = mb.example_survey(800, share=0)
    audit = mb.audit(example.table, example.codebook)
    r = audit.effects[Label("pearson", "fatigue", "sociability")]
    fisher = np.tanh(np.arctanh(r.observed) + np.array([-1.96, 1.96]) / np.sqrt(797))
    assert (r.observed_low, r.observed_high) == pytest.approx(fisher, abs=0.015)
    a = audit.effects[Label("alpha", "sociability")]
    feldt = 1 - (1 - a.observed) * stats.f.ppf([0.975, 0.025], 799, 799 * 9)
    assert (a.corrected_low, a.corrected_high) == pytest.approx(feldt, abs=0.004)
    assert a.high - a.low < (a.corrected_high - a.corrected_low) / 4, "nobody is in much doubt"


def test_answers_before_an_onset_still_count():
    rng = np.random.default_rng(0)
    means = np.linspace(1.3, 4.7, 60)[rng.permutation(60)]
    answers = (means + rng.normal(0, 0.4, (300, 1)) + rng.normal(0, 0.5, (300, 60))).round()
    answers[:30, 36:] = rng.integers(1, 6, (30, 24))
    table = pd.DataFrame(answers.clip(1, 5) - 1).add_prefix("q")
    parts = {"early": table.columns[:30], "late": table.columns[40:]}
    audit = mb.audit(table, {
        "scales": {name: {"items": list(items), "range": [0, 4]} for name, items in parts.items()},
        "unscored": {"rest": {"items": list(table.columns[30:40]), "range": [0, 4]}},
    })  # fmt: skip
    onsets, scored = audit.respondents["onset"], audit.scored
    assert onsets[:30].median() == pytest.approx(36, abs=2) and onsets[30:].notna().sum() < 5
    quitters = scored[onsets.between(30, 40)]
    assert len(quitters) > 24 and quitters["excluded"].all() and quitters["weight"].min() > 0.5
    assert quitters["late"].isna().all()
    pd.testing.assert_frame_equal(
        quitters[parts["early"]], table.loc[quitters.index, parts["early"]]
    )
    for name, items in parts.items():
        row, own = audit.alphas.loc[name], scored[items]
        assert row["observed"] == pytest.approx(alpha(table[items]), abs=1e-10)
        assert row["cleaned"] == pytest.approx(alpha(table[items][~scored["excluded"]]), abs=1e-10)
        assert row["corrected"] == pytest.approx(mb.cronbach_alpha(own, weights=scored["weight"]))
    assert audit.alphas["corrected_n"].tolist() == pytest.approx([300, 270], abs=6)
    assert audit.summary["attentive"][0] - audit.summary["attentive"][-1] == pytest.approx(0.1, 0.2)
    assert "turned careless part-way" in audit.methods


def test_audit_is_a_function_whatever_was_imported_and_costs_nothing_until_called():
    program = (
        "import sys, inspect, mixbias as mb; assert 'numpy' not in sys.modules; "
        "import mixbias.audit.report; assert inspect.isfunction(mb.audit)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_clean_data_shows_no_change():
    example = mb.example_survey(share=0)
    audit = mb.audit(example.table, example.codebook)
    assert set(audit.statistics["verdict"]) == {"no clear change"}
    assert audit.detection.flagged.sum() <= 2


@pytest.mark.parametrize(
    ("observed", "low", "high", "verdict"),
    [
        (0.85, 0.01, 0.09, "inflated"),
        (0.75, -0.09, -0.01, "deflated"),
        (0.85, -0.01, 0.09, "no clear change"),
        (0.82, 0.003, 0.04, "no clear change"),
        (0.801, 0.0005, 0.002, "no clear change"),
        (0.85, np.nan, np.nan, "undefined"),
        (np.nan, np.nan, np.nan, "undefined"),
    ],
)
def test_verdicts(observed, low, high, verdict):
    effect = Effect(observed=observed, corrected=0.8, corrected_low=0.7, low=low, high=high)
    assert effect.verdict == verdict


def test_a_verdict_is_the_word_that_its_plot_shades():
    example = mb.example_survey()
    audit = mb.audit(example.table, example.codebook)
    correlations = audit.select("pearson")
    assert {np.sign(it.observed) for it in correlations.values()} == {-1, 1}
    for label, effect in correlations.items():
        curve = audit.curve(label.scale, label.other, statistic="pearson")
        word, _ = REGIONS["+" if curve(audit.detection.share) > 0 else "-"]
        assert effect.verdict == word.lower()


def test_straight_liners_only_dilute_a_correlation_of_balanced_scales():
    example = mb.example_survey(200)
    pairs = {"x": [1, 2], "y": [3, 5], "z": [4, 6, 8, 7, 10, 2]}
    items = {name: [f"sociability_{item}" for item in pair] for name, pair in pairs.items()}
    scales = {
        name: {"items": names, "range": [1, 7], "reverse": names[len(names) // 2 :]}
        for name, names in items.items()
    }
    scales["worry"] = example.codebook["scales"]["worry"]
    table = mb.audit(example.table, {"missing": [-99], "scales": scales}).what_if
    balanced = table.query("statistic == 'pearson' and responders != 'random' and other != 'worry'")
    assert len(balanced) == 3
    assert balanced["to_erase"].isna().all()


@pytest.mark.parametrize("name", ["gcbs", "hsq", "rwas"])
def test_real_surveys_get_a_whole_audit(shared, name, tmp_path):
    audit = mb.audit(shared(f"data/{name}.csv"), shared(f"data/{name}.toml"))
    assert audit.save(tmp_path).exists()
    assert audit.detection.share < 0.1
    undefined = audit.statistics[audit.statistics["corrected"].isna()]
    assert set(undefined["statistic"]) <= {"omega"}
    assert undefined["note"].str.contains("for 3 to 100 items").all()


def test_what_if_shares_work_when_simulated():
    example = mb.example_survey(2000, share=0.1)
    audit = mb.audit(example.table.replace(-99, 1), example.codebook)
    survey, rng, size = audit.survey, np.random.default_rng(0), 40_000
    honest = survey.answers[~example.random]
    kinds = {
        "random": mb.Uniform(survey.points),
        "straight-lining": mb.StraightLining(survey.points),
    }

    def mixed(row, valid, share):
        count = round(share * size)
        rows = np.vstack([valid[: size - count], kinds[row.responders].sample(count, rng=rng)])
        if row.statistic == "alpha":
            return mb.cronbach_alpha(survey.keyed(row.scale, rows))
        return np.corrcoef([survey.keyed(s, rows).mean(axis=1) for s in (row.scale, row.other)])[
            0, 1
        ]

    checked = 0
    for row in audit.what_if.itertuples():
        valid = rng.choice(honest, size)
        if row.to_erase < 1:
            floor = 0.7 if row.statistic == "alpha" else 0
            assert mixed(row, valid, row.to_erase) == pytest.approx(floor, abs=0.025)
            checked += 1
        if row.to_produce < 1:
            groups = (
                [[i] for i in range(30)] if row.statistic == "alpha" else np.split(np.arange(30), 3)
            )
            unrelated = np.hstack([rng.permutation(valid[:, group]) for group in groups])
            observed = audit.effects[Label(row.statistic, row.scale, row.other)].observed
            assert mixed(row, unrelated, row.to_produce) == pytest.approx(observed, abs=0.025)
            checked += 1
    assert checked >= 10
