"""A browser's Python has no SciPy, pandas or threads, yet must read theorems and check claims."""

import subprocess
import sys

SCRIPT = """
import sys, threading
for name in ("scipy", "pandas", "matplotlib", "threadpoolctl"):
    sys.modules[name] = None
threading.Thread.start = None

from mixbias import proofs, statistics

report = proofs.verify()
assert not report.failed
assert all(result or result.source.startswith("The library's") for result in report), report
assert proofs.verify("Theorem 3.2").as_printed is False
assert proofs.check("alpha_c > alpha_v implies bias > 0 for some p")
assert "mb.Mixture" in repr(proofs.check("abs(a + b + c) < 2"))
assert not proofs.check("bias > 0", statistic=statistics.slope(y=0, x=1))
"""


def test_the_papers_and_typed_claims_need_only_numpy_sympy_mpmath_and_z3():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
