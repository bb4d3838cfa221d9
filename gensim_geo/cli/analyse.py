"""The commands that start from a corpus."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import gensim_geo as geo

from ..errors import InputError, listing
from ..support.display import notes_text, printable, table_text
from . import options, reading_options
from .command_line import command_line
from .options import FILE, FOLDER, Given

if TYPE_CHECKING:
    from .pipeline import Files, Reading, Settings

Source = Callable[[str], "Reading"]


def two_regions(regions: tuple[str, ...]) -> tuple[str | None, str | None]:
    if len(regions) > 2:
        raise InputError(
            f"name at most two regions, not {len(regions)}. With none, all are compared; --merge makes blocs."
        )
    a, b, *_ = (*regions, None, None)
    return a, b


@click.command()
@click.argument("corpus")
@click.argument("regions", nargs=-1, metavar="[REGION [REGION]]")
@click.option("--out", type=FOLDER, required=True, metavar="DIR", help="The folder for the tables, report and model.")
@click.option("--pos", metavar="MODEL", help="Test parts of speech too: a spaCy pipeline, or 'given'.")
@click.option("--tags", type=click.Choice(["fine", "coarse", "morph"]), default="fine", show_default=True)
@click.option("--variants", type=FILE, help="Test sets of variants too: one set on each line, such as truck,lorry.")
@click.option("--no-examples", is_flag=True, help="Leave the corpus's sentences out of the report.")
@reading_options.reading
@options.analysis
def compare(
    corpus: str,
    regions: tuple[str, ...],
    out: Path,
    pos: str | None,
    tags: str,
    variants: Path | None,
    no_examples: bool,
    reading: Source,
    settings: Settings,
) -> None:
    """List the words that differ between regions, with evidence.

    Name two regions to compare them, one to compare it with the rest, or none to compare all.
    CORPUS is a file, a quoted pattern, a folder with a folder per region, or an earlier --out.
    """
    from ..significance.variants import named_sets
    from .comparison import Comparison

    lines = options.read_lines(variants) if variants else []
    sets = named_sets([re.split(r'"?\s*[,;\t]\s*"?', line) for line in lines if line]) if any(lines) else {}
    command = command_line(click.get_current_context())
    Comparison(reading(corpus), settings, out, two_regions(regions), pos, tags, sets, not no_examples, command).run()


@click.command()
@click.option("--out", type=FOLDER, default="demo", show_default=True, metavar="DIR")
@click.option("--seed", type=click.IntRange(0), default=1, show_default=True)
@options.with_progress
def demo(out: Path, seed: int) -> None:
    """Run the whole job on a small synthetic corpus with planted differences."""
    from ..evaluation import demo as made
    from .comparison import Comparison
    from .pipeline import Settings

    corpus = made.demo_corpus(seed)
    click.echo(f"This corpus is synthetic: {len(corpus):,} generated sentences, such as:")
    click.echo("\n".join(f"  {corpus[row].region}: {corpus.text(row)}" for row in (0, -1)))
    settings, command = Settings(geo.Options(seed=seed)), command_line(click.get_current_context())
    results = Comparison(corpus, settings, out, made.REGIONS, command=command).run()
    usage, frequency = (list(result.significant.index) for result in results)
    synonyms = [word for pair in made.SYNONYMS.values() for word in pair]
    for title, planted, listed in (("meaning", list(made.SENSES), usage), ("frequency only", synonyms, frequency)):
        click.echo(f"\nPlanted to differ in {title}:")
        click.echo(f"  found: {listing(word for word in planted if word in listed)}")
        click.echo(f"  missed: {listing(word for word in planted if word not in listed)}")
        click.echo(f"  listed but not planted: {listing(word for word in listed if word not in planted)}")
    click.echo(
        "\nA word next to a planted one has changed contexts too, so it can be listed: the test finds differences of\n"
        "use. And about one listed word in twenty may be there by chance."
    )
    mistaken = listing(word for word in synonyms if word in usage)
    click.echo(f"Frequency-only words mistaken for a change of meaning: {mistaken}")


@click.command()
@click.argument("corpus")
@reading_options.reading
@options.with_progress
def inspect(corpus: str, reading: Source) -> None:
    """Show how a file is read: the columns used, and what each region has."""
    read = reading(corpus).load()
    used = ", ".join(f"{role} = {column}" for role, column in read.contents.read_from.items())
    click.echo(printable(f"Columns used: {used}"))
    click.echo(f"{len(read):,} texts, {read.n_tokens:,} tokens, {len(read.words):,} words")
    click.echo(table_text(read.summary()))
    click.echo(printable(f"The first text, as tokens: {' '.join(read[0].words[:30])}"))
    if read.notes:
        click.echo(notes_text(read.notes))


@click.command()
@click.argument("corpus")
@click.argument("regions", nargs=-1, metavar="[REGION [REGION]]")
@click.option(
    "--deals", type=click.IntRange(1), default=3, show_default=True, help="How often to deal the fake regions."
)
@reading_options.reading
@options.testing
@options.with_progress
def calibrate(corpus: str, regions: tuple[str, ...], deals: int, reading: Source, testing: Given) -> None:
    """Measure the false-positive rate and the power on your own text."""
    read = reading(corpus).load_for(geo.Options.of(testing))
    table = geo.evaluation.calibrate(read, *two_regions(regions), deals=deals, **testing)
    for name, row in table.iterrows():
        form = ",.0f" if name in ("tested", "listed") else ".2f" if name.startswith("AP") else ".1%"
        deal_figures = ", ".join(format(value, form) for value in row.drop("mean"))
        click.echo(f"{name:24}{row['mean']:>8{form}}   ({deal_figures})")
    click.echo(
        "\nThese are means over deals of the units into two fake regions, with changes planted in one.\n"
        "Unchanged words, and decoys that change only in frequency, should reach p <= 0.05 about 5% of the time.\n"
        "'found' is the power, by the share of a word's uses that was swapped with another's.\n"
        "A deal cannot reveal a confound, or units that depend on each other."
    )


def _report(found: Any, corpus: geo.Corpus, tables: dict[str, Any], image: str, draw: Callable[..., Any]) -> Files:
    """Print what was found, and say how to write its tables and its plot."""
    import matplotlib

    from ..support.csv_export import write_csv
    from .pipeline import show

    matplotlib.use("agg")
    found.notes[:0] = corpus.notes
    show(repr(found))
    files = {name: partial(write_csv, table) for name, table in tables.items()}
    return {**files, image: lambda path: draw(found).figure.savefig(path, dpi=150)}


@click.command()
@click.argument("corpus")
@click.argument("regions", nargs=-1, metavar="[REGION]...")
@click.option("--out", type=FOLDER, metavar="DIR", help="A folder for the tables and the plot.")
@reading_options.reading
@options.analysis
def distances(corpus: str, regions: tuple[str, ...], out: Path | None, reading: Source, settings: Settings) -> None:
    """Measure how far apart the regions are, and cluster them."""
    from .pipeline import run

    def analysis(read: geo.Corpus) -> Files:
        found = geo.dialect_distances(read, regions or None, **settings.keywords(read))
        tables = {"distances.csv": found.pairs, "matrix.csv": found.matrix}
        return _report(found, read, tables, "distances.png", geo.plot.dialect_matrix)

    run(reading(corpus), settings, analysis, out, ["distances.csv", "matrix.csv", "distances.png"])


@click.command()
@click.argument("corpus")
@click.argument("regions", nargs=-1, metavar="[REGION [REGION]]")
@click.option("--period", type=float, default=5, show_default=True, help="Years in a window.")
@click.option(
    "--standardise",
    type=click.Choice(["words", "null", "none"]),
    help="Distances as z-scores across words, as in the paper, or against each word's own null.",
)
@click.option("--min-windows", type=int, help="Follow the words significant in this many windows.  [default: all]")
@click.option("--out", type=FOLDER, metavar="DIR", help="A folder for the tables and the plot.")
@reading_options.reading
@options.analysis
def timeline(
    corpus: str, regions: tuple[str, ...], out: Path | None, reading: Source, settings: Settings, **windows: Any
) -> None:
    """Follow the distance between two regions over time."""
    from .pipeline import run

    a, b = two_regions(regions)

    def analysis(read: geo.Corpus) -> Files:
        found = geo.distance_over_time(read, a, b, **windows, **settings.keywords(read))
        tables = {"timeline.csv": found.table, "paths.csv": found.paths}
        return _report(found, read, tables, "timeline.png", geo.plot.distance_over_time)

    run(reading(corpus), settings, analysis, out, ["timeline.csv", "paths.csv", "timeline.png"])


COMMANDS = (compare, demo, inspect, calibrate, distances, timeline)
