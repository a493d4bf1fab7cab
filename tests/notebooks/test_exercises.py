"""The checks refuse answers that say nothing, hold their precision, and give usable hints."""

import pytest
from scipy.optimize import brentq

import mixbias as mb
from mixbias.exercises import check


@pytest.fixture
def reply(capsys):
    def answer(number, value, *data):
        check(number, value, *data)
        return capsys.readouterr().out

    return answer


def bots_among(mean):
    honest = mb.Rounded(mb.Normal.from_summaries(10, mean=mean, var=1, cov=0.2), points=5)
    return mb.alpha_bias(honest, mb.Uniform(5, items=10))


@pytest.mark.parametrize(
    ("number", "condition"),
    [
        ("4.3", "b > 0 and gap_square >= 0"),
        ("4.3", "gap_square >= 0 and (bias > 0 for some p)"),
        ("4.3", "gap_square >= 0 and case == 4"),
        ("4.2", "c > 0 and (f < 0 for some p)"),
        ("8.2", "b > 0"),
        ("4.2", "c > 0 and rho_c < rho_v"),
    ],
)
def test_a_condition_may_not_restate_the_question(reply, number, condition):
    assert reply(number, condition).startswith("Not yet. Write it with")


@pytest.mark.parametrize("condition", ["1 > 0", "1 < 0", "", "1 > 0) or (1 > 0"])
def test_an_empty_condition_is_refused(reply, condition):
    assert all(reply(number, condition).startswith("Not yet") for number in ("4.2", "4.3", "8.2"))


def test_a_divided_condition_is_accepted_or_gets_a_hint_that_can_be_followed(reply):
    assert reply("4.3", "gap_square > cov_v * var_c / (var_v - cov_v)") == "Correct.\n"
    hint = reply("4.3", "var_v - cov_v > cov_v * var_c / gap_square")
    assert "Multiply" in hint and "premise" not in hint


def test_numbers_must_be_right_to_the_decimals_that_are_asked_for(reply):
    for number, value, decimals in (
        ("1.2", brentq(lambda p: bots_among(1.5).value(p) - 0.8, 0, 0.3), 3),
        ("1.3", brentq(lambda mean: bots_among(mean)(0.1), 1.5, 3), 2),
        ("9.1", 1 / (1 + 4 * 0.04 * 0.96**3 * 16), 3),
        ("3.3", 2 / 7, 3),
        ("5.1", 3 - (4 / 3) ** 0.5, 2),
    ):
        right = round(value, decimals)
        assert reply(number, right) == reply(number, value) == "Correct.\n"
        for wrong in (right - 0.1**decimals, right + 0.1**decimals):
            assert reply(number, wrong).startswith("Not yet"), (number, wrong)


def test_a_share_that_was_never_found_is_explained(reply):
    hint = reply("1.2", bots_among(1.5).smallest_share(0.8))
    assert "None" in hint and "takes a change" in hint
