"""What a tool's name, description and parameters show about it."""

import functools
import re
from dataclasses import dataclass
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
    subscribe switch toggle transfer turn unlock update upload withdraw write"""
)
_BARE = terms("id ids no num number code key ref reference identifier name value")
_IDENTIFYING = terms(
    "id ids no num number code key ref reference identifier uuid sku isbn serial phone mobile email card account tag"
)
_FREE = terms("q query text search keywords term question expression input prompt message body content")
_OBJECTS = ("a", "an", "the", "one", "all", "it", "this", "your", "some")


def words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_a-zA-Z]+", name)]


def subject(name: str) -> set[str]:
    """What a key or parameter is about: `user` for `user_id`."""
    return terms(name) - _BARE


def identifies(name: str) -> bool:
    return bool(terms(" ".join(words(name)[-1:])) & _IDENTIFYING)


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str | None
    required: bool
    description: str
    closed: bool  # the schema lists or suggests its values
    identifier: bool
    subject: frozenset[str]

    @property
    def free(self) -> bool:
        """Whether it takes any text, such as a search query."""
        return self.kind == "string" and bool(self.subject & _FREE)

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
    verb: str | None  # what it does, if it changes something

    @property
    def required(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters.values() if parameter.required]


def _effects(tool: Tool) -> tuple[bool, str | None]:
    """An unmarked tool counts as a read only where its wording leaves no doubt."""
    name, said = (
        words(tool.name) or [""],
        [w.lower() for w in re.findall(r"[\w']+", tool.description)] or [""],
    )
    if tool.effects or tool.approval:
        return tool.effects == "read" and not tool.approval, None if tool.effects == "read" else name[0]
    acts = len(said) > 1 and said[1] in _OBJECTS
    if re.match(r"check(s?)(in|out)", "".join(name)) or (
        said[1:2] in (["in"], ["out"]) and said[0].startswith("check")
    ):
        return False, name[0]
    second = [
        w
        for before, w in zip(name + said, (name + said)[1:], strict=False)
        if before in ("and", "or", "then") and terms(w) & _WRITES
    ]
    if terms(name[0]) & (_READS - terms("return report")) or (
        terms(said[0]) & _READS and name[0] not in ("return", "report")
    ):
        return not second, second[0] if second else None
    if re.match("查询|查詢|获取|獲取|查找|搜索|搜尋|查看|计算|計算|列出", tool.description):
        return True, None
    if terms(said[0]) & _WRITES or (terms(name[0]) & _WRITES and (acts or not tool.description)):
        return False, next((word for word in name if terms(word) & _WRITES), said[0])
    if acts or terms(name[0]) & _WRITES:
        return False, name[0] if acts else None
    # A description that is a noun phrase, such as "Opening hours of a branch", names a result.
    opens = said[0] in ("a", "an", "the", "all", "current", "how", "what", "when", "where", "which", "who")
    noun = said[0] != name[0] and (
        (len(name) == 1 and name[0] in said) or {"of", "in", "for", "whose", "at"} & set(said[1:5])
    )
    return opens or bool(noun), None


@functools.lru_cache(maxsize=2048)
def card(tool: Tool) -> Card:
    parameters = {}
    for name, node in tool.parameters.get("properties", {}).items():
        options = [option for option in alternatives(node, tool.parameters) if option.get("type") != "null"] or [{}]
        description = node.get("description", "") if isinstance(node, dict) else ""
        closed = any("enum" in option or "const" in option or option.get("type") == "boolean" for option in options)
        required = name in tool.parameters.get("required", ())
        parameters[name] = Parameter(
            name,
            options[0].get("type"),
            required,
            description,
            closed,
            identifies(name) and not closed,
            frozenset(subject(name)),
        )
    return Card(tool, parameters, frozenset(content(f"{tool.name} {tool.description}")), *_effects(tool))
