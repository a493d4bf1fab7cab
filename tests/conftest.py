import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from mixbias.cli import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def reference():
    """The folder of expected values from independent programs."""
    return Path(__file__).parent / "reference"


@pytest.fixture(scope="session")
def shared():
    """Finds a real survey beside the checkout, as in shared("data/dass.csv"), or skips."""

    def find(name):
        path = Path(__file__).parents[2] / "shared" / name
        if not path.exists():
            pytest.skip(f"{name} is real survey data, which is not part of this repository")
        return path

    return find


@pytest.fixture
def run():
    """Runs the command line in this process; an unhandled error fails the test."""
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium, driven by Playwright."""
    from playwright import sync_api

    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("needs `chromium` on the PATH")
    with sync_api.sync_playwright() as playwright:
        sync_api.expect.set_options(timeout=30_000)
        yield playwright.chromium.launch(executable_path=chromium)
