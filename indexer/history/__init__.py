"""What each import did, and taking it back."""

# Here, so that the settings can name it without loading the engine's client.
UNDO_DAYS = 30
