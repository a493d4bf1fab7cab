"""The explorer as people use it: in Chromium, from the command and inside JupyterLab."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import psutil
import pytest
from matplotlib import pyplot

from mixbias import InputError
from mixbias.plots.explorer import PRESETS, Scenario, explore

expect = pytest.importorskip("playwright.sync_api").expect

LAST_BIAS = """() => {
    const {x, y} = Bokeh.documents[0].get_model_by_name("bias").renderers[2].data_source.data
    return [x.at(-1), y.at(-1)]
}"""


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
def page(browser, address):
    """An open explorer, which must raise no error and ask no other server for anything."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    asked, errors = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("websocket", lambda connection: asked.append(connection.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    page.goto(address)
    expect(heading(page)).to_contain_text("(case 4)")
    yield page
    page.close()
    assert not errors
    hosts = {urlsplit(url.removeprefix("blob:")).netloc for url in asked if url[:5] != "data:"}
    assert hosts == {urlsplit(address).netloc}


def heading(page):
    return page.locator("h1")


def drag(page, slider, to):
    """Drag a slider's handle to the share `to` of its track."""
    handle = page.locator(f".{slider} .noUi-handle")
    handle.hover()
    track, mouse = page.locator(f".{slider} .noUi-base").bounding_box(), handle.page.mouse
    mouse.down()
    mouse.move(track["x"] + to * track["width"], track["y"], steps=8)
    mouse.up()


def test_moving_a_slider_changes_the_case_and_the_curve(page):
    assert page.evaluate(LAST_BIAS) == [1, pytest.approx(PRESETS["alpha-4"].scenario.curve()(1))]
    drag(page, "cov_c", to=0.645)
    expect(heading(page)).to_contain_text("Inflates (case 2)")
    assert page.evaluate(LAST_BIAS)[1] > 0

    drag(page, "cov_c", to=1)
    expect(page.get_by_role("alert")).to_contain_text("contaminant's covariance of 3 is impossible")
    drag(page, "cov_c", to=0.5)
    expect(heading(page)).to_contain_text("(case 4)")


def test_the_shown_python_gives_the_shown_result(page, capsys):
    page.get_by_label("Preset").select_option(label=PRESETS["spearman-6"].title)
    expect(heading(page)).to_contain_text("(case 6)")
    drag(page, "mean_c_2", to=1)
    page.get_by_text("Python that reproduces this").click()
    expect(page.locator("#code")).to_contain_text("mean=[-4, 8]")
    variables = {}
    exec(page.locator("#code").inner_text(), variables)
    pyplot.close()
    assert variables["curve"].case not in ("6", None)
    expect(heading(page)).to_contain_text(f"(case {variables['curve'].case})")
    expect(page.get_by_role("status")).to_contain_text(capsys.readouterr().out.strip())


def test_every_control_reaches_the_scenario_and_the_saved_figure(page):
    code = page.locator("#code")
    drag(page, "items", to=0)
    drag(page, "scale-points", to=1)
    drag(page, "distinct-means", to=1)
    expect(code).to_contain_text("from_summaries(2, mean=[2, 2]")
    page.get_by_label("Contaminant").select_option(label="Binomial")
    drag(page, "reversed-items", to=1)
    expect(code).to_contain_text("mb.Binomial(11, items=2) keyed = [0, 1]")
    page.get_by_role("button", name="Kendall").click()
    page.get_by_role("checkbox").uncheck()
    expect(code).to_contain_text("curve = mb.kendall_bias(valid, contaminant)")
    page.get_by_label("Simulation").select_option(label="Samples of 50")
    expect(page.locator("#key")).to_contain_text("Simulated")
    for _ in range(2):
        with page.expect_download() as saved:
            page.get_by_role("button", name="Save SVG").click()
        assert saved.value.suggested_filename == "mixbias.svg"
        figure = saved.value.path().read_text(encoding="utf-8")
        assert "Kendall" in figure
        assert "samples of 50" in figure


def test_it_listens_on_loopback_alone_until_stopped():
    def listening():
        found = psutil.Process().net_connections()
        return [each.laddr.ip for each in found if each.laddr.port == port and not each.raddr]

    explorer = explore(Scenario())
    port = urlsplit(explorer.url).port
    assert listening() == ["127.0.0.1"]
    with pytest.raises(InputError, match=f"Port {port} cannot be used"):
        explore(port=port)
    explorer.stop()
    assert listening() == []


def test_it_works_inside_jupyterlab(browser, tmp_path):
    pytest.importorskip("jupyterlab")
    source = "import mixbias as mb\nmb.explore('alpha-4')"
    cell = {
        "cell_type": "code",
        "source": source,
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = {"cells": [cell], "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    (tmp_path / "lesson.ipynb").write_text(json.dumps(notebook))
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    token = os.urandom(16).hex()
    options = f"""--no-browser --allow-root --ip=127.0.0.1 --port={port} --port-retries=0
        --IdentityProvider.token={token} --LabApp.news_url=None --LabApp.extension_manager=readonly
        --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"""
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    private = os.environ | {name: str(tmp_path / name) for name in folders}
    command = [sys.executable, "-m", "jupyterlab", *options.split()]
    with subprocess.Popen(command, cwd=tmp_path, env=private) as lab:
        try:
            while not list(tmp_path.glob("*/jpserver-*-open.html")):
                assert lab.poll() is None
                time.sleep(0.2)
            page = browser.new_page(viewport={"width": 1366, "height": 900})
            page.goto(f"http://127.0.0.1:{port}/lab/tree/lesson.ipynb?token={token}")
            expect(page.get_by_text("| Idle")).to_be_visible(timeout=60_000)
            page.locator(".jp-Notebook .cm-content").first.press("Shift+Enter")
            frame = page.frame_locator("iframe[title='mixbias explorer']")
            expect(heading(frame)).to_contain_text("(case 4)", timeout=60_000)
            drag(frame, "cov_c", to=0.645)
            expect(heading(frame)).to_contain_text("(case 2)")
            with page.expect_download() as saved:
                frame.get_by_role("button", name="Save PDF").click()
            assert saved.value.path().read_bytes().startswith(b"%PDF")
            page.close()
        finally:
            lab.terminate()
