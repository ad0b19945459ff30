"""Algorithms from the user's own files. `docs/own-algorithm.md` describes what they may do."""
