"""What a running tool is told about its run."""

import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, cast

from typing_extensions import TypeVar

from .messages import Message

if TYPE_CHECKING:
    from .media import File  # it would slow `import surehand`
    from .model import Model  # a model's request holds tools, and tools take a context

Deps = TypeVar("Deps", default=Any)


@dataclass(frozen=True)
class Context(Generic[Deps]):
    """What a tool may know about its run. The model never sees a parameter of this type.

    `Context[Shop]` tells a type checker that `deps` is a `Shop`.
    """

    run_id: str = ""
    call_id: str = ""
    user: Any = None
    deps: Deps = field(default=cast("Any", None))
    cancelled: threading.Event = field(default_factory=threading.Event)
    files: "tuple[File, ...]" = ()  # attached to the conversation, or returned by its calls
    state: dict[Any, Any] = field(default_factory=dict)  # lasts for the conversation, in this process
    model: "Model | None" = None  # the agent's own
    messages: tuple[Message, ...] = ()
    owner: str = ""  # the name under which the user's runs are kept; it outlasts the process, as `user` may not
    store: Any = None  # the agent's `Store`, if it has one
