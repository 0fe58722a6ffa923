"""From the flags about the data to each group's values."""

from typing import Any

from parzen._utils.errors import InputError, Option
from parzen.cli import terminal
from parzen.cli.options import refuse
from parzen.reading.pipeline import Loaded, find_files, load


class Request:
    """The files to read, and the flags that say what to take from them."""

    def __init__(self, names: list[str], flags: dict[str, Any]) -> None:
        self.files, self.sketches = find_files(names)
        self.flags = flags
        self.columns: list[str] = flags.get("column", [])
        self.keys: list[str] = [*flags.get("by", ()), *["period"] * ("split" in flags)]
        if not self.files:
            changes = [name for name in flags if (name, flags[name]) != ("returns", "none")]
            refuse(changes, "cannot change a sketch")

    @property
    def several_columns(self) -> bool:
        return len(self.columns) > 1 and "joint" not in self.flags

    @property
    def grouped(self) -> bool:
        return bool(self.keys) or self.several_columns

    def load(self, *, sketch: bool | None) -> Loaded:
        """Read and pool the files: into sketches, as rows, or with None whichever suits."""
        options = dict(self.flags)
        # A portfolio, or a period, says that the values are prices.
        implied = "simple" if "portfolio" in options else "log" if "every" in options else None
        kind = options.pop("returns", implied)
        if "portfolio" in options:
            options["portfolio"] = _portfolio(options["portfolio"])
        options["returns"] = None if kind == "none" else kind
        paths, columns = [*self.files, *self.sketches], options.pop("column", None)
        with terminal.progress("Reading") as advance:
            loaded = load(paths, columns, sketch=sketch, progress=advance, **options)
        loaded.like_prices &= kind is None
        if len(paths) > 1:
            loaded.notes.insert(0, f"The values of {len(paths):,} files are pooled in one sample.")
        return loaded


def refuse_prices(loaded: Loaded) -> None:
    if loaded.like_prices:
        log, simple, none = (Option("returns", kind) for kind in ("log", "simple", "none"))
        advice = log, " or ", simple, " for their returns, or ", none, " to use them as they are."
        problem = "The column looks like prices, whose tails say nothing about risk. Give "
        raise InputError(problem, *advice)


def _portfolio(text: str) -> dict[str, float]:
    """Read "AAPL=0.6,MSFT=0.4". A name may hold = itself, as EURUSD=X does."""
    pairs = [item.rpartition("=") for item in text.split(",")]
    try:
        weights = {name.strip(): float(weight) for name, _, weight in pairs}
    except ValueError:
        weights = {}
    if len(weights) < len(pairs) or "" in weights:
        example = Option("portfolio", "AAPL=0.6,MSFT=0.4")
        raise InputError("Name each column once, with its weight: ", example, ".")
    return weights
