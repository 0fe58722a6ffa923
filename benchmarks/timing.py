"""What every benchmark shares: a stopwatch, R as a peer, and Markdown tables."""

import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

RSCRIPT = shutil.which("Rscript")

_R_STOPWATCH = """
x <- readBin("{folder}/x", "double", {size})
run <- function() {{ {call} }}
best <- Inf; spent <- 0; runs <- 0
while (runs < 2 || spent < {budget}) {{
  start <- Sys.time(); result <- run(); took <- as.numeric(Sys.time() - start, units = "secs")
  best <- min(best, took); spent <- spent + took; runs <- runs + 1
}}
writeBin(c(best, as.numeric(result)), "{folder}/out")
"""


def best_time(call: Callable[[], object], budget: float = 0.2) -> float:
    """The shortest of at least three runs, in seconds, repeating for about `budget` seconds."""
    best, spent, runs = math.inf, 0.0, 0
    while runs < 3 or spent < budget:
        start = time.perf_counter()
        call()
        took = time.perf_counter() - start
        best, runs = min(best, took), runs + 1
        spent += took if runs > 1 else 0  # The first run may load or compile.
    return best


def r_time(call: str, x: np.ndarray, budget: float = 0.2) -> tuple[float, np.ndarray]:
    """Time an R expression of the vector `x`; return the seconds and its flattened result."""
    with tempfile.TemporaryDirectory() as folder:
        np.asarray(x, dtype=float).tofile(Path(folder, "x"))
        script = _R_STOPWATCH.format(folder=folder, size=x.size, call=call, budget=budget)
        subprocess.run([RSCRIPT, "-"], input=script, text=True, check=True, capture_output=True)
        output = np.fromfile(Path(folder, "out"))
    return float(output[0]), output[1:]


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:,.0f}" if seconds >= 0.1 else f"{seconds * 1e3:.3g}"


def print_table(header: list[str], rows: Iterable[Iterable[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print("\n| " + " | ".join(header) + " |\n|" + " --- |" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def run_process(*command: object, runs: int = 3, **environment: str) -> tuple[float, float]:
    """The best seconds of a new process, and its peak memory in megabytes. Linux only."""
    # A child's peak would start from this process's size, so a small one starts it.
    launcher = (
        "import resource, subprocess, sys, time\n"
        "start = time.perf_counter()\n"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)\n"
        "peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss\n"
        "print(time.perf_counter() - start, peak * 1024 / 1e6)"
    )
    settings = os.environ | environment | {"PYTHONDONTWRITEBYTECODE": ""}
    words = [sys.executable, "-c", launcher, *map(str, command)]
    results = [
        subprocess.run(words, env=settings, check=True, capture_output=True).stdout.split()
        for _ in range(runs)
    ]
    return min((float(seconds), float(peak)) for seconds, peak in results)
