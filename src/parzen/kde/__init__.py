"""Kernel density estimates: kernels, rules for the bandwidth, sums, and the layers over them."""
