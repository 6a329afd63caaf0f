"""`Search` opens a document, and `Lookup` steps through the matches in it.

The search tool returns the whole document: as text, or as an object with a field `text`.
"""

import re

from ..core.messages import Call, Message, finished_calls
from ..core.model import Reply, Request
from ..core.values import as_text, jsonable
from ..support.words import terms
from . import text
from .actions import Action, Finish, Generate

_STEP = re.compile(r"\b(Search|Lookup)\[(.+?)\]|\bFinish\[(.+)\]", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_OPENING = 600  # characters that a search shows


def docstore(request: Request, prompts: text.Prompts = None) -> Action:
    tool, parameter = text.search_tool(request, "docstore")
    if request.messages[-1].role == "assistant":
        return Finish(request.messages[-1].text)

    def read(reply: str) -> Reply:
        if not (step := _STEP.search(reply)):
            return Reply(reply, problem="Write an Action: Search[title], Lookup[keyword] or Finish[answer].")
        if step[3]:
            return Reply(step[3].strip())
        thought, given = re.sub(r"\s*Action[ \d]*:\s*$", "", reply[: step.start()]), step[2].strip()
        if step[1] == "Search":
            return text.unless_repeated(request, Reply(thought, (Call(tool.name, {parameter: given}),)))
        return Reply(thought, (Call("Lookup", {"keyword": given}, result=_lookup(request, tool.name, given)),))

    verbs = '("Search[" | "Lookup[")' if finished_calls(request.messages) else '"Search["'
    action = text.choices(request, f'{verbs} INSIDE "]"', '"Finish[" INSIDE "]"')
    grammar = f'start: "Thought: " LINE "\\nAction: " {action}\nINSIDE: /[^\\]\\n]{{1,400}}/'
    system = text.system_prompt(request, "docstore", prompts)
    return Generate(text.view(request, system, _write, grammar, "\nObservation"), read)


def _lookup(request: Request, search: str, keyword: str) -> str:
    calls = finished_calls(request.messages)
    if not (opened := [i for i, call in enumerate(calls) if call.name == search and call.error is None]):
        return "No document is open. Search first."
    document = jsonable(calls[opened[-1]].result)
    whole = as_text(document.get("text", document) if isinstance(document, dict) else document)
    sentences, wanted = [part.strip() for part in _SENTENCE_END.split(whole)], terms(keyword)
    matches = [sentence for sentence in sentences if keyword.casefold() in sentence.casefold()]
    matches = matches or [sentence for sentence in sentences if wanted and wanted <= terms(sentence)]
    seen = sum(
        call.name == "Lookup" and text.input_of(call).casefold() == keyword.casefold() for call in calls[opened[-1] :]
    )
    if seen >= len(matches):
        return f"No {'more sentences have' if matches else 'sentence has'} {keyword!r}. Try another word, or Search."
    return f"({seen + 1} of {len(matches)}) {matches[seen]}"


def _write(message: Message) -> str:
    if message.role == "tool":
        return f"Observation: {message.text[:_OPENING]}{'…' if len(message.text) > _OPENING else ''}"
    if message.role != "assistant":
        return f"Question: {message.text}" if message.role == "user" else message.text
    if not message.calls:
        unused = message.text.startswith("Thought")
        return message.text if unused else f"Thought: I have the answer.\nAction: Finish[{message.text}]"
    actions = (f"Action: {'Lookup' if c.name == 'Lookup' else 'Search'}[{text.input_of(c)}]" for c in message.calls)
    return "\n".join(filter(None, [message.text, *actions]))
