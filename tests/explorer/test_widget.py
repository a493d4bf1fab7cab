"""The explorer as a notebook's widget."""

import json
import os
import socket
import subprocess
import sys
import time

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def test_it_works_inside_jupyterlab_without_a_port(browser, driver, tmp_path):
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
            asked = []
            page.on("request", lambda request: asked.append(request.url))
            page.goto(f"http://127.0.0.1:{port}/lab/tree/lesson.ipynb?token={token}")
            expect(page.get_by_text("| Idle")).to_be_visible(timeout=60_000)
            page.locator(".jp-Notebook .cm-content").first.press("Shift+Enter")
            element = page.wait_for_selector("iframe[title='mixbias explorer']", timeout=60_000)
            frame = driver(element.content_frame())
            assert "(case 4)" in frame.text("heading")
            frame.drag("Contaminant covariance", to=0.645)
            assert "(case 2)" in frame.text("heading")
            assert b"(case 2)" in frame.saved("Save SVG")
            assert {url.split("/")[2] for url in asked if url[:4] == "http"} == {
                f"127.0.0.1:{port}"
            }
            page.keyboard.press("Escape")
            page.locator(".jp-Notebook .cm-content").last.fill("print('server:', _._server)")
            page.keyboard.press("Shift+Enter")
            expect(page.get_by_text("server: None")).to_be_visible()
            page.close()
        finally:
            lab.terminate()
