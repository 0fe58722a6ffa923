"""A column of values with its dates and name."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, Unpack, cast, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from parzen._utils import checks
from parzen.data.dates import DateArray, DateLike, every_date, spell_date, within

if TYPE_CHECKING:
    import pandas as pd  # type: ignore[import-untyped, unused-ignore]
    from matplotlib.axes import Axes

    from parzen.plot.chart import Style

ReturnKind: TypeAlias = Literal["log", "simple"]


def return_kind(kind: object, name: str) -> ReturnKind:
    """Check the option `name` for a kind of returns."""
    return cast("ReturnKind", checks.choice(kind, name, ("log", "simple")))


@dataclass(frozen=True, eq=False, repr=False)
class _Fields:
    """What a `Series` holds, taken as it comes."""

    values: NDArray[Any]
    dates: DateArray | None
    name: str | None
    dropped: int
    kind: ReturnKind | None
    passed_over: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        for array in (self.values,) if self.dates is None else (self.values, self.dates):
            array.flags.writeable = False


class Series(_Fields):
    """An immutable column of numbers, with dates if it has any.

    It goes wherever an array does, and ``np.asarray`` gives its values.

    Parameters
    ----------
    values : array_like
        The numbers, which are copied as float64. Timestamps and durations keep their type.
    dates : array_like, optional
        One date for each value: dates of any library, or text as it would stand in a file.
    name : str, optional
        What the values are; plots use it as a label.
    dropped : int
        How many missing cells were left out.
    kind : "log" or "simple", optional
        Which returns the values are, if they are returns.

    Attributes
    ----------
    values, dates, name, dropped, kind
        As above. The arrays are read-only.
    passed_over : tuple of int
        The lines of the file that hold a number but are no data, such as a total.

    Examples
    --------
    >>> import parzen as pz
    >>> pz.Series([4, 5], ["2008-10-23", "2008-10-24"], "Close")
    Series('Close', n=2, 2008-10-23 to 2008-10-24: [4., 5.])
    """

    def __init__(
        self,
        values: ArrayLike,
        dates: ArrayLike | None = None,
        name: str | None = None,
        dropped: int = 0,
        kind: ReturnKind | None = None,
    ) -> None:
        if not (isinstance(values, np.ndarray) and values.dtype.kind in "Mm" and values.ndim == 1):
            values = checks.float_vector(values, "values")
        clock = None if dates is None else every_date(dates).clock
        if dates is not None and clock is None:
            raise ValueError("The dates may have the day or the month first. Write the year first.")
        if clock is not None and clock.shape != values.shape:
            sizes = f"{values.size} values but {clock.size} dates"
            raise ValueError(f"There are {sizes}. Give one date for each value.")
        super().__init__(
            values.copy(),
            None if clock is None else clock.copy(),
            None if name is None else str(name),
            checks.whole(dropped, "dropped", 0),
            None if kind is None else return_kind(kind, "kind"),
        )

    @classmethod
    def _adopt(cls, *fields: Any, **named: Any) -> Series:
        """Wrap arrays that nobody else will write to, without copying or checking them."""
        self = cls.__new__(cls)
        _Fields.__init__(self, *fields, **named)
        return self

    def _with(self, **changes: Any) -> Series:
        return Series._adopt(**vars(self) | changes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Series._adopt, tuple(vars(self).values())

    def __len__(self) -> int:
        return self.values.size

    def __iter__(self) -> Iterator[float]:
        return iter(self.values.tolist() if self.values.dtype.kind == "f" else self.values)

    @overload
    def __getitem__(self, key: int | np.integer) -> float: ...
    @overload
    def __getitem__(self, key: slice | list[int] | NDArray[Any]) -> Series: ...
    def __getitem__(self, key: Any) -> Any:
        """Take one value, or a `Series` of the rows that a slice, mask or list selects."""
        values = self.values[key]
        if np.ndim(values) == 0:
            return float(values) if values.dtype.kind == "f" else values
        dates = None if self.dates is None else self.dates[key].reshape(-1)
        return self._with(values=values.reshape(-1), dates=dates)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        parts = [repr(self.name)] if self.name else []
        parts.append(f"n={len(self):,}")
        if self.dates is not None and len(self):
            parts.append(" to ".join(map(spell_date, self.dates[[0, -1]])))
        if self.dropped:
            parts.append(f"{self.dropped:,} dropped")
        if count := len(self.passed_over):
            parts.append(f"{count:,} line{'s' * (count > 1)} passed over")
        # NumPy would show a duration as a bare number.
        spans: Any = {"timedelta": lambda span: str(span.astype("m8[us]").item())}
        values = np.array2string(self.values, 200, 6, separator=", ", threshold=6, formatter=spans)
        return f"Series({', '.join(parts)}: {values})"

    def between(self, start: DateLike | None = None, end: DateLike | None = None) -> Series:
        """Keep the values dated from `start` to `end`, both included.

        Parameters
        ----------
        start, end : str, date or datetime64, optional
            Text is written year first: ``"1987"``, ``"1987-10"``, ``"1987-10-19"`` or
            ``"1987-10-19 16:00"``. A year, month or day as `end` includes all of it.

        Returns
        -------
        Series
            Empty if no date lies in the span.
        """
        if start is None and end is None:
            return self
        if self.dates is None:
            raise ValueError(f"{self.name or 'The series'} has no dates to choose rows by.")
        return self[within(self.dates, start, end)]

    def to_pandas(self) -> pd.Series:
        """Copy the values into a pandas series with the same name, indexed by the dates if any."""
        import pandas as pd

        return pd.Series(self.values, self.dates, name=self.name, copy=True)

    def plot(
        self, ax: Axes | None = None, *, label: str | None = None, **style: Unpack[Style]
    ) -> Axes:
        """Draw the values over time, or over their positions, and return the Axes.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw.
        label : str, optional
            For the legend. The default is the name.
        **style
            The line's colour, width and so on.
        """
        from parzen.plot.pictured import show
        from parzen.plot.timeline import over_time

        return show(lambda _: over_time(self.dates, self.values, self.name, label, **style), ax)
