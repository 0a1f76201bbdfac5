"""What anything that can be stepped shares: frames, moving through time, and breakpoints."""
