"""Each chart described once as data, and drawn with Matplotlib, which loads on first use."""
