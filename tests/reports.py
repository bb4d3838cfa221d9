"""Runs whose reports have known answers, and ways to read a report in the browser."""

import csv
import io
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from corpora import topical_sentences

import gensim_geo as geo

SCRIPT, MARKUP, FORMULA = "</script><script>alert(1)</script>", "<img/src=x>", "=1+1"
STATES = ["CA", "FL", "HI", "NY", "OH", "TX", "VT", "WA"]


class Run(NamedTuple):
    path: Path
    corpus: Any
    usage: Any
    frequency: Any
    variants: Any
    senses: Any

    @property
    def results(self):
        return self.usage, self.frequency, self.variants


def _run(path, corpus, regions, options, **extras):
    usage, frequency = geo.null_model(corpus, *regions, **options), geo.frequency_test(corpus, *regions, **options)
    variants = geo.frequency_test(corpus, *regions, variants=[["lorry", "truck"], ["t9w0", "t9w1"]], **options)
    senses = geo.senses(corpus, usage.significant.index[:3], *regions)
    geo.write_report(path, corpus, usage, frequency, variants, senses=senses, **extras)
    return Run(path, corpus, usage, frequency, variants, senses)


def two_region_run(shifted, path):
    """MARKUP differs in usage. Only A says lorry, England, I've and FORMULA, and only the other region truck."""
    sentences = []
    for row, sentence in enumerate(shifted):
        words = [MARKUP if word == "t0w0" else word for word in sentence.words]
        if row % 10 < 4:
            words.append(["lorry", "England", "I've", FORMULA][row % 10] if sentence.region == "A" else "truck")
        if row < 7:
            words += ["faucet"] if row else ["faucet", "Kowalczyk"]
        region, author = sentence.region.replace("B", SCRIPT), f"secret_{sentence.author}"
        sentences.append(sentence._replace(words=[*words, "@secret_handle"], region=region, author=author))
    corpus = geo.Corpus(sentences)
    return _run(path, corpus, ["A"], {}, model=geo.GeoWord2Vec(corpus, vector_size=16, epochs=2))


def many_region_run(path):
    """t0w0 differs in usage in NY, t1w0 in TX, and pacific in CA. The rates, as shares of the texts, are below."""
    rates = {
        "valley": (0.15, {"CA": 0.9, "FL": 0}),
        "pacific": (0, {"HI": 0.6}),
        "howdy": (0.02, {"TX": 0.4}),
        "lorry": (0.02, {"VT": 0.3}),
        "truck": (0.3, {"FL": 0}),
    }
    moves = {"NY": {"t0w0": 5}, "TX": {"t1w0": 6}, "CA": {"t2w0": 7}}
    random, sentences = np.random.default_rng(0), []
    for sentence in topical_sentences(dict.fromkeys(STATES, 10), moves=lambda a: moves.get(a["region"], {}), words=12):
        words = ["pacific" if word == "t2w0" else word for word in sentence.words]
        for word, (usual, special) in rates.items():
            # In a text of its own, a word's rate changes and no word's surroundings do.
            if random.random() < special.get(sentence.region, usual):
                sentences.append(sentence._replace(words=[word]))
        # Nine authors in ten say it in half the states, and one in ten in the others: too little for any one state.
        if (sentence.region in STATES[::2]) != sentence.author.endswith("-0") and random.random() < 0.3:
            sentences.append(sentence._replace(words=["gradual"]))
        sentences.append(sentence._replace(words=words))
    return _run(path, geo.Corpus(sentences), [], {"by_region": True})


def words(page):
    return page.locator("tr.word button").all_text_contents()


def row_of(page, word):
    """A word's cells, by the titles of the columns."""
    titles = page.locator("#words > thead th").all_text_contents()
    cells = page.locator("tr.word", has=page.get_by_role("button", name=word, exact=True)).locator("th, td")
    return dict(zip(titles, cells.all_text_contents(), strict=True))


def text_of(page, selector):
    return " ".join(" ".join(page.locator(selector).all_inner_texts()).split())


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return Path(download.value.path()).read_text("utf-8-sig")


def saved_rows(page, inside="#exports"):
    return list(csv.DictReader(io.StringIO(saved(page, page.locator(inside).get_by_text("Save CSV")))))


def copied(page, button, form="text/plain"):
    page.evaluate("document.getElementById('toast').replaceChildren()")
    button.click()
    page.locator("#toast", has_text="Copied").wait_for()
    read = "async (form) => (await (await navigator.clipboard.read())[0].getType(form)).text()"
    return page.evaluate(read, form)
