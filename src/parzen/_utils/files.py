"""Write a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` only if the block ends without error.

    An existing file keeps its permissions, and a symbolic link keeps pointing at it.
    """
    given = Path(path)
    if given.exists() and not given.is_file():
        with given.open("wb") as file:  # A pipe or a device, which must not be replaced.
            yield file
        return
    target = given.resolve()
    draft = target.with_name(f".parzen-{os.urandom(8).hex()}.part")
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):  # Name the caller's file.
            raise OSError(error.errno, error.strerror, str(given)) from None
        raise
    finally:
        with suppress(OSError):
            draft.unlink()
