"""Pictures and tables as HTML, for notebooks."""

from __future__ import annotations

import io
from base64 import b64encode
from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def thumbnail(draw: Callable[[Axes], object], description: str) -> str:
    """Draw on a small figure that pyplot never sees, and return it as an `<img>`."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.4, 2.5))
    ax = figure.add_axes((0.16, 0.2, 0.81, 0.72))
    draw(ax)
    ax.locator_params(nbins=5)
    if legend := ax.get_legend():
        legend.remove()
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=150)
    source = "data:image/png;base64," + b64encode(picture.getvalue()).decode()
    return f'<img src="{source}" alt="{escape(description)}" width="330">'


def html_text(text: str) -> str:
    """Escape `text` so that a notebook shows it as written."""
    # An element of its own for each $ keeps Jupyter from typesetting "$ to $" as a formula.
    return escape(text).replace("$", "<span>$</span>")


def html_table(caption: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Lay out plain text as a table. The first cell of each row is its heading."""

    def cell(tag: str, text: str, side: str = "right") -> str:
        return f'<{tag} style="text-align:{side};padding:0.2em 0.6em">{html_text(text)}</{tag}>'

    head = "".join(cell("th", text, "right" if i else "left") for i, text in enumerate(header))
    body = "".join(
        f"<tr>{cell('th', first, 'left')}{''.join(cell('td', text) for text in rest)}</tr>"
        for first, *rest in rows
    )
    head = f"<thead><tr>{head}</tr></thead>" if header else ""
    return f"<table>{cell('caption', caption, 'left')}{head}<tbody>{body}</tbody></table>"
