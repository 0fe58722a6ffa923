"""The commands' flags and help. Nothing here loads NumPy."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from parzen import __version__
from parzen.cli.options import (
    ESTIMATE,
    OUTPUT,
    Bins,
    By,
    Extras,
    Files,
    Input,
    Models,
    Output,
    Pair,
    Resolution,
    Smoothing,
    flag,
)

app = App(
    name="parzen",
    help="""Histograms, kernel density estimates and fitted models of a column of numbers.

    Examples of use:
      parzen demo
      parzen density prices.csv --returns log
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

Joint = Annotated[bool, Parameter(group=ESTIMATE, help="Take two --column together, in 2-D.")]
# A dataclass of flags that are all left out still needs a value.
_INPUT, _SMOOTHING, _OUTPUT = Input(), Smoothing(), Output()
_EXTRAS, _BINS, _MODELS = Extras(), Bins(), Models()


@app.command(sort_key=0)
def demo(
    *,
    output: Annotated[
        Path, Parameter(alias="-o", help="The folder to write to. The default is ./demo.")
    ] = Path("demo"),
) -> None:
    """Run a study of S&P 500 returns: eight figures, their numbers, and a report.

    Examples of use:
      parzen demo -o figures
    """
    from parzen.cli import pages

    pages.demo(output)


@app.command(sort_key=1)
def density(
    files: Files,
    /,
    *,
    source: Input = _INPUT,
    by: By = None,
    resolution: Resolution = None,
    smoothing: Smoothing = _SMOOTHING,
    joint: Joint = False,
    show: Output = _OUTPUT,
    extras: Extras = _EXTRAS,
) -> None:
    """Estimate a density with a kernel.

    Examples of use:
      parzen density prices.csv --returns log --xlim -0.04 0.04
      parzen density prices.csv --returns log --by year --ridgeline -o years.png
      parzen density losses.xlsx -c Amount --bounds 0 none --band -o losses.pdf
      parzen density "ticks/*.parquet" --returns log --json
    """
    from parzen.cli import density, outputs
    from parzen.cli import joint as pairs
    from parzen.cli.inputs import Request

    request = Request.of(files, source, by, resolution)
    work = pairs.density if joint else density.run
    outputs.deliver(request, show, lambda: work(request, smoothing, extras, show))


@app.command(sort_key=2)
def histogram(
    files: Files,
    /,
    *,
    source: Input = _INPUT,
    by: By = None,
    resolution: Resolution = None,
    bins: Bins = _BINS,
    joint: Joint = False,
    show: Output = _OUTPUT,
) -> None:
    """Count values into bins, as R or NumPy does.

    Examples of use:
      parzen histogram prices.csv --returns log --breaks 50 --xlim -0.04 0.04
      parzen histogram ages.csv --bins 0,18,65,120 -o counts.csv
    """
    from parzen.cli import histogram, outputs
    from parzen.cli import joint as pairs
    from parzen.cli.inputs import Request

    request = Request.of(files, source, by, resolution)
    work = pairs.histogram if joint else histogram.run
    outputs.deliver(request, show, lambda: work(request, bins, show))


@app.command(sort_key=3)
def compare(
    files: Files,
    /,
    *,
    source: Input = _INPUT,
    by: By = None,
    models: Models = _MODELS,
    smoothing: Smoothing = _SMOOTHING,
    show: Output = _OUTPUT,
) -> None:
    """Set the KDE beside fitted models, with their value at risk and expected shortfall.

    Examples of use:
      parzen compare prices.csv --returns log
      parzen compare prices.csv --returns log --from 1987 -o models.png
    """
    from parzen.cli import compare, outputs
    from parzen.cli.inputs import Request

    request = Request.of(files, source, by)
    options = models.keywords() | smoothing.keywords()
    outputs.deliver(request, show, lambda: compare.run(request, options, show))


@app.command(sort_key=4)
def bandwidth(
    files: Files,
    /,
    *,
    source: Input = _INPUT,
    by: By = None,
    resolution: Resolution = None,
    rule: Annotated[
        list[str] | None,
        Parameter(alias="--bw", group=ESTIMATE, help="A rule to apply. The default is all eight."),
    ] = None,
    show: Output = _OUTPUT,
) -> None:
    """Show the bandwidth that each rule chooses.

    Examples of use:
      parzen bandwidth prices.csv --returns log
      parzen bandwidth values.txt --rule sj --json
    """
    from parzen.cli import bandwidth, outputs
    from parzen.cli.inputs import Request

    request = Request.of(files, source, by, resolution)
    outputs.deliver(request, show, lambda: bandwidth.run(request, rule, show))


@app.command(sort_key=5)
def report(
    files: Files,
    /,
    *,
    source: Input = _INPUT,
    models: Models = _MODELS,
    smoothing: Smoothing = _SMOOTHING,
    output: Annotated[
        Path, Parameter(alias="-o", group=OUTPUT, help="The page. The default is report.html.")
    ] = Path("report.html"),
    json: Annotated[bool, Parameter(group=OUTPUT, help="Also print its figures as JSON.")] = False,
    xlim: Annotated[
        Pair | None, flag("The range of the densities.", "LOW HIGH", group=OUTPUT)
    ] = None,
) -> None:
    """Write one HTML page that works offline: shape, models, tails and risk.

    Examples of use:
      parzen report prices.csv --returns log -o report.html
    """
    from parzen.cli import pages
    from parzen.cli.inputs import Request

    show = Output(output=output, json=json, xlim=xlim)
    pages.report(Request.of(files, source), models.keywords() | smoothing.keywords(), show)


@app.command(sort_key=6)
def sketch(
    files: Files,
    /,
    *,
    source: Input = _INPUT,
    resolution: Resolution = None,
    output: Annotated[Path, Parameter(alias="-o", group=OUTPUT, help="The sketch to write.")],
    json: Annotated[bool, Parameter(group=OUTPUT, help="Print its figures as JSON.")] = False,
) -> None:
    """Summarise any amount of data in a small file, or merge such files.

    Examples of use:
      parzen sketch monday.csv --returns log -o monday.sketch
      parzen sketch monday.sketch tuesday.sketch -o week.sketch
      parzen density week.sketch
    """
    from parzen.cli import sketch
    from parzen.cli.inputs import Request

    sketch.run(Request.of(files, source, resolution=resolution), output, json)
