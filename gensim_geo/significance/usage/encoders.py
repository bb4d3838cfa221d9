"""A vector for each use of a word from a pretrained model, in place of the corpus's own contexts."""

import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...annotation.sentences import sentence_around
from ...corpus.corpus import Corpus
from ...errors import InputError
from ...support.runtime import progress_bar

BATCH_USES = 32
REACH = 30  # tokens to each side, at most
MOST_PIECES = 512  # of a model's own tokens in one text

Encode = Callable[[list[str], list[tuple[int, int]]], Any]


class Use(NamedTuple):
    text: str
    start: int  # in characters
    stop: int


class Encoder:
    """Calls ``encode(texts, spans)`` in batches, and remembers each answer."""

    def __init__(self, name: str, encode: Encode) -> None:
        self.name, self.encode = name, encode
        self._known: dict[Use, np.ndarray] = {}

    def vectors(self, corpus: Corpus, tokens: np.ndarray) -> np.ndarray:
        """A row for each of these positions in the corpus."""
        rows = corpus.contents.rows_of(tokens)
        uses = [_use_at(corpus, row, token) for row, token in zip(rows.tolist(), tokens.tolist(), strict=True)]
        self._learn(sorted(set(uses) - self._known.keys(), key=lambda use: (len(use.text), use)))
        return np.array([self._known[use] for use in uses], np.float32)

    def _learn(self, uses: list[Use]) -> None:
        if not uses:
            return
        # Texts of like length share a batch, which saves padding. Mixing the batches keeps the expected time true.
        starts = np.random.default_rng(0).permutation(range(0, len(uses), BATCH_USES))
        with progress_bar(f"Encoding with {self.name}", len(uses), "uses") as bar:
            for start in starts:
                batch = uses[start : start + BATCH_USES]
                answer = self.encode([use.text for use in batch], [(use.start, use.stop) for use in batch])
                self._known.update(zip(batch, self._checked(answer, len(batch)), strict=True))
                bar.update(len(batch))

    def _checked(self, answer: Any, size: int) -> np.ndarray:
        wanted = f"the encoder {self.name} must return a row of finite numbers for each text, always of one length"
        try:
            vectors = np.array(answer, np.float32)
        except (TypeError, ValueError) as error:
            raise InputError(f"{wanted}: {error}") from error
        shape = size, len(next(iter(self._known.values()))) if self._known else vectors.size // size
        if vectors.shape != shape or not vectors.size:
            raise InputError(f"{wanted}. For {size} texts it returned the shape {vectors.shape}.")
        if not np.isfinite(vectors).all():
            raise InputError(f"{wanted}. It returned NaN or infinity.")
        return vectors


EncoderLike = str | os.PathLike[str] | Encode | Encoder


def as_encoder(given: EncoderLike) -> Encoder:
    """Loads a model at once, so that a wrong name fails before any long work."""
    if isinstance(given, Encoder):
        return given
    if callable(given):
        return Encoder(getattr(given, "__name__", type(given).__name__), given)
    if not isinstance(given, str | os.PathLike):
        raise InputError(
            f"encoder must be a model's name, its folder, or a function of texts and spans, not {type(given).__name__}."
        )
    return _pretrained(os.fspath(given), tuple(file.stat().st_mtime_ns for file in Path(given).glob("*")))


def _use_at(corpus: Corpus, row: int, token: int) -> Use:
    written = corpus.written
    first, last, start, stop = sentence_around(corpus.contents.offsets, written, row, token)
    base = written.bounds[row]
    if token - first > REACH:
        start = base + written.spans[token - REACH, 0]
    if last - token > REACH + 1:
        stop = base + written.spans[token + REACH, 1]
    word_start, word_stop = base + written.spans[token]
    left, word, right = (
        written.data[a:b].tobytes().decode(errors="ignore")
        for a, b in ((start, word_start), (word_start, word_stop), (word_stop, stop))
    )
    left = left.lstrip()
    return Use(left + word + right, len(left), len(left) + len(word))


@lru_cache(maxsize=1)
def _pretrained(name: str, file_times: tuple[int, ...]) -> Encoder:
    """The last model is kept, with what it has encoded, until the files in its folder change."""
    try:
        import torch
        from transformers import AutoModel, AutoTokenizer
    except ImportError as error:
        raise InputError(
            f"a pretrained encoder needs {error.name}. Install the extra: pip install 'gensim_geo[encoder]'."
        ) from error
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = AutoModel.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot load the encoder {name!r}. Give the name of a text model on the Hugging Face hub, such as "
            f"FacebookAI/xlm-roberta-base, or a folder that holds one. ({str(error).strip().splitlines()[0]})"
        ) from error
    if not tokenizer.is_fast:
        raise InputError(f"the tokeniser of {name!r} cannot say where its tokens are. Give encoder= a function.")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    model = model.get_encoder() if model.config.is_encoder_decoder else model
    model.eval().to("cuda" if torch.cuda.is_available() else "cpu")
    limits = {"padding": True, "truncation": True, "max_length": min(tokenizer.model_max_length, MOST_PIECES)}

    def encode(texts: list[str], spans: list[tuple[int, int]]) -> np.ndarray:
        """The last layer's mean over the pieces of the word."""
        batch = tokenizer(texts, return_offsets_mapping=True, return_tensors="pt", **limits)
        pieces, words = batch["offset_mapping"].numpy(), np.array(spans)[:, None]
        inside = (pieces[..., 0] < words[..., 1]) & (pieces[..., 1] > words[..., 0])
        with torch.inference_mode():
            inputs = {key: batch[key].to(model.device) for key in ("input_ids", "attention_mask")}
            states = model(**inputs).last_hidden_state.float().cpu().numpy()
        return np.einsum("up,upa->ua", inside / np.maximum(inside.sum(1, keepdims=True), 1), states)

    return Encoder(Path(name).name if file_times else name, encode)  # a report shows none of this machine's folders
