"""Groups of options that several commands share. An option left out takes the library's default."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from ..errors import InputError

Decorator = Callable[[Callable[..., Any]], Any]
FOLDER, FILE = click.Path(path_type=Path), click.Path(exists=True, dir_okay=False, path_type=Path)


def option(declaration: str, help: str, name: str | None = None, **settings: Any) -> click.Option:
    """``declaration`` is the flag and, if it takes a value, what to call that."""
    flag, _, metavar = declaration.partition(" ")
    return click.Option(
        [flag, name] if name else [flag], metavar=metavar or None, is_flag=not metavar, help=help, **settings
    )


def group(name: str, *options: click.Option, build: Callable[[dict[str, Any]], Any] = dict) -> Decorator:
    """Add the options to a command, which gets those that were given as one argument."""

    def decorate(command: Callable[..., Any]) -> Any:
        @wraps(command)
        def gathered(**values: Any) -> Any:
            given = {str(item.name): values.pop(str(item.name)) for item in options}
            given = {
                key: value for key, value in given.items() if value is not None and value is not False and value != ()
            }
            return command(**values, **{name: build(given)})

        vars(gathered)["__click_params__"] = [*getattr(command, "__click_params__", []), *reversed(options)]
        return gathered

    return decorate


def read_list(value: str) -> list[str]:
    """The lines of a file, or else items between commas."""
    if len(value) < 250 and Path(value).is_file():
        return [line for line in read_lines(Path(value)) if line]
    if "," not in value and (Path(value).suffix in (".txt", ".csv", ".tsv") or "/" in value):
        raise InputError(f"there is no file {value}.")
    return [item.strip() for item in value.split(",") if item.strip()]


def read_lines(path: Path) -> list[str]:
    try:
        return [line.strip(' \t,;"') for line in path.read_text("utf-8-sig").splitlines()]
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as that.") from error


def _reading(given: dict[str, Any]) -> Callable[[str], Any]:
    from .pipeline import Reading

    blocs: dict[str, list[str]] = {}
    for bloc in given.pop("merge", ()):
        name, _, members = bloc.partition("=")
        if not name or not members:
            raise InputError(f"cannot read --merge {bloc}. Write it like --merge Pacific=CA,OR,WA.")
        blocs.setdefault(name, []).extend(members.split(","))
    phrases, lemmas = given.pop("phrases", None), given.pop("lemmas", None)
    if "separator" in given:
        given["separator"] = {"tab": "\t", "\\t": "\t"}.get(given["separator"], given["separator"])
    return lambda source: Reading(
        source, given, blocs, lemmas, phrases == "auto" or (read_list(phrases) if phrases else False)
    )


def _testing(given: dict[str, Any]) -> dict[str, Any]:
    return given | ({"words": read_list(given["words"])} if "words" in given else {})


reading = group(
    "reading",
    option("--text COL", "The column of text.  [default: text]"),
    option("--region COL", "The column of regions.  [default: region]"),
    option("--author COL", "The column of authors; user.id reaches into nested JSON.  [default: author]"),
    option("--doc COL", "The column of documents.  [default: doc]"),
    option("--time COL", "The column of years, dates or Unix times.  [default: year or time]"),
    option("--time-format PATTERN", "For other dates, such as %d/%m/%Y."),
    option("--count COL", "The column that says how often a row occurred."),
    option("--keep COL", "Keep a further column with the saved corpus. Repeatable.", "facets", multiple=True),
    option("--format NAME", "csv, tsv, jsonl, json, parquet, excel, documents, lines, ngrams, geosglm or conllu."),
    option("--encoding NAME", "Such as cp1252 or utf-16.  [default: utf-8]"),
    option("--separator CHAR", "Between cells, if the header does not show it."),
    option("--sheet NAME", "The sheet of a workbook."),
    option("--language CODE", "Use spaCy's tokeniser; zh, ja and th need this."),
    option("--tagged CHAR", "The text has tags after this character, as in lift_NN."),
    option("--metadata FILE", "A table of labels to join to the texts."),
    option("--on COL", "The column that joins it."),
    option("--polygons FILE", "GeoJSON or a shapefile: regions for latitudes and longitudes, and shapes for maps."),
    option("--polygon-name FIELD", "The polygons' field that names the region."),
    option("--latitude COL", "[default: latitude or lat]"),
    option("--longitude COL", "[default: longitude, lon, lng or long]"),
    option("--where RULE", "Keep rows such as lang=en or 'year>=1900'. Repeatable.", multiple=True),
    option("--sample SHARE", "Keep a random share of the rows, such as 0.1.", type=float),
    option("--merge BLOC=A,B", "Merge regions into a bloc. Repeatable.", multiple=True),
    option("--lemmas MODEL", "Use lemmas from a spaCy pipeline, or 'given' for those in CoNLL-U."),
    option("--phrases LIST", "Join phrases: a file, a list between commas, or 'auto'."),
    build=_reading,
)
testing = group(
    "testing",
    option("--words LIST", "Test only these: a file with one on each line, or a list between commas."),
    option("--unit COL", "What is shuffled: a column, 'text' or 'block'.  [default: author, else doc, else block]"),
    option("--strata COL", "Shuffle only within this column, such as decade. Repeatable.", multiple=True),
    option("--fdr RATE", "The list's false discovery rate.  [default: 0.05]", type=float),
    option("--confidence SHARE", "Of the intervals.  [default: 0.95]", type=float),
    option("--min-effect SIZE", "List only usage effects shown to be larger.", type=float),
    option("--min-count N", "Uses that a word needs to be tested.  [default: 50]", type=int),
    option("--max-units N", "The most authors sampled for one word.", type=int),
    option("--permutations N", "The most shuffles; for --method retrain, the trainings.", "n_permutations", type=int),
    option("--keep-copies", "Count retweets and templated posts as independent."),
    option("--seed N", "Fixes every p and q.  [default: 1]", type=int),
    option("--workers N", "Threads.  [default: all cores]", type=int),
    build=_testing,
)
retraining = group(
    "retraining",
    option("--method NAME", "score, or retrain for the paper's Algorithm 1.  [default: score]"),
    option("--checkpoint DIR", "For retrain: a folder from which a killed run resumes."),
    option("--scheduler ADDRESS", "For retrain: a Dask scheduler."),
)
training = group(
    "training",
    option("--vector-size N", "[default: 200]", type=int),
    option("--window N", "[default: 10]", type=int),
    option("--epochs N", "[default: 5]", type=int),
    option("--negative N", "Use negative sampling in place of hierarchical softmax.", type=int),
    option("--l2 WEIGHT", "The squared-L2 penalty.  [default: 0]", type=float),
    option("--max-author-tokens N", "The most that one author adds to an epoch.", type=int),
    option(
        "--facet COL",
        "Give this column's labels vectors too, such as decade. Repeatable.",
        "trained_facets",
        multiple=True,
    ),
    build=lambda given: {name.removeprefix("trained_"): value for name, value in given.items()},
)


def with_progress(command: Callable[..., Any]) -> Any:
    @wraps(command)
    def shown(quiet: bool, **values: Any) -> None:
        from ..support.runtime import show_progress

        with show_progress(not quiet):
            command(**values)

    return click.option("--quiet", "-q", is_flag=True, help="Show no progress bars.")(shown)


def every_group(command: Callable[..., Any]) -> Any:
    return reading(testing(retraining(training(with_progress(command)))))
