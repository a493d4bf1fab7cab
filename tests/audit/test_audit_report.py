"""The report in a browser, and the tables in Word and LaTeX."""

import re
import shutil
import subprocess
from base64 import b64decode
from io import StringIO

import docx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import mixbias as mb
from mixbias.audit.effect import Label
from mixbias.audit.printing import decimal
from mixbias.audit.reasons import meaning
from mixbias.detect.bayes.models.kinds import HABITS
from mixbias.detect.bayes.results import GAVE_UP, INATTENTIVE


def opened(browser, folder, width=1100):
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.goto((folder / "report.html").as_uri())
    return page


@pytest.fixture(scope="module")
def quiet(tmp_path_factory):
    """An audit of ten long-named scales in which little changes, and its folder."""
    example = mb.example_survey(1500, share=0.002)
    scales = {
        f"A long name that begins just as all the others do, {name} {start}": {
            "items": (items := scale["items"][start : start + 3]),
            "range": scale["range"],
            "reverse": [item for item in scale.get("reverse", []) if item in items],
        }
        for name, scale in example.codebook["scales"].items()
        for start in (0, 3, 6)
    }
    audit = mb.audit(example.table, {"missing": [-99], "scales": scales})
    return audit, audit.save(tmp_path_factory.mktemp("quiet")).parent


def test_users_text_stays_text_and_the_page_needs_nothing(hostile, markup, browser):
    page = browser.new_page(viewport={"width": 1100, "height": 800})
    requests, problems = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: problems.append(message.text))
    page.goto((hostile / "report.html").as_uri())

    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert not problems
    assert re.search("answered at random.*answers alone", page.inner_text("#findings p"))
    assert markup in page.inner_text("#alphas") and markup in page.inner_text("#groups")
    assert page.eval_on_selector_all("img", "all => all.map(i => i.naturalWidth > 0)") == [True] * 3
    flagged = pd.read_csv(hostile / "respondents.csv")["flagged"].sum()
    assert page.locator(".flagged li").count() == flagged
    assert page.locator("#alphas .curve svg").count() == 6
    assert page.pdf().startswith(b"%PDF")


def test_a_flagged_row_shows_its_answers_beside_typical_ones(demo, browser):
    audit, folder = demo
    page = opened(browser, folder)
    page.get_by_text("R0009").click()
    text = page.inner_text("#row-9")
    answers = pd.read_csv(folder / "survey.csv").filter(regex=r"(y|e)_\d").replace(-99, np.nan)
    given, typical = (
        " ".join(re.findall(f"{it} (.*)", text)).split() for it in ("Given", "Typical")
    )
    assert given == [f"{answer:.0f}" for answer in answers.iloc[8]]
    medians = answers[~audit.detection.flagged].quantile(0.5, interpolation="higher")
    assert typical == [f"{median:.0f}" for median in medians]
    assert "whatever the item asks" in text and "Failed 2 of 2 checks" in text


def test_every_reason_has_a_meaning():
    assert all(map(meaning, [*HABITS, GAVE_UP, INATTENTIVE]))


@pytest.mark.parametrize("which", ["demo", "quiet"])
def test_a_phone_shows_everything(which, request, browser):
    page = opened(browser, request.getfixturevalue(which)[1], 390)
    page.eval_on_selector_all("details", "all => all.forEach(it => it.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    row = page.locator("#alphas tbody tr").first
    boxes = [row.locator(part).bounding_box() for part in ("th", ".corrected", ".verdict")]
    assert all(0 <= box["x"] < box["x"] + box["width"] <= 390 for box in boxes)
    assert boxes[1]["y"] == boxes[2]["y"] < boxes[0]["y"] + 80
    for image in page.locator("img").all():
        svg = b64decode(image.get_attribute("src").split(",")[1]).decode()
        width = float(re.search(r'viewBox="0 0 (\S+)', svg)[1])
        smallest = min(map(float, re.findall(r"font(?:-size)?: ([\d.]+)px", svg)))
        assert smallest * image.bounding_box()["width"] / width >= 11


def test_a_pasted_table_keeps_its_columns(demo, browser):
    page = opened(browser, demo[1])
    text = page.eval_on_selector(
        "#correlations", "it => (getSelection().selectAllChildren(it), getSelection().toString())"
    )
    pasted = pd.read_csv(StringIO(text.strip()), sep="\t", index_col=0)
    assert len(pasted) == 6
    for label, effect in demo[0].select("pearson", "spearman").items():
        row = pasted.loc[f"{label.scale} with {label.other}, {label.statistic.capitalize()}"]
        assert row.iloc[0].split()[0] == "600"
        assert row["Observed"].split()[0] == decimal(effect.observed)
        assert row["Corrected"].split()[0] == decimal(effect.corrected)
        assert row["Verdict"].split()[0] == effect.verdict


def test_the_page_says_what_to_report_and_how_it_was_made(demo, browser):
    page = opened(browser, demo[1])
    assert "Report the corrected values" in page.inner_text("#findings")
    assert "95% interval of the bias" in page.inner_text("#key")
    assert "check_2" in page.inner_text("#checks")
    methods = page.inner_text("#methods")
    assert f"N = {demo[0].screening.final}" in methods
    assert "2 attention checks and response times" in methods
    assert not re.search(r"n\.d\.|fewest errors", page.inner_text("body"))


def test_what_did_not_change_is_folded_away(quiet, browser):
    audit, folder = quiet
    page = opened(browser, folder)
    assert (audit.statistics["verdict"] == "no clear change").sum() > 150
    assert page.inner_text("body").count("no clear change") <= 2 * len(audit.alphas) + 6
    assert "The 8 of 36 Pearson correlations" in page.inner_text("body")
    erased = page.locator("#what-if tbody th").all_text_contents()
    pairs = audit.select("pearson").items()
    tiny = [f"Pearson, {it.scale} with {it.other}" for it, r in pairs if abs(r.corrected) < 0.1]
    assert tiny and erased and not set(tiny) & set(erased)


def test_figures_show_few_flags_and_long_names(quiet):
    audit = quiet[0]
    ax = mb.plots.probabilities(audit.detection, ax=Figure(figsize=(3.7, 2.3)).add_subplot())
    tallest = max(ax.containers[1], key=lambda bar: bar.get_height())
    assert tallest.get_height() <= 3 and tallest.get_window_extent().height > 10
    ax = mb.plots.corrections(audit.statistics.query("statistic == 'pearson'").head(8))
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert len({text.get_text() for text in ax.texts}) == 8
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_word_has_the_numbers_and_the_methods(demo):
    audit, folder = demo
    document = docx.Document(folder / "tables.docx")
    assert audit.methods in [paragraph.text for paragraph in document.paragraphs]
    screening, reliability, *_ = (
        [[cell.text for cell in row.cells] for row in table.rows] for table in document.tables
    )
    assert screening[-1][-1] == str(audit.screening.final)
    it = audit.effects[Label("alpha", "worry")]
    expected = f"{it.corrected:.2f} [{it.corrected_low:.2f}, {it.corrected_high:.2f}]"
    assert reliability[3][1::4] == ["Corrected", expected.replace("0.", ".")]


def test_users_text_stays_text_in_word(hostile, markup):
    cells = docx.Document(hostile / "tables.docx").tables[1].columns[0].cells
    assert f"{markup[:-1]}  (10)" in [cell.text for cell in cells]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex and pdftotext")
def test_users_text_stays_text_in_latex(hostile, markup, tmp_path):
    words = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", hostile / "tables.tex"]
    subprocess.run(words, cwd=tmp_path, check=True, capture_output=True)
    text = subprocess.check_output(
        ["pdftotext", "-raw", "tables.pdf", "-"], cwd=tmp_path, text=True
    )
    expected = markup[:-1].replace("中", "[U+4E2D]").replace("'", "\u2019")
    assert "".join(expected.split()) in "".join(text.split())
