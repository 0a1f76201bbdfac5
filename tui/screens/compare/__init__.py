"""The app's screen that compares many seeds, and the summary that it shares with `qtui compare`."""
