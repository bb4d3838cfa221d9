"""What the plots share: colours, axes, and labels that stay text and keep apart."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#F0E442")
MARKERS = "os^Dv<>P"
GREY, INK = "#B9BEC4", "#22262B"
RAMP = "YlGnBu"
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}  # $x$ in a corpus is not a formula


def axes(ax: Axes | None, title: str, size: tuple[float, float] = (6.4, 4.2)) -> Axes:
    ax = ax or pyplot.subplots(figsize=size, layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_title(title, loc="left", **PLAIN)
    return ax


def legend(ax: Axes, handles: Sequence[Any], names: Sequence[object], gap: float = 0.16) -> None:
    """Below the plot, where it hides nothing."""
    box = ax.legend(
        handles,
        ["" for _ in names],
        frameon=False,
        ncols=min(len(names), 4),
        loc="upper center",
        bbox_to_anchor=(0.5, -gap),
    )
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set(text=str(name), **PLAIN)


def label_points(ax: Axes, points: np.ndarray, labels: Sequence[str], styles: Sequence[dict[str, Any]]) -> None:
    """Put each label at the nearest free spot, with a line to a far point. One with no room is left out."""
    figure = ax.get_figure(root=True)
    assert figure is not None
    figure.draw_without_rendering()
    pixel, frame, centres = figure.dpi / 72, ax.get_window_extent(), ax.transData.transform(points)
    taken = [Bbox.from_bounds(x - 3 * pixel, y - 3 * pixel, 6 * pixel, 6 * pixel) for x, y in centres]
    for point, centre, label, style in zip(points, centres, labels, styles, strict=True):
        style = {"fontsize": 9, "ha": "center", "va": "center", "textcoords": "offset points", **PLAIN, **style}
        probe = ax.annotate(label, point, (0, 0), **style)
        half = np.array(probe.get_window_extent().size) / 2 + pixel
        probe.remove()
        for gap, angle in product((4, 9, 16, 26, 38, 54, 72), (0, 180, 90, 270, 45, 135, 315, 225, 20, 160, 340, 200)):
            direction = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
            offset = direction * (np.min(half / np.maximum(np.abs(direction), 1e-9)) + gap * pixel)
            box = Bbox([centre + offset - half, centre + offset + half])
            if frame.contains(*box.min) and frame.contains(*box.max) and not box.count_overlaps(taken):
                leader = {"arrowstyle": "-", "color": GREY, "lw": 0.6, "shrinkA": 0, "shrinkB": 2} if gap > 9 else None
                ax.annotate(label, point, tuple(offset / pixel), arrowprops=leader, **style).set_in_layout(False)
                taken.append(box)
                break
