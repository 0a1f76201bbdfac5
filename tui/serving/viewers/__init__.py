"""The one process that draws for all of a presenter's viewers."""
