"""Articles and events from Kafka. Start at `consuming.py`."""
