"""What each import did, and taking it back."""
