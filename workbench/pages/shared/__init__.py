"""What pages have in common. It serves no route of its own."""
