"""One spelling for texts that look the same. Every `Article` holds its text so."""

import re
import unicodedata

# A terminal's colour codes, and all control characters but tabs and the five that break a line.
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f](?:(?<=\x1b)\[[0-9;]*m)?")


def cleaned(text: str) -> str:
    """Composed, and without the control characters that nobody sees and that part a word."""
    return composed(_CONTROL.sub("", text))


def composed(text: str) -> str:
    """With é as one character where the text has e and an accent (NFD).

    Any other text is left alone, since NFC also replaces rare forms of Chinese characters.
    """
    return joined if len(joined := unicodedata.normalize("NFC", text)) < len(text) else text
