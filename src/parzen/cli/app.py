"""The commands and their help. Each loads its work when it runs, so that help needs no NumPy."""

from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import App, Parameter

from parzen import __version__
from parzen.cli.options import (
    OUTPUT,
    PICTURE,
    Bins,
    Domain,
    Extras,
    Files,
    Fitting,
    Grouping,
    History,
    Horizon,
    Input,
    Joint,
    Looks,
    Models,
    Output,
    Pair,
    Rules,
    Sketching,
    Smoothing,
    View,
    Weights,
    flag,
    given,
    keywords,
    signed,
)

app = App(
    name="parzen",
    help="""The density of a column of numbers: kernel estimates, fitted models and forecasts.

    Examples of use:
      parzen demo
      parzen fit values.csv
      parzen report prices.csv --returns log -o report.html
    """,
    version=__version__,
    help_format="plaintext",
    default_parameter=Parameter(negative=(), show_default=False),
    result_action="return_value",
    print_error=False,
    exit_on_error=False,
    suppress_keyboard_interrupt=False,
)


def _request(files: list[str], *records: Any) -> Any:
    from parzen.cli.inputs import Request

    return Request(files, given(*records))


@app.command(sort_key=0)
def demo(
    *,
    output: Annotated[
        Path, Parameter(alias="-o", help="The folder to write to. The default is ./demo.")
    ] = Path("demo"),
) -> None:
    """Run a study of S&P 500 returns: its figures, their numbers, and a report.

    Examples of use:
      parzen demo -o figures
    """
    from parzen.cli import pages

    pages.demo(output)


@app.command(sort_key=1)
def fit(
    files: Files,
    /,
    *,
    source: Input = Input(),
    groups: Grouping = Grouping(),
    sketching: Sketching = Sketching(),
    fitting: Fitting = Fitting(),
    show: Output = Output(),
    extras: Extras = Extras(),
    looks: Looks = Looks(),
) -> None:
    """Estimate the true density as closely as can be, or fit a named family.

    Examples of use:
      parzen fit rain.csv --band -o rain.png
      parzen fit claims.csv --family gpd --threshold 10
    """
    from parzen.cli import curves

    request = _request(files, source, groups, sketching)
    curves.fit(request, keywords(fitting), keywords(extras), keywords(looks), show)


@app.command(sort_key=2)
def density(
    files: Files,
    /,
    *,
    source: Input = Input(),
    groups: Grouping = Grouping(),
    sketching: Sketching = Sketching(),
    smoothing: Smoothing = Smoothing(),
    pairs: Joint = Joint(),
    show: Output = Output(),
    extras: Extras = Extras(),
    looks: Looks = Looks(),
) -> None:
    """Estimate a density with a kernel.

    Examples of use:
      parzen density prices.csv --returns log --xlim -0.04 0.04
      parzen density prices.csv --returns log --by year --kind violin -o years.png
      parzen density losses.xlsx -c Amount --log-x --band -o losses.pdf
      parzen density "ticks/*.parquet" --returns log --json
    """
    from parzen.cli import curves, joint

    request = _request(files, source, groups, sketching, pairs)
    work = joint.density if pairs.joint else curves.density
    work(request, keywords(smoothing), keywords(extras), keywords(looks), show)


@app.command(sort_key=3)
def histogram(
    files: Files,
    /,
    *,
    source: Input = Input(),
    groups: Grouping = Grouping(),
    sketching: Sketching = Sketching(),
    bins: Bins = Bins(),
    pairs: Joint = Joint(),
    show: Output = Output(),
    looks: Looks = Looks(),
) -> None:
    """Count values into bins.

    Examples of use:
      parzen histogram prices.csv --returns log --breaks 50 --xlim -0.04 0.04
      parzen histogram ages.csv --bins 0,18,65,120 -o counts.csv
    """
    from parzen.cli import histogram, joint

    request = _request(files, source, groups, sketching, pairs)
    work = joint.histogram if pairs.joint else histogram.run
    work(request, keywords(bins), keywords(looks), show)


@app.command(sort_key=4)
def compare(
    files: Files,
    /,
    *,
    source: Input = Input(),
    groups: Grouping = Grouping(),
    models: Models = Models(),
    smoothing: Smoothing = Smoothing(),
    show: Output = Output(),
    view: View = View(),
    plot: Annotated[
        Literal["density", "qq", "tail"],
        flag(PICTURE, "Draw the densities (the default), the QQ plot or the tail."),
    ] = "density",
) -> None:
    """Fit models, say whether the best one fits, and tabulate the tail of each.

    Examples of use:
      parzen compare prices.csv --returns log --value 1e6
      parzen compare claims.csv --tail upper --plot tail -o tail.png
    """
    from parzen.cli import compare

    request = _request(files, source, groups)
    compare.run(request, keywords(models, smoothing), plot, keywords(view), show)


@app.command(sort_key=5)
def forecast(
    files: Files,
    /,
    *,
    source: Input = Input(),
    ahead: Horizon = Horizon(),
    show: Output = Output(),
    view: View = View(),
) -> None:
    """Give the next return's density, value at risk and expected shortfall.

    Examples of use:
      parzen forecast prices.csv --returns log --horizon 10
      parzen forecast stocks.csv --portfolio AAPL=0.6,MSFT=0.4 --value 1e6
    """
    from parzen.cli import forecasts

    forecasts.forecast(_request(files, source), keywords(ahead), keywords(view), show)


@app.command(sort_key=6)
def backtest(
    files: Files,
    /,
    *,
    source: Input = Input(),
    history: History = History(),
    show: Output = Output(),
    plot: Annotated[
        Literal["returns", "cdf"],
        flag(PICTURE, "Draw the returns with the VaR (the default), or each day's cdf value."),
    ] = "returns",
) -> None:
    """Forecast each day from the days before it, and test the results.

    Examples of use:
      parzen backtest prices.csv --returns log -o backtest.png
      parzen backtest prices.csv --every week --window 250
    """
    from parzen.cli import forecasts

    forecasts.backtest(_request(files, source), keywords(history), plot, show)


@app.command(sort_key=7)
def report(
    files: Files,
    /,
    *,
    source: Input = Input(),
    weights: Weights = Weights(),
    models: Models = Models(),
    smoothing: Smoothing = Smoothing(),
    output: Annotated[
        Path, flag(OUTPUT, "The page. The default is report.html.", alias="-o")
    ] = Path("report.html"),
    json: Annotated[bool, flag(OUTPUT, "Also print its figures as JSON.")] = False,
    xlim: Annotated[Pair | None, signed(PICTURE, "The range of the densities.", "LOW HIGH")] = None,
) -> None:
    """Write one HTML page that works offline: the shape, the models and the extremes.

    Examples of use:
      parzen report prices.csv --returns log -o report.html
    """
    from parzen.cli import pages

    request, view = _request(files, source, weights), keywords(View(xlim=xlim))
    pages.report(request, keywords(models, smoothing), view.get("xlim"), output, json)


@app.command(sort_key=8)
def bandwidth(
    files: Files,
    /,
    *,
    source: Input = Input(),
    groups: Grouping = Grouping(),
    sketching: Sketching = Sketching(),
    rules: Rules = Rules(),
    domain: Domain = Domain(),
    show: Output = Output(),
    view: View = View(),
) -> None:
    """Show the bandwidth that each rule chooses.

    Examples of use:
      parzen bandwidth prices.csv --returns log
      parzen bandwidth values.txt --rule sj --json
    """
    from parzen.cli import bandwidth

    request = _request(files, source, groups, sketching)
    bandwidth.run(request, rules.rules, keywords(domain), keywords(view), show)


@app.command(sort_key=9)
def sketch(
    files: Files,
    /,
    *,
    source: Input = Input(),
    weights: Weights = Weights(),
    sketching: Sketching = Sketching(),
    output: Annotated[Path, flag(OUTPUT, "The sketch to write.", alias="-o")],
    json: Annotated[bool, flag(OUTPUT, "Print its figures as JSON.")] = False,
) -> None:
    """Summarise any amount of data in a small file, or merge such files.

    Examples of use:
      parzen sketch monday.csv --returns log -o monday.sketch
      parzen sketch monday.sketch tuesday.sketch -o week.sketch
      parzen density week.sketch
    """
    from parzen.cli import sketch

    sketch.run(_request(files, source, weights, sketching), output, json)
