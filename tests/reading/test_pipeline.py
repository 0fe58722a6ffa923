"""From files to each group's values, in memory and through sketches."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from parzen.reading import load, pipeline, source
from parzen.sample import as_sample

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "price": np.where(
            RNG.random(3000) < 0.05, np.nan, np.exp(RNG.normal(0, 0.01, 3000).cumsum())
        ),
        "size": RNG.integers(1, 5, 3000),
        "desk": RNG.choice(["a", "b", ""], 3000),
    },
    pd.date_range("2015-01-01", periods=3000, name="date"),
)


@pytest.fixture(params=[1, -1], ids=["oldest first", "newest first"])
def path(request, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_BYTES", 1 << 14)
    monkeypatch.setattr(pipeline, "MOST_HELD", 500)
    FRAME[:: request.param].to_csv(tmp_path / "x.csv")
    return tmp_path / "x.csv"


@pytest.mark.parametrize(
    "options",
    [
        {"returns": "log"},
        {"returns": "simple", "by": "year", "start": "2016-03", "end": "2021"},
        {"returns": "log", "split": "2019-06-01", "weights": "size"},
        {"returns": "log", "by": "desk"},
        {"by": ["year", "desk"], "counts": "size"},
    ],
    ids=str,
)
def test_sketches_hold_what_rows_do(options, path):
    held, streamed = (load(path, "price", sketch=sketch, **options) for sketch in (False, None))
    assert held.sketches == streamed.tables == {}
    assert held.unlabelled == streamed.unlabelled
    rows, sketches = held.samples(), streamed.samples()
    assert list(rows) == list(sketches)
    for label, sample in rows.items():
        other = sketches[label]
        assert (sample.n, sample.dropped, sample.name) == (other.n, other.dropped, other.name)
        assert_allclose([sample.summary.mean, sample.sd], [other.summary.mean, other.sd], rtol=1e-9)


def test_files_are_pooled_in_date_order(tmp_path):
    FRAME[:1000].to_csv(tmp_path / "b.csv")
    FRAME[1000:].to_parquet(tmp_path / "a.parquet")
    shares = []
    loaded = load(tmp_path / "[ab].*", progress=shares.append)
    assert_array_equal(loaded[None].values, FRAME.price.dropna())
    assert (loaded.notes, shares[-1]) == (["Took the column 'price'."], 1)
    assert loaded[None].dropped == FRAME.price.isna().sum()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["price", "PRICE"]}, "same column twice"),
        ({"start": "2030"}, "no values to use from start="),
        ({"split": "soon"}, "split is 'soon'"),
        ({"every": "week"}, "returns="),
        ({"returns": "log", "counts": "size"}, "counts= goes with neither"),
        ({"returns": "log", "columns": "date"}, "holds timestamps"),
        ({"returns": "log", "columns": "price", "portfolio": {"price": 1}}, "Leave out column="),
        ({"by": "year", "date_column": "none"}, 'by="year" needs dates'),
    ],
)
def test_bad_requests(options, message, path):
    with pytest.raises(ValueError, match=message):
        load(path, **options)


def test_a_group_keeps_its_counts_whether_it_is_held_or_sketched(path):
    sizes = [as_sample(load(path, counts="size", sketch=s)[None]).n for s in (False, True)]
    assert sizes == [FRAME.dropna()["size"].sum()] * 2
