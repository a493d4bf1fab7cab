"""The exported site in Chromium, with the library on Pyodide and no network beyond loopback."""

import csv
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mixbias as mb
from mixbias.explorer import export
from mixbias.plots.explorer import PRESETS


@pytest.fixture(scope="module")
def site(runtime, host, visit):
    """One visit, since Python takes seconds to load. The site lies below the host's root."""
    folder, address = host
    export(folder / "class", runtime=runtime)
    with visit(f"{address}/class/") as page:
        page.at_first = list(page.asked)
        yield page


def check_curve(site, curve):
    drawn = site.drawn()
    assert site.text("sentence").startswith(curve.description)
    assert drawn["x"][-1] > 0.99
    np.testing.assert_allclose(drawn["y"], curve(drawn["x"]), rtol=1e-7, atol=1e-9)


def test_its_numbers_are_the_librarys_on_every_preset(site):
    site.get_by_role("button", name="Explore").click()
    site.pick("All shares")
    for name, preset in PRESETS.items():
        site.preset(name)
        check_curve(site, preset.scenario.curve())
    site.preset("partly-careless")
    for statistic in ("omega", "slope", "kendall"):
        site.pick(statistic.title())
        site.field("Careless after item").fill("1")
        scenario = replace(PRESETS["partly-careless"].scenario, statistic=statistic, after=1)
        check_curve(site, scenario.curve())


def test_it_simulates_and_saves(site):
    site.get_by_role("button", name="Explore").click()
    site.preset("uniform")
    site.get_by_label("Simulation").select_option("50")
    assert b"samples of 50" in site.saved("Save SVG")
    site.get_by_label("Simulation").select_option("0")


def test_it_classifies_a_dropped_table_as_the_library_does(site, reference):
    path = reference / "spearman-cases.csv"
    drop = """text => {
        const dataTransfer = new DataTransfer()
        dataTransfer.items.add(new File([text], "sets.csv"))
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}))
    }"""
    site.evaluate(drop, path.read_text())
    site.get_by_text("14 sets").wait_for()
    found = pd.read_csv(io.BytesIO(site.saved("Save CSV")), dtype={"pattern": str})
    expected = mb.classify(pd.read_csv(path))
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-9)

    site.get_by_label("Parameter sets").fill("name\ta\tb\n=1+<b>2</b>\t-2\t1,5")
    assert site.text("sets").count("=1+<b>2</b>") == 1
    rows = list(csv.reader(io.StringIO(site.saved("Save CSV").decode())))
    assert (rows[1][0], rows[1][-1]) == ("'=1+<b>2</b>", "0.75")
    assert "1%2B" not in site.url


def test_it_verifies_and_loads_the_prover_only_then(site):
    def provers(asked):
        return [url for url in asked if "z3" in url or "proofs" in url]

    site.get_by_role("button", name="Verify").click()
    for claim, verdict in {
        "alpha_c > alpha_v and gap_square == 0 implies bias > 0": "holds for alpha",
        "alpha_c < alpha_v implies bias < 0": "fails for alpha. Counterexample",
        "abs(a + b + c) <= 2": "holds for spearman",
    }.items():
        site.get_by_label("Claim").fill(claim)
        site.get_by_label("Claim").press("Enter")
        assert verdict in site.text("proof")
    assert not provers(site.at_first)
    assert len(provers(site.asked)) == 2

    site.get_by_label("theorem").select_option("Theorem 2.1")
    report = mb.proofs.verify("Theorem 2.1")
    assert report.headline[:30] in site.text("proof")
    assert f"{len(report[0].steps)}. Every" in site.text("proof")
    assert site.locator("#proof math .bar").count()
    site.locator("#proof button").last.click()
    assert report[-1].title in site.text("proof")[:200]

    site.get_by_label("Claim").fill("bias >")
    site.get_by_role("button", name="Check").click()
    site.settle()
    assert site.get_by_role("alert").is_visible()


def test_the_command_writes_a_site_and_keeps_an_earlier_one(run, tmp_path):
    site = tmp_path / "site"
    assert run("explore", "--export", site, "--preset", "alpha-5").exit_code == 0
    assert '"preset": "alpha-5"' in (site / "index.html").read_text(encoding="utf-8")
    assert "--force" in run("explore", "--export", site).output
    refused = run("explore", "--export", tmp_path / "other", "--runtime", site)
    assert "holds no pyodide.mjs" in refused.output
    assert not (tmp_path / "other").exists()
