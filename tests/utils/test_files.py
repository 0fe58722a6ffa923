"""A file is written whole or not at all."""

import os

import pytest

from parzen._utils.files import atomic_write


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    def fail():
        with atomic_write(path) as file:
            file.write(b"half")
            raise KeyboardInterrupt

    path = tmp_path / "out"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        fail()
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("out", b"old")]


def test_links_and_permissions_survive(tmp_path):
    path, link = tmp_path / "out", tmp_path / "link"
    path.touch(mode=0o600)
    link.symlink_to(path)
    with atomic_write(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)


def test_errors_name_the_callers_path(tmp_path):
    with pytest.raises(FileNotFoundError, match="chart"), atomic_write(tmp_path / "no" / "chart"):
        pass


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with atomic_write(pipe) as file:
            file.write(b"new")
        assert reader.read() == b"new"
    assert pipe.is_fifo()
