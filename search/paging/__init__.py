"""Pages and counts in which each result stands once."""
