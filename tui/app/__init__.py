"""The Textual apps, and starting one in this terminal."""
