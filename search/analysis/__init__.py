"""What the matches of a search look like as a whole."""
