"""The command line, as a user runs it."""

import csv
import gzip
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import truth
from numpy.testing import assert_allclose

import parzen as pz
from parzen.reading import pipeline

PRICES = pz.datasets.sp500()
RETURNS = pz.log_returns(PRICES).values
COMMANDS = ["demo", "density", "histogram", "compare", "bandwidth", "report", "sketch"]
COMMANDS += ["fit", "forecast", "backtest"]
PARZEN = [sys.executable, "-m", "parzen"]
pytestmark = pytest.mark.usefixtures("files")
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, limits or a terminal")


def rows_of(path):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_loads_no_numerics(command):
    code = "import sys, parzen.cli as c; c.main(sys.argv[1:]); assert 'numpy' not in sys.modules"
    text = subprocess.check_output([sys.executable, "-c", code, command, "--help"], text=True)
    assert f"  parzen {command} " in text


def test_version(run):
    assert run("--version").out.strip() == pz.__version__


def test_density_of_a_newest_first_file(run, facts):
    found = facts("density p.csv --returns log --bw nrd0")
    expected = {"n": 2610, "dropped": 0, "bw": 0.001468122, "mean": RETURNS.mean()}
    expected |= {"sd": RETURNS.std(ddof=1), "min": RETURNS.min(), "max": RETURNS.max()}
    assert {key: found[key] for key in expected} == pytest.approx(expected, rel=1e-6)
    assert_allclose(found["density"], truth.pdf(RETURNS, found["x"], found["bw"]), atol=5e-5)
    text, notes = run("density p.csv --returns log --bw nrd0 --xlim -0.04 0.04")
    assert "0.0014681" in text
    assert "█" in text
    assert "Took the column 'Close'" in notes


def test_missing_cells_are_counted(facts):
    found = facts("density r.txt --bw nrd0 --points 3 --xlim -1 1")
    assert (found["n"], found["dropped"], found["x"]) == (8, 1, [-1, 0, 1])
    assert found["density"][1] == pytest.approx(34.188079)


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--bw sj --adjust 2", {"bw": "sj", "adjust": 2}),
        ("--h 0.01 --kernel Triangular", {"h": 0.01, "kernel": "triangular"}),
        ("--bounds -0.04 none", {"bounds": (-0.04, None)}),
        ("--adaptive", {"adaptive": True}),
    ],
)
def test_flags_reach_the_estimate(flags, options, facts):
    found, kde = (
        facts(f"density r.txt --modes --hdr 0.9 --band {flags}"),
        pz.density(truth.R, **options),
    )
    assert_allclose(found["density"], kde.pdf(found["x"]))
    assert_allclose(found["upper"], kde.band(found["x"])[1])
    assert (found["modes"], found["hdr"]) == (kde.modes().tolist(), kde.hdr(0.9).tolist())


def test_a_span_of_dates_keeps_its_first_return(facts):
    found = facts("density p.csv --returns simple --from 1987-10-19 --to 1987-10")
    assert (found["n"], found["min"]) == (10, pytest.approx(np.expm1(RETURNS.min())))


def test_histogram_bandwidth_and_compare(run, facts):
    assert len(facts("histogram p.csv --returns log --breaks 20")["counts"]) == 17
    run("histogram r.txt --bins 2 --range -0.01 0.01 -o h.csv")
    assert [float(row["density"]) for row in rows_of("h.csv")] == [12.5, 50]
    assert facts("bandwidth p.csv --returns log")["bandwidths"]["sj"] == pytest.approx(
        0.001536, 1e-3
    )
    assert facts("compare p.csv --returns log")["best"] == "t"
    run("compare r.txt --model normal --level 0.99 -o c.csv")
    assert float(rows_of("c.csv")[-1]["value_at_risk"]) == pytest.approx(0.0347557, 1e-5)


def test_counts(facts):
    Path("c.csv").write_text("Age,People\n1,3\n2,2\n5,1\n")
    found = facts("density c.csv -c age --counts people")
    assert (found["n"], found["bw"]) == (6, pytest.approx(pz.bandwidth([1, 1, 1, 2, 2, 5])))


@pytest.mark.parametrize("command", ["density", "fit", "histogram", "compare", "bandwidth"])
@pytest.mark.parametrize(
    ("kind", "start"), [("PNG", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF"), ("json", b"{")]
)
def test_the_suffix_picks_the_format(command, kind, start, run):
    run(f"{command} r.txt -o out.{kind}")
    assert Path(f"out.{kind}").read_bytes().startswith(start)


def test_groups(run, facts):
    years = facts("density p.csv --returns log --by year")["groups"]
    assert (sum(year["n"] for year in years.values()), years["1987"]["n"]) == (2610, 253)
    desks = facts("density two.csv -c close --returns log --by desk")["groups"]
    assert desks["=1+1"]["sd"] == pytest.approx(np.diff(np.log(PRICES.values[::2])).std(ddof=1))
    shared = facts("density two.csv -c close -c other --share")["groups"]["Other"]
    assert np.trapezoid(shared["density"], shared["x"]) == pytest.approx(0.5, abs=1e-3)
    run("density p.csv --returns log --by year --ridgeline -o years.png")


def test_labels_stay_text_in_a_spreadsheet_and_a_terminal(run):
    assert "\x1b" not in run("density two.csv -c close --by desk").out
    run("density two.csv -c close --by desk -o out.csv")
    assert {row["group"] for row in rows_of("out.csv")} == {"'=1+1", r"b\x1b[2J"}


def test_joint(run, facts):
    found = facts("density two.csv -c close -c other --returns log --joint --points 4")
    kde = pz.density(np.c_[RETURNS, -RETURNS[::-1]])
    assert found["density"][1][2] == pytest.approx(kde.pdf([found["x"][1], found["y"][2]]))
    assert np.sum(facts("histogram two.csv -c 2 -c 4 --joint")["counts"]) == len(PRICES)
    run("density two.csv -c close -c other --returns log --joint -o joint.png")


@pytest.mark.parametrize("order", ["oldest first", "newest first"])
@pytest.mark.parametrize("name", ["big.csv", "big.parquet"])
def test_streamed_returns_cross_chunk_borders(name, order, facts, monkeypatch):
    returns = np.random.default_rng(0).standard_t(4, 1_200_000) / 1000
    seconds = np.datetime64("2020-01-01", "ms") + 1000 * np.arange(returns.size + 1)
    frame = pl.DataFrame({"Time": seconds, "Price": np.exp(np.r_[0, returns].cumsum())})
    frame = frame.reverse() if order == "newest first" else frame
    frame.write_csv(name) if name.endswith("csv") else frame.write_parquet(name)
    monkeypatch.setattr(pipeline, "MOST_HELD", 1000)
    found = facts(f"density {name} --returns log --bw nrd0")
    expected = returns.size, returns.mean(), returns.std(ddof=1), returns.min()
    assert [found[key] for key in ("n", "mean", "sd", "min")] == pytest.approx(expected)
    assert found["bw"] == pytest.approx(pz.bandwidth(returns, "nrd0"), rel=1e-3)


def test_sketches_are_built_merged_and_read(run, facts):
    for name, part in zip("abc", np.array_split(RETURNS, 3), strict=True):
        np.savetxt(f"{name}.part.txt", part)
    run("sketch a.part.txt -o a.sketch")
    run("sketch a.sketch [bc].part.txt -o all.sketch")
    for source in "all.sketch", "*.part.txt":
        assert facts(f"density {source} --bw nrd0")["bw"] == pytest.approx(0.001468122, 1e-6)
        assert facts(f"histogram {source}")["counts"] == pz.histogram(RETURNS).counts.tolist()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("density none.csv", "none.csv: No such file"),
        ("density *.tsv", "No file matches"),
        ("density p.csv -c volume", "'Close'"),
        ("density p.csv --kernel box", "epanechnikov"),
        ("density p.csv --bw -1", "--bw must be positive"),
        ("density p.csv --bw 1 --h 1", "not both"),
        ("density p.csv --bounds 200 none", "--bounds"),
        ("density p.csv --from 2020", "no values to use from --from"),
        ("density p.csv --from soon", "soon"),
        ("density p.csv --colour red", "--colour"),
        ("density p.csv --ridgeline", "--by"),
        ("density p.csv --joint", "two columns"),
        ("density r.txt --returns log", "positive"),
        ("density r.txt --by year", "needs dates"),
        ("density p.csv -o p.csv", "one of the inputs"),
        ("density p.csv -o link.csv", "one of the inputs"),
        ("density p.csv -o out.jpg", ".png"),
        ("density p.csv -o no/out.png", "folder"),
        ("histogram p.csv --bins 1e9", "limit"),
        ("compare p.csv", "--returns"),
        ("report p.csv -o out.html", "--returns"),
        ("compare r.txt --level 0.01", "--level must be 0.5 or more. For the worst 1 %, give 0.99"),
        ("compare r.txt --model box", "Unknown --model"),
        ("compare r.txt --plot qq", "-o qq.png"),
        ("density r.txt --h wide", "--h must be a number"),
        ("density r.txt --rug --json", "--rug applies only to a picture"),
        ("density level=2/a.csv", "level=2/a.csv: No such file"),
        ("fit r.txt --family t --band", "--band does not go with --family"),
        ("forecast p.csv", "--returns log"),
        ("forecast r.txt", "too short"),
        ("forecast two.csv -c close -c other --returns log", "one --column"),
        ("bandwidth two.csv --by desk --log", "one sample"),
        ("bandwidth p.csv -c date", "holds times"),
        ("density p.csv -c date --bw 30", "5min"),
        ("density p.csv -c date --xlim 1 2 --json", "--xlim must be a timestamp"),
        ("density p.csv r.txt -c 1", "all hold numbers"),
        ("backtest p.csv p.csv --returns log", "one file"),
        ("forecast two.csv --portfolio close", "AAPL=0.6"),
        ("histogram r.txt --bins 0,a", "--bins holds text"),
        ("bandwidth r.txt --period 0", "--period must be positive"),
        ("bandwidth r.txt --bounds 5 none", "outside --bounds"),
        ("sketch p.csv -c date -o out.sketch", "holds dates"),
        ("sketch r.txt -o p.csv", "not a sketch"),
    ],
)
def test_bad_input_gives_one_message_and_writes_nothing(line, message, run):
    Path("link.csv").hardlink_to("p.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    text, error = run(line, status=2)
    assert (text, error.count("\n")) == ("", 1)
    assert message in error
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_gzipped_standard_input_and_an_ascii_terminal():
    result = subprocess.run(
        [*PARZEN, "density", "-", "--returns", "log", "--bw", "nrd0"],
        input=gzip.compress(Path("p.csv").read_bytes()),
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
        check=True,
    )
    assert "0.0014681" in result.stdout.decode("ascii")


def test_a_closed_pipe_is_quiet():
    line = [*PARZEN, "density", "p.csv", "-c", "Close", "--returns", "log", "--json"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@posix
def test_a_full_disk_leaves_the_old_file():
    import resource

    Path("out.csv").write_text("old")
    result = subprocess.run(
        [*PARZEN, "density", "p.csv", "-o", "out.csv"],
        preexec_fn=partial(resource.setrlimit, resource.RLIMIT_FSIZE, (1000, 1000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (2, "parzen: error: out.csv: File too large.\n")
    assert (Path("out.csv").read_text(), list(Path().glob(".*"))) == ("old", [])


@posix
def test_long_work_shows_progress_on_a_terminal_and_stops_at_ctrl_c():
    import pty
    import select

    screen, terminal = pty.openpty()
    line, shown = [*PARZEN, "density", "-", "-o", "out.csv"], b""
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(line, stdin=subprocess.PIPE, stderr=terminal, env=environment) as process:
        for _ in range(2000):
            process.stdin.write(b"0.25\n1.5\n" * 100_000)
            if select.select([screen], [], [], 0.01)[0]:
                shown += os.read(screen, 10_000)
            if b"Reading" in shown:
                break
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)  # In a shell too, Ctrl-C ends the pipe's writer.
        assert process.returncode == 130
    os.close(screen), os.close(terminal)
    assert b"Reading" in shown
    assert not Path("out.csv").exists()


def test_groups_share_their_bins_and_each_keeps_its_counts(run):
    run("histogram p.csv --returns log --by year --bins 12 -o years.csv")
    rows, edges = rows_of("years.csv"), np.histogram_bin_edges(RETURNS, 12)
    years = PRICES.dates[1:].astype("M8[Y]").astype(str)
    for year in "1981", "1987":
        found = [row for row in rows if row["group"] == year]
        assert_allclose([float(row["left"]) for row in found], edges[:-1])
        expected = np.histogram(RETURNS[years == year], edges)[0]
        assert [int(row["count"]) for row in found] == expected.tolist()


def test_a_joint_histogram_as_csv(run):
    run("histogram two.csv -c close -c other --joint --bins 3 -o tiles.csv")
    expected = np.histogram2d(PRICES.values, PRICES.values[::-1], 3)[0]
    assert [int(row["count"]) for row in rows_of("tiles.csv")] == expected.ravel().tolist()


def test_bandwidths_as_csv(run):
    run("bandwidth p.csv --returns log --rule sj --rule nrd0 -o rules.csv")
    found = {row["rule"]: float(row["bw"]) for row in rows_of("rules.csv")}
    assert found == pytest.approx({"sj": 0.001536, "nrd0": 0.001468}, rel=1e-3)


def test_bandwidths_of_groups_and_a_rule_without_an_answer(run):
    x = np.repeat(np.arange(10.0), 40)
    pl.DataFrame({"x": x, "g": ["a", "b"] * 200}).write_csv("x.csv")
    text, notes = run("bandwidth x.csv --by g")
    assert "No answer from ucv" in notes
    label, first, *_ = text.splitlines()[-1].split()
    assert (label, float(first)) == ("b", pytest.approx(pz.bandwidth(x[1::2], "nrd0"), rel=1e-4))
    assert "no solution" in run("bandwidth x.csv --rule ucv", status=2).err


def shaded_map(text):
    """The 20 rows above the ruler, without their labels."""
    lines = text.splitlines()
    margin = len(lines[-2]) - len(lines[-2].lstrip())
    return [line[margin:] for line in lines[-22:-2]]


def test_a_map_in_characters_shows_every_bin(run):
    # Each row of characters covers five bins, and the heap is in the lowest of a five.
    pl.DataFrame(
        {"a": [0, 100, *[25.5] * 10_000], "b": [0, 100, *[75.5] * 10_000]}, strict=False
    ).write_csv("x.csv")
    line = "histogram x.csv -c a -c b --joint --bins 100"
    rows = shaded_map(run(line).out)
    assert [at for at, row in enumerate(rows) if "@" in row] == [4]
    assert not rows[-1].strip()
    assert shaded_map(run(f"{line} --log").out)[-1].strip()


def test_a_joint_density_in_characters_peaks_where_the_values_are(run):
    a, b = np.random.default_rng(0).exponential(size=(2, 2000))
    pl.DataFrame({"a": a, "b": b}).write_csv("x.csv")
    rows = shaded_map(run("density x.csv -c a -c b --joint").out)
    assert "@" not in "".join(rows[:12])
    assert any("@" in row[:25] for row in rows[12:])


def test_a_forecast_as_csv_and_none_from_a_sketch(run):
    run("forecast p.csv --returns log --level 0.9,0.99 -o f.csv")
    risk = pz.forecast(pz.log_returns(PRICES)).to_dict([0.9, 0.99])["risk"]
    assert [{k: float(v) for k, v in row.items()} for row in rows_of("f.csv")] == risk
    run("sketch r.txt -o r.sketch")
    assert "in order" in run("forecast r.sketch", status=2).err


def test_years_are_limits_for_timestamps(run, facts):
    x = facts("density p.csv -c date --xlim 1985 1987")["x"]
    assert (x[0][:10], x[-1][:10]) == ("1985-01-01", "1987-01-01")
    assert facts("density p.csv -c date --bounds 1981 none")["bounds"][0].startswith("1981-01-01")
    assert "1986" in run("density p.csv -c date --xlim 1985 1987").out


@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt, 130), (BrokenPipeError, 141)])
def test_an_interruption_gives_the_shells_status_and_no_message(error, status, run, monkeypatch):
    def stop(*_, **__):
        raise error

    monkeypatch.setattr(pipeline, "stream", stop)
    assert run("density p.csv", status=status) == ("", "")
