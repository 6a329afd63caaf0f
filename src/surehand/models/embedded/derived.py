"""Write in a syntax that was derived from the template, where no single token need tell a call from an answer."""

from collections.abc import Sequence

from ...core.messages import Call
from ...core.model import Request
from ...core.tools import Tool
from ...formats.profiles import Profile
from .decoder import Decoder
from .writer import Writer


class DerivedWriter(Writer):
    """An answer's start and each call's start are texts in one tree, so choosing a call also names its tool."""

    def __init__(self, decoder: Decoder, request: Request, profile: Profile) -> None:
        super().__init__(decoder, request, profile)
        self._named: Tool | None = None
        self._has_begun_answer = False
        self._goes_on = False  # the last call's own text has announced another

    def _choose(self, opening: str, instead: Sequence[str]) -> bool:
        """Whether a call begins. If not, one of the texts `instead` is written."""
        tools = self.choices
        texts = [*(self.profile.head(tool.name, opening) for tool in tools), *dict.fromkeys(instead)]
        chosen = self._one_of([self._vocabulary.encode_after(text) for text in texts])
        self._named = tools[chosen] if chosen < len(tools) else None
        return self._named is not None

    def starts_call(self) -> bool:
        opening = self.profile.opening
        before = self.profile.before_answer
        starts = self._choose(opening, [before, before or _leading_space(opening)])
        self._has_begun_answer = not starts
        return starts

    def begin_answer(self) -> None:
        if not self._has_begun_answer:
            self.decoder.push(self._vocabulary.encode_after(self.profile.before_answer))
        self._has_begun_answer = True
        self._start = len(self.decoder.tokens)

    def another_call(self) -> bool:
        reopening = self.profile.reopening
        if self.profile.fork:
            return self._goes_on and self._choose(reopening, [])
        return self._choose(reopening, ["", _leading_space(reopening)])

    def name(self, tools: Sequence[Tool]) -> Tool:
        named, self._named = self._named, None
        return named or super().name(tools)

    def arguments(self, tool: Tool) -> Call:
        call = super().arguments(tool)
        if fork := self.profile.fork:
            self._goes_on = self._text(self.decoder.tokens).endswith(fork[0])
        return call


def _leading_space(text: str) -> str:
    """A model may begin anything with it, so it does not commit the model to a call."""
    return text.removesuffix(text.lstrip("\n"))
