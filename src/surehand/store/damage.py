"""A row that cannot be read gets a sentence, and spoils no other."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..support.errors import StoreError

UNREADABLE = (AttributeError, LookupError, RecursionError, TypeError, ValueError)  # what reading one raises


@contextmanager
def reporting_damage(id: str) -> Iterator[None]:
    try:
        yield
    except UNREADABLE as error:
        advice = "Restore the store from a copy, or delete the run."
        raise StoreError(f"Run {id} is damaged ({error!r}). {advice}") from error
