"""The user's own rules, and what is always reported."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mixbias as mb
from mixbias.audit.exclusions import Exclusions

RULES = {
    "duplicate_ids": True,
    "unfinished": True,
    "seconds_below": 100,
    "failed_checks": 2,
    "longstring": 4,
}
# id, four answers, two checks, two times, finished
PEOPLE = [
    ("a", 1, 2, 3, 4, 1, 1, 60, 60, 0),
    ("a ", 1, 2, 3, 5, 1, 1, 60, 60, 1),
    ("b", 2, 2, 2, 2, 2, 2, 30, 30, 1),
    ("", 1, 2, 3, 4, 1, 2, 50, 50, 1),
    ("", 5, 5, None, 5, 2, None, 60, None, 1),
    ("c", 4, 3, 2, 1, 1, 1, None, None, 1),
    ("b", 4, 3, 2, 2, 1, 1, 99, 99, 1),
]


def small(order):
    columns = ["id", *"wxyz", "c1", "c2", "t1", "t2", "Finished"]
    screening = {"seconds": ["t1", "t2"], "checks": {"c1": [1], "c2": [1]}}
    codebook = {
        "id": "id",
        "unscored": {"all": {"items": list("wxyz"), "range": [1, 5]}},
        "screening": screening | {"exclude": {rule: RULES[rule] for rule in order}},
    }
    survey = mb.read_survey(pd.DataFrame(PEOPLE, columns=columns), codebook)
    return Exclusions.of(survey, np.isin(np.arange(7), [2, 5]))


def test_each_rule_meets_whom_it_should():
    screening = small(RULES)
    met = {step.rule: np.flatnonzero(step.met).tolist() for step in screening.steps}
    assert met == {
        "duplicate_ids": [1, 6],
        "unfinished": [0],
        "seconds_below": [2],
        "failed_checks": [2],
        "longstring": [2],
        "flagged": [2, 5],
    }
    table = screening.table
    assert table["removed"].tolist() == [2, 1, 1, 0, 0, 1]
    assert table["remaining"].tolist() == [5, 4, 3, 3, 3, 2]
    assert table["only"].tolist() == [2, 1, 0, 0, 0, 1]
    assert screening.overlaps["flagged"].tolist() == [0, 0, 1, 1, 1, 2]
    assert "spares 2 rows" in next(screening.notes())
    assert [each.tolist() for each in screening.repeated_ids] == [[0, 1], [2, 6]]
    assert [each.tolist() for each in screening.identical_rows] == [[0, 3]]


def test_a_second_attempt_is_kept_if_an_earlier_rule_took_the_first():
    assert not small(["unfinished", "duplicate_ids"]).excluded[1]


@settings(max_examples=10)
@given(st.permutations(list(RULES)))
def test_the_steps_add_up_in_any_order(order):
    screening = small(order)
    table = screening.table
    assert table["rule"].tolist() == [*order, "flagged"]
    assert 7 - table["removed"].sum() == table["remaining"].iloc[-1] == screening.final


def test_every_file_has_the_same_final_sample(demo):
    audit, folder = demo
    survey, scored = pd.read_csv(folder / "survey.csv"), pd.read_csv(folder / "scored.csv")
    ruled_out = (survey.filter(like="_seconds").sum(axis=1) < 45) | (
        (survey["check_1"] != 2) & (survey["check_2"] != 5)
    )
    kept = survey["id"][~ruled_out & ~audit.detection.flagged].tolist()
    assert pd.read_csv(folder / "cleaned.csv")["id"].tolist() == kept
    assert scored["id"][~scored["excluded"]].tolist() == kept
    assert (scored["weight"][ruled_out] == 0).all()
    assert scored["reason"].notna().equals(scored["excluded"])
    assert audit.summary["final_n"] == len(kept)
    assert f"final sample of N = {len(kept)}" in audit.methods
    assert [check["check"] for check in audit.summary["checks"]] == ["check_1", "check_2"]
    assert audit.checks["everyone"]["check_1"] == pytest.approx((survey["check_1"] != 2).mean())


def test_repeats_are_reported_with_no_rule():
    example = mb.example_survey(100, share=0)
    table = example.table.iloc[[*range(100), *[4] * 40]].reset_index(drop=True)
    table["id"] = [*example.table["id"], *["R0002"] * 10, *map(str, range(30))]
    audit = mb.audit(table, example.codebook)
    assert '1 id is repeated: "R0002" 11 times.' in repr(audit)
    assert "41 rows are identical" in repr(audit)
    assert audit.summary["identical_rows"] == [[5, *range(101, 141)]]


def test_rules_that_exclude_everyone_leave_a_report(tmp_path):
    example = mb.example_survey(80)
    audit = mb.audit(
        example.table, example.codebook | {"screening": {"exclude": {"longstring": 2}}}
    )
    assert audit.screening.final == 0
    assert set(audit.statistics["verdict"]) <= {"undefined", "cannot tell"}
    assert "Nobody" in audit.save(tmp_path).read_text()
