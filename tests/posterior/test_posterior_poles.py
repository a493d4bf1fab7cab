"""People who agree closely, at a floor or in a faction, are no copies and no straight-liners."""

import numpy as np
import pytest

from mixbias import detect


def graded(latent, points, rng):
    cuts = np.linspace(-3, 3, points + 1)[1:-1]
    return 1.0 + ((latent + rng.logistic(size=latent.shape))[..., None] > cuts).sum(axis=2)


def symptom_free(items, points, reversed_items, share, seed):
    """300 people, of whom a share have no symptoms and the rest many."""
    rng, free = np.random.default_rng(seed), np.arange(300) < share * 300
    trait = np.where(free, -6, rng.normal(2, 0.7, 300))
    latent = np.outer(trait, rng.lognormal(0.6, 0.3, items)) + rng.normal(0, 0.5, items)
    latent[:, :reversed_items] *= -1
    return graded(latent, points, rng), free


def factions(rows, items, points, seed):
    rng = np.random.default_rng(seed)
    return graded(rng.normal(0, 5, (2, items))[(np.arange(rows) % 3).clip(max=1)], points, rng)


@pytest.mark.parametrize("seed", [0, 7])
def test_a_floor_with_one_reversed_item_is_no_straight_lining(seed):
    answers, free = symptom_free(30, 4, 1, 0.1, seed)
    assert not detect.posterior(answers, 4, permutations=1).flagged[free].any()


@pytest.mark.parametrize("seed", [1, 3])
def test_the_other_pole_of_a_keyed_scale_is_spared(seed):
    answers, free = symptom_free(60, 7, 25, 0.3, seed)
    assert not detect.posterior(answers, 7, permutations=1).flagged[free].any()


def test_straight_liners_are_still_found_beside_such_a_floor():
    answers, free = symptom_free(20, 5, 5, 0.3, 0)
    answers[-40:] = np.random.default_rng(0).choice([1, 5], (40, 1))
    flagged = detect.posterior(answers, 5, permutations=1).flagged
    assert flagged[-40:].all()
    assert not flagged[free].any()


@pytest.mark.parametrize("seed", [2, 3])
def test_factions_are_no_copies(seed):
    assert not detect.posterior(factions(300, 60, 2, seed), 2, permutations=1).flagged.any()


def test_a_sample_of_copies_of_one_row_cannot_tell():
    rng = np.random.default_rng(0)
    edits = rng.random((60, 40)) < 0.05
    answers = np.where(edits, rng.integers(1, 6, edits.shape), rng.integers(1, 6, 40))
    assert not detect.posterior(answers, 5, permutations=1).conclusive
