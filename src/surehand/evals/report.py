"""Write an evaluation as `report.json` and as one self-contained `report.html`."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import jinja2

from ..support.files import atomic
from .results import VERSION, Result
from .summary import HEADINGS, Comparison, safety, summarise


def write_report(
    folder: Path,
    title: str,
    results: Sequence[Result],
    comparison: Comparison | None,
    notes: Sequence[str] = (),
    losses: Sequence[float] = (),
) -> dict[str, Any]:
    """`notes` and `losses` are for a tuned model: the verdict, and the training's loss at each step."""
    rows, failures = summarise(results), [result for result in results if not result.solved]
    report = {
        "version": VERSION,
        "title": title,
        "summary": [asdict(row) for row in rows],
        "safety": asdict(safety(results)),
        "comparison": comparison and asdict(comparison),
        "cases": [asdict(result) | {"solved": result.solved} for result in results],
    } | ({"notes": list(notes), "losses": list(losses)} if losses else {})
    template = jinja2.Environment(autoescape=True).from_string(
        Path(__file__).with_name("report.html").read_text("utf-8")
    )
    page = template.render(
        report, headings=HEADINGS, rows=rows, comparison=comparison, failures=failures, safety=safety(results)
    )
    for name, text in (
        ("report.json", json.dumps(report, ensure_ascii=False, indent=1)),
        ("report.html", page),
    ):
        with atomic(folder / name) as scratch:
            scratch.write_text(text, "utf-8", errors="replace")
    return report
