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
from mixbias.audit.correction import Effect, curve_shares, effects
from mixbias.audit.measures import Label, scale_score, weighted_statistics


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
        for item in scale.items:
            cov, rest = keyed.cov(), keyed.drop(columns=item)
            spread = np.sqrt(cov.loc[item, item] * rest.cov().to_numpy().sum())
            found["item_rest", name, item] = cov[item].drop(item).sum() / spread
            found["alpha_without", name, item] = alpha(rest)
    for pair in [("a", "b"), ("a", "c"), ("b", "c")]:
        x, y = pd.concat([scores[name] for name in pair], axis=1).dropna().to_numpy().T
        found["spearman", *pair] = stats.spearmanr(x, y).statistic
        found["pearson", *pair] = stats.pearsonr(x, y).statistic
    return found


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
    ours = weighted_statistics(replace(audit.survey, answers=answers), counts[:, None] * 1.0)
    expected = literal_statistics(replace(audit.survey, answers=answers.repeat(counts, axis=0)))
    assert {label: value[0] for label, value in ours.items()} == pytest.approx(expected, abs=1e-11)


def test_a_score_needs_half_of_the_answers():
    scores = scale_score(np.array([[1, 2, np.nan, np.nan], [3, np.nan, np.nan, np.nan]]))
    np.testing.assert_array_equal(scores, [1.5, np.nan])


def test_the_correction_recovers_the_honest_rows_statistics(audit, reference):
    honest = pd.read_csv(reference / "synthetic.csv")["random"].to_numpy() == 0
    truth = literal_statistics(replace(audit.survey, answers=audit.survey.answers[honest]))
    corrected = np.array(
        [effect.corrected - truth[label] for label, effect in audit.effects.items()]
    )
    observed = np.array([effect.observed - truth[label] for label, effect in audit.effects.items()])
    assert np.linalg.norm(corrected) < 0.15 * np.linalg.norm(observed)
    assert all(
        it.low <= it.observed - truth[label] <= it.high for label, it in audit.effects.items()
    )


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
        effect = audit.effects[label]
        np.testing.assert_allclose(curve.value(curve_shares(share)), effect.curve, atol=1e-10)
        assert curve.baseline == pytest.approx(effect.corrected, abs=1e-10)
        assert curve(share) == pytest.approx(effect.bias, abs=1e-10)


def test_any_statistic_is_corrected_as_the_audits_own(audit):
    def alpha_of(rows, weights):
        return mb.cronbach_alpha(rows, weights=weights)

    for found, own in [
        (audit.correct(alpha_of, "a"), audit.effects["alpha", "a", ""]),
        (audit.correct("pearson", "a", "b"), audit.effects["pearson", "a", "b"]),
    ]:
        for name in ("observed", "corrected", "low", "high"):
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
    assert audit.statistics["observed"].notna().all()
    assert audit.statistics[["corrected", "bias", "low", "high"]].isna().all(axis=None)
    assert audit.what_if.empty
    assert np.isnan(audit.correct(statistics.lambda2, "a").corrected)
    with pytest.raises(mb.UndefinedError, match="cannot tell"):
        audit.curve("a")

    printed = run("audit", too_short[0], "--codebook", too_short[1], "--out", tmp_path / "out")
    page = re.sub(r"(?s)<style>.*</style>|src=\S+", "", (tmp_path / "out/report.html").read_text())
    for text in (printed.stdout, page, audit.methods, repr(audit)):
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
    sure = np.where(audit.detection.flagged, 1.0, 0.0)
    detection = replace(audit.detection, probability=sure)
    answers = audit.survey.answers.copy()
    answers[sure == 0, :8] = 3
    survey = replace(audit.survey, answers=answers)
    found = effects(survey, detection, np.random.default_rng(0), None)
    effect = found["alpha", "a", ""]
    assert np.isfinite(effect.observed) and np.isnan(effect.corrected)
    assert effect.verdict == "undefined"
    assert "leave 1 alpha undefined" in repr(replace(audit, survey=survey, effects=found))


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
    assert Effect(observed, 0.8, low, high, np.array([])).verdict == verdict


@pytest.mark.parametrize(
    ("corrected", "observed", "verdict"),
    [(-0.2, -0.4, "inflated"), (-0.4, -0.2, "deflated"), (-0.3, 0.1, "inflated")],
)
def test_a_correlations_verdict_goes_by_its_strength(corrected, observed, verdict):
    bias = observed - corrected
    assert (
        Effect(observed, corrected, bias - 0.1, bias + 0.1, np.array([]), True).verdict == verdict
    )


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
    assert np.isfinite(audit.statistics["corrected"]).all()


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
