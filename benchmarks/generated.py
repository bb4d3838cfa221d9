"""Raw text of any size and shape, with Zipfian words and topics."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

TOPICS = 50
BATCH_TOKENS = 4_000_000


def write_corpus(path, *, tokens, regions, words, authors, length):
    """A Parquet file. In odd regions, every hundredth word belongs to the next topic."""
    random, texts = np.random.default_rng(0), BATCH_TOKENS // length
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    names = pa.array(["".join(letters[word // 26**place % 26] for place in range(5)) for word in range(words)])
    schema = pa.schema({"text": pa.string(), "region": pa.string(), "author": pa.int64(), "year": pa.int64()})
    with pq.ParquetWriter(path, schema) as writer:
        for done in range(0, tokens // length, texts):
            size = min(texts, tokens // length - done)
            author = random.integers(authors, size=size)
            ranks = (words ** random.random((size, length))).astype(np.int64) - 1
            topical = ranks // TOPICS * TOPICS + random.integers(TOPICS, size=(size, 1))
            moves = (author % regions % 2)[:, None] * (topical % 100 < 2)
            ids = np.where(ranks < 2 * TOPICS, ranks, np.minimum(topical ^ moves, words - 1))
            text = pc.binary_join(
                pa.FixedSizeListArray.from_arrays(names.take(ids.ravel()), length).cast(pa.list_(pa.string())), " "
            )
            region = pa.array([f"r{code}" for code in range(regions)]).take(author % regions)
            writer.write_table(pa.table([text, region, author, 2000 + author // regions % 3], schema=schema))
    return path
