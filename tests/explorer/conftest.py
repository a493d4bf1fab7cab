import os
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import pytest


class Driver:
    """The explorer in a page or a frame, used as a person would use it."""

    def __init__(self, frame):
        self.frame = frame

    def __getattr__(self, name):
        return getattr(self.frame, name)

    def settle(self):
        self.wait_for_function(
            """() => document.body?.ariaBusy === "false"
                && !document.getElementById("working").textContent""",
            timeout=120_000,
        )

    def slider(self, name):
        return self.get_by_role("slider", name=name, exact=True)

    def field(self, name):
        return self.get_by_role("spinbutton", name=name, exact=True)

    def text(self, place):
        self.settle()
        return self.locator(f"#{place}").text_content()

    def preset(self, name):
        self.get_by_label("Preset").select_option(name)

    def pick(self, name):
        self.get_by_role("radio", name=name).check()

    def drag(self, name, to):
        """Drag a slider's handle to the share `to` of its track."""
        self.settle()
        self.slider(name).hover()
        box, mouse = self.slider(name).bounding_box(), self.slider(name).page.mouse
        mouse.down()
        mouse.move(box["x"] + 8 + to * (box["width"] - 16), box["y"] + box["height"] / 2, steps=4)
        mouse.up()

    def drawn(self, chart="bias", kind="curve"):
        """The columns that the chart library holds."""
        self.settle()
        return self.evaluate(
            """([chart, kind]) => {
                const {data} = document.getElementById(chart).plot.renderers
                    .find(each => each.name === kind).data_source
                return {x: [...data.x], y: [...data.y]}
            }""",
            [chart, kind],
        )

    def saved(self, button):
        button = self.get_by_role("button", name=button)
        with button.page.expect_download(timeout=60_000) as download:
            button.click()
        return download.value.path().read_bytes()


@pytest.fixture(scope="session")
def driver():
    return Driver


@pytest.fixture(scope="module")
def visit(browser):
    """Opens an address. The page must raise no error, and ask no other server for anything."""

    @contextmanager
    def visiting(address, width=1366, height=768):
        with browser.new_context(viewport={"width": width, "height": height}) as context:
            context.grant_permissions(["clipboard-read", "clipboard-write"])
            page, asked, errors = context.new_page(), [], []
            context.on("request", lambda request: asked.append(request.url))
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(address)
            explorer = Driver(page)
            explorer.asked = asked
            explorer.settle()
            yield explorer
        assert not errors
        hosts = {urlsplit(url.removeprefix("blob:")).netloc for url in asked if url[:5] != "data:"}
        assert hosts == {urlsplit(address).netloc}

    return visiting


@pytest.fixture(scope="session")
def runtime():
    if "MIXBIAS_RUNTIME" not in os.environ:
        pytest.skip("needs MIXBIAS_RUNTIME, a folder with Pyodide: see docs/explorer.md")
    return Path(os.environ["MIXBIAS_RUNTIME"])


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """A folder, and the address at which a plain static server has it."""
    folder = tmp_path_factory.mktemp("host")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
