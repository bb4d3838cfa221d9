"""From a list of words whose use differs to those whose meaning does, and by how much."""
