import json
from pathlib import Path

import polars as pl
import pytest
import truth

import parzen as pz
from parzen.cli import main

PRICES = pz.datasets.sp500()


@pytest.fixture
def files(tmp_path, monkeypatch):
    """p.csv has the S&P 500 newest first; two.csv has labels and a second column."""
    monkeypatch.chdir(tmp_path)
    frame = pl.DataFrame({"Date": PRICES.dates, "Close": PRICES.values})
    frame.reverse().write_csv("p.csv")
    desks = pl.Series(["=1+1", "b\x1b[2J"] * len(frame))[: len(frame)]
    frame.with_columns(Desk=desks, Other=pl.col("Close").reverse()).write_csv("two.csv")
    Path("r.txt").write_text("\n".join(map(str, truth.R)) + "\nNA\n")


@pytest.fixture
def run(capsys):
    def run(line, status=0):
        assert main(line.split()) == status, capsys.readouterr().err
        return capsys.readouterr()

    return run


@pytest.fixture
def facts(run):
    return lambda line: json.loads(run(f"{line} --json").out)
