"""What an article is: model, text, words, fingerprints and the reprint rule."""
