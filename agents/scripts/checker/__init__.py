"""Working out a script's rule from what it does, and naming its mistakes."""
