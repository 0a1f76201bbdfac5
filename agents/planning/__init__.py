"""Dynamic programming: the expected backup, the planners made from it, and their sweeps."""
