"""Training on plain arrays. Nothing here knows gensim or a corpus."""
