import numpy as np
import pytest

from gensim_geo import Corpus, InputError, tokenize
from gensim_geo.significance.usage.encoders import as_encoder

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = [
    "Déjà vu. We rowed along the river to the muddy Bank!",
    "The café on the bank of the stream was flooded.",
    "She paid the cheque into her bank account.",
    "The bank refused him a loan, so the bank lost a customer.",
    "The bank refused him a loan, so the bank lost a customer.",
]


@pytest.fixture
def banks():
    corpus = Corpus([(text, "UK") for text in TEXTS], tokenizer=tokenize)
    return corpus, np.flatnonzero(corpus.contents.tokens == corpus.word_id("bank"))


def test_a_function_gets_each_sentence_and_span_once(banks):
    corpus, tokens = banks
    asked = []

    def place(texts, spans):
        asked.extend(zip(texts, spans, strict=True))
        return spans

    encoder = as_encoder(place)
    encoder.vectors(corpus, tokens[::-2])
    vectors = encoder.vectors(corpus, tokens)
    assert len(asked) == len(set(asked)) == 5
    assert {text[start:stop] for text, (start, stop) in asked} == {"bank", "Bank"}
    assert vectors[:, 0].tolist() == [38, 16, 29, 4, 36, 4, 36]


@pytest.mark.parametrize("answer", [None, [1.0], [[1.0], [1.0, 2.0]], np.full((5, 2), np.nan), np.ones((5, 2, 3))])
def test_a_wrong_answer_from_a_function_is_refused(banks, answer):
    with pytest.raises(InputError, match="a row of finite numbers for each text"):
        as_encoder(lambda texts, spans: answer).vectors(*banks)


def test_a_pretrained_model_gives_the_words_own_vector(banks):
    transformers = pytest.importorskip("transformers")
    vectors = as_encoder(MODEL).vectors(*banks)
    batch = transformers.AutoTokenizer.from_pretrained(MODEL)(TEXTS[2], return_tensors="pt")
    states = transformers.AutoModel.from_pretrained(MODEL)(**batch).last_hidden_state[0].detach().numpy()
    np.testing.assert_allclose(vectors[2], states[batch.tokens().index("bank")], atol=1e-4)
    similar = np.corrcoef(vectors)
    assert min(similar[0, 1], similar[2, 3]) > max(similar[0, 3], similar[1, 2])


def test_a_folder_without_a_model_is_refused(tmp_path):
    pytest.importorskip("transformers")
    for missing in (tmp_path, str(tmp_path / "nothing")):
        with pytest.raises(InputError, match="cannot load the encoder"):
            as_encoder(missing)
