"""The label of each row's group, held as a number so that no step loops over rows."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parzen._utils.errors import InputError, Option
from parzen._utils.lazy import cached_property
from parzen.data.dates import DateArray, spell_date

MAX_GROUPS = 10_000


@dataclass(frozen=True, eq=False)
class Labels:
    """One column of labels: row i has `levels[codes[i]]`."""

    codes: NDArray[np.integer]
    levels: Sequence[Any]
    ordered: bool = False  # The levels are in their final order.
    periods: bool = False  # They are spans of time, such as years, which returns run across.

    @classmethod
    def of(cls, column: Any) -> Labels:
        """Take a column of any library. Categories keep their order."""
        dtype = getattr(column, "dtype", None)
        if isinstance(dtype, np.dtype) and dtype.kind in "fiubMm":
            return cls._of_numbers(np.asarray(column))
        if hasattr(column, "factorize"):  # pandas, whose code for a missing label is -1.
            categories = hasattr(dtype, "categories")
            codes, levels = column.factorize(sort=categories)
            codes = np.where(codes < 0, len(levels), codes)
            return cls(codes, [*levels.tolist(), None], categories)
        if hasattr(column, "to_arrow") or hasattr(column, "dictionary_encode"):
            from parzen.data.cells import arrow

            return cls.of_arrow(arrow.from_column(column))
        if isinstance(column, np.ndarray) and column.dtype.kind == "U" and column.size:
            from parzen.data.cells import arrow

            return cls(*arrow.distinct_words(np.ascontiguousarray(column))[::-1])
        items = column.tolist() if isinstance(column, np.ndarray) else list(column)
        place = {label: code for code, label in enumerate(dict.fromkeys(items))}
        return cls(np.fromiter(map(place.__getitem__, items), np.intp, len(items)), list(place))

    @classmethod
    def of_arrow(cls, array: Any, as_text: bool = False) -> Labels:
        from parzen.data.cells import arrow

        spell = arrow.as_text if as_text else lambda cells: cells
        if ordered := getattr(array.type, "ordered", False):
            levels = [*spell(array.dictionary).to_pylist(), "" if as_text else None]
            codes = arrow.to_numpy(array.indices.cast("int32"), np.int32, len(levels) - 1)
        else:
            levels, codes = arrow.distinct(spell(arrow.plain(array)))
        return cls(codes, [str(text).strip() for text in levels] if as_text else levels, ordered)

    @classmethod
    def of_years(cls, dates: DateArray) -> Labels:
        return replace(cls._of_numbers(dates.astype("M8[Y]").view(np.int64) + 1970), periods=True)

    @classmethod
    def _of_numbers(cls, array: NDArray[Any]) -> Labels:
        if array.dtype.kind == "i" and array.size:
            low, high = int(array.min()), int(array.max())
            if high - low < MAX_GROUPS:  # Which needs no sort.
                codes = np.asarray(array, np.intp)
                return cls(codes - low if low else codes, range(low, high + 1), True)
        unique, codes = np.unique(array, return_inverse=True)
        return cls(codes, list(unique) if array.dtype.kind in "Mm" else unique.tolist(), True)

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        """How many rows each level has. Every row must have one."""
        return np.bincount(self.codes, minlength=len(self.levels))

    def tidy(self) -> Labels:
        """Keep each level that is in use once, and give rows without a label the code -1.

        Numbers and dates come in rising order, and other labels in the order in which they appear.
        """
        used = np.flatnonzero(self.sizes).tolist()
        if len(used) - 1 > MAX_GROUPS:  # One may be the missing label.
            problem = f"The number of different labels is above the limit of {MAX_GROUPS:,}. Give "
            raise InputError(problem, Option("by"), " a column of categories, not of measurements.")
        if isinstance(self.levels, range) and len(used) == len(self.levels):
            return self
        names = [_plain(self.levels[code]) for code in used]
        levels = [name for name in dict.fromkeys(names) if name is not None]
        if not self.ordered:
            with suppress(TypeError, ValueError):
                levels = sorted(levels, key=lambda key: float(key) if isinstance(key, str) else key)
        if len(levels) == len(self.levels) and levels == names:
            return replace(self, levels=levels, ordered=True)
        place = {level: code for code, level in enumerate(levels)}
        recode = np.full(len(self.levels), -1)
        recode[used] = [place.get(name, -1) for name in names]
        return replace(self, codes=recode[self.codes], levels=levels, ordered=True)


def crossed(keys: Sequence[Labels]) -> Labels:
    """One label for each row, out of tidy ones. With several columns it is a tuple."""
    if len(keys) == 1:
        return keys[0].tidy() if keys[0].periods else keys[0]
    codes: NDArray[np.integer] = np.zeros(keys[0].codes.size, np.intp)
    levels: list[tuple[Any, ...]] = [()]
    for key in keys:
        size = len(key.levels)
        pairs = Labels.of(codes * size + key.codes).tidy()
        codes = pairs.codes
        levels = [(*levels[pair // size], key.levels[pair % size]) for pair in pairs.levels]
    return Labels(codes, levels, True)


def in_order(labels: Iterable[Hashable]) -> list[Hashable]:
    """Sort labels as `crossed` would have, had it seen them all at once."""

    def parts(label: Hashable) -> list[Hashable]:
        return [p for part in label for p in parts(part)] if isinstance(label, tuple) else [label]

    found = list(labels)
    keys = [Labels.of(list(column)).tidy().codes for column in zip(*map(parts, found), strict=True)]
    return [found[at] for at in np.lexsort(keys[::-1])] if found else []


def title(label: Hashable) -> str:
    """A group's label as text."""
    if isinstance(label, np.datetime64):
        return spell_date(label)
    return ", ".join(map(title, label)) if isinstance(label, tuple) else str(label)


def _plain(label: Any) -> Any:
    """None for a missing label; and a whole number, which a missing one makes a float, again."""
    if type(label) is int:
        return label
    if label is None or type(label).__name__ == "NAType" or label != label or label == "":
        return None
    return int(label) if isinstance(label, float) and label.is_integer() else label
