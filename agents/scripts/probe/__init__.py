"""Running a user's script and recording what it does."""
