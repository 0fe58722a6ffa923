"""Checked input. Estimators see a `Sample`, wherever its values live."""

from parzen.sample.base import Sample
from parzen.sample.rows import Rows
from parzen.sample.sources import as_sample

__all__ = ["Rows", "Sample", "as_sample"]
