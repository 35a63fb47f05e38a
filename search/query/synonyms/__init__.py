"""Sets of names for one thing, of which a keyword finds all."""
