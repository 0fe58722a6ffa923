"""`parzen report` and `parzen demo`."""

from pathlib import Path
from typing import Any

from parzen._utils import checks
from parzen.analysis.compare.compare import compare
from parzen.analysis.compare.result import Comparison
from parzen.cli import outputs, terminal
from parzen.cli.compare import compared
from parzen.cli.inputs import Request
from parzen.cli.options import Output
from parzen.report.page import render
from parzen.sample import as_sample


def report(request: Request, options: dict[str, Any], show: Output) -> None:
    assert show.output
    if request.grouped:
        raise ValueError("A report is about one column. Give one --column.")
    if request.sketches:
        raise ValueError("A report needs the values themselves, which a sketch does not keep.")
    outputs.check_target(show.output, request, (".html", ".htm"))
    xlim = show.xlim and checks.interval(show.xlim, "xlim")
    data, batch = compared(request, options)
    first, *others = ("Standard input" if f == "-" else Path(f).name for f in request.files)
    with terminal.progress("Smoothing") as advance:
        page = render(
            data.tables[None].oldest_first().series(keep_missing=True),
            batch.samples[None],
            batch.estimates[None],
            first + f" and {len(others):,} more" * bool(others),
            notes=batch.notes,
            xlim=xlim,
            progress=advance,
        )
    outputs.write(show.output, page)
    text = outputs.as_json(batch.facts(Comparison.to_dict)) if show.json else ""
    outputs.finish(batch.notes, show.output, text)


def demo(folder: Path) -> None:
    from parzen.cli import study

    if folder.exists() and not folder.is_dir():
        raise ValueError(f"-o {folder} is a file. Name a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    parts = []
    with terminal.progress("Drawing") as advance:
        for name, step in study.STEPS.items():
            contents, tables = outputs.picture(step.draw, step.size, ".png")
            outputs.write(path := folder / f"{name}.png", contents)
            numbers = "\n\n".join(terminal.table(*table) for table in tables)
            parts.append(f"== {terminal.printable(str(path))} ==\n{numbers}")
            advance(len(parts) / (len(study.STEPS) + 1))
        sample = as_sample(returns := study.returns())
        source = "Adjusted closes from Yahoo! Finance, through OpenIntro"
        outputs.write(folder / "report.html", render(returns, sample, compare(sample), source))
    print("\n\n".join([*parts, f"== {terminal.printable(str(folder / 'report.html'))} =="]))
