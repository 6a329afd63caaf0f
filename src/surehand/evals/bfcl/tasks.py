"""Choose BFCL's cases by category and half, and turn them into tasks."""

import functools
from collections.abc import Sequence
from typing import Literal

from ...core.model import Model
from ...support.errors import UsageError, suggest
from ..results import Task
from . import multi, single
from .cases import read_cases
from .package import SETS, VERSION

CATEGORIES = tuple(SETS)
DEFAULT_CATEGORIES = ("simple", "multiple", "parallel", "parallel-multiple", "irrelevance")
_LAST_DIGITS = {"odd": "13579", "even": "02468", "all": "0123456789"}


def make_tasks(model: Model, categories: Sequence[str], half: Literal["odd", "even", "all"], setup: str) -> list[Task]:
    """`half` goes by the number that ends a case's id. The first use downloads the cases."""
    for category in categories:
        if category not in SETS:
            raise UsageError(f"BFCL has no category {category!r}. {suggest(category, SETS)}")
    if half not in _LAST_DIGITS:
        raise UsageError(f"{half!r} is no half of the cases. {suggest(half, _LAST_DIGITS)}")
    tasks = []
    for category in dict.fromkeys(categories):
        cases = [case for name in SETS[category] for case in read_cases(name) if case.id[-1] in _LAST_DIGITS[half]]
        if category == "multi-turn":
            multi.require_apis(cases)
        attempt = multi.attempt if category == "multi-turn" else single.attempt
        for case in cases:
            tasks.append(Task(case.id, category, functools.partial(attempt, model, case), repr((setup, VERSION, case))))
    return tasks
