"""Explaining the numbers that a script writes."""
