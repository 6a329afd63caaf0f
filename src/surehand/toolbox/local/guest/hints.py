"""An exception as a small model can use it: the line, the error, and what to do."""

import errno
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import tables
from .decoding import decode, read_start
from .folder import Folder
from .layout import Misread

CELL = "<cell "
MEMORY = "The code needs too much memory. Work on less data at a time."
_NETWORK = ("socket", "urllib", "urllib3", "requests", "httpx", "httpcore", "http")
_PROCESSES = ("subprocess", "multiprocessing", "concurrent")


def report(line: str | None, error: str, advice: str) -> str:
    return "\n".join(filter(None, [error[:300].strip(), line and f"In: {line.strip()[:200]}", advice]))


def explain(error: BaseException, names: dict[str, Any], folder: Folder) -> str:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    lines = [entry.line for entry in traceback.extract_tb(error.__traceback__) if entry.filename.startswith(CELL)]
    for frame in frames:
        if frame.f_code.co_filename.startswith(CELL):
            names = names | frame.f_locals
    modules = {str(frame.f_globals.get("__name__")).partition(".")[0] for frame in frames}
    line, text, advice = lines[-1] if lines else "", type(error).__name__, ""
    if isinstance(error, Misread):
        return report(line, "The file was not read.", str(error))
    with suppress(Exception):  # both run the cell's own objects, perhaps with no memory left
        text += f": {error}" if str(error) else ""
        advice = _advice(error, line or "", modules, names, folder)
    return report(line, text, advice)


def _advice(error: BaseException, line: str, modules: set[str], names: dict[str, Any], folder: Folder) -> str:
    match error:
        case MemoryError():
            return MEMORY
        case OSError(errno=errno.ENOSPC | errno.EFBIG):
            return "The work folder is full. Delete files, or write less."
        case ModuleNotFoundError(name="pandas" | "matplotlib"):
            return 'Use the standard library. Tell the user that this needs: pip install "surehand[data]"'
        case ImportError():
            return "Packages cannot be installed. Do without this one."
        case _ if modules.intersection(_NETWORK):
            return f"There is no network here. {folder.listing()}"
        case PermissionError(filename=None) if "fork" in line or modules.intersection(_PROCESSES):
            return "Other processes cannot be started. Do the work in Python itself."
        case OSError():
            return f"Only the work folder can be used. {folder.listing()}"
        case EOFError() if "input(" in line:
            return "Nobody can type here. Put the value in the code."
        case NameError():
            own = [name for name, value in names.items() if name[0] != "_" and type(value).__name__ != "module"]
            return f"Define it first. Defined so far: {', '.join(own[-20:]) or 'nothing'}. {folder.listing()}"
        case UnicodeDecodeError(object=content):
            return _encoding(bytes(content), line, folder)
        case _ if type(error).__name__ in ("ParserError", "EmptyDataError"):
            return _first_lines(line, folder)
    return tables.advice(error, line, names)


def _named(line: str, folder: Folder) -> Path | None:
    return max((path for path in folder.files() if path.name in line), key=lambda path: len(path.name), default=None)


def _encoding(content: bytes, line: str, folder: Folder) -> str:
    """The error holds only a piece of the file, which may end inside a character."""
    path = _named(line, folder)
    found = read_start(path, 64 << 20) if path else decode(content)
    return f"Read the file with encoding={found[1]!r}." if found else "The file is not text in a known encoding."


def _first_lines(line: str, folder: Folder) -> str:
    path = _named(line, folder)
    if not (path and (found := read_start(path, 100_000))):
        return ""
    start = "\n".join(row[:120] for row in found[0].splitlines()[:5])
    return f"Pass sep= or skiprows= to suit the file, which begins:\n{start}" if start else "The file is empty."
