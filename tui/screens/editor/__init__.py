"""Drawing on the map of a run."""
