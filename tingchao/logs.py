"""Where the `tingchao` loggers write: standard error, so that a command's output stays clean."""

from typing import Any

SERVICE_FORMAT = "%(asctime)s %(levelname)s %(message)s"


def log_config(line: str = "%(message)s", level: str = "info") -> dict[str, Any]:
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"plain": {"format": line}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
        "loggers": {
            "tingchao": {"handlers": ["stderr"], "level": level.upper()},
            "uvicorn": {"handlers": ["stderr"], "level": "WARNING"},
        },
    }
