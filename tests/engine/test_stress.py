"""Threads, other processes, interruptions and read-only installs."""

import multiprocessing
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import parzen as pz
from parzen._utils.threads import limited, map_spans


def answer(seed):
    """Large enough to use the thread pool."""
    x = np.random.default_rng(seed).standard_t(3, 600_000)
    return pz.density(x).pdf(0.0), pz.histogram(x).counts.max()


def test_eight_threads_get_the_answers_of_one():
    shared, p = pz.density(pz.datasets.skewed_t()), np.linspace(0.01, 0.99, 30_000)
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda seed: (answer(seed % 2), shared.ppf(p).sum()), range(8)))
    assert found == [(answer(seed), shared.ppf(p).sum()) for seed in (0, 1)] * 4


@pytest.mark.filterwarnings("ignore:.*fork.*")
@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_a_child_process_gets_its_parents_answer(method):
    expected = answer(3)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(answer, [3]).get(timeout=120) == expected


def test_an_interruption_drops_the_spans_that_have_not_begun():
    begun, threads = [], threading.active_count()

    def task(span):
        begun.append(span)
        if span.start == 0:
            raise KeyboardInterrupt
        threading.Event().wait(0.05)

    with pytest.raises(KeyboardInterrupt), limited(2):
        map_spans(task, 16 * 1000, least=1)
    assert len(begun) < 500
    assert threading.active_count() <= threads


SMALL_JOB = "import parzen as pz; print(pz.bandwidth([1, 2, 4]))"
SMALL_ANSWER = pytest.approx(0.9 * 1.5 / 1.34 * 3**-0.2)


def start(code, **environment):
    return subprocess.Popen(
        [sys.executable, "-W", "error", "-c", code],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        text=True,
    )


def test_two_first_runs_compile_at_once_and_leave_a_sound_cache(tmp_path):
    runs = [start(SMALL_JOB, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2)]
    outputs = [run.communicate()[0] for run in runs]
    assert list(tmp_path.rglob("*.nbi"))
    outputs.append(start(SMALL_JOB, NUMBA_CACHE_DIR=str(tmp_path)).communicate()[0])
    assert [float(output) for output in outputs] == [SMALL_ANSWER] * 3


def test_an_install_with_nowhere_to_write(tmp_path):
    # Files in place of folders stop even root from writing.
    ignore = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(Path(pz.__file__).parent, tmp_path / "parzen", ignore=ignore)
    for folder in {path.parent for path in package.rglob("*.py")}:
        (folder / "__pycache__").touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], f"{os.devnull}/x")
    code = f"{SMALL_JOB}; assert pz.__file__.startswith({str(tmp_path)!r})"
    run = start(code, PYTHONPATH=str(tmp_path), **nowhere)
    assert (float(run.communicate()[0]), run.returncode) == (SMALL_ANSWER, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on file sizes")
def test_a_full_disk_costs_only_the_cache(tmp_path):
    limit = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (100, 100))"
    run = start(f"{limit}; {SMALL_JOB}", NUMBA_CACHE_DIR=str(tmp_path), PYTHONDONTWRITEBYTECODE="1")
    assert float(run.communicate()[0]) == SMALL_ANSWER
