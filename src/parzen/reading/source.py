"""Open a file or standard input, and cut its text into blocks of whole lines."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

BLOCK_BYTES = 1 << 21
_LONGEST_LINE = 1 << 25
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_NOT_TEXT = (
    "This is not CSV, Excel or Parquet, or its text has a rare encoding. "
    "Unpack it, or name the encoding with encoding= (--encoding)."
)


@dataclass(frozen=True)
class Source:
    """An open file, unzipped, whose first bytes are in `head`."""

    file: IO[bytes]
    head: bytes
    progress: Callable[[], float | None]

    def whole(self) -> IO[bytes]:
        """Give a file to jump about in, as Excel and Parquet need."""
        if isinstance(self.file, gzip.GzipFile) or not self.file.seekable():
            return io.BytesIO(self.head + self.file.read())
        self.file.seek(0)
        return self.file


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[Source]:
    with ExitStack() as stack:
        raw: Any = sys.stdin.buffer
        size = 0
        if path != "-":
            raw = stack.enter_context(Path(path).expanduser().open("rb"))
            size = os.fstat(raw.fileno()).st_size if raw.seekable() else 0
        file = raw if hasattr(raw, "peek") else io.BufferedReader(raw)
        if file is not raw:
            stack.callback(file.detach)
        if file.peek(1).startswith(b"\x1f"):
            file = stack.enter_context(gzip.GzipFile(fileobj=file))
        try:
            yield Source(file, _read(file), lambda: raw.tell() / size if size else None)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ValueError(f"The gzip file is cut short or damaged ({error}).") from None


def _read(file: Any) -> Any:
    """Read a block and the rest of its last line, copying neither."""
    piece = bytearray(BLOCK_BYTES + 4096)
    with memoryview(piece) as view:
        size = file.readinto(view[:BLOCK_BYTES])
    del piece[size:]
    if piece and b"\0" not in piece[:4096]:  # In UTF-16, the line feed is half a character.
        piece += file.readline(BLOCK_BYTES)
    return piece


def blocks(source: Source, encoding: str | None) -> Iterator[bytes]:
    """Yield UTF-8 text, each block ending with a line's end. The last holds any footer whole."""
    block = rest = b""
    for piece in _utf8(source, encoding):
        if b"\n" not in piece:
            piece = piece[:-1].replace(b"\r", b"\n") + piece[-1:]
        text = rest + piece if rest else piece
        end = line_end(text, len(text))
        text, rest = (text, b"") if end == len(text) else (text[:end], text[end:])
        if len(rest) > _LONGEST_LINE:
            raise ValueError("A line is longer than 32 MB. Put each row on a line of its own.")
        if len(text) < BLOCK_BYTES // 8:
            block = block + text
            continue
        if block:
            yield block
        block = text
    if block or rest:
        yield block + rest + b"\n" * (rest[-1:] not in (b"", b"\n"))


def line_end(text: bytes, before: int) -> int:
    """Find the last line end, up to `before`, that is not within quotes."""
    end = first = text.rfind(b"\n", 0, max(before, 0)) + 1
    quotes = np.count_nonzero(np.frombuffer(text, np.uint8, end) == ord('"')) if b'"' in text else 0
    for _ in range(1000):
        if quotes % 2 == 0:
            return end
        start = text.rfind(b"\n", 0, end - 1) + 1
        end, quotes = start, quotes - text.count(b'"', start, end)
    return first  # The odd quote is a stray, as in 5" nails.


def _utf8(source: Source, encoding: str | None) -> Iterator[bytes]:
    piece, decoder = source.head, None
    try:
        while piece:
            # ASCII reads the same in each likely encoding, so the choice can wait.
            if not decoder and (encoding or np.frombuffer(piece, np.int8).min() <= 0):
                decoder = codecs.getincrementaldecoder(encoding or _detect(bytes(piece)))()
            if decoder:
                piece = decoder.decode(piece).replace("\ufeff", "").encode()
                if b"\0" in piece:
                    raise ValueError(_NOT_TEXT)
            yield piece
            piece = _read(source.file)
        if decoder:
            decoder.decode(b"", final=True)
    except UnicodeError:
        raise ValueError(_NOT_TEXT) from None


def _detect(piece: bytes) -> str:
    from charset_normalizer import from_bytes

    # Left to choose among all code pages, it reads the one £ of a price file as Ł.
    match = from_bytes(
        piece, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False
    ).best()
    if match is None:
        raise ValueError(_NOT_TEXT)
    return match.encoding
