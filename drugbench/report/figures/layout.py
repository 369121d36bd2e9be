"""Small multiples, placed by arithmetic in inches. matplotlib's layout engines would draw everything twice more."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from drugbench.report.figures.style import Chart, Look, chart, fitted, widest

WIDTH = 7.2
"""Two columns of a journal."""
LINE = 0.15
PER_FIGURE, MOST_PANELS = 20, 120
Item = TypeVar("Item")


def place(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    across, up = figure.get_size_inches()
    axes = figure.add_axes((left / across, bottom / up, width / across, height / up))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_label_coords(0, 0)  # Labels are the figure's, and this spares the search for where they would go.
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
    return axes


def write(figure: Figure, x: float, y: float, text: str, rotation: int = 0) -> None:
    across, up = figure.get_size_inches()
    figure.text(x / across, y / up, text, ha="center", va="center", rotation=rotation)


def panels(
    titles: Sequence[Sequence[str]],
    xlabel: str,
    ylabel: str = "",
    *,
    height: float | None = None,
    rows: Sequence[str] = (),
    legend: Sequence[Look] = (),
    columns: int = 4,
    own_y: bool = False,
) -> tuple[Figure, list[Axes]]:
    """A panel for each title, given as its lines. Panels are square, or `height` tall, or as tall as their named `rows`.

    Only the first column has a y axis, unless each has its `own_y`.
    """
    names = [fitted(name, 2.4) for name in rows]
    left, gap, right = (widest(names) + 0.2 if rows else 0.62), (0.48 if own_y else 0.27), 0.2
    columns = min(columns, int((WIDTH - left - right + gap) / (1.05 + gap)))
    lines = math.ceil(len(titles) / columns)
    columns = math.ceil(len(titles) / lines)
    width = min((WIDTH - left - right + gap) / columns - gap, 3.0)
    height = LINE * (len(rows) + 0.4) if rows else height or width
    grid_width = columns * (width + gap) - gap
    total = max(left + grid_width + right, left + grid_width / 2 + widest([xlabel]) / 2 + 0.1)

    keys = [look.key() for look in legend]
    per_line = max(1, int((total - 0.2) / (widest(str(key.get_label()) for key in keys) + 0.5)))
    legend_lines = math.ceil(len(keys) / per_line)
    head, foot = 0.13 * max(map(len, titles)) + 0.12, 0.22
    pitch = head + height + foot
    figure = Figure((total, lines * pitch + 0.25 + 0.165 * legend_lines + 0.08 * bool(keys)))
    if keys:
        figure.legend(handles=keys, loc="upper center", ncols=math.ceil(len(keys) / legend_lines), columnspacing=1.2)
    write(figure, left + grid_width / 2, 0.14, xlabel)
    write(figure, 0.13, 0.25 + (lines * pitch + foot - head) / 2, ylabel, 90)

    made = []
    for index, title in enumerate(titles):
        line, column = divmod(index, columns)
        axes = place(figure, left + column * (width + gap), 0.25 + foot + (lines - 1 - line) * pitch, width, height)
        axes.set_title("\n".join(fitted(part, width + 0.15, "bold") for part in title))
        if rows:
            axes.set_ylim(len(rows) - 0.3, -0.7)
            axes.set_yticks(*((range(len(rows)), names) if column == 0 else ([],)))
            axes.tick_params(axis="y", length=0, pad=5)
            axes.spines["left"].set_visible(False)
        elif column and not own_y:
            axes.tick_params(labelleft=False)
        made.append(axes)
    return figure, made


def paged(name: str, caption: str, items: Sequence[Item], draw: Callable[[Sequence[Item]], Figure]) -> Iterator[Chart]:
    """As many figures as it takes to give each item a legible panel."""
    shown = items[:MOST_PANELS]
    if len(items) > len(shown):
        caption += f" The first {len(shown)} of {len(items)} panels are drawn."
    pages = math.ceil(len(shown) / PER_FIGURE)
    for page in range(pages):
        figure = draw(shown[page * PER_FIGURE : (page + 1) * PER_FIGURE])
        part = f" Part {page + 1} of {pages}." * (pages > 1)
        yield chart(f"{name}-{page + 1}" if page else name, caption + part, figure)
