"""One article and its story: copies, differences and spread."""
