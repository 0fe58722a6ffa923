"""A mergeable summary of data that does not fit in memory."""
