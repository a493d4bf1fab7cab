import re
from pathlib import Path

import pytest

from mixbias.proofs.pages import pages

FOLDER = Path(__file__).parents[2] / "proofs"


@pytest.fixture(scope="module")
def written(report):
    return pages(report)


def test_the_committed_pages_are_current(written):
    committed = {path.name: path.read_text(encoding="utf-8") for path in FOLDER.glob("*.md")}
    assert committed == written, "Run `mixbias verify --out proofs --force`."


def test_all_mathematics_is_fenced_for_github(written):
    for text in written.values():
        prose = re.sub(r"```math\n[^`]+\n```|\$`[^`$]+`\$", "", text)
        assert not re.search(r"[$\\]|```", prose)
        assert r"\operatorname" not in text  # GitHub refuses this macro
        # GitHub starts inline mathematics only after a space or a bracket.
        assert not re.search(r"[^\s(]\$`", text)


def test_every_link_has_a_target(written):
    links = [link for text in written.values() for link in re.findall(r"\]\((\S+\.md\S*?)\)", text)]
    assert len(links) > 70
    for link in links:
        file, _, anchor = link.partition("#")
        headings = re.findall(r"^## (.*)", written[file], flags=re.MULTILINE)
        assert not anchor or anchor in [heading.replace(".", "") for heading in headings]


def test_every_cross_reference_names_an_entry(written):
    for text in written.values():
        assert not re.findall(r"(?<!\$)`[a-z]+-[\w.-]+`", text)
