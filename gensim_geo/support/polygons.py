"""The user's own polygons, through geopandas."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, listing
from .csv_export import EMPTY

_NAME_FIELDS = ("region", "name")


def read_polygons(polygons: Any, name: str | None = None) -> Any:
    """A GeoSeries indexed by region, from a GeoJSON file, a shapefile or a GeoDataFrame."""
    try:
        import geopandas
    except ImportError as error:
        raise InputError('polygons need geopandas: pip install ".[geo]"') from error
    if not isinstance(polygons, geopandas.GeoDataFrame):
        if not Path(polygons).exists():
            raise InputError(f"there is no file {polygons}.")
        try:
            polygons = geopandas.read_file(polygons)
        except RuntimeError as error:
            raise InputError(f"cannot read polygons from {polygons}: {error}") from error
        if not isinstance(polygons, geopandas.GeoDataFrame):
            raise InputError("the file of polygons holds no shapes. Give GeoJSON or a shapefile.")
    fields = {str(field).lower(): field for field in polygons.columns if field != polygons.geometry.name}
    field = next((fields[key] for key in ([name.lower()] if name else _NAME_FIELDS) if key in fields), None)
    if field is None:
        raise InputError(
            f"the polygons have no field {name or 'region'!r}. They have: {listing(fields.values())}. "
            "Say which one names the region with polygon_name= (--polygon-name)."
        )
    return polygons.dropna(subset=field).set_index(field).geometry


class Locator:
    """Finds the region of a latitude and longitude."""

    def __init__(self, polygons: Any, name: str | None) -> None:
        shapes = read_polygons(polygons, name)
        self._shapes = shapes.to_crs(4326) if shapes.crs else shapes

    def regions(self, latitudes: Sequence[str | None], longitudes: Sequence[str | None]) -> list[str | None]:
        """A point on a border goes to the polygon that is listed first."""
        import shapely

        points = shapely.points(_degrees(longitudes, "longitude", 180), _degrees(latitudes, "latitude", 90))
        point, shape = self._shapes.sindex.query(points, predicate="intersects")
        first = np.full(len(points), len(self._shapes))
        np.minimum.at(first, point, shape)
        names = [*map(str, self._shapes.index), None]
        return [names[index] for index in first]


def _degrees(cells: Sequence[str | None], kind: str, limit: int) -> np.ndarray:
    texts = pd.Series(cells, dtype=object).fillna("").astype(str).str.strip()
    # Degrees never reach a thousand, so a comma can only be the decimal mark.
    degrees = pd.to_numeric(texts.str.replace(",", "."), errors="coerce").to_numpy(float)
    wrong = ~(np.abs(degrees) <= limit) & ~texts.str.lower().isin(EMPTY).to_numpy()
    if wrong.any():
        raise InputError(f"{texts[wrong].iloc[0]!r} is no {kind}: expected decimal degrees from -{limit} to {limit}.")
    return degrees
