"""Redraw the pictures in this folder from the examples in ../figures.md, and from the product."""

import doctest
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib import pyplot
from playwright.sync_api import sync_playwright

import mixbias as mb

HERE = Path(__file__).parent


def draw_examples():
    page = (HERE.parent / "figures.md").read_text(encoding="utf-8")
    names = re.findall(r"\(images/(.+?)\)", page)
    variables, figures = {}, {}
    for example in doctest.DocTestParser().get_examples(page):
        exec(example.source, variables)
        figures |= {number: pyplot.figure(number) for number in pyplot.get_fignums()}
    for name, figure in zip(names, figures.values(), strict=True):
        figure.savefig(HERE / name, dpi=100)


def photograph_explorer(browser):
    explorer = mb.explore("alpha-4")
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.goto(explorer.url)
    page.get_by_label("Simulation").select_option(label="Samples of 200")
    page.get_by_text("Simulated:").wait_for()
    page.wait_for_timeout(500)
    page.screenshot(path=HERE / "explorer.png")
    explorer.stop()


def photograph_report(browser):
    page = browser.new_page(viewport={"width": 960, "height": 1380})
    with TemporaryDirectory() as folder:
        page.goto(mb.audit(*mb.example_survey().save(folder)).save(folder).as_uri())
    page.screenshot(path=HERE / "report.png")


if __name__ == "__main__":
    draw_examples()
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        photograph_explorer(chromium)
        photograph_report(chromium)
