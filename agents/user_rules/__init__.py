"""Algorithms that users write themselves, as a plain Python file or function."""
