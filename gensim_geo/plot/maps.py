"""A value for each region, on US squares or on the user's polygons."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.patches import Rectangle

from ..corpus.columns import label_key
from ..errors import InputError, UnknownKeyError, listing
from ..significance.result import Result
from ..support.polygons import read_polygons
from .canvas import GREY, INK, PLAIN, RAMP, axes
from .square_map import us_squares


def region_map(
    values: pd.Series,
    *,
    title: str = "",
    polygons: Any = None,
    polygon_name: str | None = None,
    most: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Shade each region by its value, from 0 to ``most``. Regions with no value stay white.

    US states need no ``polygons``. Other geography comes from GeoJSON, a shapefile or a GeoDataFrame.
    """
    scale: Any = ScalarMappable(
        Normalize(0, max(np.nanmax([most or values.max(), 0]), 1e-9)), colormaps[RAMP].with_extremes(bad="white")
    )
    if polygons is not None:
        shapes, by_key = read_polygons(polygons, polygon_name), values.rename(index=label_key)
        shades = by_key.reindex([label_key(name) for name in shapes.index]).to_numpy(float)
        if missing := [region for region in values.index if label_key(region) not in set(map(label_key, shapes.index))]:
            raise InputError(f"there is no polygon for {listing(missing)}. The polygons are: {listing(shapes.index)}.")
        ax = axes(ax, title, (7, 4.6))
        shapes.reset_index(drop=True).plot(ax=ax, color=scale.to_rgba(shades), edgecolor=GREY, linewidth=0.5)
    else:
        squares = us_squares(list(values.index))
        if squares is None:
            raise InputError(
                f"these regions are not US states: {listing(values.index)}. Give their shapes with polygons=."
            )
        ax = axes(ax, title, (7, 4.6))
        for name, region, column, row in squares:
            value = np.nan if region is None else float(values[region])
            corner, shade = (column + 0.04, row + 0.04), scale.to_rgba(value)
            ax.add_patch(Rectangle(corner, 0.92, 0.92, facecolor=shade, edgecolor=GREY, linewidth=0.5))
            colour = "#8A929B" if np.isnan(value) else "white" if scale.norm(value) > 0.55 else INK
            ax.text(column + 0.5, row + 0.5, name, ha="center", va="center", fontsize=8, color=colour, **PLAIN)
        ax.set(xlim=(0, 11), ylim=(1 + max(square.row for square in squares), 0), aspect="equal")
    ax.set_axis_off()
    ax.figure.colorbar(scale, ax=ax, shrink=0.55).set_label(str(values.name or ""), **PLAIN)
    return ax


def word_map(
    result: Result, word: str, *, significant_only: bool = False, ax: Axes | None = None, **geography: Any
) -> Axes:
    """A listed word's effect in each region against the rest, from a test run with ``by_region=True``.

    ``significant_only`` sets the other tested regions to zero. ``geography`` goes to :func:`region_map`.
    """
    if word not in result.by_region.index:
        raise UnknownKeyError(f"{word!r} was not tested by region. Only listed words are; see result.by_region.")
    rows = result.by_region.loc[word]
    values = rows["effect"].where(rows["significant"], 0) if significant_only else rows["effect"]
    title = f"“{word}”: " + ("where it differs significantly" if significant_only else "raw effect")
    return region_map(values.reindex(result.sides), title=title, most=rows["effect"].max(), ax=ax, **geography)
