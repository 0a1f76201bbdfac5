"""Showing many seeds: in the terminal, as a picture, and in the app."""
