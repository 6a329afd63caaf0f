"""The option `only`: which of a folder's files a tool searches. Tools that differ in it share one index."""

import fnmatch
import os
import re
from collections.abc import Sequence
from pathlib import PurePath

from ...support.errors import ToolError, UsageError
from . import index
from .collection import Collection

Only = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None


def _relative(entry: object) -> str:
    if isinstance(entry, str | os.PathLike):
        path = PurePath(entry)
        if path.parts and not path.is_absolute() and ".." not in path.parts:
            return path.as_posix()
    raise UsageError(f"only takes paths or patterns within the folder, such as 'hr' or '*.pdf', not {entry!r}.")


def _pattern(entry: str) -> re.Pattern[str]:
    """The file of that name, the files below that folder, or those that fit it as a pattern."""
    as_name = rf"{re.escape(entry)}(?:/|\Z)"
    return re.compile("|".join([as_name, fnmatch.translate(entry), fnmatch.translate(f"{entry}/*")]))


class Selection:
    def __init__(self, only: Only) -> None:
        if only is None:
            entries = []
        elif isinstance(only, list | tuple) and only:
            entries = list(only)
        else:
            entries = [only]
        self._patterns = {entry: _pattern(entry) for entry in map(_relative, entries)}

    def apply(self, collection: Collection, db: index.Database) -> None:
        """An attached file is always searched."""
        if collection.is_attached or not self._patterns:
            index.choose_files(db, lambda name: True)
            return
        if not collection.reading:
            self._check([name for (name,) in db.execute("SELECT name FROM files")])
        index.choose_files(db, lambda name: any(pattern.match(name) for pattern in self._patterns.values()))

    def _check(self, names: list[str]) -> None:
        """A mistyped entry would otherwise read as "the documents do not tell"."""
        if not any(pattern.match(name) for pattern in self._patterns.values() for name in names):
            entries = " or ".join(map(repr, self._patterns))
            raise ToolError(f"No document in the folder matches only={entries}. Ask the user to correct that option.")
