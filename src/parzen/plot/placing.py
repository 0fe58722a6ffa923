"""Put the legend and other words where they cover nothing that is drawn."""

import math
import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, PolyCollection, QuadMesh
from matplotlib.transforms import Bbox

from parzen._utils.text import percent
from parzen.plot.artists import as_numbers, literal
from parzen.plot.chart import Beyond, Mark, Notes, Stems

_MOST_ENTRIES = 24
_MOST_SHARES = 8
_FEWEST_LETTERS = 22  # A line of the legend is not wrapped any shorter.
_LEGEND: dict[str, Any] = {"edgecolor": "none", "framealpha": 0.85, "alignment": "left"}
_LEGEND |= {"fontsize": "small", "title_fontsize": "small"}
_SPOTS: dict[str, Any] = {
    "upper right": "NE",
    "upper left": "NW",
    "lower left": "SW",
    "lower right": "SE",
    "upper center": "N",
}
_ROOM = 1.12  # A layout engine may yet shrink the Axes, but not the text in it.
_ARROWS = {"left": "← {}", "right": "{} →", "bottom": "↓ {}", "top": "↑ {}"}
_BEYOND, _OURS = "parzen-beyond", "parzen-legend"


class Obstacles:
    """What an Axes shows, in pixels."""

    def __init__(self, ax: Axes) -> None:
        twins = [other for other in _sharing(ax) if other.bbox.bounds == ax.bbox.bounds]
        texts, patches, lines, collections = (
            [artist for twin in twins for artist in getattr(twin, kind)]
            for kind in ("texts", "patches", "lines", "collections")
        )
        self.boxes = [text.get_window_extent() for text in texts]
        self.paths = [(p.get_transform().transform_path(p.get_path()), True) for p in patches]
        dots = [np.empty((0, 2))]
        for line in lines:
            path = line.get_transform().transform_path(line.get_path())
            if line.get_linestyle() == "None":
                dots.append(np.asarray(path.vertices))
            elif line.get_zorder() > 1:  # Guides lie behind, and run right across.
                self.paths.append((path, False))
        for drawn in collections:
            if isinstance(drawn, PathCollection):
                dots.append(drawn.get_offset_transform().transform(drawn.get_offsets()))
            elif not isinstance(drawn, QuadMesh):
                paths = map(drawn.get_transform().transform_path, drawn.get_paths())
                self.paths += [(path, isinstance(drawn, PolyCollection)) for path in paths]
        self.dots = np.concatenate(dots)

    def meet(self, box: Bbox) -> bool:
        return bool(
            box.count_overlaps(self.boxes)
            or box.count_contains(self.dots)
            or any(len(path) > 1 and path.intersects_bbox(box, fill) for path, fill in self.paths)
        )


def words(ax: Axes, marks: Iterable[Mark]) -> None:
    """Write the notes, the shares of atoms, and what lies past the edges."""
    for text in list(ax.texts):  # The view may have grown since an earlier chart.
        kind, *place = (text.get_gid() or "").split(" ")
        if kind == _BEYOND:
            low, high = sorted(getattr(ax.viewLim, place[0]))
            if low < float(place[1]) < high:
                text.remove()
    for mark in marks:
        color = mark.style.get("color")
        if isinstance(mark, Notes):
            for x, y, note in zip(mark.x, mark.y, mark.texts, strict=True):
                _beside(ax, note, x, y, color)
        elif isinstance(mark, Stems):
            for i in np.argsort(-mark.shares)[:_MOST_SHARES]:
                _beside(ax, percent(mark.shares[i], 3), mark.x[i], mark.y[i], color)
        elif isinstance(mark, Beyond):
            _at_edge(ax, mark)


def _beside(ax: Axes, text: str, x: Any, y: float, color: Any) -> None:
    across, up = (ax.transData - ax.transAxes).transform((as_numbers(ax, x), y))
    side, align = (-6, "right") if across > 0.5 else (6, "left")
    looks = {"textcoords": "offset points", "ha": align, "va": "center", "color": color}
    places = [(side, 11 * row * (-1 if up > 0.5 else 1)) for row in range(int(up < 0.04), 6)]
    _write(ax, text, places, xy=(x, y), **looks)


def _at_edge(ax: Axes, mark: Beyond) -> None:
    first, _, rest = mark.text.partition("\n")
    text = f"{_ARROWS[mark.side].format(first)}\n{rest}"
    if any(literal(text) == drawn.get_text() for drawn in ax.texts):
        return
    end, upright = 0.99 if mark.side in ("right", "top") else 0.01, mark.side in ("left", "right")
    if upright:
        places = [(end, up) for up in (0.06, 0.14, 0.25, 0.4, 0.55, 0.7, 0.85)]
        looks: dict[str, str] = {"ha": mark.side, "va": "bottom"}
    else:
        places = [(across, end) for across in (0.5, 0.3, 0.7)]
        looks = {"ha": "center", "va": mark.side}
    gid = f"{_BEYOND} interval{'x' if upright else 'y'} {float(mark.furthest)}"
    _write(ax, text, places, xy=(0.5, 0.5), xycoords="axes fraction", alpha=0.75, gid=gid, **looks)


def _write(ax: Axes, text: str, places: list[Any], **looks: Any) -> None:
    """Write at the first of the places that is free, or else clear of other words."""
    obstacles = Obstacles(ax)
    note = ax.annotate(literal(text), xytext=places[0], fontsize="small", **looks)
    note.set_in_layout(False)
    costs = []
    for note.xyann in places:
        box = note.get_window_extent()
        if not obstacles.meet(box):
            return
        costs.append(box.count_overlaps(obstacles.boxes))
    note.xyann = places[np.argmin(costs)]
    note.set_bbox({"facecolor": ax.get_facecolor(), "alpha": 0.8, "linewidth": 0, "pad": 1})


def legend(ax: Axes, title: str) -> None:
    """Give `ax` a legend, and move those of Axes whose view has changed with its own."""
    _place_legend(ax, literal(title))
    for other in _sharing(ax)[::-1] if len(_sharing(ax)) > 1 else ():
        drawn = other.get_legend()
        if drawn and drawn.get_gid() == _OURS and Obstacles(other).meet(drawn.get_window_extent()):
            _place_legend(other, "")


def _sharing(ax: Axes) -> list[Axes]:
    """`ax`, and then each Axes that shares its x or y axis."""
    others = ax.get_shared_x_axes().get_siblings(ax) + ax.get_shared_y_axes().get_siblings(ax)
    return list(dict.fromkeys([ax, *others]))


def _place_legend(ax: Axes, title: str) -> None:
    """List each label once, in a free corner; or else make room above the marks, or beside them."""
    handles, labels = ax.get_legend_handles_labels()
    if not (entries := dict(zip(labels, handles, strict=True))):
        return
    labels = list(entries)[:: math.ceil(len(entries) / _MOST_ENTRIES)]
    if (earlier := ax.get_legend()) and not title:
        title = earlier.get_title().get_text()

    def made(letters: int, loc: Any = "upper right", **looks: Any) -> tuple[Any, Bbox]:
        texts = [
            "\n".join(textwrap.fill(line, letters, break_long_words=False) for line in lines)
            for lines in map(str.splitlines, labels)
        ]
        shown = [entries[label] for label in labels]
        drawn = ax.legend(shown, texts, title=title, loc=loc, **_LEGEND | looks)
        drawn.set_gid(_OURS)
        return drawn, drawn.get_window_extent()

    letters, columns = max(map(len, labels)), 1 + (len(labels) > 12)
    drawn, box = made(letters, ncols=columns)
    if (room := ax.bbox.width / box.width) < _ROOM:
        letters = max(int(0.7 * room * letters), _FEWEST_LETTERS)
        drawn, box = made(letters, ncols=columns)
    if spot := _free_spot(ax, box):
        # Matplotlib's own choice starts there too, and follows later changes.
        drawn.set_loc("best" if spot == "upper right" else spot)
        return
    if len(labels) > 5:  # A flat legend needs less room above the marks.
        fitting = int(0.8 * columns * ax.bbox.width / box.width)
        drawn, box = made(letters, ncols=max(min(math.ceil(len(labels) / 3), fitting), 1))
    if ax.get_autoscaley_on() and (spot := _made_room(ax, box)):
        drawn.set_loc(spot)
        return
    _, box = made(_FEWEST_LETTERS, "upper left", bbox_to_anchor=(1.12 if ax.child_axes else 1, 1))
    if not (figure := ax.figure.figure).get_layout_engine():  # Nothing else will make room for it.
        left, bottom, width, height = ax.get_position().bounds
        over = box.x1 / figure.bbox.width - 1
        ax.set_position((left, bottom, width - np.clip(over, 0, width / 2), height))


def _made_room(ax: Axes, size: Bbox) -> str | None:
    """Raise the top of the view until a spot is free, if that takes little enough."""
    held, to_data = ax.get_ylim(), ax.transAxes + ax.transData.inverted()
    for top in [to_data.transform((0, up))[1] for up in (1.1, 1.2, 1.35, 1.5, 1.75)]:
        ax.set_ylim(top=top, auto=True)
        if spot := _free_spot(ax, size):
            ax.update_datalim([(1, top)], updatex=False)  # So that later plots leave the room.
            return spot
    ax.set_ylim(held, auto=True)
    return None


def _free_spot(ax: Axes, size: Bbox) -> str | None:
    obstacles, inside = Obstacles(ax), ax.bbox.padded(-4)
    box = Bbox.from_bounds(0, 0, _ROOM * size.width, _ROOM * size.height)
    free = (spot for spot, c in _SPOTS.items() if not obstacles.meet(box.anchored(c, inside)))
    return next(free, None)
