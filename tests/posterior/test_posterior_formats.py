"""Exams, and options that are no answers, do not make honest people look careless."""

import numpy as np
import pytest
from scipy.stats import chi2, chi2_contingency
from simulated import honest, mixed
from simulated_people import Exam

from mixbias import detect
from mixbias.detect.bayes.data.layout import Layout
from mixbias.detect.bayes.data.rows import Rows
from mixbias.detect.bayes.inference.minorities import share_an_order


@pytest.mark.parametrize("seed", [0, 3])
def test_running_out_of_time_is_no_straight_lining(seed):
    answers = Exam(reach=36).draw(2000, np.random.default_rng(seed)).answers
    assert detect.posterior(answers, 2, permutations=1).flagged.mean() <= 0.015


@pytest.mark.parametrize("seed", [0, 4, 5])
def test_choosing_distractors_at_the_hard_end_is_not_giving_up(seed):
    answers = Exam(letters=True).draw(600, np.random.default_rng(seed)).answers
    assert detect.posterior(answers, 4, permutations=1).flagged.mean() <= 0.015


def test_a_shared_order_is_pearsons_test_less_the_allowance():
    answers = honest(200, 12)
    layout, zeros = Layout.of(answers, np.full(12, 5)), np.zeros(200, int)
    rows = Rows(layout, layout.encode(answers), zeros, zeros, None)
    test = chi2_contingency([(answers[:50] == option).sum(axis=0) for option in range(1, 6)])
    misfit = (test.statistic - chi2.isf(0.01, test.dof)) / 2
    random = np.outer(np.arange(200) < 50, np.ones(12))
    assert share_an_order(rows, random, misfit - 0.01)
    assert not share_an_order(rows, random, misfit + 0.01)
    assert not share_an_order(rows, 0 * random, 0)


@pytest.mark.parametrize(("end", "code", "shift"), [("highest", 6, 0), ("lowest", 1, 1)])
def test_an_undeclared_dont_know_is_named_and_nobody_is_flagged(end, code, shift):
    rng, answers = np.random.default_rng(0), honest(600)
    unsure = rng.random(answers.shape) < rng.beta(0.3, 3, (600, 1))
    result = detect.posterior(np.where(unsure, code, answers + shift), 6, permutations=1)
    assert f"the {end} option of the 6-point items" in result.caveat
    assert not result.flagged.any()
    declared = detect.posterior(np.where(unsure, np.nan, answers), 5, permutations=1)
    assert declared.conclusive
    assert declared.flagged.mean() <= 0.015


def test_random_rows_that_favour_an_end_do_not_put_it_off_the_scale():
    answers, random = mixed(honest(600, floor=1), 120)
    answers[random[:, None] & (np.random.default_rng(0).random(answers.shape) < 0.4)] = 5
    result = detect.posterior(answers, 5, permutations=1)
    assert result.conclusive
    assert result.flagged[random].mean() > 0.95
