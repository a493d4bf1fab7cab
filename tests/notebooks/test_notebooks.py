"""Each notebook runs, its prose is true of a fresh run, and its exercises can be checked."""

import re
import tomllib
from pathlib import Path

import pytest

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")

FOLDER = Path(__file__).parents[2] / "notebooks"
CLAIMS = tomllib.loads(Path(__file__).with_name("claims.toml").read_text())
NONSENSE = ["None", "'text'", "float('nan')", "[]", "-7", "{}"]
each_notebook = pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem
)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def prose(notebook):
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def trials(path, notebook):
    """Code that answers an exercise and checks it, with how the reply must start."""
    solutions = (FOLDER / "solutions" / f"{path.stem}.md").read_text()
    code = "\n".join(cell.source for cell in code_cells(notebook))
    calls = re.findall(r'^(check\("([\d.]+)", (\w+).*)$', code, re.MULTILINE)
    assert 2 <= len(calls) <= 3
    for call, number, name in calls:
        section = solutions.split(f"## {number}\n")[1].split("\n## ")[0]
        right, wrong = re.findall(r"```python\n(.*?)```", section, re.DOTALL)
        yield f"{name} = ...\n{call}", f"Exercise {number} is waiting"
        yield right + call, r"Correct\."
        # A mistake of the right form must get a hint about the mathematics.
        yield wrong + call, r"Not yet\. (?!Give)"
        for nonsense in NONSENSE:
            yield f"{name} = {nonsense}\n{call}", r"Not yet\."


@each_notebook
def test_a_fresh_run_bears_out_the_prose_and_the_solutions(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    claims = CLAIMS[path.stem]
    assert [words for words in claims if words not in prose(notebook)] == []
    extra = [(f"print(bool({claim}))", "True") for claim in claims.values()]
    extra += trials(path, notebook)
    notebook.cells.append(
        nbformat.v4.new_code_cell("import numpy as np\nfrom pytest import approx")
    )
    notebook.cells += [nbformat.v4.new_code_cell(source) for source, _ in extra]

    # In an empty folder, as on a hosted notebook.
    nbclient.execute(notebook, cwd=tmp_path, timeout=300, coalesce_streams=True)

    replies = [cell.outputs[0].text for cell in notebook.cells[-len(extra) :]]
    pairs = zip(extra, replies, strict=True)
    assert [(source, reply) for (source, start), reply in pairs if not re.match(start, reply)] == []


@each_notebook
def test_the_stored_output_is_one_clean_run(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert not any(cell.metadata for cell in notebook.cells)
    outputs = [output for cell in cells for output in cell.outputs]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    texts = [output.get("text") or output.data["text/plain"] for output in outputs]
    assert not [text for text in texts if re.search(r"(?<![\w)])/\w+/| at 0x|[A-Z]:\\", text)]
    assert path.stat().st_size < 600_000


def test_every_lesson_starts_with_the_same_install_cell():
    notebooks = (nbformat.read(path, as_version=4) for path in FOLDER.glob("*.ipynb"))
    (source,) = {code_cells(notebook)[0].source for notebook in notebooks}
    assert "%pip install" in source


@each_notebook
def test_links_lead_somewhere_and_the_index_lists_the_notebook(path):
    links = re.findall(r"\]\(([^)]+)\)", prose(nbformat.read(path, as_version=4)))
    assert links
    # `jupyter lab notebooks` serves nothing above that folder.
    assert [link for link in links if ".." in link or not (FOLDER / link).exists()] == []
    assert f"({path.name})" in (FOLDER / "README.md").read_text()
