"""The HTML report, in Chromium."""

import os
import re
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose
from report_pages import RETURNS, SAMPLES, report

import parzen as pz
from parzen.report import svg

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync""".split()  # noqa: SIM905
NAME = "</title></script><script>document.body.remove()</script> $x$ {{ 7*7 }} & <b>"
CURVE = "#smoothing figure > svg .estimate"
LAYOUT_FAULTS = """() => {
  const faults = [], all = (within, selector) => [...within.querySelectorAll(selector)];
  for (const part of [document.documentElement, ...all(document, ".table")])
    if (part.scrollWidth > part.clientWidth) faults.push("scrolls: " + part.innerText.slice(0, 40));
  for (const figure of all(document, "figure")) {
    const labels = all(figure, "span, .x-title").filter(label => label.offsetWidth);
    if (labels.filter(label => label.matches(".x-ticks *")).length < 2)
      faults.push("too few ticks: " + figure.parentNode.id);
    labels.forEach((one, i) => {
      const a = one.getBoundingClientRect();
      if (a.left < 0 || a.right > innerWidth) faults.push("off the page: " + one.innerText);
      for (const other of labels.slice(0, i)) {
        const b = other.getBoundingClientRect();
        if (a.left < b.right && b.left < a.right && a.top + 1 < b.bottom && b.top + 1 < a.bottom)
          faults.push(`overlap: ${one.innerText} and ${other.innerText}`);
      }
    });
  }
  return faults;
}"""

pytestmark = pytest.mark.skipif(
    not (CHROMIUM or os.environ.get("CI")), reason="Chromium is not installed."
)


@pytest.fixture(scope="module")
def tab():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        yield browser.new_page(has_touch=True)
        browser.close()


@pytest.fixture
def show(tab, tmp_path):
    """Open a page, and check afterwards that it raised no error and fetched nothing."""
    path, events = tmp_path / "report.html", []

    def record(event):
        events.append(getattr(event, "url", event))

    def opened(text):
        path.write_text(text, encoding="utf-8")
        tab.set_viewport_size({"width": 390, "height": 700})
        tab.emulate_media(media="screen", color_scheme="light")
        tab.goto(path.as_uri())
        return tab

    for kind in (kinds := ("pageerror", "console", "request")):
        tab.on(kind, record)
    yield opened
    for kind in kinds:
        tab.remove_listener(kind, record)
    assert events == [path.as_uri()]


def curve(page):
    """The slider's curve in the data's units, read off the page's own ticks."""

    def along(axis, shares):
        read = "ticks => ticks.map(t => [t.style.left || t.style.bottom, t.textContent])"
        ticks = page.eval_on_selector_all(f"#smoothing .{axis}-ticks span", read)
        places, values = np.array([(p[:-1], v.replace("−", "-")) for p, v in ticks], float).T
        return np.polyval(np.polyfit(places / 100, values, 1), shares)

    x, y = np.array(re.findall(r"(-?\d+),(-?\d+)", page.get_attribute(CURVE, "d")), float).T
    return along("x", x / svg.SIZE), along("y", 1 - y / svg.SIZE)


@pytest.mark.parametrize("name", SAMPLES)
def test_no_labels_overlap_and_nothing_scrolls_sideways(show, name):
    page = show(report(SAMPLES[name]))
    for width in 320, 390, 550, 860, 1280:
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate(LAYOUT_FAULTS) == [], width


def test_the_slider_shows_each_curve_whole(show):
    values = SAMPLES["ten values"]
    page = show(report(values))
    assert_allclose((shown := curve(page))[1], pz.density(values).pdf(shown[0]), atol=2e-3)
    for key, adjust, kernel in ("Home", 0.25, "gaussian"), ("End", 4, "epanechnikov"):
        page.press("#bandwidth", key)
        page.select_option("#kernel", kernel)
        kde, (x, y) = pz.density(values, adjust=adjust, kernel=kernel), curve(page)
        assert_allclose(y, kde.pdf(x), atol=3e-3)
        assert page.eval_on_selector(CURVE, "path => path.getBBox().y") > 0
        assert page.inner_text("#chosen") == f"{kde.bw:.3g} (× {adjust})"
    page.locator("#smoothing figure > svg").hover(position={"x": 20, "y": 200})
    at, height = re.findall(r": (\S+)", page.inner_text("#smoothing .tip").replace("−", "-"))
    assert float(height) == pytest.approx(kde.pdf(float(at)), rel=2e-3)


def test_pointing_shows_the_value_and_the_date_and_names_stay_text(show):
    page = show(report(pz.Series(RETURNS, RETURNS.dates, NAME), NAME))
    assert page.inner_text("h1") == NAME
    chart, tip = page.locator("#series figure > svg"), page.locator("#series .tip")
    box, days = chart.bounding_box(), (RETURNS.dates - RETURNS.dates[0]).astype(float)
    crash = {"x": box["width"] * days[RETURNS.values.argmin()] / days[-1], "y": box["height"] - 9}
    for point in chart.hover, chart.tap:
        assert tip.is_hidden()
        point(position=crash)
        assert tip.is_visible()
        assert tip.inner_text() == f"Date: 1987-10-19\n{NAME}: −0.229"
        page.hover("#series h2") if point == chart.hover else page.tap("#series h2")
    assert tip.is_hidden()
    assert page.evaluate(LAYOUT_FAULTS) == []


def test_dark_mode_keeps_every_line_visible_and_paper_stays_light(show):
    page = show(report(SAMPLES["incomes"]))

    def brightness(selector, part):
        read = f"parts => parts.map(part => getComputedStyle(part).{part})"
        colors = [re.findall(r"\d+", text) for text in page.eval_on_selector_all(selector, read)]
        return np.array(colors, float) @ [0.3, 0.59, 0.11]

    for media, scheme in ("screen", "light"), ("screen", "dark"), ("print", "dark"):
        page.emulate_media(media=media, color_scheme=scheme)
        paper = brightness("body", "backgroundColor")
        assert (paper < 50) == ((media, scheme) == ("screen", "dark"))
        assert abs(brightness("p, td, path:not(.grid)", "color") - paper).min() > 60
    page.set_viewport_size({"width": 700, "height": 1000})  # A4, less its margins.
    assert page.evaluate(LAYOUT_FAULTS) == []
