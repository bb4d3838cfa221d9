"""The commands that show a saved run's senses, and write its lines for coding by hand."""

from __future__ import annotations

import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import gensim_geo as geo

from ..errors import InputError
from ..support.display import WIDTH, notes_text, printable
from .explore import new_file, open_corpus, open_usage, run_argument
from .options import FILE, FOLDER, with_progress
from .run_folder import OutputFolder

TABLE, USES, FIGURE = "senses.csv", "uses.csv", "senses.png"
PLOTTED_WORDS = 12
SHOWN_REGIONS = 8


def _as_in_the_run(run: Path) -> dict[str, Any]:
    """The arguments of ``senses`` that repeat the run's regions and options."""
    from ..analysis.senses.finding import share_options

    setup = open_usage(run).setup
    arguments = asdict(share_options(setup.options)) | dict(zip("ab", setup.named, strict=True))
    return {name: value for name, value in arguments.items() if name != "words"}


@click.command()
@run_argument
@click.argument("words", nargs=-1, metavar="[WORD]...")
@click.option("--senses", "n_senses", type=int, metavar="N", help="How many senses.  [default: chosen for each word]")
@click.option(
    "--coded", type=FILE, metavar="FILE", help="A concordance with your own senses, to count in place of ours."
)
@click.option("--encoder", metavar="MODEL", help="Cluster the vectors of a Hugging Face model: its name or folder.")
@click.option(
    "--rename",
    "renames",
    multiple=True,
    metavar="[WORD:]SENSES=NAME",
    help="Name a sense, or merge several, as in 1,3=money. Repeatable.",
)
@click.option("--region", "regions", multiple=True, metavar="REGION", help="One or two.  [default: the run's]")
@click.option("--strata", multiple=True, metavar="COL", help="Shuffle only within this column.  [default: the run's]")
@click.option("--out", type=FOLDER, metavar="DIR", help=f"A folder for {TABLE}, {USES} and {FIGURE}.")
@click.option("--no-examples", is_flag=True, help="Show and write no sentences.")
@with_progress
def senses(
    run: Path,
    words: tuple[str, ...],
    renames: tuple[str, ...],
    regions: tuple[str, ...],
    strata: tuple[str, ...],
    out: Path | None,
    no_examples: bool,
    **choices: Any,
) -> None:
    """Show each word's senses, and each region's share of them."""
    from .analyse import two_regions
    from .pipeline import show

    folder = out and OutputFolder(out, [TABLE, USES, FIGURE])
    new_names = _new_names(renames)
    arguments = _as_in_the_run(run) | choices
    if regions:
        arguments["a"], arguments["b"] = two_regions(regions)
    if strata:
        arguments["strata"] = strata
    found = geo.senses(open_corpus(run), words or None, **arguments)
    for word, names in new_names.items():
        if not word and len(found.words) > 1:
            raise InputError(f"say which word to --rename, as in {found.words[0]}:1,3=money.")
        found = found.rename(word or found.words[0], names)
    for word in found.words:
        show(printable(_word_text(found, word, not no_examples)))
    if found.notes:
        show(notes_text(found.notes))
    if folder:
        with folder.writing() as draft:
            _write(found, draft, not no_examples)


def _new_names(renames: tuple[str, ...]) -> dict[str, dict[str, str]]:
    """By word, which is "" where none is given."""
    names: dict[str, dict[str, str]] = {}
    for rename in renames:
        old, _, name = rename.partition("=")
        word, _, merged = old.rpartition(":")
        if not merged or not name:
            raise InputError(f"cannot read --rename {rename}. Write it like --rename pound:1,3=money.")
        names.setdefault(word, {}).update({sense.strip(): name for sense in merged.split(",")})
    return names


def _word_text(found: geo.Senses, word: str, examples: bool) -> str:
    from ..analysis.senses.result import percent

    test = found.table.loc[word]
    lines = [f"{word}: {found.skipped.get(word) or f'p = {test.p:.2g}, q = {test.q:.2g}'}"]
    shares = found.contrast(word) if len(found.sides) > SHOWN_REGIONS else found.shares_of(word)
    typical = found.examples(word, 2)
    for sense, about in found.senses.loc[word].iterrows():
        own = shares[shares["sense"] == sense].itertuples()
        lines.append(f"  {sense}: {', '.join(f'{row.region} {percent(row)}' for row in own)}")
        details = [f"{title}: {about[title]}" for title in ("keywords", "substitutes") if about[title]]
        if examples:
            details += [
                f"{row.region}: {row.left}[{row.word}]{row.right}"
                for row in typical[typical["sense"] == sense].itertuples()
            ]
        lines += [textwrap.fill(line, WIDTH, initial_indent=" " * 6, subsequent_indent=" " * 8) for line in details]
    return "\n".join([*lines, ""])


def _write(found: geo.Senses, folder: Path, examples: bool) -> None:
    from matplotlib.figure import Figure

    from ..support.csv_export import write_csv

    found.to_csv(folder / TABLE, examples)
    if examples:
        write_csv(found.uses, folder / USES)
    heights = (1.6 + 0.5 * found.table["n_senses"].head(PLOTTED_WORDS)).to_dict()
    figure = Figure((7, sum(heights.values())), layout="constrained")
    panels = figure.subplots(len(heights), squeeze=False, height_ratios=list(heights.values()))
    for word, ax in zip(heights, panels[:, 0], strict=True):
        geo.plot.sense_shares(found, word, ax=ax)
    figure.savefig(folder / FIGURE, dpi=150)


@click.command()
@run_argument
@click.argument("word")
@click.argument("regions", nargs=-1, metavar="[REGION]...")
@click.option("--out", type=FOLDER, required=True, metavar="FILE", help="The CSV file to write.")
@click.option("--lines", type=int, default=50, show_default=True, help="For each region.")
@click.option("--seed", type=int, default=1, show_default=True)
@click.option("--no-senses", is_flag=True, help="Leave the column sense empty, to code the lines unprompted.")
def concordance(run: Path, word: str, regions: tuple[str, ...], out: Path, no_senses: bool, **drawing: int) -> None:
    """Write a random sample of a word's uses as CSV, each with its sense."""
    from ..analysis.senses.finding import TooRareError
    from ..support.csv_export import write_csv

    corpus, out = open_corpus(run), new_file(out)
    table = geo.concordance(corpus, word, regions or None, **drawing).assign(sense="")
    if not no_senses:
        try:
            table = geo.senses(corpus, [word], **_as_in_the_run(run)).concordance(word, regions or None, **drawing)
        except TooRareError:
            click.echo("The word is too rare to cluster, so the column sense is empty.")
    write_csv(table, out)
    click.echo(f"Wrote {len(table):,} lines to {out}. Correct their senses, and give it to gensim-geo senses --coded.")


COMMANDS = (senses, concordance)
