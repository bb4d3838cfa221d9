"""Splitting text whose words carry their tags."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ...support.ragged import bounds_of
from ..columns import Interner
from .spelling import is_word, without_entities
from .tokens import Tokens, as_texts, with_placeholders

# Two marks for readers of tagged formats. One stands between tokens that are written without a space.
NO_SPACE = "\x1d"
# The other follows the written form of a word: del|de. With nothing before it, |el shares the last token's form.
WRITTEN_AS = "\x1c"


def split_tagged(texts: pa.Array, separator: str) -> Tokens:
    """Text such as ``The_DT lift_NN``. The tags leave the text and stay with their words."""
    spaced = without_entities(texts)
    for gap, with_space in (("\t", " "), ("\r", " "), ("\n", " "), (NO_SPACE, NO_SPACE + " ")):
        spaced = pc.replace_substring(spaced, gap, with_space)
    lists = pc.split_pattern(spaced, " ")
    coded = lists.flatten().dictionary_encode()
    # Each distinct token is taken apart once. ``kinds`` says which of them stands at each place.
    kinds, bounds = coded.indices.to_numpy(), lists.offsets.to_numpy()
    written, gaps, words, tags = zip(*(_parts(token, separator) for token in coded.dictionary.to_pylist()), strict=True)
    pieces = as_texts(list(map(str.__add__, written, gaps)))
    plain = pc.binary_join(pa.LargeListArray.from_arrays(bounds, pieces.take(kinds)), as_texts([""])[0])

    rows = np.repeat(np.arange(len(texts)), np.diff(bounds))
    starts = bounds_of(pc.binary_length(pieces).to_numpy()[kinds])
    starts, sizes = starts[:-1] - starts[bounds[rows]], pc.binary_length(as_texts(written)).to_numpy()[kinds]
    last_written = np.maximum.accumulate(np.where(sizes > 0, np.arange(len(kinds)), bounds[rows]))
    are_words = np.array(list(map(is_word, words)))
    kept, forms = np.flatnonzero(are_words[kinds]), Interner()
    form_ids = np.array([forms[word] if counts else 0 for word, counts in zip(words, are_words, strict=True)], np.int32)
    tokens = Tokens(
        pc.utf8_rtrim(plain, " "),
        np.bincount(rows[kept], minlength=len(texts)),
        list(forms),
        form_ids[kinds[kept]],
        np.column_stack([starts, starts + sizes])[last_written[kept]].astype(np.int32),
        np.array([form[:1].isupper() for form in written])[kinds[kept]],
        np.array(tags, object)[kinds[kept]].tolist(),
    )
    return with_placeholders(tokens)


def _parts(token: str, separator: str) -> tuple[str, str, str, str]:
    """A tagged token as written, the gap after it, its word and its tag."""
    if not (bare := token.removesuffix(NO_SPACE)):
        return "", "", "", ""
    form, _, tag = bare.rpartition(separator)
    if not form or not tag:
        raise InputError(f"{form + tag!r} has no tag. Tagged text looks like: lift{separator}NN.")
    written, _, word = form.partition(WRITTEN_AS)
    return written, " " if bare == token else "", word or written, tag
