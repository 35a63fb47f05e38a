"""What a team changes about tones: corrections, and a model of its own."""
