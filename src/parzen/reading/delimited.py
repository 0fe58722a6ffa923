"""Cut blocks of text into the cells of the wanted columns."""

import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from parzen._utils.threads import allowed
from parzen.reading import arrow
from parzen.reading.arrow import Array
from parzen.reading.cells import Cells, Types
from parzen.reading.layout import find_layout
from parzen.reading.numbers import MISSING
from parzen.reading.separators import COMMENT, GAPS, find_separator, has_value, records
from parzen.reading.source import line_end

_HEAD_ROWS = 120
_NULLS = [spelt for text in MISSING for spelt in {text, text.upper()}]
_COMMENT = re.compile(b"(?m)^" + COMMENT.encode())


class _Job(NamedTuple):
    block: bytes
    types: dict[int, Array]
    mark: str | None
    number: int
    progress: float | None


class Delimited:
    """A table of text. Arrow splits regular blocks, and the `csv` module the others."""

    place = "Line"

    def __init__(
        self,
        blocks: Iterable[bytes],
        separator: str | None,
        decimal: str | None,
        progress: Callable[[], float | None],
    ) -> None:
        blocks = iter(blocks)
        first = next(blocks, b"")
        lines = _head(first)
        if lines and (hint := re.fullmatch(r'(?i)"?sep=(.)"?[,;]*\s*', lines[0])):
            separator, lines[0] = separator or hint[1], "\n"
        self._layout = find_layout(lines, separator or find_separator(lines, decimal))
        self.columns = self._layout.columns
        self.separator = self._layout.separator
        ends = islice(re.finditer(rb"\r\n?|\n", first), self._layout.start - 1)
        skipped = max((end.end() for end in ends), default=0)
        self._blocks = chain([first[skipped:]], blocks)
        self._progress = progress

    def chunks(self, types: Types) -> Iterator[Cells]:
        line = self._layout.start
        blocks = enumerate(filter(None, self._without_footer()))
        jobs = (_Job(block, *types(), number, self._progress()) for number, block in blocks)
        for (block, wanted, _, _, done), (arrays, count) in _in_threads(self._split_fast, jobs):
            if arrays is not None:
                yield Cells(arrays, range(line, line + count), done)
            else:
                lines = _lines(block)
                count = len(lines)
                yield Cells(*self._split_with_care(lines, line, list(wanted)), done)
            line += count

    def _without_footer(self) -> Iterator[bytes]:
        block = next(self._blocks)
        for following in self._blocks:
            yield block
            block = following
        size = 1 << 9
        while True:  # Look further back until some data shows.
            start = line_end(block, len(block) - size)
            lines = block[start:].splitlines(keepends=True)
            try:
                rows = list(records(_lines(block[start:]), self.separator, 0))
            except ValueError:
                yield block  # The same error will come again, with the right line number.
                return
            count = self._layout.footer([row for _, row in rows])
            if not start or (len(rows) > count + 3 and any(has_value(row) for _, row in rows)):
                break
            size *= 8
        yield block[: start + sum(map(len, lines[: rows[-count][0]]))] if count else block

    def _split_fast(self, job: _Job) -> tuple[dict[int, Array] | None, int]:
        layout, (block, types, mark, number, done) = self._layout, job
        typed = mark != self.separator and (mark or b"." not in block)
        # Loading the scanner pays from some 30 MB on.
        large = number >= 16 or (done is not None and 16 * done < number + 2)
        if typed and large and self.separator != GAPS and layout.fields <= len(self.columns):
            from parzen.reading.scanner import scan

            if arrays := scan(block, layout.fields, self.separator, mark or ".", types):
                return arrays, len(next(iter(arrays.values())))
        count = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        if self.separator == GAPS or (b"#" in block and _COMMENT.search(block)):
            return None, count
        spare = dict.fromkeys(range(len(self.columns), layout.fields), pa.null())
        attempts = [dict.fromkeys(types, pa.string())]
        if typed:
            attempts.insert(0, types)
        for attempt in attempts:
            try:
                table = self._arrow(block, attempt | spare, mark or ".")
            except (pa.ArrowInvalid, pa.ArrowKeyError):
                continue
            arrays = {index: table[str(index)].chunk(0) for index in types if table.num_rows}
            floats = (array for array in arrays.values() if array.type == pa.float64())
            if any(np.isinf(arrow.to_numpy(array, np.float64)).any() for array in floats):
                continue  # The error should quote the cell as it is written.
            if table.num_rows == count and (attempt is types or not self._needs_care(block)):
                return arrays, count
            break
        return None, count

    def _needs_care(self, block: bytes) -> bool:
        """Look for what Arrow would take as data: headers, rules, and quotes after spaces."""
        names = [max(row, key=len).encode() for row in self._layout.header]
        signs = (*names, b"----", b"====", b"//", self.separator.encode() + b' "')
        return any(sign in block for sign in signs)

    def _arrow(self, block: bytes, types: dict[int, Array], mark: str) -> Array:
        return pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(
                column_names=[str(index) for index in range(self._layout.fields)],
                use_threads=False,
                block_size=len(block) + 1,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                quote_char='"' if b'"' in block else False,
                ignore_empty_lines=self._layout.fields > 1,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types={str(index): kind for index, kind in types.items()},
                include_columns=[str(index) for index in types],
                null_values=_NULLS,
                decimal_point=mark,
            ),
        )

    def _split_with_care(
        self, lines: list[str], first: int, wanted: list[int]
    ) -> tuple[dict[int, Array], list[int]]:
        layout, width = self._layout, len(self.columns)
        rows, numbers = [], []
        for number, row in records(lines, self.separator, first):
            if layout.is_filler(row) and (row or layout.fields > 1):
                continue
            if len(row) != width and any(row):
                # Without separators to hold their places, missing cells shift the others.
                lost = self.separator in (" ", GAPS) or (len(row) == 1 and not layout.has_date(row))
                if any(row[width:]) or (len(row) < width and lost):
                    raise ValueError(
                        f"Line {number} has {len(row)} cell{'s' * (len(row) > 1)}, but the table "
                        f"has {width}: {lines[number - first].strip()!r:.80}. Correct or remove it."
                        + " Numbers with commas need quotes."
                        * (self.separator == "," and len(row) > width)
                    )
            rows.append(row + [""] * (width - len(row)))
            numbers.append(number)
        return {i: arrow.from_texts([row[i] for row in rows]) for i in wanted}, numbers


def _lines(block: bytes) -> list[str]:
    return io.StringIO(block.decode(), newline=None).readlines()


def _head(block: bytes) -> list[str]:
    """Take lines until enough of them have digits, without ending within quotes."""
    lines, rows, quotes = [], 0, 0
    for line in islice(io.TextIOWrapper(io.BytesIO(block), "utf-8"), 20_000):
        lines.append(line)
        if not re.match(COMMENT, line):
            rows += bool(re.search(r"\d", line)) * (1 + min(len(line) // 2000, 5))
            quotes += line.count('"')
        if rows >= _HEAD_ROWS * (1 + quotes % 2):
            break
    return lines


def _in_threads(work: Callable[..., Array], jobs: Iterator[Array]) -> Iterator[Array]:
    """Yield each job with its result, in order, working a few jobs ahead."""
    first = list(islice(jobs, 2))
    if len(first) < 2:
        yield from ((job, work(job)) for job in first)
        return
    from concurrent.futures import ThreadPoolExecutor

    workers = min(allowed(), 8)
    with ThreadPoolExecutor(workers) as pool:
        started = ((job, pool.submit(work, job)) for job in chain(first, jobs))
        ahead = deque(islice(started, workers + 1))
        while ahead:
            ahead.extend(islice(started, 1))
            job, future = ahead.popleft()
            yield job, future.result()
