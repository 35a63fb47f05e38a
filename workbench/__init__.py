"""The HTTP service: its JSON API and its pages. Nothing else imports FastAPI."""
