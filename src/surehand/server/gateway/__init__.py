"""OpenAI's chat and responses APIs, over a model or over an agent with its own tools."""

from .routes import router

__all__ = ["router"]
