"""What the benchmarks share: a stopwatch, a memory gauge and Markdown tables."""

import subprocess
import sys
import time
from statistics import median


def seconds(work, repeats=5):
    """Median wall time, after one run to warm up."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def peak_mib(setup, work):
    """Peak resident memory of a new process after `setup`, and after `work` too (Linux)."""
    peak = "print(int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]) / 1024)"
    program = "\n".join([setup, peak, work, peak])
    printed = subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)
    return tuple(map(float, printed.stdout.split()))


def print_table(header, rows):
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
