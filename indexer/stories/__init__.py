"""Which story each article is in: by the reprint rule, and by analysts' splits and merges."""
