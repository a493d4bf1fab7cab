"""Honest people of many kinds are spared, and nothing but the answers decides."""

import numpy as np
import pandas as pd
import pytest
from honest_populations import SIMULATED
from simulated import honest, mixed
from simulated_people import AssortedLastScale, Graded, Simulated

from mixbias import detect
from mixbias.detect.bayes.inference import caveats


def at_an_end(answers, points):
    return np.any([((answers == end) | np.isnan(answers)).all(axis=1) for end in (1, points)], 0)


@pytest.mark.parametrize("name", SIMULATED)
def test_every_honest_population_is_spared(name):
    population = SIMULATED[name]
    answers, points, subgroup = population.draw(500, np.random.default_rng(1))
    result = detect.posterior(answers, points, permutations=1)
    assert result.converged
    assert result.flagged.mean() <= 0.015
    assert result.flagged[subgroup].sum() <= np.ceil(0.02 * subgroup.sum())
    assert not (population.one_way and result.flagged[at_an_end(answers, points)].any())


@pytest.mark.parametrize(
    "name",
    [
        *("ability-test", "negative-affect", "anxiety-true-false", "dark-traits"),
        *("verbal-aggression", "simulated-checklist", "simulated-clinic", "simulated-sliders"),
        *("simulated-symptoms", "simulated-symptoms-patients"),
    ],
)
def test_honest_files_are_spared(name, shared):
    answers = pd.read_csv(shared(f"honest/{name}.csv")).to_numpy(float)
    answers += 1 - np.nanmin(answers)
    result = detect.posterior(answers, int(np.nanmax(answers)), permutations=1)
    assert result.flagged.mean() <= 0.01


def test_people_who_keep_to_three_points_of_a_slider_did_not_give_up():
    answers = honest(600, 24, 101)
    answers[:60] = 51 + 50 * np.sign(answers[:60] - 51) * (abs(answers[:60] - 51) > 30)
    assert detect.posterior(answers, 101, permutations=1).flagged[:60].sum() <= 1


@pytest.mark.parametrize(
    "last",
    [
        Simulated(12, 5, loading=0.9, item_spread=0.1, style=0.8),
        Simulated(12, 5, loading=0.85, item_spread=0.3, floor=1.2, skew=True),
    ],
)
def test_one_answer_to_a_last_scale_that_points_one_way_is_not_giving_up(last):
    answers = np.hstack([honest(600), last.draw(600, np.random.default_rng(0)).answers])
    assert detect.posterior(answers, 5, permutations=1).flagged.mean() <= 0.01


@pytest.mark.parametrize(
    "last",
    [
        Simulated(12, 5, 1, 0.7, 0.5, 0.1, style=0.6),
        Simulated(12, 5, 1, 0.7, 0.5, 0.1, style=0.8),
        Simulated(12, 5, 1, 0.7, 0.5, 0.0, floor=-0.6, skew=True, style=0.8),
    ],
)
def test_a_last_scale_with_its_own_trait_and_style_is_not_giving_up(last):
    rng = np.random.default_rng(0)
    answers = np.hstack(
        [it.draw(3000, rng).answers for it in (Simulated(24, 5, 4, 0.65, 0.4), last)]
    )
    assert detect.posterior(answers, 5, permutations=1).flagged.mean() <= 0.015


def test_nor_is_it_when_the_first_answers_to_that_scale_look_orderly():
    answers, points, _ = AssortedLastScale().draw(100, np.random.default_rng([2034, 64, 5]))
    assert detect.posterior(answers, points, permutations=1).flagged.sum() <= 1


@pytest.mark.parametrize(("option", "flagged"), [(3, 0), (5, 1)])
def test_the_midpoint_throughout_a_last_scale_is_no_opinion_but_an_end_is_not(option, flagged):
    answers = np.hstack([honest(600, 24), honest(600, 12, seed=1, traits=1)])
    answers[:60, 24:] = option
    result = detect.posterior(answers, 5, permutations=1)
    assert result.flagged[:60].mean() == pytest.approx(flagged, abs=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_the_few_who_are_asked_a_branch_are_spared(seed):
    answers = honest(2000, 36, seed=seed)
    answers[60:, 24:] = np.nan
    assert detect.posterior(answers, 5, permutations=1).flagged[:60].sum() <= 1


@pytest.mark.parametrize("seed", range(3))
def test_the_few_at_the_other_end_of_a_trait_are_spared(seed):
    people = Simulated(24, 5, 1, 0.75, 0.5, 0.0, floor=1.2, style=0.3, acquiescence=0.3)
    answers = people.draw(2000, np.random.default_rng(seed)).answers
    assert detect.posterior(answers, 5, permutations=1).flagged.mean() <= 0.01


@pytest.mark.parametrize("items", [10, 20])
def test_top_scores_on_a_scale_whose_keys_alternate_are_no_zigzag(items):
    answers = honest(500, items, opposite=False, traits=1, spread=0.1, floor=-0.5)
    answers[:60], answers[60:100] = 5, 4
    answers[:, 1::2] = 6 - answers[:, 1::2]
    assert detect.posterior(answers, 5, permutations=1).flagged.mean() <= 0.01


@pytest.mark.parametrize(
    "population",
    [
        Simulated(24, 7, 1, 0.75, 0.5, item_spread=0.05),
        Simulated(20, 2, 1, 0.75, 0.5, item_spread=0.05, skew=True, floor=0.8),
        Simulated(12, 5, 1, 0.75, 0.5, item_spread=0.05, floor=0.5, acquiescence=0.3),
        Simulated(24, 5, 3, 0.75, 0.5, item_spread=0.05, subgroup=0.25, shift=3.0),
    ],
)
def test_people_in_the_middle_of_a_trait_with_reversed_items_are_spared(population):
    answers, points, _ = population.draw(2000, np.random.default_rng(0))
    result = detect.posterior(answers, points, permutations=1)
    assert result.flagged.mean() <= 0.01
    assert result.share_interval[0] < 0.01


@pytest.mark.parametrize(
    "population",
    [
        Graded(24, 4, "skewed", (1, 2), 2, 0.05),
        Graded(40, 4, "symptom-free", (0.5, 2.5), 2, 0.1),
        Graded(60, 4, "skewed", (1, 2), -1, 0.1),
        Graded(10, 4, "symptom-free", (0.4, 1), 3.5, 0.0),  # many rows are identical by chance
        Graded(10, 7, "normal", (0.4, 1), 3.5, 0.0),
    ],
)
def test_a_large_sample_turns_no_small_misfit_into_flags(population):
    answers, points, _ = population.draw(3000, np.random.default_rng(0))
    assert detect.posterior(answers, points, permutations=1).flagged.mean() <= 0.005


@pytest.mark.parametrize("seed", range(3))
def test_a_share_that_several_kinds_could_hold_is_still_conclusive(seed):
    result = detect.posterior(mixed(honest(300, seed=seed), 90, "shuffled")[0], 5, permutations=1)
    assert result.conclusive
    assert 0.25 < result.share_interval[0] <= 0.3 <= result.share_interval[1] < 0.35


def test_a_blind_order_is_no_sign_where_nobodys_order_depends_on_the_items(monkeypatch):
    answers, _ = mixed(honest(300, 16), 90, "shuffled")
    told = detect.posterior(answers, 5, permutations=1)
    monkeypatch.setattr(caveats, "order_gain", lambda _: 0.0)
    untold = detect.posterior(answers, 5, permutations=1)
    assert not untold.conclusive
    assert untold.flagged.sum() < told.flagged.sum()
    assert (told.probability[untold.flagged] > 0.99).all()


@pytest.mark.parametrize(("rows", "overlap"), [(700, 0.4), (2000, 0.5)])
def test_two_items_that_exclude_each_other_put_no_top_score_at_risk(rows, overlap):
    rng = np.random.default_rng(0)
    answers = Simulated(13, 3, 1, 0.5).draw(rows, rng).answers
    others = rng.random(rows) >= overlap
    answers[:, 0] = np.where(others, rng.integers(1, 4, rows), 4 - answers[:, 1])
    answers[:4] = 3
    assert detect.posterior(answers, 3, permutations=1).probability[:4].max() <= 0.5


@pytest.mark.parametrize(("items", "points", "seed"), [(30, 4, 16), (60, 5, 80)])
def test_items_that_differ_only_in_their_slopes_are_all_alike_at_one_level(items, points, seed):
    population = Graded(items, points, "skewed", (0.5, 2.5), first=-1, item_spread=0)
    answers = population.draw(600, np.random.default_rng(seed)).answers
    assert detect.posterior(answers, points, permutations=1).flagged.mean() <= 0.01


@pytest.mark.parametrize("seed", range(6))
def test_people_at_that_level_are_not_counted_with_added_responders(seed):
    population = SIMULATED["items alike but for their slopes"]
    answers, points, _ = population.draw(500, np.random.default_rng(seed))
    answers, random = mixed(answers, 250, "uniform", 4)
    result = detect.posterior(answers, points, permutations=1)
    assert result.flagged[~random].mean() <= 0.02
    assert result.share_interval[0] <= random.mean() <= result.share_interval[1]


def test_the_interval_allows_for_a_few_honest_people_who_look_random():
    """Three honest people each have a pattern of their own, which no sample can teach."""
    population = Simulated(80, 5, 4, 0.7, 0.3, 0.8)
    answers = population.draw(500, np.random.default_rng(0)).answers
    answers[-3:] = np.random.default_rng(0).permuted(answers[-3:], axis=1)
    answers, random = mixed(answers, 125, "uniform", 5)
    result = detect.posterior(answers, 5, permutations=1)
    assert result.flagged[random].mean() > 0.98
    assert 0.23 <= result.share_interval[0] <= 0.25 <= result.share_interval[1]


@pytest.mark.parametrize("again", [1, 5])
def test_a_fit_that_barely_beats_everyones_being_honest_flags_nobody(again):
    rng = np.random.default_rng([2035, 20, again])
    answers, points, _ = SIMULATED["items alike but for their slopes"].draw(100, rng)
    assert detect.posterior(answers, points, permutations=1).flagged.mean() <= 0.01


def test_two_pairs_of_opposed_items_show_straight_lining():
    answers = honest(400, 24, opposite=False, traits=12)
    answers[:, :2] = 6 - answers[:, :2]
    answers[:40] = np.random.default_rng(0).choice([1, 5], (40, 1))
    assert detect.posterior(answers, 5, permutations=1).flagged[:40].all()


@pytest.mark.parametrize(("kind", "spread"), [("uniform", 0.0), ("binomial", 0.3)])
def test_random_rows_are_still_found_among_such_people(kind, spread):
    population = Simulated(30, 7, 1, 0.8, 0.5, item_spread=spread)
    answers, random = mixed(population.draw(600, np.random.default_rng(0)).answers, 60, kind, 7)
    result = detect.posterior(answers, 7, permutations=1)
    assert result.flagged[random].mean() > 0.7
    assert result.flagged[~random].mean() <= 0.02
    assert result.share_interval[0] <= 0.1 <= result.share_interval[1]


def test_a_floor_on_a_last_scale_is_no_giving_up_although_it_opposes_an_earlier_one():
    population = Simulated(30, 4, 1, 0.85, item_spread=0.3, floor=0.8, skew=True)
    answers = population.draw(600, np.random.default_rng(0)).answers
    answers[:, :15] = 5 - answers[:, :15]
    answers[:100, 15:] = 1
    assert not detect.posterior(answers, 4, permutations=1).flagged[:100].any()


def test_top_scores_are_spared_even_where_most_rows_are_random():
    answers, random = mixed(honest(900, 40, 2, opposite=False, traits=1), 540, "shuffled", 2)
    answers[-10:] = 2
    result = detect.posterior(answers, 2, permutations=1)
    assert result.flagged[random].mean() > 0.7
    assert not result.flagged[at_an_end(answers, 2)].any()


def test_neither_the_seed_nor_the_order_of_rows_changes_a_probability():
    answers, _ = mixed(honest(300, 14), 40)
    first, order = detect.posterior(answers, 5, rng=0), np.random.default_rng(0).permutation(300)
    again, shuffled = detect.posterior(answers, 5, rng=1), detect.posterior(answers[order], 5)
    np.testing.assert_array_equal(again.probability, first.probability)
    assert again.share_interval == first.share_interval
    assert (again.pvalues != first.pvalues).any()
    np.testing.assert_allclose(shuffled.probability, first.probability[order])


@pytest.mark.parametrize("place", [0, 9, 18])
def test_constant_items_change_nothing(place):
    answers, random = mixed(honest(200, 18), 20)
    padded = np.insert(answers, [place] * 6, [3, 3, 3, 5, 1, np.nan], axis=1)
    padded[150, place] = 4  # one dissenter does not make an item
    plain, result = (detect.posterior(it, 5, rng=0) for it in (answers, padded))
    np.testing.assert_array_equal(result.probability, plain.probability)
    np.testing.assert_array_equal(result.pvalues, plain.pvalues)
    assert result.flagged[random].sum() >= 15


@pytest.mark.parametrize("edited", [0.05, 0.15])
def test_edited_copies_of_a_random_row_do_not_vouch_for_each_other(edited):
    answers, random = mixed(honest(300, 40), 45)
    edits = np.random.default_rng(0).random((45, 40)) < edited
    answers[random] = np.where(edits, answers[random], answers[0])
    result = detect.posterior(answers, 5, permutations=1)
    assert result.flagged[random].mean() > 0.9
    assert result.flagged[~random].mean() < 0.02


def test_a_habit_that_is_on_no_list_is_found():
    answers, random = mixed(honest(400), 80)
    answers[random] = 1 + np.random.default_rng(0).choice(5, (80, 30), p=[0, 0.1, 0.1, 0.7, 0.1])
    result = detect.posterior(answers, 5, permutations=1)
    assert np.mean(result.flagged != random) < 0.01
