"""Markov decision processes that people write out, row by row."""
