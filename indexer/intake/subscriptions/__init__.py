"""Feeds that are polled. Start at `polling.py`."""
