"""Every example in the README, the manual and the docstrings runs."""

import doctest
import importlib
import re
import shlex
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import parzen as pz
from parzen.cli import main

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SOURCES = sorted(ROOT.glob("src/parzen/**/*.py"))


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plt, "show", lambda: None)
    yield
    plt.close("all")


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8")) and page.stem != "tutorial"],
    ids=lambda p: p.name,
)
def test_a_pages_examples_run_in_order(page):
    namespace = {"__name__": "example"}
    for example in EXAMPLE.findall(page.read_text("utf-8")):
        exec(compile(example, page.name, "exec"), namespace)
        plt.close("all")


def test_the_tutorial_as_a_script_shows_each_picture_in_a_figure_of_its_own(monkeypatch):
    text, shown = (ROOT / "docs/tutorial.md").read_text("utf-8"), []
    monkeypatch.setattr(plt, "show", lambda: shown.append(plt.gcf()))
    exec("".join(EXAMPLE.findall(text)), {})
    assert len(set(shown)) == len(plt.get_fignums()) == text.count("](img/")
    assert all(ax.has_data() for figure in shown for ax in figure.axes)


@pytest.mark.parametrize(
    "source", [path for path in SOURCES if ">>>" in path.read_text("utf-8")], ids=lambda p: p.stem
)
def test_docstring_examples_print_what_they_say(source):
    name = ".".join(source.relative_to(ROOT / "src").with_suffix("").parts)
    result = doctest.testmod(importlib.import_module(name.removesuffix(".__init__")))
    assert result.attempted > result.failed == 0


COMMANDS = re.findall(
    r"^\$ parzen (.*)\n((?:[^$`].*\n|\n)*)",
    (ROOT / "docs" / "command-line.md").read_text("utf-8"),
    re.MULTILINE,
)


@pytest.mark.parametrize(("line", "shown"), COMMANDS, ids=[line for line, _ in COMMANDS])
def test_commands_run_and_print_what_the_manual_shows(line, shown, capsys):
    shutil.copy(Path(pz.datasets.__file__).with_name("sp500.csv"), "prices.csv")
    assert main(shlex.split(line)) == 0
    table = shown.partition("\n\n")[0]  # The text plot below it follows the terminal's width.
    assert capsys.readouterr().out.startswith(table)
