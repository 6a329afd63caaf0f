"""Find the retrieved passages that an answer rests on. What the answer cites is no evidence; what it says is."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..support.figures import FIGURE, NO_CLAIM, number
from ..support.words import is_chinese, terms
from .messages import Message, current_turn, finished_calls
from .run_state import RunState

# Patterns with Chinese ranges are slow to compile, so that waits for their first use.
_TOKEN = rf"{FIGURE.pattern}|[\u4e00-\u9fff]+|[^\W\d_\u4e00-\u9fff]+"
_SENTENCE_END = r"(?<=[.!?])\s+|[。\n]|(?<=[\u4e00-\u9fff])[!?]"
_WRAPPED = r"(?<=[\u4e00-\u9fff])\n(?=[\u4e00-\u9fff])"  # a line may end inside a Chinese word
_RECENT = 200  # messages; a page asks for each run of a conversation, so a look at all of them would be quadratic
_RARE_LETTERS = 4  # the commonest words of a language are its shortest
_PHRASE = 3  # words in a row, or overlapping pairs of Chinese characters
_NEW_SHARE = 0.5  # of the rare words that a sentence adds to the question
_WHOLE_SHARE = 0.8  # of all its rare words, for a sentence that confirms the question

Term = str | float


@dataclass(frozen=True)
class Passage:
    """A piece of a document. `place` is its page, section, lines or rows."""

    file: str
    place: str
    text: str

    @property
    def source(self) -> str:
        return f"{self.file}, {self.place}" if self.place else self.file


def _field(value: Any, name: str) -> Any:
    """A result is an object in the process that ran its call, and JSON data once it has been stored."""
    if isinstance(value, dict):
        return value.get(name)
    if name in getattr(type(value), "__dataclass_fields__", ()) or name in getattr(type(value), "model_fields", ()):
        return getattr(value, name)
    return None


def _passages_in(result: Any) -> Iterator[Passage]:
    items = _field(result, "passages")
    for item in items if isinstance(items, list | tuple) else ():
        fields = [_field(item, "file"), _field(item, "place") or "", _field(item, "text")]
        if all(isinstance(field, str) for field in fields):
            yield Passage(*fields)


def retrieved(state: RunState) -> list[Passage]:
    """Those in the conversation's recent results, the latest call's first, and then those of its child runs."""
    calls = reversed(finished_calls(state.messages[-_RECENT:]))
    found = [passage for call in calls for passage in _passages_in(call.result)]
    for child in state.children.values():
        found += retrieved(child)
    return list(dict.fromkeys(found))


def names_in(sentence: str) -> list[str]:
    """Its capitalised words after the first. Where all words are capitalised, that tells nothing."""
    words = [word for word in re.findall(_TOKEN, sentence) if not word[0].isdigit()]
    if all(word[0].isupper() for word in words):
        return []
    return [word for word in words[1:] if word[0].isupper() and len(word) > 1]


def _terms(text: str) -> Iterator[tuple[Term, bool]]:
    """Its figures, stems and pairs of Chinese characters in their order, each with whether it may be rare."""
    for token in re.findall(_TOKEN, re.sub(_WRAPPED, "", unicodedata.normalize("NFKC", text))):
        if FIGURE.fullmatch(token):
            yield number(token), True
        elif is_chinese(token):
            yield from ((token[i : i + 2], len(token) > 1) for i in range(max(1, len(token) - 1)))
        else:
            is_acronym = token.isupper() and len(token) > 1
            yield " ".join(sorted(terms(token.lower()))), is_acronym or len(token) >= _RARE_LETTERS


class _Wording:
    def __init__(self, text: str) -> None:
        found = list(_terms(text))
        row = [term for term, _ in found]
        self.terms = set(row)
        self.rare = {term for term, is_rare in found if is_rare}
        self.figures: set[Term] = {term for term in row if isinstance(term, float)}
        self.phrases = {tuple(row[i : i + _PHRASE]) for i in range(len(row) - _PHRASE + 1)}


class _Claim:
    """One sentence of an answer. The question's words are weak evidence, since a refusal repeats them too."""

    def __init__(self, sentence: str, asked: set[Term], labels: set[Term]) -> None:
        self.wording = _Wording(sentence)
        self.figures = self.wording.figures - asked
        self._names = _Wording(" ".join(names_in(sentence))).terms - asked - labels
        self.new = (self.wording.rare | self._names) - asked

    def is_shown_by(self, passage: _Wording, unexplained: set[Term]) -> bool:
        held = unexplained & passage.terms
        if not held:
            return False
        if held & (self.figures | self._names):
            return True
        copied = self.wording.phrases & passage.phrases
        return len(held) >= _NEW_SHARE * len(self.new) or any(held.intersection(phrase) for phrase in copied)

    def is_confirmed_by(self, passage: _Wording) -> bool:
        rare = self.wording.rare
        has_its_figures = self.wording.figures <= passage.figures
        return has_its_figures and len(rare) > 1 and len(rare & passage.terms) >= _WHOLE_SHARE * len(rare)


class _Evidence:
    def __init__(self, passages: Sequence[Passage], question: str) -> None:
        self._wordings = {passage: _Wording(passage.text) for passage in passages}
        self._seen_in = Counter(term for wording in self._wordings.values() for term in wording.terms)
        self._labels = {passage: _Wording(passage.source).terms for passage in passages}
        self._all_labels: set[Term] = set().union(*self._labels.values())
        self._asked = _Wording(question).terms

    def of(self, sentence: str) -> list[Passage]:
        """The fewest passages that account for it. A sentence whose figures no passage has rests on none."""
        claim = _Claim(sentence, self._asked, self._all_labels)
        stated = claim.figures - self._all_labels  # not the number of a page that it mentions
        if stated and claim.figures.isdisjoint(self._seen_in):
            return []
        ranked = sorted(self._wordings, key=lambda passage: self._fit(claim, passage), reverse=True)
        found = []
        unexplained = set(claim.new)
        for passage in ranked:
            if claim.is_shown_by(self._wordings[passage], unexplained):
                found.append(passage)
                unexplained -= self._wordings[passage].terms
        return found or [passage for passage in ranked if claim.is_confirmed_by(self._wordings[passage])][:1]

    def _fit(self, claim: _Claim, passage: Passage) -> tuple[int, int]:
        """A term counts for more the fewer passages have it. The question tells two with the same figure apart."""
        wording = self._wordings[passage]
        shared = (claim.wording.rare | self._asked) & (wording.terms | self._labels[passage])
        rarity = sum(1 + len(self._wordings) - max(1, self._seen_in[term]) for term in shared)
        return len(claim.figures & wording.figures), rarity


def _without_citations(answer: str, passages: Sequence[Passage]) -> str:
    """Brackets that name a file go, and so do the names of files and places."""
    files = {name for passage in passages for name in (passage.file, passage.file.rpartition("/")[2]) if name}

    def unless_cited(brackets: re.Match[str]) -> str:
        return " " if any(file in brackets[0] for file in files) else brackets[0]

    answer = re.sub(r"[\[【][^\[\]【】\n]*[\]】]", unless_cited, answer)
    for label in sorted(files | {passage.place for passage in passages if passage.place}, key=len, reverse=True):
        answer = re.sub(rf"(?<![A-Za-z\d]){re.escape(label)}(?![A-Za-z\d])", " ", answer, flags=re.IGNORECASE)
    return answer


def supporting(answer: str, messages: Sequence[Message], passages: Sequence[Passage]) -> list[Passage]:
    """Those of `passages` that the answer to the last question rests on, in the order in which it uses them."""
    if not answer or not passages:
        return []
    cited_first = sorted(passages, key=lambda passage: passage.source not in answer)  # this only settles a tie
    evidence = _Evidence(cited_first, current_turn(messages)[0].text)
    said = unicodedata.normalize("NFKC", _without_citations(answer, passages))
    prose = NO_CLAIM.sub("", said).strip() or said  # "42." alone numbers no list
    found = [passage for sentence in re.split(_SENTENCE_END, prose) for passage in evidence.of(sentence)]
    return list(dict.fromkeys(found))


def sources_of(state: RunState) -> list[Passage]:
    if state.outcome == "unable":
        return []
    return supporting(state.answer, state.messages, retrieved(state))
