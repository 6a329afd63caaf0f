"""A model family's quirks, as data. A profile is recognised from the model's chat template."""

import json
from dataclasses import dataclass

from ..core.messages import Call


@dataclass(frozen=True)
class Profile:
    name: str
    signs: tuple[str, ...] = ()  # all of these are in the family's template
    lists_tools: bool = True  # the template shows `tools`; otherwise we add them to the system message
    result_role: str = "tool"
    result_format: str = "{}"
    opening: str = "<tool_call>\n"
    closing: str = "\n</tool_call>"
    arguments_key: str = "arguments"
    parallel: bool = True
    guidance: str = ""  # follows the user's instructions when there are tools
    volatile: str = ""  # matches a line that changes daily; it moves behind the tools, to keep them cached

    # The switches of `models/embedded/steer.py`. All but `review` are on only for the models that they were tuned on.
    review: bool = True  # refuse invented identifiers, repeats and writes that nobody asked for
    doubt: float = 0.0  # a value with no source counts as invented if one of its tokens was less likely
    steps: bool = False  # take a step that is missing
    eager: float = 1.0  # a call this likely is tried, though a reply is likelier
    sure: float = 0.0  # a call less likely than this is dropped if nothing ties the question to the tools
    remind: bool = False  # repeat the question before an answer that follows several steps
    answers: bool = False  # hold answers against results
    recap: bool = False  # also quote the plain values of the last results that an answer leaves out

    def head(self, name: str) -> str:
        """A call up to its arguments."""
        return f'{self.opening}{{"name": "{name}", "{self.arguments_key}":'

    def write(self, call: Call) -> str:
        return f"{self.head(call.name)} {json.dumps(call.arguments, ensure_ascii=False)}}}{self.closing}"


_GUIDANCE = (
    "Call a tool when the request needs one, and go on until you have everything that was asked for. "
    "Never make up an argument or a result. Answer briefly, with the facts that the tools returned."
)
_TAGGED_RESULT = "<tool_response>\n{}\n</tool_response>"
PROMPTED = Profile("prompted", lists_tools=False, result_role="user", result_format=_TAGGED_RESULT)
PROFILES = (
    Profile(
        "smollm3",
        ("xml_tools", "/no_think"),
        result_format=_TAGGED_RESULT,
        guidance=_GUIDANCE,
        volatile=r"Today Date: .*\n",
        doubt=0.6,
        steps=True,
        eager=0.02,
        answers=True,
        remind=True,
    ),
    Profile(
        "granite",
        ("<|start_of_role|>", "<tool_call>", "<args-json-object>"),
        doubt=0.6,
        steps=True,
        eager=0.02,
        answers=True,
        remind=True,
        recap=True,
        sure=0.75,
    ),
    Profile("hermes", ("<tool_call>", "<args-json-object>", "<tool_response>")),  # Qwen2.5, Qwen3
    Profile(
        "llama3",
        ("<|start_header_id|>", "ipython"),
        opening="",
        closing="",
        arguments_key="parameters",
        parallel=False,
    ),
)


def find_profile(template: str) -> Profile:
    return next((profile for profile in PROFILES if all(sign in template for sign in profile.signs)), PROMPTED)
