"""Open a file or standard input, and give its text as UTF-8, piece by piece."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from parzen._utils.errors import InputError, Option

BLOCK_BYTES = 1 << 21
LONGEST_LINE = 1 << 25
# Left to choose among all code pages, a detector reads the one £ of a price file as Ł.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_NOT_TEXT = (
    "This is not CSV, Excel, Parquet or JSON, or its text has a rare encoding. "
    "Unpack it, or name the encoding with ",
    Option("encoding"),
    ".",
)


class Source(NamedTuple):
    """An open file, unzipped, whose first bytes are in `head`."""

    file: IO[bytes]
    head: bytes
    progress: Callable[[], float | None]
    path: str | None  # Unless it is a pipe, or gzipped.

    def whole(self) -> str | bytes:
        """Give what Excel and Parquet can jump about in: the file's path, or else its contents."""
        return self.path or self.head + self.file.read()

    def text(self, encoding: str | None) -> Iterator[bytes]:
        """Yield the whole as UTF-8."""
        piece, decoder = self.head, None
        try:
            while piece:
                # ASCII reads the same in each likely encoding, so the choice can wait.
                if not decoder and (encoding or not piece.isascii() or 0 in piece[:2]):
                    decoder = codecs.getincrementaldecoder(encoding or _detect(piece))()
                yield decoder.decode(piece).replace("\ufeff", "").encode() if decoder else piece
                piece = _read(self.file)
            if decoder:
                decoder.decode(b"", final=True)
        except UnicodeError:
            raise InputError(*_NOT_TEXT) from None


def _detect(piece: bytes) -> str:
    import chardet

    found = chardet.detect(piece, max_bytes=len(piece), include_encodings=_ENCODINGS)
    if not found["encoding"]:
        raise InputError(*_NOT_TEXT)
    return found["encoding"]


def local(path: str | os.PathLike[str]) -> Path:
    """The path, where ~ is the home folder unless a file is really called so."""
    return Path(path if os.path.lexists(path) else os.path.expanduser(path))  # noqa: PTH111


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[Source]:
    with ExitStack() as stack:
        raw: Any = _standard_input() if path == "-" else stack.enter_context(local(path).open("rb"))
        size = os.fstat(raw.fileno()).st_size if path != "-" and raw.seekable() else 0
        file = raw if hasattr(raw, "peek") else io.BufferedReader(raw)
        if file is not raw:
            stack.callback(file.detach)
        if file.peek(2)[:2] in (b"\x1f\x8b", b"\x1f"):  # A pipe may give one byte.
            file = stack.enter_context(gzip.GzipFile(fileobj=file))
        try:
            name = str(local(path)) if size and file is raw else None
            yield Source(file, _read(file), lambda: raw.tell() / size if size else None, name)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ValueError(f"The gzip file is cut short or damaged ({error}).") from None


def _standard_input() -> IO[bytes]:
    if sys.stdin is None:
        raise ValueError("This program has none. Name a file.")
    return getattr(sys.stdin, "buffer", None) or io.BytesIO(sys.stdin.read().encode())


def _read(file: IO[bytes]) -> bytes:
    """Read a block and the rest of its last line, so that it need seldom be cut again."""
    piece = file.read(BLOCK_BYTES)
    if b"\0" in piece[:4096]:  # In UTF-16, the line feed is half a character.
        return piece
    return piece + file.readline(BLOCK_BYTES)


def whole_rows(pieces: Iterable[bytes], last_end: Callable[[bytes], int]) -> Iterator[bytes]:
    """Cut text anew, so that each block ends with a row. `last_end` finds where one does."""
    rest = b""
    for piece in pieces:
        text = rest + piece if rest else piece
        if b"\n" not in piece:
            text = text[:-1].replace(b"\r", b"\n") + text[-1:]
        end = last_end(text)
        text, rest = (text, b"") if end == len(text) else (text[:end], text[end:])
        if len(rest) > LONGEST_LINE:
            raise ValueError("A row is longer than 32 MB, or has a quote that is never closed.")
        if text:
            yield text
    if rest:
        yield rest + b"\n" * (not rest.endswith(b"\n"))
