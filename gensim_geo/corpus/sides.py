"""Which regions a comparison sets against each other."""

from collections.abc import Sequence

import numpy as np

from ..errors import InputError, listing
from .columns import MISSING, Label, find_label, label_key
from .corpus import Corpus


def choose_sides(
    regions: Sequence[Label], a: Label | None, b: Label | None, owner: str
) -> tuple[list[Label], list[list[Label]]]:
    """The sides' names and their regions: a pair, one against the rest, or with no name each on its own."""
    if len(regions) < 2:
        raise InputError(
            f"a comparison needs two regions, and this {owner} has: {listing(regions)}. Give each sentence as "
            "(words, region), or name the region column."
        )
    named = [regions[find_label(regions, region, "region", owner)] for region in (a, b) if region is not None]
    if len(set(named)) < len(named):
        raise InputError(f"cannot compare {a!r} with itself. Name two different regions.")
    others = [region for region in regions if region not in named]
    if len(named) == 1 and len(others) > 1:
        return [named[0], "others" if label_key(named[0]) == "rest" else "rest"], [named, others]
    sides = named if len(named) == 2 else named + others
    return sides, [[side] for side in sides]


def side_of_rows(corpus: Corpus, regions: list[list[Label]]) -> np.ndarray:
    side_of = {region: side for side, members in enumerate(regions) for region in members}
    return corpus.column("region").spread(
        [side_of.get(region, MISSING) for region in corpus.regions], np.int32(MISSING)
    )
