"""An adapter's end of the JSON lines. The tools run in the runner, so all peers get the same results."""

import json
import os
import sys
import threading
import traceback

import openai.resources.chat  # noqa: F401  (the client would import this during the first case)

URL, STEPS, MAX_TOKENS = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
SAMPLING = {"temperature": 0, "max_tokens": MAX_TOKENS, "extra_body": {"parallel_tool_calls": True}}

_out = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # whatever a peer prints goes to its log
_lock = threading.Lock()  # some peers run the calls of one step in threads


class ToolFailed(Exception):
    pass


def _send(**message):
    print(json.dumps(message), file=_out, flush=True)


def call(name, arguments):
    with _lock:
        _send(call=name, arguments=arguments)
        reply = json.loads(sys.stdin.readline())
    if "error" in reply:
        raise ToolFailed(reply["error"])
    return reply["result"]


def serve(begin):
    """`begin(tools, instructions)` opens a conversation: a function from a question to its answer."""
    begin([], "")  # lazy imports happen here, off the clock
    _send(ready=True)
    while line := sys.stdin.readline():
        case = json.loads(line)
        try:
            ask = begin(case["tools"], case["instructions"])
            answers = [ask(question) for question in case["ask"]]
            _send(answer=answers[-1])
        except Exception as error:
            traceback.print_exc()
            _send(crash=type(error).__name__)
