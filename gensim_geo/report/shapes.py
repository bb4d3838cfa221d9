"""Where the page's maps draw each region."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..corpus.columns import Label, label_key
from ..support.polygons import read_polygons

WIDTH = 440  # of a map, in the units of its picture
_FEWEST_STATES = 6  # fewer codes, such as CA, DE and IN, could as well be countries


@dataclass
class Shape:
    name: str
    side: int | None  # None for a place with no text
    path: str  # in SVG's notation
    centre: tuple[float, float]


@dataclass
class Geography:
    shapes: list[Shape]  # none if the regions' places are unknown; the page then sets their names in rows
    height: float = 0
    labelled: bool = True


def geography(sides: Sequence[Label], polygons: Any, polygon_name: str | None) -> Geography:
    """The user's polygons, or else squares if the regions are US states.

    >>> geography(["CA", "NY", "OH", "TX", "VT", "WA"], None, None).shapes[2]
    Shape(name='VT', side=4, path='M361,41h38v38h-38z', centre=(380, 60))
    """
    side_of = {label_key(side): number for number, side in enumerate(sides)}
    if polygons is not None and len(sides) > 2:
        return _outlines(read_polygons(polygons, polygon_name), side_of)
    if len(sides) < _FEWEST_STATES:
        return Geography([])
    from ..plot.square_map import us_squares  # its package loads matplotlib, which takes a while

    squares, size = us_squares(sides) or [], WIDTH // 11
    shapes = [
        Shape(
            name,
            None if region is None else side_of[label_key(region)],
            f"M{size * x + 1},{size * y + 1}h{size - 2}v{size - 2}h-{size - 2}z",
            (size * x + size // 2, size * y + size // 2),
        )
        for name, region, x, y in squares
    ]
    return Geography(shapes, max((size * (square.row + 1) for square in squares), default=0))


def _outlines(polygons: Any, side_of: dict[str, int]) -> Geography:
    import shapely

    west, south, east, north = polygons.total_bounds
    projected = polygons.crs and polygons.crs.is_projected
    squeeze = 1 if projected else np.cos(np.radians(np.clip((south + north) / 2, -80, 80)))
    scale = WIDTH / max((east - west) * squeeze, north - south)

    def points(shape: Any) -> np.ndarray:
        return np.round((shapely.get_coordinates(shape) - (west, north)) * (scale * squeeze, -scale), 1)

    shapes = []
    for name, shape in polygons.items():
        rings = shapely.get_rings(shapely.get_parts(shapely.simplify(shape, 0.5 / scale)))
        path = "".join("M" + "L".join(f"{x:g},{y:g}" for x, y in points(ring)) + "z" for ring in rings)
        x, y = points(shapely.point_on_surface(shape))[0].tolist()
        shapes.append(Shape(str(name), side_of.get(label_key(name)), path, (x, y)))
    return Geography(shapes, float((north - south) * scale), labelled=False)
