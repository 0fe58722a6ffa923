"""From the flags about the data to each group's values."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from parzen import reading
from parzen._utils.errors import InputError, Option
from parzen.cli import terminal
from parzen.cli.options import Input, given, refuse
from parzen.data.series import ReturnKind
from parzen.reading.pipeline import find_files


@dataclass(frozen=True)
class Request:
    """The files to read, and what to take from them."""

    files: list[str]
    sketches: list[str]
    source: Input
    by: list[str] | None = None
    resolution: float | None = None

    @classmethod
    def of(
        cls,
        names: list[str],
        source: Input,
        by: list[str] | None = None,
        resolution: float | None = None,
    ) -> Request:
        """Expand the patterns, and check that every flag applies."""
        request = cls(*find_files(names), source, by, resolution)
        if not request.files:
            flags = given(replace(source, returns=request.returns))
            refuse([*flags, *["resolution"] * (resolution is not None)], "cannot change a sketch")
        return request

    @property
    def returns(self) -> ReturnKind | None:
        """Which returns to take. A portfolio, or a period, says that the values are prices."""
        source = self.source
        if source.returns is None:
            return "simple" if source.portfolio else "log" if source.every else None
        return None if source.returns == "none" else source.returns

    @property
    def grouped(self) -> bool:
        return bool(self.by or self.source.split) or len(self.source.column or ()) > 1


def load(
    request: Request, *, streaming: bool, sketched: bool = False, paired: bool = False
) -> reading.Loaded:
    """Read and pool the files. `sketched` asks for sketches however little data there is."""
    options: dict[str, Any] = given(request.source) | {"returns": request.returns}
    if request.source.portfolio is not None:
        options["portfolio"] = _portfolio(request.source.portfolio)
    with terminal.progress("Reading") as advance:
        loaded = reading.load(
            [*request.files, *request.sketches],
            options.pop("column", None),
            by=request.by,
            joint=paired,
            sketch=sketched or (None if streaming else False),
            resolution=request.resolution,
            progress=advance,
            **options,
        )
    loaded.like_prices &= request.source.returns is None
    return loaded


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
