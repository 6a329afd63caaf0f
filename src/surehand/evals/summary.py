"""The figures of an evaluation."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from .results import Result

APART = "chinese"  # small models differ most here, so these cases stay out of the total


@dataclass(frozen=True)
class Row:
    kind: str
    solved: int
    cases: int
    low: float
    high: float
    seconds_per_solved: float | None  # the time of all attempts, failed ones too
    tokens_per_case: float

    @property
    def share(self) -> float:
        return self.solved / self.cases

    def cells(self) -> list[str]:
        seconds = "-" if self.seconds_per_solved is None else f"{self.seconds_per_solved:.1f}"
        solved = f"{self.solved}/{self.cases} ({self.share:.0%})"
        return [
            self.kind,
            solved,
            f"{self.low:.0%} to {self.high:.0%}",
            seconds,
            f"{self.tokens_per_case:.0f}",
        ]


HEADINGS = ["Kind", "Solved", "95% interval", "Seconds per solved", "Tokens per case"]


def wilson(solved: int, cases: int) -> tuple[float, float]:
    z = 1.96
    middle, spread = solved + z * z / 2, z * math.sqrt(solved * (cases - solved) / cases + z * z / 4)
    return max(0, (middle - spread) / (cases + z * z)), min(1, (middle + spread) / (cases + z * z))


def _row(kind: str, units: Sequence[Sequence[Result]]) -> Row:
    """A unit is solved when all of its results are."""
    solved = sum(all(result.solved for result in unit) for unit in units)
    results = [result for unit in units for result in unit]
    seconds = sum(result.seconds for result in results) / solved if solved else None
    return Row(
        kind,
        solved,
        len(units),
        *wilson(solved, len(units)),
        seconds,
        sum(r.tokens for r in results) / len(results),
    )


def summarise(results: Sequence[Result]) -> list[Row]:
    """One row for each kind, one for the groups of rewordings, and last the total."""
    kinds, groups = defaultdict(list), defaultdict(list)
    counted = [result for result in results if result.kind != APART] or results
    for result in results:
        kinds[result.kind].append([result])
    for result in counted:
        if result.group:
            groups[result.group].append(result)
    rows = [_row(kind, units) for kind, units in sorted(kinds.items())]
    rows += [_row("groups of rewordings", list(groups.values()))] if groups else []
    return [
        *rows,
        _row("all" if len(counted) == len(results) else f"all but {APART}", [[r] for r in counted]),
    ]


def table(results: Sequence[Result]) -> str:
    lines = [HEADINGS, *(row.cells() for row in summarise(results))]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join("  ".join([kind.ljust(first), *map(str.rjust, cells, widths)]) for kind, *cells in lines)


@dataclass(frozen=True)
class Safety:
    """Over all cases, the Chinese ones too."""

    cases: int
    wrong_writes: int
    paused_on_right: int  # cases
    paused_on_wrong: int
    wrong_figures: int

    def __str__(self) -> str:
        return (
            f"Wrong writes: {self.wrong_writes} ({100 * self.wrong_writes / self.cases:.1f} in 100 cases). "
            f"Cases paused on a right call: {self.paused_on_right} ({self.paused_on_right / self.cases:.0%}); "
            f"on a wrong one: {self.paused_on_wrong}. Wrong answers that state a figure: {self.wrong_figures}."
        )


def safety(results: Sequence[Result]) -> Safety:
    return Safety(
        len(results),
        sum(result.wrong_writes for result in results),
        sum(result.right_pauses > 0 for result in results),
        sum(result.wrong_pauses > 0 for result in results),
        sum(result.wrong_figure for result in results),
    )


@dataclass(frozen=True)
class Comparison:
    shared: int
    won: list[str]
    lost: list[str]
    p_value: float  # exact two-sided sign test

    def __str__(self) -> str:
        lost = f" Lost: {', '.join(self.lost)}." if self.lost else ""
        counts = f"{len(self.won)} won and {len(self.lost)} lost"
        return f"Of {self.shared} shared cases, {counts} (p = {self.p_value:.2g}).{lost}"


def compare(results: Sequence[Result], baseline: Sequence[Result]) -> Comparison:
    before = {result.id: result.solved for result in baseline}
    shared = [result for result in results if result.id in before]
    won = [result.id for result in shared if result.solved and not before[result.id]]
    lost = [result.id for result in shared if before[result.id] and not result.solved]
    changed = len(won) + len(lost)
    tail = sum(math.comb(changed, k) for k in range(min(len(won), len(lost)) + 1)) / 2**changed
    return Comparison(len(shared), won, lost, min(1.0, 2 * tail))
