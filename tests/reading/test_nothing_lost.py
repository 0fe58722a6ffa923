"""No row is lost or misread without a word, whatever the text around its number."""

import csv
import datetime as dt
import decimal
import io
import json
import random
import sys

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import truth
import xlsxwriter
from numpy.testing import assert_allclose, assert_array_equal

import parzen as pz
from parzen.data.dates import spell_date
from parzen.reading import load, read_table, source

FAULTS = truth.DATA / "layouts"


@pytest.fixture
def file(tmp_path):
    def write(content, name="data.csv"):
        (path := tmp_path / name).write_bytes(content.encode())
        return path

    return write


@pytest.mark.parametrize(
    ("content", "column", "values"),
    [
        ('amount,text\n1.5,a\n2.5,"Great day\n#sun"\n3.5,b\n4.5,c', None, [1.5, 2.5, 3.5, 4.5]),
        (
            'name,amount,note\nAda,12.25,x\n#1 Shop,"1,234.50",\nCy,14.25,',
            None,
            [12.25, 1234.5, 14.25],
        ),
        ("order,amount\n1001,1.5\n1005,2.5\n#1012,4.5\n#1013,5.5", "amount", [1.5, 2.5, 4.5, 5.5]),
        ("order,amount\n#1001,1.5\n#1005,2.5\n#1012,4.5", None, [1.5, 2.5, 4.5]),
        ("order,amount\n#1001,1.5\n1005,2.5\n1012,4.5", 2, [1.5, 2.5, 4.5]),
        ("#1001,1.5\n#1005,2.5\n", None, [1.5, 2.5]),
        ("#id,amount\n// a,1.5\n# b,2.5\n", "amount", [1.5, 2.5]),
        (
            "note,amount\n" + ",1.5\n" * 200 + "paid late by the customer,9000",
            None,
            [1.5] * 200 + [9000],
        ),
        ("note,amount\nSource: a,1\nMax,2\nNote: b,3\n", None, [1, 2, 3]),
        ("firm,x\nShell,4\nBP,5\nTotal,2\n", None, [4, 5, 2]),
        ("name,x\na,1\nb,2\n\nTotal,7\n", None, [1, 2, 7]),
        ("name,x\na,1\nb,2\n\nSource: web,9\n", None, [1, 2, 9]),
        ('# a comment,"open\nx,y\n1,2.5\n3,4.5\n', "y", [2.5, 4.5]),
        ('d,x\n2020-01-01,1\n# he said,"hi\n2020-01-02,"2"\n2020-01-03,3\n', None, [1, 2, 3]),
        ("x,text\n1.5,a\0b\n2.5,c\n", None, [1.5, 2.5]),
        ("1,note,x\na,b,1.5\nc,d,2.5\n", "x", [1.5, 2.5]),
        ("text,x\n# a,1\n2020-01-01,2\n", "x", [1, 2]),
        ("id,born,x\na,1980-01-05,3\nb,,1\nc,1970-03-04,2\nd,1991-01-02,4\n", None, [3, 1, 2, 4]),
        ("name,x,note\n,$,\na,1.5,b\n \nc,2.5,d\n", None, [1.5, 2.5]),
        ("Details,Values,\nname,x,note\na,1.5,b\nc,2.5,d\n", None, [1.5, 2.5]),
        ("country,1999,2000\na,172006362,3\nb,1272915272,4\n", "1999", [172006362, 1272915272]),
        ("year,x\n2013/14,3\n2012-2013,2\n1565,1\n", None, [1, 2, 3]),
        ("Year,Time,x\n1977,,2\n914,2:10:00,1\n" + "1978,2:10:00,3\n" * 3, "x", [1, 2, 3, 3, 3]),
        ("x,y\n1,1.5\n3,4\n\nx,y\n10,6\n7,8\n", "y", [1.5, 4, 6, 8]),
        ("name,0\na,1.5\nb,2.5\n", None, [1.5, 2.5]),
        ("0,1\n1.5,3\n2.5,4\n", 2, [3, 4]),
        ("2020\n1.5\n2.5\n", None, [1.5, 2.5]),
        ("2020\n2021.5\n1999.5\n", None, [2020, 2021.5, 1999.5]),
        ("x,t\n3,1700000300\n2,1700000200\n1,1700000100\n", None, [1, 2, 3]),
        ("0\n1\n2.5\n", None, [0, 1, 2.5]),
        ("country,2019,2020\na,1,2\nb,3,4\n", "2020", [2, 4]),
        ("country,2019,2020\na,1.5,2.5\nb,3.5,4.5\n", 3, [2.5, 4.5]),
        ("x,cancelled on\n1,\n2,2020-01-05\n3,\n", None, [1, 2, 3]),
        ("x\n−26.74\n1.5\n", None, [-26.74, 1.5]),
        ("x,text\n1.5," + "a" * 140_000 + "\n2.5,b\n", None, [1.5, 2.5]),
        ('x,text\n1.5,a\n2.5,"' + "a,1\n" * 40_000 + '"\n3.5,b', None, [1.5, 2.5, 3.5]),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_row_with_a_number_is_data(content, column, values, file):
    limit = csv.field_size_limit()
    series = pz.read(file(content), column)
    assert (series.values.tolist(), series.passed_over) == (values, ())
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize("columns", [1, 3])
@pytest.mark.parametrize("index", [False, True])
def test_the_numbered_header_of_pandas(columns, index, file):
    x = np.random.default_rng(0).normal(size=(50, columns))
    series = pz.read(file(pd.DataFrame(x).to_csv(index=index)), "0" if columns > 1 else None)
    assert_array_equal(series.values, x[:, 0])


@pytest.mark.parametrize("name", ["Price €", "é", "Größe", "°C", "价格", "£"])
def test_valid_utf_8_is_utf_8(name, file):
    assert pz.read(file(f"{name}\n1.5\n2.5\n3.5")).name == name


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("name,x\na,1\nb,2\nc,3\nTotal,6\n", (5,)),
        ("x,name\n1,a\n2,b\n3,c\n6,Total\n", (5,)),
        ("name,x\na,1\nb,2\nc,3\nAverage,2\nMax,3\nSource: me\n", (5, 6)),
        ("name,x\na,1\nb,2\nc,3\n\nTotal,6\n", (6,)),
        ("x,y\n1,a\n2,b\n3,c\nchecked all 3 rows today\n", (5,)),
        ("x\n1\n# 7\n2\n3\nTotal: 6\n", (3, 6)),
        (
            "d,x\n# 2020-01-01,9\n2020-01-02,1\n2020-01-03,2\nSubtotal,3\n2020-02-01,3\nTotal,6",
            (2, 5, 7),
        ),
    ],
)
def test_what_is_passed_over_is_named(content, lines, file):
    series = pz.read(path := file(content))
    assert "passed over" in repr(series)
    assert (series.values.tolist(), series.passed_over) == ([1, 2, 3], lines)
    assert ", ".join(map(str, lines)) in load(path).notes[-1]


def test_a_total_that_is_none_is_read_and_named(file):
    assert "Line 4 was read as data" in load(file("firm,x\nShell,4\nBP,5\nTotal,2\n")).notes[-1]


def test_a_gap_in_dates_that_run_backwards_is_refused(file):
    rows = [f"{name},2020-01-0{day},{day}" for name in "ab" for day in (9, 8, 7, 6)]
    path = file("\n".join(["id,when,x", rows[0], "a,,3", *rows[2:]]))
    with pytest.raises(ValueError, match=r"Line 3, column 'when'.*is no date"):
        pz.read(path)


def test_a_year_that_rows_share_is_the_date_of_none(file):
    path = file("year,id,x\n2008,a,2\n2008,b,9\n2007,a,1\n2007,b,3\n")
    assert pz.read(path).dates is None
    assert sorted(load(path, start="2008")[None]) == [2, 9]
    assert load(path, by="id", returns="simple")["b"].values.tolist() == [2]
    years = pz.read(file("year,x\n2008,2\n2007,1\n")).dates
    assert [spell_date(year, years) for year in years] == ["2007", "2008"]


def test_a_short_table_is_not_taken_for_details_about_the_next(file):
    path = file("fruit,price\napple,1\npear,2\n\nDate,Close\n2020-01-01,5\n2020-01-02,6\n")
    with pytest.raises(ValueError, match="Line 5 starts another table"):
        pz.read(path)
    assert pz.read(path, table=1).values.tolist() == [1, 2]


WORDS = [
    *'\n\n""  ,,;|\t#:-=%$€é价\\\'',
    *["\r\n", "# ", "//", "----", "```", "sep=;", "NA", "", "1", "2.5", "1,234", "0", "\x1b[0m"],
    *["Total", "Mean", "Max", "Source: ", "Note", "amount", "paid late by the customer", "© 2020"],
]


def arbitrary_table(seed):
    """A table as its writer spells it, the values of its column "amount", and its labels."""
    rng = random.Random(seed)
    size, width = rng.choice([1, 2, 3, 5, 20, 300]), rng.randint(1, 3)
    values = [
        round(rng.gauss(0, 10 ** rng.randint(0, 5)), rng.choice([1, 2, 4, 9])) for _ in range(size)
    ]
    names = ["text", "note", "who"][:width]
    texts = {n: ["".join(rng.choices(WORDS, k=rng.randint(0, 4))) for _ in values] for n in names}
    names.insert(rng.randint(0, width), "amount")
    frame = pd.DataFrame(texts | {"amount": values})[names]
    separator, quoting = rng.choice(",,,;\t|"), rng.choice([0, 0, 1, 2])
    if seed % 2:
        text = frame.to_csv(sep=separator, index=rng.random() < 0.3, quoting=quoting)
    else:
        writer = csv.writer(buffer := io.StringIO(), delimiter=separator, quoting=quoting)
        writer.writerows([names, *frame.itertuples(index=False)])
        text = buffer.getvalue()
    return text, values, [label.strip() for label in texts["text"]]


@pytest.mark.parametrize("block", [1 << 21, 1 << 10])
def test_any_written_table_reads_back(block, file, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_BYTES", block)
    for seed in range(block, block + 150):
        text, values, labels = arbitrary_table(seed)
        table = read_table(file(text), "amount", by="text")
        assert (table.columns[0].tolist(), table.labels.tolist()) == (values, labels), seed


@pytest.mark.parametrize(
    ("name", "walk", "repeat", "like"),
    [
        ("SPX", True, 1, True),
        ("Close", False, 1, True),
        ("rain", False, 1, False),
        ("mass", True, 9, False),
    ],
)
def test_what_seems_to_be_prices(name, walk, repeat, like, file):
    steps = np.random.default_rng(0).normal(0, 0.01, 270)
    days = np.datetime64("2020-01-01") + np.arange(270) // repeat
    frame = pd.DataFrame({"date": days, name: np.exp(steps.cumsum() if walk else steps)})
    assert load(file(frame.to_csv(index=False))).like_prices == like


def test_missing_markers(file, tmp_path):
    assert pz.read(FAULTS / "stars.csv").dropped == 1
    path = file("x\n1.5\n-99.990\nM\n M\nM\nM\n2.5\n")
    with pytest.raises(ValueError, match=r"Line 4.*'M'.*missing="):
        pz.read(path)
    series = pz.read(path, missing=[-99.99, "M"])
    assert (series.values.tolist(), series.dropped) == ([1.5, 2.5], 5)
    assert pz.read(file("a;x\nb;-99,99\nc;1,5\n"), missing="-99,99").values.tolist() == [1.5]
    pq.write_table(pa.table({"x": np.float32([-99.99, 2])}), path := tmp_path / "x.parquet")
    assert pz.read(path, missing=-99.99).values.tolist() == [2]


def test_a_header_below_prose_and_above_units():
    with pytest.raises(ValueError, match=r"Line 9, column 'tmax': '11\.0\*'"):
        pz.read(FAULTS / "station.txt", "tmax")
    rain = pz.read(FAULTS / "station.txt", "rain")
    assert (rain.values.tolist(), rain.dropped) == ([60, 41.2, 38], 1)
    assert str(rain.dates[-1]) == "2001-04-01"


def test_one_of_several_tables(file):
    with pytest.raises(ValueError, match=r"Line 7 starts another table, 'Yearly'.*table="):
        pz.read(FAULTS / "two_tables.csv")
    assert pz.read(FAULTS / "two_tables.csv", table=1).values.tolist() == [1.5, -2, 0.7]
    assert pz.read(FAULTS / "two_tables.csv", table="yearly").values.tolist() == [-9, 12]
    assert pz.read(file("A\nx,y\na,2\nb,4\nB\nx,y\na,6\n"), table="B").values.tolist() == [6]
    long = "a,b\n" + "x,1.5\n" * 500 + "\nSecond\nc,d,e\nx,y,2\nx,y,oops\nx,y,3\nx,y,4\n"
    with pytest.raises(ValueError, match="Line 503 starts another table, 'Second'"):
        pz.read(file(long))
    assert len(pz.read(file(long), table=1)) == 500
    with pytest.raises(ValueError, match=r"Line 506.*oops"):
        pz.read(file(long), table=2)
    with pytest.raises(ValueError, match="no one table 3 among 'a b', 'Second'"):
        pz.read(file(long), table=3)


def test_a_table_at_the_side():
    assert pz.read(FAULTS / "side_table.csv", "AAA").values.tolist() == [10.3, 10.1, 10.2, 10.5]


@pytest.mark.parametrize("column", [None, "unix"])
def test_unix_times_in_two_units(column):
    series = pz.read(FAULTS / "mixed_unix_units.csv", date_column=column)
    assert series.values.tolist() == [101, 102, 103, 104]
    assert_array_equal(series.dates.astype("M8[h]"), np.datetime64("2023-11-14T22") + np.arange(4))


def test_milliseconds_through_1970_stay_milliseconds(file):
    days = np.arange("1960-01-01", "1975-01-01", 10, dtype="M8[D]")
    text = "time,x\n" + "".join(f"{t},1.5\n" for t in days.astype("M8[ms]").view(int))
    assert_array_equal(pz.read(file(text)).dates, days)


@pytest.mark.parametrize("name", ["Date", "when", ""])
def test_no_message_advises_ignoring_the_dates(name, file):
    with pytest.raises(ValueError, match="is not a date") as error:
        pz.read(file(f"{name},x\n3 Brumaire 2020,1\n2 Brumaire 2020,2\n"))
    assert "none" not in str(error.value).removeprefix(str(file("")))


@pytest.mark.filterwarnings("ignore:.*(Period|BDay).*deprecated")
@pytest.mark.parametrize(
    "freq", ["D", "W", "W-WED", "B", "h", "min", "M", "2M", "Q", "Q-MAR", "Y-JUN"]
)
@pytest.mark.parametrize("name", [None, "when"])
def test_parquet_periods(freq, name, tmp_path):
    index = pd.period_range("1969-11-03", periods=30, freq=freq, name=name)
    frame = pd.DataFrame({"x": np.arange(1.0, 31)}, index)[::-1]
    frame.to_parquet(path := tmp_path / "x.parquet")
    for series in pz.read(path)[1:], pz.log_returns(frame.x):
        assert_array_equal(series.dates, index.to_timestamp()[1:])
        assert (series.values > 0).all()


def test_typed_columns_are_not_text(tmp_path):
    table = pa.table({"x": [decimal.Decimal("1.234")], "y": [1.234]})
    pq.write_table(table, path := tmp_path / "x.parquet")
    assert_array_equal(read_table(path, ["x", "y"], decimal=",").columns, [[1.234]] * 2)


@pytest.mark.parametrize("library", [pd, pl])
def test_a_folder_of_partitioned_parquet(library, tmp_path):
    columns = {"desk": ["a b", "c", "a b"], "book": [10, 2, 2], "x": [1.5, 2.5, 3.5]}
    folder, keys = tmp_path / "set", ["desk", "book"]
    if library is pd:
        pd.DataFrame(columns).to_parquet(folder, partition_cols=keys)
    else:
        pl.DataFrame(columns).write_parquet(folder, partition_by=keys)
    (folder / "_SUCCESS").touch()
    assert pz.read(folder).values.tolist() == [3.5, 1.5, 2.5]
    assert read_table(folder, by="desk").labels.tolist() == ["a b", "a b", "c"]
    assert load(f"{folder}/*/*/*.parquet", by="book")["2"].values.tolist() == [3.5, 2.5]
    with pytest.raises(ValueError, match="no Parquet files"):
        (tmp_path / "empty").mkdir() or pz.read(tmp_path / "empty")


DAYS = ["2020-01-03", "2020-01-02", "2020-01-01"]
FRAME = pd.DataFrame({"date": pd.to_datetime(DAYS), "close": [3.5, 2.5, 1.5], "op": list("aba")})
RECORDS = [{"date": day, "close": x} for day, x in zip(DAYS, [3.5, 2.5, 1.5], strict=True)]


@pytest.mark.parametrize(
    "text",
    [
        FRAME.to_json(orient="records", lines=True, date_format="iso"),
        *(
            FRAME.to_json(orient=o, date_format="iso")
            for o in ("records", "columns", "split", "values")
        ),
        *(
            FRAME.set_index("date").to_json(orient=o, date_format="iso")
            for o in ("columns", "index", "table")
        ),
        json.dumps(RECORDS, indent=2),
        json.dumps({"page": 1, "errors": [], "tags": ["a"], "result": {"data": RECORDS}}),
        json.dumps([{"t": r["date"], "quote": {"close": str(r["close"])}} for r in RECORDS]),
        json.dumps({"date": DAYS, "close": [3.5, 2.5, 1.5]}),
        json.dumps({r["date"]: r["close"] for r in RECORDS}),
        json.dumps([["date", "open", "close"], *([r["date"], 1, r["close"]] for r in RECORDS)]),
    ],
    ids=lambda text: text[:30],
)
def test_json(text, file):
    series = pz.read(file(text))
    assert series.values.tolist() == [1.5, 2.5, 3.5]
    assert_array_equal(series.dates, np.array(DAYS[::-1], "M8[D]"))


def test_more_json(file, monkeypatch):
    table = read_table(FAULTS / "records.jsonl", by="op")
    assert (table.columns[0].tolist(), table.labels.tolist()) == (
        [12.5, 20, 14],
        ["get", "put", "get"],
    )
    candles = pz.read(FAULTS / "candles.json", 5)
    assert (candles.values.tolist(), str(candles.dates[0])[:10]) == (
        [10.2, 10.4, 9.9],
        "2023-11-14",
    )
    assert pz.read(file("[1,2.5,null,3]"), decimal=",").values.tolist() == [1, 2.5, 3]
    two = file(json.dumps({"bids": [{"x": 1}, {"x": 2}], "asks": [{"x": 3}]}))
    with pytest.raises(ValueError, match=r"'bids', 'asks'.*table="):
        pz.read(two)
    assert pz.read(two, table="asks").values.tolist() == [3]
    monkeypatch.setattr(source, "BLOCK_BYTES", 256)
    lines = ['{"x": 1}'] * 600 + ['{"x": 2.5}', '{"x": "NA"}', "", "{}"] + ['{"x": 3}'] * 100
    series = pz.read(file("\n".join(lines)))
    assert (series.values.tolist(), series.dropped) == ([1] * 600 + [2.5] + [3] * 100, 2)
    with pytest.raises(ValueError, match="damaged at line 705"):
        pz.read(file("\n".join([*lines, '{"x": '])))


@pytest.mark.parametrize("writer", ["openpyxl", "xlsxwriter"])
def test_formulas_that_were_never_calculated(writer, tmp_path):
    frame = pd.DataFrame({"a": [1.5, 2.5], "b": ["=A2*2", "=A3*2"]})
    frame.to_excel(path := tmp_path / "x.xlsx", index=False, engine=writer)
    with pytest.raises(ValueError, match="Row 2, column 'b': its formula was never calculated"):
        pz.read(path, "b")
    assert pz.read(path, "a").values.tolist() == [1.5, 2.5]


def test_formulas_with_results(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "x.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "x")
        sheet.write_formula("A2", "=1-1", value=0)
        sheet.write_formula("A3", "=1+1", value=2)
    assert pz.read(path).values.tolist() == [0, 2]


def test_merged_labels(tmp_path):
    book = openpyxl.Workbook()
    for row in ["My results"], ["group", "x"], ["a", 1], [None, 2], [None, 3], [2020, 4], [None, 5]:
        book.active.append(row)
    for cells in "A1:B1", "A3:A5", "A6:A7":
        book.active.merge_cells(cells)
    book.save(path := tmp_path / "x.xlsx")
    assert read_table(path, "x", by="group").labels.tolist() == [*"aaa", "2020", "2020"]


@pytest.mark.parametrize("stdin", [None, io.StringIO("x\n4\n")])
def test_files_read_whatever_standard_input_is(stdin, file, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", stdin)
    monkeypatch.chdir(tmp_path)
    file("x\n1.5\n", "~g.csv")
    assert pz.read("~g.csv").values.tolist() == load("~g.csv")[None].values.tolist() == [1.5]
    if stdin:
        assert pz.read("-").values.tolist() == [4]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_timestamps_and_durations_as_the_values(suffix, tmp_path):
    when = pd.to_datetime(["2020-01-02 09:30", None, "2020-01-01 16:00"])
    took = pd.to_timedelta(["1 day 01:00:00.5", "00:02:00", None])
    clock = [dt.time(9, 30), dt.time(23, 0, 5), None]
    frame = pd.DataFrame({"when": when, "took": took, "clock": clock, "x": [1, 2, 3]})
    path = tmp_path / f"x.{suffix}"
    getattr(frame, f"to_{suffix.replace('xlsx', 'excel')}")(path, index=False)
    assert_array_equal(pz.read(path, "when").values, when.dropna())
    seconds = pz.read(path, "clock", date_column="none").values / np.timedelta64(1, "s")
    assert_allclose(seconds, [34200, 82805])
    if suffix != "xlsx":  # Where pandas writes a duration as a number of days.
        assert_array_equal(pz.read(path, "took", date_column="none").values, took.dropna())
