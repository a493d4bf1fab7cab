import io
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mixbias.bias import (
    alpha_bias,
    case_map,
    classify,
    classify_columns,
    classify_cubic,
    classify_quadratic,
    find_case,
    spearman_bias,
    spearman_sets,
    tables,
    thesis,
)
from mixbias.bias.search import random_sets
from mixbias.bias.thesis import AlphaSet, SpearmanSet

ALPHA_HEADER = "items,mean_v,var_v,cov_v,mean_c,var_c,cov_c"


def few(*values):
    return st.sampled_from(values)


means, variances = few(0, 0.1, 2), few(0.3, 0.9, 2.7)
mean_lists = st.lists(means, min_size=1, max_size=3).map(tuple)
alpha_sets = st.builds(
    AlphaSet, few(3, 4, 7), *[mean_lists, variances, few(0, 0.1, 0.3, -0.01)] * 2
)
normal_sets = st.builds(SpearmanSet, *[means, means, variances, variances, few(0, 0.1, -0.3)] * 2)


def assert_agrees(sets, bias):
    frame = pd.DataFrame(sets).assign(p=0.3)
    as_text = frame.map(lambda cell: " ".join(map(str, np.atleast_1d(cell))))
    for found in (classify(frame), classify(as_text)):
        for each, (_, row) in zip(sets, found.iterrows(), strict=True):
            curve = bias(*each.normals())
            assert (row["case"], row["pattern"]) == (curve.case, curve.pattern)
            assert row["a":"case"][:-1].tolist() == pytest.approx(curve.coefficients, abs=1e-12)
            assert row["root1":"baseline"][:-1].dropna().tolist() == pytest.approx(curve.roots)
            sizes = curve.baseline, curve.largest.bias, curve([0.3])[0]
            assert row[["baseline", "largest_bias", "bias"]].tolist() == pytest.approx(
                sizes, abs=1e-9
            )
            if row["largest_at"] < 1:
                assert curve(row["largest_at"]) == pytest.approx(curve.largest.bias, abs=1e-9)


@given(st.lists(alpha_sets, min_size=5, max_size=5))
def test_a_batch_of_alpha_sets_agrees_with_one_at_a_time(sets):
    assert_agrees(sets, alpha_bias)


@settings(max_examples=20)
@given(st.lists(normal_sets, min_size=5, max_size=5))
def test_a_batch_of_normal_sets_agrees_with_one_at_a_time(sets):
    assert_agrees(sets, spearman_bias)


@given(normal_sets)
def test_floats_and_structure_agree_with_mpmath(each):
    precise = spearman_sets._precise(*(F(str(value)) for value in each))
    row = classify(pd.DataFrame([each])).iloc[0]
    expected = spearman_sets.CUBIC.classify(*precise)
    assert (row["case"], row["pattern"]) == (expected.case, expected.pattern)
    assert row["a":"c"].tolist() == pytest.approx(list(map(float, precise)), abs=1e-13)


@pytest.mark.parametrize(
    "tie",
    [
        {"mean_c1": "mean_v1", "var_c1": "var_v1", "cov_c": "cov_v / 3"},
        {"var_c1": "var_v1", "var_c2": "var_v2", "cov_c": "cov_v"},
        {"var_c1": "4 * var_v1", "var_c2": "4 * var_v2", "cov_c": "4 * cov_v"},
        {"cov_v": "0 * cov_v", "cov_c": "0 * cov_v"},
        {name: name.replace("_c", "_v") for name in SpearmanSet._fields[5:]},
    ],
)
def test_structural_boundaries_need_no_mpmath(monkeypatch, tie):
    monkeypatch.delattr(spearman_sets, "_precise")
    sets = pd.DataFrame(random_sets(2000, np.random.default_rng(0)).T, columns=SpearmanSet._fields)
    sets = sets.assign(**{name: sets.eval(formula) for name, formula in tie.items()})
    found = classify(sets)
    assert ((found.a == 0) | ((found.a + found.b + found.c).abs() < 1e-13)).all()


def test_chunks_change_nothing_and_the_input_is_kept(monkeypatch):
    sets = pd.DataFrame(thesis.SPEARMAN_SETS.values(), index=[7] * 14).assign(case="mine")
    sets = sets.rename(columns={"mean_v1": " Mean V1"})
    before, whole = sets.copy(), classify(sets)
    monkeypatch.setattr(tables, "ROWS_PER_BATCH", 3)
    pd.testing.assert_frame_equal(classify(sets), whole)
    pd.testing.assert_frame_equal(sets, before)
    assert (whole.input_case == "mine").all()
    assert classify(sets[:0]).columns.tolist() == whole.columns.tolist()
    sets.iloc[10, 3] = -1
    with pytest.raises(ValueError, match=r"Row 11 .* var_v2, has '-1.0'"):
        classify(sets)


@pytest.mark.parametrize("unit", [F(1, 10**150), F(1, 10**40), 10**100])
def test_units_do_not_matter(unit):
    sets = pd.DataFrame(thesis.TABLE_2_1.values())
    for name in AlphaSet._fields[1:]:
        sets[name] = [
            [x * unit for x in cell] if "mean" in name else F(str(cell)) * unit**2
            for cell in sets[name]
        ]
    assert classify(sets).case.tolist() == list("12345")


def test_the_command_gives_the_reference_cases(run, reference):
    result = run("classify", reference / "spearman-cases.csv")
    found = pd.read_csv(io.StringIO(result.stdout))
    assert found.case.tolist() == found.expected_case.tolist()
    for name in "abc":
        assert (found[name] - found[f"expected_{name}"]).abs().max() < 1e-13


def test_the_command_reads_decimals_exactly_and_keeps_other_columns(run, tmp_path):
    path = tmp_path / "sets.csv"
    path.write_text(
        "My sets\n\nID;Items;Mean V;var_v;cov_v;mean_c;var_c;cov_c\n"
        "007;5;2;0,7;0,1;4;2,1;0,3\n"
        "NA;5;2;0,7;0,1;4;2,1;0,29999999999999999999\n"
        "1.50;20;3;1;1/5;1 5;1;0,8\n"
    )
    assert run("classify", path, "--out", tmp_path / "out.csv").exit_code == 0
    found = pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False)
    assert found.ID.tolist() == ["007", "NA", "1.50"]
    assert found.case.tolist() == ["2", "4", "5"]
    assert found.cov_c.tolist() == ["0.3", "0.29999999999999999999", "0.8"]
    assert run("classify", path, "--out", path).exit_code == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("5,2,1,1.5,4,1,0", "cov_v, has '1.5'"),
        ("5,2,1,0,4,1,-0.3", "cov_c, has '-0.3'"),
        ("5,2,1,-0.25,4,1,0", "undefined"),
        ("5,2,0,0,4,1,0", "undefined"),
        ("5,2,1,0,4,inf,0", "var_c, has 'inf'"),
        ("5,2,1,1e-400,4,1,0", "cov_v, has '1e-400'"),
        ("5,2,1,0,4 x,1,0", "mean_c, has '4 x'"),
        ("5,2,1,0,1_5,1,0", "mean_c, has '1_5'"),
        ("5,,1,0,4,1,0", "mean_v, is empty"),
        ("2,1 2 3,1,0,4,1,0", "no more means"),
        ("2.5,2,1,0,4,1,0", "items, has '2.5'"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_written(run, tmp_path, line, message):
    (tmp_path / "sets.csv").write_text(f"{ALPHA_HEADER}\n5,1 2,1,0,1 2 3,1,0\n{line}\n")
    result = run("classify", tmp_path / "sets.csv", "--out", tmp_path / "out.csv")
    assert result.exit_code == 1
    assert "Row 2" in result.stderr
    assert message in result.stderr
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("contaminant", [(4, 0, 0), (2, 0, 0), (4, 0.3, -0.1), ((1, 5), 0, 0)])
def test_the_largest_bias_of_a_contaminant_without_an_alpha_is_a_limit(contaminant):
    each = AlphaSet(4, 2, 1, 0.4, *contaminant)
    assert_agrees([each], alpha_bias)
    assert np.isnan(classify(pd.DataFrame([each]).assign(p=1))["bias"][0])


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(means, means, *[few(0.3, 1.1, 2)] * 2, few(0, 0.3, -0.7)), min_size=2, max_size=2
    )
)
def test_sds_and_correlations_give_the_same_as_variances_and_covariances(sides):
    exact = [[F(str(value)) for value in side] for side in sides]
    plain = SpearmanSet(*(x for m, n, s, t, r in exact for x in (m, n, s * s, t * t, r * s * t)))
    typed = pd.DataFrame([sum(sides, ())], columns=SpearmanSet._fields)
    typed.columns = typed.columns.str.replace("var", "SD").str.replace("cov", "cor")
    mixed = pd.DataFrame([plain]).drop(columns="cov_c").assign(r_c=sides[1][4])
    expected = classify(pd.DataFrame([plain])).loc[:, "a":]
    for table in (typed, mixed):
        pd.testing.assert_frame_equal(classify(table).loc[:, "a":], expected, atol=1e-9)


def test_equal_correlations_lie_on_the_boundary_whatever_the_variances():
    names = [name.replace("cov", "cor") for name in SpearmanSet._fields]
    row = classify(pd.DataFrame([[0, 0, 2, 3, 0.3, 2, 2, 5, 7, 0.3]], columns=names)).iloc[0]
    assert row["pattern"] == "+"
    alpha = {"items": [5], "mean_v": [2], "sd_v": [1.1], "r_v": [0.3], "mean_c": [4]}
    assert classify_columns(alpha | {"sd_c": [0.7], "r_c": ["3/10"]})["case"].tolist() == ["2"]


@given(st.lists(st.tuples(*[few(0, 0.1, 0.2, -0.3, -0.2, 1, 0.01)] * 3), min_size=1, max_size=8))
def test_tables_of_coefficients(rows):
    table = pd.DataFrame(rows, columns=list("abc"))
    cubics, quadratics = classify(table.assign(p=0.2)), classify(table[["a", "b"]])
    assert quadratics.columns.tolist() == ["a", "b", "case", "pattern", "root1"]
    for at, row in enumerate(rows):
        for found, one in (
            (cubics, classify_cubic(*row)),
            (quadratics, classify_quadratic(*row[:2])),
        ):
            assert (found["case"][at], found["pattern"][at]) == (one.case, one.pattern)
        values = np.polyval([*row, 0], np.linspace(0, 1, 10_001))
        assert abs(cubics["largest_bias"][at]) == pytest.approx(np.abs(values).max(), abs=1e-7)
        assert cubics["bias"][at] == pytest.approx(values[2000], abs=1e-12)


def test_all_bad_rows_are_listed_at_once(run, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "ROWS_PER_BATCH", 4)
    good = "5,2,1,0.2,4,1,0,0.1"
    lines = [good, "5,x,1,0.2,4,1,0,0.1", good, good, "5,2,-1,1.2,4,1,0,0.1", "5,2,1,0,4,1,0,10"]
    lines += [good, "1,2,1,0,4,1,0,0.1"] * 60
    header = "items,mean_v,SD_v,r_v,mean_c,var_c,cov_c,p"
    (tmp_path / "sets.csv").write_text("\n".join([header, *lines]))
    message = run("classify", tmp_path / "sets.csv").stderr
    for row, column in [(2, "mean_v"), (5, "sd_v"), (5, "r_v"), (6, "p"), (8, "items")]:
        assert f"Row {row} (counting sets from 1), column {column}," in message
    assert message.endswith("124, 126.\n")


def test_a_missing_column_is_named():
    with pytest.raises(ValueError, match="No column is named var_c2"):
        classify(pd.DataFrame(thesis.SPEARMAN_SETS.values()).drop(columns="var_c2"))


@settings(max_examples=150)
@given(st.integers(0, 6), st.text("0123456789.e-+/ _xn\u0663", max_size=8))
def test_any_cell_gives_a_case_or_names_its_row(position, cell):
    row = ["5", "2", "1", "0.5", "4", "1", "0"]
    row[position] = cell
    try:
        found = classify(pd.DataFrame([row], columns=AlphaSet._fields))
    except ValueError as error:
        assert str(error).startswith("Row 1")
    else:
        assert found.case[0] in "12345"


def test_the_search_finds_every_case():
    for case in thesis.SPEARMAN_SETS:
        found = find_case(case, rng=1)
        assert spearman_bias(*found.parameters.normals()).case == case
    assert find_case("6", rng=1, max_draws=found.draws) == found
    with pytest.raises(ValueError, match="max_draws"):
        find_case("6", rng=1, max_draws=found.draws - 1)


def test_the_map_agrees_with_single_sets():
    base = thesis.SPEARMAN_SETS["3b"]
    found = case_map(base, x=("mean_c1", np.linspace(-1.3, 0.2, 6)), y=("cov_c", [-1, 0.5, 9]))
    assert found.x[1] == -1
    for (row, column), case in np.ndenumerate(found.cases[:2]):
        each = base._replace(mean_c1=found.x[column], cov_c=found.y[row])
        curve = spearman_bias(*each.normals())
        assert (case, found.patterns[row, column]) == (curve.case or "", curve.pattern)
    assert set(found.patterns[2]) == {""}


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ('10,3,1,0.4,"1,5",1,0', None),
        ('10,3,2,1,"1,5",1,0', None),
        ("10;3;1;0.4;1,5;1;0", None),
        ('10,3,1,"0,4","1,5",1,0', 1.5),
        ("10;3;2;1;1,5;1;0", 1.5),
        ("10;3;1;0.4;1,5 1,5;1;0", 1.5),
    ],
)
def test_a_comma_in_a_mean_is_a_decimal_mark_only_on_evidence(tmp_path, run, text, mean):
    header = ALPHA_HEADER.replace(",", ";") if ";" in text else ALPHA_HEADER
    (path := tmp_path / "sets.csv").write_text(f"{header}\n{text}\n")
    result = run("classify", path)
    if mean is None:
        assert result.exit_code == 1 and "decimals or two numbers" in result.output
    else:
        row = pd.read_csv(io.StringIO(result.stdout)).iloc[0]
        expected = alpha_bias(*AlphaSet(10, 3, row.var_v, row.cov_v, mean, 1, 0).normals())
        assert (row.a, row.b) == pytest.approx(expected.coefficients)


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_numbers_are_saved_as_numbers_and_codes_as_text(tmp_path, run, suffix):
    from openpyxl import load_workbook

    path, out = tmp_path / "sets.csv", tmp_path / f"cases{suffix}"
    path.write_text(f"id,part,{ALPHA_HEADER}\n007,1.10,10,3,1,0.4,1 5,1,-1e-05\n")
    assert run("classify", path, "--out", out).exit_code == 0
    if suffix == ".xlsx":
        row = list(load_workbook(out).active.values)[1]
    else:
        row = tuple(pd.read_parquet(out).iloc[0])
    assert row[:9] == ("007", "1.10", 10, 3, 1, 0.4, "1 5", 1, -1e-05) and row[11] == "3"


@pytest.mark.parametrize("dtype", ["string[pyarrow]", "string[python]", "category"])
def test_every_kind_of_text_column_reads_as_python_strings_do(dtype):
    rows = [
        ["4", "3", "1", "0.1", "1 5", "3", "0.3"],
        ["4", "3", "1", "0.1", "3", "3", "0.30000000000000000001"],
        ["4", "2", "1", "1/3", "1 5", "2", "0"],
    ]
    text = pd.DataFrame(rows, columns=AlphaSet._fields, dtype=object)
    found, expected = (classify(each).loc[:, "a":] for each in (text.astype(dtype), text))
    pd.testing.assert_frame_equal(found, expected)
    assert found["case"][1] == "2"
    for cell in ("1_0", "1e-400", "nan", None):
        with pytest.raises(ValueError, match=r"Row 3 .* column cov_c"):
            classify(text.assign(cov_c=["0", "0.1", cell]).astype(dtype))
