"""The Gymnasium tasks whose dynamics are built in."""
