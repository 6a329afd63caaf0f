"""Rank the passages of several indexes together, by their words and by their meaning."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ...core.citations import Passage
from .collection import Collection
from .index import Database
from .keywords import terms

CANDIDATES = 20  # from each index, by each method
_POSTINGS = 8000  # matches that SQLite may rank; commoner terms count only among the candidates
_K1, _B = 1.2, 0.5  # BM25's


@dataclass(frozen=True)
class Hit:
    collection: Collection
    passage: Passage
    words: list[str]
    cosine: float | None


def _counts(db: Database, wanted: Sequence[str]) -> dict[str, int]:
    query = "SELECT term, doc FROM vocabulary WHERE term = ?"
    return dict(row for term in wanted for row in db.execute(query, (term,)))


def _by_words(db: Database, counts: dict[str, int]) -> list[int]:
    ordered = sorted(counts, key=counts.__getitem__)
    totals = np.cumsum([counts[term] for term in ordered])
    rare = [f'"{term}"' for term in ordered[: int((totals <= _POSTINGS).sum())]]
    query = "SELECT id FROM words(?) CROSS JOIN passages ON id = words.rowid WHERE chosen(file) {} LIMIT ?"
    rows = db.execute(query.format("ORDER BY rank"), (" OR ".join(rare), CANDIDATES)).fetchall() if rare else []
    if len(rare) < len(ordered):  # common terms may still be rare together
        rows += db.execute(query.format(""), (" ".join(f'"{term}"' for term in ordered), CANDIDATES)).fetchall()
    if ordered and not rows:
        rows = db.execute(query.format(""), (f'"{ordered[0]}"', CANDIDATES)).fetchall()
    return [number for (number,) in rows]


def _first_chosen(db: Database, numbers: list[int]) -> list[int]:
    query = "SELECT 1 FROM passages WHERE id = ? AND chosen(file)"
    chosen = (number for number in numbers if db.execute(query, (number,)).fetchone())
    return list(islice(chosen, CANDIDATES))


def _candidates(
    collection: Collection, db: Database, counts: dict[str, int], vector: NDArray[np.float32] | None
) -> list[Hit]:
    numbers, cosines = _by_words(db, counts), {}
    if vector is not None:
        ids, scores = collection.vectors.cosines(db, vector)
        numbers += _first_chosen(db, ids[np.argsort(-scores)].tolist())
        places = np.searchsorted(ids, numbers)
        cosines = {int(ids[i]): float(scores[i]) for i in places if i < len(ids)}
    query = "SELECT file, place, text, terms FROM passages JOIN words ON words.rowid = id WHERE id = ?"
    return [
        Hit(collection, Passage(*fields), words.split(), cosines.get(number))
        for number in dict.fromkeys(numbers)
        for *fields, words in db.execute(query, (number,))
    ]


def _shares(hits: list[Hit], seen_in: dict[str, int], total: int) -> list[float]:
    """BM25, as the share of the query that each passage holds. SQLite's own scores do not compare across indexes."""
    weights = {term: math.log(1 + total / max(count, 1)) for term, count in seen_in.items()}
    usual = max(1.0, sum(len(hit.words) for hit in hits) / len(hits))

    def share(hit: Hit) -> float:
        counts, damping = Counter(hit.words), _K1 * (1 - _B + _B * len(hit.words) / usual)
        matched = sum(weight * counts[t] * (_K1 + 1) / (counts[t] + damping) for t, weight in weights.items())
        return matched / (sum(weights.values()) or 1)

    return [share(hit) for hit in hits]


def _fused(hits: list[Hit], shares: list[float]) -> list[Hit]:
    cosines = [hit.cosine for hit in hits if hit.cosine is not None]
    low, high = min(cosines, default=0), max(cosines, default=0)

    def score(i: int) -> float:
        if (cosine := hits[i].cosine) is None:
            return 2 * shares[i] + min(1, 2 * shares[i])
        return 2 * shares[i] + ((cosine - low) / (high - low) if high > low else 1)

    ranked = sorted(range(len(hits)), key=score, reverse=True)
    # Each method's favourite stays: a part number means little to the model, and a translation shares no words.
    favourites = {
        next((i for i in ranked if shares[i] == max(shares) > 0), ranked[0]),
        next((i for i in ranked if hits[i].cosine == high), ranked[0]),
    }
    close = [i for i in ranked if score(i) >= score(ranked[0]) / 2]
    return [hits[i] for i in dict.fromkeys([ranked[0], *sorted(favourites, key=ranked.index), *close])]


def search(sources: Sequence[tuple[Collection, Database]], query: str) -> list[Hit]:
    """The best first. Those far behind it are left out."""
    wanted = list(dict.fromkeys(terms(query)))[:64]
    embedder = sources[0][0].embedder
    vector = embedder.embed(query, "query") if embedder and embedder.ready else None
    hits, seen_in, total = [], Counter[str](), 0
    for collection, db in sources:
        counts = _counts(db, wanted)
        hits += _candidates(collection, db, counts, vector)
        seen_in.update(counts)
        total += db.execute("SELECT count(*) FROM passages").fetchone()[0]
    return _fused(hits, _shares(hits, {term: seen_in[term] for term in wanted}, total)) if hits else []


def by_title(sources: Sequence[tuple[Collection, Database]], query: str) -> tuple[Collection, str] | None:
    """The file whose name or title has all the query's terms, and the fewest others."""
    wanted, found = set(terms(query)), []
    sql = """SELECT name, title FROM titles(?) JOIN files ON files.rowid = titles.rowid
        WHERE chosen(name) ORDER BY rank LIMIT 200"""
    for collection, db in sources if wanted else ():
        for name, title in db.execute(sql, (" ".join(f'"{term}"' for term in wanted),)):
            base = name.rpartition("/")[2]
            distance = min(len(set(terms(text)) ^ wanted) for text in (name, base, base.rpartition(".")[0], title))
            found.append((distance, collection, name))
    return min(found, key=lambda each: each[0])[1:] if found else None
