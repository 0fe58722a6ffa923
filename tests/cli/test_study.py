"""The demo's figures show what their titles and legends say."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import stats

import parzen as pz
from parzen.cli import main, study

NAMES = """sp500_returns sp500_histograms kernel_sum sp500_bandwidths sp500_normals sp500_tails
    skewed_t_kernels skewed_t_by_hand sp500_fit""".split()  # noqa: SIM905


def drawn(name):
    study.STEPS[name].draw(figure := Figure())
    return figure.axes


def test_the_demo_writes_every_figure_and_prints_its_numbers(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["demo"]) == 0
    written = {path.name: path.read_bytes() for path in (tmp_path / "demo").iterdir()}
    assert b"S&amp;P 500 log return" in written.pop("report.html")
    assert set(written) == {f"{name}.png" for name in NAMES}
    assert all(contents.startswith(b"\x89PNG") for contents in written.values())
    printed = capsys.readouterr().out
    for figure_from_r in "2,610", "0.010942", "0.00146812", "0.007794", "8500.6":
        assert figure_from_r in printed


def test_histogram_titles_give_the_true_number_of_bins():
    axes = drawn("sp500_histograms")
    for ax, bins in zip(axes, [32, 32, 17, 64], strict=True):
        assert f"{bins} bins" in ax.get_title()
        assert ax.patches[0].get_data().values.size == bins
    assert [ax.get_xlim() == (-0.04, 0.04) for ax in axes] == [False, True, True, True]


def test_the_normals_follow_their_formula():
    x = np.asarray(study.returns())
    normals = (x.mean(), x.std()), (np.median(x), stats.median_abs_deviation(x, scale="normal"))
    for ax, parameters in zip(drawn("sp500_normals"), normals, strict=True):
        at, heights = ax.lines[1].get_data()
        assert_allclose(heights, stats.norm.pdf(at, *parameters), atol=1e-3)


@pytest.mark.parametrize(
    ("legend", "kernel"),
    [
        ("Gaussian KDE, h = 0.8", stats.norm.pdf),
        ("Epanechnikov KDE, h = 0.8", lambda u: 0.75 * np.maximum(1 - u * u, 0)),
        ("Triangular KDE, h = 0.8", lambda u: np.maximum(1 - abs(u), 0)),
    ],
)
def test_each_curve_by_hand_is_the_sum_that_its_legend_names(legend, kernel):
    (ax,) = drawn("skewed_t_by_hand")
    at, heights = next(line for line in ax.lines if line.get_label() == legend).get_data()
    assert_allclose(at, np.arange(-100, 41) / 10, atol=1e-12)
    u = (pz.datasets.skewed_t().values - at[:, None]) / 0.8
    assert_allclose(heights, kernel(u).mean(axis=1) / 0.8, atol=1e-12)
