"""Checks, errors, threads and files: what every layer needs. Private."""
