"""Who may use the service, and the log of what they changed."""
