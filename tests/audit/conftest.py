import pytest

import mixbias as mb


@pytest.fixture(scope="session")
def markup():
    """A name that means something to HTML, Matplotlib, Word and TeX."""
    return "[*<img src=x onerror=document.title='hit'>$\\input{x}$ 50% & #1_^^41~ -- é中\x07"


@pytest.fixture(scope="session")
def hostile(markup, tmp_path_factory):
    """The results of a file with markup, formulas and private columns."""
    example = mb.example_survey(200)
    table = example.table.rename(columns={"worry_1": markup}).assign(email="someone@example.org")
    table["id"] = [f"=1+{row}{markup}" for row in range(200)]
    table["arm"] = [markup, "plain"] * 100
    codebook = example.codebook | {"analyses": {"compare": ["arm"], "models": ["fatigue ~ arm"]}}
    codebook["screening"] = {"group": "arm"}
    codebook["scales"][markup] = codebook["scales"].pop("worry")
    codebook["scales"][markup]["items"][0] = markup
    return mb.audit(table, codebook).save(tmp_path_factory.mktemp("hostile")).parent


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo's audit, and the folder with its survey and results."""
    folder = tmp_path_factory.mktemp("demo")
    audit = mb.audit(*mb.example_survey(study=True).save(folder))
    audit.save(folder)
    return audit, folder
