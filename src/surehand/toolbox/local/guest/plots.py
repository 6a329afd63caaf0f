"""A matplotlib backend whose figures end as files in the work folder, once each."""

import functools
import itertools
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

_CHINESE = ("Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "PingFang SC", "Microsoft YaHei", "SimHei")
_shown: list[Any] = []
_figure_savefig, _pyplot_savefig = Figure.savefig, plt.savefig
FigureCanvas = FigureCanvasAgg


def show(*_: Any, **__: Any) -> None:
    _shown.extend(map(plt.figure, plt.get_fignums()))
    plt.close("all")


def take_all() -> list[Any]:
    show()
    figures, _shown[:] = _shown[:], []
    return figures


def _bars(axes: Any) -> str:
    """The values of a plain bar chart, since the model cannot see it."""
    if len(axes.containers) != 1 or (values := getattr(axes.containers[0], "datavalues", None)) is None:
        return ""
    upright = axes.containers[0].orientation == "vertical"
    axis = axes.xaxis if upright else axes.yaxis
    middles = [float(bar.get_center()[0 if upright else 1]) for bar in axes.containers[0]]
    if len(values) > 20 or [round(middle, 6) for middle in middles] != list(axis.get_majorticklocs()):
        return ""
    bars = sorted(zip(values, (label.get_text() for label in axis.get_majorticklabels()), strict=True), reverse=True)
    return ", ".join(f"{label}: {value:.10g}" for value, label in bars)


def save(figures: list[Any], folder: Path) -> None:
    paths = (path for i in itertools.count(1) if not (path := folder / f"plot_{i}.png").exists())
    for figure in figures:
        for axes in figure.axes:
            if bars := _bars(axes):
                print(f"The chart shows, from highest to lowest: {bars}.")
        if figure.axes and not getattr(figure, "returned", False):
            _figure_savefig(figure, next(paths), bbox_inches="tight")


@functools.wraps(_figure_savefig)
def _save_and_mark(figure: Any, fname: Any, **options: Any) -> None:
    _figure_savefig(figure, fname, **options)
    if isinstance(fname, str | Path) and Path(fname).resolve().is_relative_to(Path.cwd()):
        figure.returned = Path(fname).suffix.lower() in ("", ".png", ".jpg", ".jpeg")


@functools.wraps(_pyplot_savefig)
def _save_even_after_show(*args: Any, **options: Any) -> None:
    (_shown[-1].savefig if _shown and not plt.get_fignums() else _pyplot_savefig)(*args, **options)


setattr(Figure, "savefig", _save_and_mark)  # noqa: B010
setattr(plt, "savefig", _save_even_after_show)  # noqa: B010
_installed = {font.name for font in fontManager.ttflist}
plt.rcParams["font.family"] = [*plt.rcParams["font.family"], *[name for name in _CHINESE if name in _installed][:1]]
