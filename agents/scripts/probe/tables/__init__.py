"""Finding a script's Q-table, and copying it without disturbing it."""
