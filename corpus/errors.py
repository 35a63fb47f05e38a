"""Errors in what a user gave us. Each message says what to do."""


class InputError(ValueError):
    """The input is malformed or ambiguous."""


class OverLimit(InputError):
    """The input is larger than a stated limit, which the message names."""


class NotFound(InputError):
    """The input names something that does not exist."""


class Forbidden(InputError):
    """The input names something that is another person's to change."""
