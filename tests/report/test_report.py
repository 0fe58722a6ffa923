"""The HTML report: as text, and in a browser."""

import os
import re
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose

import parzen as pz
from parzen.report import scales, svg
from parzen.report.page import render
from parzen.sample import as_sample

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync""".split()  # noqa: SIM905
NAME = "</title><script>document.body.remove()</script> $x$ {{ 7*7 }} & <b>"
RETURNS = pz.log_returns(pz.datasets.sp500())


def report(series, source="file.csv", **options):
    sample = as_sample(series)
    return render(series, sample, pz.compare(sample, **options), source).decode()


def test_the_page_has_every_part_and_needs_nothing_else():
    page = report(RETURNS)
    sections = re.findall(r'<section id="(\w+)">\s*<h2>.*</h2>\s*<p>', page)
    assert sections == ["summary", "series", "smoothing", "models", "tails", "qq", "risk"]
    assert not re.search(r"https?:|\b(src|href)=|url\(|@import", page)
    assert f"{-np.sort(RETURNS)[26]:.5f}" in page  # The historical VaR at 99 %.
    assert "lower limit" in page
    assert "73 for the robust-normal" in page


@pytest.mark.parametrize("n", [32_767, 400_000])  # The first is the longest that is drawn whole.
def test_the_page_stays_under_two_megabytes(n):
    assert len(report(pz.Series(np.random.default_rng(1).standard_t(3, n)))) < 2e6


@pytest.mark.parametrize(
    ("values", "options"),
    [
        ([1, 2], {}),
        ([5, 5, 5], {"bw": 1}),
        ([0] * 90 + [1, 2, 3], {}),
        (np.r_[RETURNS[:99], 1e300], {}),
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


@pytest.mark.skipif(not (CHROMIUM or os.environ.get("CI")), reason="Chromium is not installed.")
def test_in_a_browser(tmp_path):
    from playwright.sync_api import sync_playwright

    path = tmp_path / "report.html"
    path.write_text(report(pz.Series(RETURNS, RETURNS.dates, NAME), NAME), encoding="utf-8")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        page, events = browser.new_page(viewport={"width": 360, "height": 700}), []
        for kind in "pageerror", "console", "request":
            page.on(kind, lambda event: events.append(getattr(event, "url", event)))
        page.goto(path.as_uri())
        assert page.inner_text("h1") == NAME
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.evaluate(
            "[...document.querySelectorAll('.table')].every(t => t.scrollWidth == t.clientWidth)"
        )

        def shown():
            """The curve in the data's units, read off the page's own ticks."""
            path = page.get_attribute("#smoothing figure > svg .estimate", "d")
            x, y = np.array(re.findall(r"(-?\d+),(-?\d+)", path), dtype=float).T / svg.SIZE
            return along("x", x), along("y", 1 - y)

        def along(axis, shares):
            ticks = page.query_selector_all(f"#smoothing .{axis}-ticks span")
            places = [float(re.search(r"[\d.]+", t.get_attribute("style"))[0]) / 100 for t in ticks]
            values = [float(tick.inner_text().replace("−", "-")) for tick in ticks]
            return np.polyval(np.polyfit(places, values, 1), shares)

        x, y = shown()
        assert_allclose(y, pz.density(RETURNS).pdf(x), atol=0.2)
        page.press("#bandwidth", "End")
        x, y = shown()
        assert_allclose(y, pz.density(RETURNS, adjust=4).pdf(x), atol=0.2)
        assert page.inner_text("#chosen") == "0.00587 (× 4)"
        page.select_option("#kernel", "epanechnikov")
        x, y = shown()
        assert_allclose(y, pz.density(RETURNS, adjust=4, kernel="epanechnikov").pdf(x), atol=0.2)
        assert events == [path.as_uri()]
        browser.close()
