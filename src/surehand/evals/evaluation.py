"""One evaluation, from its cases to its report."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ..agent import Agent
from ..core.model import Model
from . import bfcl, suites
from .report import write_report
from .results import Result, Task, evaluate, read_results, sample
from .summary import compare, safety, summarise, table


@dataclass(frozen=True)
class Report:
    data: dict[str, Any]  # what report.json holds
    text: str
    percent_solved: float


class Evaluation:
    """`cases` are files and folders, or just "bfcl", which `categories` and `half` narrow down.

    The cases and the baseline are read at once, so that a mistake in them shows before a model loads.
    """

    def __init__(
        self,
        cases: list[str],
        out: Path,
        baseline: Path | None,
        categories: list[str],
        half: Literal["odd", "even", "all"],
    ) -> None:
        self._out = out
        self._categories = categories or bfcl.DEFAULT_CATEGORIES
        self._half = half
        self._baseline = read_results(baseline) if baseline else None
        self._is_bfcl = cases == ["bfcl"]
        self._families = [] if self._is_bfcl else suites.find_families([Path(path) for path in cases])
        self._results: list[Result] = []

    def make_tasks(
        self, model: Model, make_agent: Callable[[Path | None, str], Agent], setup: str, limit: int | None
    ) -> list[Task]:
        if self._is_bfcl:
            return sample(bfcl.make_tasks(model, self._categories, self._half, setup), limit)
        return sample(suites.make_tasks(self._families, make_agent, setup), limit)

    def run(self, tasks: Sequence[Task]) -> Iterator[Result]:
        for result in evaluate(tasks, self._out):
            self._results.append(result)
            yield result

    def report(self, title: str) -> Report:
        """Write the report's files for the results so far."""
        results = self._results
        comparison = None if self._baseline is None else compare(results, self._baseline)
        data = write_report(self._out, title, results, comparison)
        writes = None if self._is_bfcl else safety(results)
        text = "\n".join(str(part) for part in (table(results), writes, comparison) if part)
        total = summarise(results)[-1]
        return Report(data, text, 100 * total.share)
