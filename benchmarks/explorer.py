"""How soon the explorer shows its first curve, and repaints when a slider moves.

    python benchmarks/explorer.py [--runtime DIR] [--moves 40]

Needs Playwright, and `chromium` on the PATH. With a runtime (see docs/explorer.md) it also times
the exported site, on Pyodide. Both are served on loopback.
"""

import argparse
import shutil
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from threading import Thread

from playwright.sync_api import sync_playwright
from timing import print_table

from mixbias.explorer import explore, export

STATES = {
    "Alpha, 10 items, 5 points": "preset=uniform",
    "Alpha, 50 items, 11 points": "items=50&points=11&rounded=yes&mean_v=8&mean_c=3+9",
    "Alpha, partly careless": "preset=partly-careless",
    "Omega, 10 items, 5 points": "preset=uniform&statistic=omega",
    "Slope, 5 points": "preset=uniform&statistic=slope",
    "Spearman, continuous": "preset=spearman-6",
    "Spearman, 5 points": "preset=uniform&statistic=spearman",
    "Kendall, 5 points": "preset=uniform&statistic=kendall",
}
IDLE = "document.body.ariaBusy === 'false' && !document.getElementById('working').textContent"
# Milliseconds from a slider's move until the new curve is painted, and until the other charts are.
# Every move is to a new value, so that no answer comes from a cache.
ONE_MOVE = """async () => {
    const handle = document.querySelector("[data-key='var_v.1'] [type=range]")
    const changed = new Promise(resolve => new MutationObserver(resolve)
        .observe(document.getElementById("code"), {childList: true}))
    const start = performance.now()
    handle.stepUp()
    handle.dispatchEvent(new Event("input", {bubbles: true}))
    await changed
    const painted = async name => {
        await new Promise(resolve => setTimeout(resolve))
        await document.getElementById(name).view.ready
        await new Promise(resolve => setTimeout(resolve))
        return performance.now() - start
    }
    const curve = await painted("bias")
    return [curve, Math.max(...await Promise.all(["polynomial", "profile", "pair"].map(painted)))]
}"""


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def measure(browser, name, address, moves):
    """Print the time to the first curve in a new browser context, and then each scenario's."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    start = time.perf_counter()
    page.goto(address)
    page.wait_for_function(IDLE, timeout=120_000)
    print(f"\n{name}: the first curve after {time.perf_counter() - start:.1f} s")

    def row(title, state):
        page.goto(f"{address}#{state}")
        page.wait_for_timeout(500)
        times = []
        for _ in range(moves + 2):
            page.wait_for_function(IDLE)
            times.append(page.evaluate(ONE_MOVE))
        curve, rest = zip(*times[2:], strict=True)
        cells = median(curve), quantiles(curve, n=20, method="inclusive")[-1], median(rest)
        return title, *(f"{each:.0f} ms" for each in cells)

    header = "Scenario", "Move to painted curve", "95th percentile", "To all four charts"
    print_table(header, map(row, STATES, STATES.values(), strict=True))
    page.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runtime", help="a folder with Pyodide and its wheels")
    parser.add_argument("--moves", type=int, default=40, help="slider steps for each scenario")
    options = parser.parse_args()
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        measure(browser, "Local", explore().url, options.moves)
        if options.runtime:
            export(folder, runtime=options.runtime)
            host = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietFiles, directory=folder))
            Thread(target=host.serve_forever, daemon=True).start()
            measure(browser, "Pyodide", f"http://127.0.0.1:{host.server_port}/", options.moves)


if __name__ == "__main__":
    main()
