"""A folder whose new and growing files are imported. Start at `watching.py`."""
