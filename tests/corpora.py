"""Generated corpora whose answers are known. Word t3w7 is the eighth word of topic 3."""

import json

import numpy as np

from gensim_geo import Corpus, RegionSentence


def topical_sentences(
    sizes, *, moves=lambda author: {}, labels=lambda author: {}, texts=200, topics=12, words=25, length=8, seed=0
):
    """``moves`` maps an author's words to other topics; ``labels`` may set their time, facets and number of texts."""
    random, sentences = np.random.default_rng(seed), []
    names = np.array([f"t{topic}w{word}" for topic in range(topics) for word in range(words)], object)
    for region, size in sizes.items():
        for number in range(size):
            author = {"region": region, "number": number, "texts": texts}
            author |= labels(author)
            home = np.repeat(np.arange(topics), words)
            for word, topic in moves(author).items():
                home[list(names).index(word)] = topic
            taste = random.gamma(4, size=len(names))  # authors have habits, as real ones do
            for topic, count in enumerate(random.multinomial(author["texts"], np.full(topics, 1 / topics))):
                own = np.flatnonzero(home == topic)
                for text in names[random.choice(own, (count, length), p=taste[own] / taste[own].sum())].tolist():
                    sentences.append(
                        RegionSentence(
                            text, region, f"{region}-{number}", author.get("time"), facets=author.get("facets")
                        )
                    )
    return sentences


def topical(sizes, **options):
    return Corpus(topical_sentences(sizes, **options))


def topic_of(word):
    return int(word[1:].split("w")[0])


def write_table(sentences, path):
    lines = [f"{' '.join(s.words)},{s.region},{s.author},{s.time or ''}" for s in sentences]
    path.write_text("\n".join(["text,region,author,year", *lines]), encoding="utf-8")
    return path


def squares(names, folder):
    """GeoJSON of one-degree squares in a row, going east from 0, 0."""
    rings = ([[x, 0], [x + 1, 0], [x + 1, 1], [x, 1], [x, 0]] for x in range(len(names)))
    features = [
        {"type": "Feature", "properties": {"name": name}, "geometry": {"type": "Polygon", "coordinates": [ring]}}
        for name, ring in zip(names, rings, strict=True)
    ]
    (folder / "shapes.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return folder / "shapes.geojson"
