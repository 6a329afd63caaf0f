"""What a tool's name, description and parameters show about it."""

import functools
import json
import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from ..core.schema import alternatives
from ..core.tools import Tool
from ..core.words import terms
from .language import content

_READS = terms(
    """get gets find list search look lookup check show read fetch return count track calculate calculator compute work
    convert describe report query view tell give retrieve estimate quote locate translate compare browse inspect"""
)
_WRITES = terms(
    """add append apply approve archive assign block book buy cancel change charge clear close create delete deploy
    disable drop edit enable enrol enroll execute extend file grant insert install invite issue kill lock make mark move
    notify open order pay place post publish purchase push put refund register reject remove rename renew reply
    request reschedule reserve reset restart revoke run save schedule sell send set share sign start stop store submit
    subscribe switch toggle transfer turn unlock update upload withdraw write
    accept activate adjust alert attach confirm copy decline dismiss dispatch email erase flag flush forward import
    increase launch lower merge modify mute pause play print raise reboot release replace restore resume ship shut
    suspend sync terminate text trigger unsubscribe void vote wipe"""
)
_ALSO_WRITES = terms("check credit debit enter log note record")  # as verbs; they are as often nouns
_ALSO_NOUNS = terms("alert charge email file issue order place post purchase release request schedule start stop text")
_BARE = terms("id ids no num number code key ref reference identifier name value")
_IDENTIFYING = terms(
    """id ids no num number code key ref reference identifier uuid sku isbn serial phone mobile email card account tag
    username login"""
)
_FREE = terms("q query text search keywords term question expression input prompt message body content code sql")
_WORDY = terms("name title city town place date day time amount quantity count year page minutes hour week")
_OPENERS = {"a", "an", "the", "all", "current", "how", "what", "when", "where", "which", "who"}
_PREPOSITIONS = {"of", "in", "for", "whose", "at"}
_OBJECTS = ("a", "an", "the", "one", "all", "it", "this", "that", "them", "your", "some")
_LOOKS = ("get", "find", "lookup", "show", "fetch")
_JOINERS = ("and", "or", "then")


def words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_a-zA-Z]+", name)]


def label(name: str) -> str:
    return " ".join({"id": "ID", "no": "number", "ref": "reference"}.get(word, word) for word in words(name)) or name


def is_a_change(word: str) -> bool:
    return bool(terms(word) & _WRITES)


def subject(name: str) -> set[str]:
    """What a key or parameter is about: `user` for `user_id`."""
    return terms(name) - _BARE


def identifies(name: str) -> bool:
    """Whether a name is an identifier's. A bare `number` or `code` is as often a quantity or a program."""
    parts = words(name)
    return parts not in (["number"], ["num"], ["code"]) and bool(terms(" ".join(parts[-1:])) & _IDENTIFYING)


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str | None
    required: bool
    description: str
    closed: bool  # the schema lists or suggests its values
    identifier: bool
    subject: frozenset[str]
    default: Any = field(default=None, compare=False)

    @property
    def free(self) -> bool:
        """Whether it takes any text, such as a search query."""
        return self.kind == "string" and not self.identifier and bool(terms(self.name) & _FREE)

    @property
    def keyed(self) -> bool:
        """Whether it may take a key of some kind, whatever it is called."""
        return self.required and not (self.closed or self.free or terms(self.name) & _WORDY)

    def takes(self, value: Any) -> bool:
        if self.kind in ("integer", "number"):
            return bool(re.fullmatch(r"-?\d+" if self.kind == "integer" else r"-?\d+(\.\d+)?", str(value)))
        return self.kind in ("string", None) and ("email" in self.subject) == ("@" in str(value))


@dataclass(frozen=True)
class Card:
    tool: Tool
    parameters: dict[str, Parameter]
    words: frozenset[str]
    reads: bool  # it is safe to call without being asked
    verb: str | None  # what it does, if that may change something

    @property
    def required(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters.values() if parameter.required]

    @property
    def writes(self) -> bool:
        """Whether it surely changes something. An unknown verb may only compute, as in "Solve an equation"."""
        marked = self.tool.effects or self.tool.approval
        return bool(self.verb and (marked or _writes(self.verb) or terms(self.verb) & _ALSO_WRITES))

    @property
    def finds_by_name(self) -> bool:
        """A read that takes a name, by its parameter or by its description."""
        if not (self.reads and len(self.required) == 1):
            return False
        [own] = self.required
        told = terms(f"{own.name} {own.description}") & terms("name surname")
        by_name = re.search(r"\bby\b[^.,]*name|[按据據].{0,4}名", self.tool.description)
        return own.kind == "string" and not (own.closed or own.identifier) and bool(told or by_name)

    @functools.cached_property
    def vocabulary(self) -> set[str]:
        """Its own words, with those of its parameters and their choices."""
        choices = re.findall(r'"enum": \[[^]]*', json.dumps(self.tool.parameters, ensure_ascii=False))
        return terms(" ".join([self.tool.name, self.tool.description, *self.parameters, *choices]))

    @property
    def takes_any_text(self) -> bool:
        return any(parameter.free for parameter in self.required)


def _effects(tool: Tool) -> tuple[bool, str | None]:
    """Whether a tool reads, and its verb if it writes. An unmarked one is neither unless its wording is plain."""
    name, said = words(tool.name) or [""], re.findall(r"[\w']+", tool.description.lower()) or [""]
    if tool.effects or tool.approval:
        verb = said[0] if name[1:2] == ["to"] and said[0] else name[0]  # `text_to_speech` does not text
        return tool.effects == "read" and not tool.approval, None if tool.effects == "read" else verb
    if name[0] in ("return", "report") or any(re.match("checks? ?(in|out)\\b", " ".join(w)) for w in (name, said)):
        return False, name[0]
    if (terms(name[0]) | terms(said[0])) & _READS:  # unless it goes on: "Find the file and delete it"
        also = [word for before, word in pairwise(name) if before in _JOINERS and _writes(word)]
        for before, word, after in zip(said, said[1:], [*said[2:], ""], strict=False):
            noun = terms(word) & _ALSO_NOUNS and after not in _OBJECTS  # "a name and email address"
            also += [word] if before in _JOINERS and _writes(word) and not noun else []
        return not also, also[0] if also else None
    if re.match("查[询詢找看]|[获獲]取|搜[索尋]|[计計]算|列出", tool.description):
        return True, None
    if said[0] in _OPENERS and not _writes(name[0]):
        return True, None
    informs = re.fullmatch("(what|who|where|when|which)s?", name[0]) or name[-1] in ("info", "details", "lookup")
    if informs and not any(map(_writes, [*name, said[0]])) and terms(said[0]) != terms(name[0]):
        return True, None
    acts = len(said) > 1 and said[1] in _OBJECTS  # "Water the bed"
    if acts or _writes(said[0]) or (_writes(name[0]) and not tool.description):
        return False, next(filter(_writes, [*name, said[0]]), name[0])
    # What is left is a noun phrase, such as "Opening hours", unless the name starts with the same word as a verb would.
    verb_like = terms(said[0]) == terms(name[0]) and _PREPOSITIONS.isdisjoint(said[1:3])
    return bool(tool.description.isascii() and said[0]) and not (_writes(name[0]) or verb_like), None


def _writes(word: str) -> bool:
    return is_a_change(word) and not word.endswith(("ing", "ed"))


def _parameter(tool: Tool, name: str, node: Any) -> Parameter:
    options = [option for option in alternatives(node, tool.parameters) if option.get("type") != "null"] or [{}]
    closed = any("enum" in option or "const" in option or option.get("type") == "boolean" for option in options)
    closed |= name in tool.media
    node, text = node if isinstance(node, dict) else {}, options[0].get("type") == "string"
    # A bare `code` or `number` of a look-up is that of the thing which the tool is named for.
    first, *rest = words(tool.name) or [""]
    if rest and rest[-1] in ("info", "details", "lookup", "status", "summary") and first not in _LOOKS:
        first, rest = "get", [first, *rest[:-1]]
    own = name in ("code", "number", "id", "ref") and first in _LOOKS
    return Parameter(
        name=name,
        kind=options[0].get("type"),
        required=name in tool.parameters.get("required", ()),
        description=node.get("description", ""),
        closed=closed,
        identifier=not closed and (identifies(name) or (text and (own or name == "number"))),
        subject=frozenset(subject(" ".join(rest) if own else name)),
        default=node.get("default"),
    )


@functools.lru_cache(maxsize=2048)
def card(tool: Tool) -> Card:
    parameters = {name: _parameter(tool, name, node) for name, node in tool.parameters.get("properties", {}).items()}
    return Card(tool, parameters, frozenset(content(f"{tool.name} {tool.description}")), *_effects(tool))
