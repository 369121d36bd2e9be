"""Figures in which each point or count is a sample or a drug."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from drugbench.report.figures.layout import paged, panels
from drugbench.report.figures.style import CLASS_COLOURS, GREY, INK, Chart, Look

MOST_VECTOR_POINTS = 150


def _jitter(count: int) -> np.ndarray:
    """Offsets in (-0.5, 0.5) by the golden ratio, which are even and the same every time."""
    return (0.5 + np.arange(count) * 0.6180339887) % 1 - 0.5


def dots(axes: Axes, x: Any, y: Any, colour: str) -> None:
    """Many points go into the SVG as a picture, which keeps the page small."""
    many = len(x) > MOST_VECTOR_POINTS
    axes.plot(x, y, "o", color=colour, ms=1.8 if many else 2.8, mew=0, alpha=0.6, rasterized=many)


def responses(caption: str, labels: pd.DataFrame, cutoffs: pd.DataFrame, xlabel: str) -> Iterator[Chart]:
    by_drug = dict(list(labels.dropna(subset="potency").groupby("drug")))
    legend = [Look(name, colour, "s", "") for name, colour in CLASS_COLOURS.items()] + [Look("cutoff", INK, "", ":")]

    def draw(page: Sequence[Any]) -> Figure:
        titles = [[row.drug, "(a class is too small)"] if isinstance(row.skipped, str) else [row.drug] for row in page]
        figure, grid = panels(titles, xlabel, "Samples", height=0.9, legend=legend, own_y=True)
        for axes, row in zip(grid, page, strict=True):
            own = by_drug[row.drug]
            edges, floor = np.histogram_bin_edges(own.potency, 30), np.zeros(30)
            for name, colour in CLASS_COLOURS.items():
                top = floor + np.histogram(own.potency[own.label == name], edges)[0]
                axes.fill_between(edges, np.append(floor, 0), np.append(top, 0), step="post", color=colour, lw=0)
                floor = top
            for cutoff in (row.resistant_cutoff, row.sensitive_cutoff):
                axes.axvline(cutoff, color=INK, linestyle=":", linewidth=0.9)
            second, tallest = np.sort(floor)[-2:]
            limit = 1.5 * second if tallest > 3 * second > 0 else 1.08 * tallest
            axes.set_ylim(0, limit)
            if limit < tallest:  # Responses pile up at the top dose, and that bar would flatten all the others.
                on_right = floor.argmax() > 15
                corner: dict[str, Any] = {
                    "ha": "right" if on_right else "left",
                    "va": "top",
                    "bbox": {"color": "white", "pad": 0.5},
                }
                axes.text(edges[floor.argmax() + (-1 if on_right else 2)], 0.97 * limit, f"↑{tallest:.0f}", **corner)
            axes.yaxis.set_major_locator(MaxNLocator(3, integer=True))
        return figure

    used_first = cutoffs[cutoffs.drug.isin(list(by_drug))].sort_values("skipped", key=pd.notna, kind="stable")
    return paged("responses", caption, list(used_first.dropna(subset="sensitive_cutoff").itertuples()), draw)


class Strip(NamedTuple):
    title: Sequence[str]
    look: Look
    resistant: np.ndarray
    sensitive: np.ndarray


def scores_by_class(name: str, caption: str, items: Sequence[Strip], ylabel: str) -> Iterator[Chart]:
    """Turki & Wei 2017, Figs. 5 and 6."""

    def draw(page: Sequence[Strip]) -> Figure:
        figure, grid = panels([item.title for item in page], "Observed response", ylabel, height=1.5, own_y=True)
        for axes, item in zip(grid, page, strict=True):
            for x, scores in enumerate((item.resistant, item.sensitive)):
                dots(axes, x + 0.45 * _jitter(len(scores)), scores, item.look.colour)
                low, median, high = np.quantile(scores, [0.25, 0.5, 0.75])
                box = x + 0.32 * np.array([-1, 1, 1, -1, -1])
                axes.plot(box, [low, low, high, high, low], color=GREY, linewidth=0.6)
                axes.plot(box[:2], [median, median], color=INK, solid_capstyle="butt")
            axes.set_xticks([0, 1], ["resistant", "sensitive"])
            axes.set_xlim(-0.55, 1.55)
        return figure

    return paged(name, caption, items, draw)


def other_drugs(caption: str, others: pd.DataFrame, own: pd.DataFrame, looks: Mapping[str, Look]) -> Iterator[Chart]:
    models = [model for model in looks if model in set(others.model)]
    areas = own.set_index(["cohort", "drug", "model"]).auc

    def draw(page: Sequence[tuple[Any, pd.DataFrame]]) -> Figure:
        rows = [looks[model].label for model in models]
        figure, grid = panels([(drug, cohort) for (cohort, drug), _ in page], "AUC on the cohort", rows=rows)
        for axes, (key, table) in zip(grid, page, strict=True):
            axes.set_xlim(-0.02, 1.02)
            axes.axvline(0.5, color=GREY, linewidth=0.7, linestyle=(0, (3, 2)))
            for model, found in table.groupby("model"):
                y, look = models.index(model), looks[model]
                dots(axes, found.auc, y + 0.55 * _jitter(len(found)), GREY)
                axes.plot(areas.get((*key, model), np.nan), y, color=look.colour, marker=look.marker, ms=5.5)
        return figure

    return paged("other-drugs", caption, list(others.groupby(["cohort", "drug"], sort=False)), draw)
