"""A terminal playground and debugger for reinforcement learning."""
