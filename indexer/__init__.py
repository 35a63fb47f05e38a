"""The write side: file readers, import pipeline, story assignment and rebuilds."""
