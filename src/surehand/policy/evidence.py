"""The values that a conversation holds, and what it calls each of them."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from ..core.excerpt import TRUNCATED
from ..core.messages import Call, Message, current_turn, finished_calls
from ..core.run import SUMMARY
from ..core.tools import Tool
from ..core.values import EMPTY, as_text, shown
from ..core.words import terms
from .catalogue import Card, Parameter, card, identifies, is_a_change, subject
from .clues import MAX_CLUES, Clue, in_data, in_excerpt, in_text, is_code
from .language import content, proper_names

_NOTHING = re.compile(
    r"\W*(error|no (results?|match\w*|such)|not found|nothing (was )?found|unknown"
    rf"|0 (hits|results|matches|rows|items|records)|{EMPTY})\b|no \w+ (were |was )?found",
    re.I,
)
_ABOUT_THE_CALL = terms("status message msg note detail query next cursor")
_CONTACT = terms("phone telephone tel mobile fax extension")  # such a number is the key of nothing else
# How well a value fits a parameter: it is labelled as that, both are identifiers, or only its shape fits.
FITS = BY_LABEL, BY_KIND, BY_SHAPE = 2, 1, 0.5


def fold(value: Any) -> str:
    return unicodedata.normalize("NFKC", as_text(value)).casefold().replace("‐", "-").strip()


def mentions(text: str, value: Any) -> bool:
    """Whether folded `text` holds `value`, however it is spaced or hyphenated."""
    value = int(value) if isinstance(value, float) and value.is_integer() else value
    characters = [re.escape(c) for c in fold(value)[:200] if c.isalnum()]
    pattern = r"(?<![a-z0-9])" + r"[\W_]{0,2}".join(characters) + r"(?![a-z0-9])"
    if type(value) is int:  # and is no part of a longer figure
        pattern = rf"(?<!\d\.){pattern}(?!,\d{{3}}\b|\.\d*[1-9])"
    return bool(characters and re.search(pattern, text))


def came_to_nothing(message: Message) -> bool:
    """Whether a result is an error or empty, be it raised or returned."""
    [call] = message.calls
    if isinstance(call.result, dict):
        lists = [value for value in call.result.values() if isinstance(value, list)]
        told = [v for k, v in call.result.items() if isinstance(v, str) and not terms(str(k)) & _ABOUT_THE_CALL]
        bare = len(call.result) <= 3 and lists == [[]] and all(v in call.arguments.values() for v in told)
        return bool(call.result.get("error")) or not call.result or bare
    return call.error is not None or bool(_NOTHING.match(message.text))


@functools.lru_cache(maxsize=64)
def _folded(text: str) -> str:
    return fold(text.partition("\n")[2] if text.startswith(TRUNCATED) else text)


def _is_given(message: Message) -> bool:
    return message.role in ("system", "user") or (message.role == "note" and message.text.startswith(SUMMARY))


class Evidence:
    def __init__(self, messages: Sequence[Message], tools: Sequence[Tool]) -> None:
        self.messages, self.turn = messages, current_turn(messages)
        self.question = self.turn[0].text
        self.instructions = messages[0].text if messages[0].role == "system" else ""
        self.cards = {tool.name: card(tool) for tool in tools}
        self.results = [message for message in self.turn if message.role == "tool"]
        self.calls = finished_calls(self.turn)
        self.fruitful = [message.calls[0] for message in self.results if not self.in_vain(message)]
        last = max((i for i, message in enumerate(self.turn) if message.role == "assistant"), default=0)
        self.latest = [message for message in self.turn[last:] if message.role == "tool"]
        """The results of the last step."""
        self.said = "\n".join(_folded(m.text) for m in messages if _is_given(m))
        self.found = "\n".join(_folded(m.text) for m in messages if m.role == "tool")
        self.passed = fold([list(call.arguments.values()) for call in self.calls])
        self.text = f"{self.said}\n{self.found}"
        self._claims: dict[int, list[tuple[Card, Parameter]]] = {}
        self._matches: dict[int, dict[int, set[str]]] = {}

    @functools.cached_property
    def words(self) -> set[str]:
        return terms(self.text)

    @functools.cached_property
    def clues(self) -> list[Clue]:
        """Oldest first. Of a shortened result, only what the model was shown."""
        clues: list[Clue] = []
        labels = {p.subject for card in self.cards.values() for p in card.required if p.keyed and p.subject}
        for message in self.messages[-40:]:
            if _is_given(message):
                clues += in_text(message.text[:20_000], None)
            elif message.role == "tool" and not self.in_vain(message):
                [call] = message.calls
                whole = not message.text.startswith(TRUNCATED)
                found = in_data(shown(call.result), "", call.name, call, 0) if whole else in_excerpt(message.text, call)
                clues += itertools.islice((c for c in found if not c.faint or c.about in labels), MAX_CLUES)
        return clues

    def matches(self, call: Call) -> dict[int, set[str]]:
        """For each item of a listed result: the question's words in it or, if none has any, other results' keys."""
        if id(call) not in self._matches:
            asked, words = content(self.question), self._matches.setdefault(id(call), {})
            listed = [clue for clue in self.clues if clue.call is call and clue.record]
            for clue in listed:
                words.setdefault(clue.record, set()).update(content(str(clue.value)) & asked)
            if not any(words.values()):
                keys = {
                    fold(c.value) for c in self.clues if c.call not in (call, None) and c.identifier and not c.record
                }
                for clue in listed:
                    words[clue.record] |= keys & {fold(clue.value)}
        return self._matches[id(call)]

    def claimed(self, clue: Clue) -> list[tuple[Card, Parameter]]:
        """The parameters that a clue's label names."""
        if id(clue) not in self._claims:
            self._claims[id(clue)] = self._claimants(clue)
        return self._claims[id(clue)]

    def _claimants(self, clue: Clue) -> list[tuple[Card, Parameter]]:
        takers = [
            (card, parameter)
            for card in self.cards.values()
            for parameter in card.parameters.values()
            if parameter.subject and parameter.takes(clue.value) and not parameter.closed
        ]
        return [pair for pair in takers if _is_labelled(clue, pair[1])] or [
            pair for pair in takers if pair[1].keyed and _abbreviates(clue, self._topic(clue), pair[1])
        ]

    def _topic(self, clue: Clue) -> set[str]:
        """What a search by name lists first of each match is that match's own key."""
        if not (clue.call and (found := self.cards.get(clue.call.name)) and found.finds_by_name):
            return set()
        result = clue.call.result
        listed = not isinstance(result, dict) or any(isinstance(value, list) for value in result.values())
        kin = (c for c in self.clues if c.call is clue.call and c.record == clue.record and c.identifier)
        sought = re.search(r"(\w+) by\b", found.tool.description)
        return (
            subject(f"{found.tool.name} {sought[1] if sought else ''}") if listed and clue is next(kin, None) else set()
        )

    def fit(self, clue: Clue, parameter: Parameter) -> float:
        """One of `FITS`, or 0."""
        named = self._fit_by_name(clue, parameter)
        if terms(clue.key) & _CONTACT and not parameter.subject & _CONTACT and parameter.subject:
            return BY_LABEL if named == BY_LABEL else 0
        if named:
            return named
        digits = str(clue.value).isdigit()
        numeric = type(clue.value) is int or (digits and (clue.marked or not clue.key))
        short = digits and not clue.key and not clue.call and len(clue.value) < 5  # in a question: a year, an amount
        keylike = clue.keylike and (len(str(clue.value)) > 2 or clue.identifier)
        keylike |= digits and not clue.key and clue.call is not None
        shaped = keylike and not short and numeric == (parameter.kind == "integer")
        return BY_SHAPE if shaped and parameter.keyed and parameter.takes(clue.value) and not self.claimed(clue) else 0

    def _fit_by_name(self, clue: Clue, parameter: Parameter) -> int:
        claims = [claimant for _, claimant in self.claimed(clue)]
        if parameter in claims and (clue.identifier or not parameter.identifier or is_code(str(clue.value))):
            return BY_LABEL
        if claims or not (parameter.identifier and parameter.takes(clue.value)):
            return 0
        if type(clue.value) is int and parameter.kind == "string":
            return 0
        if not clue.key and not clue.call and parameter.kind == "string" and re.fullmatch(r"\d{1,4}", clue.value):
            return int(
                clue.value in re.findall(r"(?:#|id |number |no\.? )(\d+)", self.said)
            )  # or else a year, an amount
        if not clue.key or clue.marked or identifies(clue.key):
            return int(clue.identifier)
        accepted = [call.arguments[parameter.name] for call in self.fruitful if parameter.name in call.arguments]
        alike = len(str(clue.value)) > 2 and any(_shape(value) == _shape(clue.value) for value in accepted)
        return int(alike or (clue.identifier and bool(terms(clue.within) & parameter.subject)))

    def clues_for(self, value: Any) -> list[Clue]:
        text = fold(value)
        return [clue for clue in self.clues if fold(clue.value) == text]

    def best_fit(self, value: Any, parameter: Parameter) -> float:
        return max((self.fit(clue, parameter) for clue in self.clues_for(value)), default=0)

    def in_vain(self, message: Message) -> bool:
        """Whether a call came to nothing. A change need not return anything."""
        [call] = message.calls
        acts = call.name in self.cards and self.cards[call.name].verb
        return came_to_nothing(message) and not (acts and call.error is None and message.text.startswith(EMPTY))

    def changed(self, call: Call) -> bool:
        return call.name in self.cards and self.cards[call.name].writes

    @functools.cached_property
    def unanswered(self) -> set[str]:
        """The question's words that neither a called tool nor a result accounts for."""
        left = {word for word in content(self.question) - terms(self.passed) if len(word) > 1 and not word.isdigit()}
        for message in self.results:
            if not self.in_vain(message) and (card := self.cards.get(message.calls[0].name)):
                left -= card.words | terms(f"{message.text} {' '.join(card.parameters)}")
        return left

    @functools.cached_property
    def open_names(self) -> list[str]:
        """The proper names in the question that no call has taken and no result has shown."""
        own = set[str]().union(*(card.vocabulary for card in self.cards.values()))
        taken = f"{fold([call.arguments for call in self.fruitful])} {fold([call.result for call in self.fruitful])}"
        earlier = " ".join(_folded(m.text) for m in self.messages[: -len(self.turn)] if m.role == "tool")
        known = own | terms(f"{taken[:50_000]} {earlier}")
        names = [name.split() for name in proper_names(self.question)]
        bare = (" ".join(name[len(name) > 2 and is_a_change(name[0]) :]) for name in names)  # "Put Ada Byron"
        return [name for name in bare if not terms(name) & known]

    def used(self, tool: str, value: Any) -> bool:
        return any(call.name == tool and fold(value) in map(fold, call.arguments.values()) for call in self.calls)


def _is_labelled(clue: Clue, parameter: Parameter) -> bool:
    if parameter.subject <= clue.about:
        return bool(clue.key) or parameter.identifier or parameter.kind == "integer" or not str(clue.value).isdigit()
    return bool(clue.about) and clue.about <= parameter.subject and parameter.identifier


def _abbreviates(clue: Clue, topic: set[str], parameter: Parameter) -> bool:
    """`doc` for document, `pr` for pull request, or INV-7 for an invoice's."""
    code = re.fullmatch(r"([A-Za-z]{2,})[-_]?\d+", str(clue.value))
    own = topic | clue.about | ({code[1].lower()} if code and parameter.identifier else set())
    initials = sorted(word[0] for word in parameter.subject)
    return clue.keylike and any(
        (len(initials) > 1 and sorted(word) == initials)
        or (min(len(word), len(other)) > 1 and (other.startswith(word) or (len(other) > 2 and word.startswith(other))))
        for word in own
        for other in parameter.subject
    )


def _shape(value: Any) -> str:
    return re.sub("[A-Za-z]", "a", re.sub(r"\d", "0", repr(value)))
