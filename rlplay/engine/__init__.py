"""The one loop, and how it gets compiled."""
