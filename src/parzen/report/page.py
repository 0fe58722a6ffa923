"""One self-contained HTML page about a sample: its shape, the models that fit it, its risk."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from parzen import __version__
from parzen._utils.text import percent
from parzen.analysis.compare.pictures import ComparisonPictures as Charts
from parzen.data.series import _spell
from parzen.plot.timeline import over_time
from parzen.report import figures
from parzen.report.svg import SIZE, Drawing

if TYPE_CHECKING:
    from parzen.analysis.compare.result import Comparison
    from parzen.data.series import Series
    from parzen.sample import Sample


def render(
    series: Series,
    sample: Sample,
    comparison: Comparison,
    source: str,
    *,
    notes: Iterable[str] = (),
    xlim: tuple[float, float] | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> bytes:
    """Write the page, as UTF-8.

    Parameters
    ----------
    series, sample, comparison
        The same values: in time order, checked with their weights, and compared.
    source : str
        Where they came from, such as a file's name.
    notes : iterable of str
        What the reader should know about how they were read.
    xlim : (float, float), optional
        The range of the histogram and the models. The default is the centre.
    progress : callable
        Gets the share of the work that is done.
    """
    import jinja2

    if (missing := np.isnan(series.values)).any():
        series = series[~missing]
    kde = comparison.kde
    models = Charts._chart(comparison, xlim=xlim)
    smoothing, curves = figures.smoothing(sample, kde, models.x, progress)
    fit, *risk = comparison.tables()
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = pages.get_template("page.html").render(
        title=series.name or "Values",
        source=source,
        period=None if series.dates is None else [_spell(series.dates[i]) for i in (0, -1)],
        facts=_facts(sample, comparison),
        verdict=_verdict(comparison),
        reading_notes=list(notes),
        over_time=Drawing(over_time(series.dates, series.values, series.name, label="")),
        smoothing=smoothing,
        curves=curves,
        kernel=kde.kernel,
        step=figures.ADJUSTMENTS.index(1),
        models=Drawing(models),
        log_models=Drawing(Charts._chart(comparison, log=True)),
        lower_tail=Drawing(Charts._tail_chart(comparison)),
        quantiles=comparison.models and Drawing(Charts._qq_chart(comparison)),
        fit=fit,
        risk=risk,
        notes=comparison.notes(),
        size=SIZE,
        version=__version__,
    )
    return page.encode(errors="replace")


def _facts(sample: Sample, comparison: Comparison) -> dict[str, str]:
    summary = sample.summary
    figures = {
        "Mean": summary.mean,
        "Standard deviation": sample.sd,
        "Lowest": summary.low,
        "Median": sample.quantiles(0.5)[0],
        "Highest": summary.high,
    }
    # Enough digits to tell the figures apart, when they lie far from zero.
    digits = 4 + int(np.log10(max(abs(summary.mean) / (sample.sd or np.inf), 1)))
    return {
        "Observations": f"{sample.n:,}",
        "Missing, left out": f"{sample.dropped:,}",
        **{name: f"{value:.{digits}g}".replace("-", "−") for name, value in figures.items()},
        "Best model by AIC": comparison.best or "none",
    }


def _verdict(comparison: Comparison) -> str | None:
    """How often the losses went beyond each model's highest VaR."""
    level = max(risk.level for risk in comparison.historical)
    fitted = [(e.title, r) for e in comparison.entries[1:] for r in e.risk if r.level == level]
    if not fitted:
        return None
    counts = ", ".join(f"{risk.beyond:,.0f} for the {name}" for name, risk in fitted)
    return (
        f"About {fitted[0][1].expected_beyond:,.1f} observations should lose more than a "
        f"{percent(level)} value at risk. The actual number is {counts}."
    )
