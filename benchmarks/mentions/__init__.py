"""Fits the mention model, and scores it: `python -m benchmarks.mentions DATA`."""
