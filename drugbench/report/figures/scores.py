"""Scores with their intervals, ROC curves and the critical-difference diagram."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from drugbench.report.figures.layout import LINE, WIDTH, paged, panels, place, write
from drugbench.report.figures.style import FAINT, GREY, INK, Chart, Look, fitted, widest

FALSE_ALARMS = np.linspace(0, 1, 51)


class Panel(NamedTuple):
    title: Sequence[str]
    rows: pd.DataFrame
    """Indexed by name, with the columns value, low and high."""
    hollow: Iterable[str] = ()


def panel(title: Sequence[str], table: pd.DataFrame, figure: str, by: str = "model") -> Panel:
    """From a table with a figure's `_low` and `_high`. Incomplete rows get hollow markers."""
    rows = table.set_index(by)
    hollow = rows.index[~rows.complete] if "complete" in rows else ()
    return Panel(title, rows[[figure, f"{figure}_low", f"{figure}_high"]].dropna(subset=figure), hollow)


def intervals(
    name: str, caption: str, items: Sequence[Panel], looks: Mapping[str, Look], xlabel: str, guide: float | None = None
) -> Iterator[Chart]:
    """Points with their intervals, in the order of `looks`, on one scale."""
    items = [item for item in items if len(item.rows)]
    if not items:
        return
    names = [row for row in looks if any(row in item.rows.index for item in items)]
    values = np.concatenate(
        [item.rows.to_numpy(float).ravel() for item in items] + [[np.nan if guide is None else guide]]
    )
    margin = 0.05 * (np.nanmax(values) - np.nanmin(values)) or 0.1

    def draw(page: Sequence[Panel]) -> Figure:
        figure, grid = panels([item.title for item in page], xlabel, rows=[looks[row].label for row in names])
        for axes, item in zip(grid, page, strict=True):
            axes.set_xlim(np.nanmin(values) - margin, np.nanmax(values) + margin)
            axes.grid(axis="x")
            if guide is not None:
                axes.axvline(guide, color=GREY, linewidth=0.7, linestyle=(0, (3, 2)), zorder=1)
            for row, (value, low, high) in zip(item.rows.index, item.rows.to_numpy(float), strict=True):
                look, face = looks[row], "white" if row in item.hollow else looks[row].colour
                y = [names.index(row)] * 3
                axes.plot([low, value, high], y, color=look.colour, marker=look.marker, markevery=[1], mfc=face)
        return figure

    yield from paged(name, caption, items, draw)


def roc_steps(sensitive: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The false and the true positive rate at each distinct score, from the highest down."""
    order = np.argsort(-scores)
    last = np.append(np.diff(scores[order]) != 0, True)
    hits, alarms = (np.append(0, np.cumsum(kind[order])[last]) for kind in (sensitive, ~sensitive))
    return alarms / alarms[-1], hits / hits[-1]


def mean_roc(sensitive: np.ndarray, scores: np.ndarray, folds: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The folds' curves, averaged vertically. Pooling them would mix the scales of different fits."""
    members = (folds == fold for fold in np.unique(folds))
    curves = [roc_steps(sensitive[rows], scores[rows]) for rows in members if 0 < sensitive[rows].mean() < 1]
    if len(curves) < 2:
        return curves[0] if curves else None
    heights = np.mean([np.interp(FALSE_ALARMS, *curve) for curve in curves], axis=0)
    return np.append(0, FALSE_ALARMS), np.append(0, heights)


Curves = tuple[Sequence[str], Mapping[str, tuple[np.ndarray, np.ndarray]]]


def roc(name: str, caption: str, items: Sequence[Curves], looks: Mapping[str, Look]) -> Iterator[Chart]:
    drawn = [model for model in looks if any(model in curves for _, curves in items)]

    def draw(page: Sequence[Curves]) -> Figure:
        labels = ("False positive rate (1 \N{MINUS SIGN} specificity)", "Sensitivity")
        figure, grid = panels([title for title, _ in page], *labels, legend=[looks[model] for model in drawn])
        for axes, (_, curves) in zip(grid, page, strict=True):
            axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
            axes.plot([0, 1], [0, 1], color=FAINT, linewidth=1)
            for model, (x, y) in curves.items():
                # One marker a curve, each at its own place, tells them apart without colour.
                look, mark = looks[model], int(len(x) * (0.15 + 0.6 * drawn.index(model) / len(drawn)))
                axes.plot(x, y, color=look.colour, ls=look.dashes, lw=0.9, marker=look.marker, markevery=[mark], ms=3)
        return figure

    return paged(name, caption, items, draw)


def cliques(mean_ranks: np.ndarray, critical: float) -> list[tuple[int, int]]:
    """The longest stretches of sorted mean ranks that lie within the critical difference, by first and last place."""
    ends = mean_ranks.searchsorted(mean_ranks + critical, "right") - 1
    return [(first, last) for first, last in enumerate(ends) if last > first and (not first or last > ends[first - 1])]


def critical_difference(mean_ranks: pd.Series, critical: float, looks: Mapping[str, Look]) -> Figure:
    """Demšar's diagram: the best to the left, and a bar under models that Nemenyi's test cannot tell apart."""
    ranks = mean_ranks.sort_values(kind="stable")
    count, half, bars = len(ranks), (len(ranks) + 1) // 2, cliques(ranks.to_numpy(), critical)
    labels = [f"{fitted(looks[model].label, 1.6)} ({rank:.2f})" for model, rank in ranks.items()]
    left, right, first = widest(labels[:half]) + 0.4, widest(labels[half:]) + 0.4, 0.6 * len(bars) + 1.2
    depth = first + 1.2 * half
    figure = Figure((WIDTH, LINE * depth + 0.85))
    axes = place(figure, left, 0.05, WIDTH - left - right, LINE * depth)
    last = max(count, 1 + critical)
    axes.set(xlim=(1, last), ylim=(depth, 0), yticks=[], xticks=range(1, count + 1, 1 + count // 25))
    axes.xaxis.tick_top()
    axes.spines[:].set_visible(False)
    axes.spines["top"].set_visible(True)
    write(figure, (left + WIDTH - right) / 2, LINE * depth + 0.33, "Mean rank (1 is best)")
    axes.plot([1, 1 + critical], [-3.3, -3.3], color=INK, marker="|", linewidth=0.9, clip_on=False)
    axes.text(1, -3.9, f"Critical difference: {critical:.2f}")

    reach = 0.15 * (last - 1) / (WIDTH - left - right)
    for index, (model, rank) in enumerate(ranks.items()):
        look, on_left = looks[model], index < half
        y, x = first + 1.2 * (index if on_left else count - 1 - index), 1 - reach if on_left else last + reach
        axes.plot([rank, rank, x], [0, y, y], color=look.colour, marker=look.marker, markevery=[2], clip_on=False)
        axes.text(
            x + reach * (-0.6 if on_left else 0.6), y, labels[index], ha="right" if on_left else "left", va="center"
        )
    for row, ends in enumerate(bars):
        axes.plot(
            ranks.iloc[list(ends)] + reach * np.array([-0.2, 0.2]),
            [0.7 + 0.6 * row] * 2,
            color=INK,
            lw=2.5,
            solid_capstyle="round",
            clip_on=False,
        )
    return figure
