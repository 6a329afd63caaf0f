"""Take back a call that is probably in vain, before it costs a step and invites its own repetition."""

from ...core.messages import Call
from ...core.model import Request
from ...core.tools import Tool
from ...policy import ruts
from ...policy.identifiers import unsourced_identifier
from .decoder import Decoder

MOST = 4  # calls taken back in one reply


class SecondThoughts:
    """Nothing is forbidden: a model that is sure enough of the call writes it once more, and then it stands."""

    def __init__(self, decoder: Decoder, request: Request) -> None:
        self._decoder = decoder
        self._request = request
        self._calls: list[Call] = []
        self._tools: list[Tool] = []

    def takes_back(self, tool: Tool, call: Call, start: int, named: int) -> bool:
        """The call's tokens begin at `start`, and its arguments at `named`."""
        request = self._request
        is_free_choice = request.checked and not request.must_call
        if not is_free_choice or tool in self._tools or len(self._calls) == MOST:
            return False
        is_guess = unsourced_identifier(request.messages, tool, call) is not None
        worth = ruts.worth_again(request.messages, request.tools, call) * (ruts.GUESS if is_guess else 1)
        if worth == 1:
            return False

        has_no_better_values = is_guess or call in self._calls
        if has_no_better_values:  # so the tool as a whole is worth that little
            self._tools.append(tool)
            self._decoder.rewind(named)
        self._calls.append(call)
        self._decoder.discount(worth)
        self._decoder.rewind(start)
        return True
