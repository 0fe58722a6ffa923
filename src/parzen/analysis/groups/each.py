"""Estimate group by group, and account for the groups that are left out."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

from parzen._utils.errors import InputError, parts
from parzen.data.clock import Clock
from parzen.data.labels import title
from parzen.sample import Sample

Estimate = TypeVar("Estimate")


def estimate_each(
    samples: Mapping[Hashable, Sample | None],
    estimate: Callable[[Hashable], Estimate],
    *,
    fewest: int = 2,
    none_will_do: bool = False,
) -> tuple[dict[Hashable, Estimate], dict[Hashable, str]]:
    """Each label's estimate, and the reason for each group that has none.

    A group may be refused for having no spread, or under `fewest` values. Other errors are raised.
    """
    made, skipped, refusal = {}, {}, None
    for label, sample in samples.items():
        if sample is None:
            skipped[label] = "it has no values"
            continue
        excuse = None
        try:
            excuse = _excuse(sample, fewest)
            made[label] = estimate(label)
        except ValueError as error:
            named = error if label is None else InputError(f"In {title(label)!r}: ", *parts(error))
            if excuse is None:
                raise named from None
            skipped[label], refusal = excuse, refusal or named
    if not (made or none_will_do):
        raise refusal or ValueError("There are no values to estimate from.")
    return made, skipped


def _excuse(sample: Sample, fewest: int) -> str | None:
    if sample.n < fewest:
        return "it has one value" if sample.n == 1 else f"it has only {sample.n} values"
    return None if sample.sd > 0 else "its values are all equal"


def without_natural_bounds(clock: Clock | None, options: dict[str, Any]) -> dict[str, Any]:
    """For timestamps, whose number 0 is no limit even if a whole group lies on one side of it."""
    given = options.get("bounds") is not None or options.get("family") is not None
    timestamps = clock and clock.origin is not None
    return options | {"bounds": (None, None)} if timestamps and not given else options


def omissions(skipped: Mapping[Hashable, str], unlabelled: int) -> list[str]:
    """Sentences that say what was left out."""
    notes = [f"Left out {title(label)!r}: {reason}." for label, reason in skipped.items()]
    if len(notes) > 10:
        notes[9:] = [f"Left out {len(notes) - 9:,} more groups that are too small or constant."]
    if unlabelled:
        notes.append(f"Left out {unlabelled:,} row{'s' * (unlabelled > 1)} with no group label.")
    return notes
