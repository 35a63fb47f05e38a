"""Text as it is matched and ranked: folding, spellings, words and the fields that hold them."""
