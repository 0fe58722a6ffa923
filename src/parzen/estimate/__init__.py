"""The calls that choose an estimator for the data and the options: `density` and `fit`."""
