"""Opening a file runs none of its code, and lets no kernel index outside an array."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from gensim_geo import Corpus, GeoWord2Vec, InputError, Result
from gensim_geo.support import storage
from gensim_geo.support.codecs import compression

SAVED = Path(__file__).parent / "saved"
LOADERS = {"corpus": Corpus.load, "model": GeoWord2Vec.load, "result": Result.load}


def altered(tmp_path, name, change):
    """A copy of a saved file, with right checksums, after ``change(details, arrays)``."""
    kind = name.partition("-")[0]
    details, parts = storage.load(SAVED / f"{name}.npz", kind)
    change(details, parts)
    storage.save(tmp_path / "altered", kind, details, parts)
    return tmp_path / "altered"


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def with_pickle(tmp_path, change):
    def repickle(_, parts):
        parts["pickled"] = np.frombuffer(pickle.dumps(change(pickle.loads(parts["pickled"].tobytes()))), np.uint8)

    return altered(tmp_path, "model-1", repickle)


def test_code_in_a_format_1_model_runs_only_when_allowed(tmp_path):
    marker = tmp_path / "ran"
    with pytest.raises(InputError, match="damaged"):
        GeoWord2Vec.load(with_pickle(tmp_path, lambda _: Touches(marker)))
    path = with_pickle(tmp_path, lambda plain: plain | {"comment": [Touches(marker)], "train": print})
    with pytest.warns(UserWarning, match="comment, train"):
        model = GeoWord2Vec.load(path)
    assert (marker.exists(), model.train.__name__, model.regions) == (False, "train", ["A", "B", "C"])
    assert GeoWord2Vec.load(path, allow_pickle=True).comment == [None]
    assert marker.exists()


def test_a_new_model_holds_no_pickle_and_says_what_it_leaves_out(tmp_path):
    model = GeoWord2Vec([["a", "b"]], min_count=1, hashfxn=lambda word: 1)
    with pytest.warns(UserWarning, match="left out: hashfxn"):
        model.save(tmp_path / "model")
    assert "pickled" not in np.load(tmp_path / "model")
    assert (GeoWord2Vec.load(tmp_path / "model").wv["a"] == model.wv["a"]).all()


def setting(at, value):
    def change(array):
        array.reshape(-1)[at] = value
        return array

    return change


INDEXES = {
    "corpus": ["tokens", "offsets", "columns_0", "columns_1", "tags_0", "written_bounds", "written_spans"],
    "model": ["differential_starts", "differential_words", "tree_starts", "tree_nodes", "tree_codes"],
}
OTHERS = {
    "corpus": ["time", "count", "written_data", "written_capitals"],
    "model": ["vectors", "differential_vectors", "differential_counts"],
    "result": ["nulls", "table_words"],
}
MISSHAPEN = {"short": lambda array: array[:-1] if len(array) > 1 else array[0], "text": lambda array: array.astype("S")}
OUT_OF_RANGE = {"large": setting(1, 99), "negative": setting(1, np.int8(-2)), "float": lambda array: array * 1.0}
CASES = [(kind, name, fault) for kind in INDEXES for name in INDEXES[kind] for fault in MISSHAPEN | OUT_OF_RANGE]
CASES += [(kind, name, fault) for kind in OTHERS for name in OTHERS[kind] for fault in MISSHAPEN]


@pytest.mark.parametrize("version", [1, 2])
def test_every_damaged_array_is_refused(tmp_path, version):
    for kind, name, fault in CASES:
        damage = (MISSHAPEN | OUT_OF_RANGE)[fault]
        path = altered(tmp_path, f"{kind}-{version}", lambda _, parts: parts.update({name: damage(parts[name])}))  # noqa: B023
        with pytest.raises(InputError, match=f"damaged, or is not a {kind}"):
            pytest.fail(f"{name}, {fault}: {LOADERS[kind](path)}")


@pytest.mark.parametrize("kind", LOADERS)
def test_a_missing_part_is_named(tmp_path, kind):
    name = OTHERS[kind][0] if kind != "corpus" else "tokens"
    with pytest.raises(InputError, match=f"lacks '{name}'"):
        LOADERS[kind](altered(tmp_path, f"{kind}-2", lambda _, parts: parts.pop(name)))


def test_a_word_with_no_row_is_refused(tmp_path):
    def change(plain):
        plain["wv"]["key_to_index"]["lift"] = 3
        return plain

    with pytest.raises(InputError, match="word rows are out of range"):
        GeoWord2Vec.load(with_pickle(tmp_path, change))


@pytest.mark.parametrize("part", ["syn1", "_tree", "count"])
def test_parts_that_do_not_fit_each_other_never_reach_a_kernel(part):
    texts = [["a", "b", "c"]]
    model, smaller = GeoWord2Vec(texts, min_count=1), GeoWord2Vec([["a", "b"]], min_count=1)
    if part == "count":
        model.wv.expandos["count"] = np.ones(99, int)
    else:
        setattr(model, part, getattr(smaller, part))
    with pytest.raises(InputError, match="does not fit the vocabulary"):
        model.score(texts)
    with pytest.raises(InputError, match="does not fit the vocabulary"):
        model.train(texts, total_examples=1, epochs=1)


@given(
    array=arrays.arrays(
        st.sampled_from(["i4", "i8", "u1", "?", "f8"]), arrays.array_shapes(max_dims=2, min_side=0, max_side=90)
    ),
    rising=st.booleans(),
    in_memory=st.sampled_from([0, 1 << 20]),
)
def test_any_array_survives_compression(tmp_path_factory, array, rising, in_memory):
    path, array = tmp_path_factory.mktemp("compressed") / "file", np.sort(array, 0) if rising else array
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compression, "BLOCK_BYTES", 256)
        patch.setattr(storage, "BUSY_BYTES", in_memory)
        patch.setattr(storage, "SPILL_BYTES", 100)
        storage.save(path, "test", {}, {"array": array}, compress=True)
        np.testing.assert_array_equal(storage.load(path, "test")[1]["array"], array, strict=True)


def test_steps_that_overflow_come_back():
    array, out = np.int32([2**31 - 1, -(2**31), -1, 0, 2**31 - 1]), np.empty(5, np.int32)
    [block] = compression.compress(array, as_steps=True)
    compression.decompress(np.frombuffer(block, np.uint8), [len(block)], True, out)
    assert out.tolist() == array.tolist()
