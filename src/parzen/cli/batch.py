"""One estimate for each group, and what every command says about such a batch."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic

from parzen.cli import terminal
from parzen.data.labels import title
from parzen.data.split import Estimate, estimate_each, omissions

if TYPE_CHECKING:
    from parzen.reading import Loaded
    from parzen.sample import Sample

Cells = Sequence[object]


class Batch(Generic[Estimate]):
    """The estimates and their samples by label, which is None if there are no groups."""

    def __init__(self, data: Loaded, estimate: Callable[[Sample], Estimate]) -> None:
        samples = data.samples()
        self.estimates, self.skipped = estimate_each(samples, estimate)
        self.samples = {k: s for k, s in samples.items() if s and k in self.estimates}
        self.grouped, self.unlabelled = None not in samples, data.unlabelled
        self.dropped = sum(sample.dropped for sample in samples.values() if sample)
        self.notes: list[Any] = [*data.notes, *dropped_note(self.dropped)]
        self.notes += omissions(self.skipped, self.unlabelled)
        if data.like_prices:
            self.notes.append("If these are prices, --returns log gives their returns.")

    def titled(self) -> dict[str, Estimate]:
        return {title(k) if self.grouped else "": made for k, made in self.estimates.items()}

    def facts(self, more: Callable[[Estimate], dict[str, Any]]) -> dict[str, Any]:
        """The JSON object: each sample's figures, and `more` of its estimate's."""
        each = {k: sample_facts(self.samples[k]) | more(e) for k, e in self.estimates.items()}
        if not self.grouped:
            return each[None]
        return {
            "n": sum(sample.n for sample in self.samples.values()),
            "dropped": self.dropped,
            "unlabelled": self.unlabelled,
            "skipped": {title(label): reason for label, reason in self.skipped.items()},
            "groups": {title(label): facts for label, facts in each.items()},
        }

    def rows(self, header: Cells, body: Callable[[Estimate], Iterable[Cells]]) -> Iterator[Cells]:
        """CSV rows, each led by its group's label if there are groups."""
        yield [*["group"] * self.grouped, *header]
        for label, estimate in self.titled().items():
            yield from ([*[label] * self.grouped, *row] for row in body(estimate))

    def summary(self, heading: str, more: Callable[[Estimate], dict[str, Any]]) -> str:
        """A table of the samples' figures, and `more` of their estimates'."""
        each = {k: sample_facts(self.samples[k]) | more(e) for k, e in self.estimates.items()}
        names = {facts.pop("name") for facts in each.values()}
        if len(names) == 1 and (name := names.pop()):
            heading = f"{name}: {heading}"
        first = next(iter(each.values()))
        columns = [key for key in first if key != "dropped" or self.dropped]
        rows = [
            [*[title(label)] * self.grouped, *(figure(facts[key]) for key in columns)]
            for label, facts in each.items()
        ]
        return terminal.table(heading, [*["group"] * self.grouped, *columns], rows)


def sample_facts(sample: Sample) -> dict[str, Any]:
    summary = sample.summary
    return {
        "name": sample.name,
        "n": sample.n,
        "dropped": sample.dropped,
        "mean": summary.mean,
        "sd": sample.sd,
        "min": summary.low,
        "max": summary.high,
    }


def dropped_note(count: int) -> list[str]:
    return [f"Dropped {count:,} missing value{'s' * (count > 1)}."] if count else []


def figure(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.5g}"
    return f"{value:,}" if isinstance(value, int) else "" if value is None else str(value)
