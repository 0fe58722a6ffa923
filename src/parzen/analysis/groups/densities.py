"""One density for each group of rows, each year or each column."""

from __future__ import annotations

import warnings
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from parzen._utils.threads import takes_workers
from parzen.analysis.groups.result import Groups, shares_of
from parzen.data.groups import grouped
from parzen.data.split import estimate_each, omissions
from parzen.estimate.density import density

if TYPE_CHECKING:
    from parzen._utils.typedefs import NanPolicy
    from parzen.data.series import ReturnKind


@takes_workers
def densities(
    data: Any,
    columns: Hashable | list[Hashable] | None = None,
    *,
    by: Any = None,
    returns: ReturnKind | None = None,
    dates: Any = None,
    weights: Any = None,
    counts: Any = None,
    nan_policy: NanPolicy = "raise",
    **density_options: Any,
) -> Groups:
    """Estimate one density for each group of rows, each year or each column.

    Rows with no label, and groups too small or constant to estimate, are left out with a
    warning, and recorded in the result.

    Parameters
    ----------
    data : data frame, mapping or series
        A pandas or Polars frame; a mapping from names to values; or one series.
    columns : name or list of names, optional
        The columns of values. The default is every numeric column that has no other role.
    by : name, "year" or array_like, optional
        The column of labels, the calendar year of the dates, or a label for each row.
    returns : "log" or "simple", optional
        The values are prices. Returns are taken in date order within each label's rows, but
        before splitting by year.
    dates : name or array_like, optional
        The default is the one column of dates, or else a dated index.
    weights, counts : name or array_like, optional
        As in `density`. A return has the weight of its later price.
    nan_policy : {"raise", "omit"}
        What to do with missing values.
    **density_options
        Passed to `density`. A rule chooses each group's own bandwidth.

    Returns
    -------
    Groups
        Keyed by label, by column, or with both by `(column, label)`.

    Examples
    --------
    >>> import parzen as pz
    >>> years = pz.densities(pz.datasets.sp500(), by="year", returns="log")
    >>> years[1987].n
    253
    """
    rows = grouped(
        data,
        columns,
        by=by,
        returns=returns,
        dates=dates,
        weights=weights,
        counts=counts,
        nan_policy=nan_policy,
    )
    samples, unlabelled = rows.samples(), rows.unlabelled
    made, skipped = estimate_each(samples, lambda sample: density(sample, **density_options))
    if notes := omissions(skipped, unlabelled):
        warnings.warn(" ".join(notes), stacklevel=2)
    return Groups(made, shares_of({label: samples[label] for label in made}), skipped, unlabelled)
