"""Checked input. Estimators see a `Sample`, wherever its values live."""

from parzen.sample.base import Sample
from parzen.sample.intake import as_sample
from parzen.sample.rows import Rows

__all__ = ["Rows", "Sample", "as_sample"]
