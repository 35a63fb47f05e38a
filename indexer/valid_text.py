"""Text that can be stored and sent, which a file's name or a rejected row need not be."""


def valid_text(text: str) -> str:
    """With a question mark for whatever is not Unicode."""
    return text.encode(errors="replace").decode()
