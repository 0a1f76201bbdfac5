"""Films of the app, made with no terminal."""
