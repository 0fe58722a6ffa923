"""Tables of estimates: comparisons, groups, forecasts and backtests."""
