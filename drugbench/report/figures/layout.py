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
LINE, KEY = 0.15, 0.165
"""The height of a row of a panel, and of a legend."""
COLUMNS, NARROWEST, WIDEST = 4, 1.05, 3.0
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


def _split_titles(titles: Sequence[Sequence[str]]) -> tuple[list[str], list[list[str]]]:
    """The later lines that every panel's title has, which are said once, and what is left of each."""
    shared = [line for line in titles[0][1:] if len(titles) > 1 and all(line in title[1:] for title in titles)]
    return shared, [[title[0], *(line for line in title[1:] if line not in shared)] for title in titles]


def _add_legend(figure: Figure, looks: Sequence[Look], *, beside: bool) -> None:
    """Enlarge the figure, to the right or at the top, and put the legend there."""
    keys, (across, up) = [look.key() for look in looks], figure.get_size_inches()
    entry = widest(str(key.get_label()) for key in keys) + 0.5
    if beside and KEY * len(keys) < up:
        figure.set_size_inches(across + entry, up)
        figure.legend(handles=keys, loc="center right")
    else:
        lines = math.ceil(len(keys) / max(1, int((across - 0.2) / entry)))
        figure.set_size_inches(across, up + KEY * lines + 0.08)
        figure.legend(handles=keys, loc="upper center", ncols=math.ceil(len(keys) / lines), columnspacing=1.2)


def _name_rows(axes: Axes, names: Sequence[str], *, shown: bool) -> None:
    axes.set_ylim(len(names) - 0.3, -0.7)
    axes.set_yticks(range(len(names) * shown), names if shown else [])
    axes.tick_params(axis="y", length=0, pad=5)
    axes.spines["left"].set_visible(False)


def panels(
    titles: Sequence[Sequence[str]],
    xlabel: str,
    ylabel: str = "",
    *,
    height: float | None = None,
    rows: Sequence[str] = (),
    legend: Sequence[Look] = (),
    own_y: bool = False,
) -> tuple[Figure, list[Axes]]:
    """A panel for each title, which is a list of lines.

    Panels are square, or `height` tall, or as tall as their named `rows`. Only the first column has a y axis, unless
    each has its `own_y`.
    """
    names, (shared, titles) = [fitted(name, 2.4) for name in rows], _split_titles(titles)
    left, gap, right = (widest(names) + 0.2 if rows else 0.66), (0.5 if own_y else 0.27), 0.2
    room = WIDTH - left - right + gap
    lines = math.ceil(len(titles) / min(COLUMNS, int(room / (NARROWEST + gap))))
    columns = math.ceil(len(titles) / lines)
    width = min(room / columns - gap, WIDEST)
    height = LINE * (len(rows) + 0.4) if rows else height or width
    head, foot, base = 0.13 * max(map(len, titles)) + 0.12, 0.22, 0.25
    pitch, middle = head + height + foot, left + (columns * (width + gap) - gap) / 2
    top = base + lines * pitch

    figure = Figure((max(2 * middle - left + right, middle + widest([xlabel]) / 2 + 0.1), top + 0.22 * bool(shared)))
    if legend:
        _add_legend(figure, legend, beside=len(titles) == 1)
    write(figure, middle, top + 0.08, fitted(", ".join(shared), 2 * (middle - left)))
    write(figure, middle, 0.14, xlabel)
    write(figure, 0.13, (base + foot + top - head) / 2, ylabel, 90)
    made = []
    for index, title in enumerate(titles):
        line, column = divmod(index, columns)
        axes = place(figure, left + column * (width + gap), top - line * pitch - head - height, width, height)
        axes.set_title("\n".join(fitted(part, width + min(gap, 0.4) - 0.06, "bold") for part in title))
        if rows:
            _name_rows(axes, names, shown=column == 0)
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
        size = COLUMNS * math.ceil(len(shown) / pages / COLUMNS)
        figure = draw(shown[page * size : (page + 1) * size])
        part = f" Part {page + 1} of {pages}." * (pages > 1)
        if page:
            yield chart(f"{name}-{page + 1}", f"As above.{part}", figure)._replace(folded=True)
        else:
            yield chart(name, caption + part, figure)
