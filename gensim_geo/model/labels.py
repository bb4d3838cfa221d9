"""Which labels of a corpus get differentials, and the words that each one uses."""

from collections.abc import Sequence

import numpy as np

from ..corpus.columns import MISSING, Column, Label, clean_label, label_key
from ..corpus.contents import count_words
from ..corpus.corpus import Corpus, as_list
from ..errors import InputError, listing
from ..support.ragged import bounds_of
from .differentials import Differentials, FacetLabel, LabelUses


def checked_regions(regions: Sequence[Label] | None) -> list[Label] | None:
    if regions is None:
        return None
    cleaned = [label for region in as_list(regions) if (label := clean_label(region)) is not None]
    if len({label_key(label) for label in cleaned}) < len(as_list(regions)):
        raise InputError(f"regions must be a list of different names, not {regions!r}.")
    return cleaned


def label_columns(corpus: Corpus, facets: list[str]) -> dict[str, Column]:
    """Bare sentences have no facets to look for."""
    return {facet: corpus.column(facet) for facet in ["region", *facets] if corpus.regions or facet in corpus.facets}


def new_labels(
    corpus: Corpus, facets: list[str], listed: list[Label] | None, known: list[FacetLabel]
) -> list[FacetLabel]:
    """The labels that this corpus adds to ``known``. ``listed`` are the regions that the user asked for."""
    found = {facet: column.labels for facet, column in label_columns(corpus, facets).items()}
    if listed is not None:
        keys = {label_key(region) for region in listed}
        if outside := [region for region in corpus.regions if label_key(region) not in keys]:
            raise InputError(
                f"the text has regions that are not in regions=[{listing(listed)}]: {listing(outside)}. "
                "List them too, or take a subset with Corpus(sentences).select(regions=[...])."
            )
        keys = {label_key(label) for label in [*corpus.regions, *(label for _, label in known)]}
        if absent := [region for region in listed if label_key(region) not in keys]:
            raise InputError(f"there is no text for region {listing(absent)}. The text has: {listing(corpus.regions)}.")
        found["region"] = listed
    old = {(facet, label_key(label)) for facet, label in known}
    return [(facet, label) for facet in found for label in found[facet] if (facet, label_key(label)) not in old]


def label_uses(corpus: Corpus, facets: list[str], table: Differentials, word_rows: np.ndarray) -> LabelUses:
    seen = {}
    for facet, column in label_columns(corpus, facets).items():
        order = np.argsort(column.codes, kind="stable")
        bounds = bounds_of(column.totals()) + np.count_nonzero(column.codes == MISSING)
        for code, number in enumerate(table.numbers(facet, column.labels)):
            counts = count_words(corpus.contents, corpus.contents.count, order[bounds[code] : bounds[code + 1]])
            used = np.flatnonzero((counts > 0) & (word_rows >= 0))
            seen[int(number)] = word_rows[used], counts[used]
    return seen
