"""One density for each group of rows, each year or each column."""
