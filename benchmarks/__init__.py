"""Timings and scores. `python -m benchmarks` runs them all."""
