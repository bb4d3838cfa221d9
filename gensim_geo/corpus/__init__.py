"""Region-tagged text: reading it, tokenising it and holding it as arrays."""
