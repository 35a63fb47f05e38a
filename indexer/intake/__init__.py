"""The ways in which articles arrive, other than by command."""
