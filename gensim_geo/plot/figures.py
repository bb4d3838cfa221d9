"""The figures of the first paper, other than maps."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter, StrMethodFormatter
from scipy.cluster import hierarchy

from ..analysis.dialects import DialectDistances
from ..analysis.history import DistanceOverTime
from ..analysis.neighbours import nearest
from ..corpus.columns import Label
from ..corpus.corpus import as_corpus, as_list
from ..errors import InputError, UnknownKeyError, listing
from ..model.geoword2vec import WELL_ATTESTED, GeoWord2Vec
from ..significance.result import Result
from .canvas import COLOURS, GREY, INK, MARKERS, PLAIN, RAMP, axes, label_points, legend


def check_few(regions: Sequence[Label]) -> list[Label]:
    if not 0 < len(regions) <= len(COLOURS):
        raise InputError(
            f"this plot shows up to {len(COLOURS)} regions. Choose some with regions=, from: {listing(regions, 60)}."
        )
    return list(regions)


def neighbourhoods(
    model: GeoWord2Vec,
    word: str,
    regions: Sequence[Label] | None = None,
    *,
    topn: int = 8,
    min_count: int = WELL_ATTESTED,
    ax: Axes | None = None,
) -> Axes:
    """A word in each region among its neighbours there, on the first two principal components.

    >>> import gensim_geo as geo
    >>> model = geo.GeoWord2Vec(geo.evaluation.demo_corpus(), vector_size=16, epochs=1)
    >>> ax = geo.plot.neighbourhoods(model, "boot", ["US", "UK"])
    """
    regions = check_few(model.regions if regions is None else as_list(regions))
    entries = [(index, word) for index in range(len(regions))]
    for index, region in enumerate(regions):
        entries += [(index, other) for other, _ in nearest(model, [word], region, topn, min_count)[0]]
    vectors = np.array([model.region_vector(other, regions[index]) for index, other in entries], float)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    left, spread, _ = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    points, owners = np.pad(left * spread, ((0, 0), (0, 2)))[:, :2], np.array([index for index, _ in entries])

    ax = axes(ax, f"Neighbours of “{word}”", (7, 5))
    handles = []
    for index in range(len(regions)):
        own = points[owners == index]
        sizes = [90] + [22] * (len(own) - 1)
        handles.append(
            ax.scatter(own[:, 0], own[:, 1], sizes, color=COLOURS[index], marker=MARKERS[index], linewidths=0)
        )
    ax.margins(0.18)
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color=GREY)
    legend(ax, handles, regions, gap=0)
    labels = [f"{word} ({regions[index]})" if other == word else other for index, other in entries]
    label_points(
        ax,
        points,
        labels,
        [{"color": COLOURS[index], "fontweight": "bold" if other == word else "normal"} for index, other in entries],
    )
    return ax


def null_histogram(result: Result, word: str, *, ax: Axes | None = None) -> Axes:
    """A word's statistic under shuffled labels, with the null's interval and the observed value.

    >>> import gensim_geo as geo
    >>> result = geo.frequency_test(geo.evaluation.demo_corpus(), "US", "UK")
    >>> ax = geo.plot.null_histogram(result, "lorry")
    """
    row = result.row(word)
    ax = axes(ax, f"“{word}”: p = {row['p']:.2g}, q = {row['q']:.2g}")
    band = ax.axvspan(row["null_low"], row["null_high"], color=COLOURS[5], alpha=0.2, linewidth=0)
    span = min(result.null(word).min(), row["statistic"]), max(result.null(word).max(), row["statistic"])
    bars = ax.hist(result.null(word), bins=40, range=span, color="#7D858E")[2]
    line = ax.axvline(row["statistic"], color=COLOURS[1], linewidth=2)
    measure = "cosine distance" if result.setup.method == "retrain" else "test statistic"
    ax.set(xlabel=f"how far apart the regions are ({measure})", ylabel="shuffles")
    legend(
        ax,
        [bars, band, line],
        ["shuffled labels", f"middle {100 * result.setup.options.confidence:g}% of shuffles", "real labels"],
    )
    return ax


def _grouped_bars(ax: Axes, table: pd.DataFrame) -> None:
    """A group of bars for each row, and a colour for each column."""
    places, height = np.arange(len(table)), 0.8 / table.shape[1]
    bars = [
        ax.barh(places - 0.4 + (index + 0.5) * height, table.iloc[:, index], height, color=COLOURS[index])
        for index in range(table.shape[1])
    ]
    ax.set_yticks(places, [str(name) for name in table.index], **PLAIN)
    ax.tick_params("y", length=0)
    ax.invert_yaxis()
    legend(ax, bars, list(table.columns))


def frequency_bars(
    corpus: Iterable[Any], words: Sequence[str], regions: Sequence[Label] | None = None, *, ax: Axes | None = None
) -> Axes:
    """Uses per million tokens, for some words in each region.

    >>> import gensim_geo as geo
    >>> ax = geo.plot.frequency_bars(geo.evaluation.demo_corpus(), ["lorry", "truck"])
    """
    corpus, words = as_corpus(corpus), as_list(words)
    ids, regions = (
        [corpus.word_id(word) for word in words],
        check_few(corpus.regions if regions is None else as_list(regions)),
    )
    counts = {region: corpus.counts_in(corpus.rows_in([region])) for region in regions}
    ax = axes(ax, "Frequency by region", (6.4, max(3.6, 1.5 + 0.2 * len(words) * len(regions))))
    _grouped_bars(
        ax, pd.DataFrame({region: 1e6 * uses[ids] / max(uses.sum(), 1) for region, uses in counts.items()}, words)
    )
    ax.set_xlabel("uses per million tokens")
    return ax


def pos_bars(
    source: Result | pd.DataFrame,
    word: str,
    regions: Sequence[Label] | None = None,
    *,
    most: int = 6,
    ax: Axes | None = None,
) -> Axes:
    """The shares of a word's commonest tags, from ``pos_test`` or ``pos_distributions``. Variant sets work too.

    >>> import gensim_geo as geo
    >>> result = geo.frequency_test(geo.evaluation.demo_corpus(), variants=[["lorry", "truck"]])
    >>> ax = geo.plot.pos_bars(result, "lorry/truck")
    """
    table = source.shares["share"] if isinstance(source, Result) else source
    if word not in table.index:
        raise UnknownKeyError(f"there are no tags for {word!r}: it is too rare, or was not asked for.")
    shares = (table.loc[word].unstack(fill_value=0) if isinstance(source, Result) else table.loc[word]).T
    shares = shares[check_few(list(shares.columns) if regions is None else as_list(regions))]
    shares = shares.loc[shares.sum(axis=1).loc[lambda total: total > 0.005].sort_values(ascending=False).index]
    if len(shares) > most:
        shares = pd.concat([shares.iloc[: most - 1], shares.iloc[most - 1 :].sum().to_frame("other").T])
    ax = axes(ax, f"“{word}” by region")
    _grouped_bars(ax, shares)
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set_xlabel("share of uses")
    return ax


def dialect_matrix(distances: DialectDistances, *, ax: Axes | None = None) -> Axes:
    """The distances beyond their null, with the regions in the order of their tree.

    >>> import gensim_geo as geo
    >>> ax = geo.plot.dialect_matrix(geo.dialect_distances(geo.evaluation.demo_corpus()))
    """
    size = len(distances.regions)
    side = float(np.clip(0.14 * size + 2, 4.5, 22))
    ax = axes(ax, "Distance between regions, beyond chance", (1.25 * side + 1, side))
    tree = hierarchy.dendrogram(distances.linkage, no_plot=True)
    order, depth = tree["leaves"], 0.2 * size
    excess = (distances.matrix - distances.null).to_numpy()[np.ix_(order, order)]
    image = ax.imshow(
        np.ma.masked_where(np.eye(size, dtype=bool), excess), cmap=RAMP, vmin=0, vmax=max(np.nanmax(excess), 1e-9)
    )
    tallest = max(np.max(tree["dcoord"]), 1e-12)
    for places, heights in zip(tree["icoord"], tree["dcoord"], strict=True):
        ax.plot(
            size - 0.45 + depth * np.array(heights) / tallest, (np.array(places) - 5) / 10, color=INK, linewidth=0.8
        )
    ax.set(xlim=(-0.5, size - 0.3 + depth), ylim=(size - 0.5, -0.5))
    room = ax.get_window_extent().height * 72 / ax.figure.dpi / size
    names, font = [str(distances.regions[index]) for index in order], min(10, 0.85 * room)
    ax.set_xticks(range(size), names, rotation=90 * (size > 8), fontsize=font, **PLAIN)
    ax.set_yticks(range(size), names, fontsize=font, **PLAIN)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.figure.colorbar(image, ax=ax, shrink=0.5).outline.set_visible(False)
    return ax


def distance_over_time(history: DistanceOverTime, word: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Sem_t, or one word's path, over its null curve. Where no word was chosen it shows all the words.

    >>> import gensim_geo as geo
    >>> texts = geo.evaluation.demo_corpus()
    >>> dated = geo.Corpus(text._replace(time=1900 + row % 20) for row, text in enumerate(texts))
    >>> ax = geo.plot.distance_over_time(geo.distance_over_time(dated, "US", "UK", period=10))
    """
    if word is not None:
        table, column, null, name = history.path(word), "distance", "null", f"“{word}”"
    elif history.words:
        table, column, null, name = history.table, "sem", "null", f"{len(history.words):,} words that differ"
    else:
        table, column, null, name = history.table, "all", "all_null", "all words tested"
    ax, starts = (
        axes(ax, f"{history.sides[0]} against {history.sides[1]}: {name}"),
        table.index.to_numpy().astype(float),
    )
    band = ax.fill_between(starts, table[f"{null}_low"], table[f"{null}_high"], color=GREY, alpha=0.4, linewidth=0)
    (chance,) = ax.plot(starts, table[null], "--", color="#59616B")
    (line,) = ax.plot(starts, table[column], "o-", color=COLOURS[0])
    ax.set(xlabel="first year of the window", ylabel="distance")
    if len(starts) <= 12:
        ax.set_xticks(starts, [f"{start:g}" for start in starts])
    legend(ax, [line, (band, chance)], ["observed", "shuffled labels"])
    return ax


def effect_by_frequency(result: Result, *, labels: int = 15, ax: Axes | None = None) -> Axes:
    """The tested words, with the top of the list named. The wildest unlisted ones fall outside the frame.

    >>> import gensim_geo as geo
    >>> ax = geo.plot.effect_by_frequency(geo.frequency_test(geo.evaluation.demo_corpus(), "US", "UK"))
    """
    table = result.table
    uses, listed = table.filter(regex="^count_").sum(axis=1), table["significant"]
    ax = axes(ax, f"{result.setup.signal.capitalize()}: effect and frequency", (7, 4.8))
    others = ax.scatter(uses[~listed], table["effect"][~listed], 5, GREY, linewidths=0, rasterized=True)
    found = ax.scatter(uses[listed], table["effect"][listed], 12, COLOURS[0], linewidths=0)
    ax.set(xscale="log", xlabel="uses", ylabel="effect")
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.margins(0.08)
    # A few rare words have wild estimates, which would flatten everything else.
    shown = np.r_[table["effect"].quantile([0.002, 0.998]), table["effect"][listed], 0]
    ax.set_ylim(shown.min() - 0.05 * np.ptp(shown) - 1e-3, shown.max() + 0.1 * np.ptp(shown) + 1e-3)
    legend(ax, [found, others], [f"q ≤ {result.setup.options.fdr}", "not significant"])
    top = result.significant.index[:labels]
    if len(top):
        label_points(
            ax,
            np.column_stack([uses[top], table["effect"][top]]),
            list(top),
            [{"color": INK, "bbox": {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.5}}] * len(top),
        )
    return ax
