"""What every one-dimensional estimate and model answers, and what follows from its cdf."""
