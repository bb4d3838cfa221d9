"""What is added to a finished corpus: tags, lemmas, phrases and sentence bounds."""
