"""Densities and histograms of several columns."""
