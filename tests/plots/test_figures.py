import subprocess
import sys
from io import BytesIO, StringIO

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from scipy import stats

from mixbias import InputError, bias, bias_of, detect, plots, populations, share_map, statistics
from mixbias.bias import thesis
from mixbias.plots import shapes, style
from mixbias.plots.explorer import PRESETS
from mixbias.populations import Alternating, Empirical, Mixture, Moments, Normal, Rounded, Uniform

CASE_4 = bias.alpha_bias(*thesis.TABLE_2_1["4"].normals())
CASE_6 = bias.spearman_bias(*thesis.SPEARMAN_SETS["6"].normals())


def labelled(ax, label):
    (artist,) = (each for each in ax.get_children() if each.get_label() == label)
    return artist


def regions(ax):
    """Each shaded region's colour and corners."""
    return [
        (to_hex(c.get_facecolor()[0]).upper(), c.get_paths()[0].vertices) for c in ax.collections
    ]


def test_the_line_is_alpha_worked_by_hand(ax):
    assert plots.bias_curve(CASE_4, ax=ax) is ax
    p, drawn = labelled(ax, "Exact").get_data()
    var, cov = 1 + 4 * p * (1 - p), 0.5 * (1 - p) + 4 * p * (1 - p)
    np.testing.assert_allclose(drawn, 20 * cov / (19 * cov + var) - 10 / 10.5, atol=1e-12)
    assert [text.get_text() for text in ax.texts] == ["75%"]


def test_regions_meet_at_the_crossings_and_have_the_colour_of_their_sign(ax):
    found = regions(CASE_6.plot(ax))
    assert [colour for colour, _ in found] == [style.DEFLATING, style.INFLATING, style.DEFLATING]
    assert [corners[:, 0].max() for _, corners in found] == [*CASE_6.roots, 1]
    assert [np.sign(corners[:, 1].sum()) for _, corners in found] == [-1, 1, -1]
    assert [t.get_text() for t in ax.get_legend().get_texts()] == ["Deflated", "Inflated", "Exact"]


def test_no_bias_is_a_flat_line_without_regions(ax):
    plots.bias_curve(PRESETS["alpha-1"].scenario.curve(), polynomial=True, ax=ax)
    assert not ax.collections
    assert ax.get_ylim() == pytest.approx((-0.06, 0.06))


def test_a_plunge_to_minus_infinity_leaves_the_rest_visible(ax):
    plots.bias_curve(PRESETS["reverse-keyed"].scenario.curve(), ax=ax)
    assert labelled(ax, "Exact").get_ydata().min() < -10
    assert -2.5 < ax.get_ylim()[0] < -2


def test_a_simulation_adds_its_means_and_band(ax):
    simulation = bias.simulate(CASE_6, n=50, repeats=5, rng=0)
    plots.bias_curve(simulation, ax=ax)
    np.testing.assert_array_equal(labelled(ax, "Simulated").get_ydata(), simulation.mean)
    band = labelled(ax, "95% of samples of 50").get_paths()[0].vertices[:, 1]
    assert (band.min(), band.max()) == (simulation.low.min(), simulation.high.max())
    assert ax.get_ylim()[0] < band.min()


def test_a_second_curve_does_not_push_the_first_out_of_view(ax):
    plots.bias_curve(CASE_4, ax=ax)
    plots.bias_curve(CASE_6, ax=ax)
    assert ax.get_ylim()[0] < CASE_4(1)


def test_sign_polynomial_from_coefficients(ax):
    plots.sign_polynomial((1, -0.75, 0.125), ax=ax)
    p, drawn = ax.lines[1].get_data()
    np.testing.assert_allclose(drawn, p * (p - 0.25) * (p - 0.5), atol=1e-15)
    assert [text.get_text() for text in ax.texts] == ["25%", "50%"]


@pytest.mark.parametrize("source", [(1,), bias.pearson_bias(CASE_6.valid, CASE_6.contaminant)])
def test_sign_polynomial_refuses_what_has_none(source, ax):
    with pytest.raises(InputError, match=r"coefficients|no sign polynomial"):
        plots.sign_polynomial(source, ax=ax)


def test_gallery_has_one_legend_and_a_titled_panel_for_each_case():
    figure = Figure()
    panels = plots.gallery({"$4": CASE_4, "$\\six$": CASE_6}, figure=figure)
    figure.savefig(BytesIO())  # Fails if a title is read as mathematics.
    assert [ax.get_title("left") for ax in panels.values()] == ["$4", "$\\six$"]
    assert {t.get_text() for t in figure.legends[0].get_texts()} == {
        "Inflated",
        "Deflated",
        "Exact",
    }
    # The statistics differ, so each panel keeps its own label.
    assert panels["$4"].get_ylabel() == "Bias of Cronbach's alpha"
    assert figure.get_supxlabel() == "Contaminant's share, p"


def test_ellipses_hold_the_stated_shares():
    mean, cov = np.array([1, -2]), np.array([[4, -1.5], [-1.5, 1]])
    for share, outline in zip((0.5, 0.95), shapes.ellipses(mean, cov), strict=True):
        squares = np.einsum("ij,jk,ik->i", outline - mean, np.linalg.inv(cov), outline - mean)
        np.testing.assert_allclose(stats.chi2.cdf(squares, 2), share)


def test_circle_areas_are_the_chances_of_the_chosen_items(ax):
    valid = Empirical([[9, 1, 2], [9, 1, 2], [9, 1, 2], [9, 3, 1]])
    plots.mixture(valid, Uniform(2, items=3), items=(1, 2), ax=ax)
    ours, theirs = ax.collections
    assert ours.get_offsets().tolist() == [[1, 2], [3, 1]]
    np.testing.assert_allclose(ours.get_sizes() / theirs.get_sizes()[0], [3, 1])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Item 2", "Item 3")


def test_many_items_are_drawn_as_a_profile(ax):
    plots.mixture(Uniform(5, items=4), Alternating(5, items=4), share=0.25, ax=ax)
    assert labelled(ax, "Contaminant").get_ydata().tolist() == [1, 5, 1, 5]
    assert labelled(ax, "Pooled, 25% contaminant").get_ydata().tolist() == [2.5, 3.5, 2.5, 3.5]


def test_a_density_is_drawn_where_its_mass_is():
    margin = stats.norm(3, 2)
    given = populations.Continuous(
        lambda x, y: margin.cdf(x) * stats.norm.cdf(y), [margin.pdf, stats.norm.pdf]
    )
    shape = shapes.pair_shape(given)
    np.testing.assert_allclose(shape.probabilities @ shape.points, [3, 0], atol=0.01)


@pytest.mark.parametrize(
    "other",
    [
        Moments([0, 0], np.eye(2)),
        Normal([3, 3], np.zeros((2, 2))),
        Rounded(CASE_6.valid, 2, low=0),
        Mixture([CASE_6.valid, Uniform(5, items=2)], [1, 1]),
        Empirical([[1, 2], [np.nan, 1], [2, 2]]),
    ],
    ids=repr,
)
def test_every_kind_of_population_is_in_view(other, ax):
    plots.mixture(CASE_6.contaminant, other, share=0.5, ax=ax)
    ax.figure.savefig(BytesIO())
    assert ax.viewLim.contains(*other.mean)


def test_case_names_stand_inside_their_cases_even_on_a_reversed_axis(ax):
    base, means = thesis.SPEARMAN_SETS["6"], np.linspace(-8, 8, 41)
    plots.case_map(bias.case_map(base, x=("mean_c1", means[::-1]), y=("mean_c2", means)), ax=ax)
    assert len(ax.texts) > 3
    for text in ax.texts:
        x, y = text.get_position()
        there = base._replace(mean_c1=x, mean_c2=y).normals()
        assert bias.spearman_bias(*there).case == text.get_text()


def test_case_map_marks_impossible_covariances(ax):
    values = np.linspace(-1, 2, 10)
    cases = bias.case_map(thesis.TABLE_2_1["4"], x=("cov_v", values), y=("cov_c", values))
    legend = plots.case_map(cases, ax=ax).get_legend()
    assert "Impossible or undefined" in [text.get_text() for text in legend.get_texts()]


def test_the_cloud_marks_exactly_the_shuffles_that_count(ax):
    answers = Uniform(5, items=12).sample(40, rng=0)
    cloud = detect.permutation_cloud(answers, 5, 3, rng=0)
    plots.permutation_cloud(cloud, ax=ax)
    nearer = cloud.features[cloud.distances < cloud.distances[cloud.own]]
    drawn = labelled(ax, "Shuffled, as near the ideal").get_xydata()
    assert sorted(drawn.tolist()) == sorted(nearer.tolist())
    assert labelled(ax, "As answered").get_xydata().tolist() == [cloud.features[cloud.own].tolist()]


def test_figures_leave_global_state_alone():
    code = """
import sys, matplotlib
from mixbias.plots.explorer import PRESETS
from mixbias.explorer.view import View
before = matplotlib.rcParams.copy()
View.of(PRESETS["alpha-4"].scenario).picture("svg")
assert "matplotlib.pyplot" not in sys.modules and "bokeh" not in sys.modules
assert dict.items(before) == dict.items(matplotlib.rcParams)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_map_of_one_row_has_cells_of_some_height():
    cases = bias.case_map(thesis.TABLE_2_1["4"], x=("mean_c", [4, 1, 2]), y=("cov_c", [0]))
    corners = plots.case_map(cases).collections[0].get_coordinates()
    assert corners[0, :, 0].tolist() == [0.5, 1.5, 3, 5]
    assert corners[:, 0, 1].tolist() == [-0.5, 0.5]


@pytest.mark.parametrize("share", [None, 0.5])
def test_neighbouring_circles_do_not_overlap(share):
    square = np.array([[1, 1], [1, 2], [2, 1], [2, 2]])
    ax = plots.mixture(Empirical(square), Empirical(square + 3), share=share)
    ax.figure.draw_without_rendering()
    step = np.ptp(ax.transData.transform([[1, 1], [2, 2]]), axis=0).min() * 72 / ax.figure.dpi
    assert 0.5 * step < np.sqrt(ax.collections[0].get_sizes().max()) <= step


def test_a_share_map_draws_the_roots_and_names_the_wedges():
    valid = populations.Normal.from_summaries(10, 2.2, 1, 0.3)
    careless = populations.Uniform(5, 10), populations.StraightLining(5, 10)
    found = share_map(statistics.alpha, valid, *careless)
    ax = plots.share_map(found, ax=Figure().add_subplot())
    assert [text.get_text() for text in ax.texts] == ["case 3", "case 4", "case 2"]
    line = ax.lines[0].get_xydata()
    for first, second in line[np.isfinite(line).all(axis=1)][::4]:
        assert found(first, second) == pytest.approx(0, abs=1e-9)


def test_no_line_crosses_a_pole():
    apart = populations.Moments([1, 1], np.eye(2)), populations.Moments([3, -3], np.eye(2))
    ax = bias_of(lambda mean, cov: mean[0] / mean[1], *apart).plot(Figure().add_subplot())
    (line,) = (each for each in ax.lines if each.get_label() == "Exact")
    assert set(line.get_xdata()[np.isnan(line.get_ydata())].round(12)) == {0.25}
    assert "Undefined" in ax.get_legend_handles_labels()[1]


@pytest.mark.parametrize("decimals", [0, 8])
def test_a_large_sample_is_gathered_into_cells_that_keep_its_mean(decimals):
    rows = np.random.default_rng(0).normal([40, 60], 15, (20_000, 2)).round(decimals)
    shape = shapes.pair_shape(Empirical(rows))
    assert len(shape.points) < 1000 and shape.probabilities.sum() == pytest.approx(1)
    np.testing.assert_allclose(shape.probabilities @ shape.points, rows.mean(axis=0), atol=0.05)


def test_corrections_reads_a_saved_table_and_names_statistics_that_differ(ax):
    saved = StringIO(
        "statistic,scale,other,observed,corrected,corrected_low,corrected_high\n"
        "alpha,worry,,0.7,0.6,0.5,0.7\n"
        "pearson,worry,fatigue,0.4,,,\n"
    )
    plots.corrections(pd.read_csv(saved), ax=ax)
    names = [text.get_text() for text in ax.texts]
    assert names == ["Cronbach's alpha: worry", "Pearson's r: worry with fatigue"]


@pytest.mark.parametrize("draw", [plots.probabilities, plots.attention])
def test_a_figure_says_when_the_sample_cannot_tell(draw, ax):
    result = detect.posterior(Uniform(5, items=4).sample(30, rng=0), 5, rng=0)
    assert "cannot tell" in draw(result, ax=ax).get_title("left")


@pytest.mark.parametrize("name", sorted(set(plots.__all__) - {"style", "mixture"}))
def test_a_figure_of_the_wrong_thing_says_what_it_draws(name):
    with pytest.raises(InputError, match=r"This figure draws .*, but it was given Normal"):
        getattr(plots, name)(CASE_4.valid)
