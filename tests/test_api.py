"""What an editor can tell a user about the public names."""

import inspect
import pkgutil
import re
from pathlib import Path

import pytest

import parzen as pz

ROOT = Path(__file__).parents[1]
PUBLIC = re.findall(r"^::: (\S+)", (ROOT / "docs/reference.md").read_text("utf-8"), re.MULTILINE)
MAIN = "density fit forecast backtest compare histogram densities bandwidth read log_returns"


def callables():
    for path in PUBLIC:
        found = pkgutil.resolve_name(path)
        if not inspect.isclass(found):
            yield path, found
            continue
        for name, method in inspect.getmembers_static(found, inspect.isfunction):
            if not name.startswith("_") and method.__module__.startswith("parzen"):
                yield f"{path}.{name}", getattr(found, name)


def test_the_reference_lists_every_name():
    assert {f"parzen.{name}" for name in pz.__all__} - set(PUBLIC) == {"parzen.datasets"}


def test_every_public_callable_documents_its_parameters():
    missing = [
        f"{path}({name})"
        for path, function in callables()
        for name in inspect.signature(function).parameters
        if name != "self" and not re.search(rf"\b{name}\b", inspect.getdoc(function) or "")
    ]
    assert missing == []


@pytest.mark.parametrize("name", MAIN.split())
def test_the_main_calls_have_an_example(name):
    assert ">>>" in getattr(pz, name).__doc__


def test_a_misspelt_name_fails():
    with pytest.raises(AttributeError, match="densty"):
        pz.densty([1, 2])
