"""One HTML file that works offline."""

import base64
import hashlib
import json
import platform
from collections.abc import Mapping, Sequence
from importlib import metadata
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np

from .. import __version__
from ..analysis.examples import mask
from ..corpus.columns import Label, label_key
from ..corpus.corpus import Corpus
from ..model.geoword2vec import GeoWord2Vec
from ..plot.square_map import listed_squares, us_squares
from ..significance.design.design import Design
from ..significance.result import Result
from ..support.polygons import read_polygons
from ..support.storage import PathLike, replacing
from .findings import table_data, word_details

_LIBRARIES = ("gensim", "numba", "numpy", "scipy", "pandas", "spacy")
_FEWEST_STATES = 6  # fewer codes, such as CA, DE and IN, could as well be countries


def write_report(
    path: PathLike,
    corpus: Corpus,
    *results: Result,
    model: GeoWord2Vec | None = None,
    examples: bool = True,
    source: str | None = None,
    settings: Mapping[str, Any] | None = None,
    polygons: Any = None,
    polygon_name: str | None = None,
    design: Design | None = None,
) -> None:
    """Write the page for one to three results on the same regions.

    :param model: adds each word's neighbours.
    :param examples: False leaves out the sentences, for a corpus that may not be shared.
    :param source: what to call the corpus.
    :param settings: further options to record, such as those that read the corpus.
    :param polygons: shapes for maps of regions other than US states.
    :param design: the results' design, if it is at hand. Otherwise the same one is made again.
    """
    table, first = table_data(results), results[0]
    details = word_details(design or first.design(corpus), results, model, examples)
    data = {
        "sides": [str(side) for side in first.sides],
        "unit": first.setup.unit,
        "tokens": first.setup.tokens,
        "signals": [result.setup.signal for result in results],
        "columns": table["columns"],
        "details": {
            int(row): detail
            for row, detail in zip(table["words"].get_indexer(list(details)), details.values(), strict=True)
        },
        "shapes": _shapes(first.sides, polygons, polygon_name) if len(first.sides) > 2 else [],
        "examples": examples,
    }
    assets = files(__package__)
    script = assets.joinpath("page.js").read_text("utf-8")
    template = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined).from_string(
        assets.joinpath("page.html").read_text("utf-8")
    )
    recorded = {**first.about["options"], "method": first.setup.method, "unit": first.setup.unit}
    for setup in (result.setup for result in results if result.setup.tagger):
        recorded |= {"tagger": setup.tagger, "tags": setup.tags, "uses_per_word": setup.uses_per_word}
    page = template.render(
        results=results,
        setup=first.setup,
        source=source,
        rows=len(table["words"]),
        notes=[
            mask(note)
            for note in dict.fromkeys([*corpus.notes, *(note for result in results for note in result.notes)])
        ],
        options={
            name: mask(str(value))
            for name, value in {**(settings or {}), **recorded}.items()
            if value not in (None, [], ())
        },
        model=None if model is None else model.options(),
        versions={"gensim_geo": __version__, "Python": platform.python_version()}
        | {name: metadata.version(name) for name in _LIBRARIES},
        style=assets.joinpath("page.css").read_text("utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
    )
    with replacing(path) as file:
        file.write(page.encode())


def _shapes(sides: Sequence[Label], polygons: Any, polygon_name: str | None) -> list[dict[str, Any]]:
    """An SVG path for each region, and its position among the sides if it is one."""
    index_of = {label_key(side): index for index, side in enumerate(sides)}
    if polygons is None:
        squares = (us_squares(sides) if len(sides) >= _FEWEST_STATES else None) or listed_squares(sides)
        return [
            {
                "side": index_of.get(label_key(region)),
                "path": f"M{40 * x + 1},{40 * y + 1}h38v38h-38z",
                "label": [name, 40 * x + 20, 40 * y + 24],
            }
            for name, region, x, y in squares
        ]
    import shapely

    shapes = read_polygons(polygons, polygon_name)
    west, south, east, north = shapes.total_bounds
    squeeze = 1 if shapes.crs and shapes.crs.is_projected else np.cos(np.radians(np.clip((south + north) / 2, -80, 80)))
    scale = 600 / max((east - west) * squeeze, north - south)

    def path(shape: Any) -> str:
        rings = shapely.get_rings(shapely.get_parts(shapely.simplify(shape, 0.7 / scale)))
        points = ((shapely.get_coordinates(ring) - (west, north)) * (scale * squeeze, -scale) for ring in rings)
        return "".join("M" + "L".join(f"{x:.1f},{y:.1f}" for x, y in ring) + "z" for ring in points)

    return [{"side": index_of.get(label_key(name)), "path": path(shape)} for name, shape in shapes.items()]
