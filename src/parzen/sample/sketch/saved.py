"""A sketch's contents, and their form as bytes. docs/large-data.md describes the format."""

import json
import math
import os
import zlib
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from parzen._engine.cells import MOMENTS, Cells, two_points
from parzen._engine.jit import frozen
from parzen._engine.summary import Summary, summarize
from parzen.sample.sketch.store import Ties

MAGIC = b"\x89parzen\n"
VERSION = 1


class Contents(NamedTuple):
    """All that a sketch knows. Nothing in it is ever changed."""

    resolution: float | None = None
    name: str | None = None
    dropped: int = 0
    weighting: str | None = None  # "weights", "counts" or None.
    summary: Summary | None = None  # This and `cells` are None until there is a value.
    cells: Cells | None = None
    ties: Ties = ()


def is_sketch(path: str | os.PathLike[str]) -> bool:
    """Whether `path` is a regular file that begins as a saved sketch does."""
    if not Path(path).is_file():  # Looking into a pipe would use up its first bytes.
        return False
    with Path(path).open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def write(contents: Contents, file: BinaryIO) -> None:
    cells, summary = contents.cells, contents.summary
    header = contents._asdict() | {
        "summary": summary and summary._asdict(),
        "cells": cells and {"width": cells.width, "count": cells.lefts.size},
    }
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    file.write(MAGIC + VERSION.to_bytes(4, "little"))
    file.write(packer.compress(json.dumps(header).encode() + b"\n"))
    for column in (cells.lefts, *cells.moments.T) if cells else ():
        # A column's first bytes, then its second bytes, and so on: like bytes compress well.
        planes = column.astype("<f8").view(np.uint8).reshape(-1, 8).T
        file.write(packer.compress(planes.tobytes()))
    file.write(packer.flush())


def read(file: BinaryIO, name: object) -> Contents:
    start = file.read(len(MAGIC) + 4)
    if not start or not MAGIC.startswith(start[: len(MAGIC)]):
        raise ValueError(f"{name} is not a saved sketch. Sketch.save and `parzen sketch` make one.")
    if (version := int.from_bytes(start[len(MAGIC) :], "little")) > VERSION:
        raise ValueError(
            f"{name} is a sketch of format version {version}, but this release of parzen reads "
            f"up to version {VERSION}. Upgrade parzen."
        )
    try:
        unpacker = zlib.decompressobj()
        data = unpacker.decompress(file.read())
        if unpacker.eof and not unpacker.unused_data and version:
            return _parse(data)
    except (zlib.error, ValueError, TypeError, KeyError):
        pass
    raise ValueError(f"{name} is a sketch that is truncated or damaged. Copy or make it again.")


def _parse(data: bytes) -> Contents:
    end = data.index(b"\n")
    header = json.loads(data[:end])
    header["ties"] = tuple((float(value), float(weight)) for value, weight in header["ties"])
    if header["cells"] is None:
        return Contents(**header | {"summary": None})
    width, count = float(header["cells"]["width"]), header["cells"]["count"]
    columns = MOMENTS + (header["weighting"] is not None)
    planes = np.frombuffer(data, np.uint8, offset=end + 1).reshape(1 + columns, 8, count)
    lefts, moments = np.empty(count), np.empty((count, columns))
    for column, its_planes in zip((lefts, *moments.T), planes, strict=True):
        column[:] = its_planes.T.copy().view("<f8")[:, 0]
    # The compiled loops rely on these.
    ordered = np.isfinite(lefts).all() and (lefts[1:] > lefts[:-1]).all()
    if not (ordered and math.frexp(width)[0] == 0.5 and moments[:, 0].min() > 0):
        raise ValueError
    summary, cells = Summary(**header["summary"]), Cells(width, lefts, moments)
    if not math.isfinite(summary.mean + summary.spread):  # Release 0.1.0 could save NaN here.
        summary = _with_moments_of(cells, summary)
    return Contents(**header | {"summary": summary, "cells": cells})


def _with_moments_of(cells: Cells, summary: Summary) -> Summary:
    positions, weights = two_points(cells)
    positions = positions.clip(summary.low, summary.high)
    rebuilt = summarize(frozen(positions.ravel()), frozen(weights.ravel()))
    return summary._replace(mean=rebuilt.mean, spread=rebuilt.spread)
