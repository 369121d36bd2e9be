"""The figures of the papers' side studies."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import leaves_list, linkage

from drugbench.report.figures.layout import WIDTH, paged, panels, place, write
from drugbench.report.figures.samples import dots
from drugbench.report.figures.style import GREY, INK, Chart, Look, fitted, widest

MOST_CELL_LABELS = 400
Group = tuple[Any, pd.DataFrame]


def _clustered(cells: pd.DataFrame) -> pd.DataFrame:
    """Rows with like values side by side, as in Kim et al. 2016."""
    return cells.iloc[leaves_list(linkage(cells.fillna(0.5), "average"))] if len(cells) > 2 else cells


def _colour_bar(figure: Figure, left: float, top: float, height: float, scale: Normalize) -> None:
    bar = place(figure, left, top - height, 0.1, height)
    steps = np.linspace(scale.vmin or 0, scale.vmax or 1, 41)
    bar.pcolormesh([0, 1], steps, steps[:-1, None] + np.diff(steps)[:, None] / 2, cmap="PuOr", norm=scale)
    bar.set(xticks=[], yticks=[steps[0], 0.5, steps[-1]], yticklabels=[f"{step:.2f}" for step in steps[::20]])
    bar.yaxis.tick_right()
    bar.spines[:].set_visible(False)
    write(figure, left + 0.58, top - height / 2, "BAC", 90)


def heat_map(cells: pd.DataFrame, title: str, xlabel: str, reach: float, mean: Look | None = None) -> Figure:
    """BAC, white at chance and `reach` either side. With `mean`, a line of the columns' means stands beneath."""
    cells = _clustered(cells)
    rows, columns = [fitted(name, 2.2) for name in cells.index], [fitted(name, 2.3) for name in cells]
    left = max(widest(rows) + 0.2, 0.7)
    cell = min((WIDTH - left - 0.9) / len(columns), max(0.5, 2.4 / len(columns)))
    width, height, upright = cell * len(columns), 0.17 * len(rows), widest(columns) > cell - 0.06
    foot = 0.35 + (widest(columns) if upright else 0.12)
    bottom = foot + 1.0 * bool(mean)
    top = max(bottom + height, 1.1)
    figure = Figure((left + width + 0.9, top + 0.28))
    axes, scale = place(figure, left, top - height, width, height), Normalize(0.5 - reach, 0.5 + reach)
    edges = [np.arange(count + 1) - 0.5 for count in (len(columns), len(rows))]
    many = cells.size > MOST_CELL_LABELS
    axes.pcolormesh(*edges, cells, cmap=colormaps["PuOr"].with_extremes(bad="#bfbfbf"), norm=scale, rasterized=many)
    axes.set(title=fitted(title, width + 0.8, "bold"), xticks=[], ylim=(len(rows) - 0.5, -0.5))
    axes.set_yticks(range(len(rows)), rows)
    axes.spines[:].set_visible(False)
    if not many and cell > 0.3:
        for (y, x), value in np.ndenumerate(cells.to_numpy()):
            if not np.isnan(value):
                colour = "white" if abs(value - 0.5) > 0.6 * reach else INK
                axes.text(x, y, f"{value:.2f}", ha="center", va="center_baseline", color=colour, size=6.5)
    _colour_bar(figure, left + width + 0.12, top, float(np.clip(height, 0.9, 1.8)), scale)

    if mean:
        axes = place(figure, left, foot, width, 0.85)
        axes.plot(cells.mean().to_numpy(), color=mean.colour, marker=mean.marker, ms=4 if cell > 0.1 else 0)
        axes.set_xlim(-0.5, len(columns) - 0.5)
        axes.margins(y=0.2)
        axes.grid(axis="y")
        write(figure, left - 0.58, foot + 0.42, "Mean BAC", 90)
    every = int(np.ceil(0.13 / cell))
    axes.set_xticks(range(0, len(columns), every), columns[::every], rotation=90 * upright)
    write(figure, left + width / 2, 0.12, fitted(xlabel, width + 1.2))
    return figure


def sweep(table: pd.DataFrame, look: Look, reach: float) -> Figure:
    """One model's BAC for each drug and grid point (Kim et al. 2016, Figs. 6 and 7)."""
    points = {text: json.loads(text) for text in table.parameters.unique()}
    cells = table.pivot(index="drug", columns="parameters", values="bac")[list(points)]
    keys = list(dict.fromkeys(key for point in points.values() for key in point))
    cells.columns = [
        ", ".join(f"{value:.4g}" if isinstance(value, float) else str(value) for value in map(point.get, keys))
        for point in points.values()
    ]
    return heat_map(cells, look.label, ", ".join(keys), reach, look)


def _band(axes: Axes, x: pd.Series, table: pd.DataFrame, name: str, look: Look) -> None:
    axes.fill_between(x, table[f"{name}_low"], table[f"{name}_high"], color=look.colour, alpha=0.13, lw=0)
    face = "white" if name == "specificity" else look.colour
    axes.plot(x, table[name], color=look.colour, marker=look.marker, ls=look.dashes, mfc=face)


def _titles(page: Sequence[Group], looks: Mapping[str, Look]) -> list[list[str]]:
    return [[looks[model].label, drug] for (drug, model), _ in page]


def balance(caption: str, table: pd.DataFrame, looks: Mapping[str, Look]) -> Iterator[Chart]:
    """Borisov et al. 2021, Fig. 2."""
    dashes = {"sensitivity": "-", "specificity": (0, (3, 1.5))}
    factors = np.unique(table.balance_factor)
    ticks = factors[np.unique(np.linspace(0, len(factors) - 1, 3).round().astype(int))]

    def draw(page: Sequence[Group]) -> Figure:
        legend = [Look(name, INK, "", style) for name, style in dashes.items()]
        xlabel = "Balance factor B: the cost of a false positive, in false negatives (log scale)"
        figure, grid = panels(_titles(page, looks), xlabel, "Rate", height=1.1, legend=legend)
        for axes, ((_, model), rows) in zip(grid, page, strict=True):
            rows = rows.sort_values("balance_factor")
            for name, style in dashes.items():
                _band(axes, np.log(rows.balance_factor), rows, name, looks[model]._replace(dashes=style))
            axes.set(ylim=(-0.05, 1.05), yticks=[0, 0.5, 1])
            axes.set_xticks(np.log(ticks), [f"{factor:g}" for factor in ticks])
        return figure

    return paged("balance", caption, list(table.groupby(["drug", "model"], sort=False)), draw)


def gene_success(name: str, caption: str, genes: pd.DataFrame, looks: Mapping[str, Look], x: str) -> Iterator[Chart]:
    """Each gene's success rate against how often it is `selected`, or its `publications` (Kim et al. 2016, Fig. 10)."""
    counts = x == "publications"
    xlabel = "Publications on the gene and the drug (log scale)" if counts else "Share of folds that selected the gene"

    def draw(page: Sequence[Group]) -> Figure:
        figure, grid = panels(_titles(page, looks), xlabel, "Success rate", height=1.1)
        for axes, ((_, model), rows) in zip(grid, page, strict=True):
            axes.axhline(0.5, color=GREY, linewidth=0.7, linestyle=(0, (3, 2)))
            dots(axes, np.log1p(rows[x]) if counts else rows[x], rows.success_rate, looks[model].colour)
            axes.set(ylim=(genes.success_rate.min() - 0.03, genes.success_rate.max() + 0.03))
            if counts:
                decades = int(np.log10(max(genes[x].max(), 10))) + 1
                ticks = [0, *(10**power for power in range(1, decades, 1 + decades // 5))]
                axes.set_xticks(np.log1p(ticks), map(str, ticks))
            axes.set_xlim(np.array([-0.05, 1.05]) * (np.log1p(max(genes[x].max(), 10)) if counts else 1))
        return figure

    return paged(name, caption, list(genes.groupby(["drug", "model"], sort=False)), draw)
