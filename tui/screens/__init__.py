"""Textual's screens: the main one, the map editor, the many-seed comparison and the dialogs."""
