"""The Berkeley Function Calling Leaderboard, with data and checkers from its `bfcl-eval` package."""

from .tasks import CATEGORIES, DEFAULT_CATEGORIES, make_tasks

__all__ = ["CATEGORIES", "DEFAULT_CATEGORIES", "make_tasks"]
