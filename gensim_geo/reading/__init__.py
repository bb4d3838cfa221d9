"""From the files that people keep to a Corpus."""
