"""Rows that look random but share a pattern are a group, and rows that are random form none."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm
from simulated import honest, mixed

from mixbias import detect
from mixbias.detect.bayes.data.layout import Layout
from mixbias.detect.bayes.data.rows import Rows
from mixbias.detect.bayes.inference import posterior
from mixbias.detect.bayes.inference.minorities import LIKENESS, _fit, minorities


def found_in(answers, weights=None):
    layout, zeros = Layout.of(answers, np.full(answers.shape[1], 5)), np.zeros(len(answers), int)
    rows = Rows(layout, layout.encode(answers), zeros, zeros, None)
    weights = np.ones(len(rows)) if weights is None else weights
    return [minority.members(rows) for minority in minorities(rows, weights)]


def test_where_all_are_members_the_bound_is_the_normal_bayes_factor():
    rng, rows = np.random.default_rng(0), 6
    answers = rng.normal(size=200) + rng.normal(size=(rows, 200))
    answers /= np.sqrt((answers**2).mean(axis=1, keepdims=True))
    together = multivariate_normal(cov=LIKENESS + (1 - LIKENESS) * np.eye(rows))
    exact = together.logpdf(answers.T).sum() - norm.logpdf(answers).sum()
    gain, minority = _fit(answers, np.ones(answers.shape, bool), np.ones(rows), np.ones(rows))
    assert gain == pytest.approx(exact + rows * np.log(minority.share))


def test_two_groups_are_found_among_random_rows():
    groups = [honest(20, 40, seed=seed, spread=0.9) for seed in (1, 2)]
    answers = np.vstack([*groups, detect.uniform_responders(60, np.full(40, 5), rng=0)])
    found = sorted(found_in(answers), key=np.argmax)
    assert np.mean(found != (np.arange(100) // 20 == np.arange(2)[:, None])) < 0.03


@pytest.mark.parametrize("kind", ["uniform", "binomial", "favourite", "shuffled"])
@pytest.mark.parametrize(("rows", "floor"), [(10, 0), (400, 0), (400, 2)])
def test_random_rows_form_no_group(kind, rows, floor):
    assert not found_in(mixed(honest(rows, opposite=False, floor=floor), rows, kind)[0])


def test_copies_of_one_row_are_no_group():
    answers = detect.uniform_responders(30, np.full(40, 5), rng=0)
    answers[:10] = answers[0]
    assert found_in(answers)
    assert not found_in(answers, np.where(np.arange(30) < 10, 0.1, 1))


def test_a_few_with_an_unrelated_pattern_are_spared_and_random_rows_still_found(monkeypatch):
    answers, random = mixed(honest(1500, 40, spread=0.9), 60)
    answers[-10:] = honest(10, 40, seed=1, spread=0.9)
    flagged = detect.posterior(answers, 5, permutations=1).flagged
    assert flagged[-10:].sum() <= 1
    assert flagged[random].mean() > 0.9
    monkeypatch.setattr(posterior, "minorities", lambda *_: [])
    assert detect.posterior(answers, 5, permutations=1).flagged[-10:].sum() > 4
