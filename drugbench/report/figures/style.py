"""How figures look, and how they become files. Nothing here touches pyplot, a backend or a caller's settings."""

import functools
import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from drugbench.report.runs import CHANCE, TISSUE
from drugbench.report.words import SEES_TEST, printable

FONT_SIZE = 7.5
INK, GREY, FAINT = "#222222", "#777777", "#e4e4e4"
CLASS_COLOURS = {"resistant": "#8c8c8c", "ambiguous": "#dcd3bd", "sensitive": "#1b2f4b"}
# Six of Okabe and Ito's colours and two of Paul Tol's, which stay apart under the common kinds of colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#882255", "#332288")
MARKERS = "osD^vPX<>"
DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5)))

SETTINGS = {
    "font.size": FONT_SIZE,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "text.color": INK,
    "text.parse_math": False,
    "axes.titlesize": FONT_SIZE,
    "axes.titleweight": "bold",
    "axes.titlepad": 4,
    "axes.titley": 1.0,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "drugbench",
} | {
    f"{axis}tick.{key}": value
    for axis in "xy"
    for key, value in {"color": GREY, "labelcolor": INK, "major.size": 2.5, "major.width": 0.6, "major.pad": 2}.items()
}


@contextmanager
def drawing() -> Iterator[None]:
    with matplotlib.style.context(["default", SETTINGS]), warnings.catch_warnings():
        # A name in a script that the font lacks is still text in the SVG, where the viewer's fonts show it.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        yield


class Look(NamedTuple):
    label: str
    colour: str
    marker: str = "o"
    dashes: Any = "-"

    def key(self) -> Line2D:
        return Line2D([], [], color=self.colour, marker=self.marker, linestyle=self.dashes, label=fitted(self.label, 2))


def looks_of(models: dict[str, dict[str, Any]]) -> dict[str, Look]:
    """One colour and marker for each model. When the colours start over, the pairing shifts and lines are dashed."""
    controls = {CHANCE: Look(CHANCE, "#999999", "x", DASHES[2]), TISSUE: Look(TISSUE, INK, "*", DASHES[1])}
    looks = {
        model: Look(
            model + f" {SEES_TEST}" * models[model]["sees_cohort"],
            COLOURS[place % len(COLOURS)],
            MARKERS[place % len(MARKERS)],
            DASHES[place // len(COLOURS) % len(DASHES)],
        )
        for place, model in enumerate(model for model in models if model not in controls)
    }
    return looks | {model: look for model, look in controls.items() if model in models}


@functools.lru_cache(maxsize=4096)
def _width(text: str, weight: str) -> float:
    font = FontProperties(family="DejaVu Sans", size=FONT_SIZE, weight=weight)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 72


def widest(texts: Iterable[str]) -> float:
    """In inches."""
    return max((_width(text, "normal") for text in texts), default=0)


def fitted(name: object, inches: float, weight: str = "normal") -> str:
    """A name on one line, shortened in its middle if need be: names that differ mostly do so at an end."""
    whole = text = printable(name)
    kept = min(len(whole), 120)
    while kept > 4 and _width(text, weight) > inches:
        kept = min(kept - 1, int(kept * inches / _width(text, weight)) + 1)
        text = f"{whole[: kept - kept // 3]}…{whole[-(kept // 3) :]}"
    return text


class Chart(NamedTuple):
    name: str
    caption: str
    svg: bytes
    png: bytes
    inches: float
    folded: bool = False


def chart(name: str, caption: str, figure: Figure) -> Chart:
    svg, png = io.BytesIO(), io.BytesIO()
    figure.savefig(svg, format="svg", dpi=200, metadata={"Date": None, "Creator": None})
    figure.savefig(png, format="png", dpi=200, metadata={"Software": None}, pil_kwargs={"compress_level": 3})
    return Chart(name, caption, svg.getvalue(), png.getvalue(), figure.get_figwidth())
