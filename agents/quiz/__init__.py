"""Predicting an update: the question, the steps worth asking about, and the grading of an answer."""
