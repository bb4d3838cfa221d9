"""Region-tagged text: tokenising it and holding it as arrays."""
