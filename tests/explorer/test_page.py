"""The page as people use it, in Chromium, behind `mixbias explore`."""

import re
import signal
import subprocess
import sys
from dataclasses import replace
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener
from xml.etree import ElementTree

import psutil
import pytest
from matplotlib import image, pyplot

from mixbias import InputError, Scenario, explore
from mixbias.plots.explorer import PRESETS

expect = pytest.importorskip("playwright.sync_api").expect

# For each chart: the gaps between neighbouring labels of its horizontal axis, and whether its
# title fits.
LAYOUT = """() => [...document.querySelectorAll("figure")].map(({plot, firstChild: title}) => {
    const axis = Bokeh.index.find_one(plot.below[0]), ticks = axis.tick_coords.major[0]
    const pen = document.createElement("canvas").getContext("2d")
    pen.font = axis.visuals.major_label_text.font_value()
    const widths = axis.compute_labels(ticks).items.map(({text}) => pen.measureText(text).width)
    const places = ticks.map(tick => axis.coordinates.x_scale.compute(tick))
    const gaps = places.slice(1).map((x, at) => x - places[at] - (widths[at] + widths[at + 1]) / 2)
    return {gaps, fits: title.scrollWidth <= title.clientWidth}
})"""


@pytest.fixture(scope="module")
def address():
    """The address that `mixbias explore` prints. The command must end quietly on Ctrl-C."""
    command = [sys.executable, "-m", "mixbias", "explore", "--no-browser", "--preset", "alpha-4"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=30) == ("", "")
            assert process.returncode == 0
        finally:
            process.kill()


@pytest.fixture
def page(visit, address):
    with visit(address) as page:
        yield page


def test_the_address_holds_the_scenario(page, visit):
    page.preset("alpha-5")
    page.drag("Items", to=29 / 48)
    expected = replace(PRESETS["alpha-5"].scenario, items=31).curve().description
    with visit(page.evaluate("location.href")) as elsewhere:
        assert elsewhere.text("sentence").startswith(expected)
    page.reload()
    assert page.text("sentence").startswith(expected)
    expect(page.field("Items")).to_have_value("31")


def test_a_late_answer_does_not_undo_a_later_click(page):
    held = []
    page.route("**/show", lambda route: held.append(route), times=1)
    page.preset("spearman-6")
    page.pick("Pearson")
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    assert page.text("sentence").startswith("Pearson")
    expect(page.get_by_role("radio", name="Pearson")).to_be_checked()


def test_a_lost_connection_is_reported_and_made_good(visit):
    explorer = explore("alpha-4")
    with visit(explorer.url) as page:
        explorer.stop()
        page.preset("alpha-5")
        expect(page.get_by_role("alert")).to_contain_text("out of date")
        expect(page.locator("#bias")).to_have_css("opacity", "0.15")
        explorer = explore(port=urlsplit(explorer.url).port)
        assert "(case 5)" in page.text("heading")
        expect(page.get_by_role("alert")).to_have_count(0)
    explorer.stop()


@pytest.mark.parametrize("size", [(390, 800), (720, 760), (1024, 768), (1920, 1080)])
def test_it_fits_the_screen(visit, address, size):
    with visit(f"{address}#preset=spearman-6&shares=all", *size) as page:
        expect(page.locator("#bias")).to_be_in_viewport(ratio=0.99)
        assert page.evaluate("document.documentElement.scrollWidth") <= size[0]
        for chart in page.evaluate(LAYOUT):
            assert chart["fits"]
            assert min(chart["gaps"]) > 4
        page.drag("Contaminant covariance", to=0.5)
        expect(page.locator("#bias")).to_be_in_viewport(ratio=0.99)


def test_undoing_a_move_brings_the_scenario_back(page):
    page.preset("spearman-6")
    before = page.text("code")
    page.pick("Alpha")
    page.settle()
    page.pick("Spearman")
    assert page.text("code") == before

    page.preset("reverse-keyed")
    before = page.text("code")
    page.get_by_role("checkbox").uncheck()
    assert "StraightLining" in page.text("code") != before
    page.get_by_role("checkbox").check()
    page.drag("Items", to=0)
    assert "keyed = [1]" in page.text("code")
    page.drag("Items", to=8 / 48)
    assert page.text("code") == before
    expect(page.get_by_label("Preset")).to_have_value("reverse-keyed")


def test_a_simulation_shows_that_it_runs_and_what_it_left_out(page):
    page.preset("spearman-6")
    page.settle()
    page.get_by_role("checkbox").check()
    page.pick("All shares")
    page.get_by_label("Simulation").select_option("200")
    page.wait_for_function("document.getElementById('working').textContent.includes('Simulating')")
    words = " ".join(ElementTree.fromstring(page.saved("Save SVG")).itertext())
    assert "samples of 200" in words
    assert "undefined in 89% of the samples" in words
    assert "21 of the 21 shares have no band" in page.text("warning")
    assert len(page.drawn(kind="dots")["x"]) <= 2  # The curve's roots.


def test_it_opens_on_realistic_shares_which_fill_the_axes(page):
    curve = PRESETS["alpha-4"].scenario.curve()
    assert page.drawn()["x"][-1] == 0.3
    low, high = page.evaluate("(({start, end}) => [start, end])(bias.plot.y_range)")
    assert curve(0.3) > 0.8 * (high - low)
    page.pick("All shares")
    drawn = page.drawn()
    assert (drawn["x"][-1], drawn["y"][-1]) == (1, pytest.approx(curve(1)))


def test_values_can_be_typed_and_sliders_show_what_is_possible(page):
    names = [each.get_attribute("aria-label") for each in page.get_by_role("slider").all()]
    assert all(names)
    assert len(set(names)) == len(names) == 11
    expect(page.locator("[data-key=cov_c]")).to_contain_text("Possible: -0.05 to 1")
    page.field("Contaminant covariance").fill("1.25")
    expect(page.get_by_role("alert")).to_contain_text("covariance of 1.25 is impossible")
    page.field("Contaminant variance").fill("1.3")
    expect(page.locator("[data-key=cov_c]")).to_contain_text("to 1.3")
    assert "var=1.3, cov=1.25" in page.text("code")
    page.pick("Pearson")
    page.field("Valid mean 1").fill("2.125")
    assert "mean=[2.125, 2]" in page.text("code")


def test_the_copied_python_draws_what_is_shown(page, capsys, monkeypatch):
    page.pick("Omega")
    page.drag("Careless after item", to=0.5)
    page.settle()
    page.get_by_role("button", name="Copy Python").click()
    shown = []
    monkeypatch.setattr(pyplot, "show", lambda: shown.append(pyplot.gcf().axes[0].get_xlim()))
    exec(page.evaluate("navigator.clipboard.readText()"), {})
    pyplot.close()
    assert shown == [(0, 0.3)]
    assert page.text("sentence").startswith(capsys.readouterr().out.strip())


def test_the_saved_picture_has_the_curve(page, tmp_path):
    (tmp_path / "saved.png").write_bytes(page.saved("Save PNG"))
    red, _, blue = image.imread(tmp_path / "saved.png")[200:900, :, :3].T
    assert (red > blue + 0.1).mean() > 0.2  # The inflated region.


def test_it_listens_on_loopback_alone_and_answers_only_its_own_page():
    def listening():
        found = psutil.Process().net_connections()
        return [each.laddr.ip for each in found if each.laddr.port == port and not each.raddr]

    def status(body, **headers):
        try:
            return build_opener(ProxyHandler({})).open(Request(explorer.url, body, headers)).status
        except HTTPError as error:
            return error.code

    explorer = explore(Scenario())
    port = urlsplit(explorer.url).port
    assert listening() == ["127.0.0.1"]
    assert [status(b"{}"), status(b"{}", Origin="null")] == [200, 403]
    with pytest.raises(InputError, match=f"Port {port} cannot be used"):
        explore(port=port)
    explorer.stop()
    assert listening() == []
