"""Who publishes: the directory of outlets, and the origin that a text credits."""
