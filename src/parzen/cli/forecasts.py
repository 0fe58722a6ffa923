"""`parzen forecast` and `parzen backtest`."""

from functools import partial
from typing import Any

import parzen as pz
from parzen._utils.text import as_text
from parzen.cli import outputs
from parzen.cli.batch import dropped_note
from parzen.cli.inputs import Request, refuse_prices
from parzen.cli.options import Output
from parzen.data.series import Series


def forecast(request: Request, options: dict[str, Any], view: dict[str, Any], show: Output) -> None:
    outputs.check(request, show, view)
    returns, notes = _returns(request)
    levels = [options.pop("levels")] if "levels" in options else []
    made = pz.forecast(returns, **options)

    def rows() -> list[list[object]]:
        risk = made.to_dict(*levels)["risk"]
        return [list(risk[0]), *(list(row.values()) for row in risk)]

    result = outputs.Result(
        notes,
        lambda: as_text(made.tables(*levels), made.notes()),
        lambda: made.to_dict(*levels) | dict(zip(("x", "density"), made.curve(), strict=True)),
        rows,
        partial(made._chart, **view),
    )
    outputs.deliver(result, show)


def backtest(request: Request, options: dict[str, Any], plot: str, show: Output) -> None:
    outputs.check(request, show)
    if plot != "returns":
        outputs.need_picture(show, plot)
    returns, notes = _returns(request)
    made = pz.backtest(returns, **options)

    def rows() -> list[Any]:
        columns = made.columns()
        return [list(columns), *zip(*columns.values(), strict=True)]

    chart = made._chart if plot == "returns" else made._cdf_chart
    result = outputs.Result(notes, made.__repr__, made.to_dict, rows, chart, text_chart=False)
    outputs.deliver(result, show)


def _returns(request: Request) -> tuple[Series, list[str | Warning]]:
    if request.grouped:
        raise ValueError("A forecast is of one series. Give one --column, or a --portfolio.")
    if request.sketches:
        raise ValueError("A forecast needs the returns in order, which a sketch does not keep.")
    if len(request.files) > 1:
        raise ValueError("A forecast is of one series, and files would be pooled. Give one file.")
    refuse_prices(data := request.load(sketch=False))
    returns = data.series()
    return returns, [*data.notes, *dropped_note(returns.dropped)]
