"""The write path. `writer.py` is its door, and `importer.py` feeds it from files."""
