import shutil
import subprocess

import numpy as np
import pytest


@pytest.fixture
def in_r(tmp_path):
    """Runs R code on a table `x`, with psych and lavaan, and returns the numbers that it gives."""
    if not shutil.which("Rscript"):
        pytest.skip("needs R with psych and lavaan")

    def run(rows, code):
        np.savetxt(tmp_path / "x.csv", rows, delimiter=",")
        program = f"x <- read.csv('x.csv', header=FALSE); cat(sprintf('%.15g', {{{code}}}))"
        done = subprocess.run(
            ["Rscript", "-e", program], cwd=tmp_path, capture_output=True, text=True, check=False
        )
        if "there is no package called" in done.stderr:
            pytest.skip("needs R with psych and lavaan")
        assert done.returncode == 0, done.stderr
        return [float(word) for word in done.stdout.split()]

    return run
