"""The density of the next return, and a backtest of it."""
