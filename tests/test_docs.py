"""The manual's examples run, and its links lead somewhere."""

import doctest
import inspect
import re
import shlex
import shutil
from pathlib import Path
from pkgutil import resolve_name

import pytest

import mixbias as mb
from mixbias import bias, exercises, explorer

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def pages(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


@pytest.fixture
def workspace(tmp_path, monkeypatch, reference):
    """A folder with the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    mb.example_survey().save(tmp_path)
    shutil.copy(reference / "spearman-cases.csv", "sets.csv")


@pytest.mark.parametrize("page", pages("pycon"))
def test_python_examples(page, workspace):
    text = "\n".join(blocks(page, "pycon"))
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, None, 0)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, tried = doctest.DocTestRunner(optionflags=flags).run(examples)
    assert tried
    assert not failed


@pytest.mark.parametrize("page", pages("sh"))
def test_command_examples(page, workspace, run):
    for line in re.findall(r"^mixbias (.*)", "".join(blocks(page, "sh")), re.MULTILINE):
        words = shlex.split(line, comments=True)
        if words[0] == "init":
            Path("survey.toml").unlink()
        if words[0] == "explore":
            words.append("--help")  # It would serve until stopped; tests/explorer runs it.
        result = run(*words)
        assert result.exit_code == 0, f"{line}\n{result.output}"


def test_links_lead_to_files():
    linking = [*PAGES, *(page for f in ("detect", "notebooks") for page in ROOT.glob(f"{f}/*.md"))]
    broken = [
        (page.name, target)
        for page in linking
        for target in re.findall(r"\]\(([^):#]+)[)#]", page.read_text(encoding="utf-8"))
        if not (page.parent / target).exists()
    ]
    assert not broken


def public_names():
    modules = (mb, mb.statistics, bias, mb.detect, mb.proofs, mb.plots, mb.study)
    return [(module, name) for module in (*modules, explorer, exercises) for name in module.__all__]


def test_the_api_page_lists_every_public_name():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    names = {name for _, name in public_names()}
    assert not {name for name in names if not re.search(rf"`(\w+\.)*{name}\b", page)}


def test_every_public_function_shows_its_signature():
    """Python evaluates annotations on demand, and some name what only a type checker imports."""
    public = [getattr(module, name) for module, name in public_names()]
    methods = [it for owner in filter(inspect.isclass, public) for it in vars(owner).values()]
    for function in filter(inspect.isfunction, public + methods):
        assert inspect.signature(function) is not None


def test_the_architecture_page_names_every_folder_and_only_real_modules():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    package = ROOT / "mixbias"
    folders = {path.parent.name for path in package.glob("*/**/__init__.py")}
    assert not {folder for folder in folders if f"{folder}/`" not in page}
    for dotted in re.findall(rf"`((?:{'|'.join(folders)})(?:\.\w+)+)`", page):
        assert resolve_name(f"mixbias.{dotted}") is not None
