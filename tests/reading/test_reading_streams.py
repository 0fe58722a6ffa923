"""Files of many blocks, and fuzzing of the parsers."""

import datetime as dt
import gzip

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import parzen as pz
from parzen.data.cells import arrow
from parzen.data.cells.dates import DateReader
from parzen.data.cells.numbers import NumberReader
from parzen.data.table import concatenate
from parzen.reading import converter, parquet, read_table, source, stream, stream_returns

fuzz = settings(max_examples=120, derandomize=True, deadline=None, database=None)

N = 5000
PRICES = np.round(100 * np.exp(np.random.default_rng(1).normal(0, 0.01, N).cumsum()), 4)
DATES = np.datetime64("1990-01-01") + np.arange(N)
LINES = [f"{date},{price}" for date, price in zip(DATES, PRICES, strict=True)]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("streams") / "data.csv"

    def write(lines, end="\n", pack=str.encode):
        path.write_bytes(pack(end.join(lines)))
        return path

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "BLOCK_BYTES", 2048)
        patch.setattr(parquet, "_BATCH_ROWS", 700)
        yield write


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "pack", [str.encode, lambda s: s.encode("utf-16"), lambda s: gzip.compress(s.encode())]
)
def test_chunks_add_up_to_the_file(end, pack, file):
    chunks = list(stream(file(["Date,Close", *LINES, "", "Source: me"], end, pack)))
    assert len(chunks) > 20
    assert_array_equal(np.concatenate([chunk.columns[0] for chunk in chunks]), PRICES)
    assert_array_equal(np.concatenate([chunk.dates for chunk in chunks]), DATES)
    progress = [chunk.progress for chunk in chunks]
    assert progress == sorted(progress)
    assert progress[-1] == 1


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_line_numbers_hold_deep_in_a_file(end, file):
    lines = ["Date,Close", *LINES[:900], "", "# note", *LINES[900:4000], "2020-01-01,x", *LINES]
    with pytest.raises(ValueError, match=r"Line 4004, .*'x'"):
        pz.read(file(lines, end))


def test_quoted_line_ends_survive_borders(file):
    table = read_table(file(["d,x,note", *(f'{line},"a\n1,2\n"' for line in LINES)]), by="note")
    assert_array_equal(table.columns[0], PRICES)
    assert set(table.labels) == {"a\n1,2"}


@pytest.mark.parametrize(
    ("early", "late", "first", "last"),
    [
        ("7", "1.5", 7, 1.5),
        ("7", "1,5", 7, 1.5),
        ("1,234", "1,5", 1.234, 1.5),
        ("1,234", "1,234.5", 1234, 1234.5),
        ("1.234", "1.234,5", 1234, 1234.5),
        ("1.234", "2.345", 1.234, 2.345),
        ("1.25", "(£2.5)", 1.25, -2.5),
    ],
)
def test_the_decimal_mark_may_show_late(early, late, first, last, file):
    path = file(["x", *[early] * 20_000, late], pack=lambda text: text.encode("cp1252"))
    assert pz.read(path).values.tolist() == [first] * 20_000 + [last]


@pytest.mark.parametrize("spelling", ["%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M"])
def test_the_day_order_may_show_late(spelling, file, monkeypatch):
    times = np.datetime64("2020-03-01T00:00") + 5 * np.arange(4000)
    path = file(f"{time:{spelling}},1.5" for time in times.tolist())
    assert_array_equal(pz.read(path).dates, times)
    monkeypatch.setattr(converter, "_MOST_HELD_ROWS", 1000)
    with pytest.raises(ValueError, match="dayfirst="):
        pz.read(path)


def test_a_time_or_offset_may_show_late(file):
    series = pz.read(file([*LINES, "2020-01-01 09:30:00+02:00,1"]))
    assert_array_equal(series.dates, [*DATES, np.datetime64("2020-01-01T09:30")])


@pytest.mark.parametrize("gap", ["", "unknown"])
def test_birthdays_with_a_late_gap_do_not_date_the_rows(gap, file):
    born = np.random.default_rng(0).permutation(DATES).astype(str)
    born[3000] = gap
    path = file(["x,born", *map("{},{}".format, PRICES, born)])
    with pytest.warns(UserWarning, match="'born', so all keep the file's order"):
        series = pz.read(path)
    assert (series.values.tolist(), series.dates) == (PRICES.tolist(), None)
    with pytest.raises(ValueError, match="Line 3002, column 'born'"):
        pz.read(path, date_column="born")


def test_parquet_in_batches(file):
    path = file([])
    pyarrow.parquet.write_table(pa.table({"day": DATES[::-1], "x": PRICES[::-1]}), path)
    assert [len(chunk) for chunk in stream(path)] == [700] * 7 + [100]
    assert_array_equal(pz.read(path).values, PRICES)


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("kind", ["log", "simple"])
def test_returns_across_borders(step, kind, file):
    kept = (np.arange(N) % 7 != 3) & (np.arange(N) // 400 != 2)
    lines = [line if keep else line[:11] for line, keep in zip(LINES, kept, strict=True)]
    chunks = stream_returns(stream(file(["d,x", *lines[::step]])), kind)
    returns = concatenate(chunks).oldest_first().series()
    ratios = PRICES[kept][1:] / PRICES[kept][:-1]
    assert_allclose(returns.values, np.log(ratios) if kind == "log" else ratios - 1, atol=1e-15)
    assert_array_equal(returns.dates, DATES[kept][1:])
    assert (returns.name, returns.dropped) == (f"x {kind} return", N - kept.sum())


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (LINES[1000:] + LINES[:1000], "neither"),
        (LINES[:1001] + LINES[1000:], "more than once"),
        ([*LINES, "2020-01-01,0"], "at 2020-01-01 is 0"),
        (LINES[:1], "at least 2"),
    ],
)
def test_streamed_returns_refuse(lines, message, file):
    with pytest.raises(ValueError, match=message):
        list(stream_returns(stream(file(lines))))


@fuzz
@given(
    st.lists(st.integers(-(10**13), 10**13), min_size=1, max_size=8),
    st.sampled_from([".", ".,", ".'", ". ", ",", ",.", ",\xa0"]),
    st.sampled_from(["-{}", "−{}", "({})", "{}-", "-${}", "€ -{}", "({} USD)", " -{} zł "]),
)
def test_any_spelling_of_a_number(cents, marks, negative):
    texts = [
        (negative if n < 0 else "{}").format(
            f"{abs(n) // 100:_}".replace("_", marks[1:]) + f"{marks[0]}{abs(n) % 100:02}"
        )
        for n in cents
    ]
    values = NumberReader(None, None, True)(arrow.from_texts(texts))
    assert values.tolist() == [n / 100 for n in cents]


def test_a_percent_sign_divides_by_100():
    values = NumberReader(None, None, True)(arrow.from_texts(["50%", "-1.5 %", "0.25", "1e−2"]))
    assert values.tolist() == [0.5, -0.015, 0.25, 0.01]


@fuzz
@given(
    st.lists(st.datetimes(dt.datetime(1900, 1, 1), dt.datetime(2199, 1, 1)), min_size=1),
    st.sampled_from(["%F", "%d/%m/%Y", "%d.%m.%Y", "%b %d, %Y", "%a %d-%B-%Y", "%Y%m%d"]),
    st.sampled_from([" %T.%f", "T%T,%fZ", " %I:%M:%S.%f %p", " %T.%f -0330"]),
)
def test_any_spelling_of_a_date(times, day, clock):
    texts = [time.strftime(day + clock) for time in times]
    assert DateReader([texts], True)(arrow.from_texts(texts))[0].tolist() == times


PIECES = [*'\n\n\n\r,,;\t |"#-.:%$é\0', "1", "25", "1.5", "1,234", "2020-01-02", "1/2/20", "NA"]
PIECES += ["Date", "Close", "Time", "Year", "Total", "09:30", "20200102", "1600000000", "sep=;"]


@settings(fuzz, max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_any_text_gives_numbers_or_a_message(file, pieces):
    path = file(pieces, end="")
    try:
        table = read_table(path)
    except ValueError as error:
        outcome = str(error).removeprefix(f"{path}: ")
    else:
        outcome = "Read." if np.isfinite(table.series().values).all() and len(table) else ""
    assert outcome[0].isupper() or outcome[0] in "'\""  # Not some library's own message.
    assert outcome.endswith(".")
