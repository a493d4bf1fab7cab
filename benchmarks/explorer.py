"""How soon the explorer redraws when a slider moves, beside rendering the same figure as a PNG.

    python benchmarks/explorer.py [--moves 40]

Needs Playwright, and `chromium` on the PATH.
"""

import argparse
import shutil
from statistics import median, quantiles

from playwright.sync_api import sync_playwright
from timing import seconds

from mixbias.plots.explorer import PRESETS, Scenario, explore
from mixbias.plots.explorer.view import View

LIKERT = {"points": 5, "mean_v": (4,), "responders": "uniform"}
SCENARIOS = {
    "Alpha, 10 items, 5 points": PRESETS["uniform"].scenario,
    "Alpha, 50 items, 11 points": Scenario(items=50, points=11, mean_v=(8,), mean_c=(3, 9)),
    "Spearman, continuous": PRESETS["spearman-6"].scenario,
    "Spearman, 5 points": Scenario(statistic="spearman", **LIKERT),
    "Kendall, 5 points": Scenario(statistic="kendall", **LIKERT),
}
# Milliseconds from a key press on the slider until the frame that shows the new sentence, and
# with it the new curves, has been painted.
ONE_MOVE = """async ([handle, verdict, key]) => {
    const frame = () => new Promise(requestAnimationFrame)
    const text = () => verdict.textContent
    const before = text(), start = performance.now()
    handle.dispatchEvent(new KeyboardEvent("keydown", {key}))
    while (text() === before) {
        if (performance.now() - start > 10000) throw new Error("The sentence did not change.")
        await frame()
    }
    await frame()
    return performance.now() - start
}"""


def redraw_times(browser, scenario, moves):
    explorer = explore(scenario)
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.goto(explorer.url)
    page.get_by_role("status").wait_for()
    handle = page.locator(".cov_v .noUi-handle").element_handle()
    verdict = page.locator("#verdict").element_handle()
    keys = ("ArrowRight", "ArrowLeft")
    times = [page.evaluate(ONE_MOVE, [handle, verdict, keys[at % 2]]) for at in range(moves + 2)]
    page.close()
    explorer.stop()
    return times[2:]


def row(browser, name, scenario, moves):
    times = redraw_times(browser, scenario, moves)
    curves = 1000 * seconds(lambda: View.of(scenario).curve.description, moves)
    picture = 1000 * seconds(lambda: View.of(scenario).picture("png"), max(1, moves // 10))
    cells = (median(times), quantiles(times, n=20, method="inclusive")[-1], curves, picture)
    figures = " | ".join(f"{each:.0f} ms" for each in cells)
    return f"| {name} | {figures} | {picture / median(times):.1f}x |"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--moves", type=int, default=40, help="slider steps for each scenario")
    moves = parser.parse_args().moves
    print("| Scenario | Move to paint | 95th percentile | Curves alone | Saved PNG | PNG / move |")
    print("|---|--:|--:|--:|--:|--:|")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, scenario in SCENARIOS.items():
            print(row(browser, name, scenario, moves), flush=True)


if __name__ == "__main__":
    main()
