"""The HTML report, as text."""

import html
import json
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from report_pages import RETURNS, SAMPLES, dated, report

import parzen as pz
from parzen.cli import main
from parzen.report import numerals, scales, svg

LOSS_WORDS = r"(?i)\b(loss|losses|lost|VaR|ES|risk|shortfall|returns?|forecast)\b"


def sections(page):
    return dict(re.findall(r'(?s)<section id="(\w+)">(.*?)</section>', page))


def words(page):
    bare = re.sub(r"(?s)<(style|script).*?</\1>|</?b>", "", page)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", bare)).split())


def tips(section, figure=0):
    """What pointing shows, by the label of the mark."""
    found = re.findall(r'application/json">(.*?)</script>', section)[figure]
    return {mark["label"]: mark["points"] for mark in json.loads(found)}


def as_float(text):
    return float(text.replace("−", "-").replace(",", ""))


@pytest.fixture(scope="module")
def page():
    return report(RETURNS)


@pytest.fixture
def command(tmp_path):
    def run(rows, flags=""):
        source, target = tmp_path / "in.csv", tmp_path / "out.html"
        source.write_text("\n".join(",".join(map(str, row)) for row in rows))
        assert main(["report", str(source), "-o", str(target), *flags.split()]) == 0
        return target.read_text("utf-8")

    return run


def test_the_page_has_every_part_and_needs_nothing_else(page):
    order = "forecast shape smoothing series models qq tails risk"
    assert " ".join(sections(page)) == order
    assert not re.search(r"https?:|\b(src|href)=|url\(|@import", page)
    assert f"{-np.sort(RETURNS)[26]:.5f}" in page  # The historical VaR at 99 %.
    assert "95 % pointwise band" in sections(page)["shape"]
    assert "95 % envelope of the t" in sections(page)["qq"]


def test_it_opens_with_the_forecast_and_three_sentences(page):
    opening = words(page.partition("</header>")[0])
    made = pz.forecast(RETURNS)
    var, es = (f"{100 * f(0.99):.2f} %" for f in (made.value_at_risk, made.expected_shortfall))
    assert f"value at risk is {var} and the expected shortfall is {es}, in log return" in opening
    assert opening.replace("−", "-").endswith(" ".join(pz.compare(RETURNS).headlines()))
    assert "−0.229 on 1987-10-19 (a loss of 20.5 %)" in opening
    assert "18 of 1,610 days" in sections(page)["forecast"]


def test_the_highlighted_box_tells_how_wrong_the_normal_is(page):
    box = re.search(r'class="verdict">(.*?)<', sections(page)["risk"])[1]
    assert re.search(r"the normal .*\(36 % too low\)", box)


def test_the_command_honours_the_value_and_the_level(command):
    prices = pz.datasets.sp500()[:601]
    rows = [("Date", "Close"), *zip(prices.dates[::-1], prices.values[::-1], strict=True)]
    text = words(command(rows, "--returns log --value 1e6 --level 0.975"))
    var = pz.forecast(pz.log_returns(prices), value=1e6).value_at_risk(0.975)
    assert f"the 97.5 % value at risk is {var:,.0f} and" in text
    assert "on a position of 1,000,000" in text
    assert "97.5 % VaR: 7.5 of 300 losses" in text


@pytest.mark.parametrize(
    ("series", "forecast", "said"),
    [
        (RETURNS[:99], False, "A forecast needs 100 returns"),
        (RETURNS[:499], True, "A backtest needs 500 returns"),
        (dated(np.r_[np.zeros(300), RETURNS[:300]], "log"), True, "There is no backtest. Of the"),
        (dated(np.r_[np.zeros(300), RETURNS[:9]], "log"), False, "There is no forecast. Of the"),
        (RETURNS[np.arange(600) // 2], False, "some dates repeat"),
        (pz.Series(RETURNS, kind="log"), False, "VaR 99 %"),
    ],
)
def test_returns_that_cannot_be_backtested_still_get_a_report(series, forecast, said):
    page = report(series)
    assert ("forecast" in sections(page)) == forecast
    assert said in words(page)
    assert "The backtest" not in page


@pytest.mark.parametrize("name", ["dollars", "incomes", "counts", "two peaks", "ten values"])
def test_other_columns_get_neutral_words_and_no_series(name):
    page = report(SAMPLES[name])
    assert not re.findall(LOSS_WORDS, words(page))
    assert not re.search(r"\de[-+]\d|\b(nan|inf)\b", words(page))
    assert not {"series", "forecast", "risk"} & set(sections(page))


def test_a_named_tail_gets_losses():
    text = words(report(SAMPLES["dollars"], tail="upper"))
    assert f"lost {np.sort(SAMPLES['dollars'])[-20]:,.0f} or more (VaR)" in text


def test_a_table_of_counts_is_no_series(command):
    days = np.datetime64("2020-01-01") + np.arange(40)
    rows = [("Date", "Size", "Count"), *zip(days, np.arange(40) * 7 % 40, [500] * 40, strict=True)]
    page = command(rows, "--column Size --counts Count")
    assert "series" not in sections(page)
    assert "Observations 20,000 " in words(page)


def test_two_peaks_get_no_best_model():
    assert "None of these models fits" in words(report(SAMPLES["two peaks"]))


def test_atoms_are_stems_and_leave_the_bars_to_the_rest():
    wet = np.random.default_rng(0).exponential(5, 390)
    shape = sections(report(dated(np.r_[np.zeros(610), wet])))["shape"]
    assert re.search(r'class="share[^>]*>61 %<', shape)
    bars = [
        (*map(as_float, x.split(" to ")), as_float(y))
        for *_, x, y in tips(shape)["Histogram of the rest"]
    ]
    area = sum((right - left) * height for left, right, height in bars)
    assert area == pytest.approx(np.sum(wet <= bars[-1][1]) / 1000, abs=1e-3)


def test_the_main_curve_is_the_automatic_estimate(page):
    x, y = np.array([[*map(as_float, p[2:])] for p in tips(sections(page)["shape"])["fit(x)"]]).T
    assert_allclose(y, pz.fit(RETURNS).pdf(x), rtol=3e-3)


def test_tail_charts_reach_the_worst_value_and_the_others_say_that_they_do_not():
    values = np.r_[RETURNS[:749], -0.5]
    parts = sections(report(dated(values, "simple")))
    assert min(as_float(point[2]) for point in tips(parts["tails"], 0)["KDE"]) <= -0.5
    assert tips(parts["tails"], 1)["sample"][0][2] == "−0.5"
    assert f"VaR 99 % at −{-np.sort(values)[7]:.4g}" in parts["tails"]
    assert "ES 99 % at −" in parts["tails"]
    for name in "shape", "smoothing", "models":
        assert re.search(r'class="left">[^<]*−0\.5', parts[name])


def test_the_normal_lies_on_top_of_a_t_that_equals_it():
    chart = svg.Drawing(pz.compare(SAMPLES["ten values"])._chart())
    layers = {layer.label: layer for layer in chart.layers}
    assert layers["normal"].path == layers["t"].path
    assert layers["normal"].depth > layers["t"].depth
    assert "dasharray" in layers["normal"].css


@pytest.mark.parametrize(("n", "kind"), [(3999, "log"), (5000, "log"), (400_000, None)])
def test_the_page_stays_under_two_megabytes(n, kind):
    """Up to 4,000 points are drawn whole, and positive values get twice as many models."""
    values = 1e-9 * np.random.default_rng(1).standard_t(3, n)
    page = report(dated(values if kind else abs(values), kind, "ms"))
    assert len(page.encode()) < 2e6
    highest = max(tips(sections(page)["series"])[""], key=lambda point: -point[1])
    assert highest[2].endswith(f"{(values if kind else abs(values)).argmax() % 1000:03}")


@pytest.mark.parametrize(
    ("values", "options"),
    [
        ([1, 2], {}),
        ([5, 5, 5], {"bw": 1}),
        ([0] * 90 + [1, 2, 3], {}),
        ([0, 1] * 50, {}),
        (np.r_[RETURNS[:99], 1e300], {}),
        (RETURNS[:99], {"models": []}),
        (1e9 + RETURNS.values[:99], {"kernel": "rectangular"}),
        (1e-150 * RETURNS.values[:99], {"adaptive": True}),
        (np.exp(200 * RETURNS.values[:99]), {"transform": "log"}),
        (abs(RETURNS.values[:99]), {"bounds": (0, None), "h": 0.01}),
    ],
)
def test_awkward_samples_give_finite_drawings(values, options):
    paths = re.findall(r' d="([^"]*)"', report(pz.Series(values), **options))
    assert len(paths) > 10
    assert not re.search(r"nan|inf|\d{7}", "".join(paths))


@pytest.mark.parametrize("xlim", ["-1 1", "50 60"])
def test_a_chosen_range_says_what_it_leaves_out(command, xlim):
    page = command([("x",), *zip(SAMPLES["ten values"])], f"--xlim {xlim}")
    assert 'class="left"' in sections(page)["shape"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("from -2.5e-05 to 1e-09 (-3)", "from −0.000025 to 10⁻⁹ (−3)"),
        ("1.5e+20 on 1987-10-19, skew-t", "1.5×10²⁰ on 1987-10-19, skew-t"),
        ("-inf", "−∞"),
    ],
)
def test_numbers_look_as_in_print(text, shown):
    assert numerals.typeset(text) == shown


@pytest.mark.parametrize(
    ("scale", "ticks"),
    [
        (scales.linear("", 0, 5e4), "0 10,000 20,000 30,000 40,000 50,000"),
        (scales.linear("", -5e-5, 5e-5), "-0.00004 -0.00002 0 0.00002 0.00004"),
        (scales.logarithmic("", 3, 60), "5 10 20 50"),
        (scales.logarithmic("", 5e-9, 2e-6), "1e-08 1e-07 1e-06"),
    ],
)
def test_axes_have_round_ticks(scale, ticks):
    assert " ".join(scale.labels.values()) == ticks


@pytest.mark.parametrize(
    ("first", "last", "ticks"),
    [
        ("1981-01-05", "1991-04-30", ["1982", "1984", "1986", "1988", "1990"]),
        ("1957-11", "1958-02", ["1957-11", "1957-12", "1958-01", "1958-02"]),
        ("2024-03-01T09:30", "2024-03-01T16:00", ["12:00", "15:00"]),
    ],
)
def test_time_axes_have_round_ticks(first, last, ticks):
    axis = scales.calendar(np.array([first, last], dtype="M8"))
    assert [text for _, text in axis.ticks] == ticks
    assert all(0 <= place <= 100 for place, _ in axis.ticks)


def test_a_phone_never_shows_two_levels_in_one_table():
    tables = re.findall(
        r'(?s)class="narrow".*?</thead>', sections(report(SAMPLES["minutes"]))["risk"]
    )
    headers = [" ".join(words("<" + table).split()[1:]) for table in tables]
    assert " ".join(headers) == "VaR 95 % ES 95 % Beyond VaR 99 % ES 99 % Beyond"
    assert not [header for header in headers if "Beyond " in header]
