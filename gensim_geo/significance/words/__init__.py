"""Which words are tested, and their uses by unit."""
