"""Looking after a whole installation: its status, rebuilds, backups and restores."""
