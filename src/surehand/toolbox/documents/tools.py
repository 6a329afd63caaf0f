"""The tools, and what the model sees of their results."""

import functools
import math
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...core.citations import Passage, names_in
from ...core.context import Context
from ...core.tools import tool
from ...core.values import clean
from ...models.embedding.embedder import DEFAULT, embedder_for
from ...support.errors import ToolError, UsageError
from ...support.files import home
from . import index
from .collection import Collection, collection_for
from .indexing import title_of
from .keywords import terms
from .passages import passages
from .readers import read
from .readers.blocks import Block, Unreadable
from .search import CANDIDATES, by_title, search
from .selection import Only, Selection

Folder = str | os.PathLike[str] | None
Sources = list[tuple[Collection, index.Database]]
MAX_QUERY = 300  # characters; the rest is ignored
OPENING = 500  # bytes
# It names no source as an example, since a small model then cites that one whichever it has used.
_HOW_TO_ANSWER = (
    "If a passage answers the very question, answer from it, and end with the source in brackets that stands above it. "
    "If none does, say that the documents do not tell."
)


@dataclass(frozen=True)
class Found:
    passages: list[Passage]
    skipped: dict[str, str]  # the files that were not read, or not in full, and why
    note: str  # what else makes the search incomplete
    missing: list[str] = field(default_factory=list)  # the query's names and codes that no passage has

    def for_model(self) -> str:
        parts = [f"[{passage.source}]\n{passage.text}" for passage in self.passages]
        if remarks := _remarks(self.skipped, self.note):
            parts.append(remarks)
        if not self.passages:
            return "\n\n".join([*parts, "Nothing was found. Try other words, or say that the documents do not tell."])
        if self.missing:
            parts.append(f"No passage mentions {' or '.join(self.missing)}.")
        return "\n\n".join([*parts, _HOW_TO_ANSWER])

    __str__ = for_model


@dataclass(frozen=True)
class Document:
    title: str
    text: str
    source: str
    passages: list[Passage] = field(default_factory=list)  # those of its opening

    def for_model(self) -> str:
        body = self.text.removeprefix(f"{self.title}\n").lstrip()
        opening = body[:OPENING].encode()[:OPENING].decode(errors="ignore")
        if opening != body:
            opening = re.sub(r"(?<=\s)\w{1,30}$", "", opening).rstrip() + " …"
        return f"{self.title} [{self.source}]\n{opening}"

    __str__ = for_model


def _remarks(skipped: dict[str, str], note: str) -> str:
    named = [f"Not read in full: {name}. {problem}" for name, problem in list(skipped.items())[:2]]
    more = [f"{len(skipped) - 2} more files were not read in full."] if len(skipped) > 2 else []
    return "\n".join(filter(None, [*named, *more, note]))


def _gaps(sources: Sources) -> tuple[dict[str, str], str]:
    skipped: dict[str, str] = {}
    for collection, db in sources:
        problems = dict(db.execute("SELECT name, problem FROM files WHERE problem != ''")) | collection.skipped
        skipped |= {name: problem for name, problem in problems.items() if index.is_chosen(db, name)}
    embedder = sources[0][0].embedder
    if any(collection.reading for collection, _ in sources):
        return skipped, "Some files are still being read, and were not searched."
    if embedder and embedder.problem:
        return skipped, "Only keywords were searched, since the embedding model is not available."
    if embedder and any(index.unembedded(db, 1) for _, db in sources):
        return skipped, "Indexing goes on. Some files were searched only by keywords."
    return skipped, ""


class _Shelf:
    """A tool's options, and the indexes that they and a conversation lead to."""

    def __init__(self, folder: Folder, model: Folder, wait: float | None, only: Only) -> None:
        if wait is not None and (not isinstance(wait, int | float) or not wait >= 0):
            raise UsageError(f"wait must be a number of seconds or None, not {wait!r}.")
        self._model = str(Path(model).expanduser().resolve() if model and model != DEFAULT else model or "")
        if self._model not in ("", DEFAULT) and not os.path.isdir(self._model):
            raise UsageError(f"There is no folder at {self._model}. embedding_model takes an ONNX model's, or None.")
        self._folder = Path(folder).expanduser().resolve() if folder else None
        self._selection = Selection(only)
        self._wait = math.inf if wait is None else wait
        self.timeout = min(self._wait + 120, 86400)  # in place of the agent's, which may be shorter than the wait

    def _collections(self, context: Context) -> list[Collection]:
        base = home().resolve()
        embedder = embedder_for(self._model, base) if self._model else None
        attached = dict.fromkeys((file.path, file.name) for file in context.files if file.kind == "file")
        found = [collection_for(path, name, embedder, base) for path, name in attached]
        if chosen := self._folder or os.environ.get("SUREHAND_DOCUMENTS"):
            folder = Path(chosen).expanduser().resolve()
            if not folder.is_dir():
                raise ToolError(f"There is no folder at {folder}. Ask the user to correct its path.")
            found.append(collection_for(folder, "", embedder, base))
        if not found:
            raise ToolError("There are no documents. Ask the user to attach a file, or to set SUREHAND_DOCUMENTS.")
        return found

    @contextmanager
    def _opened(self, context: Context, until: float) -> Iterator[Sources]:
        collections = self._collections(context)
        for collection in collections:
            collection.read(until, context.cancelled)
        for collection in collections:
            collection.await_vectors(until, context.cancelled)
        with ExitStack() as stack:
            sources = [(each, stack.enter_context(index.connect(each.folder))) for each in collections]
            for collection, db in sources:
                self._selection.apply(collection, db)
            yield sources

    def ask(self, context: Context, query: str, answer: Callable[[Sources, str], Any]) -> Any:
        if not (query := clean(query).strip()[:MAX_QUERY]):
            raise ToolError("The query is empty. Give a few words to search for.")
        until = time.monotonic() + self._wait
        with suppress(index.Damaged), self._opened(context, until) as sources:
            return answer(sources, query)
        with self._opened(context, until) as sources:
            return answer(sources, query)


def _missing(query: str, found: Sequence[Passage]) -> list[str]:
    """Names and codes have no synonyms, so passages without them are likely about a neighbouring thing."""
    held = {term for passage in found for term in terms(f"{passage.source} {passage.text}")}
    codes = re.findall(r"(?:[A-Za-z]+-?)?\d[A-Za-z\d]*(?:[-.,]\d+)*", query)
    names = [name for name in names_in(query) if not any(name in code for code in codes)]
    return [word for word in dict.fromkeys([*names, *codes]) if not held.issuperset(terms(word))]


def _passages(sources: Sources, query: str, top_k: int) -> Found:
    distinct: dict[str, Passage] = {}
    for hit in search(sources, query):
        distinct.setdefault(hit.passage.text, hit.passage)
    skipped, note = _gaps(sources)
    if not note and not any(db.execute("SELECT 1 FROM passages").fetchone() for _, db in sources):
        raise ToolError(f"There are no readable documents. Tell the user. {_remarks(skipped, '')}".strip())
    best = list(distinct.values())[:top_k]
    return Found(best, skipped, note, _missing(query, best))


def _opening(name: str, blocks: list[Block]) -> Iterator[Passage]:
    size = 0
    for passage in passages(name, blocks):
        yield passage
        size += len(passage.text.encode())
        if size >= OPENING:
            return


def _document(sources: Sources, query: str) -> Document:
    best = by_title(sources, query) or next(((h.collection, h.passage.file) for h in search(sources, query)), None)
    if best is None:
        raise ToolError(f"No document matches {query!r}. Try other words. {_remarks(*_gaps(sources))}".strip())
    collection, name = best
    blocks: list[Block] = []
    try:
        blocks.extend(block for block in read(collection.path(name), name) if block.text.strip())
    except Unreadable as error:
        if not blocks:
            raise ToolError(f"Cannot read {name}. {error}") from error
    title = title_of(blocks[0]) if blocks and blocks[0].heading else Path(name).stem
    return Document(title, clean("\n".join(block.text for block in blocks)), name, list(_opening(name, blocks)))


def make_documents(
    folder: Folder = None, embedding_model: Folder = DEFAULT, wait: float | None = 45, top_k: int = 3, only: Only = None
) -> Callable[..., Found]:
    if type(top_k) is not int or not 1 <= top_k <= CANDIDATES:
        raise UsageError(f"top_k must be a whole number from 1 to {CANDIDATES}, not {top_k!r}.")
    shelf = _Shelf(folder, embedding_model, wait, only)

    @tool(effects="read", timeout=shelf.timeout)
    def documents(query: str, context: Context) -> Found:
        """Search the user's documents and attached files for the passages that answer a question."""
        return shelf.ask(context, query, functools.partial(_passages, top_k=top_k))

    return documents


def make_find_document(
    folder: Folder = None, embedding_model: Folder = DEFAULT, wait: float | None = 45, only: Only = None
) -> Callable[..., Document]:
    shelf = _Shelf(folder, embedding_model, wait, only)

    @tool(effects="read", timeout=shelf.timeout)
    def find_document(query: str, context: Context) -> Document:
        """Open one of the user's documents by its name, title or subject."""
        return shelf.ask(context, query, _document)

    return find_document
