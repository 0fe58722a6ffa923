"""One self-contained HTML page about a sample: its shape, the models that fit it, its risk."""
