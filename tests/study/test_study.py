import shutil
import signal
import sqlite3
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

from mixbias import detect
from mixbias.study import Design, run_study
from mixbias.study.design import PUBLISHED, _published_flags
from mixbias.study.findings import check_findings

POINTS = np.repeat([4, 7], [16, 8])
SMALL = {"sizes": [40], "shares": [0.25, 0.5]}


@pytest.fixture(scope="module")
def honest(reference):
    return pd.read_csv(reference / "synthetic.csv").query("random == 0").iloc[:, 2:]


@pytest.fixture(scope="module")
def whole(honest, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    return run_study(honest, POINTS, folder, design=Design(**SMALL, replicates=3), jobs=1)


def test_every_cell_replicate_and_method_is_scored_once(whole):
    assert len(whole.scores) == 2 * 2 * 2 * 3 * 5
    scores = whole.scores
    mixed = scores["share"] * scores["sensitivity"] + (1 - scores["share"]) * scores["specificity"]
    np.testing.assert_allclose(scores["accuracy"], mixed)
    means = whole.overview.set_index(["items", "method"])["sensitivity"]
    assert means["all", "pwp"] > 0.9 > means["all", "l1p1"]


def test_shared_pvalues_give_each_methods_own_flags(honest):
    sample = np.vstack([honest, detect.uniform_responders(60, POINTS, rng=0)])
    for method, flags in zip(PUBLISHED, _published_flags(sample, POINTS, 5), strict=True):
        np.testing.assert_array_equal(flags, getattr(detect, method)(sample, POINTS, rng=5).flagged)


def test_extending_in_other_pieces_gives_the_same_numbers(honest, whole, tmp_path):
    run_study(honest, POINTS, tmp_path, design=Design([40, 50], [0.5], replicates=1), jobs=1)
    later = run_study(honest, POINTS, tmp_path, design=Design(**SMALL, replicates=3), jobs=2)
    np.testing.assert_array_equal(later.scores, whole.scores)


def test_a_study_stored_by_the_first_release_opens_whole_and_is_not_pooled(
    honest, whole, reference, tmp_path
):
    store = shutil.copy(reference / "replicates-0.1.0.sqlite", tmp_path / "replicates.sqlite")
    before = pd.read_sql("SELECT * FROM scores", sqlite3.connect(store))
    design = Design(**SMALL, replicates=3, posterior_replicates=1)
    for _ in range(2):
        scores = run_study(honest, POINTS, tmp_path, design=design, jobs=1).scores
    counts = scores["method"].value_counts()
    assert (counts["posterior 0.1.0"], counts["posterior"]) == (8 * 2, 8)
    renamed = before.replace({"method": {"posterior": "posterior 0.1.0"}})
    assert len(renamed.merge(scores)) == len(before) == 8 * (2 * 5 + 2)
    # The published methods go on as if this release had run them all.
    np.testing.assert_array_equal(scores[scores["method"].isin(PUBLISHED)], whole.scores)


def test_a_dask_cluster_gives_the_same_numbers(honest, whole, tmp_path):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        design, address = Design(**SMALL, replicates=3), cluster.scheduler_address
        remote = run_study(honest, POINTS, tmp_path, design=design, scheduler=address)
        assert cluster.scheduler.n_tasks >= 8
    np.testing.assert_array_equal(remote.scores, whole.scores)


def stored_rows(path):
    try:
        return sqlite3.connect(path).execute("SELECT count(*) FROM scores").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


def test_the_command_resumes_after_being_killed(reference, run, tmp_path):
    words = ["study", reference / "synthetic.csv", "--codebook", reference / "synthetic.toml"]
    words += ["--size", "30", "--share", "0.5", "--replicates", "21", "--jobs", "1", "--out"]
    store = tmp_path / "killed" / "replicates.sqlite"
    with subprocess.Popen([sys.executable, "-m", "mixbias", *words, store.parent]) as process:
        while process.poll() is None and not (store.exists() and stored_rows(store)):
            time.sleep(0.01)
        process.send_signal(signal.SIGKILL)
    assert 0 < stored_rows(store) < 4 * 21 * 5

    for folder in ("killed", "whole"):
        assert run(*words, tmp_path / folder).exit_code == 0
    assert stored_rows(store) == 4 * 21 * 5
    resumed, whole = ((tmp_path / f / "summary.csv").read_text() for f in ("killed", "whole"))
    assert resumed == whole
    assert {f"figure-{n}.png" for n in (2, 3, 4, 5)} <= {p.name for p in store.parent.iterdir()}


def test_another_seed_cannot_join_a_stored_study(honest, tmp_path):
    design = Design([20], [0.5], replicates=1)
    run_study(honest, POINTS, tmp_path, design=design, jobs=1)
    with pytest.raises(ValueError, match="another seed"):
        run_study(honest, POINTS, tmp_path, design=design, jobs=1, seed=1)


def test_too_few_real_rows_are_refused(honest, tmp_path):
    with pytest.raises(ValueError, match="needs 855 real rows"):
        run_study(honest, POINTS, tmp_path)


def test_a_finding_is_judged_by_the_numbers(whole):
    summary = whole.summary.assign(specificity=0.5, specificity_se=0.01)
    pwp = summary["method"] == "pwp"
    finding = "All items: PWP is the most specific of the four"

    def verdict():
        return check_findings(summary).set_index("finding")["verdict"][finding]

    summary.loc[pwp, "specificity"] = 0.6
    assert verdict() == "reproduced"
    summary.loc[pwp.idxmax(), "specificity"] = 0.49
    assert verdict() == "reproduced"
    summary["specificity_se"] = np.nan
    assert verdict() == "not reproduced"
    summary["specificity_se"] = 0.01
    summary.loc[pwp.idxmax(), "specificity"] = 0.4
    assert verdict() == "not reproduced"
