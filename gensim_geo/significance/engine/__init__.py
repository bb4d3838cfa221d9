"""The permutation kernel, when it stops, and the sizes of effects."""
