"""What briefings and special reports share: figures with links, layout and the letterhead."""
