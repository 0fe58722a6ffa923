"""Histograms: counts that equal R's or NumPy's, and even bars for rounded values."""
