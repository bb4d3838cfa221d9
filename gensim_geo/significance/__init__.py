"""Permutation tests: one engine, and a module for each signal."""
