"""Threads, other processes and interruptions."""

import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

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


def test_an_interruption_drops_the_spans_that_have_not_begun_and_ends_the_rest():
    begun, ended = [], []

    def task(span):
        begun.append(span)
        if span.start == 16:
            raise KeyboardInterrupt
        threading.Event().wait(0.05)
        ended.append(span)

    with pytest.raises(KeyboardInterrupt), limited(2):
        map_spans(task, 16 * 1000, least=1)
    assert len(ended) + 1 == len(begun) < 500


def test_a_task_may_share_its_own_work_among_threads():
    def total(span):
        return sum(map_spans(lambda part: part.stop - part.start, span.stop - span.start, 1))

    with limited(4):
        assert sum(map_spans(total, 640, least=2)) == 640


@pytest.mark.skipif(not hasattr(os, "fork"), reason="There is no fork here.")
def test_no_thread_of_ours_is_alive_at_a_fork_and_work_goes_on_at_exit():
    job = (
        "import atexit, os, threading\n"
        "from parzen._utils.threads import limited, map_threads\n"
        "def work():\n"
        "    with limited(2):\n"
        "        print(map_threads(abs, [-1, -2]), flush=True)\n"
        "work()\n"
        "if not os.fork():\n"
        "    work(), os._exit(0)\n"
        "os.wait(), print(threading.active_count()), work(), atexit.register(work)"
    )
    found = subprocess.run([sys.executable, "-c", job], capture_output=True, text=True, timeout=60)
    assert found.stdout.splitlines() == ["[1, 2]", "[1, 2]", "1", "[1, 2]", "[1, 2]"]


def test_a_processor_with_no_vector_instructions_gives_the_same_estimate():
    job = (
        "import parzen as pz\n"
        "kde = pz.density(pz.log_returns(pz.datasets.sp500()), 'nrd0')\n"
        "print(kde.bw, kde.pdf(0.01))"
    )
    generic = os.environ | {"NUMBA_CPU_NAME": "generic"}
    found = subprocess.run(
        [sys.executable, "-c", job], env=generic, check=True, stdout=subprocess.PIPE
    )
    x = pz.log_returns(pz.datasets.sp500()).values
    bw, height = map(float, found.stdout.split())
    assert bw == pytest.approx(0.9 * stats.iqr(x) / 1.34 * x.size**-0.2, 1e-12)
    assert height == pytest.approx(stats.norm.pdf(0.01, x, bw).mean(), 1e-7)
