"""Who is acting in a run: the agent that has the conversation, with what it takes over from those around it."""

from dataclasses import replace
from functools import partial

from ..core.context import Context
from ..core.messages import Message, files_of
from ..core.model import Model
from ..core.run_state import RunState
from ..core.tools import Tool
from ..core.values import clean
from ..store import Store
from ..support.errors import UsageError
from ..support.excerpt import result_budget
from ..support.threads import in_thread, resolved
from . import big_results
from .config import AgentConfig, Filter
from .toolset import Toolset


class Scope:
    """`root` is the agent that was asked. Its limits hold, whichever `agent` has taken over.

    `parent` is the scope of the run that called this one as a tool.
    """

    def __init__(self, root: AgentConfig, run: RunState, parent: "Scope | None" = None) -> None:
        self.root = root
        self.run = run
        self.parent = parent
        self.agent = root.member(run.agent)
        self.model: Model = self._choose_model()
        self.filters: list[Filter] = self._collect_filters()
        self.instructions = ""  # known after `prepare`

    async def prepare(self) -> None:
        await self.model.load()
        if search := self.model.tool_search(self.agent.tools):
            self._offer(search)
        self.instructions = clean(await self._ask_instructions())

    async def _ask_instructions(self) -> str:
        instructions = self.agent.instructions
        if not callable(instructions):
            return instructions
        text = await resolved(await in_thread(partial(instructions, self.context())))
        if not isinstance(text, str):
            raise UsageError(f"The function in instructions= must return text, not {type(text).__name__}.")
        return text

    @property
    def result_budget(self) -> int:
        return self.agent.max_result_tokens or result_budget(self.model.context)

    def offer_reader(self, messages: tuple[Message, ...]) -> None:
        """Once a result has been cut, the agent also has the tool that reads all of it."""
        if big_results.NAME not in self.agent.toolset.tools and big_results.handles_in(messages):
            self._offer(big_results.reader(self.result_budget))

    def _offer(self, tool: Tool) -> None:
        """One of the user's own with that name stays."""
        toolset = self.agent.toolset
        if tool.name not in toolset.tools:
            self.agent = replace(self.agent, toolset=toolset | Toolset([tool]))

    def context(self, call_id: str = "") -> Context:
        live = self.run.live
        messages = self.messages
        return Context(
            run_id=self.run.id,
            call_id=call_id,
            user=live.user,
            deps=live.deps,
            files=files_of(messages),
            state=live.state,
            model=self.model,
            messages=messages,
            owner=self.run.owner,
            store=self.store or self.root.store,
        )

    @property
    def messages(self) -> tuple[Message, ...]:
        """The conversation, under the instructions."""
        messages = self.run.messages
        if not self.instructions:
            return messages
        if messages[0].role == "system":  # an imported conversation brings its own
            return (Message("system", f"{self.instructions}\n\n{messages[0].text}"), *messages[1:])
        return (Message("system", self.instructions), *messages)

    def _choose_model(self) -> Model:
        if not self.agent.borrows_model:
            return self.agent.model
        return self.parent.model if self.parent else self.root.model

    def _collect_filters(self) -> list[Filter]:
        """An agent's words pass its own filters, and those of each agent that they leave through."""
        filters = [*self.agent.on_answer, *self.root.on_answer]
        if self.parent:
            filters += self.parent.filters
        return [each for index, each in enumerate(filters) if each not in filters[:index]]

    @property
    def store(self) -> Store | None:
        return self.parent.store if self.parent else self.root.store

    @property
    def is_unattended(self) -> bool:
        """Whether nobody is there to approve a call."""
        if self.parent:
            return self.parent.is_unattended
        return bool(self.run.setup.get("unattended"))

    @property
    def holds_text(self) -> bool:
        """Whether nothing may stream before it is checked."""
        return bool(self.filters or self.run.output_type or self.parent)

    @property
    def said_by_user(self) -> list[str]:
        """A child's question is its parent's words, and not the user's."""
        if self.parent:
            return self.parent.said_by_user
        return [message.text for message in self.run.messages if message.role in ("system", "user")]
