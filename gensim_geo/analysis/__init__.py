"""Looking into findings: examples, neighbours, dialect distance and change over time."""
