"""Configuration, and the only loop."""

from .agent import Agent

__all__ = ["Agent"]
