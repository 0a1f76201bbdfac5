"""Pictures to take away: a world with its values, and the screen."""
