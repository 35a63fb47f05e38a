"""Subjects: their records, the stamps of their mentions, and a person's corrections of those."""
