"""The pictures of docs/models.md."""

from pathlib import Path

from matplotlib.figure import Figure

import parzen as pz

IMAGES = Path(__file__).parents[1] / "img"


def comparison():
    result = pz.compare(pz.log_returns(pz.datasets.sp500()))
    figure = Figure(figsize=(14, 9), layout="constrained")
    centre, tails, qq, losses = figure.subplots(2, 2).flat
    result.plot(centre).set_title("plot()")
    result.plot(tails, log=True).set_title("plot(log=True)")
    result.plot_qq(qq).set_title("plot_qq()")
    result.plot_tail(losses).set_title("plot_tail()")
    figure.savefig(IMAGES / "models_comparison.png", dpi=65)


if __name__ == "__main__":
    comparison()
