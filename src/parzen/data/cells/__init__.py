"""Numbers and dates as people write them, whether in a file or in a frame's column of text."""
