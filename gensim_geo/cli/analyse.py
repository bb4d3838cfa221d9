"""The commands that start from a corpus."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import InputError
from . import options, reading_options
from .options import FILE, FOLDER

if TYPE_CHECKING:
    from ..significance.result import Result
    from .pipeline import Reading

Source = Callable[[str], "Reading"]
Given = dict[str, Any]


def _two(regions: tuple[str, ...]) -> tuple[str | None, str | None]:
    if len(regions) > 2:
        raise InputError(
            f"name at most two regions, not {len(regions)}. With none, all are compared; --merge makes blocs."
        )
    a, b, *_ = (*regions, None, None)
    return a, b


def _print_results(results: "list[Result]", out: Path) -> None:
    from ..support.display import notes_text, printable, table_text

    for result, rows in zip(results, (20, 10, 10, 10), strict=False):
        click.echo(f"\n{printable(result.describe())}\n{table_text(result.brief().head(rows))}".rstrip())
        if result.about["options"]["words"] or result.about["signal"] == "variants":
            for word, reason in result.skipped.items():
                click.echo(printable(f"Not tested: {word} ({reason})"))
    notes = notes_text(list(dict.fromkeys(note for result in results for note in result.notes)))
    click.echo(
        f"\n{notes}\n" * bool(notes) + f"\nOpen {out / 'report.html'} for the evidence. The tables are beside it."
    )


@click.command()
@click.argument("corpus")
@click.argument("regions", nargs=-1, metavar="[REGION [REGION]]")
@click.option(
    "--out", type=FOLDER, required=True, metavar="DIR", help="The folder for the tables, the report and the model."
)
@click.option(
    "--pos", metavar="MODEL", help="Test parts of speech too: a spaCy pipeline such as en_core_web_sm, or 'given'."
)
@click.option(
    "--tags", type=click.Choice(["fine", "coarse", "morph"]), default="fine", help="Which tags.  [default: fine]"
)
@click.option(
    "--variants",
    type=FILE,
    metavar="FILE",
    help="Test sets of variants too: one set on each line, such as truck,lorry.",
)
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
    **groups: Given,
) -> None:
    """List the words that differ between regions, with evidence.

    Name two regions to compare them, one to compare it with the rest, or none to compare all.
    CORPUS is a file, a quoted pattern, a folder with a folder per region, or an earlier --out.
    """
    import re

    from . import pipeline

    sets = [re.split(r'"?\s*[,;\t]\s*"?', line) for line in options.read_lines(variants) if line] if variants else []
    tagging = {"nlp": pos, "tags": tags} if pos else {}
    plan = pipeline.Plan(_two(regions), tagging=tagging, variants=sets, examples=not no_examples, **groups)
    _print_results(pipeline.compare(reading(corpus), plan, out), out)


@click.command()
@click.option("--out", type=FOLDER, default="demo", show_default=True, metavar="DIR")
@click.option("--seed", type=click.IntRange(0), default=1, show_default=True)
@options.with_progress
def demo(out: Path, seed: int) -> None:
    """Run the whole job on a small synthetic corpus with planted differences."""
    from ..errors import listing
    from ..evaluation import demo as made
    from . import pipeline
    from .run_folder import OutputFolder

    folder, corpus = OutputFolder(out, pipeline.FILES), made.demo_corpus(seed)
    click.echo(f"This corpus is synthetic: {len(corpus):,} generated sentences, such as:")
    click.echo("\n".join(f"  {corpus[row].region}: {corpus.text(row)}" for row in (0, -1)))
    results = pipeline.run(corpus, pipeline.Plan(made.REGIONS, testing={"seed": seed}), folder, "A synthetic corpus")
    _print_results(results, out)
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
    click.echo(
        f"Frequency-only words mistaken for a change of meaning: {listing(word for word in synonyms if word in usage)}"
    )


@click.command()
@click.argument("corpus")
@reading_options.reading
@options.with_progress
def inspect(corpus: str, reading: Source) -> None:
    """Show how a file is read: the columns used, and what each region has."""
    from ..support.display import notes_text, printable, table_text

    read = reading(corpus).load()
    used = ", ".join(f"{role} = {column}" for role, column in read.contents.read_from.items())
    lines = [
        printable(f"Columns used: {used}"),
        f"{len(read):,} texts, {read.n_tokens:,} tokens, {len(read.words):,} words",
    ]
    lines += [
        table_text(read.summary()),
        printable(f"The first text, as tokens: {' '.join(read[0].words[:30])}"),
        notes_text(read.notes),
    ]
    click.echo("\n".join(filter(None, lines)))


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
    from .. import evaluation
    from ..significance.options import Options

    Options.of(testing)
    table = evaluation.calibrate(reading(corpus).load_for(testing), *_two(regions), deals=deals, **testing)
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


def _model_for(retraining: Given, training: Given, testing: Given, corpus: Any) -> Any:
    from .pipeline import Plan

    if retraining.get("method") != "retrain":
        return None
    model = Plan(training=training, testing=testing).new_model()
    model.build_vocab(corpus)
    return model


def _analyse(
    corpus: str,
    out: Path | None,
    names: list[str],
    groups: Given,
    analysis: Callable[..., Any],
    files: Callable[[Any], list[Any]],
) -> None:
    """Run an analysis and print it. ``files`` gives a table or a plot for each of ``names``."""
    import matplotlib

    from ..support.csv_export import write_csv
    from .pipeline import Plan
    from .run_folder import OutputFolder

    reading, folder = groups.pop("reading"), out and OutputFolder(out, names)
    Plan(**groups).check()
    read = reading(corpus).load_for(groups["testing"], groups["training"].get("facets", ()))
    found = analysis(read, model=_model_for(corpus=read, **groups), **groups["retraining"], **groups["testing"])
    found.notes[:0] = read.notes
    click.echo(repr(found))
    if folder:
        matplotlib.use("agg")
        with folder.writing() as draft:
            for name, item in zip(names, files(found), strict=True):
                if name.endswith(".csv"):
                    write_csv(item, draft / name)
                else:
                    item.figure.savefig(draft / name, dpi=150)


@click.command()
@click.argument("corpus")
@click.argument("regions", nargs=-1, metavar="[REGION]...")
@click.option("--out", type=FOLDER, metavar="DIR", help="A folder for the tables and the plot.")
@reading_options.reading
@options.analysis
def distances(corpus: str, regions: tuple[str, ...], out: Path | None, **groups: Any) -> None:
    """Measure how far apart the regions are, and cluster them."""
    from functools import partial

    from .. import plot
    from ..analysis.dialects import dialect_distances

    names, analysis = (
        ["distances.csv", "matrix.csv", "distances.png"],
        partial(dialect_distances, regions=regions or None),
    )
    _analyse(
        corpus, out, names, groups, analysis, lambda found: [found.pairs, found.matrix, plot.dialect_matrix(found)]
    )


@click.command()
@click.argument("corpus")
@click.argument("regions", nargs=-1, metavar="[REGION [REGION]]")
@click.option("--period", type=float, default=5, show_default=True, help="Years in a window.")
@click.option("--min-windows", type=int, help="Follow the words significant in this many windows.  [default: all]")
@click.option("--out", type=FOLDER, metavar="DIR", help="A folder for the tables and the plot.")
@reading_options.reading
@options.analysis
def timeline(
    corpus: str, regions: tuple[str, ...], period: float, min_windows: int | None, out: Path | None, **groups: Any
) -> None:
    """Follow the distance between two regions over time."""
    from functools import partial

    from .. import plot
    from ..analysis.history import distance_over_time

    a, b = _two(regions)
    analysis = partial(distance_over_time, a=a, b=b, period=period, min_windows=min_windows)
    names = ["timeline.csv", "paths.csv", "timeline.png"]
    _analyse(
        corpus, out, names, groups, analysis, lambda found: [found.table, found.paths, plot.distance_over_time(found)]
    )


COMMANDS = (compare, demo, inspect, calibrate, distances, timeline)
