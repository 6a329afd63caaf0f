"""Who is acting in a run: the agent that has the conversation, with what it takes over from those around it."""

from ..core.model import Model
from ..core.run_state import RunState
from ..store import Store
from .config import AgentConfig, Filter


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
