"""RSS, Atom and JSON Feed, read alike from a file and from a subscription."""

from indexer.files.feeds.decoding import is_feed
from indexer.files.feeds.rows import feed_rows

__all__ = ["feed_rows", "is_feed"]
