"""Rules that choose a bandwidth, always as the kernel's standard deviation."""
