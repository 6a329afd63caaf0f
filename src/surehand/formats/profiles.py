"""A model family's call syntax, as data. Those here are exceptions: `derive.py` learns most from the chat template."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass, field, replace

from ..core.messages import Call
from .notation import Json, Notation


@dataclass(frozen=True)
class Interpreter:
    """A syntax of its own for the tool `python(code)`."""

    opening: str
    closing: str
    tools_role: str
    result_role: str


@dataclass(frozen=True)
class Profile:
    name: str
    signs: tuple[str, ...] = ()  # all of these are in the family's template, or among its special tokens
    lists_tools: bool = True  # the template shows `tools`; otherwise we add them to the system message
    result_role: str = "tool"
    result_format: str = "{}"
    opening: str = "<tool_call>\n"
    closing: str = "\n</tool_call>"
    shape: str = '{"name": "NAME", "arguments": ARGUMENTS}'  # between the opening and the closing
    tools_role: str = ""  # the tools get a turn of their own, in this role
    interpreter: "Interpreter | None" = None
    parallel: bool = True
    guidance: str = ""  # follows the user's instructions when there are tools
    volatile: str = ""  # matches a line that changes daily; it moves behind the tools, to keep them cached
    bare: str = ""  # in a system message, it keeps the template from adding text of its own
    compact: bool = False  # the tools are listed as `compact.py` writes them

    # Of a derived profile, whose past calls and results the template writes itself.
    is_derived: bool = False
    notation: Notation = field(default_factory=Json)
    reopening: str = ""  # opens each further call of a step
    fork: tuple[str, str] | None = None  # marks that end a call: one if another follows, and one if none does
    before_answer: str = ""

    def compacted(self) -> "Profile":
        """The family's turns and results, with the tool list and the call syntax that adapters are trained on."""
        own = {"result_role": self.result_role, "result_format": self.result_format, "bare": self.bare}
        syntax = {"opening": "<tool_call>", "closing": "</tool_call>", "shape": "NAME: ARGUMENTS"}
        return replace(Profile(self.name, lists_tools=False, compact=True), **own, **syntax)  # type: ignore[arg-type]

    def interprets(self, name: str, parameters: Iterable[str]) -> Interpreter | None:
        return self.interpreter if name == "python" and list(parameters) == ["code"] else None

    def head(self, name: str, opening: str | None = None) -> str:
        """A call up to its arguments. The space before them is left out, since it joins their first token."""
        named = self.shape.partition("ARGUMENTS")[0].rstrip(" ").replace("NAME", name)
        return (self.opening if opening is None else opening) + named

    @property
    def gap(self) -> str:
        return " " if " ARGUMENTS" in self.shape else ""

    @property
    def tail(self) -> str:
        return self.shape.partition("ARGUMENTS")[2] + self.closing

    @property
    def endings(self) -> tuple[str, ...]:
        """Each text that may follow a call's arguments. A model writes a fork's mark in one token with their end."""
        return tuple(self.tail + mark for mark in self.fork or ("",))

    @property
    def syntax(self) -> str:
        """All its fixed texts, to look for special tokens in."""
        return "\n".join(_texts(astuple(self)))

    def write(self, call: Call) -> str:
        if interpreter := self.interprets(call.name, call.arguments):
            return f"{interpreter.opening}{call.arguments['code']}{interpreter.closing}"
        return f"{self.head(call.name)}{self.gap}{json.dumps(call.arguments, ensure_ascii=False)}{self.tail}"


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from _texts(item)


_GUIDANCE = (
    "Call a tool when the request needs one, and go on until you have everything that was asked for. "
    "Never make up an argument or a result. Answer briefly, with the facts that the tools returned."
)
_PARAMETERS = '{"name": "NAME", "parameters": ARGUMENTS}'
_TAGGED_RESULT = "<tool_response>\n{}\n</tool_response>"
PROMPTED = Profile("prompted", lists_tools=False, result_role="user", result_format=_TAGGED_RESULT)
PROFILES = (
    Profile(
        "smollm3",
        ("xml_tools", "/no_think"),
        result_format=_TAGGED_RESULT,
        guidance=_GUIDANCE,
        volatile=r"Today Date: .*\n",
        bare="/system_override",
    ),
    Profile("granite", ("<|start_of_role|>", "<tool_call>", "<args-json-object>")),
    Profile("hermes", ("<tool_call>", "<args-json-object>", "<tool_response>")),  # Qwen2.5, Qwen3
    Profile(
        "llama3",
        ("<|start_header_id|>", "ipython"),
        opening="",
        closing="",
        shape=_PARAMETERS,
        parallel=False,
    ),
    Profile(
        "internlm2",
        ("<|action_start|>", "<|plugin|>"),
        lists_tools=False,
        tools_role="system name=<|plugin|>",
        result_role="environment name=<|plugin|>",
        opening="<|action_start|><|plugin|>\n",
        closing="<|action_end|>",
        shape=_PARAMETERS,
        parallel=False,
        interpreter=Interpreter(
            "<|action_start|><|interpreter|>\n```python\n",
            "\n```<|action_end|>",
            "system name=<|interpreter|>",
            "environment name=<|interpreter|>",
        ),
    ),
)


def listed_profile(template: str, specials: Iterable[str] = ()) -> Profile | None:
    """InternLM2's template is plain ChatML, so only its tokens give it away."""
    known = template + "".join(token for token in specials if token in ("<|action_start|>", "<|plugin|>"))
    return next((profile for profile in PROFILES if all(sign in known for sign in profile.signs)), None)


def corrected(derived: Profile) -> Profile:
    """gpt-oss names the channel before the tool, although its template does the opposite."""
    if "<|channel|>commentary" not in derived.shape:
        return derived
    shape = "NAME <|constrain|>json<|message|>ARGUMENTS"
    return replace(derived, opening="<|channel|>commentary to=functions.", shape=shape)
