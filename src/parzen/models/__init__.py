"""Parametric families, and their fits."""
