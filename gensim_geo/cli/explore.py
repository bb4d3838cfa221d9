"""The commands that look into a saved run: the folder that ``compare`` wrote."""

from __future__ import annotations

import textwrap
from pathlib import Path
from typing import Any

import click

import gensim_geo as geo

from ..errors import InputError, listing
from ..support.display import WIDTH, printable, table_text
from .options import FOLDER
from .run_folder import CORPUS, MODEL, USAGE, saved

run_argument = click.argument("run", type=FOLDER)
top_option = click.option("--top", type=click.IntRange(1), default=10, show_default=True)
label_option = click.option(
    "--label", "labels", multiple=True, metavar="FACET=LABEL", help="Such as decade=1890. Repeatable."
)


def _model(run: Path) -> geo.GeoWord2Vec:
    return geo.GeoWord2Vec.load(saved(run, MODEL), mmap="r")


def open_corpus(run: Path) -> geo.Corpus:
    return geo.Corpus.load(saved(run, CORPUS))


def open_usage(run: Path) -> geo.Result:
    return geo.Result.load(saved(run, USAGE), "r")


def _word(run: Path, model: geo.GeoWord2Vec, spelling: str) -> str:
    from ..corpus.text.spelling import normalise

    if spelling in model.wv.key_to_index:
        return spelling
    return normalise(spelling, open_corpus(run).contents.language if (run / CORPUS).is_file() else None)


def _facets(labels: tuple[str, ...]) -> dict[str, Any]:
    return {facet: label for facet, _, label in (item.partition("=") for item in labels)}


def _print(table: Any) -> None:
    click.echo(table_text(table) or "(none)")


def new_file(path: Path) -> Path:
    if path.exists():
        raise InputError(f"{path} exists already. Choose another --out.")
    return path


@click.command()
@run_argument
@click.argument("word")
@click.argument("regions", nargs=-1, metavar="[REGION]...")
@top_option
@label_option
def neighbours(run: Path, word: str, regions: tuple[str, ...], top: int, labels: tuple[str, ...]) -> None:
    """Show a word's nearest words in each region."""
    model = _model(run)
    table = geo.neighbours(model, _word(run, model, word), regions or None, topn=top, facets=_facets(labels))
    _print(table if table.shape[1] <= 10 else table.xs("word", axis=1, level=1).dropna(axis=1, how="all").T)


@click.command()
@run_argument
@click.argument("word")
@click.argument("source")
@click.argument("target")
@top_option
def counterparts(run: Path, word: str, source: str, target: str, top: int) -> None:
    """Show what in region TARGET is most like WORD in SOURCE."""
    import pandas as pd

    model = _model(run)
    pairs = model.counterparts(_word(run, model, word), source, target, topn=top)
    _print(pd.DataFrame(pairs, columns=["word", "similarity"]).set_index("word"))


@click.command()
@run_argument
@click.argument("word")
@click.argument("a", required=False, metavar="[REGION]")
@click.argument("b", required=False, metavar="[REGION]")
@top_option
@click.option("--examples", type=click.IntRange(1), default=5, show_default=True)
def explain(run: Path, word: str, a: str | None, b: str | None, top: int, examples: int) -> None:
    """Show the context words and sentences that set each region's use apart."""
    from ..analysis.explanation import explain_within
    from ..corpus.sides import choose_sides

    result, corpus = open_usage(run), open_corpus(run)
    design, options, side = result.design(corpus), result.setup.options, None
    regions = choose_sides(corpus.regions, a, b, "corpus")[1] if a else design.regions
    if a and not b and len(design.sides) > 2:
        side = design.regions.index(regions[0])
    elif regions not in (design.regions, design.regions[::-1]):  # a comparison that the run did not make
        design = options.design(corpus, a, b, check=False)
    click.echo(repr(explain_within(design, word, top, examples, options.seed, side)))


@click.command()
@run_argument
@click.argument("region")
@click.option("--similarity", type=float, default=0.25, show_default=True, help="How alike a group's shifts must be.")
@click.option("--top", type=click.IntRange(1), default=25, show_default=True, help="Words shown of each group.")
def groups(run: Path, region: str, similarity: float, top: int) -> None:
    """Group the listed words that shift together in a region."""
    from ..analysis.neighbours import MOST_GROUPED, shifting_groups

    model, listed = _model(run), open_usage(run).significant.index
    words = [word for word in listed if word in model.wv.key_to_index][:MOST_GROUPED]
    table = shifting_groups(model, region, words, similarity=similarity)
    if table.empty:
        click.echo(f"No three of the {len(words):,} listed words shift alike. Try a lower --similarity.")
    for cohesion, members in table.itertuples(index=False):
        line = printable(f"{cohesion:.2f}  {listing(members, top)}")
        click.echo(textwrap.fill(line, WIDTH, subsequent_indent=" " * 6, break_on_hyphens=False))


@click.command()
@run_argument
@click.argument("region")
@click.option("--out", type=FOLDER, required=True, metavar="FILE")
@click.option("--binary", is_flag=True, help="The binary form of the format.")
@label_option
def export(run: Path, region: str, out: Path, binary: bool, labels: tuple[str, ...]) -> None:
    """Write a region's vectors in word2vec format."""
    vectors = _model(run).region_wv(region, _facets(labels))
    vectors.save_word2vec_format(new_file(out), binary=binary)
    click.echo(f"Wrote {len(vectors):,} vectors to {out}.")


COMMANDS = (neighbours, counterparts, explain, groups, export)
