"""Charts as an image file, drawn by Matplotlib."""

import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from qtui.agents.experiments.charts import Chart
from qtui.agents.saving.files import replacing
from qtui.agents.saving.kinds import PICTURE_AUTHOR
from qtui.envs.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf")

# Okabe and Ito's colours, which colour-blind people tell apart; dashes and marks do that in grey print.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#333333")
_DASHES = ("-", (0, (5, 1)), (0, (6, 1, 1, 1)), (0, (1, 1)), (0, (3, 2)), (0, (9, 2)))
_MARKS = "osv^Dx"
_TITLE_WIDTH, _CAPTION_WIDTH = 56, 100  # characters
_STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "text.parse_math": False,  # a map's name may hold a $
    "text.usetex": False,
    "pdf.fonttype": 42,
}


def check_picture(path: Path) -> None:
    if path.suffix.lower()[1:] not in FORMATS:
        raise InputError(f"--plot needs a name that ends in .png, .svg or .pdf, not {path.name!r}.")
    need_matplotlib("--plot")


def need_matplotlib(what: str) -> None:
    if find_spec("matplotlib") is None:
        raise InputError(f"{what} needs Matplotlib. Install it with: pip install matplotlib")


@contextmanager
def picture(path: Path, title: str, caption: str, size: tuple[float, float]) -> Iterator["Figure"]:
    """A figure with `size` inches to draw in, which is then given its title and caption, and saved."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type,unused-ignore]
        # Matplotlib's own wrapping comes after the layout, and never breaks a long word.
        headings, captions = textwrap.wrap(title, _TITLE_WIDTH), textwrap.wrap(caption, _CAPTION_WIDTH)
        figure = Figure(
            (size[0], size[1] + 0.25 * len(headings) + 0.15 * len(captions)), layout="constrained"
        )
        yield figure
        figure.suptitle("\n".join(headings), fontweight="bold")
        figure.supxlabel("\n".join(captions), fontsize=8, color="#555555")
        with replacing(path) as file:
            figure.savefig(
                file, format=path.suffix.lower()[1:], dpi=200, metadata={"Creator": PICTURE_AUTHOR}
            )


def save_picture(path: Path, title: str, caption: str, charts: Sequence[Chart]) -> None:
    if any(np.isfinite(line.margin).any() for chart in charts for line in chart.lines):
        caption += " · 95% intervals"
    with picture(path, title, caption, (7, 1.0 + 3.1 * len(charts))) as figure:
        for axes, chart in zip(figure.subplots(len(charts), squeeze=False)[:, 0], charts, strict=True):
            _draw(axes, chart)


def _draw(axes: "Axes", chart: Chart) -> None:
    for label, x, y, margin, colour, dashed in chart.lines:
        ink = _COLOURS[colour]
        if chart.sweep or len(x) == 1:
            axes.errorbar(
                x, y, margin, label=label, color=ink, linestyle="--" if dashed else "-", linewidth=1.3,
                marker=_MARKS[colour], markersize=4.5, markerfacecolor="white" if dashed else ink, capsize=2,
            )  # fmt: skip
        else:
            axes.plot(x, y, label=label, color=ink, linestyle=_DASHES[colour], linewidth=1.3)
            axes.fill_between(x, y - margin, y + margin, color=ink, alpha=0.2, linewidth=0)
    if chart.level:
        axes.axhline(chart.level[1], label=chart.level[0], color="#555555", linestyle=":", linewidth=1)
    if chart.log_x:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
    elif not chart.sweep or all((line.x % 1 == 0).all() for line in chart.lines):
        axes.locator_params("x", integer=True)
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label, ylim=chart.y_range)
    axes.set_title(chart.note, loc="right", fontsize=8, color="#555555")
    if chart.lines:
        axes.legend(loc="best", ncols=1 + (len(chart.lines) > 4))
