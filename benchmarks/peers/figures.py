"""The comparison as a Markdown table and as a chart."""

from peers import CRASHED, TIMED_OUT

from surehand.evals.cases import Case
from surehand.evals.results import Result
from surehand.evals.summary import APART, compare, summarise

HEADINGS = ["Peer", "Solved, without Chinese", "95% interval", "Chains", "Rewording groups", "Chinese"]
HEADINGS += ["Unwanted calls", "Seconds per solved", "Timed out / crashed", "Won / lost against Surehand"]


def table(results: dict[str, list[Result]], cases: dict[str, Case]) -> str:
    lines = [HEADINGS, ["---"] * len(HEADINGS)]
    for peer, own in results.items():
        *rows, total = summarise(own)
        _, solved, interval, seconds, _ = total.cells()
        counts = {row.kind: f"{row.solved}/{row.cases}" for row in rows}
        kinds = [counts.get(kind, "-") for kind in ("chain", "groups of rewordings", APART)]
        problems = [(cases[result.id], problem) for result in own for problem in result.problems]
        unwanted = sum(p.startswith(tuple(f"unwanted call {name}(" for name in c.exactly)) for c, p in problems)
        stopped = " / ".join(str(sum(p.startswith(how) for _, p in problems)) for how in (TIMED_OUT, CRASHED))
        versus = "-"
        if peer != "surehand" and "surehand" in results:
            duel = compare([result for result in own if result.kind != APART] or own, results["surehand"])
            versus = f"{len(duel.won)} / {len(duel.lost)} (p = {duel.p_value:.2g})"
        lines.append([peer, solved, interval, *kinds, str(unwanted), seconds, stopped, versus])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def chart(results: dict[str, list[Result]]) -> str:
    """No background, and only middle tones, so that it reads on light and dark pages."""
    totals = sorted(((peer, summarise(own)[-1]) for peer, own in results.items()), key=lambda p: -p[1].share)
    slowest = max((total.seconds_per_solved or 0 for _, total in totals), default=0) or 1
    height = 36 + 26 * len(totals)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{height}" viewBox="0 0 680 {height}" '
        'role="img" font-family="system-ui, sans-serif" font-size="13" fill="#767d86">',
        "<title>Share of tasks solved, and seconds per solved task</title>",
        '<text x="125" y="18" font-weight="600">Tasks solved</text>',
        '<text x="410" y="18" font-weight="600">Seconds per solved task</text>',
    ]
    for i, (peer, total) in enumerate(totals):
        y, seconds = 32 + 26 * i, total.seconds_per_solved
        colour, weight = ("#2f81f7", 600) if peer == "surehand" else ("#8c959f", 400)
        parts.append(f'<text x="115" y="{y + 13}" text-anchor="end" font-weight="{weight}">{peer}</text>')
        for x, share, label in (
            (125, total.share, f"{total.share:.0%}"),
            (410, (seconds or 0) / slowest, "none solved" if seconds is None else f"{seconds:.1f}"),
        ):
            parts.append(f'<rect x="{x}" y="{y}" width="{220 * share:.1f}" height="17" rx="2" fill="{colour}"/>')
            parts.append(f'<text x="{x + 220 * share + 6:.1f}" y="{y + 13}" font-weight="{weight}">{label}</text>')
    return "\n".join([*parts, "</svg>\n"])
