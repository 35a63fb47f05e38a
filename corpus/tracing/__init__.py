"""The passages that two texts share. `docs/tracing.md` gives the rule in words."""
