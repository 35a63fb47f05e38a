"""Related reading, by content and by behaviour."""
