"""Do the groups differ? Each one's size, place and spread, and its likeness to the first."""

import warnings
from collections.abc import Hashable, Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from parzen._utils import checks
from parzen._utils.text import TextTable, aligned, as_html, as_text, figure, for_json, percent
from parzen._utils.typedefs import FloatArray
from parzen.data.clock import Clock
from parzen.data.labels import title
from parzen.distribution.contract import Distribution
from parzen.distribution.smoother import shares_below_and_above
from parzen.histograms.result import Histogram
from parzen.sample import Rows, Sample

_MOST_EXACT = 10_000  # SciPy's own limit for the exact distribution of the test's statistic.
_TAILS = np.geomspace(1e-9, 1e-3, 13)
_LEVELS = np.r_[_TAILS, np.arange(1, 500) / 500, 1 - _TAILS]


class Difference(NamedTuple):
    """One group's row. For timestamps and durations, the places and spreads are times too.

    Attributes
    ----------
    n : int
        The number of observations.
    median, sd, iqr, lower, upper : float
        Of the values themselves. `lower` and `upper` are the two tail quantiles.
    overlap : float or None
        The area that its density shares with the first group's, from 0 to 1.
    p_value : float or None
        Of the two-sample Kolmogorov–Smirnov test against the first group. It is None for that
        group, and for a sketch.
    """

    n: int
    median: Any
    sd: Any
    iqr: Any
    lower: Any
    upper: Any
    overlap: float | None
    p_value: float | None


class Differences(Mapping[Hashable, Difference]):
    """A table to print, and a mapping from each label to its `Difference`."""

    def __init__(self, rows: dict[Hashable, Difference], name: str | None, tail: float) -> None:
        self._rows, self._name, self._tail = rows, name, tail

    def __getitem__(self, label: Hashable) -> Difference:
        return self._rows[label]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def to_dict(self) -> dict[str, Any]:
        """The same, in the types that JSON has."""
        rows = [{"group": title(label), **row._asdict()} for label, row in self.items()]
        return {"tail": self._tail, "groups": for_json(rows)}

    def table(self) -> TextTable:
        """The cells as text."""
        tails = percent(self._tail), percent(1 - self._tail)
        header = "", "n", "median", "sd", "IQR", *tails, "overlap", "p-value"
        spreads = [row.sd for row in self.values() if isinstance(row.sd, float) and row.sd > 0]
        one_scale = spreads and max(spreads) < 100 * min(spreads)

        sds = [row.sd for row in self.values() if isinstance(row.sd, np.timedelta64)]
        tick = "s" if sds and max(sds) > np.timedelta64(100, "s") else "us"

        def amount(value: Any) -> str:
            if isinstance(value, float):
                return aligned(value, 10 * min(spreads)) if one_scale else figure(value)
            if isinstance(value, datetime):  # In the data's zone.
                return value.isoformat(" ", "seconds" if tick == "s" else "microseconds")
            return str(value.astype(f"{value.dtype.kind}8[{tick}]").item())

        def line(label: Hashable, row: Difference) -> list[str]:
            overlap = "" if row.overlap is None else f"{100 * row.overlap:.0f} %"
            p = "< 1e-12" if row.p_value is not None and row.p_value < 1e-12 else row.p_value
            name = "" if label is None else title(label)
            return [name, figure(row.n), *map(amount, row[1:6]), overlap, figure(p, 2)]

        return TextTable(self._name or "Groups", header, [line(*item) for item in self.items()])

    def notes(self) -> list[str]:
        """What the last two columns mean."""
        firsts = [title(label) for label, row in self.items() if row.overlap is None]
        first = repr(firsts[0]) if len(firsts) == 1 else "each column's first group"
        return [
            f"Against {first}: the area that the densities share, and the p-value of the "
            "Kolmogorov–Smirnov test, which assumes independent rows."
        ] * (len(firsts) < len(self))

    def __repr__(self) -> str:
        return as_text([self.table()], self.notes())

    def _repr_html_(self) -> str:
        return as_html([self.table()], self.notes())


def difference(
    sample: Sample,
    estimate: Distribution,
    first: tuple[Sample, Distribution] | None,
    tail: float,
    clock: Clock | None,
) -> Difference:
    """Describe one group, and compare it with the `first` if it is another."""
    places: Any = sample.quantiles(0.5, tail, 1 - tail)
    spreads: Any = sample.sd, sample.iqr
    if clock:
        places = [clock.times(np.array(place)) for place in places]
        spreads = clock.durations(np.array(spreads))
    likeness = (_overlap(first[1], estimate), _p_value(first[0], sample)) if first else (None, None)
    return Difference._make([sample.n, places[0], *spreads, *places[1:], *likeness])


def _overlap(a: Distribution, b: Distribution) -> float:
    """∫ min(f, g), over pieces that hold little of either, so point masses and outliers count."""
    cuts = a.edges if isinstance(a, Histogram) else np.union1d(a.ppf(_LEVELS), b.ppf(_LEVELS))
    masses = (np.diff(each.cdf(cuts), prepend=0, append=1) for each in (a, b))
    return float(np.minimum(*masses).sum().clip(0, 1))


def _p_value(a: Sample, b: Sample) -> float | None:
    from scipy import stats

    if not (isinstance(a, Rows) and isinstance(b, Rows)):
        return None
    if all(rows.weighting != "weights" and rows.n <= _MOST_EXACT for rows in (a, b)):
        with warnings.catch_warnings(action="ignore"):  # That it turned to the approximation.
            x, y = (checks.written_out(rows.values, rows.weights) for rows in (a, b))
            return float(stats.ks_2samp(x, y).pvalue)
    at = np.concatenate([a.ordered[0], b.ordered[0]])
    size = a.effective_n * b.effective_n / (a.effective_n + b.effective_n)
    return float(stats.kstwo.sf(np.abs(_cdf(a, at) - _cdf(b, at)).max(), max(round(size), 1)))


def _cdf(rows: Rows, at: FloatArray) -> FloatArray:
    values, weights = rows.ordered
    shares = shares_below_and_above(np.ones(values.size) if weights is None else weights)[0]
    return shares[values.searchsorted(at, "right")]
