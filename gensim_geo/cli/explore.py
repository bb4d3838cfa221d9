"""The commands that look into a saved run: the folder that ``compare`` wrote."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import InputError
from .options import FOLDER

if TYPE_CHECKING:
    from ..corpus.corpus import Corpus
    from ..model.geoword2vec import GeoWord2Vec

run_argument = click.argument("run", type=FOLDER)
top_option = click.option("--top", type=click.IntRange(1), default=10, show_default=True)
label_option = click.option(
    "--label", "labels", multiple=True, metavar="FACET=LABEL", help="Such as decade=1890. Repeatable."
)


def _model(run: Path) -> "GeoWord2Vec":
    from ..model.geoword2vec import GeoWord2Vec
    from .run_folder import MODEL, saved

    return GeoWord2Vec.load(saved(run, MODEL), mmap="r")


def _corpus(run: Path) -> "Corpus":
    from ..corpus.corpus import Corpus
    from .run_folder import CORPUS, saved

    return Corpus.load(saved(run, CORPUS))


def _word(model: "GeoWord2Vec", typed: str) -> str:
    from ..corpus.tokenizers import normalise

    return typed if typed in model.wv.key_to_index else normalise(typed)


def _facets(labels: tuple[str, ...]) -> dict[str, Any]:
    return {facet: label for facet, _, label in (item.partition("=") for item in labels)}


def _print(table: Any) -> None:
    from ..support.display import table_text

    click.echo(table_text(table) or "(none)")


def _new_file(path: Path) -> Path:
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
    from ..analysis import neighbours as analysis

    model = _model(run)
    table = analysis.neighbours(model, _word(model, word), regions or None, topn=top, facets=_facets(labels))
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
    _print(
        pd.DataFrame(
            model.counterparts(_word(model, word), source, target, topn=top), columns=["word", "similarity"]
        ).set_index("word")
    )


@click.command()
@run_argument
@click.argument("word")
@click.argument("a", required=False, metavar="[REGION]")
@click.argument("b", required=False, metavar="[REGION]")
@top_option
@click.option("--examples", type=click.IntRange(1), default=5, show_default=True)
def explain(run: Path, word: str, a: str | None, b: str | None, top: int, examples: int) -> None:
    """Show the context words and sentences that set each region's use apart."""
    from ..analysis import explanation
    from ..significance.result import Result
    from .run_folder import saved

    about = Result.load(saved(run, "usage.npz"), "r").about
    regions = (a, b) if a else about["named"]
    click.echo(repr(explanation.explain(_corpus(run), word, *regions, topn=top, examples=examples, unit=about["unit"])))


@click.command()
@run_argument
@click.argument("word")
@click.argument("regions", nargs=-1, metavar="[REGION]...")
@click.option("--out", type=FOLDER, required=True, metavar="FILE", help="The CSV file to write.")
@click.option("--lines", type=int, default=50, show_default=True, help="For each region.")
@click.option("--seed", type=int, default=1, show_default=True)
def concordance(run: Path, word: str, regions: tuple[str, ...], out: Path, lines: int, seed: int) -> None:
    """Write a random sample of a word's uses as CSV."""
    from ..analysis import examples
    from ..support.csv_export import write_csv

    table = examples.concordance(_corpus(run), word, regions or None, lines=lines, seed=seed)
    write_csv(table, _new_file(out))
    click.echo(f"Wrote {len(table):,} lines to {out}.")


@click.command()
@run_argument
@click.argument("region")
@click.option("--similarity", type=float, default=0.25, show_default=True, help="How alike a group's shifts must be.")
def groups(run: Path, region: str, similarity: float) -> None:
    """Group the listed words that shift together in a region."""
    from ..analysis.neighbours import MOST_GROUPED, shifting_groups
    from ..significance.result import Result
    from ..support.display import printable
    from .run_folder import saved

    model, listed = _model(run), Result.load(saved(run, "usage.npz"), "r").significant.index
    words = [word for word in listed if word in model.wv.key_to_index][:MOST_GROUPED]
    table = shifting_groups(model, region, words, similarity=similarity)
    lines = [f"{row.cohesion:.2f}  {', '.join(row.words)}" for row in table.itertuples()]
    click.echo(
        printable("\n".join(lines))
        or f"No three of the {len(words):,} listed words shift alike. Try a lower --similarity."
    )


@click.command()
@run_argument
@click.argument("region")
@click.option("--out", type=FOLDER, required=True, metavar="FILE")
@click.option("--binary", is_flag=True, help="The binary form of the format.")
@label_option
def export(run: Path, region: str, out: Path, binary: bool, labels: tuple[str, ...]) -> None:
    """Write a region's vectors in word2vec format."""
    vectors = _model(run).region_wv(region, _facets(labels))
    vectors.save_word2vec_format(_new_file(out), binary=binary)
    click.echo(f"Wrote {len(vectors):,} vectors to {out}.")


COMMANDS = (neighbours, counterparts, explain, concordance, groups, export)
