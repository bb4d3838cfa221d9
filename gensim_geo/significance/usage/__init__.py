"""The tests of how a word is used: by its contexts, or by retraining."""
