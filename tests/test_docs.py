"""Every example in the README, the manual and the docstrings runs."""

import doctest
import importlib
import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SOURCES = sorted(ROOT.glob("src/parzen/**/*.py"))


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))],
    ids=lambda p: p.name,
)
def test_a_pages_examples_run_in_order(page):
    namespace = {"__name__": "example"}
    for example in EXAMPLE.findall(page.read_text("utf-8")):
        exec(compile(example, page.name, "exec"), namespace)
        plt.close("all")


@pytest.mark.parametrize(
    "source", [path for path in SOURCES if ">>>" in path.read_text("utf-8")], ids=lambda p: p.stem
)
def test_docstring_examples_print_what_they_say(source):
    name = ".".join(source.relative_to(ROOT / "src").with_suffix("").parts)
    result = doctest.testmod(importlib.import_module(name.removesuffix(".__init__")))
    assert result.attempted > result.failed == 0
