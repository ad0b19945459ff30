"""Runs, and moving through them in time."""
