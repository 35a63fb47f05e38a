"""The origins that an administrator lists, spelled as browsers send them."""

import re

from corpus.errors import InputError

_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://(?:[a-z0-9._-]+|\[[0-9a-f:]+\])(?::\d{1,5})?")
_DEFAULT_PORT = re.compile(r"(http://.*):80|(https://.*):443")


def origins_in(setting: str) -> tuple[str, ...]:
    origins = [each.removesuffix("/") for each in setting.lower().replace(",", " ").split()]
    for origin in origins:
        if not _ORIGIN.fullmatch(origin):
            raise InputError(
                f"TINGCHAO_CORS_ORIGINS holds {origin!r}, which is not an origin. Name each one "
                "in full and without a path, as in https://desk.example.com."
            )
    return tuple(
        match[1] or match[2] if (match := _DEFAULT_PORT.fullmatch(origin)) else origin
        for origin in origins
    )
