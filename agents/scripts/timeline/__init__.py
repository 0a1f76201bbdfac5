"""Someone's own script as a timeline: paused, stepped and recorded."""
