"""Histograms whose counts equal R's or NumPy's."""
