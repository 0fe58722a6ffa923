"""`parzen report` and `parzen demo`."""

import io
from pathlib import Path
from typing import Any

from parzen._utils import checks
from parzen._utils.text import as_text, printable
from parzen.analysis.compare.compare import compare
from parzen.analysis.compare.result import Comparison
from parzen.cli import messages, outputs, terminal
from parzen.cli.compare import compared
from parzen.cli.inputs import Request
from parzen.report.page import render
from parzen.sample import as_sample


def report(request: Request, options: dict[str, Any], xlim: Any, path: Path, json: bool) -> None:
    if request.grouped:
        raise ValueError("A report is about one column. Give one --column.")
    if request.sketches:
        raise ValueError("A report needs the values themselves, which a sketch does not keep.")
    outputs.check_target(path, request, (".html", ".htm"))
    xlim = xlim and checks.interval(xlim, "xlim")
    batch = compared(request, options)
    first, *others = ("Standard input" if f == "-" else Path(f).name for f in request.files)
    with terminal.progress("Smoothing") as advance:
        page = render(
            batch.data.series(),
            batch.samples[None],
            batch.first,
            first + f" and {len(others):,} more" * bool(others),
            notes=map(messages.flagged, batch.notes()),
            xlim=xlim,
            progress=advance,
        )
    outputs.write(path, page)
    text = outputs.as_json(batch.facts(Comparison.to_dict)) if json else ""
    outputs.finish(batch.notes(), path, text)


def demo(folder: Path) -> None:
    from matplotlib.figure import Figure

    from parzen.cli import study

    if folder.exists() and not folder.is_dir():
        raise ValueError(f"-o {folder} is a file. Name a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    parts = []
    with terminal.progress("Drawing") as advance:
        for name, step in study.STEPS.items():
            tables = step.draw(figure := Figure(figsize=step.size, layout="constrained"))
            figure.savefig(picture := io.BytesIO(), format="png", dpi=150)
            outputs.write(path := folder / f"{name}.png", picture.getvalue())
            parts.append(f"== {printable(str(path))} ==\n{as_text(tables)}")
            advance(len(parts) / (len(study.STEPS) + 1))
        returns = study.returns()
        source = "Adjusted closes from Yahoo! Finance, through OpenIntro"
        page = render(returns, as_sample(returns), compare(returns), source)
        outputs.write(path := folder / "report.html", page)
    print("\n\n".join([*parts, f"== {printable(str(path))} =="]))
