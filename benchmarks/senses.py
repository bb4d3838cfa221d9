"""How well senses are found: against labelled senses, on merged words, and on fake regions. And how fast."""

import time
from itertools import islice

import numpy as np
import pandas as pd
from common import load, parser, show

import gensim_geo as geo
from gensim_geo.corpus.contents import Contents, find_tokens, rank_words
from gensim_geo.evaluation import fake_regions

PER_SENSE, FEWEST_PER_SENSE = 200, 30
SHARES = np.array([0.2, 0.6])  # of a merged word's first sense, in each fake region
PAIR_USES, PAIR_COUNTS = 300, (700, 5000)  # kept in each region, and that a word needs in all


def adjusted_rand(first, second):
    def pairs(counts):
        return (counts * (counts - 1) / 2).sum()

    table = pd.crosstab(np.asarray(first), np.asarray(second)).to_numpy()
    rows, columns = pairs(table.sum(1)), pairs(table.sum(0))
    chance = rows * columns / pairs(table.sum())
    return (pairs(table) - chance) / ((rows + columns) / 2 - chance)


def labelled(background, path, encoder):
    """Each word's two commonest senses. The other labelled sentences and the corpus are further text."""
    uses = pd.read_json(path, lines=True, dtype={"sense": str}).dropna(subset="sense").reset_index(drop=True)
    uses["region"] = "further"
    for _, own in uses.groupby("word"):
        sizes = own["sense"].value_counts().head(2)
        if len(sizes) == 2 and sizes.min() >= FEWEST_PER_SENSE:
            for sense, size in sizes.items():
                chosen = own.index[own["sense"] == sense][:: max(size // PER_SENSE, 1)][:PER_SENSE]
                uses.loc[chosen, "region"] = np.resize(["A", "B"], len(chosen))
    texts = [*zip(uses["text"], uses["region"], strict=True)]
    corpus = geo.Corpus(
        texts + [(background.text(row), "further") for row in range(len(background))], tokenizer=geo.tokenize
    )
    uses["position"] = [len(geo.tokenize(use.text[: use.start])) for use in uses.itertuples()]
    truth = uses[uses["region"] != "further"].reset_index(names="row").set_index(["word", "row", "position"])["sense"]
    words, rows = list(truth.index.unique("word")), {}
    for model in dict.fromkeys([None, encoder]):
        name = "encoder" if model else "static"
        told, chosen = (
            geo.senses(corpus, words, "A", "B", unit="text", keep_copies=True, n_senses=n, encoder=model)
            .uses.join(truth.rename("truth"), on=truth.index.names, how="inner")
            .groupby("word")
            for n in (2, None)
        )
        same = told.apply(lambda own: np.mean((own["sense"] == "1") == (own["truth"] == own["truth"].iloc[0])))
        rows[name, "right, told 2"] = np.maximum(same, 1 - same)
        rows[name, "ARI, choosing"] = chosen.apply(lambda own: adjusted_rand(own["sense"], own["truth"]))
        rows[name, "senses"] = chosen["sense"].nunique()
    table = pd.DataFrame(rows)
    show(pd.concat([table, table.mean().to_frame("mean").T]), 3)


def merged(corpus, pairs, seed, encoder):
    """Each pair's chosen uses become one new word. Their other uses become a word that nothing asks about."""
    random, corpus = np.random.default_rng(seed), fake_regions(corpus, seed=seed)
    contents, region = corpus.contents, corpus.column("region").codes
    common = np.flatnonzero((corpus.word_counts > PAIR_COUNTS[0]) & (corpus.word_counts < PAIR_COUNTS[1]))
    tokens, first_sense = contents.tokens.copy(), np.zeros(len(contents.tokens), bool)

    def places_by_region():
        for word in random.permutation([word for word in common if corpus.words[word].isalpha()]):
            places = find_tokens(contents, np.arange(len(corpus.words)) == word)
            by_region = [places[region[contents.rows_of(places)] == side] for side in range(2)]
            if min(map(len, by_region)) >= PAIR_USES:
                yield by_region

    for number, by_region in enumerate(islice(places_by_region(), 2 * pairs)):
        tokens[np.concatenate(by_region)] = len(corpus.words) + pairs
        for places, share in zip(by_region, 1 - SHARES if number % 2 else SHARES, strict=True):
            chosen = random.choice(places, round(PAIR_USES * share), replace=False)
            tokens[chosen], first_sense[chosen] = len(corpus.words) + number // 2, number % 2 == 0
    names = [f"merged{number}" for number in range(pairs)]
    words = [*corpus.words, *names, "unused"]
    # Without the text as written, so that neither an encoder nor a capital gives the old word away.
    corpus = geo.Corpus(rank_words(Contents(words, tokens, contents.offsets, contents.columns)))
    found = geo.senses(corpus, names, *corpus.regions, encoder=encoder)
    uses = found.uses.assign(first=lambda uses: first_sense[contents.offsets[uses["row"]] + uses["position"]])
    counted = len(found.senses) / pairs
    for word, own in uses.groupby("word"):
        majority = own.groupby("sense")["first"].mean() > 0.5
        found = found.rename(word, majority.map({True: "first", False: "second"}).to_dict())
    index = pd.MultiIndex.from_product([names, corpus.regions])
    shares = found.shares[found.shares.index.isin(["first"], level="sense")].droplevel("sense").reindex(index).fillna(0)
    true = np.tile(SHARES, pairs)
    figures = {"mean error of a share": np.abs(shares["share"] - true).mean(), "senses a word": counted}
    figures["coverage"] = np.mean((shares["share_low"] <= true) & (true <= shares["share_high"]))
    figures["words with p <= 0.05"] = np.mean(found.table["p"] <= 0.05)
    show({"merged pairs": figures})


def unplanted(corpus, words, deals):
    rows = {}
    for seed in range(1, deals + 1):
        fake = fake_regions(corpus, seed=seed)
        shared = geo.frequency_test(fake, min_count=200, n_permutations=99).table.filter(like="units_").min(axis=1) >= 3
        chosen = shared[shared].sort_index().sample(words, random_state=seed).index
        found = geo.senses(fake, list(chosen), *fake.regions)
        several = found.table[found.table["n_senses"] > 1]
        rows[seed] = {"p <= 0.05": np.mean(found.table["p"] <= 0.05), "with several senses": len(several) / words}
        rows[seed]["p <= 0.05 among those"] = np.mean(several["p"] <= 0.05)
    show(pd.DataFrame(rows).assign(mean=lambda table: table.mean(axis=1)))


def speed(path, words, workers):
    """Each on a freshly loaded corpus, so that both pay for the word vectors. The demo compiles the kernels."""
    rows = {}

    def timed(name, action):
        corpus, wall, cpu = load(path), time.perf_counter(), time.process_time()
        outcome = action(corpus)
        rows[name] = {"seconds": time.perf_counter() - wall, "CPU seconds": time.process_time() - cpu}
        return outcome

    geo.senses(geo.evaluation.demo_corpus(), ["boot"])
    geo.null_model(geo.evaluation.demo_corpus())
    table = timed("null_model", lambda corpus: geo.null_model(corpus, workers=workers)).table
    first = list(table.index[table.filter(like="count_").sum(axis=1) >= 50][:words])
    timed(f"senses of {len(first)} words", lambda corpus: geo.senses(corpus, first, workers=workers))
    show(pd.DataFrame(rows).assign(ratio=lambda table: table.iloc[:, 1] / table.iloc[:, 0]), 2)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("study", choices=["labelled", "merged", "unplanted", "speed"])
    arguments.add_argument("--uses", help="for labelled: JSON lines with word, text, start and sense")
    arguments.add_argument("--encoder")
    for option, default in {"pairs": 50, "words": 200, "deals": 3, "seed": 1, "workers": -1}.items():
        arguments.add_argument(f"--{option}", type=int, default=default)
    given = arguments.parse_args()
    if given.study == "labelled":
        labelled(load(given.corpus), given.uses, given.encoder)
    elif given.study == "merged":
        merged(load(given.corpus), given.pairs, given.seed, given.encoder)
    elif given.study == "unplanted":
        unplanted(load(given.corpus), given.words, given.deals)
    else:
        speed(given.corpus, given.words, given.workers)
