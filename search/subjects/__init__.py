"""Making subjects, judging the stored articles for them, and reading what was judged."""
