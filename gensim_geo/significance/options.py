"""The options that all tests share."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from math import ceil
from typing import Any, TypedDict, TypeVar

from ..corpus.columns import Label
from ..corpus.corpus import Corpus, as_list
from ..errors import InputError, check_non_negative, check_share, check_whole, listing
from ..support.runtime import worker_count
from .design.design import MIN_UNITS, Design, make_design

NULL_SHUFFLES = 199
MIN_COUNT = 50
MAX_CONFIDENCE = 0.999

Test = TypeVar("Test", bound=Callable[..., Any])


@dataclass
class Options:
    """Keyword options of :func:`null_model`, :func:`frequency_test` and :func:`pos_test`.

    :param words: test only these, chosen in advance, and correct over them alone.
    :param unit: the column whose labels are shuffled, ``"text"`` or ``"block"``. By default the
        author, failing that the document, failing that blocks. Documents become blocks too if they
        are many, or seem to share authors.
    :param strata: columns to shuffle within, such as ``"decade"`` or ``["decade", "genre"]``.
    :param fdr: the false discovery rate of the list.
    :param confidence: the coverage of the intervals.
    :param min_effect: list only words whose ``effect`` is shown to be larger than this.
    :param n_permutations: the most shuffles for one word. By default, as many as the list needs.
    :param min_count: uses that a word needs in all. By default 50, and 1 for a word in ``words``.
    :param min_units: units on each side that must use the word.
    :param max_units: the most units sampled for one word. By default 1,000, or up to 20,000 where
        a small region needs it.
    :param keep_copies: count retweets and templated posts as independent texts.
    :param by_region: with many regions, also test each listed word in each (``result.by_region``).
        A number limits that to the top of the list.
    :param seed: fixes every p and q, whatever ``workers`` is.
    """

    words: Sequence[str] | None = None
    unit: str | None = None
    strata: str | Sequence[str] = ()
    fdr: float = 0.05
    confidence: float = 0.95
    min_effect: float = 0.0
    n_permutations: int | None = None
    min_count: int | None = None
    min_units: int = MIN_UNITS
    max_units: int | None = None
    keep_copies: bool = False
    by_region: bool | int = False
    seed: int = 1
    workers: int = -1

    def __post_init__(self) -> None:
        check_share("fdr", self.fdr)
        check_share("confidence", self.confidence)
        if self.confidence > MAX_CONFIDENCE or self.fdr < 1e-4:
            raise InputError(f"confidence can be at most {MAX_CONFIDENCE}, and fdr no less than 0.0001.")
        check_whole("by_region", self.by_region, 0)
        check_non_negative("min_effect", self.min_effect)
        least = {"n_permutations": 1, "min_count": 0, "min_units": MIN_UNITS, "max_units": 4 * MIN_UNITS, "seed": 0}
        for name, bound in least.items():
            if name in ("seed", "min_units") or getattr(self, name) is not None:
                check_whole(name, getattr(self, name), bound)
                setattr(self, name, int(getattr(self, name)))
        self.fdr, self.confidence, self.min_effect = float(self.fdr), float(self.confidence), float(self.min_effect)
        self.workers, self.strata = worker_count(self.workers), as_list(self.strata or ())
        if self.words is not None:
            self.words = list(dict.fromkeys(map(str, as_list(self.words))))
            if not self.words:
                raise InputError("words is empty. Leave it out to test the whole vocabulary.")
        if self.n_permutations is not None and self.n_permutations < self.fewest_shuffles:
            raise InputError(
                f"{self.n_permutations} permutations are too few for a {self.confidence:.1%} interval, which needs "
                f"{self.fewest_shuffles}. Raise n_permutations, or lower confidence."
            )

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Options":
        names = [field.name for field in fields(cls)]
        if unknown := given.keys() - set(names):
            raise TypeError(f"unknown option {listing(sorted(unknown))}. The options are: {listing(names, 20)}.")
        return cls(**given)

    @property
    def fewest_shuffles(self) -> int:
        return ceil(2 / (1 - self.confidence) - 1 - 1e-9)

    @property
    def null_shuffles(self) -> int:
        wanted = max(NULL_SHUFFLES, self.fewest_shuffles)
        return min(wanted, self.n_permutations or wanted)

    @property
    def least_count(self) -> int:
        return max(1, self.min_count if self.min_count is not None else 1 if self.words else MIN_COUNT)

    def design(self, corpus: Corpus, a: Label | None, b: Label | None, *, check: bool = True) -> Design:
        """The same corpus, regions and options always give the same design. ``check`` refuses an untestable one."""
        made = make_design(corpus, a, b, self.unit, self.strata, self.keep_copies)
        if check:
            made.check(self.fdr)
        return made


class OptionKeywords(TypedDict, total=False):
    """The fields of :class:`Options`, in the form in which editors and type checkers can offer them as keywords."""

    words: Sequence[str] | None
    unit: str | None
    strata: str | Sequence[str]
    fdr: float
    confidence: float
    min_effect: float
    n_permutations: int | None
    min_count: int | None
    min_units: int
    max_units: int | None
    keep_copies: bool
    by_region: bool | int
    seed: int
    workers: int


def shows_options(test: Test) -> Test:
    """Spell out ``**options``, with their defaults, in the signature that ``help()`` and notebooks show."""
    signature = inspect.signature(test)
    *own, _ = signature.parameters.values()
    shared = [option.replace(kind=option.KEYWORD_ONLY) for option in inspect.signature(Options).parameters.values()]
    shared = [option for option in shared if option.name not in signature.parameters]
    vars(test)["__signature__"] = signature.replace(parameters=own + shared)
    return test
