"""Estimates of timestamps and durations: an estimate of plain numbers, behind a clock."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from parzen._utils.frames import as_frame, library_of
from parzen.data.clock import Clock, as_times, holds_times, round_a_circle
from parzen.data.series import Series
from parzen.distribution.contract import Distribution
from parzen.distribution.pictures import TimedPictures
from parzen.plot.times import spell

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from parzen._utils.typedefs import FloatArray, Seed, Tail

Estimator = TypeVar("Estimator", bound=Callable[..., Any])

_LENGTHS = "bw", "h", "period", "step", "scale"
_PLACES = "bounds", "range", "threshold", "edges", "loc"


@Distribution.register
class Timed(TimedPictures):
    """What `density`, `histogram` and `fit` give for timestamps or durations.

    It has the estimate's methods and attributes. Places are timestamps or durations, as the data
    was; widths such as `bw` are durations; densities are per second; and infinity is NaT.
    Text such as "2024-01-31" is a timestamp too. If the data has a time zone, text and single
    answers are in that zone, and NumPy's timestamps are in UTC.
    """

    def __init__(self, numbers: Distribution, clock: Clock, library: str | None = None) -> None:
        self._numbers: Any = numbers
        self._clock, self._library = clock, library

    def pdf(self, x: object) -> Any:
        """The density per second at the times `x`."""
        return self._numbers.pdf(self._clock.numbers(x)) / self._clock.seconds

    __call__ = pdf

    def logpdf(self, x: object) -> Any:
        """The logarithm of the density at the times `x`."""
        return self._numbers.logpdf(self._clock.numbers(x)) - np.log(self._clock.seconds)

    def cdf(self, x: object) -> Any:
        """The probability of a time at or before `x`."""
        return self._numbers.cdf(self._clock.numbers(x))

    def sf(self, x: object) -> Any:
        """The probability of a time after `x`."""
        return self._numbers.sf(self._clock.numbers(x))

    def ppf(self, p: ArrayLike) -> Any:
        """The time by which the probability reaches `p`."""
        return self._clock.times(self._numbers.ppf(p))

    def sample(self, size: int | tuple[int, ...], rng: Seed = None) -> Any:
        """Draw `size` random times. `rng` is a seed or a NumPy `Generator`."""
        return self._clock.times(self._numbers.sample(size, rng))

    def mean(self) -> Any:
        """The expected time."""
        return self._clock.times(self._numbers.mean())

    def var(self) -> float:
        """The variance, in seconds squared."""
        return float(self._numbers.var() * self._clock.seconds**2)

    def support(self) -> tuple[Any, ...]:
        """The earliest and the latest possible time."""
        return tuple(map(self._clock.times, self._numbers.support()))

    def value_at_risk(self, level: ArrayLike, tail: Tail = "lower") -> Any:
        """For durations, the value at risk at `level` in that `tail`."""
        return self._loss(self._numbers.value_at_risk(level, tail))

    def expected_shortfall(self, level: ArrayLike, tail: Tail = "lower") -> Any:
        """For durations, the expected shortfall at `level` in that `tail`."""
        return self._loss(self._numbers.expected_shortfall(level, tail))

    def grid(
        self, n: int = 512, *, range: tuple[object, object] | None = None, **options: float
    ) -> tuple[NDArray[Any], FloatArray]:
        """The density at `n` even times, over `range` if given. `options` may hold `cut`."""
        ends = to_numbers(self._clock, "range", range)
        return self._outline(*self._numbers.grid(n, range=ends, **options))

    def curve(self) -> tuple[NDArray[Any], FloatArray]:
        """Times and densities whose straight joins show the true shape."""
        return self._outline(*self._numbers.curve())

    def to_frame(self, n: int | None = None, *, range: tuple[object, object] | None = None) -> Any:
        """The estimate's data frame, with `n` rows and over `range` if those are given."""
        import narwhals as nw

        given = {"n": n, "range": to_numbers(self._clock, "range", range)}
        options = {name: value for name, value in given.items() if value is not None}
        frame = nw.from_native(self._numbers.to_frame(**options), eager_only=True)
        kinds = {"density": "density", "count": "counts"}  # The other columns hold places.
        columns = (
            (name, self._as_time(kinds.get(name, "edges"), frame[name].to_numpy()))
            for name in frame.columns
        )
        return as_frame(columns, self._library, self._clock.zone)

    def modes(self, prominence: float | None = None) -> Any:
        """The times of the peaks, highest first, of at least that `prominence`."""
        limit = {} if prominence is None else {"prominence": prominence}
        return self._clock.times(self._numbers.modes(**limit))

    def hdr(self, mass: float) -> Any:
        """The shortest set of intervals that holds `mass`, one in each row."""
        return self._clock.times(self._numbers.hdr(mass))

    def band(self, at: object, level: float = 0.95, **options: Any) -> tuple[Any, ...]:
        """A confidence band at `level` for the times `at`, with the estimate's own `options`."""
        limits = self._numbers.band(self._clock.numbers(at, "at"), level, **options)
        return tuple(limit / self._clock.seconds for limit in limits)

    def standard_error(self, at: object) -> Any:
        """The standard error of the density at the times `at`."""
        return self._numbers.standard_error(self._clock.numbers(at, "at")) / self._clock.seconds

    @property
    def atoms(self) -> dict[Any, float]:
        """Each time that holds a point mass, and its probability."""
        return {self._clock.times(at): mass for at, mass in self._numbers.atoms.items()}

    @property
    def label(self) -> str:
        """A short description, as legends show it."""
        names_places = any(getattr(self._numbers, name, None) for name in ("bounds", "loc"))
        units = _counted_in(self._clock) if names_places else self._clock.units
        return f"{self._numbers.label}, in {units}"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._as_time(name, getattr(self._numbers, name))

    def __repr__(self) -> str:
        return f"Timed({self._numbers!r}, in {_counted_in(self._clock)})"

    def _as_time(self, name: str, value: Any) -> Any:
        """An attribute of the estimate of numbers, in this one's units."""
        clock = self._clock
        if value is None or (name in ("bw", "h") and self._numbers.transform):
            return value
        if name in ("params", "parameters"):
            return {key: self._as_time(key, each) for key, each in value.items()}
        if name == "standard_errors":
            timed = (*_LENGTHS, *_PLACES)
            return {k: clock.durations(each) if k in timed else each for k, each in value.items()}
        if name == "bounds":
            return tuple(self._as_time("loc", end) for end in value)
        if name in _PLACES or name in _LENGTHS:
            return clock.times(value) if name in _PLACES else clock.durations(value)
        return value / clock.seconds if name == "density" else value

    def _outline(self, x: FloatArray, y: FloatArray) -> tuple[NDArray[Any], FloatArray]:
        return self._clock.times(x), y / self._clock.seconds

    def _loss(self, number: object) -> Any:
        if self._clock.origin is not None:
            raise TypeError("A timestamp is no loss, and has no value at risk. Use ppf.")
        return self._clock.durations(number)


def _counted_in(clock: Clock) -> str:
    """What the clock's numbers mean, such as "days from 2024-03-04"."""
    return clock.units if clock.origin is None else f"{clock.units} from {spell(clock, 0)}"


def takes_times(estimator: Estimator) -> Estimator:
    """Let an estimator of numbers, whose first argument is `x`, take timestamps and durations."""

    @wraps(estimator)
    def estimate(x: Any, *arguments: Any, **options: Any) -> Any:
        if not holds_times(x):
            return estimator(x, *arguments, **options)
        given = signature(estimator).bind(x, *arguments, **options)
        times, clock = on_a_clock(x, given.arguments.get("period"))
        given.arguments.update(options_as_numbers(clock, given.arguments))
        title = getattr(x, "name", None)
        given.arguments["x"] = Series(clock.numbers(times), name=title or None)
        try:
            return Timed(estimator(*given.args, **given.kwargs), clock, library_of(x))
        except ValueError as error:
            error.add_note(f"Any values named here are in {_counted_in(clock)}.")
            raise

    return cast("Estimator", estimate)


def on_a_clock(x: Any, period: object) -> tuple[NDArray[Any], Clock]:
    """The times in NumPy's form, within one `period` if that is given; and a clock for them."""
    if period is None:
        times, zone = as_times(x)
        return times, Clock.of(times, zone)
    length = Clock(None, np.timedelta64(1, "s"), None).checked(period, "period", "m")
    return round_a_circle(x) % length, Clock.of(length)


def options_as_numbers(clock: Clock, options: dict[str, Any]) -> dict[str, Any]:
    """An estimator's options, with numbers in place of times."""
    plain = ("bw", "h") if options.get("transform") else ()  # On that scale they have no unit.
    return {k: v if k in plain else to_numbers(clock, k, v) for k, v in options.items()}


def to_numbers(clock: Clock, name: str, value: Any) -> Any:
    """An option's value, with numbers in place of times."""
    if value is None or callable(value) or (name == "bw" and isinstance(value, str)):
        return value
    if name in _LENGTHS:
        return float(clock.lengths(value, name))
    if name in ("bounds", "range"):
        if np.ndim(value) != 1:
            return value  # The estimator will ask for a pair.
        return [None if end is None else float(clock.numbers(end, name)) for end in value]
    edges = name in ("bins", "breaks") and not isinstance(value, str) and np.ndim(value)
    return clock.numbers(value, name)[()] if edges or name in _PLACES else value
