"""Whole files: each layout gives the same series, or a message that names the cause."""

import datetime as dt
import gzip
import io
import json
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
import truth
from numpy.testing import assert_allclose, assert_array_equal

import parzen as pz
from parzen.reading import read_table

FOLDER = truth.DATA / "prices"
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
PRICES = EXPECTED["prices"]
DATES = np.array(EXPECTED["dates"], "M8[D]")
FRAME = pd.DataFrame({"Date": pd.to_datetime(DATES), "Close": PRICES, "Volume": 1000})


@pytest.fixture
def file(tmp_path):
    def write(content):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def rows(pattern, swap=""):
    """Spell each day of the series; `swap` lists pairs of characters to exchange in numbers."""
    table = str.maketrans(swap[::2], swap[1::2])
    return "".join(
        pattern.format(
            d=dt.datetime.combine(day, dt.time(16, 30)),
            p=str(price).translate(table),
            g=f"{price:,.2f}".translate(table),
            i=i,
            s=86400 * (day - dt.date(1970, 1, 1)).days,
            x=(day - dt.date(1899, 12, 30)).days,
        )
        + "\n"
        for i, (day, price) in enumerate(zip(DATES.tolist(), PRICES, strict=True))
    )


def backwards(text):
    return "".join(text.splitlines(keepends=True)[::-1])


BODY = rows("{d:%F},{p}")
CLEAN = "Date,Close\n" + BODY


@pytest.mark.parametrize("name", EXPECTED["files"])
@pytest.mark.parametrize("zipped", [False, True])
def test_exporters(name, zipped, file):
    about = EXPECTED["files"][name]
    path = file(gzip.compress((FOLDER / name).read_bytes())) if zipped else FOLDER / name
    series = pz.read(path, about["column"])
    expected = PRICES
    if about["holds"] != "prices":
        expected = np.round(100 * np.diff(PRICES) / PRICES[:-1], 2)
    assert_array_equal(series.values, expected)
    if about["has_dates"]:
        assert_array_equal(series.dates, DATES[-len(series) :])
    else:
        assert series.dates is None


DATED = {
    "no header": BODY,
    "signs in a note": "Date,Close,Tags\n" + rows("{d:%F},{p},a|5"),
    "a total of the dates": "Ticker,Date,Close\n"
    + rows("X,{d:%Y%m%d},{p}")
    + "Total,441787000,9\n",
    "dates formatted as numbers": "Date,Close\n" + backwards(rows("{d:%Y%m%d}.0,{p}")),
    "unnamed dates last": "Close,\n" + rows("{p},{d:%Y%m%d}"),
    "a column without a name": "Date,Close\n" + rows("{d:%F},{p},1.5"),
    "three header rows": "Price,Close,Low\nTicker,X,X\nDate,,\n" + rows("{x},{p},1.5"),
    "no header, a title": "S&P 500\n" + BODY,
    "comments": "# it's 5\" wide, really\n#\nDate,Close\n" + rows("{d:%F},{p}\n# 2008-01-01,5"),
    "commented header": "# Date,Open,Close\n" + rows("{d:%F},1,{p}"),
    "titles": "S&P 500, daily\nAs of 2008-10-25\n2008-10-25\n\n" + CLEAN,
    "details above": "Symbol,SPX\nRows,22\nStart,2008-09-25\nLast price,876.77\n" + CLEAN,
    "padded title": "Prices,,\n,,\nDate,Open,Close\n" + rows("{d:%F},1,{p}") + ",,\nSource: me,,\n",
    "units": "Date,Open,Close\n,USD,USD\n" + rows("{d:%F},1,{p}"),
    "footers": CLEAN + "\nSource: an exchange, 2008\nDownloaded,2008-10-25\n22 rows\n\x1a",
    "long footer": CLEAN + '"All rights\nreserved, 2008"\n',
    "totals": CLEAN + "Total,22222.2\nAverage,1010.1\n",
    "blank rows": "\n\nDate,Close\n\n" + rows("{d:%F},{p}\n,\n"),
    "blank columns": ",,,\n,,Date,Close\n" + rows(",,{d:%F},{p}"),
    "header again": "Date,Close\n" + BODY.replace("2008-10-01", "Date,Close\n2008-10-01"),
    "quoted": '"Date","Note","Close"\n' + rows('"{d:%F}","a, ""b""\nc","{g}"'),
    "spaces after commas": "Date, Close\n" + rows('{d:%F}, "{g}"'),
    "stray quote": "Date,Note,Close\n" + rows('{d:%F},5" nail,{p}'),
    "tabs": "Date\tClose\n" + rows("{d:%F}\t{g}"),
    "pipes": "Date|Close\n" + rows("{d:%F}|{p}", ".,"),
    "markdown": "| Date | Close |\n|---|---:|\n" + rows("| {d:%F} | {p} |"),
    "one space": "Date Close\n" + rows("{d:%F} {p}"),
    "one space, titled": "Daily prices of 2008\nDate Close\n" + rows("{d:%F} {p}") + "Source: me\n",
    "one space, commas": "Datum Kurs\n" + rows("{d:%d.%m.%Y} {p}", ".,"),
    "one space, times": "Date Close\n" + rows("{d:%F %T} {p}"),
    "aligned": "Date          Open   Adj Close\n" + rows("{d:%b %d, %Y}   1.5  {g:>10}"),
    "printed frame": FRAME.to_string(),
    "printed frame with index": FRAME.set_index("Date").to_string(),
    "sep line": "sep=;\nDate;Close\n" + rows("{d:%F};{p}", ".,"),
    "trailing separators": "Date,Close\n" + rows("{d:%F},{p},"),
    "trailing in header": "Date;Close;\n" + rows("{d:%F};{p}"),
    "row numbers": ",Date,SPX\n" + rows("{i},{d:%F},{p}"),
    "R row names": '"Date" "SPX"\n' + rows('"{i}" {d:%F} {p}'),
    "R dates as row names": '"Open","Close"\n' + rows('"{d:%F}",1.5,{p}'),
    "unnamed pandas series": ",0\n" + BODY,
    "numeric ticker": "Date,7203\n" + BODY,
    "date last": "Close,Date\n" + rows("{p},{d:%F}"),
    "date and time": "Date,Time,Close\n" + rows("{d:%m/%d/%Y},{d:%I:%M %p},{p}"),
    "year, month, day": "Year,Month,Day,Level\n" + backwards(rows("{d:%Y,%m,%d},{p}")),
    "previous close": "Date,Prev Close,Close Price,Last Price\n" + rows("{d:%F},1,{p},2"),
    "apostrophes": "Date;Close\n" + rows("{d:%F};CHF {g}", ",'"),
    "narrow spaces": "Date;Close\n" + rows("{d:%F};{g}\xa0€", ",\u202f.,"),
    "CR": CLEAN.replace("\n", "\r"),
    "CRLF": CLEAN.replace("\n", "\r\n").rstrip(),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "UTF-16, big end first": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Windows-1252": ("Date,Clôture\n" + rows("{d:%F},£{p}")).encode("cp1252"),
    "shuffled": "Date,Close\n" + "".join(sorted(BODY.splitlines(True), key=lambda s: s[::-1])),
} | {
    spelling: "Date;Close\n" + backwards(rows(spelling + ";{p}"))
    for spelling in (  # noqa: SIM905
        "{d:%Y/%m/%d}|{d:%Y.%m.%d}|{d:%Y%m%d}|{d:%d-%m-%Y}|{d:%m/%d/%y}|{d:%d.%m.%y}|{d:%y-%m-%d}|"
        "{d:%d-%b-%y}|{d:%d%b%Y}|{d:%B %d, %Y}|{d:%A, %d %B %Y}|{d:%Y-%b-%d}|{d:%Y年%m月%d日}|"
        "{d:%FT%TZ}|{d:%FT%T.%f+0530}|{d:%F %T UTC}|{d:%m/%d/%Y %I:%M:%S %p}|{d:%Y%m%d %H%M%S}|"
        "{d:%a %b %d %T EDT %Y}|{d:%a, %d %b %Y %T GMT}|{s}|{s}000|{s}000000000|{s}.5|{x}|{x}.25"
    ).split("|")
}


@pytest.mark.parametrize("layout", DATED)
def test_dated_layouts(layout, file):
    series = pz.read(file(DATED[layout]))
    assert series.values.tolist() == PRICES
    assert_array_equal(series.dates.astype("M8[D]"), DATES)
    assert series.dropped == 0


UNDATED = {
    "header": "Close\n" + rows("{p}"),
    "title and header": "Daily levels of the index\nSPX\n" + rows("{p}") + "\nSource: me\n",
    "short title": "Prices\nClose\n" + rows("{p}"),
    "thousands": "Adj Close\n" + rows("{g}"),
    "currency": rows("${g}"),
    "points for thousands": "Kurs\n" + rows("{g} €", ",..,"),
    "spaces for thousands": "Adj Close\n" + rows("{g}", ", .,"),
    "quoted commas": '"x"\n' + rows('"{p}"', ".,"),
    "pandas": ",0\n" + rows("{i},{p}"),
    "R": '"","x"\n' + rows('"{i}",{p}'),
    "R's write.table": '"x"\n' + rows('"{i}" {p}'),
    "row numbers, no header": rows("{i},{p}"),
    "row numbers and spaces": rows("{i} {p}"),
    "NumPy": "# open close\n" + rows("1.5e+00 {p}"),
    "labels and a total": "name,level\n" + rows("n{i},{p}") + "Total,22222.2\n",
    "labels, title, footer": "My data\nname,level\n" + rows("n{i},{p}") + "Confidential\n",
    "details above": "Rows,22\n\nname,level\n" + rows("n{i},{p}"),
    "trailing separator": "x,\n" + rows("{p},"),
}


@pytest.mark.parametrize("layout", UNDATED)
def test_undated_layouts(layout, file):
    series = pz.read(file(UNDATED[layout]))
    assert (series.values.tolist(), series.dates, series.dropped) == (PRICES, None, 0)


@pytest.mark.parametrize("bad", ["oops", "12o9.18", "1.2.3", "inf", "1e999", "#DIV/0!", "6.5B"])
@pytest.mark.parametrize("at", [0, 1, 10, 21])
@pytest.mark.parametrize(
    ("header", "pattern"),
    [
        ("Date,Close", "{d:%F},{p}"),
        ("Date Open Close", "{d:%F} 1.5 {p}"),
        ("Close", "{p}"),
        ("SPX", "{p}"),
        ("name;level", "n{i};{p}"),
        ("open,close", "1.5,{p}"),
        ("# no header", "{d:%F},{p}"),
    ],
)
def test_a_bad_cell_is_never_a_title_or_footer(header, pattern, at, bad, file):
    text = f"{header}\n" + rows(pattern).replace(str(PRICES[at]), bad)
    with pytest.raises(ValueError, match=f"Line {at + 2}, .*'{bad}'"):
        pz.read(file(text))


@pytest.mark.parametrize("bad", ["oops", "2008-13-45", "2008-10-2x", ""])
@pytest.mark.parametrize("at", [0, 10, 21])
def test_a_bad_date_is_refused(at, bad, file):
    with pytest.raises(ValueError, match=f"Line {at + 2}, .*'{bad}'"):
        pz.read(file(CLEAN.replace(str(DATES[at]), bad)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        ("Date,Close\n", "no numbers"),
        ("Date,Close\n2020-01-01,NA\n2020-01-02,\n", "no numbers"),
        (bytes(range(256)) * 9, "not CSV"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-20], "cut short"),
        ((FOLDER / "prices.parquet").read_bytes()[:-20], "cut short"),
        ((FOLDER / "workbook.xlsx").read_bytes()[:-200], "not a workbook"),
        ("a,b\n1.5,2\n3,4\n", "1 'a', 2 'b'.*column="),
        ("Date,x\n2008.75,1\n2008.50,2\n", "date_column="),
        ("time,x\n09:31,1\n09:30,2\n", "date_column="),
        ("Jour,x\n3 Brumaire 2020,1\n2 Brumaire 2020,2\n", "date_column="),
        ("1,234\n", "Line 1.*'1,234'.*decimal="),
        ("Date;x\n2020-01-01;1.234\n2020-01-02;987\n", "decimal="),
        ("x\n1.5\n2.5\n1,5\n", "Line 4.*'1,5'"),
        ("d,x\n01/02/2020,1\n02/01/2020,2\n", "dayfirst=False"),
        ("d,x\n13/02/2020,1\n02/14/2020,2\n", "Line 3.*day first"),
        ("Date,Close\n" + rows("{d:%F},{g}"), "Line 2 has 3 cells"),
        ("Date,Close\n" + rows("{d:%F},{p}", ".,"), "Line 2 has 3 cells"),
        ("Date,Close\n" + rows("{d:%d} Brumaire,{p}"), "date_column="),
        ("Date,Close,Volume\n" + rows("{d:%F},{p}x,5"), "Line 2.*'1209.18x'"),
        ("Date a Close\n2020-01-01 1 2\n2020-01-02 3\n2020-01-03 4 5\n", "Line 3 has 2 cells"),
        ("Date,Close,Note\n" + rows("{d:%F},{p},a").replace("1.06,a", '1.06,"a'), "Line 6.*quote"),
        ("Adj Close\n1 209.18\n1 213.27\n", "separator="),
        ("1,5\n2,25\n3,1\n4,7\n5,5\n", "separator="),
        ("Close\n1.5\n2.5\nnot a number\n", "Line 4.*'not a number'"),
        (CLEAN + "not a date,5.5\n", "Line 24.*'not a date'"),
        ("Price, EUR\n1209,18\n1213,27\n", "separator="),
        (CLEAN + "\nAnother table\nDate,Other\n" + BODY, "Line 25"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_refusals(content, message, file):
    with pytest.raises(ValueError, match=f"data.csv: .*{message}"):
        pz.read(file(content))


@pytest.mark.parametrize(
    ("content", "options", "values"),
    [
        ("1,234\n", {"decimal": ","}, [1.234]),
        ("1,234\n", {"decimal": "."}, [1234]),
        ("1.234\n2.345\n", {}, [1.234, 2.345]),
        ("0,123\n1,234\n", {}, [0.123, 1.234]),
        ("a;b\n1.234;0,5\n2.345;0,25\n", {"column": "a"}, [1234, 2345]),
        ("d,x\n01/02/2020,1\n02/01/2020,2\n", {"dayfirst": True}, [2, 1]),
        ("d,x\n01/02/2020,1\n02/01/2020,2\n", {"dayfirst": False}, [1, 2]),
        ("d,x\n01.02.2020,1\n02.01.2020,2\n", {}, [2, 1]),
        ("d,x\n2020-01-02,1\n2020-01-01,2\n", {"date_column": "none"}, [1, 2]),
        ("a,b,x\n2020-01-01,2020-02-02,1\n2020-01-02,2020-02-01,2\n", {"date_column": "B"}, [2, 1]),
        ("Adj Close\n1 209.18\n1 213.27\n", {"separator": "none"}, [1209.18, 1213.27]),
        ("Цена,x\n1.5,2\n".encode("cp1251"), {"encoding": "cp1251", "column": "ЦЕНА"}, [1.5]),
        (",r\n200901,2\n200812,1\n", {}, [1, 2]),
        ("Date,r\n15/03/01,2\n15/03/55,1\n", {}, [1, 2]),
        ("Date,r\n2009Q1,2\n2008Q4,1\n", {}, [1, 2]),
        ("Date,r\n3 déc. 2008,2\n4 März 2008,1\n", {}, [1, 2]),
        ("Date,Time,r\n20080925,1000,2\n20080925,930,1\n", {}, [1, 2]),
        ("t,r\n1/13/2020 12:05 PM,2\n1/13/2020 12:30 AM,1\n1/13/2020 1:00 PM,3\n", {}, [1, 2, 3]),
        ("0.02\n-0.1\n1.5\n-0.3\n", {}, [0.02, -0.1, 1.5, -0.3]),
        ("x\n1\n2\n3\n", {}, [1, 2, 3]),
        ("12, 18\n13, 27\n", {"column": 2}, [18, 27]),
        ("Date,Close\n2020-01-01,5\n", {}, [5]),
        ("year,time,x\n2001,40000,1.5\n2002,30000,2\n", {"column": "time"}, [40000, 30000]),
    ],
)
def test_small_files_and_options(content, options, values, file):
    assert pz.read(file(content), **options).values.tolist() == values


@pytest.mark.parametrize(
    "options",
    [{"decimal": ";"}, {"encoding": "runes"}, {"separator": "ab"}, {"sheet": 1}, {"column": 0}],
)
def test_bad_options(options, file):
    with pytest.raises(ValueError, match=next(iter(options))):
        pz.read(file(CLEAN), **options)


def test_dates_that_fit_both_orders_are_not_guessed(file):
    with pytest.warns(UserWarning, match="dayfirst="):
        series = pz.read(file("d,x\n01/04/2020,3\n01/03/2020,2\n01/02/2020,1\n"))
    assert (series.values.tolist(), series.dates) == ([1, 2, 3], None)


def test_the_end_of_summer_time_keeps_the_order(file):
    text = "t,x\n2020-11-01 01:10-05:00,4\n2020-11-01 01:40-04:00,2\n2020-11-01 01:10-04:00,1\n"
    assert pz.simple_returns(pz.read(file(text))).values.tolist() == [1, 1]


@pytest.mark.parametrize("marker", ["", ".", "-", "NA", "N/A", "#N/A", "null", "NaN", " nan "])
@pytest.mark.parametrize("pattern", ["2020-01-1{0},{1}\n", "{1}\n"])
def test_a_missing_price_is_no_loss(marker, pattern, file):
    text = "".join(pattern.format(*row) for row in enumerate([100, 102, marker, 99, 101]))
    returns = pz.simple_returns(pz.read(file(text)))
    assert_allclose(returns.values, [0.02, -0.02941176, 0.02020202], atol=1e-8)
    assert returns.dropped == 1


def test_missing_returns_are_no_flat_days(file):
    cells = "NA -0.031 -0.012 NA -0.004 0.0 0.002 NA 0.005 0.009 0.021 NA"
    series = pz.read(file("r\n" + cells.replace(" ", "\n")))
    assert (len(series), series.dropped) == (8, 4)
    assert series.values.std(ddof=1) == pytest.approx(0.01539712, abs=1e-8)


@pytest.mark.parametrize(
    ("name", "column", "taken"),
    [
        ("yahoo_classic.csv", None, "Adj Close"),
        ("yahoo_classic.csv", "cLOSE", "Close"),
        ("yahoo_classic.csv", 2, "Open"),
        ("euronext.csv", None, "Close"),
        ("stooq_bulk.txt", "open", "<OPEN>"),
        ("yfinance_two_tickers.csv", "madeup", "Close MADEUP"),
        ("yfinance_two_tickers.csv", "^GSPC high", "High ^GSPC"),
        ("excel_de.csv", "eröffnung", "Eröffnung"),
        ("binance_klines.csv", "5", "Column 5"),
    ],
)
def test_the_name_says_which_column_was_taken(name, column, taken):
    assert pz.read(FOLDER / name, column).name == taken


def test_a_long_table_keeps_its_rows_together(file):
    path = file("day,id,close,n\n2020-01-02,007,2,\n2020-01-02,NA,,5\n2020-01-01,007,1.5,3\n")
    table = read_table(path, [None, "n"], by="id")
    assert table.names == ("close", "n")
    assert_array_equal(table.columns, [[1.5, np.nan, 2], [3, 5, np.nan]])
    assert table.labels.tolist() == ["007", "NA", "007"]
    assert pz.simple_returns(table[table.labels == "007"].series()).values == pytest.approx(1 / 3)


def test_standard_input(monkeypatch):
    for name in ("nasdaq.csv", "prices.parquet", "workbook.xlsx"):
        monkeypatch.setattr(
            sys, "stdin", io.TextIOWrapper(io.BytesIO((FOLDER / name).read_bytes()))
        )
        assert pz.read("-").values.tolist() == PRICES


def test_workbooks(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.append(["About this file"])
    for name, last in ("A", "2,5"), ("B", "#REF!"):
        sheet = book.create_sheet(name)
        for row in [], [None, "Date", "x"], [None, dt.date(2020, 1, 2), 1.234]:
            sheet.append(row)
        sheet.append([None, dt.datetime(2020, 1, 1, 9, 30), last])
        sheet.append([None, dt.date(2020, 1, 3), 3])
    book.save(path)
    with pytest.raises(ValueError, match=r"'A', 'B'.*sheet="):
        pz.read(path)
    assert pz.read(path, sheet="a").values.tolist() == [2.5, 1.234, 3]
    with pytest.raises(ValueError, match=r"Row 4.*#REF!"):
        pz.read(path, sheet=3)


@pytest.mark.parametrize(
    "dates",
    [
        FRAME.Date.dt.tz_localize("Asia/Tokyo"),
        FRAME.Date.dt.date,
        FRAME.Date.dt.strftime("%d/%m/%Y"),
        FRAME.Date.dt.strftime("%Y%m%d").astype(int),
        FRAME.Date.astype("M8[ms]").astype("int64"),
        FRAME.Date.dt.to_period("D"),
    ],
    ids=lambda dates: str(dates.dtype),
)
def test_parquet_dates(dates, tmp_path):
    frame = pd.DataFrame({"Date": dates, "x": PRICES, "tags": [[1]] * 22, "ok": True})
    frame.sample(frac=1, random_state=1).to_parquet(tmp_path / "x.parquet")
    series = pz.read(tmp_path / "x.parquet")
    assert series.values.tolist() == PRICES
    assert_array_equal(series.dates, DATES)


def test_reading_imports_neither_pandas_nor_numba():
    code = f"""if True:
        import sys, parzen as pz
        pz.log_returns(pz.datasets.sp500())
        assert "pyarrow" not in sys.modules
        pz.read({str(FOLDER / "yahoo_classic.csv")!r})
        assert "pyarrow.compute" not in sys.modules
        for name, about in {EXPECTED["files"]!r}.items():
            pz.read({str(FOLDER)!r} + "/" + name, about["column"])
        assert not {{"pandas", "numba"}} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", code], check=True)
