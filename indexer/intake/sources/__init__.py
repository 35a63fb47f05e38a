"""What every source has: a record, its health, and what it set aside."""
