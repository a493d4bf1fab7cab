"""What the benchmarks share: a stopwatch, a memory gauge and Markdown tables."""

import subprocess
import sys
import time
from math import isnan
from statistics import median


def seconds(work, repeats=5):
    """Median wall time, after one run to warm up."""
    work()
    return median(once(work) for _ in range(repeats))


def once(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def seconds_within(work, budget=0.25):
    """Median of the runs that fit in `budget` seconds after a first; that one if it is long."""
    first = once(work)
    if first > 8 * budget:
        return first
    times = [once(work)]
    while sum(times) < budget and len(times) < 101:
        times.append(once(work))
    return median(times)


def figure(number):
    """Three digits, or the whole number."""
    if isnan(number):
        return "-"
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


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
