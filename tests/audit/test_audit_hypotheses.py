"""Models, comparisons and the user's functions, against R and NumPy."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mixbias as mb
from mixbias.audit.effect import Label
from mixbias.populations.covariance import weighted_moments
from mixbias.statistics.linear import least_squares

MODELS = [
    "recall ~ worry",
    "recall ~ worry * site + `my age`",
    "log(recall) ~ scale(fatigue) + I(fatigue^2) + factor(wave)",
]


def study(rows=300, **analyses):
    example, rng = mb.example_survey(rows, study=True), np.random.default_rng(1)
    age = np.where(rng.random(rows) < 0.1, np.nan, rng.integers(18, 70, rows))
    site = rng.choice(["north", "South", "east", ""], rows)
    table = example.table.assign(site=site, wave=rng.integers(1, 4, rows), **{"my age": age})
    return table, example.codebook | {"analyses": analyses}


@pytest.fixture(scope="module")
def audit():
    return mb.audit(*study(models=MODELS, compare=["arm"]))


@pytest.fixture(scope="module")
def in_r(audit, tmp_path_factory):
    """Runs R on the scored file `s` and the raw one `d`, and returns the numbers."""
    if not shutil.which("Rscript"):
        pytest.skip("needs R with psych")
    folder = audit.save(tmp_path_factory.mktemp("r") / "results").parents[1]
    study()[0].to_csv(folder / "d.csv", index=False)
    start = (
        'read <- function(f) read.csv(f, check.names = FALSE, na.strings = c("", "-99"));'
        's <- read("results/scored.csv"); d <- read("d.csv");'
        'for (k in c("worry", "fatigue")) d[[k]] <- rowMeans(d[paste0(k, "_", 1:10)], TRUE);'
        'sites <- c("east", "north", "South"); d$site <- factor(d$site, sites);'
        "s$site <- factor(s$site, sites);"
    )

    def run(code):
        (folder / "run.R").write_text(f"{start}\ncat(sprintf('%.15g', {{{code}}}))")
        return list(map(float, subprocess.check_output(["Rscript", "run.R"], cwd=folder).split()))

    return run


@pytest.mark.parametrize("model", MODELS)
def test_models_equal_lm(audit, in_r, model):
    rows = audit.analyses.query("model == @model and statistic != 'standardized_slope'")
    expected = in_r(
        f"fit <- function(m) c(coef(m), summary(m)$r.squared); f <- {model};"
        "c(fit(lm(f, d)), fit(lm(f, d, subset = !s$excluded)), fit(lm(f, s, weights = weight)),"
        "nobs(lm(f, d)))"
    )
    ours = [*rows["observed"], *rows["cleaned"], *rows["corrected"], rows["n"].iloc[0]]
    assert ours == pytest.approx(expected, abs=1e-8)


def test_scales_and_comparisons_equal_psych(audit, in_r):
    expected = in_r(
        'x <- d[paste0("fatigue_", 1:10)]; v <- cov(x, use = "pairwise");'
        "f <- factanal(covmat = v, factors = 1, control = list(opt = list(factr = 1)));"
        "common <- sum(f$loadings * sqrt(diag(v)))^2;"
        "c(psych::alpha(x)$total$raw_alpha, common / (common + sum(f$uniquenesses * diag(v))),"
        "f$loadings[1], mean(d$fatigue), sd(d$fatigue), cor(d$worry, d$fatigue, method = 'sp'),"
        "psych::cohen.d(d$fatigue, 1 * (d$arm == 'treatment'))$cohen.d[2],"
        "sd(d$fatigue[d$arm == 'control']),"
        "cor(d$worry, d$recall))"
    )
    labels = [
        *(Label(statistic, "fatigue") for statistic in ("alpha", "omega")),
        Label("loading", "fatigue", "fatigue_1"),
        *(Label(statistic, "fatigue") for statistic in ("mean", "sd")),
        Label("spearman", "worry", "fatigue"),
        Label("cohens_d", "fatigue", "arm"),
        Label("group_sd", "fatigue", "arm = control"),
        Label("standardized_slope", "recall", "worry", MODELS[0]),
    ]
    assert [audit.effects[it].observed for it in labels] == pytest.approx(expected, abs=1e-5)


def test_the_recipe_in_the_manual_runs_in_r(audit, in_r):
    page = (Path(__file__).parents[2] / "docs" / "from-r.md").read_text()
    *_, recipe = re.findall(r"(?s)```r\n(.*?)```", page)
    slope = audit.effects[Label("slope", "recall", "worry", MODELS[0])]
    found = in_r(f"{recipe}\nc(coef(cleaned)[2], coef(corrected)[2])")
    assert found == pytest.approx([slope.cleaned, slope.corrected], abs=1e-9)


def test_a_relation_that_only_random_rows_make_is_corrected_away(demo):
    (slope,) = demo[0].select("slope").values()
    assert slope.observed_high < 0 and slope.corrected_low < 0 < slope.corrected_high
    assert "its interval now includes zero" in repr(demo[0])


def test_manias_correlation_with_the_task_in_a_real_sample(shared):
    audit = mb.audit(shared("data/crowd-1.csv"), shared("data/crowd-1.toml"))
    (r,) = audit.select("standardized_slope").values()
    assert r.observed == pytest.approx(-0.24, abs=0.005)
    assert r.corrected == pytest.approx(-0.09, abs=0.03)
    assert audit.scored["mania"].min() == 0, "scores keep the codebook's range"


def test_a_verdict_does_not_depend_on_units():
    table, codebook = study(200, models=["recall ~ worry", "I(recall / 1e6) ~ worry"])
    slopes = mb.audit(table, codebook).select("slope").values()
    assert [slope.verdict for slope in slopes] == ["deflated"] * 2


def test_a_rare_category_costs_only_its_own_interval():
    table, codebook = study(200, models=["recall ~ worry + site"])
    table["site"] = np.where(np.arange(200) == 1, "rare", np.resize(["a", "b"], 200))
    slopes = {it.other: e for it, e in mb.audit(table, codebook).select("slope").items()}
    assert np.isfinite([slopes["worry"].corrected_low, slopes["site[T.b]"].corrected_low]).all()
    assert slopes["site[T.rare]"].verdict == "undefined" and slopes["site[T.rare]"].note


@given(st.integers(0, 10**6))
def test_least_squares_gives_just_what_the_data_determine(seed):
    rng = np.random.default_rng(seed)
    y, a, b, c = rng.normal(size=(4, 30)) * 10.0 ** rng.integers(-3, 4, (4, 1))
    weights = rng.random(30)
    rows = np.column_stack([y, a, b, c, 2 * c, np.zeros(30)])
    intercept, slopes, _ = least_squares(*weighted_moments(rows, weights[:, None]))
    x, root = np.column_stack([np.ones(30), a, b, c]), np.sqrt(weights)
    expected = np.linalg.lstsq(x * root[:, None], y * root)[0]
    assert [*intercept, *slopes[:2, 0]] == pytest.approx(expected[:3], rel=1e-6)
    assert np.isnan(slopes[2:]).all()


def test_any_function_of_the_table_is_corrected_as_a_model_is(audit):
    def slope(table, weights):
        return np.polyfit(table["worry"], table["recall"], 1, w=np.sqrt(weights))[0]

    found, own = audit.correct(slope), audit.effects[Label("slope", "recall", "worry", MODELS[0])]
    for sample in ("observed", "cleaned", "corrected"):
        assert found.of(sample) == pytest.approx(own.of(sample), abs=1e-9)
    assert found.verdict == own.verdict
    time = audit.correct(
        lambda table, w: np.average(table["worry_seconds"], weights=w), columns=["worry_seconds"]
    )
    assert time.verdict == "deflated"
    with pytest.raises(mb.InputError, match="ignores its weights"):
        audit.correct(lambda table, weights: table["worry"].mean())
    with pytest.raises(mb.InputError, match="Name the scales"):
        audit.correct(mb.statistics.alpha)


def test_a_column_called_weight_is_not_mistaken_for_the_audits():
    table, codebook = study(100, models=["weight ~ worry"])
    audit = mb.audit(table.assign(weight=np.arange(100) + 50), codebook)
    assert audit.scored["weight.1"].tolist() == list(range(50, 150))
    assert audit.scored["weight"].max() <= 1
    assert any("weight.1" in note for note in audit.summary["notes"])


@pytest.mark.parametrize(
    ("analysis", "message"),
    [
        ("recall ~ wory", 'Did you mean "worry"'),
        ("arm ~ worry", "outcome must be numbers"),
        ("recall ~ id", "150 different values"),
        ("recall ~ worry - 1", "needs its intercept"),
        ("recall ~ worry + (1 | arm)", "Write it as"),
        ("recall + wave ~ worry", "one outcome"),
        ("recall ~ log(wave - 1)", "not a finite number in row"),
        ("recall ~ print(worry)", "and nothing else"),
        ("recall ~ I(worry.shape)", "and nothing else"),
        ("recall ~ I(9^9^9)", "plain number"),
        ("site", 'needs two groups, and "site" has 3 values'),
    ],
)
def test_a_mistake_in_an_analysis_is_named(analysis, message):
    with pytest.raises(mb.InputError, match=message):
        mb.audit(*study(150, **{"models" if "~" in analysis else "compare": [analysis]}))


def test_statistics_csv_has_its_columns(demo):
    table = pd.read_csv(demo[1] / "statistics.csv")
    assert " ".join(table.columns).startswith(
        "statistic scale other n observed cleaned corrected corrected_low corrected_high bias low "
        "high verdict"
    )
    assert table.query("statistic == 'slope'")[["scale", "other"]].to_numpy().tolist() == [
        ["recall", "worry"]
    ]
