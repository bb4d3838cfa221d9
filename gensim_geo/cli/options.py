"""Groups of options that several commands share. An option left out takes the library's default."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

import gensim_geo as geo

from ..errors import InputError

Given = dict[str, Any]  # the options of a group that the user gave
Decorator = Callable[[Callable[..., Any]], Any]
FOLDER, FILE = click.Path(path_type=Path), click.Path(exists=True, dir_okay=False, path_type=Path)


def option(declaration: str, help: str, name: str | None = None, **settings: Any) -> click.Option:
    """``declaration`` is the flag and, if it takes a value, what to call that."""
    flag, _, metavar = declaration.partition(" ")
    names = [flag, name] if name else [flag]
    # is_flag=False would make the value optional, and a flag without one would pass unnoticed.
    kind: dict[str, Any] = {"metavar": metavar} if metavar else {"is_flag": True}
    return click.Option(names, help=help, **kind, **settings)


def group(name: str, *options: click.Option, build: Callable[[Given], Any] = dict) -> Decorator:
    """Add the options to a command, which gets those that were given as one argument."""

    def decorate(command: Callable[..., Any]) -> Any:
        @wraps(command)
        def gathered(**values: Any) -> Any:
            taken = {str(item.name): values.pop(str(item.name)) for item in options}
            given = {key: value for key, value in taken.items() if value is not False and value not in (None, ())}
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


def _testing(given: Given) -> Given:
    return given | ({"words": read_list(given["words"])} if "words" in given else {})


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
    option("--method NAME", "score, or retrain for the paper's Algorithm 1 and its settings.  [default: score]"),
    option("--checkpoint DIR", "For retrain: a folder from which a killed run resumes."),
    option("--scheduler ADDRESS", "For retrain: a Dask scheduler."),
)
training = group(
    "training",
    option(
        "--paper-settings", "Train as the first paper does: hierarchical softmax, 200 dimensions, window 10. Slower."
    ),
    option("--vector-size N", "[default: 64]", type=int),
    option("--window N", "[default: 5]", type=int),
    option("--epochs N", "[default: 5; 3 for a large corpus, more for a tiny one]", type=int),
    option("--negative N", "Negative samples; 0 for hierarchical softmax.  [default: 5]", type=int),
    option("--l2 WEIGHT", "The squared-L2 penalty.  [default: 0]", type=float),
    option("--max-author-tokens N", "The most that one author adds to an epoch.", type=int),
    option("--facet COL", "Give its labels vectors too, such as decade. Repeatable.", "trained_facets", multiple=True),
    build=lambda given: {name.removeprefix("trained_"): value for name, value in given.items()},
)


def with_progress(command: Callable[..., Any]) -> Any:
    @wraps(command)
    def shown(quiet: bool, **values: Any) -> None:
        with geo.show_progress(not quiet):
            command(**values)

    return click.option("--quiet", "-q", is_flag=True, help="Show no progress bars.")(shown)


def analysis(command: Callable[..., Any]) -> Any:
    """Add the options of testing and training, which the command gets as ``settings``."""

    @wraps(command)
    def settled(testing: Given, retraining: Given, training: Given, **values: Any) -> None:
        from ..significance.usage.score_test import check_method
        from .pipeline import Settings, Training

        command(settings=Settings(*check_method(testing, **retraining), Training(**training)), **values)

    return testing(retraining(training(with_progress(settled))))
