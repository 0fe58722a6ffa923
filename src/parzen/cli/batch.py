"""One estimate for each group, and what every command says about such a batch."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from parzen._utils.errors import InputWarning, Option
from parzen._utils.text import TextTable, figure
from parzen.analysis.groups.each import estimate_each, omissions
from parzen.cli.options import refuse
from parzen.data.labels import title
from parzen.distribution.timed import Timed, on_a_clock, options_as_numbers

if TYPE_CHECKING:
    from parzen.analysis.groups.differences import Differences
    from parzen.analysis.groups.result import Groups
    from parzen.cli.inputs import Request
    from parzen.data.clock import Clock
    from parzen.plot.pictured import Describe
    from parzen.reading import Loaded

Cells = Sequence[object]
Facts = Callable[[Any], dict[str, Any]]  # Of one estimate.

_MOST_COMPARED = 100  # Groups. Nobody reads a longer table of differences.


class Batch:
    """Each group's sample and estimate, by a label that is None if there are no groups.

    Timestamps and durations are numbers on one `clock` in the samples, and in `numbers`.
    """

    def __init__(self, request: Request, data: Loaded, period: object = None) -> None:
        self.request, self.data, self.clock = request, data, _as_numbers(data, period)
        self.samples: dict[Hashable, Any] = data.samples()
        self.grouped, self.on_circle = None not in self.samples, period is not None
        self.dropped = sum(sample.dropped for sample in self.samples.values() if sample)
        self.numbers: dict[Hashable, Any] = {}
        self.skipped: dict[Hashable, str] = {}

    def estimate(self, make: Callable[[Hashable], Any]) -> Batch:
        """Make each label's estimate, leaving out the groups that are too small."""
        self.numbers, self.skipped = estimate_each(self.samples, make)
        return self

    def in_numbers(self, options: dict[str, Any]) -> dict[str, Any]:
        """An estimator's options, in the units of the samples."""
        return options_as_numbers(self.clock, options) if self.clock else options

    @property
    def estimates(self) -> dict[Hashable, Any]:
        """As the library would give them."""
        return {k: Timed(e, self.clock) if self.clock else e for k, e in self.numbers.items()}

    @property
    def first(self) -> Any:
        return next(iter(self.estimates.values()))

    def titled(self) -> dict[str, Any]:
        return {title(k) if self.grouped else "": made for k, made in self.estimates.items()}

    def notes(self) -> list[str | Warning]:
        notes: list[str | Warning] = [*self.data.notes, *dropped_note(self.dropped)]
        notes += omissions(self.skipped, self.data.unlabelled)
        hint = InputWarning("If these are prices, ", Option("returns", "log"), " gives returns.")
        return notes + [hint] * self.data.like_prices

    def groups(self, estimates: Mapping[Hashable, Any] | None = None) -> Groups[Any]:
        from parzen.analysis.groups.result import Groups

        samples = {label: self.samples[label] for label in self.numbers}
        names, request = {sample.name for sample in samples.values()}, self.request
        return Groups(
            estimates or self.numbers,
            _samples=samples,
            _skipped=self.skipped,
            name=names.pop() if len(names) == 1 else None,
            _columns=request.several_columns,
            _by=request.keys,
            _returns=any(table.kind for table in self.data.tables.values()),
            _clock=self.clock,
        )

    def chart(self, **looks: Any) -> Describe:
        if not self.grouped:
            refuse({"kind", "ridgeline", "share"} & set(looks), "needs --by or several --column")
        return partial((self.groups() if self.grouped else self.first)._chart, **looks)

    def differences(self, estimates: Mapping[Hashable, Any] | None = None) -> Differences | None:
        """How the groups of rows differ, where that has a meaning."""
        if self.request.keys and not self.on_circle and 1 < len(self.numbers) <= _MOST_COMPARED:
            return self.groups(estimates).differences()
        return None

    def facts(self, more: Facts, differences: Differences | None = None) -> dict[str, Any]:
        """The JSON object: each sample's figures, and `more` of its estimate's."""
        each = self._each(more)
        if not self.grouped:
            return each[None]
        return {
            "n": sum(self.samples[label].n for label in each),
            "dropped": self.dropped,
            "unlabelled": self.data.unlabelled,
            "skipped": {title(label): reason for label, reason in self.skipped.items()},
            "groups": {title(label): facts for label, facts in each.items()},
        } | ({"differences": differences.to_dict()} if differences else {})

    def rows(self, header: Cells, body: Callable[[Any], Iterable[Cells]]) -> Iterator[Cells]:
        """CSV rows, each led by its group's label if there are groups."""
        yield [*["group"] * self.grouped, *header]
        for label, estimate in self.titled().items():
            yield from ([*[label] * self.grouped, *row] for row in body(estimate))

    def summary(self, heading: str, more: Facts, differences: Differences | None = None) -> str:
        """A table of the samples' figures, and `more` of their estimates'."""
        each = self._each(more)
        names = {facts.pop("name") for facts in each.values()}
        if len(names) == 1 and (name := names.pop()):
            heading = f"{name}: {heading}"
        columns = [key for key in next(iter(each.values())) if key != "dropped" or self.dropped]
        rows = [
            [*[title(label)] * self.grouped, *(shown(facts[key]) for key in columns)]
            for label, facts in each.items()
        ]
        table = TextTable(heading, [*["group"] * self.grouped, *columns], rows)
        return f"{table!r}\n\n{differences!r}" if differences else repr(table)

    def figures(self, label: Hashable) -> dict[str, Any]:
        """Of one group's sample. Joint columns have a pair of each, but for the counts."""
        table = self.data.tables.get(label)
        if table is None or len(table.columns) == 1:
            found = _figures(self.samples[label], self.clock)
        else:
            first, second = (_figures(self.data.sample(label, at), None) for at in (0, 1))
            found = {key: [first[key], second[key]] for key in first}
            found |= {"n": first["n"], "dropped": first["dropped"]}
        if self.on_circle:  # These depend on where it is cut.
            del found["mean"], found["sd"]
        return found

    def _each(self, more: Facts) -> dict[Hashable, dict[str, Any]]:
        return {label: self.figures(label) | more(made) for label, made in self.estimates.items()}


def _as_numbers(data: Loaded, period: object) -> Clock | None:
    """If the tables hold times, put numbers on one clock in their place."""
    columns = [table.columns[0] for table in data.tables.values()]
    if not (kinds := {column.dtype.kind for column in columns}) - {"f"}:
        return None
    if len(kinds) > 1:
        raise ValueError("Timestamps, durations and numbers cannot be mixed. Choose one kind.")
    times, clock = on_a_clock(np.concatenate(columns), period)
    parts = np.split(clock.numbers(times), np.cumsum([column.size for column in columns]))
    for (label, table), part in zip(data.tables.items(), parts, strict=False):
        data.tables[label] = replace(table, columns=[part])
    return clock


def _figures(sample: Any, clock: Clock | None) -> dict[str, Any]:
    place, length = (clock.times, clock.durations) if clock else (float, float)
    return {
        "name": sample.name,
        "n": sample.n,
        "dropped": sample.dropped,
        "mean": place(sample.summary.mean),
        "sd": length(sample.sd),
        "min": place(sample.summary.low),
        "max": place(sample.summary.high),
    }


def dropped_note(count: int) -> list[str]:
    return [f"Dropped {count:,} missing value{'s' * (count > 1)}."] if count else []


def shown(value: object) -> str:
    """A cell of a command's summary."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        return str(value.astype(f"{value.dtype.kind}8[ms]").item()).removesuffix("000")
    return figure(value, 5)
