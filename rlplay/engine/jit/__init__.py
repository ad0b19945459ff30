"""The only code that knows Numba. Importing it is slow, so only `compiler` does, and only when it pays."""
