"""Exact answers from a world's model: Q*, a policy's value, and the chance of reaching a goal."""
