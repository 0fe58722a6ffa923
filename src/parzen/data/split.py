"""One estimate for each group, and what to say of those that have none."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from parzen._utils.errors import InputError, parts
from parzen.data.labels import title as title
from parzen.sample import Sample

Estimate = TypeVar("Estimate")


def estimate_each(
    samples: Mapping[Hashable, Sample | None], estimate: Callable[[Sample], Estimate]
) -> tuple[dict[Hashable, Estimate], dict[Hashable, str]]:
    """Each group's estimate, and the reason for each group that is too small to have one."""
    made, skipped, refusal = {}, {}, None
    for label, sample in samples.items():
        if sample is None:
            skipped[label] = "it has no values"
            continue
        with _naming(label):
            flat = not sample.sd > 0
        try:
            with _naming(label):
                made[label] = estimate(sample)
        except ValueError as error:
            if not flat:
                raise
            refusal = refusal or error
            skipped[label] = "it has one value" if sample.n == 1 else "its values are all equal"
    if not made:
        raise refusal or ValueError("There are no values to estimate from.")
    return made, skipped


def omissions(skipped: Mapping[Hashable, str], unlabelled: int) -> list[str]:
    """Sentences that say what was left out."""
    notes = [f"Left out {title(label)!r}: {reason}." for label, reason in skipped.items()]
    if len(notes) > 10:
        notes[9:] = [f"Left out {len(notes) - 9:,} more groups that are too small or constant."]
    if unlabelled:
        notes.append(f"Left out {unlabelled:,} row{'s' * (unlabelled > 1)} with no group label.")
    return notes


@contextmanager
def _naming(label: Hashable) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if label is None:
            raise
        raise InputError(f"In {title(label)!r}: ", *parts(error)) from None
