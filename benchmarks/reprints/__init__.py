"""Fits the reprint rule to labelled pairs, and scores it: `python -m benchmarks.reprints DATA`."""
