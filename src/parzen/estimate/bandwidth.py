"""`bandwidth`: the bandwidth alone."""

from numpy.typing import ArrayLike

from parzen._utils.threads import takes_workers
from parzen._utils.typedefs import NanPolicy
from parzen.kde.layers import chosen_bandwidth
from parzen.kde.recipe import Bounds, make_recipe
from parzen.kde.rules.registry import RuleName, rule_name
from parzen.sample import as_sample


@takes_workers
def bandwidth(
    x: ArrayLike,
    rule: RuleName | None = None,
    *,
    bounds: Bounds | None = None,
    period: float | None = None,
    weights: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> float:
    """Choose a bandwidth from the data.

    The result is the kernel's standard deviation, so it suits every kernel. It scales with the
    data's units, and far outliers do not disturb it.

    Parameters
    ----------
    x : array_like of shape (n,)
        Real values, not all equal.
    rule : str, optional
        The default is that of `density`: ``"auto"``, knowing any natural bounds. Or, in any case:

        - ``"auto"``: the most accurate over many shapes, and safe on tied or rounded values.
          It knows the bounds, and always has an answer.
        - ``"nrd0"`` or ``"silverman"``: 0.9 min(sd, IQR/1.34) n^(−1/5), R's default.
          It oversmooths a density with several peaks.
        - ``"nrd"`` or ``"scott"``: the same with 1.06, which is best for a normal density.
        - ``"sj"``, ``"sj-dpi"``: Sheather and Jones's solve-the-equation and direct plug-in
          rules, with R's constants.
        - ``"ucv"``, ``"bcv"``: unbiased and biased cross-validation (Scott and Terrell).
        - ``"isj"``: the improved Sheather–Jones rule (Botev and others).
    bounds, period
        As for `density`.
    weights : array_like of shape (n,), optional
        Relative weights. Rules then use Kish's effective sample size.
    counts : array_like of shape (n,), optional
        Whole repeat counts, which give the same result as repeating the rows.
    nan_policy : {"raise", "omit"}, default "raise"
        Whether to refuse missing values or leave them out.
    workers : int, optional
        The most threads to use; by default, all cores. The result does not depend on it.

    Returns
    -------
    float
        The bandwidth, in the units of `x`.

    Raises
    ------
    ValueError
        If the values have no spread, or if ``"ucv"``, ``"bcv"`` or ``"isj"`` has no solution for
        them. The end of a search is never returned in place of an optimum.

    References
    ----------
    - Silverman, B. W. (1986). Density Estimation for Statistics and Data Analysis.
    - Sheather, S. J. and Jones, M. C. (1991). A reliable data-based bandwidth selection
      method for kernel density estimation. J. R. Statist. Soc. B 53(3), 683-690.
    - Scott, D. W. and Terrell, G. R. (1987). Biased and unbiased cross-validation in density
      estimation. J. Amer. Statist. Assoc. 82(400), 1131-1146.
    - Botev, Z. I., Grotowski, J. F. and Kroese, D. P. (2010). Kernel density estimation via
      diffusion. Ann. Statist. 38(5), 2916-2957.

    Examples
    --------
    >>> import parzen as pz
    >>> returns = pz.log_returns(pz.datasets.sp500())
    >>> round(pz.bandwidth(returns, "sj"), 6)
    0.001536
    """
    recipe = make_recipe(None if rule is None else rule_name(rule), bounds=bounds, period=period)
    return chosen_bandwidth(as_sample(x, weights, counts, nan_policy), recipe)
