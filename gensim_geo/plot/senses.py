"""The figure of a word's senses."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ..analysis.senses.result import Senses
from ..corpus.columns import Label, find_label
from ..corpus.corpus import as_list
from .canvas import COLOURS, GREY, MARKERS, PLAIN, axes, legend
from .figures import check_few


def sense_shares(found: Senses, word: str, regions: Sequence[Label] | None = None, *, ax: Axes | None = None) -> Axes:
    """Each region's share of each sense, with its interval.

    Where there are too many regions to show and none is named, the one that stands out is set against the rest.

    >>> from gensim_geo import plot, senses
    >>> from gensim_geo.evaluation import demo_corpus
    >>> plot.sense_shares(senses(demo_corpus(), ["boot"], "US", "UK"), "boot").get_title("left")
    'Senses of “boot”'
    """
    labels = dict(zip(found.entry(word).division.names, found.entry(word).labels(), strict=True))
    too_many = regions is None and len(found.sides) > len(COLOURS)
    shares = found.contrast(word) if too_many else found.shares_of(word)
    if regions is None:
        shown = list(dict.fromkeys(shares["region"]))
    else:
        shown = [found.sides[find_label(found.sides, name, "region", "comparison")] for name in as_list(regions)]
    row_height = max(0.5, 0.15 * len(check_few(shown)))
    ax = axes(ax, f"Senses of “{word}”", (6.4, 1.6 + row_height * len(labels)))
    handles = []
    for index, region in enumerate(shown):
        own = shares[shares["region"] == region]
        heights = np.arange(len(own)) + 0.6 * ((index + 0.5) / len(shown) - 0.5)
        reach = own["share"] - own["share_low"], own["share_high"] - own["share"]
        handles.append(
            ax.errorbar(own["share"], heights, xerr=reach, fmt=MARKERS[index], c=COLOURS[index], clip_on=False)
        )
    ax.set_yticks(range(len(labels)), [textwrap.fill(label, 28) for label in labels.values()], **PLAIN)
    ax.set(xlim=(0, 1), ylim=(len(labels) - 0.5, -0.5), axisbelow=True)
    ax.set_xlabel(f"share of uses, with {100 * found.options.confidence:g}% intervals", **PLAIN)
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.grid(axis="x", color=GREY, linewidth=0.4)
    legend(ax, handles, shown, gap=0.5 / (0.5 + row_height * len(labels)))
    return ax
