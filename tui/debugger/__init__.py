"""Runs a timeline off the interface's thread: commands go in, scenes come out."""
