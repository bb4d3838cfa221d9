"""How well meaning_score and kind agree with human judges, beside two aligned word2vec models.

Each folder has two files. uses.jsonl has a line for each use of a target word, with ``word``, ``group`` (a period or
a region), ``text``, and the ``start`` and ``end`` of the word in it. gold.tsv has the columns ``word`` and ``graded``,
and may have ``binary``. Texts are split at spaces, since such sets come tokenised.
"""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import parser, show
from scipy.linalg import orthogonal_procrustes

import gensim_geo as geo
from gensim_geo.evaluation.baseline import plain_model
from gensim_geo.significance.usage.encoders import as_encoder
from gensim_geo.significance.usage.word_vectors import unit_length

BASELINE = {"negative": 5, "vector_size": 100, "window": 10, "epochs": 10, "min_count": 3}


def load(folder, keep_case):
    fold = str if keep_case else str.lower
    uses = pd.read_json(folder / "uses.jsonl", lines=True, dtype=False).drop_duplicates(["text", "group"])
    corpus = geo.Corpus(
        ([*fold(use.text[: use.start]).split(), fold(use.word), *fold(use.text[use.end :]).split()], str(use.group))
        for use in uses.itertuples()
    )
    gold = pd.read_csv(folder / "gold.tsv", sep="\t", keep_default_na=False)
    return corpus, gold.set_index(gold["word"].map(fold))


def aligned(corpus, seed):
    """A model for each group, centred, and aligned by a rotation."""
    models = [plain_model(corpus.select([group]), seed=seed, **BASELINE).wv for group in corpus.regions]
    shared = [word for word in models[0].index_to_key if word in models[1]]
    a, b = (unit_length(vectors - vectors.mean(0)) for vectors in (unit_length(wv[shared]) for wv in models))
    return pd.Series(1 - (a @ orthogonal_procrustes(a, b)[0] * b).sum(1), shared)


def agreement(scores, gold):
    """A word with no score counts as the least changed."""
    return gold["graded"].corr(scores.reindex(gold.index).fillna(-np.inf), method="spearman")


def balanced_accuracy(said, gold):
    right = said.reindex(gold.index, fill_value=False) == (gold["binary"] == 1)
    return right.groupby(gold["binary"]).mean().mean()


def without_tags(model):
    """SemEval's English targets are written as in "plane_nn", which is no word to a pretrained model."""
    encoder, bare = as_encoder(model), partial(re.sub, r"_(nn|vb)\b", "")

    def encode(texts, spans):
        moved = [tuple(len(bare(text[:at])) for at in span) for text, span in zip(texts, spans, strict=True)]
        return encoder.encode(list(map(bare, texts)), moved)

    return as_encoder(encode)


def judge(corpus, gold, seed, options):
    chosen = {"encoder": options.encoder, "words": list(gold.index)} if options.encoder else {}
    table = geo.null_model(corpus, unit="text", seed=seed, **chosen).table
    figures = {f"Spearman, {name}": agreement(table[name], gold) for name in ("meaning_score", "effect")}
    if seed <= options.baseline_seeds:
        figures["Spearman, aligned models"] = agreement(aligned(corpus, seed), gold)
    if "binary" in gold:
        figures["balanced accuracy, meanings"] = balanced_accuracy(table["kind"].isin(["meaning"]), gold)
        figures["balanced accuracy, listed"] = balanced_accuracy(table["significant"], gold)
    return figures


def main():
    arguments = parser(__doc__, corpus=False)
    arguments.add_argument("folders", nargs="+", type=Path)
    arguments.add_argument("--seeds", type=int, default=5)
    arguments.add_argument("--baseline-seeds", type=int, default=1, help="of those, how many also train the baseline")
    arguments.add_argument("--encoder", type=without_tags, help="a Hugging Face model, in place of our own contexts")
    arguments.add_argument("--keep-case", action="store_true")
    options, means = arguments.parse_args(), {}
    for folder in options.folders:
        corpus, gold = load(folder, options.keep_case)
        runs = pd.DataFrame(judge(corpus, gold, seed, options) for seed in range(1, options.seeds + 1))
        means[folder.name] = runs.mean()
    table = pd.DataFrame(means)
    show(table.assign(mean=table.mean(axis=1)))


if __name__ == "__main__":
    main()
