"""A KDE beside fitted models: which fits best, and what each says about the risk."""
