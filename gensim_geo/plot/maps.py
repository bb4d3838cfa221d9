"""A value for each region, on US squares or on the user's polygons."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba
from matplotlib.patches import Patch, Rectangle

from ..corpus.columns import Label, label_key
from ..errors import InputError, UnknownKeyError, listing
from ..significance.result import Result
from ..support.polygons import read_polygons
from .canvas import GREY, INK, PLAIN, RAMP, axes, legend
from .square_map import us_squares

SIGNED_RAMP = "RdBu"
_MUTED = "#ECEEF0"
_SIZE = (7, 5)

Look = dict[str, Any]  # a patch's facecolor, edgecolor and linewidth


def region_map(
    values: pd.Series,
    *,
    title: str = "",
    polygons: Any = None,
    polygon_name: str | None = None,
    most: float | None = None,
    signed: bool | None = None,
    significant: Sequence[Label] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Shade each region by its value, up to ``most``. Regions with no value stay white.

    US states need no ``polygons``. Other geography comes from GeoJSON, a shapefile or a GeoDataFrame.

    :param signed: use one colour above zero and another below. By default, if any value is negative.
    :param significant: outline these regions, and mute the others.

    >>> import pandas as pd
    >>> import gensim_geo as geo
    >>> ax = geo.plot.region_map(pd.Series({"CA": 3.0, "FL": -2.5, "NY": 0.2}), significant=["CA"])
    """
    signed = bool((values < 0).any()) if signed is None else signed
    top = max(np.nanmax([most or (values.abs() if signed else values).max(), 0]), 1e-9)
    scale: Any = ScalarMappable(Normalize(-top if signed else 0, top), SIGNED_RAMP if signed else RAMP)
    value_of = values.rename(index=label_key).dropna()
    outlined = None if significant is None else set(map(label_key, significant))

    def look(region: Label | None) -> Look:
        key, plain = None if region is None else label_key(region), {"edgecolor": GREY, "linewidth": 0.5}
        if key not in value_of:
            return plain | {"facecolor": (1, 1, 1, 1)}
        colour = scale.to_rgba(float(value_of[key]))
        if outlined is None:
            return plain | {"facecolor": colour}
        if key in outlined:
            return {"facecolor": colour, "edgecolor": INK, "linewidth": 1.5}
        return plain | {"facecolor": to_rgba(_MUTED)}

    if polygons is None:
        ax = _draw_squares(list(values.index), look, title, ax)
    else:
        ax = _draw_polygons(list(values.index), look, read_polygons(polygons, polygon_name), title, ax)
    ax.set_axis_off()
    ax.figure.colorbar(scale, ax=ax, shrink=0.55).set_label(str(values.name or ""), **PLAIN)
    if significant is not None:
        keys = [Patch(facecolor=scale.to_rgba(top), edgecolor=INK, linewidth=1.5)]
        keys += [Patch(facecolor=colour, edgecolor=GREY) for colour in (_MUTED, "white")]
        legend(ax, keys, ["significant", "not significant", "not tested"], gap=0)
    return ax


def _draw_squares(regions: list[Label], look: Callable[[Label | None], Look], title: str, ax: Axes | None) -> Axes:
    squares = us_squares(regions)
    if squares is None:
        raise InputError(f"these regions are not US states: {listing(regions)}. Give their shapes with polygons=.")
    ax = axes(ax, title, _SIZE)
    for name, region, column, row in squares:
        patch = ax.add_patch(Rectangle((column + 0.04, row + 0.04), 0.92, 0.92, **look(region)))
        brightness = np.mean(to_rgba(patch.get_facecolor())[:3])
        colour = "#8A929B" if brightness == 1 else "white" if brightness < 0.55 else INK
        ax.text(column + 0.5, row + 0.5, name, ha="center", va="center", fontsize=8, color=colour, **PLAIN)
    ax.set(xlim=(0, 11), ylim=(1 + max(square.row for square in squares), 0), aspect="equal")
    return ax


def _draw_polygons(
    regions: list[Label], look: Callable[[Label | None], Look], shapes: Any, title: str, ax: Axes | None
) -> Axes:
    drawn = set(map(label_key, shapes.index))
    if missing := [region for region in regions if label_key(region) not in drawn]:
        raise InputError(f"there is no polygon for {listing(missing)}. The polygons are: {listing(shapes.index)}.")
    ax = axes(ax, title, _SIZE)
    looks = pd.DataFrame(map(look, shapes.index))
    # The outlines go last, so that no neighbour covers them.
    for (edge, width), group in looks.sort_values("linewidth").groupby(["edgecolor", "linewidth"], sort=False):
        chosen = shapes.iloc[group.index].reset_index(drop=True)
        chosen.plot(ax=ax, color=np.array(group["facecolor"].tolist(), float), edgecolor=edge, linewidth=width)
    return ax


def word_map(
    result: Result, word: str, *, significant_only: bool = True, ax: Axes | None = None, **geography: Any
) -> Axes:
    """Where a listed word differs from the rest, from a test run with ``by_region=True``.

    Regions that are not significant are grey. ``significant_only=False`` shades them too, although a small
    region's effect is mostly noise. For frequency, blue is more than elsewhere and red is less.
    ``geography`` goes to :func:`region_map`.

    >>> import gensim_geo as geo
    >>> regions = ["CA", "FL", "NY"]
    >>> rows = [(["hella" if r == "CA" else "very", "good"] * 20, r, f"{r}{n}") for r in regions for n in range(8)]
    >>> corpus = geo.Corpus(geo.RegionSentence(*row) for row in rows)
    >>> ax = geo.plot.word_map(geo.frequency_test(corpus, by_region=True, keep_copies=True), "hella")
    """
    if word not in result.by_region.index:
        raise UnknownKeyError(f"{word!r} was not tested by region. Only listed words are; see result.by_region.")
    rows, signed = result.by_region.loc[word], "log_ratio" in result.by_region
    values, differing = rows["log_ratio" if signed else "effect"], rows.index[rows["significant"]]
    if result.setup.signal == "frequency":
        # Results saved by version 0.1 have no direction.
        values = values.rename("log2 of the rate over that elsewhere" if signed else "doublings, either more or less")
    if not significant_only:
        title, shown = f"“{word}”: raw effect, significant or not", dict[str, Any]()
    else:
        title = f"“{word}”: " + ("where it differs" if len(differing) else "no single region is significant")
        shown = {"significant": differing, "most": values[differing].abs().max() if len(differing) else None}
    return region_map(values.reindex(result.sides), title=title, signed=signed, ax=ax, **shown, **geography)
