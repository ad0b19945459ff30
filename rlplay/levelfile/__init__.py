"""Level text to world, and back."""
