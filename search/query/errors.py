"""What can be wrong with a query. A code keeps its meaning, so that clients can word it anew."""

from corpus.errors import InputError
from phrases import say


class QueryError(InputError):
    code: str | None = None
    values: dict[str, str | int] | None = None

    def __init__(self, message: str, position: int | None = None) -> None:
        super().__init__(message)
        self.position = position


def query_error(code: str, position: int | None = None, **values: str | int) -> QueryError:
    error = QueryError(say(f"advice.query_{code}", position=position, **values), position)
    error.code, error.values = code, values
    return error
