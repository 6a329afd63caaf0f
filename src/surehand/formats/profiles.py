"""A model family's quirks, as data. A profile is recognised from the model's chat template."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..core.messages import Call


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

    def compacted(self) -> "Profile":
        """The family's turns and results, with the tool list and the call syntax that adapters are trained on."""
        own = {"result_role": self.result_role, "result_format": self.result_format, "bare": self.bare}
        syntax = {"opening": "<tool_call>", "closing": "</tool_call>", "shape": "NAME: ARGUMENTS"}
        return replace(Profile(self.name, lists_tools=False, compact=True), **own, **syntax)  # type: ignore[arg-type]

    def interprets(self, name: str, parameters: Iterable[str]) -> Interpreter | None:
        return self.interpreter if name == "python" and list(parameters) == ["code"] else None

    def head(self, name: str) -> str:
        """A call up to its arguments. The space before them is left out, since it joins their first token."""
        return self.opening + self.shape.partition("ARGUMENTS")[0].rstrip(" ").replace("NAME", name)

    @property
    def gap(self) -> str:
        return " " if " ARGUMENTS" in self.shape else ""

    @property
    def tail(self) -> str:
        return self.shape.partition("ARGUMENTS")[2] + self.closing

    def write(self, call: Call) -> str:
        if interpreter := self.interprets(call.name, call.arguments):
            return f"{interpreter.opening}{call.arguments['code']}{interpreter.closing}"
        return f"{self.head(call.name)}{self.gap}{json.dumps(call.arguments, ensure_ascii=False)}{self.tail}"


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
    # Mistral's older templates move the tools to the last question, which defeats the cache: they are prompted.
    Profile("mistral", ("[TOOL_CALLS]", "[ARGS]"), opening="[TOOL_CALLS]", closing="", shape="NAME[ARGS]ARGUMENTS"),
    replace(PROMPTED, name="gemma", signs=("<start_of_turn>",)),  # Gemma 2 and 3 have no call syntax
)


def find_profile(template: str, specials: Iterable[str] = ()) -> Profile:
    """InternLM2's template is plain ChatML, so only its tokens give it away."""
    known = template + "".join(token for token in specials if token in ("<|action_start|>", "<|plugin|>"))
    return next((profile for profile in PROFILES if all(sign in known for sign in profile.signs)), PROMPTED)
