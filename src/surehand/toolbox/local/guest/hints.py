"""An exception as a small model can use it: the line, the error, and what to do."""

import errno
import itertools
import traceback
from contextlib import suppress
from typing import Any

from .folder import Folder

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
            encoding = _encoding(bytes(content))
            return f"The file is not UTF-8. Read it with encoding={encoding!r}."
        case _ if type(error).__name__ == "ParserError":
            return _first_lines(line, folder)
    tables = [(name, value) for name, value in names.items() if type(value).__name__ == "DataFrame"]
    tables = [(name, table) for name, table in tables if name in line] or tables
    return "\n".join(_columns(name, table) for name, table in tables[-2:])


def _encoding(content: bytes) -> str:
    if content[:2] in (b"\xff\xfe", b"\xfe\xff") or b"\0" in content:
        return "utf-16"
    text = content[:100_000].decode("gb2312", errors="replace")
    return "gb18030" if sum("\u4e00" <= c <= "\u9fff" for c in text) > 5 * text.count("\ufffd") else "cp1252"


def _first_lines(line: str, folder: Folder) -> str:
    for path in folder.files():
        if path.name in line:
            with path.open(errors="replace") as file:
                start = "\n".join(row[:120] for row in file.read(10_000).splitlines()[:5])
            return f"Pass sep= or skiprows= to suit the file, which begins:\n{start}"
    return ""


def _columns(name: str, table: Any) -> str:
    columns = list(itertools.islice(table.columns, 40))
    first = table.iloc[0, :40].tolist() if len(table) else []
    examples = [repr(value[:30]) if isinstance(value, str) else str(value)[:30] for value in first]
    text = f"The columns of {name} are {columns}." + (f" Its first row is [{', '.join(examples)}]." if first else "")
    if separators := [mark for mark in ";\t|" if len(columns) == 1 and mark in str(columns[0])]:
        return f"{text} Read the file again with sep={separators[0]!r}."
    if len(columns) == 1 or all(str(column).startswith("Unnamed: ") for column in columns[1:]):
        return f"{text} If the file has a title above its header, read it with skiprows=."
    return text
