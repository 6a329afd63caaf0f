"""A strategy is a pure function from the conversation to the next action."""

from .actions import Action, Execute, Finish, Generate, Note
from .functions import functions

__all__ = ["Action", "Execute", "Finish", "Generate", "Note", "functions"]
