"""Read JSON Lines block by block, and a JSON document whole."""

import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice, starmap
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.json

from parzen.data.cells import arrow
from parzen.data.cells.arrow import Array
from parzen.data.cells.columns import Column, cell_kind
from parzen.reading.grid import Cells, Wanted, in_threads
from parzen.reading.options import Options, choose, refuse
from parzen.reading.source import whole_rows

_Record: TypeAlias = dict[str | int, Any]  # A cell that has no name goes by its position.

_HEAD_LINES = 500  # In which a field must first appear.
_INDEX = -1  # The position of the keys that label the rows.


class Json:
    """Records, whose nested fields have names such as "quote.close"."""

    place = "Record"
    separator = ","

    def __init__(
        self, pieces: Iterator[bytes], options: Options, progress: Callable[[], float | None]
    ) -> None:
        text, self._progress, self._line = next(pieces), progress, 1
        self._blocks: Iterator[bytes] = iter(())  # Of JSON Lines, below the first.
        if re.match(rb"\s*(\{.*\}|\[.*\])[ \t]*[\r\n]\s*[\[{]", text):
            refuse(options, "table", "a JSON document, and not JSON Lines,")
            blocks = whole_rows(chain([text], pieces), lambda piece: piece.rfind(b"\n") + 1)
            first = io.BytesIO(next(blocks))
            records = _lines(b"".join(islice(first, _HEAD_LINES)), 1)
            self._line += first.getvalue().count(b"\n", 0, first.tell())
            self._blocks = filter(None, chain([first.read()], blocks))
        else:
            records = _records(_parsed(b"".join([text, *pieces]), 1), options.get("table"))
        top = records[0] if records[1:] and isinstance(records[0], list) else []
        named = all(isinstance(cell, str) for cell in top) and not _has_number(top)
        self._header: list[str] = top if named else []
        self._records = self._flat(records[1:] if self._header else records)
        self._keys = list(dict.fromkeys(chain.from_iterable(self._records)))
        self.columns = list(starmap(self._column, enumerate(self._keys)))

    def _column(self, index: int, key: str | int) -> Column:
        cells = arrow.head(_array(self._records[: arrow.HEAD_ROWS], key))
        return Column(index, (key,) if isinstance(key, str) else (), cells, key == _INDEX)

    def _flat(self, records: list[Any]) -> list[_Record]:
        if self._header:
            records = [dict(zip(self._header, row, strict=False)) for row in records]
        return list(map(_flat, records))

    def chunks(self, wanted: Wanted) -> Iterator[Cells]:
        keys = {index: self._keys[index] for index in wanted.types()[0]}
        arrays = {index: _array(self._records, key) for index, key in keys.items()}
        yield Cells(arrays, (1).__add__, None)
        # Given the types, Arrow is many times faster; but it takes no field that changes its type.
        schema = pa.schema(
            (str(keys[i]), pa.float64() if i in wanted.values and a.type == pa.int64() else a.type)
            for i, a in arrays.items()
        )
        plain = not self._header and all(isinstance(k, str) and "." not in k for k in keys.values())
        jobs = ((block, schema if plain else None, self._progress()) for block in self._blocks)
        done, line = len(self._records), self._line
        for (block, _, progress), table in in_threads(_arrow, jobs):
            if table is None:
                records = self._flat(_lines(block, line))
                arrays = {index: _array(records, key) for index, key in keys.items()}
            else:
                arrays = {index: table[key].combine_chunks() for index, key in keys.items()}
            yield Cells(arrays, (done + 1).__add__, progress)
            done += len(arrays[wanted.values[0]])
            line += block.count(b"\n")


def _arrow(block: bytes, schema: Any, _: object) -> Array | None:
    with suppress(pa.ArrowInvalid):
        return schema and pyarrow.json.read_json(
            pa.BufferReader(block),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
        )
    return None


def _parsed(text: bytes, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}, column {error.colno}"
        raise ValueError(f"The JSON is cut short or damaged at {place}: {error.msg}.") from None
    except RecursionError:
        raise ValueError("The JSON is nested too deeply to be a table.") from None


def _lines(block: bytes, first: int) -> list[Any]:
    lines = block.splitlines()
    with suppress(ValueError):
        return list(_parsed(b"[" + b",".join(line for line in lines if line.strip()) + b"]", 1))
    return [_parsed(line, first + at) for at, line in enumerate(lines) if line.strip()]


def _records(document: Any, wanted: str | int | None) -> list[Any]:
    tables = {name: rows for name, rows in _tables(document) if any(map(_has_number, rows))}
    tables = tables or {"": document if isinstance(document, list) else [document]}
    return list(tables.values())[choose(list(tables), wanted, "table")]


def _tables(node: Any, path: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Find each list of records, of rows or of numbers; and each set of equally long columns."""
    if isinstance(node, list):
        inner = list(_tables(node[0], path)) if len(node) == 1 and isinstance(node[0], dict) else []
        yield from inner or [(path, node)]
    elif isinstance(node, dict) and _is_indexed(node):
        yield path, [{_INDEX: key} | _flat(value) for key, value in node.items()]
    elif isinstance(node, dict) and _is_split(node):
        rows = [dict(zip(map(str, node["columns"]), row, strict=False)) for row in node["data"]]
        index = node.get("index") or range(len(rows))
        yield path, [{_INDEX: key} | row for key, row in zip(index, rows, strict=False)]
    elif isinstance(node, dict):
        columns = {name: value for name, value in node.items() if _is_column(value)}
        if len({(type(value), len(value)) for value in columns.values()}) != 1:
            columns = {}
        elif isinstance(first := next(iter(columns.values())), dict):
            yield path, [{_INDEX: k} | {n: c.get(k) for n, c in columns.items()} for k in first]
        else:
            rows_of = zip(*columns.values(), strict=True)
            yield path, [dict(zip(columns, row, strict=True)) for row in rows_of]
        for name in [name for name in node if name not in columns]:
            yield from _tables(node[name], f"{path}.{name}" if path else name)


def _is_split(node: dict[str, Any]) -> bool:
    """Tell the form in which pandas writes names, index and rows apart."""
    parts = node.get("columns"), node.get("index", []), node.get("data")
    return set(map(type, parts)) == {list} and set(map(type, node["data"])) == {list}


def _is_indexed(node: dict[str, Any]) -> bool:
    """Tell an object whose keys are the dates or numbers of its rows."""
    first = next(iter(node.values()), None)
    labels = all(cell_kind(key) in ("number", "date") for key in islice(node, 20))
    return bool(node) and labels and not (isinstance(first, dict) and _is_indexed(first))


def _is_column(value: Any) -> bool:
    if isinstance(value, dict) and _is_indexed(value):
        value = list(value.values())
    return isinstance(value, list) and bool(value) and {dict, list}.isdisjoint(map(type, value))


def _flat(record: Any, prefix: str = "") -> _Record:
    if not isinstance(record, dict):
        return dict(enumerate(record if isinstance(record, list) else [record]))
    if not prefix and dict not in map(type, record.values()):
        return record
    flat: _Record = {}
    for key, value in record.items():
        name = prefix + key if prefix else key
        flat |= _flat(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return flat


def _has_number(record: Any) -> bool:
    cells = (cell for key, cell in _flat(record).items() if key != _INDEX)
    return any(cell_kind(str(cell).strip()) == "number" for cell in cells)


def _array(records: list[_Record], key: str | int) -> Array:
    cells = [record.get(key) for record in records]
    kinds = set(map(type, cells))
    if kinds <= {int, float, type(None)}:
        with suppress(OverflowError):
            values = np.array(cells, np.int64 if kinds == {int} else np.float64)
            return arrow.from_numpy(values, ~np.isnan(values))
    return arrow.from_texts(
        [c if type(c) is str else "" if c is None else json.dumps(c) for c in cells]
    )
