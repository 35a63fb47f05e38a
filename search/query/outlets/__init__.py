"""A team's directory of outlets, and the stored sources that it gives a tier or a platform."""
