"""What agents live in."""
