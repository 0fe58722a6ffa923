"""The pictures of docs/forecast.md."""

from pathlib import Path

from matplotlib.figure import Figure

import parzen as pz

IMAGES = Path(__file__).parents[1] / "img"
RETURNS = pz.log_returns(pz.datasets.sp500())


def october():
    figure = Figure(figsize=(8, 4), layout="constrained")
    ax = figure.subplots()
    for day in ("1987-08-14", "1987-10-16", "1987-10-19"):
        pz.forecast(RETURNS.between(end=day)).plot(ax, xlim=(-0.25, 0.15), log=True)
    figure.savefig(IMAGES / "forecast_october.png", dpi=90)


def record():
    result = pz.backtest(RETURNS)
    figure = Figure(figsize=(11, 4), layout="constrained")
    over_time, histogram = figure.subplots(1, 2, width_ratios=(2, 1))
    result.plot(over_time).set_title("plot()")
    result.plot_cdf_values(histogram).set_title("plot_cdf_values()")
    figure.savefig(IMAGES / "forecast_backtest.png", dpi=90)


if __name__ == "__main__":
    october()
    record()
