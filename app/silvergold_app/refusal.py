"""A mistake of a kind that the page has words for, in each of its languages."""

import contextlib
from collections.abc import Iterator


class Refusal(ValueError):
    """`message` is the cause in English. `status` is the HTTP status, should the mistake be a request's."""

    def __init__(self, kind: str, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.kind, self.status = kind, status


@contextlib.contextmanager
def refused_as(kind: str) -> Iterator[None]:
    """Give a kind to any `ValueError` raised inside that has none yet."""
    try:
        yield
    except Refusal:
        raise
    except ValueError as error:
        raise Refusal(kind, str(error)) from error
