"""Compiled code is never stale, and nothing that befalls its cache costs more than time."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import parzen as pz

# Loops as a package outside the engine has them, calling one from each of two other files.
FILES = {
    "_engine/inner.py": "@compiled\ndef inner(): return 1",
    "trial/helper.py": "@compiled\ndef helper(): return 10",
    "trial/loop.py": "from parzen._engine.inner import inner\n"
    "from parzen.trial.helper import helper\n"
    "@compiled\ndef loop(): return inner() + helper()",
}
JOB = "from parzen.trial.loop import loop; print(loop(), sum(loop.stats.cache_hits.values()))"
COMPILED, LOADED = "11 0", "11 1"


@pytest.fixture
def package(tmp_path):
    """A copy of parzen with no cache."""
    ignore = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(Path(pz.__file__).parent, tmp_path / "parzen", ignore=ignore)
    (package / "trial").mkdir()
    for name, code in FILES.items():
        (package / name).write_text(f"from parzen._engine.jit import compiled\n{code}\n")
    return package


def start(package, before="pass", stderr=None, **environment):
    settings = {"PYTHONPATH": str(package.parent), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.Popen(
        [sys.executable, "-W", "error", "-c", f"{before}; {JOB}"],
        env=os.environ | {"NUMBA_CACHE_DIR": ""} | settings | environment,
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
    )


def output(package, *arguments, **options):
    return start(package, *arguments, **options).communicate()[0].strip()


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_change_to_the_engine_or_to_the_loops_own_package_recompiles(package):
    first_runs = [start(package) for _ in range(2)]  # At once, yet they leave a sound cache.
    assert [run.communicate()[0].split()[0] for run in first_runs] == ["11", "11"]
    assert output(package) == LOADED
    edit(package / "_engine/inner.py", "return 1", "return 2")
    assert output(package) == "12 0"
    edit(package / "trial/helper.py", "return 10", "return 20")
    assert output(package) == "22 0"


def test_broken_files_are_compiled_again_and_replaced(package):
    assert output(package) == COMPILED
    for pattern, damage in {
        "*.nbi": lambda data: b"",
        "*.nbc": lambda data: data[:300] + bytes(900) + data[1200:],
    }.items():
        for path in package.rglob(pattern):
            path.write_bytes(damage(path.read_bytes()))
        assert output(package) == COMPILED
    assert output(package) == LOADED


@pytest.mark.parametrize("name", ["FunctionCache", "_load_overload"])
def test_a_private_name_that_numba_lacks(package, name):
    edit(package / "_engine/cache.py", name, f"{name}_of_old")
    assert output(package) == COMPILED


def test_an_install_with_nowhere_to_write(package):
    # Files in place of folders stop even root from writing.
    for folder in {path.parent for path in package.rglob("*.py")}:
        (folder / "__pycache__").touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], f"{os.devnull}/x")
    assert output(package, **nowhere) == COMPILED


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on file sizes")
def test_a_full_disk_costs_only_the_cache(package):
    limit = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (100, 100))"
    assert output(package, limit) == COMPILED


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_is_told_of_compiling_once(package):
    screen, terminal = os.openpty()
    assert [output(package, stderr=terminal) for _ in range(2)] == [COMPILED, LOADED]
    assert os.read(screen, 1000).count(b"parzen: compiling") == 1
    os.close(screen)
    os.close(terminal)
